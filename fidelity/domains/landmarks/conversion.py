"""KML and GeoJSON in common terms: places, each with named values and shapes."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from fidelity.domains.landmarks.kml import DATA
from fidelity.syntax import geojson
from fidelity.syntax.data import FAMILY, NULL
from fidelity.syntax.geometry import LINE, POSITION, RING
from fidelity.tree import FILE, FILES, Group, Kind, Node, Point, Text, placed_children, rewrite, walk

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
_SHAPES = ("Point", "LineString", "LinearRing", "MultiGeometry", "outerBoundaryIs", "innerBoundaryIs")
_WRAPPERS = ("ExtendedData", "SchemaData", *_SHAPES)


def as_places(seed: Node, candidate: Node, left_out: set[str]) -> tuple[Node, Node]:
    """The places of all files and folders, and whatever else those hold. `left_out` gains what is not compared."""
    nodes = (node for root in (seed, candidate) for node in walk(root))
    data = {node.name if node.kind is DATA else node.key for node in nodes if node.kind is DATA or node.name == "Data"}
    converter = _Converter(left_out, data)
    return Group(_PLACES, list(converter.contents(seed))), Group(_PLACES, list(converter.contents(candidate)))


class _Converter:
    """data: the names in the KML's extended data. A property of such a name is content, whatever it is called."""

    def __init__(self, left_out: set[str], data: set[Hashable]) -> None:
        self._left_out = left_out
        self._data = data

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
            is_data = node.name in self._data and (node.kind is DATA or node.kind.family == FAMILY)
            if not is_data and (what := _LEFT_OUT.get(node.name or "")):
                self._left_out.add(what)
            elif not node.kind.optional:
                yield node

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
        elif kind in (geojson.GEOMETRY, geojson.PARTS, geojson.PROPERTIES) or tag in _WRAPPERS:
            for child in self._kept(node):
                if child.kind is not geojson.GEOMETRY_TYPE:
                    yield from self._values(child)
        elif tag == "Data" and isinstance(node.key, str):
            for child in self._kept(node):
                if child.name != "@name":
                    yield from self._values(child.changed(name=node.key) if child.name == "value" else child)
        elif isinstance(node, Group) or not name:
            yield node
        elif kind is not NULL and node.meaning.strip():
            own = name.lower().removeprefix("@")
            text = node.shown if isinstance(node, Text) else node.meaning
            yield Text(_NAME if own == "name" else _FIELD, text, node.start, node.end, own, title=name)


def _tag(node: Node) -> str | None:
    return node.name if node.kind.name == "element" else None


def _is_polygon(node: Node) -> bool:
    return node.kind is geojson.PARTS and any(child.kind is RING for child in node.children)


def _level(node: Node) -> Node:
    """KML does not tell an altitude of 0 from none."""
    if isinstance(node, Point) and node.meaning.count(" ") == 2 and node.meaning.endswith(" 0"):
        return node.changed(meaning=node.meaning[:-2])
    return node
