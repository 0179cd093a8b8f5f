"""The connection table of V2000, in fixed columns.

Lines are known by their shape and not by the counts, so that a wrong count costs one problem.
"""

from __future__ import annotations

import re

from fidelity.domains.molecule.table import (
    CHEMISTRY,
    CIS_OR_TRANS,
    PROPERTY,
    ConnectionTable,
    Entry,
    Field,
    joined,
    plain,
)
from fidelity.tree import Kind, Value, Verbatim

OBSOLETE = Kind("counts line", "remark")

_COORDINATE = r"([-+]?+\d*+\.\d{4}|[-+]?+\d*+\.\d++(?= ))"
_NUMBER = r"[ \d]{2}\d"
_LINE = re.compile(
    rf"(?: *+{_COORDINATE} *+{_COORDINATE} *+{_COORDINATE} ++(\S++)([- \d]*+)"
    rf"|({_NUMBER})({_NUMBER})({_NUMBER})((?:[- \d]{{2}}\d|   )*+) *+"
    r"|(?:A  |G  ).*+\n.*+|.*+)\n",
    re.ASCII,
)
_LOOSE_BOND = re.compile(r"(?:[ \t]*+\d{1,3}+(?!\d)){3,7}[ \t]*+")
_SYMBOL_AT, _ATOM_FIELDS_AT = 31, 33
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
_MASSES = {"H": 1, "B": 11, "C": 12, "N": 14, "O": 16, "F": 19, "P": 31, "S": 32, "Cl": 35, "I": 127}

# Properties that list an atom or an Sgroup and its value, again and again.
_OF_ATOMS = {
    "CHG": "CHG",
    "RAD": "RAD",
    "ISO": "MASS",
    "RBC": "RBCNT",
    "SUB": "SUBST",
    "UNS": "UNSAT",
    "RGP": "RGROUPS",
    "APO": "ATTCHPT",
}
_OF_SGROUPS = {"SST": "SUBTYPE", "SLB": "id", "SCN": "CONNECT", "SPL": "PARENT", "SNC": "COMPNO", "SBT": "BRKTYP"}
# Properties of one Sgroup: lists that start with their length, and texts.
_SGROUP_LISTS = {"SAL": "ATOMS", "SBL": "BONDS", "SPA": "PATOMS", "SDI": "BRKXYZ"}
_SGROUP_TEXTS = {"SMT": "LABEL", "SCL": "CLASS", "SDT": "FIELDNAME", "SDD": "FIELDDISP"}
_SGROUP_TEXTS |= {"SCD": "FIELDDATA", "SED": "FIELDDATA"}
_NOTE = re.compile(r"(?:A  +(\d+) *\n|V  +(\d+) )(.*)")


def read_v2000(table: ConnectionTable, counts_at: tuple[int, int], end: int) -> None:
    source, atoms, bonds = table.source, table.atoms, table.bonds
    others = []
    for line in _LINE.finditer(source.text, counts_at[1] + 1, end):
        x, y, z, symbol, rest, first, second, order, more = line.groups()
        start, stop = line.start(), line.end() - 1
        if symbol:
            atoms.append(atom := Entry(start, stop, [str(len(atoms) + 1), symbol, x, y, z]))
            if line.start(4) - start != _SYMBOL_AT:
                _misaligned(table, atom, _ATOM_FIELDS, rest.split(), _ATOM_CODES)
            elif rest.strip(" 0"):
                _set(atom, _ATOM_FIELDS, _columns(" " + line[0][_ATOM_FIELDS_AT + 1 : -1]), _ATOM_CODES)
        elif first:
            words = [str(len(bonds) + 1), order.lstrip(" 0") or "0", first.lstrip(" 0"), second.lstrip(" 0")]
            bonds.append(bond := Entry(start, stop, words))
            if more.strip(" 0"):
                _set(bond, _BOND_FIELDS, _columns(more), _BOND_CODES)
        elif _LOOSE_BOND.fullmatch(source.text, start, stop):
            first, second, order, *codes = line[0].split()
            bonds.append(bond := Entry(start, stop, [str(len(bonds) + 1), order, first, second]))
            _misaligned(table, bond, _BOND_FIELDS, codes, _BOND_CODES)
        elif line[0].strip():
            others.append(Field(line[0].rstrip(), start, stop))
        else:
            table.problem("blank-line", "a blank line in the connection table", at=line.span())
    _read_counts(table, counts_at)
    _Properties(table).read(others)


def _columns(text: str) -> list[str]:
    return [text[at : at + 3].strip() for at in range(0, len(text), 3)]


def _set(entry: Entry, keys: tuple[str, ...], values: list[str], codes: dict[str, dict[str, str]]) -> None:
    for index, value in enumerate(values):
        if value.strip("0"):
            key, value = keys[index] if index < len(keys) else f"column {index + 1}", plain(value)
            if (key, value) == ("CHG", "4"):
                key, value = "RAD", "2"
            elif key == "CHG" and value not in codes[key]:
                key = "charge code"
            elif key in codes:
                value = codes[key].get(value, value)
            entry.fields[key] = Field(value, entry.start, entry.end)


def _misaligned(
    table: ConnectionTable, entry: Entry, keys: tuple[str, ...], values: list[str], codes: dict[str, dict[str, str]]
) -> None:
    table.problem("columns", "the fields are not in their columns", at=(entry.start, entry.end))
    _set(entry, keys, values, codes)


