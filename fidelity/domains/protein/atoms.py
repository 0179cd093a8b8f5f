"""A residue's atoms. Most of a file is these, so each has few nodes, and shares those that repeat."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter

from fidelity.domains.protein.lines import Line
from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import squeezed
from fidelity.tree import Extent, Group, Kind, Node, Number, Point, Source, Value, canonical_number

RESIDUE = Kind("residue", "essential")
ATOM = Kind("atom", "essential", record=True)
POSITION = Kind("position", "essential")
ELEMENT = Kind("element", "essential")
PROPERTY = Kind("property")

_HETERO = Value(PROPERTY, "HETATM", name="record")
_COORDINATE = r" *+((?!-0\.000)-?+(?:[1-9][0-9]{0,3}+|0)\.[0-9]{3})"
_STANDARD = compiled(rf"{_COORDINATE}(?<=^.{{38}}){_COORDINATE}(?<=^.{{46}}){_COORDINATE}(?<=^.{{54}})").match
_ANISOTROPY = itemgetter(*(slice(column, column + 7) for column in range(28, 70, 7)))
_LAST_FIELDS = slice(70, 76), slice(76, 78), slice(78, None)
#: The lines that say more of the atom above them.
DETAILS = {"ANISOU": "anisotropy", "SIGATM": "deviations", "SIGUIJ": "deviations of anisotropy"}


def residue_name(columns: str) -> str:
    """`GLY 56A`, from columns 18-27. Some programs write a fourth letter of the name in column 21."""
    # A number that has slipped into the insertion code's column is another number.
    slipped = columns[5] == " " and columns[9].isdigit()
    return squeezed(f"{columns[:4]} {columns[5:9]}{' ' * slipped}{columns[9]}")


class Atoms:
    """Reads the residues of one file."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        self._fields: dict[tuple[str, ...], list[Node]] = {}
        self._factors: dict[str, list[Node]] = {}

    def residue(self, start: int, end: int) -> Group:
        return Group(RESIDUE, self._atoms(start, end), start, end, residue_name(self._text[start + 17 : start + 27]))

    def scattered_residue(self, extents: Sequence[Extent]) -> Group:
        first = self.residue(*extents[0])
        others = [atom for extent in extents[1:] for atom in self._atoms(*extent)]
        return first.changed(children=[*first.children, *others], end=extents[-1][1])

    def _atoms(self, at: int, end: int) -> list[Node]:
        atoms: list[Node] = []
        above = ""
        for written in self._text[at:end].split("\n"):
            line = written.rstrip()
            if line[:6] in DETAILS:
                _add_detail(self._source, atoms, above, (at, line))
            elif meaning := " ".join(match.groups()) if (match := _STANDARD(line, 30)) else _position(line):
                above = line
                key = line[0], line[27:30], line[54:60], line[66:], line[76:78].strip() or line[12:16]
                if (fields := self._fields.get(key)) is None:
                    fields = self._fields[key] = _fields(line)
                if (factor := self._factors.get(line[60:66])) is None:
                    factor = self._factors[line[60:66]] = _number("B factor", line[60:66])
                columns = line[30:54]
                position = Point(POSITION, columns.strip(), at + 30, at + 30 + len(columns), None, meaning)
                name = line[12:16].strip() if line[16] == " " else f"{line[12:16].strip()} ({line[16]})"
                atoms.append(Group(ATOM, [position, *fields, *factor], at, at + len(line), name))
            else:
                atoms.append(self._source.raw(at, at + len(line), "columns 31-54 are not three coordinates"))
            at += len(written) + 1
        return atoms


def _position(line: str) -> str | None:
    """Coordinates in any spelling, with the three decimals at least that the standard one has."""
    spelled = []
    for column in (30, 38, 46):
        if (number := canonical_number(line[column : column + 8].strip())) is None:
            return None
        whole, _, fraction = number.partition(".")
        spelled.append(number if "e" in number else f"{whole}.{fraction:0<3}")
    return " ".join(spelled)


def _number(name: str, columns: str) -> list[Node]:
    if not (written := columns.strip()):
        return []
    meaning = canonical_number(written)
    return [Number(PROPERTY, written, name=name, meaning=meaning) if meaning else Value(PROPERTY, written, name=name)]


def _fields(line: str) -> list[Node]:
    """Those that many atoms have in common."""
    element = line[76:78].strip() or _implied_element(line[12:16])
    others = {
        "segment": line[72:76],
        "charge": _charge(line[78:80].strip()),
        "other columns": f"{line[27:30]} {line[66:72]}",
        "after column 80": line[80:],
    }
    return [
        Value(ELEMENT, element, meaning=element.upper()),
        *[Value(PROPERTY, squeezed(written), name=field) for field, written in others.items() if written.strip()],
        *_number("occupancy", line[54:60]),
        *[_HETERO] * (line[0] == "H"),
    ]


def _charge(written: str) -> str:
    """`2+` is also written `+2`, and no charge `0` or `+0`."""
    if written.strip("+-") == "0":
        return ""
    return written[::-1] if written[:1] in ("+", "-") else written


def _implied_element(name: str) -> str:
    """Without its own column the element is the name's first two: ` CA ` is a carbon, and `CA  ` is calcium."""
    if name[0] == "H" and name[3] != " ":
        return "H"
    return "".join(filter(str.isalpha, name[:2]))


def _repeats(detail: str, atom: str) -> bool:
    return all(detail[columns].strip() in ("", atom[columns].strip()) for columns in _LAST_FIELDS)


def _add_detail(source: Source, atoms: list[Node], above: str, detail: Line) -> None:
    at, line = detail
    name, atom, end = DETAILS[line[:6]], atoms[-1], at + len(line)
    if atom.kind is not ATOM or name in [field.name for field in atom.children]:
        atoms.append(source.raw(at, end, f"this {line[:6]} line follows no atom of its own"))
        return
    cells = [line[28:70]] if line[:6] == "SIGATM" else _ANISOTROPY(line)
    numbers = squeezed(" ".join(cells))
    value = Value(PROPERTY, numbers, at, end, name)
    atoms[-1] = atom = Group(ATOM, [*atom.children, value], atom.start, end, atom.name)
    # Writers differ in how many of the last fields they repeat.
    if line[12:28] != above[12:28] or (line[70:] != above[70:] and not _repeats(line, above)):
        source.problem("atom-mismatch", f"this {line[:6]} line names another atom than the one above", atom, (at, end))
