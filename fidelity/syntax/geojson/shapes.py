"""The geometries of GeoJSON."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from fidelity.syntax.coordinates import SHORT_DECIMAL, as_double
from fidelity.syntax.geojson.members import likest, point_of, take, type_of, with_others
from fidelity.syntax.geometry import (
    BAD_GEOMETRY,
    POSITION,
    Positions,
    check_range,
    make_line,
    make_ring,
)
from fidelity.syntax.json.outline import Outline, Part
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Point, Source, Value, canonical_number
from fidelity.tree.twins import twinned

GEOMETRY = Kind("geometry", "essential", step="geometry")
GEOMETRY_TYPE = Kind("geometry type", "essential")
#: The rings of a polygon, or the parts of a geometry that has several.
PARTS = Kind("parts", "essential", ordered=True)

# What each level of a geometry's coordinates is, from the outside in.
_LEVELS = {
    "Point": ("position",),
    "MultiPoint": ("points", "position"),
    "LineString": ("line", "position"),
    "MultiLineString": ("lines", "line", "position"),
    "Polygon": ("polygon", "ring", "position"),
    "MultiPolygon": ("polygons", "polygon", "ring", "position"),
}
TYPES = (*_LEVELS, "GeometryCollection")
_BY_DEPTH = ("Point", "LineString", "Polygon", "MultiPolygon")
# Positions in valid JSON with no white space; and those whose numbers are already in their one spelling.
_POSITIONS = r"(?:\[{0}(?:,{0})++\],?+)++".format
_are_positions = compiled(_POSITIONS("[-+.0-9eE]++")).fullmatch
_are_canonical = compiled(_POSITIONS(rf"(?:[-.0-9]{{1,{SHORT_DECIMAL}}}+(?<!0)|[0-9]{{1,{SHORT_DECIMAL}}}+)")).fullmatch
_BRACKETS = compiled(r"\[[^\]]*+\]")
# A geometry of just these two members, in valid JSON.
_TYPE_MEMBER = rf'"type"\s*+:\s*+"({"|".join(_LEVELS)})"'
_COORDINATES_MEMBER = r'"coordinates"\s*+:\s*+(\[[^"]*\])'
_TWO_MEMBERS = compiled(rf"\{{(?:\s*+(?:({_TYPE_MEMBER})|({_COORDINATES_MEMBER}))\s*+,?+){{2}}\}}")
_OTHER_CRS = compiled(r'"crs"\s*+:\s*+\{(?![^}]{0,200}?(?:CRS84|4326))')
_OPENING = compiled(r"(?:\[\s*+){1,4}+")


class ShapeReader:
    def __init__(self, source: Source, outline: Outline) -> None:
        self._source = source
        self._text = source.text
        self._outline = outline
        self.in_degrees = not _OTHER_CRS.search(self._text)

    def geometry(self, part: Part, depth: int) -> Node:
        source, outline = self._source, self._outline
        source.check_depth(depth + 1)
        title = "" if part.name == "geometry" or not depth else None
        # Most have no other members, and so their coordinates need not be scanned once more to find those.
        match = None if part.mended else _TWO_MEMBERS.fullmatch(self._text, part.at, part.end)
        if match and match[2] and match[4]:
            array = Part("coordinates", "[", match.start(3), match.start(4), match.end(4))
            shape = self._coordinates(array, _LEVELS[match[2]], depth + 1)
            nodes = [_type_node(match[2], match.start(1), match.end(1)), shape]
            return Group(GEOMETRY, nodes, part.start, part.end, part.name, title=title)
        members = list(outline.parts(part))
        stated = type_of(outline, members)
        known: list[Node] = []
        if stated is not None and (member := take(members, "type")):
            known.append(_type_node(stated, member.start, member.end))
        meant = stated if stated in TYPES else likest(stated, TYPES)
        wanted = "geometries" if meant == "GeometryCollection" else "coordinates"
        if content := take(members, wanted, "["):
            if wanted == "geometries":
                known.append(self._collected(content, depth + 1))
            else:
                known.append(self._coordinates(content, _LEVELS[meant or self._type_by_depth(content)], depth + 1))
        nodes = with_others(source, outline, known, members, part, depth + 1)
        geometry = Group(GEOMETRY, nodes, part.start, part.end, part.name, title=title)
        if not part.mended and (stated != meant or not stated):
            source.problem(BAD_GEOMETRY, f"the type of a geometry must be one of {', '.join(TYPES)}", geometry)
        elif not part.mended and not (content and content.name == wanted):
            source.problem(BAD_GEOMETRY, f"a {meant} must have an array of {wanted}", geometry)
        return geometry

    def _type_by_depth(self, coordinates: Part) -> str:
        opening = _OPENING.match(self._text, coordinates.at)
        return _BY_DEPTH[opening[0].count("[") - 1 if opening else 0]

    def _collected(self, array: Part, depth: int) -> Node:
        items = self._outline.parts(array)
        nodes = [self.geometry(each, depth + 1) if each.opener == "{" else self._bad(each, depth + 1) for each in items]
        return Group(PARTS, nodes, array.start, array.end, array.name, title="")

    def _coordinates(
        self, part: Part, levels: Sequence[str], depth: int, number: int = 0, *, in_line: bool = False
    ) -> Node:
        """number: its place in the array that holds it, from 0."""
        level, start, end = levels[0], part.start, part.end
        if part.opener != "[":
            return self._bad(part, depth)
        self._source.check_depth(depth + 1)
        if level == "position":
            position = self._position(part, depth)
            return position if in_line else self._checked(position)
        is_line = level in ("line", "ring")
        nodes: Sequence[Node] | None = self._plain_positions(part) if is_line else None
        if nodes is None:
            items = enumerate(self._outline.parts(part))
            nodes = [self._coordinates(item, levels[1:], depth + 1, index, in_line=is_line) for index, item in items]
        if level == "ring":
            return self._checked(
                make_ring(self._source, nodes, start, end, f"hole {number}" if number else "outer ring")
            )
        if level == "line":
            return self._checked(make_line(self._source, nodes, start, end, part.name))
        title = f"polygon {number + 1}" if part.name is None else None if level == "points" else ""
        return Group(PARTS, nodes, start, end, part.name, title=title)

    def _checked(self, shape: Node) -> Node:
        if self.in_degrees:
            check_range(self._source, shape)
        return shape

    def _plain_positions(self, array: Part) -> Positions | None:
        """None unless it holds only positions."""
        if array.mended or not (meanings := _meanings(self._text[array.at + 1 : array.end - 1])):
            return None
        return Positions(meanings, partial(_points, meanings, self._text, array.at + 1, array.end))

    def _position(self, part: Part, depth: int) -> Node:
        if not part.mended and (meanings := _meanings(self._text[part.at : part.end])):
            return _point(meanings[0], part.start, part.end, part.name)
        count = len(self._outline.parts(part))
        if count > 1 and (point := point_of(self._outline, POSITION, part, depth)):
            return point
        # The RFC allows a geometry to be empty.
        return self._outline.node(part, depth) if part.name is not None and not count else self._bad(part, depth)

    def _bad(self, part: Part, depth: int) -> Node:
        node = self._outline.node(part, depth)
        if not part.mended:
            self._source.problem(BAD_GEOMETRY, "this does not fit the type of its geometry", node)
        return node


def _type_node(stated: str, start: int, end: int) -> Node:
    return Value(GEOMETRY_TYPE, stated, start, end, "type", stated, "geometry type")


@twinned
def _meanings(positions: str) -> list[str]:
    """Those of the positions that a stretch of valid JSON consists of, or else none."""
    positions = "".join(positions.split())
    if _are_canonical(positions):
        return positions[1:-1].replace(",", " ").split("] [")
    if not _are_positions(positions):
        return []
    return [
        " ".join([as_double(canonical_number(number) or number) for number in position.split(",")])
        for position in positions[1:-1].split("],[")
    ]


def _points(meanings: list[str], text: str, start: int, end: int) -> list[Node]:
    found = zip(meanings, _BRACKETS.finditer(text, start, end), strict=True)
    return [_point(meaning, match.start(), match.end(), None) for meaning, match in found]


def _point(meaning: str, start: int, end: int, name: str | None) -> Node:
    return Point(POSITION, f"[{meaning.replace(' ', ', ')}]", start, end, name, meaning)