def _read_counts(table: ConnectionTable, at: tuple[int, int]) -> None:
    atoms, bonds, *others = _columns(table.source.text[slice(*at)].partition("V")[0].ljust(6))
    table.check_counts({"atoms": plain(atoms or "0"), "bonds": plain(bonds or "0")}, at)
    for number, value in enumerate(others, 3):
        # The eleventh once counted the lines of properties.
        if value.strip("0") and number != 11:
            kind, name = (CHEMISTRY, "chiral flag") if number == 5 else (OBSOLETE, f"counts field {number}")
            table.others.append(Value(kind, plain(value), *at, name))


class _Properties:
    def __init__(self, table: ConnectionTable) -> None:
        self._table = table
        self._atoms = {atom.words[0]: atom for atom in table.atoms}
        self._sgroups: dict[str, Entry] = {}
        #: The parts of each of an Sgroup's values, which may go on over many lines.
        self._parts: dict[tuple[str, str], list[Field]] = {}

    def read(self, lines: list[Field]) -> None:
        table = self._table
        tags = {line.text[:6] for line in lines}
        # These lines overrule the columns of all the atoms.
        overruled = ["CHG", "RAD"] if tags & {"M  CHG", "M  RAD"} else []
        overruled += ["mass difference"] if "M  ISO" in tags else []
        columns = []
        for atom in table.atoms:
            if atom.fields:
                columns += [(atom, *_absolute(atom, key)) for key in overruled if key in atom.fields]
                if "mass difference" in atom.fields:
                    atom.fields.update([_absolute(atom, "mass difference")])
        for line in lines:
            if self._read_line(line):
                continue
            if line.text[1:3] == "  " and line.text[0] in "MGS":
                table.others.append(Verbatim(PROPERTY, " ".join(line.text.split()), *line[1:], title=line.text[:6]))
            else:
                table.others.append(table.source.raw(*line[1:], "not an atom, a bond or a property"))
        for atom, key, column in columns:
            listed = atom.fields.get("MASS" if key == "mass difference" else key)
            if listed is None or (key != "mass difference" and listed.text != column.text):
                message = f"the line of atom {atom.words[0]} gives {key} {column.text}, but the properties do not"
                table.problem("overruled", message, at=column[1:])
        for (number, key), parts in self._parts.items():
            self._sgroups[number].fields[key] = joined(parts, "" if key == "FIELDDATA" else " ")

    def _read_line(self, line: Field) -> bool:
        if note := _NOTE.fullmatch(line.text):
            return self._put(self._atoms, note[1] or note[2], "alias" if note[1] else "value", note[3].strip(), line)
        tag, words = line.text[3:6], line.text[6:].split()
        if not line.text.startswith("M  ") or not words:
            return False
        if tag in _OF_ATOMS or tag in _OF_SGROUPS or tag == "STY":
            return self._read_pairs(tag, words, line)
        if tag == "ALS" and len(words) > 3 and words[0] in self._atoms and words[1] == str(len(words) - 3):
            self._atoms[words[0]].words[1] = f"{'NOT ' * (words[2] == 'T')}[{','.join(words[3:])}]"
            return words[2] in ("T", "F")
        if words[0] not in self._sgroups:
            return False
        if tag in _SGROUP_LISTS and words[1:2] == [str(len(words) - 2)]:
            key, text = _SGROUP_LISTS[tag], " ".join(map(plain, words[2:]))
        elif tag in _SGROUP_TEXTS:
            key, text = _SGROUP_TEXTS[tag], line.text[11:]
        else:
            key, text = tag, " ".join(words[1:])
        self._parts.setdefault((words[0], key), []).append(Field(text, *line[1:]))
        return True

    def _read_pairs(self, tag: str, words: list[str], line: Field) -> bool:
        if not len(words) % 2:
            return False
        if words[0] != str(len(words) // 2):
            message = f"the line gives {words[0]} entries, but has {len(words) // 2}"
            self._table.problem("counts", message, at=line[1:])
        known = True
        for number, value in zip(words[1::2], map(plain, words[2::2]), strict=True):
            if tag == "STY":
                self._sgroups[number] = sgroup = Entry(line.start, line.end, [number, value])
                self._table.sgroups.append(sgroup)
            elif tag in _OF_ATOMS:
                known &= self._put(self._atoms, number, _OF_ATOMS[tag], value, line)
            elif (tag, value) != ("SLB", number):
                known &= self._put(self._sgroups, number, _OF_SGROUPS[tag], value, line)
        return known

    def _put(self, entries: dict[str, Entry], number: str, key: str, value: str, line: Field) -> bool:
        if number not in entries:
            what = "atom" if entries is self._atoms else "Sgroup"
            self._table.problem(f"no-such-{what.lower()}", f"there is no {what} {number}", at=line[1:])
            return False
        if value != "0" or key in ("alias", "value"):
            entries[number].fields[key] = Field(value, line.start, line.end)
        else:
            entries[number].fields.pop(key, None)
        return True


def _absolute(atom: Entry, key: str) -> tuple[str, Field]:
    """Take a field from the atom, a difference of mass as the mass itself where the element's is known."""
    found = atom.fields.pop(key)
    if key == "mass difference" and atom.words[1] in _MASSES and re.fullmatch(r"-?\d\d?", found.text):
        return "MASS", found._replace(text=str(_MASSES[atom.words[1]] + int(found.text)))
    return key, found
