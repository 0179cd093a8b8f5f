"""The connection table of V3000: blocks of lines, each with some words and then `KEY=value` fields."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from fidelity.domains.molecule.skeleton import Bond, atom
from fidelity.domains.molecule.table import CHEMISTRY, PROPERTY, ConnectionTable, Entry, Field, joined, plain
from fidelity.syntax.coordinates import COORDINATE
from fidelity.syntax.patterns import compiled
from fidelity.syntax.runs import read_run
from fidelity.syntax.stretches import placed_lines
from fidelity.tree import Group, Kind, Node, Value, Verbatim, canonical_number

BLOCK = Kind("block", ordered=True)

_LINE = compiled(r"M  V30 ((?:.*-\nM  V30 )*+.*+)\n|.*+\n")
_WORD = compiled(r'(?:[^\s"(]++|"[^"]*+"?|\([^)]*+\)?)++')
_FIELD = compiled(r"([A-Za-z]\w*+)=(.*)")
_NEAR = 200
#: The number of words that each block's entries start with.
_BLOCKS = {"ATOM": 6, "BOND": 4, "SGROUP": 3, "COLLECTION": 1}
_IN_ORDER = ["COUNTS", "ATOM", "BOND"]
#: Fields that V2000 does not tell apart.
_SAME = {"XBONDS": "BONDS", "CBONDS": "BONDS", "MULT": "LABEL"}

# Most atoms and bonds have no fields. They are read, and reused from the seed, in runs.
_NUMBER = r"[1-9][0-9]*+"
_DECIMAL = r"-?+(?:0|[1-9][0-9]{0,9}+)(?:\.[0-9]{1,20}+)?+"
_ATOM_RUN = compiled(rf"(?:M  V30 {_NUMBER} [A-Z][a-z]?+ {_DECIMAL} {_DECIMAL} {_DECIMAL} 0 *+\n){{1,32}}+")
_BOND_RUN = compiled(rf"(?:M  V30 {_NUMBER} [1-4] {_NUMBER} {_NUMBER} *+\n){{1,32}}+")
_PLAIN_ATOM = compiled(rf"(M  V30 (\d++) (\w++) ({COORDINATE} {COORDINATE} {COORDINATE}) 0 *+)\n")


def read_v3000(table: ConnectionTable, counts_at: tuple[int, int], end: int) -> None:
    source, position = table.source, counts_at[1] + 1
    reader = _Reader(table)
    while position < end:
        if reader.blocks == ["CTAB", "ATOM"] and (run := _ATOM_RUN.match(source.text, position, end)):
            table.atoms += read_run(source, position, run.end(), partial(_plain_atoms, table), "ATOM")
        elif reader.blocks == ["CTAB", "BOND"] and (run := _BOND_RUN.match(source.text, position, end)):
            table.bonds += read_run(source, position, run.end(), partial(_plain_bonds, table), "BOND")
        elif run := _LINE.match(source.text, position, end):
            at = position, run.end() - 1
            if words := run[1] and _words(run[1].replace("-\nM  V30 ", "")):
                reader.read_line(words, at)
            elif run[0].strip():
                table.others.append(source.raw(*at, "a line that does not start with `M  V30`"))
            else:
                table.problem("misplaced-blank-line", "a blank line in the connection table", run.span())
        else:
            break
        position = run.end()
    # The line of the header has zeros, unless it has the true counts.
    header = source.text[slice(*counts_at)]
    claimed = {"atoms": header[:3].strip(), "bonds": header[3:6].strip()}
    table.check_counts({what: plain(count) for what, count in claimed.items() if count.strip("0")}, counts_at)
    if reader.blocks:
        table.problem("unmatched-block", f"the {reader.blocks[-1]} block is not closed", at=(end - 1, end))
    if reader.kept:
        table.others.append(Group(BLOCK, reader.kept, name="other lines"))
    if reader.counts:
        table.others += _read_counts(table, *reader.counts)
    else:
        table.problem("wrong-count", "there is no COUNTS line", at=counts_at)


def _plain_atoms(table: ConnectionTable, start: int, end: int) -> list[Node]:
    atoms: list[Node] = []
    for line, number, symbol, shown, x, y, z in _PLAIN_ATOM.findall(table.source.text, start, end):
        end = start + len(line)
        atoms.append(atom(number, symbol, shown, f"{x} {y} {z}", start, end))
        start = end + 1
    return atoms


def _plain_bonds(table: ConnectionTable, start: int, end: int) -> list[Node]:
    bonds: list[Node] = []
    references = table.references
    for line, left, right in placed_lines(table.source.text, start, end - 1):
        _, _, number, order, first, second = line.split()
        bonds.append(Bond(number, order, references[first], references[second], left, right))
    return bonds


class _Reader:
    def __init__(self, table: ConnectionTable) -> None:
        self._table = table
        #: Those that are open.
        self.blocks: list[str] = []
        #: The lines of blocks that are not read, as Rgroups are not.
        self.kept: list[Node] = []
        self.counts: tuple[list[str], tuple[int, int]] | None = None
        self._stage = -1

    def read_line(self, words: list[str], at: tuple[int, int]) -> None:
        table, blocks = self._table, self.blocks
        marker = words[0] if len(words) > 1 and words[0] in ("BEGIN", "END") else None
        if marker == "BEGIN":
            blocks.append(words[1])
        in_table = blocks[:1] == ["CTAB"]
        known = in_table and (len(blocks) == 1 or (len(blocks) == 2 and blocks[1] in _BLOCKS))
        if marker == "END":
            if blocks[-1:] != words[1:]:
                table.problem("unmatched-block", f"END {words[1]} closes no such block", at=at)
            del blocks[-1:]
        if not known or (marker and len(words) > 2):
            self.kept.append(Verbatim(PROPERTY, " ".join(words), *at))
        elif marker == "BEGIN":
            self._check_order(words[1], at)
        elif marker:
            return
        elif len(blocks) == 2:
            if not _read_entry(table, blocks[1], words, at):
                table.others.append(table.source.raw(*at, f"not an entry of the {blocks[1]} block"))
        elif words[0] == "COUNTS" and len(words) > 5 and not self.counts:
            self._check_order("COUNTS", at)
            self.counts = words, at
        else:
            table.unknown.append(Field(" ".join(words), *at))

    def _check_order(self, part: str, at: tuple[int, int]) -> None:
        if part in _IN_ORDER:
            if _IN_ORDER.index(part) <= self._stage:
                message = "the counts, atoms and bonds are not in that order, each once"
                self._table.problem("misplaced-block", message, at)
            self._stage = _IN_ORDER.index(part)


def _words(line: str) -> list[str]:
    return _WORD.findall(line) if '"' in line or "(" in line else line.split()


def _read_counts(table: ConnectionTable, words: list[str], at: tuple[int, int]) -> Iterator[Node]:
    _, atoms, bonds, sgroups, objects, chiral, *others = map(plain, words)
    table.check_counts({"atoms": atoms, "bonds": bonds, "sgroups": sgroups}, at)
    if chiral != "0":
        yield Value(CHEMISTRY, chiral, *at, "chiral flag")
    if objects != "0":
        yield Value(PROPERTY, objects, *at, "3D objects")
    yield from (Value(PROPERTY, word, *at) for word in others)


def _read_entry(table: ConnectionTable, block: str, words: list[str], at: tuple[int, int]) -> bool:
    count = _BLOCKS[block]
    if block == "ATOM" and words[1:2] == ["NOT"]:
        words[1:3] = [" ".join(words[1:3])]
    if len(words) < count or (block != "COLLECTION" and not words[0].isdecimal()):
        return False
    if block == "ATOM" and None in map(canonical_number, words[2:5]):
        return False
    parts: dict[str, list[Field]] = {}
    position = at[0]
    for word in words[count:]:
        if not (field := _FIELD.fullmatch(word)):
            return False
        key = field[1].upper()
        # A word that is continued on the next line is not found, and takes the place of the whole entry.
        found = table.source.text.find(word, position, min(position + len(word) + _NEAR, at[1]))
        where = at if found < 0 else (found, position := found + len(word))
        if (value := _value(key, field[2], table, at)) != "0" or block == "SGROUP":
            parts.setdefault(_SAME.get(key, key) if block == "SGROUP" else key, []).append(Field(value, *where))
    fields = {key: joined(values, " ") for key, values in parts.items()}
    if block == "ATOM":
        if words[5] != "0":
            fields["mapping"] = Field(words[5], *at)
        table.add_atom(plain(words[0]), words[1].strip('"'), words[2:5], fields, at)
    elif block == "BOND":
        table.add_bond(plain(words[0]), words[1], words[2:4], fields, at)
    elif block == "SGROUP":
        if words[2] not in ("0", words[0]):
            fields["id"] = Field(words[2], *at)
        table.sgroups.append(Entry(words[:2], fields, *at))
    else:
        table.collections.append(Entry(words[:1], fields, *at))
    return True


def _value(key: str, text: str, table: ConnectionTable, at: tuple[int, int]) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1].replace('""', '"').strip()
    if not (text.startswith("(") and text.endswith(")")):
        return text if key.startswith(("FIELD", "LABEL")) else plain(text)
    count, *items = [*map(plain, text[1:-1].split())] or ["0"]
    if count != str(len(items)):
        table.problem("wrong-count", f"{key} gives {count} entries, but has {len(items)}", at=at)
    # V2000 has only the x and y of a bracket's two ends.
    if key == "BRKXYZ" and len(items) == 9 and {items[2], *items[5:]} == {"0"}:
        items = [*items[:2], *items[3:5]]
    return " ".join(items)
