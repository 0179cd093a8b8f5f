"""Waypoints, routes and tracks in GPX 1.0 and 1.1: https://www.topografix.com/gpx.asp

The order of waypoints and of a point's fields, and the spelling of numbers and times, are not content.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import count

from fidelity.options import Options
from fidelity.syntax.xml import Element, read_xml
from fidelity.syntax.xml.datatypes import date_time, decimal
from fidelity.syntax.xml.reconcile import reconcile_prefixes
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import PROSE, SCHEMA_LOCATION, Field, Rule, Vocabulary, leaf_rule, root_pattern
from fidelity.tree import Domain, Format, Group, Kind, Node, Side, Source, Value, placed_children

# Routes keep their order among routes and tracks among tracks, whatever stands between them.
_LISTS = {"rte": Kind("routes", ordered=True, joins=True), "trk": Kind("tracks", ordered=True, joins=True)}
_SEGMENT_START = Kind("segment start", "essential")
_ABOVE_SEGMENTS = ("gpx", "tracks", "trk")
_POINTS = ("wpt", "rtept", "trkpt")
# `007` may be a code, and `12e345` a colour.
_IS_QUANTITY = re.compile(r"[-+]?(?:0|[1-9][0-9]*+)(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?+)?+").fullmatch


def _degrees(limit: int) -> Field:
    def spell(text: str) -> str | None:
        number = decimal(text)
        return number if number and -limit <= float(number) <= limit else None

    return Field("essential", spell, numeric=True)


def _reading(text: str) -> str | None:
    """A number or a time, in a field of no known type."""
    text = text.strip()
    return decimal(text) if _IS_QUANTITY(text) else date_time(text) if ":" in text else None


_LATITUDE, _LONGITUDE = _degrees(90), _degrees(180)
_ESSENTIAL_NUMBER = Field("essential", decimal, numeric=True)
_NUMBER = Field("ordinary", decimal, numeric=True)
_READING = Field("ordinary", _reading, numeric=True, otherwise=PROSE)
_ADDRESS = Field("ordinary", str.strip)
_MEASURES = "magvar geoidheight sat hdop vdop pdop ageofdgpsdata dgpsid course speed number"
_TEXTS = "name cmt desc src sym type fix keywords urlname text year"

# Garmin's routes hold their shape as points in an extension.
_EXTENSION = Rule(
    dict.fromkeys(("lat", "lon"), replace(_ESSENTIAL_NUMBER, otherwise=PROSE)),
    other=_READING,
    text=_READING,
    order="by name",
    leaf=True,
    generic=True,
)
_POINT = Rule({"lat": _LATITUDE, "lon": _LONGITUDE}, order="by name", record=True)
_LINE = Rule(order="by name", key=("name",), importance="essential")
# Each part of a file that was split may repeat these.
_HEADER = Rule(order="by name", joins=True)

_GPX = Vocabulary(
    {
        **dict.fromkeys(_TEXTS.split(), leaf_rule(PROSE)),
        **dict.fromkeys(_MEASURES.split(), leaf_rule(_NUMBER)),
        **dict.fromkeys(("url", "license"), leaf_rule(_ADDRESS)),
        "gpx": Rule({"creator": Field("remark"), **SCHEMA_LOCATION}, order="free", title=False),
        "metadata": _HEADER,
        "author": replace(_HEADER, text=PROSE, leaf=True),
        "email": replace(_HEADER, text=_ADDRESS, leaf=True),
        "copyright": _HEADER,
        "link": replace(_HEADER, attributes={"href": _ADDRESS}),
        "bounds": replace(_HEADER, other=_NUMBER),
        "wpt": replace(_POINT, key=("name",)),
        "rte": _LINE,
        "rtept": replace(_POINT, key=("name",)),
        "trk": _LINE,
        "trkseg": Rule(order="by name", importance="essential"),
        "trkpt": _POINT,
        "ele": leaf_rule(_ESSENTIAL_NUMBER),
        "time": leaf_rule(Field("essential", date_time)),
        **dict.fromkeys(("gpx/time", "metadata/time"), leaf_rule(Field("ordinary", date_time))),
        "extensions": replace(_HEADER, within=_EXTENSION),
    },
    unknown=_EXTENSION,
    foreign=_EXTENSION,
)


class _Builder(TypedBuilder):
    def element(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        node = super().element(element, rule, inherited)
        if rule.record and not ("lat" in element.attributes and "lon" in element.attributes):
            self.source.problem("no-position", f"a {element.name} needs both lat and lon", node)
        return node

    def value(self, field: Field, text: str, start: int, end: int, name: str | None) -> Node:
        if field not in (_LATITUDE, _LONGITUDE) or field.node(text, start, end, name) or not decimal(text):
            return super().value(field, text, start, end, name)
        node = super().value(_ESSENTIAL_NUMBER, text, start, end, name)
        what = "latitude" if field is _LATITUDE else "longitude"
        self.source.problem("position-out-of-range", f"{text[:60]} is no {what}", node)
        return node

    def group(self, element: Element, rule: Rule, nodes: list[Node]) -> Node:
        if self.own_name(element) == "gpx":
            # A track whose start tag is misspelt stays among the tracks.
            names = {child.start: self.own_name(child) for child in element.children}
            lists = [(kind, [node for node in nodes if names.get(node.start) == name]) for name, kind in _LISTS.items()]
            nodes = [node for node in nodes if names.get(node.start) not in _LISTS]
            nodes += [Group(kind, lines, name=kind.name, title="") for kind, lines in lists if lines]
        return super().group(element, rule, nodes)


def _parse(source: Source) -> Group:
    return _Builder(source, read_xml(source, folded=_POINTS), _GPX).build()


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    """Where segments were split or joined, a track's points are compared as one line, with a mark at each break."""
    old, new, left_out = reconcile_prefixes(seed, candidate, options)
    if [len(_segments(track)) for track in _tracks(old)] == [len(_segments(track)) for track in _tracks(new)]:
        return old, new, left_out
    before, after = _homes(old), _homes(new)
    pairs = {(before[point], after[point]) for point in before.keys() & after.keys()}
    counts = [Counter(pair[side] for pair in pairs) for side in (0, 1)]
    recut = [(first[0], second[0]) for first, second in pairs if counts[0][first] > 1 or counts[1][second] > 1]
    if not recut:
        return old, new, left_out
    return _flattened(old, {each for each, _ in recut}), _flattened(new, {each for _, each in recut}), left_out


