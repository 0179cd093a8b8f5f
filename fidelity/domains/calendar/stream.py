"""A file as its calendars, each with its properties and components."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from fidelity.domains.calendar import headers
from fidelity.domains.calendar.components import ENTRIES, ZONE, Marker, markers_in, read_component
from fidelity.domains.calendar.lines import mend_split_characters, unfolded
from fidelity.domains.calendar.properties import PropertyReader
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Kind, Node, Source

STREAM = Kind("calendars")

_VCALENDAR = "VCALENDAR"
_OF_AN_ENTRY = compiled(r"^(?!VERSION|PRODID|CALSCALE|METHOD|NAME|X-)\S", re.MULTILINE | re.IGNORECASE)
_ZONE_USED = compiled(r';TZID=(?:"([^"\n]++)"|([^;:\n"]++))', re.IGNORECASE)
_REQUIRED = frozenset({"VERSION", "PRODID"})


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
    calendars = list(_calendars(source))
    framed = [each for each in calendars if each.begun or each.ended]
    is_alone = len(framed) <= 1 and len(source.siblings) <= 1
    nodes: list[Node] = []
    for each in calendars:
        _check_frame(source, each)
        if is_alone or not (each.begun or each.ended):
            nodes += each.header + each.components
        else:
            nodes.append(headers.calendar(each.header, each.components, each.start, each.end))
    if not is_alone:
        _check_zones(source, framed)
    return Group(STREAM, nodes, 0, len(source.text))


def _calendars(source: Source) -> Iterator[_Calendar]:
    properties = PropertyReader(source)
    calendar = _Calendar(0)
    done = 0
    markers = markers_in(source.text)
    for marker in _outline(source.text, markers):
        start, end = marker.start, marker.end
        if start > done + 1:
            calendar.header += properties.read(done, start)
        done = end
        if marker.name != _VCALENDAR:
            read = partial(read_component, source, properties, markers, marker.name)
            calendar.components.append(source.record(start, end, read))
            continue
        calendar.end, calendar.ended = start if marker.begins else end, not marker.begins
        yield calendar
        calendar = _Calendar(calendar.end, begun=marker.begins)
    calendar.end = len(source.text)
    calendar.header += properties.read(done, calendar.end)
    yield calendar


def _outline(text: str, markers: list[Marker]) -> list[Marker]:
    """The lines that begin and end calendars, and the whole extent of each component between them."""
    found: list[Marker] = []
    opened: Marker | None = None
    for marker in markers:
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
            found.append(replace(marker, start=first.start() if first else marker.start))
    if opened:
        found.append(replace(opened, end=len(text) - 1))
    return found


def _check_frame(source: Source, calendar: _Calendar) -> None:
    names = {node.name for node in calendar.header}
    if calendar.begun and calendar.ended:
        for name in sorted(_REQUIRED - names):
            source.problem("missing-property", f"the calendar has no {name}", at=_first_line(calendar))
    elif calendar.begun:
        source.problem(SYNTAX, "END:VCALENDAR is missing", at=(calendar.end - 1, calendar.end))
    elif calendar.ended or calendar.components or names - {None}:
        source.problem(SYNTAX, "BEGIN:VCALENDAR is missing", next(iter(calendar.header + calendar.components), None))


def _first_line(calendar: _Calendar) -> tuple[int, int]:
    return calendar.start, calendar.start + 1


def _check_zones(source: Source, calendars: list[_Calendar]) -> None:
    """A zone that calendars repeat counts once, so its loss from one of them would not show as a change."""
    parts = cast("list[tuple[Source, _Calendar]]", source.shared.setdefault("calendars", []))
    parts += [(source, each) for each in calendars if each.begun and each.ended]
    if source is not next((each for each in reversed(source.siblings) if each.format_name == "ics"), source):
        return
    defined = [{node.key for node in each.components if node.kind is ZONE} for _, each in parts]
    anywhere = set().union(*defined)
    for (owner, calendar), own in zip(parts, defined, strict=True):
        used = {
            quoted or bare for quoted, bare in _ZONE_USED.findall(unfolded(owner.text[calendar.start : calendar.end]))
        }
        for zone in sorted((used & anywhere) - own):
            message = f"this calendar lacks the VTIMEZONE for {zone}, which another has"
            owner.problem("missing-zone", message, at=_first_line(calendar))
