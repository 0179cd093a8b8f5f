"""The lines after the bonds of V2000, such as `M  CHG`, which give fields to atoms and Sgroups."""

from __future__ import annotations

import re

from fidelity.domains.molecule.table import ConnectionTable, Entry, Field, Fields, joined, plain
from fidelity.syntax.patterns import compiled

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
_NOTE = compiled(r"(?:A  +(\d+) *\n|V  +(\d+) )(.*)")

_IN_COLUMNS = compiled(r".{6}[ \d]{2}\d(?: [ \d]{2}\d .{3})*+(?: [ \d]{2}\d .{1,2})?")


def read_properties(table: ConnectionTable, lines: list[Field]) -> None:
    tags = {line.text[:6] for line in lines}
    # These lines overrule the columns of all the atoms.
    overruled = ["CHG", "RAD"] if tags & {"M  CHG", "M  RAD"} else []
    overruled += ["mass difference"] if "M  ISO" in tags else []
    columns = []
    for index, fields in table.atom_fields.items():
        symbol = table.atoms[index].children[0].shown
        columns += [(index, *_absolute(symbol, key, fields.pop(key))) for key in overruled if key in fields]
        if "mass difference" in fields:
            fields.update([_absolute(symbol, "mass difference", fields.pop("mass difference"))])
    if lines:
        _Reader(table).read(lines)
    for index, key, column in columns:
        listed = table.atom_fields[index].get("MASS" if key == "mass difference" else key)
        if listed is None or (key != "mass difference" and listed.text != column.text):
            element = table.atoms[index].children[0].shown
            message = f"the line of an atom of {element} gives {key} {column.text}, but the properties do not"
            table.problem("overruled-field", message, at=column[1:])


def _absolute(symbol: str, key: str, field: Field) -> tuple[str, Field]:
    """A difference of mass as the mass itself, where the element's is known."""
    if key == "mass difference" and symbol in _MASSES and re.fullmatch(r"-?\d\d?", field.text):
        return "MASS", field._replace(text=str(_MASSES[symbol] + int(field.text)))
    return key, field


class _Reader:
    def __init__(self, table: ConnectionTable) -> None:
        self._table = table
        self._atoms = {atom.label: index for index, atom in enumerate(table.atoms)}
        self._sgroups: dict[str, Fields] = {}
        #: The parts of each of an Sgroup's values, which may go on over many lines.
        self._parts: dict[tuple[str, str], list[Field]] = {}

    def read(self, lines: list[Field]) -> None:
        table = self._table
        for line in lines:
            if self._read_line(line):
                continue
            if line.text[1:3] == "  " and line.text[0] in "MGS":
                table.unknown.append(line)
            else:
                table.others.append(table.source.raw(*line[1:], "not an atom, a bond or a property"))
        for (number, key), parts in self._parts.items():
            self._sgroups[number][key] = joined(parts, "" if key == "FIELDDATA" else " ")

    def _read_line(self, line: Field) -> bool:
        if note := _NOTE.fullmatch(line.text):
            return self._put("atom", note[1] or note[2], "alias" if note[1] else "value", note[3].strip(), line)
        tag, words = line.text[3:6], line.text[6:].split()
        if not line.text.startswith("M  ") or not words:
            return False
        if tag in _OF_ATOMS or tag in _OF_SGROUPS or tag == "STY":
            return self._read_pairs(tag, words, line)
        if tag == "ALS" and len(words) > 3 and words[1] == str(len(words) - 3) and words[2] in ("T", "F"):
            return self._put("atom", words[0], "element", f"{'NOT ' * (words[2] == 'T')}[{','.join(words[3:])}]", line)
        if tag == "SDS" and words[:2] == ["EXP", str(len(words) - 2)]:
            return all(self._put("Sgroup", number, "ESTATE", "E", line) for number in words[2:])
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
            self._table.problem("wrong-count", message, at=line[1:])
        if not _IN_COLUMNS.fullmatch(line.text):
            self._table.problem("bad-columns", "the fields are not in their columns", at=line[1:])
        known = True
        for number, value in zip(words[1::2], map(plain, words[2::2]), strict=True):
            if tag == "STY":
                self._sgroups[number] = {}
                self._table.sgroups.append(Entry([number, value], self._sgroups[number], line.start, line.end))
            elif tag in _OF_ATOMS:
                known &= self._put("atom", number, _OF_ATOMS[tag], value, line)
            elif (tag, value) != ("SLB", number):
                known &= self._put("Sgroup", number, _OF_SGROUPS[tag], value, line)
        return known

    def _put(self, what: str, number: str, key: str, value: str, line: Field) -> bool:
        if number not in (self._atoms if what == "atom" else self._sgroups):
            self._table.problem(f"undefined-{what.lower()}", f"there is no {what} {number}", at=line[1:])
            return False
        fields = (
            self._table.atom_fields.setdefault(self._atoms[number], {}) if what == "atom" else self._sgroups[number]
        )
        if value != "0" or key in ("alias", "value"):
            fields[key] = Field(value, line.start, line.end)
        else:
            fields.pop(key, None)
        return True
