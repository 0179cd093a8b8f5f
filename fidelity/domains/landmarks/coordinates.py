"""The text of `<coordinates>`, as a point, a line or a ring."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby

from fidelity.syntax.coordinates import COORDINATE
from fidelity.syntax.geometry import (
    BAD_GEOMETRY,
    POSITION,
    Positions,
    check_range,
    make_line,
    make_ring,
    position_meanings,
)
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.xml import Element
from fidelity.syntax.xml.tags import BLANKS
from fidelity.tree import Kind, Node, Point, Source, Text, canonical_number

_NO_POSITION = Kind("position", "essential", step="position")
# Readers allow blanks beside a comma, though the standard does not.
_TUPLE = compiled(
    rf"{COORDINATE},{COORDINATE}(?:,{COORDINATE})?+(?!\S|\s*+,)|[^\s,]*+(?:\s*+,\s*+[^\s,]*+)++|[^\s,]++", re.ASCII
)


def read_coordinates(source: Source, element: Element, geometry: str) -> Node:
    """geometry: the name of the element that holds it."""
    start, end = element.start, element.end
    shape: Node
    if geometry == "Point" and (meaning := _one_position(written := element.own_text.strip(BLANKS))):
        shape = Point(POSITION, written, start, end, "coordinates", meaning)
    elif geometry == "LinearRing":
        shape = make_ring(source, _positions(source, element), start, end, "")
    else:
        shape = make_line(source, _positions(source, element), start, end, "coordinates")
        if geometry == "Point" and len(shape.children) > 1:
            source.problem(BAD_GEOMETRY, "a point has one position", shape)
    check_range(source, shape)
    return shape


def _positions(source: Source, element: Element) -> Sequence[Node]:
    text, base = element.own_text, element.inner_start
    # After CDATA, a comment or a reference, offsets in the text are not those in the file.
    is_located = source.text.startswith(text, base)
    read = partial(_nodes, text, base if is_located else None, (element.start, element.end))
    tuples = _TUPLE.findall(text)
    if tuples and all(x for x, _, _ in tuples):
        return Positions(_meanings(tuples), read)
    nodes = read()
    for node in nodes:
        if node.kind is _NO_POSITION:
            source.problem(BAD_GEOMETRY, "this is not longitude,latitude,altitude", node)
    return nodes


def _meanings(tuples: Iterable[Sequence[str]]) -> list[str]:
    """An altitude of 0 is the default."""
    return position_meanings([(x, y, "" if z == "0" else z) for x, y, z in tuples])


def _meaning(match: Match) -> str:
    """Empty if it is no position."""
    if match[1]:
        return _meanings([match.groups("")])[0]
    numbers = [canonical_number(number.strip(BLANKS)) or "" for number in match[0].split(",")]
    return _meanings([[*numbers, ""][:3]])[0] if all(numbers) and 1 < len(numbers) < 4 else ""


def _one_position(text: str) -> str:
    match = _TUPLE.match(text)
    return _meaning(match) if match and match.end() == len(text) else ""


def _nodes(text: str, base: int | None, whole: tuple[int, int]) -> list[Node]:
    """base: the offset of the text in the file, if it stands there as it is. Or else each is at `whole`."""
    nodes: list[Node] = []
    tuples = [(_meaning(match), *match.span()) for match in _TUPLE.finditer(text)]
    for are_positions, run in groupby(tuples, lambda found: bool(found[0])):
        found = list(run)
        for meaning, start, end in found if are_positions else [("", found[0][1], found[-1][2])]:
            at, written = whole if base is None else (base + start, base + end), text[start:end]
            nodes.append(Point(POSITION, written, *at, None, meaning) if meaning else Text(_NO_POSITION, written, *at))
    return nodes
