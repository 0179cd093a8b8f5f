"""A residue's atoms. Most of a file is these, so each has few nodes, and shares those that repeat."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from fidelity.domains.protein.lines import Extent, Line, fold, lines_in
from fidelity.tree import Group, Kind, Node, Number, Point, Source, Value, canonical_number

RESIDUE = Kind("residue", "essential")
ATOM = Kind("atom", "essential", record=True)
POSITION = Kind("position", "essential")
ELEMENT = Kind("element", "essential")
PROPERTY = Kind("property")

_HETERO = Value(PROPERTY, "HETATM", name="record")
_LAST_FIELDS = slice(70, 76), slice(76, 78), slice(78, None)
#: The lines that say more of the atom above them.
DETAILS = {"ANISOU": "anisotropy", "SIGATM": "deviations", "SIGUIJ": "deviations of anisotropy"}


def residue_name(line: str) -> str:
    """`GLY 56A`, from an atom's line. Some programs write a fourth letter of the name in column 21."""
    return fold(f"{line[17:21]} {line[22:27]}")


def read_residue(source: Source, text: str, extents: Sequence[Extent]) -> Group:
    atoms: list[Node] = []
    above = ""
    for at, line in lines_in(text, extents):
        if line[:6] in DETAILS:
            _add_detail(source, atoms, above, (at, line))
        else:
            above = line
            atoms.append(_atom(line, at) or source.raw(at, at + len(line), "columns 31-54 are not three coordinates"))
    start = extents[0][0]
    return Group(RESIDUE, atoms, start, extents[-1][1], residue_name(text[start : start + 27]))


def _atom(line: str, at: int) -> Node | None:
    x = canonical_number(line[30:38].strip())
    y = canonical_number(line[38:46].strip())
    z = canonical_number(line[46:54].strip())
    if x is None or y is None or z is None:
        return None
    name, fields = _identity(line[12:17], line[27:30], line[66:80])
    position = Point(POSITION, line[30:54].strip(), at + 30, at + min(len(line), 54), None, f"{x} {y} {z}")
    children = [position, *fields, *_number("occupancy", line[54:60]), *_number("B factor", line[60:66])]
    if line[0] == "H":
        children.append(_HETERO)
    if len(line) > 80:
        children.append(Value(PROPERTY, line[80:].strip(), at + 80, at + len(line), "after column 80"))
    return Group(ATOM, children, at, at + len(line), name)


@lru_cache(maxsize=8192)
def _number(name: str, columns: str) -> Sequence[Node]:
    if not (written := columns.strip()):
        return ()
    meaning = canonical_number(written)
    return (Number(PROPERTY, written, name=name, meaning=meaning) if meaning else Value(PROPERTY, written, name=name),)


@lru_cache(maxsize=2048)
def _identity(name: str, gap: str, rest: str) -> tuple[str, Sequence[Node]]:
    """An atom's name and its fields, from the columns 13-17, 28-30 and 67-80."""
    element = rest[10:12].strip() or _implied_element(name[:4])
    fields: list[Node] = [Value(ELEMENT, element, meaning=element.upper())]
    others = {"segment": rest[6:10], "charge": _charge(rest[12:].strip()), "other columns": f"{gap} {rest[:6]}"}
    fields += [Value(PROPERTY, fold(written), name=field) for field, written in others.items() if written.strip()]
    return name[:4].strip() + (f" ({name[4]})" if name[4] != " " else ""), fields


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
    if atom.kind is not ATOM or any(field.name == name for field in atom.children):
        atoms.append(source.raw(at, end, f"this {line[:6]} line follows no atom of its own"))
        return
    width = 7 if line[:6] != "SIGATM" else 42
    numbers = fold(" ".join(line[column : min(column + width, 70)] for column in range(28, 70, width)))
    value = Value(PROPERTY, numbers, at, end, name)
    atoms[-1] = atom = Group(ATOM, [*atom.children, value], atom.start, end, atom.name)
    # Writers differ in how many of the last fields they repeat.
    if line[12:28] != above[12:28] or (line[70:] != above[70:] and not _repeats(line, above)):
        source.problem("other-atom", f"this {line[:6]} line names another atom than the one above", atom, (at, end))
