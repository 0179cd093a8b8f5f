"""GeoJSON: features, with their geometries and properties. Any other member is kept as data.

https://www.rfc-editor.org/rfc/rfc7946
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from fidelity.syntax.data import NULL, REPEATED_KEY, STRING
from fidelity.syntax.geojson.members import take, type_of, with_others
from fidelity.syntax.geojson.shapes import PARTS, TYPES, ShapeReader
from fidelity.syntax.json import end_of_value
from fidelity.syntax.json.outline import Outline, Part
from fidelity.syntax.patterns import compiled
from fidelity.tree import RAW, Group, Kind, Node, Source, Value, placed_children

COLLECTION = Kind("collection")
FEATURE = Kind("feature", record=True, step="feature")
PROPERTIES = Kind("properties", "essential")

_BAD_GEOJSON = "bad-geojson"
_NAMES = ("name", "Name", "NAME", "title", "label", "nom", "nombre", "nome")
_IDS = ("id", "ID", "Id", "@id", "fid", "OBJECTID")
_FIRST_OF_LINES = compiled(r"(\{[^\n]*+)\n++\{")
# In valid JSON, a feature of just these three members. It has three closing braces, so none is nested or in a string.
_USUAL_FEATURE = compiled(
    r'\{(?:\s*+(?:"type"\s*+:\s*+"Feature"()|()"geometry"\s*+:\s*+(\{[^}]*+\})|()"properties"\s*+:\s*+(\{[^}]*+\}))'
    r"\s*+,?+){3}\}"
)

#: A feature's geometry, its properties, its other members, and what is wrong with it.
_Members = tuple[Part | None, Part | None, list[Part], list[str]]


def read_geojson(source: Source) -> Group:
    """A file's features, beside the other members of their collection."""
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._outline = Outline(source, "features")
        self._shapes = ShapeReader(source, self._outline)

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
        stated = type_of(self._outline, members)
        names = {member.name for member in members}
        if "features" not in names and stated != "FeatureCollection":
            if stated == "Feature" or "geometry" in names:
                return [self._feature(part, 0)]
            if stated in TYPES or not names.isdisjoint(("coordinates", "geometries")):
                return [self._shapes.geometry(part, 0)]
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
        return with_others(self._source, self._outline, [], members, part, 1) + nodes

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
                self._source.problem(_BAD_GEOJSON, "a feature must be an object", nodes[-1])
        return nodes

    def _is_stray(self, part: Part) -> bool:
        """After a misplaced bracket, the features that follow stand inside another, or beside their array."""
        return (
            part.name is None and part.opener == "{" and type_of(self._outline, self._outline.parts(part)) == "Feature"
        )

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
        return replace(part, mended=part.mended.changed(children=nodes, shift=0), inner=inner)

    def _feature(self, part: Part, depth: int) -> Node:
        if part.mended:
            return self._read_feature(part, depth)
        # The same text may be read as plain data too.
        context = FEATURE, depth, self._shapes.in_degrees
        return self._source.record(part.start, part.end, lambda *_: self._read_feature(part, depth), context)

    def _read_feature(self, part: Part, depth: int) -> Node:
        geometry, properties, members, faults = self._usual_members(part) or self._members(part)
        known = [self._shapes.geometry(geometry, depth + 1)] if geometry else []
        fields = self._outline.object(properties, depth + 1, PROPERTIES) if properties else None
        if fields and fields.children:
            fields.title = "" if fields.name == "properties" else None
            known.append(fields)
        nodes = with_others(self._source, self._outline, known, members, part, depth + 1)
        feature = Group(FEATURE, nodes, part.start, part.end)
        feature.key, feature.title = _identity(nodes, fields.children if fields else ())
        if faults and not part.mended:
            self._source.problem(_BAD_GEOJSON, faults[0], feature)
        return feature

    def _usual_members(self, feature: Part) -> _Members | None:
        match = None if feature.mended else _USUAL_FEATURE.fullmatch(self._text, feature.at, feature.end)
        if not match or None in match.groups():
            return None
        geometry = Part("geometry", "{", match.start(2), match.start(3), match.end(3))
        return geometry, Part("properties", "{", match.start(4), match.start(5), match.end(5)), [], []

    def _members(self, feature: Part) -> _Members:
        members = list(self._outline.parts(feature))
        faults = []
        if type_of(self._outline, members) == "Feature":
            self._take_once(members, "type")
        else:
            faults.append("the type of a feature must be Feature")
        geometry, properties = take(members, "geometry", "{"), take(members, "properties", "{")
        for wanted, found in (("geometry", geometry), ("properties", properties)):
            if found and found.name == wanted:
                continue
            null = next((each for each in members if each.name == wanted), None)
            if null is None or self._text[null.at : null.end] != "null":
                faults.append(f"a feature must have {wanted}, as an object or null")
            elif wanted == "properties":
                members.remove(null)
        return geometry, properties, members, faults

    def _take_once(self, members: list[Part], name: str, opener: str = "") -> Part | None:
        """For a member that gets no node of its own, so that `with_others` cannot see it repeated."""
        if taken := take(members, name, opener):
            for again in members:
                if again.name == name:
                    message = f"the key {name!r} is repeated"
                    self._source.problem(REPEATED_KEY, message, Value(RAW, message), (again.start, again.at))
                    break
        return taken

    def _note(self, message: str, part: Part) -> None:
        self._source.problem(_BAD_GEOJSON, message, Value(RAW, message), (part.start, part.start + 1))


def _identity(members: Sequence[Node], properties: Sequence[Node]) -> tuple[str | None, str | None]:
    """A feature's key, and what a path calls it."""
    fields = {node.name: node.meaning for node in properties if node.kind is not NULL}
    for node in members:
        if node.name == "id" and node.kind is not NULL:
            fields["id"] = node.meaning
    name = next(filter(None, map(fields.get, _NAMES)), None)
    label = next(filter(None, map(fields.get, _IDS)), None)
    return label or name, name or (label and f"feature id {label}")
