"""A file of calendars as one heap of components, under the properties that its calendars have."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from fidelity.domains.calendar.components import ENTRIES, ZONE, Marker, markers, read_component
from fidelity.domains.calendar.lines import mend_split_characters, unfolded
from fidelity.domains.calendar.properties import PropertyReader, value_of
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Value

CALENDAR = Kind("calendar")
#: Which of a document's calendars an entry is in.
MEMBERSHIP = Kind("calendar", optional=True, runs=True)

_VCALENDAR = "VCALENDAR"
_OF_AN_ENTRY = re.compile(r"^(?!VERSION|PRODID|CALSCALE|METHOD|NAME|X-)\S", re.MULTILINE | re.IGNORECASE)
_ZONE_USED = re.compile(r';TZID=(?:"([^"\n]++)"|([^;:\n"]++))', re.IGNORECASE)
_REQUIRED = frozenset({"VERSION", "PRODID"})
_IDENTITY = ("NAME", "X-WR-CALNAME", "METHOD")


@dataclass(slots=True)
class _Calendar:
    """One `VCALENDAR`, or what stands outside any."""

    start: int
    end: int = 0
    begun: bool = False
    ended: bool = False
    header: list[Node] = field(default_factory=list)
    components: list[Node] = field(default_factory=list)


def read_stream(source: Source) -> Group:
    mend_split_characters(source)
    calendars = [each for each in _calendars(source) if each.begun or each.ended or each.header or each.components]
    for calendar in calendars:
        _check_frame(source, calendar)
    if len(calendars) > 1 or len(source.siblings) > 1:
        _mark_membership(source, calendars)
        _check_parts(source, calendars)
    nodes = [node for calendar in calendars for node in (*calendar.header, *calendar.components)]
    return Group(CALENDAR, _without_repeats(nodes) if len(calendars) > 1 else nodes, 0, len(source.text))


def with_one_header(root: Node) -> Node:
    """The root with one copy of each calendar property and time zone that its pooled files repeat."""
    kept = _without_repeats(root.children)
    return root if len(kept) == len(root.children) else root.with_children(kept)


def _without_repeats(nodes: Sequence[Node]) -> list[Node]:
    kept = []
    seen = set()
    for node in nodes:
        if node.kind is ZONE or node.kind.name == "property":
            if node.digest in seen:
                continue
            seen.add(node.digest)
        kept.append(node)
    return kept


def _calendars(source: Source) -> Iterator[_Calendar]:
    properties = PropertyReader(source)
    calendar = _Calendar(0)
    done = 0
    for begins, name, start, end in _outline(source.text):
        calendar.header += properties.read(done, start)
        done = end
        if name != _VCALENDAR:
            read = partial(read_component, source, properties, name)
            calendar.components.append(source.record(start, end, read))
            continue
        calendar.end, calendar.ended = start if begins else end, not begins
        yield calendar
        calendar = _Calendar(calendar.end, begun=begins)
    calendar.end = len(source.text)
    calendar.header += properties.read(done, calendar.end)
    yield calendar


def _outline(text: str) -> list[Marker]:
    """The lines that begin and end calendars, and the whole extent of each component between them."""
    found: list[Marker] = []
    opened: Marker | None = None
    for marker in markers(text, 0, len(text)):
        is_outer = marker.name in ENTRIES or marker.name == _VCALENDAR
        if opened:
            if not is_outer and (marker.begins or marker.name != opened.name):
                continue
            closes = not marker.begins and marker.name != _VCALENDAR
            found.append(Marker(True, opened.name, opened.start, marker.end if closes else marker.start - 1))
            opened = None
            if closes:
                continue
        if marker.name == _VCALENDAR:
            found.append(marker)
        elif marker.begins:
            opened = marker
        else:
            # Its BEGIN is lost, so what was taken for its neighbours, such as its alarms, is inside it.
            while is_outer and found and found[-1].name not in ENTRIES and found[-1].name != _VCALENDAR:
                found.pop()
            first = _OF_AN_ENTRY.search(text, found[-1].end if found else 0, marker.end)
            found.append(marker._replace(start=first.start() if first else marker.start))
    if opened:
        found.append(opened._replace(end=len(text) - 1))
    return found


def _check_frame(source: Source, calendar: _Calendar) -> None:
    names = {node.name for node in calendar.header}
    if calendar.begun and calendar.ended:
        for name in sorted(_REQUIRED - names):
            source.problem("partial-header", f"the calendar has no {name}", at=_first_line(calendar))
    elif calendar.begun:
        source.problem(SYNTAX, "END:VCALENDAR is missing", at=(calendar.end - 1, calendar.end))
    elif calendar.ended or calendar.components or names != {None}:
        source.problem(SYNTAX, "BEGIN:VCALENDAR is missing", next(iter(calendar.header + calendar.components), None))


def _first_line(calendar: _Calendar) -> tuple[int, int]:
    return calendar.start, calendar.start + 1


def _mark_membership(source: Source, calendars: list[_Calendar]) -> None:
    identities = [
        " ".join(sorted({value_of(node).meaning for node in each.header if node.name in _IDENTITY}))
        for each in calendars
    ]
    distinct = {identity for identity, each in zip(identities, calendars, strict=True) if each.components}
    if len(distinct) > 1 or len(source.siblings) > 1:
        for identity, calendar in zip(identities, calendars, strict=True):
            mark = Value(MEMBERSHIP, identity)
            calendar.components = [
                node if node.kind is ZONE else node.with_children([*node.children, mark])
                for node in calendar.components
            ]


def _check_parts(source: Source, calendars: list[_Calendar]) -> None:
    """What calendars repeat counts once, so its loss from one of them would not show as a change."""
    parts = cast("list[tuple[Source, _Calendar]]", source.shared.setdefault("calendars", []))
    parts += [(source, each) for each in calendars if each.begun and each.ended]
    last = next((each for each in reversed(source.siblings) if each.format_name == source.format_name), source)
    if source is not last or not parts:
        return
    fullest = {node.digest: node.name for node in max((each.header for _, each in parts), key=len) if node.name}
    zones = {node.key for _, each in parts for node in each.components if node.kind is ZONE}
    for owner, calendar in parts:
        own = {node.digest for node in calendar.header}
        if own < fullest.keys() and {node.name for node in calendar.header} >= _REQUIRED:
            name = next(name for digest, name in fullest.items() if digest not in own)
            owner.problem("partial-header", f"this calendar repeats a header without {name}", at=_first_line(calendar))
        found = _ZONE_USED.findall(unfolded(owner.text[calendar.start : calendar.end]))
        defined = {node.key for node in calendar.components if node.kind is ZONE}
        for zone in sorted({quoted or bare for quoted, bare in found}):
            if zone in zones and zone not in defined:
                message = f"this calendar lacks the VTIMEZONE for {zone}, which another has"
                owner.problem("missing-zone", message, at=_first_line(calendar))
