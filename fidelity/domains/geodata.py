"""Features on a map, in GeoJSON.

Content: geometries, properties, ids, bounding boxes, `crs` and foreign members.
Ignored: the order of features and of keys, the spelling of numbers and strings, and where a ring starts.
https://www.rfc-editor.org/rfc/rfc7946
"""

from __future__ import annotations

from fidelity.options import Options
from fidelity.syntax.geojson import read_geojson
from fidelity.syntax.geometry import with_rings_aligned
from fidelity.tree import Domain, Format, Node, Side

_PIECE = r'[^"{}\[\]]++|"(?:[^"\\]|\\.)*+"'


def _piece(depth: int) -> str:
    """A string, a whole container of up to this depth, or what lies between them."""
    return rf"{_PIECE}|[{{\[](?:{_piece(depth - 1)})*+[}}\]]" if depth else _PIECE


# Passes other members of one object, so that a map inside some other JSON does not count.
_MEMBERS = rf"(?>{_piece(4)})*?"
_TYPE = r'"type"\s*+:\s*+"(?:{})"'.format
_SHAPE = _TYPE("(?:Multi)?(?:Point|LineString|Polygon)|GeometryCollection")
_CONTENT = r'"(?:coordinates|geometries)"\s*+:\s*+\['
_GEOMETRY = rf'"geometry"\s*+:\s*+(?:null|\{{[^{{}}]*?(?:{_SHAPE}|{_CONTENT}))'
# With its keys sorted, a long collection has its type out of sight, so its first feature must tell.
_PATTERN = (
    rf"\A\s*+\{{{_MEMBERS}(?:{_TYPE('FeatureCollection')}|{_SHAPE}\s*+,\s*+{_CONTENT}|{_CONTENT}[][\d\s,.eE+-]*+{_SHAPE}"
    rf'|(?:{_TYPE("Feature")}|"features"\s*+:\s*+\[\s*+\{{){_MEMBERS}{_GEOMETRY})'
)


def _reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, tuple[()]]:
    return *with_rings_aligned(seed.root, candidate.root), ()


DOMAIN = Domain(
    "geodata",
    [Format("geojson", read_geojson, (".geojson", ".geojsonl", ".json"), pattern=_PATTERN)],
    aliases=("geojson",),
    summary="features on a map: GeoJSON",
    reconcile=_reconcile,
)
