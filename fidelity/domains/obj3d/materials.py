"""A library of materials."""

from __future__ import annotations

from fidelity.domains.obj3d.statements import Statement, read_statement, spelled_plainly
from fidelity.syntax.remarks import place_comments
from fidelity.tree import Group, Kind, Node, Point, Source, Value, canonical_number

LIBRARY = Kind("model")
MATERIAL = Kind("material", record=True)
NAME = Kind("name", "essential")
PROPERTY = Kind("property", "essential")

_COLOURS = ("Ka", "Kd", "Ks", "Ke", "Tf")


def read_materials(source: Source) -> Group:
    text, position = source.text, 0
    comments: list[tuple[int, int]] = []
    records: list[Node] = []
    materials: list[list[Statement]] = []
    while position < len(text):
        statement, position = read_statement(text, position, comments)
        if statement.words[:1] == ["newmtl"]:
            materials.append([statement])
        elif statement.words and materials:
            materials[-1].append(statement)
        elif statement.words:
            records.append(source.raw(statement.start, statement.end, "a statement before the first newmtl"))
    records += map(_material, materials)
    return Group(LIBRARY, [*records, *place_comments(source, comments, records)])


def _material(statements: list[Statement]) -> Node:
    first, *others = statements
    name = " ".join(first.words[1:])
    values = [Value(NAME, name, first.start, first.end)]
    counts: dict[str, int] = {}
    for (keyword, *words), start, end in others:
        # Of two alike, the last counts, so they are numbered.
        counts[keyword] = count = counts.get(keyword, 0) + 1
        numeric = all(map(canonical_number, words))
        meaning = spelled_plainly(words * 3 if numeric and len(words) == 1 and keyword in _COLOURS else words)
        field = keyword if count == 1 else f"{keyword} #{count}"
        values.append((Point if numeric else Value)(PROPERTY, " ".join(words), start, end, field, meaning))
    return Group(MATERIAL, values, first.start, statements[-1].end, key=name, title=f"material {name}")
