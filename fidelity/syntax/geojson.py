"""GeoJSON: features, with their geometries and properties. Any other member is kept as data.

https://www.rfc-editor.org/rfc/rfc7946
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from fidelity.syntax.coordinates import COORDINATE, as_double
from fidelity.syntax.data import NULL, NUMBER, REPEATED_KEY, STRING, make_object
from fidelity.syntax.geometry import (
    BAD_GEOMETRY,
    POSITION,
    Positions,
    check_range,
    make_line,
    make_ring,
    position_meanings,
)
from fidelity.syntax.json import end_of_value
from fidelity.syntax.json.outline import Outline, Part
from fidelity.tree import RAW, Group, Kind, Node, Point, Source, Value, placed_children

COLLECTION = Kind("collection")
FEATURE = Kind("feature", record=True, step="feature")
PROPERTIES = Kind("properties", "essential")
GEOMETRY = Kind("geometry", "essential", step="geometry")
GEOMETRY_TYPE = Kind("geometry type", "essential")
#: The rings of a polygon, or the parts of a geometry that has several.
PARTS = Kind("parts", "essential", ordered=True)
BOUNDS = Kind("bounds")

_NOT_GEOJSON = "not-geojson"
# What each level of a geometry's coordinates is, from the outside in.
_LEVELS = {
    "Point": ("position",),
    "MultiPoint": ("points", "position"),
    "LineString": ("line", "position"),
    "MultiLineString": ("lines", "line", "position"),
    "Polygon": ("polygon", "ring", "position"),
    "MultiPolygon": ("polygons", "polygon", "ring", "position"),
}
_TYPES = (*_LEVELS, "GeometryCollection")
_BY_DEPTH = ("Point", "LineString", "Polygon", "MultiPolygon")
_NAMES = ("name", "Name", "NAME", "title", "label", "nom", "nombre", "nome")
_IDS = ("id", "ID", "Id", "@id", "fid", "OBJECTID")
_POSITION = re.compile(rf"\[\s*+{COORDINATE}\s*+,\s*+{COORDINATE}\s*+(?:,\s*+{COORDINATE}\s*+)?+\]")
_POSITION_OR_REST = re.compile(rf"[\s,]*+(?:{_POSITION.pattern}\s*+|.++)", re.DOTALL)
# A geometry of two members, in valid JSON.
_TYPE_MEMBER = rf'"type"\s*+:\s*+"({"|".join(_LEVELS)})"'
_COORDINATES_MEMBER = r'"coordinates"\s*+:\s*+(\[[^"{}]*\])'
_TYPE_FIRST = re.compile(rf"\{{\s*+({_TYPE_MEMBER})\s*+,\s*+({_COORDINATES_MEMBER})\s*+\}}")
_TYPE_LAST = re.compile(rf"\{{\s*+({_COORDINATES_MEMBER})\s*+,\s*+({_TYPE_MEMBER})\s*+\}}")
_OTHER_CRS = re.compile(r'"crs"\s*+:\s*+\{(?![^}]{0,200}?(?:CRS84|4326))')
_OPENING = re.compile(r"(?:\[\s*+){1,4}+")
_FIRST_OF_LINES = re.compile(r"(\{[^\n]*+)\n++\{")
_LONGEST_TYPE = 40


def read_geojson(source: Source) -> Group:
    """A file's features, beside the other members of their collection."""
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._outline = Outline(source, "features")
        self._in_degrees = not _OTHER_CRS.search(self._text)

    def read(self) -> Group:
        parts = self._outline.lines() if self._is_sequence() else self._outline.top()
        nodes = [node for part in parts for node in self._top(part)]
        # A collection of nothing is still a document.
        return Group(COLLECTION, nodes or [Group(PARTS, (), 0, len(self._text), "features")], 0, len(self._text))

    def _is_sequence(self) -> bool:
        """Whether it has an object on each line, and no name that promises plain JSON."""
        if (self._source.name or "").lower().endswith((".json", ".geojson")):
            return False
        first = _FIRST_OF_LINES.match(self._text)
        return first is not None and end_of_value(first[1]) == len(first[1])

    def _top(self, part: Part) -> list[Node]:
        if part.opener == "[":
            self._note("the features must stand in a FeatureCollection", part)
            return self._features(self._outline.parts(part), 1)
        if not part.opener:
            if not part.mended:
                self._note("this is no GeoJSON object", part)
            return [self._outline.node(part, 0)]
        members = list(self._outline.parts(part))
        stated = self._type(members)
        names = {member.name for member in members}
        if "features" not in names and stated != "FeatureCollection":
            if stated == "Feature" or "geometry" in names:
                return [self._feature(part, 0)]
            if stated in _TYPES or not names.isdisjoint(("coordinates", "geometries")):
                return [self._geometry(part, 0)]
        if stated == "FeatureCollection":
            self._take_once(members, "type")
        elif not part.mended:
            self._note("the type of a collection must be FeatureCollection", part)
        nodes = []
        if part.mended:
            strays = [member for member in members if self._is_stray(member)]
            members = [member for member in members if not self._is_stray(member)]
            nodes = self._features(strays, 2)
        if features := self._take_once(members, "features", "["):
            nodes[:0] = self._features(self._outline.parts(features), 2)
        if not features or features.name != "features":
            if features:
                nodes.append(Value(STRING, features.name or "", features.start, features.at, "name of the features"))
            if not part.mended:
                self._note("the collection has no array of features", part)
        return self._others(members, part, 1) + nodes

    def _features(self, items: Sequence[Part], depth: int) -> list[Node]:
        nodes = []
        left = list(reversed(items))
        while left:
            item = left.pop()
            if item.mended:
                strays: list[Part] = []
                item = self._without_strays(item, strays)
                left += reversed(strays)
            if item.opener == "{":
                nodes.append(self._feature(item, depth))
                continue
            nodes.append(self._outline.node(item, depth))
            if not item.mended:
                self._source.problem(_NOT_GEOJSON, "a feature must be an object", nodes[-1])
        return nodes

    def _is_stray(self, part: Part) -> bool:
        """After a misplaced bracket, the features that follow stand inside another, or beside their array."""
        return part.name is None and part.opener == "{" and self._type(self._outline.parts(part)) == "Feature"

    def _without_strays(self, part: Part, strays: list[Part]) -> Part:
        if not part.mended or not part.opener:
            return part
        inner, nodes = [], []
        for each, node in zip(self._outline.parts(part), placed_children(part.mended), strict=True):
            if self._is_stray(each):
                strays.append(each)
            else:
                inner.append(self._without_strays(each, strays))
                nodes.append(inner[-1].mended or node)
        return part._replace(mended=part.mended.changed(children=nodes, shift=0), inner=inner)

    def _feature(self, part: Part, depth: int) -> Node:
        if part.mended:
            return self._read_feature(part, depth)
        # The same text may be read as plain data too.
        context = FEATURE, depth, self._in_degrees
        return self._source.record(part.start, part.end, lambda *_: self._read_feature(part, depth), context)

    def _read_feature(self, part: Part, depth: int) -> Node:
        members = list(self._outline.parts(part))
        faults = []
        if self._type(members) == "Feature":
            self._take_once(members, "type")
        else:
            faults.append("the type of a feature must be Feature")
        geometry, properties = _take(members, "geometry", "{"), _take(members, "properties", "{")
        known = [self._geometry(geometry, depth + 1)] if geometry else []
        fields = self._outline.node(properties, depth + 1) if properties else None
        if fields and fields.children:
            known.append(fields.changed(kind=PROPERTIES, title="" if fields.name == "properties" else None))
        for wanted, found in (("geometry", geometry), ("properties", properties)):
            if found and found.name == wanted:
                continue
            null = next((each for each in members if each.name == wanted), None)
            if null is None or self._text[null.at : null.end] != "null":
                faults.append(f"a feature must have {wanted}, as an object or null")
            elif wanted == "properties":
                members.remove(null)
        nodes = self._others(members, part, depth + 1, known)
        key, name = _identity(nodes, fields.children if fields else ())
        feature = Group(FEATURE, nodes, part.start, part.end, key=key, title=name)
        if faults and not part.mended:
            self._source.problem(_NOT_GEOJSON, faults[0], feature)
        return feature

    def _geometry(self, part: Part, depth: int) -> Node:
        self._source.check_depth(depth + 1)
        title = "" if part.name == "geometry" or not depth else None
        if not part.mended and (plain := self._plain_geometry(part, depth)):
            return Group(GEOMETRY, plain, part.start, part.end, part.name, title=title)
        members = list(self._outline.parts(part))
        stated = self._type(members)
        known: list[Node] = []
        if stated is not None and (member := _take(members, "type")):
            known.append(Value(GEOMETRY_TYPE, stated, member.start, member.end, "type", title="geometry type"))
        meant = stated if stated in _TYPES else _likest((stated or "")[:_LONGEST_TYPE], _TYPES)
        wanted = "geometries" if meant == "GeometryCollection" else "coordinates"
        if content := _take(members, wanted, "["):
            if wanted == "geometries":
                known.append(self._collected(content, depth + 1))
            else:
                known.append(self._coordinates(content, _LEVELS[meant or self._type_by_depth(content)], depth + 1))
        nodes = self._others(members, part, depth + 1, known)
        geometry = Group(GEOMETRY, nodes, part.start, part.end, part.name, title=title)
        if not part.mended and (stated != meant or not stated):
            self._source.problem(BAD_GEOMETRY, f"the type of a geometry must be one of {', '.join(_TYPES)}", geometry)
        elif not part.mended and not (content and content.name == wanted):
            self._source.problem(BAD_GEOMETRY, f"a {meant} must have an array of {wanted}", geometry)
        return geometry

    def _plain_geometry(self, part: Part, depth: int) -> list[Node] | None:
        """Its type and its coordinates, if it has no more than those. That spares scanning them again."""
        if match := _TYPE_FIRST.match(self._text, part.at):
            kind, array = 1, 3
        elif match := _TYPE_LAST.match(self._text, part.at):
            array, kind = 1, 3
        else:
            return None
        stated, content = match[kind + 1], Part("coordinates", "[", match.start(array), *match.span(array + 1))
        return [
            Value(GEOMETRY_TYPE, stated, *match.span(kind), "type", title="geometry type"),
            self._coordinates(content, _LEVELS[stated], depth + 1),
        ]

    def _type_by_depth(self, coordinates: Part) -> str:
        opening = _OPENING.match(self._text, coordinates.at)
        return _BY_DEPTH[opening[0].count("[") - 1 if opening else 0]

    def _collected(self, array: Part, depth: int) -> Node:
        items = self._outline.parts(array)
        nodes = [
            self._geometry(each, depth + 1) if each.opener == "{" else self._bad(each, depth + 1) for each in items
        ]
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
        if self._in_degrees:
            check_range(self._source, shape)
        return shape

    def _plain_positions(self, array: Part) -> Positions | None:
        """None unless it holds only positions in their usual spellings."""
        found = [] if array.mended else _POSITION_OR_REST.findall(self._text, array.at + 1, array.end - 1)
        if not found or not found[-1][0]:
            return None
        return Positions(position_meanings(found), partial(_points, self._text, array.at + 1, array.end))

    def _position(self, part: Part, depth: int) -> Node:
        if not part.mended and (match := _POSITION.match(self._text, part.at, part.end)):
            return _point(match, part.start, part.name)
        numbers = self._numbers(part, depth)
        if len(numbers) > 1:
            return Point(POSITION, f"[{', '.join(numbers)}]", part.start, part.end, part.name, " ".join(numbers))
        # The RFC allows a geometry to be empty.
        is_empty = part.name is not None and not self._outline.parts(part)
        return self._outline.node(part, depth) if is_empty else self._bad(part, depth)

    def _numbers(self, array: Part, depth: int) -> list[str]:
        """Its items as doubles, or none if any is no number."""
        items = self._outline.parts(array)
        if any(item.opener or item.mended for item in items):
            return []
        nodes = [self._outline.node(item, depth + 1) for item in items]
        return [as_double(node.meaning) for node in nodes] if all(node.kind is NUMBER for node in nodes) else []

    def _bad(self, part: Part, depth: int) -> Node:
        node = self._outline.node(part, depth)
        if not part.mended:
            self._source.problem(BAD_GEOMETRY, "this does not fit the type of its geometry", node)
        return node

    def _others(self, members: list[Part], holder: Part, depth: int, known: Sequence[Node] = ()) -> list[Node]:
        """The nodes that are `known`, and those of the members that are left."""
        nodes = list(known)
        for member in members:
            if member.name == "bbox" and member.opener == "[" and (numbers := self._numbers(member, depth)):
                shown = f"[{', '.join(numbers)}]"
                nodes.append(Point(BOUNDS, shown, member.start, member.end, "bbox", " ".join(numbers)))
            else:
                nodes.append(self._outline.node(member, depth))
        if not members or holder.mended:
            return nodes
        return list(make_object(self._source, nodes, holder.start, holder.end, "").children)

    def _type(self, members: Sequence[Part]) -> str | None:
        for member in members:
            if member.name == "type":
                return self._outline.string(member)
        return None

    def _take_once(self, members: list[Part], name: str, opener: str = "") -> Part | None:
        """For a member that gets no node of its own, so that `make_object` cannot see it repeated."""
        taken = _take(members, name, opener)
        if taken and (again := next((each for each in members if each.name == name), None)):
            message = f"the key {name!r} is repeated"
            self._source.problem(REPEATED_KEY, message, Value(RAW, message), (again.start, again.at))
        return taken

    def _note(self, message: str, part: Part) -> None:
        self._source.problem(_NOT_GEOJSON, message, Value(RAW, message), (part.start, part.start + 1))


