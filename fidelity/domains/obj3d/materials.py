"""A library of materials."""

from __future__ import annotations

import re
from collections import Counter

from fidelity.domains.obj3d.statements import Statement, read_statement, spelled_plainly
from fidelity.syntax.patterns import compiled
from fidelity.syntax.remarks import place_comments
from fidelity.tree import Group, Kind, Node, Point, Source, Value, canonical_number

LIBRARY = Kind("model")
MATERIAL = Kind("material", record=True)
NAME = Kind("name", "essential")
PROPERTY = Kind("property", "essential")

_COLOURS = ("Ka", "Kd", "Ks", "Ke", "Tf")
_OPTIONS = compiled(r"(?:-[a-z]++ (?:(?:on|off|[-+\d.][-+\d.eE]*+) )*+)*+")
_MATERIAL = compiled(r"^[ \t]*+newmtl[ \t]", re.MULTILINE)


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
    names: Counter[str] = Counter()
    records += [_material(statements, names) for statements in materials]
    return Group(LIBRARY, [*records, *place_comments(source, comments, records)])


def defined_materials(source: Source) -> set[str] | None:
    """The names in the document's libraries, if it has any."""
    if "materials" not in source.shared:
        texts = [each.text for each in source.siblings if each.format_name == "mtl"]
        found = (read_statement(text, line.start(), [])[0] for text in texts for line in _MATERIAL.finditer(text))
        source.shared["materials"] = {" ".join(statement.words[1:]) for statement in found} if texts else None
    names = source.shared["materials"]
    return names if isinstance(names, set) else None


def _material(statements: list[Statement], names: Counter[str]) -> Node:
    first, *others = statements
    name = " ".join(first.words[1:])
    values = [Value(NAME, name, first.start, first.end)]
    # Only one of two alike counts, and their order says which, so they are numbered. The same holds for statements.
    names[name] += 1
    if names[name] > 1:
        values.append(Value(NAME, str(names[name]), first.start, first.end, "definition"))
    counts: dict[str, int] = {}
    for (keyword, *words), start, end in others:
        counts[keyword] = count = counts.get(keyword, 0) + 1
        numeric = all(map(canonical_number, words))
        if keyword in _COLOURS:
            meaning = spelled_plainly(words * 3 if numeric and len(words) == 1 else words)
        else:
            meaning = spelled_plainly(words) if numeric else _texture(words)
        field = keyword if count == 1 else f"{keyword} #{count}"
        values.append((Point if numeric else Value)(PROPERTY, " ".join(words), start, end, field, meaning))
    return Group(MATERIAL, values, first.start, statements[-1].end, key=name, title=f"material {name}")


def _texture(words: list[str]) -> str:
    """Its options, whose numbers may be respelt, and its file name, whose numbers may not."""
    options = _OPTIONS.match(written := " ".join(words))
    assert options is not None
    return f"{spelled_plainly(options[0].split())} {written[options.end() :]}".lstrip()