def _tracks(node: Node) -> list[Node]:
    if node.name == "trk":
        return [node]
    return [track for child in node.children if child.name in _ABOVE_SEGMENTS for track in _tracks(child)]


def _segments(track: Node) -> list[Node]:
    return [node for node in track.children if node.name == "trkseg"]


def _homes(root: Node) -> dict[int, tuple[int, int]]:
    """For each point that occurs once: the digest of its track, and the number of its segment."""
    found = [
        (point.digest, (track.digest, number))
        for track in _tracks(root)
        for number, segment in enumerate(_segments(track))
        for point in segment.children
        if point.name == "trkpt"
    ]
    counts = Counter(point for point, _ in found)
    return {point: home for point, home in found if counts[point] == 1}


def _flattened(node: Node, tracks: set[int]) -> Node:
    if node.name != "trk":
        inner = [_flattened(child, tracks) if child.name in _ABOVE_SEGMENTS else child for child in node.children]
        return node.with_children(inner)
    if node.digest not in tracks:
        return node
    children = list(placed_children(node))
    segments = [child for child in children if child.name == "trkseg"]
    line = [child for child in children if child.name != "trkseg"]
    for number, segment in enumerate(segments, 1):
        title = f"trkseg {number}" if len(segments) > 1 else "trkseg"
        if number > 1:
            line.append(Value(_SEGMENT_START, "<trkseg>", segment.start, segment.start + 1, title=f"start of {title}"))
        points = count(1)
        for child in placed_children(segment):
            step = f"trkpt {next(points)}" if child.name == "trkpt" else child.name or child.kind.name
            line.append(child.changed(title=f"{title} > {step}"))
    return node.changed(shift=0, children=line)


DOMAIN = Domain(
    "geotrack",
    [Format("gpx", _parse, (".gpx", ".xml"), pattern=root_pattern("gpx"))],
    aliases=("gpx", "gps"),
    summary="GPS waypoints, routes and tracks",
    reconcile=_reconcile,
)