def _take(members: list[Part], name: str, opener: str = "") -> Part | None:
    """Remove the member of this name. For a container, one with a misspelt name will do."""
    for index, member in enumerate(members):
        if member.name == name:
            return members.pop(index) if member.opener == opener else None
    if opener:
        for index, member in enumerate(members):
            if member.opener == opener and _likest((member.name or "")[:_LONGEST_TYPE], (name,)):
                return members.pop(index)
    return None


def _likest(word: str, choices: Sequence[str]) -> str | None:
    from rapidfuzz.distance import Levenshtein

    best = min(choices, key=lambda choice: Levenshtein.distance(word.lower(), choice.lower()))
    return best if Levenshtein.distance(word.lower(), best.lower()) <= 2 else None


def _points(text: str, start: int, end: int) -> list[Node]:
    return [_point(match, match.start(), None) for match in _POSITION.finditer(text, start, end)]


def _point(match: re.Match[str], start: int, name: str | None) -> Node:
    (meaning,) = position_meanings([match.groups("")])
    return Point(POSITION, f"[{meaning.replace(' ', ', ')}]", start, match.end(), name, meaning)


def _identity(members: Sequence[Node], properties: Sequence[Node]) -> tuple[str | None, str | None]:
    """A feature's key, and what a path calls it."""
    own = [node for node in members if node.name == "id"]
    fields = {node.name: node.meaning for node in (*properties, *own) if node.kind is not NULL}
    name = next(filter(None, map(fields.get, _NAMES)), None)
    label = next(filter(None, map(fields.get, _IDS)), None)
    return label or name, name or (label and f"feature id {label}")
