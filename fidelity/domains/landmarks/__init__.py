"""Places on a map, in KML or KMZ, or converted to GeoJSON.

Content: placemarks with their geometries and data, folders, overlays, styles, tours, and a KMZ's other files.
Ignored: the order of features and styles, the spelling of numbers, CDATA, wrapping, where a ring starts,
and the id of a style that is renamed throughout.
https://developers.google.com/kml/documentation/kmlreference
"""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.landmarks.kml import read_kml, read_kmz
from fidelity.domains.landmarks.parts import with_parts_joined
from fidelity.domains.landmarks.styles import with_styles_named_as
from fidelity.options import Options
from fidelity.syntax.geometry import with_rings_aligned
from fidelity.syntax.xml.reconcile import reconcile_prefixes
from fidelity.syntax.xml.vocabulary import root_pattern
from fidelity.tree import Domain, Format, Group, Node, Side, Source


def _read_geojson(source: Source) -> Group:
    from fidelity.syntax.geojson import read_geojson

    return read_geojson(source)


def _is_geojson(source: Source) -> bool:
    if (source.name or "").lower().endswith((".geojson", ".json")):
        return True
    brace, tag = source.text.find("{"), source.text.find("<")
    return brace >= 0 and not 0 <= tag < brace and '"geometry"' in source.text


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = map(with_parts_joined, reconcile_prefixes(seed, candidate, options)[:2])
    new = with_styles_named_as(old, new)
    left_out: set[str] = set()
    if {name == "geojson" for name in seed.formats} != {name == "geojson" for name in candidate.formats}:
        from fidelity.domains.landmarks.conversion import as_places

        old, new = as_places(old, new, left_out)
    return *with_rings_aligned(old, new), sorted(left_out)


DOMAIN = Domain(
    "landmarks",
    [
        Format("kml", read_kml, (".kml", ".xml"), pattern=root_pattern("kml")),
        Format("kmz", read_kmz, (".kmz",), pattern=r"\APK\x03\x04(?s:.*?)\.kml", binary=True),
        # By itself GeoJSON is geodata, so this claims no name, and its pattern nothing.
        Format("geojson", _read_geojson, pattern="(?!)", sniff=_is_geojson),
    ],
    aliases=("kml", "kmz", "placemarks"),
    summary="places on a map: KML and KMZ",
    reconcile=_reconcile,
)
