"""The connection table of V2000, in fixed columns.

Lines are known by their shape and not by the counts, so that a wrong count costs one problem.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from fidelity.domains.molecule.properties import read_properties
from fidelity.domains.molecule.skeleton import Bond, atom
from fidelity.domains.molecule.table import CHEMISTRY, CIS_OR_TRANS, ConnectionTable, Field, Fields, plain
from fidelity.syntax.coordinates import COORDINATE
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.runs import read_run
from fidelity.syntax.stretches import placed_lines
from fidelity.tree import Kind, Node, Value

OBSOLETE = Kind("counts line", "remark")

# Most lines are in their columns and have no fields. They are read, and reused from the seed, in runs.
_PLAIN_COORDINATE = r"(?:   (?:[ -]\d|[1-9]\d)|  -[1-9]\d)\.\d\d\d\d"
_PLAIN_NUMBER = r"(?:  [1-9]| [1-9]\d|[1-9]\d\d)"
_ATOM_RUN = compiled(rf"(?:{_PLAIN_COORDINATE * 3} [A-Z][a-z]?+ [ 0]*+\n){{1,32}}+", re.ASCII)
_BOND_RUN = compiled(rf"(?:{_PLAIN_NUMBER * 2}  [1-4](?:  0)*+ *+\n){{1,32}}+", re.ASCII)
_PLAIN_ATOM = compiled(rf"( ++({COORDINATE}) ++({COORDINATE}) ++({COORDINATE}) (\w++).*+)\n")

_COORDINATE = r"([-+]?+\d*+\.\d{4}|[-+]?+\d*+\.\d++(?= ))"
_NUMBER = r"[ \d]{2}\d"
_LINE = compiled(
    rf"(?: *+{_COORDINATE} *+{_COORDINATE} *+{_COORDINATE} ++(\S++)([- \d]*+)"
    rf"|({_NUMBER})({_NUMBER})({_NUMBER})((?:[- \d]{{2}}\d|   )*+) *+"
    r"|(?:A  |G  ).*+\n.*+|.*+)\n",
    re.ASCII,
)
_LOOSE_BOND = compiled(r"(?:[ \t]*+\d{1,3}+(?!\d)){3,7}[ \t]*+")
_ATOM_FIELDS = (
    *("mass difference", "CHG", "CFG", "HCOUNT", "STBOX", "VAL", "no hydrogens"),
    *("reaction role", "reaction component", "mapping", "INVRET", "EXACHG"),
)
_BOND_FIELDS = "CFG", "unused", "TOPO", "RXCTR"
#: What V2000's codes are in V3000.
_ATOM_CODES = {
    "CHG": {"1": "3", "2": "2", "3": "1", "5": "-1", "6": "-2", "7": "-3"},
    "VAL": {"15": "-1"},
    "HCOUNT": {"1": "-1", "2": "1", "3": "2", "4": "3", "5": "4"},
}
_BOND_CODES = {"CFG": {"3": CIS_OR_TRANS, "4": "either", "6": "3", "2": "code 2"}}


def read_v2000(table: ConnectionTable, counts_at: tuple[int, int], end: int) -> None:
    source, atoms, bonds = table.source, table.atoms, table.bonds
    text, position = source.text, counts_at[1] + 1
    others: list[Field] = []
    while position < end:
        if run := _ATOM_RUN.match(text, position, end):
            atoms += read_run(source, position, run.end(), partial(_plain_atoms, table), len(atoms))
        elif run := _BOND_RUN.match(text, position, end):
            bonds += read_run(source, position, run.end(), partial(_plain_bonds, table), len(bonds))
        elif run := _LINE.match(text, position, end):
            _read_line(table, run, others)
        else:
            break
        position = run.end()
    properties = [line for line in others if line.text[1:3] == "  " and line.text[0].isalpha()]
    blocks: list[Sequence[Node | Field]] = [atoms, bonds, properties]
    for block, following in pairwise(filter(None, blocks)):
        if block[-1].start > following[0].start:
            at = following[0].start, following[0].end
            table.problem("misplaced-block", "the atoms, bonds and properties are not in that order", at)
    _read_counts(table, counts_at)
    read_properties(table, others)


def _plain_atoms(table: ConnectionTable, start: int, end: int) -> list[Node]:
    atoms: list[Node] = []
    lines = _PLAIN_ATOM.findall(table.source.text, start, end)
    for number, (line, shown_x, x, shown_y, y, shown_z, z, symbol) in enumerate(lines, len(table.atoms) + 1):
        end = start + len(line)
        atoms.append(atom(str(number), symbol, f"{shown_x} {shown_y} {shown_z}", f"{x} {y} {z}", start, end))
        start = end + 1
    return atoms


def _plain_bonds(table: ConnectionTable, start: int, end: int) -> list[Node]:
    references = table.references
    lines = placed_lines(table.source.text, start, end - 1)
    return [
        Bond(str(number), line[8], references[line[:3].lstrip()], references[line[3:6].lstrip()], left, right)
        for number, (line, left, right) in enumerate(lines, len(table.bonds) + 1)
    ]


def _read_line(table: ConnectionTable, match: Match, others: list[Field]) -> None:
    x, y, z, symbol, rest, first, second, order, more = match.groups()
    line, at = match[0][:-1], (match.start(), match.end() - 1)
    aligned = True
    if symbol:
        aligned = line[31:34].rstrip() == symbol and [line[i : i + 10].strip() for i in (0, 10, 20)] == [x, y, z]
        fields = _fields(_ATOM_FIELDS, _columns(" " + line[34:]) if aligned else rest.split(), _ATOM_CODES, at)
        table.add_atom(str(len(table.atoms) + 1), symbol, [x, y, z], fields, at)
    elif first or _LOOSE_BOND.fullmatch(line):
        aligned = bool(first)
        first, second, order, *codes = _columns(first + second + order + more) if aligned else line.split()
        table.add_bond(
            str(len(table.bonds) + 1), order, [first, second], _fields(_BOND_FIELDS, codes, _BOND_CODES, at), at
        )
    elif line.strip():
        others.append(Field(line.rstrip(), *at))
    else:
        table.problem("misplaced-blank-line", "a blank line in the connection table", match.span())
    if not aligned:
        table.problem("bad-columns", "the fields are not in their columns", at)


def _columns(text: str) -> list[str]:
    return [text[at : at + 3].strip() for at in range(0, len(text), 3)]


def _fields(keys: tuple[str, ...], values: list[str], codes: dict[str, dict[str, str]], at: tuple[int, int]) -> Fields:
    fields = {}
    for index, value in enumerate(values):
        if value.strip("0"):
            key, value = keys[index] if index < len(keys) else f"column {index + 1}", plain(value)
            if (key, value) == ("CHG", "4"):
                key, value = "RAD", "2"
            elif key == "CHG" and value not in codes[key]:
                key = "charge code"
            elif key in codes:
                value = codes[key].get(value, value)
            fields[key] = Field(value, *at)
    return fields


def _read_counts(table: ConnectionTable, at: tuple[int, int]) -> None:
    atoms, bonds, *others = _columns(table.source.text[slice(*at)].partition("V")[0].ljust(6))
    table.check_counts({"atoms": plain(atoms or "0"), "bonds": plain(bonds or "0")}, at)
    for number, value in enumerate(others, 3):
        # The eleventh once counted the lines of properties.
        if value.strip("0") and number != 11:
            kind, name = (CHEMISTRY, "chiral flag") if number == 5 else (OBSOLETE, f"counts field {number}")
            table.others.append(Value(kind, plain(value), *at, name))
