"""KML and GeoJSON in common terms: places, each with named values and shapes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from fidelity.domains.landmarks.balloons import as_html
from fidelity.domains.landmarks.kml import DATA
from fidelity.syntax import geojson
from fidelity.syntax.data import FAMILY, NULL, NUMBER
from fidelity.syntax.geojson.shapes import GEOMETRY, GEOMETRY_TYPE, PARTS
from fidelity.syntax.geometry import LINE, POSITION, RING
from fidelity.syntax.patterns import compiled
from fidelity.tree import FILE, FILES, Group, Kind, Node, Point, Text, canonical_number, placed_children, rewrite, walk

_PLACES = Kind("places")
_PLACE = Kind("place", record=True)
_POLYGON = Kind("polygon", "essential", ordered=True)
_NAME = Kind("name", "essential", family="field")
_FIELD = Kind("field")
_FOLDER = Kind("folder")

_SIMPLE_STYLE = "marker-color marker-size marker-symbol stroke stroke-opacity stroke-width fill fill-opacity"
# By the names of KML's elements and attributes, and those that converters give to properties.
_LEFT_OUT = {
    **dict.fromkeys(("Style", "StyleMap", "styleUrl", *_SIMPLE_STYLE.split()), "styles"),
    **dict.fromkeys(("LookAt", "Camera"), "views"),
    **dict.fromkeys(("Schema", "@schemaUrl", "@xmlns"), "schemas"),
    **dict.fromkeys(("open", "visibility", "extrude", "tessellate", "displayName"), "display settings"),
}
# What a property of such a name must be to count as one: a flag or a size, a colour, a link, or nothing.
_SETTING = compiled(r"-?[0-9.]*+|true|false|null|\S*#\S++", re.IGNORECASE)
_DECIMAL = compiled(r"-?(?:0|[1-9][0-9]*+)\.[0-9]++")
_SHAPES = ("Point", "LineString", "LinearRing", "MultiGeometry", "outerBoundaryIs", "innerBoundaryIs")
_WRAPPERS = ("ExtendedData", "SchemaData", *_SHAPES)


def as_places(seed: Node, candidate: Node, left_out: set[str]) -> tuple[Node, Node]:
    """The places of all files and folders, and whatever else those hold. `left_out` gains what is not compared."""
    converter = _Converter(left_out, [*walk(seed), *walk(candidate)])
    return Group(_PLACES, list(converter.contents(seed))), Group(_PLACES, list(converter.contents(candidate)))


class _Converter:
    def __init__(self, left_out: set[str], nodes: list[Node]) -> None:
        self._left_out = left_out
        names = (
            node.name if node.kind is DATA else node.key for node in nodes if node.kind is DATA or node.name == "Data"
        )
        #: The names in the KML's extended data. A property of such a name is content, whatever it is called.
        self._data = {name for name in names if isinstance(name, str)}
        self._spellings = Counter(name.lower() for name in self._data)
        self._numeric = {node.name.lower() for node in nodes if node.kind is NUMBER and node.name}

    def contents(self, container: Node) -> Iterator[Node]:
        for node in self._kept(container):
            tag = _tag(node)
            is_pool = isinstance(node, Group) and container.kind is FILES and node.name is None
            if node.kind is geojson.FEATURE or tag == "Placemark":
                yield self._place(node)
            elif node.kind.name == FILE or is_pool or tag in ("kml", "Document"):
                yield from self.contents(node)
            elif tag == "Folder":
                # GeoJSON has no folders, so the folder is lost, and its places are not.
                inner = list(self.contents(node))
                own = [each for each in inner if each.kind not in (_PLACE, _FOLDER)]
                yield Group(_FOLDER, own, node.start, node.end, title=node.title)
                yield from (each for each in inner if each.kind in (_PLACE, _FOLDER))
            else:
                yield from self._values(node)

    def _kept(self, parent: Node) -> Iterator[Node]:
        for node in placed_children(parent):
            if (what := _LEFT_OUT.get(node.name or "")) and not self._is_data(node):
                self._left_out.add(what)
            elif not node.kind.optional:
                yield node

    def _is_data(self, node: Node) -> bool:
        """Whether it only shares its name with a setting, as `"open": "daily"` does."""
        if node.kind.family != FAMILY:
            return node.kind is DATA
        is_setting = (node.name or "").startswith("marker-") or (not node.children and _SETTING.fullmatch(node.meaning))
        return node.name in self._data or not is_setting

    def _place(self, place: Node) -> Node:
        nodes: list[Node] = []
        seen: set[int] = set()
        for node in (value for child in self._kept(place) for value in self._values(child)):
            # A name or an id is often written both in its own place and among the data.
            if not isinstance(node, Text) or node.digest not in seen:
                nodes.append(node)
                seen.add(node.digest)
        name = next((node.shown for node in nodes if node.kind is _NAME), None)
        return Group(_PLACE, nodes, place.start, place.end, key=name)

    def _values(self, node: Node) -> Iterator[Node]:
        kind, name, tag = node.kind, node.name or "", _tag(node)
        if kind is POSITION:
            yield _level(node).changed(name="coordinates")
        elif kind is LINE or kind is RING:
            yield rewrite(node, _level).changed(name=None, title=None)
        elif tag == "Polygon" or _is_polygon(node):
            children = sorted(self._kept(node), key=lambda child: child.name != "outerBoundaryIs")
            parts = [value for child in children for value in self._values(child)]
            yield Group(_POLYGON, [part for part in parts if part.kind is RING], node.start, node.end)
            yield from (part for part in parts if part.kind is not RING)
        elif kind in (GEOMETRY, PARTS, geojson.PROPERTIES) or tag in _WRAPPERS:
            for child in self._kept(node):
                if child.kind is not GEOMETRY_TYPE:
                    yield from self._values(child)
        elif tag == "Data" and isinstance(node.key, str):
            for child in self._kept(node):
                if child.name != "@name":
                    yield from self._values(child.changed(name=node.key) if child.name == "value" else child)
        elif isinstance(node, Group) or not name:
            yield node
        elif kind is not NULL and node.meaning.strip():
            yield self._field(node, name)

    def _field(self, node: Node, name: str) -> Node:
        own = name.lower().removeprefix("@")
        text = node.shown if isinstance(node, Text) else node.meaning
        if own in self._numeric and _DECIMAL.fullmatch(text):
            text = canonical_number(text) or text
        kind = _NAME if own == "name" else _FIELD
        field = as_html(kind, text, node.start, node.end, name if self._spellings[own] > 1 else own)
        field.title = name
        return field


def _tag(node: Node) -> str | None:
    return node.name if node.kind.name == "element" else None


def _is_polygon(node: Node) -> bool:
    return node.kind is PARTS and any(child.kind is RING for child in node.children)


def _level(node: Node) -> Node:
    """KML does not tell an altitude of 0 from none."""
    if isinstance(node, Point) and node.meaning.count(" ") == 2 and node.meaning.endswith(" 0"):
        return node.changed(meaning=node.meaning[:-2])
    return node
