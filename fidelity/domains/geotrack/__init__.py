"""Waypoints, routes and tracks in GPX 1.0 and 1.1: https://www.topografix.com/gpx.asp

The order of waypoints and of a point's fields, and the spelling of numbers and times, are not content.
"""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.geotrack.gpx import read_gpx
from fidelity.domains.geotrack.tracks import with_parts_joined, with_segments_alike
from fidelity.options import Options
from fidelity.syntax.xml.reconcile import reconcile_prefixes
from fidelity.syntax.xml.vocabulary import root_pattern
from fidelity.tree import Domain, Format, Node, Side


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new, left_out = reconcile_prefixes(seed, candidate, options)
    return *with_segments_alike(with_parts_joined(old, new), with_parts_joined(new, old)), left_out


DOMAIN = Domain(
    "geotrack",
    [Format("gpx", read_gpx, (".gpx", ".xml"), pattern=root_pattern("gpx"))],
    aliases=("gpx", "gps"),
    summary="GPS waypoints, routes and tracks",
    reconcile=_reconcile,
)
