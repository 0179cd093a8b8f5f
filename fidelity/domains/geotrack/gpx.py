"""A GPX file as a tree."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml import Element, read_xml
from fidelity.syntax.xml.datatypes import date_time, decimal
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import PROSE, SCHEMA_LOCATION, Field, Rule, Vocabulary, leaf_rule
from fidelity.tree import Group, Kind, Node, Source

#: The first track of one file among several, which may go on from the file before. It compares as any track does.
LEADING_TRACK = Kind("element", "essential", ordered=True)
# Routes keep their order among routes and tracks among tracks, whatever stands between them.
_LISTS = {"rte": Kind("routes", ordered=True, joins=True), "trk": Kind("tracks", ordered=True, joins=True)}
_POINTS = ("wpt", "rtept", "trkpt")
# `007` may be a code, and `12e345` a colour.
_IS_QUANTITY = compiled(r"[-+]?(?:0|[1-9][0-9]*+)(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?+)?+").fullmatch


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
            self.source.problem("missing-position", f"a {element.name} needs both lat and lon", node)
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
            lists = {name: [node for node in nodes if names.get(node.start) == name] for name in _LISTS}
            if len(self.source.siblings) > 1 and lists["trk"] and lists["trk"][0].name == "trk":
                lists["trk"][0] = lists["trk"][0].changed(kind=LEADING_TRACK)
            nodes = [node for node in nodes if names.get(node.start) not in _LISTS]
            nodes += [
                Group(kind, lists[name], name=kind.name, title="") for name, kind in _LISTS.items() if lists[name]
            ]
        return super().group(element, rule, nodes)


def read_gpx(source: Source) -> Group:
    return _Builder(source, read_xml(source, folded=_POINTS), _GPX).build()
