"""One component of a calendar, with those inside it (RFC 5545 section 3.6)."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter
from typing import NamedTuple

from fidelity.domains.calendar import values
from fidelity.domains.calendar.lines import MARKER, unfolded
from fidelity.domains.calendar.properties import PropertyReader, value_of
from fidelity.tree import SYNTAX, Group, Kind, Node, Source

ZONE = Kind("time zone", record=True)
ALARM = Kind("alarm")
OTHER = Kind("component", record=True, family="entry")

#: These stand directly in a calendar, and never in one another.
ENTRIES = {
    "VEVENT": Kind("event", record=True, family="entry"),
    "VTODO": Kind("to-do", record=True, family="entry"),
    "VJOURNAL": Kind("journal entry", record=True, family="entry"),
    "VFREEBUSY": Kind("free/busy time", record=True, family="entry"),
    "VAVAILABILITY": Kind("availability", record=True, family="entry"),
    "VTIMEZONE": ZONE,
}
_KINDS = ENTRIES | {
    "VALARM": ALARM,
    "STANDARD": Kind("standard time", "essential", family="observance"),
    "DAYLIGHT": Kind("daylight time", "essential", family="observance"),
}
# No two zones are further apart.
_WIDEST_OFFSET = timedelta(hours=26)
_ENDINGS = ("DTEND", "DUE", "DURATION")
# The properties that name a component, or are checked against one another.
_TELLING = frozenset({*_ENDINGS, "DTSTART", "RECURRENCE-ID", "SUMMARY", "TRIGGER", "TZID", "UID"})
_START = attrgetter("start")

_Fields = dict[str | None, Node]


@dataclass(slots=True)
class Marker:
    """A `BEGIN` or an `END` line."""

    begins: bool
    name: str
    start: int
    end: int


class _Open(NamedTuple):
    name: str
    start: int
    children: list[Node]


def markers_in(text: str) -> list[Marker]:
    # Line breaks are found faster than starts of lines. With one more in front, each has its line's offset.
    return [
        Marker(bool(match[1]), unfolded(match[2]).rstrip().upper(), match.start(), match.end() - 1)
        for match in MARKER.finditer("\n" + text)
    ]


def read_component(
    source: Source, properties: PropertyReader, markers: Sequence[Marker], name: str, start: int, end: int
) -> Node:
    """The component of this name between the offsets. It may lack its first or its last line."""
    own = markers[bisect_left(markers, start, key=_START) : bisect_left(markers, end, key=_START)]
    if len(own) == 2:
        first, last = own
        if first.begins and not last.begins and first.name == last.name == name:
            return _component(source, name, properties.read(first.end, last.start), start, end)
    return _read_nested(source, properties, own, name, start, end)


def _read_nested(
    source: Source, properties: PropertyReader, markers: Sequence[Marker], name: str, start: int, end: int
) -> Node:
    stack = [_Open(name, start, [])]
    done = start
    faults = {f"BEGIN:{name}", f"END:{name}"}

    def close_inner(at: int, *, ended: bool) -> None:
        inner = stack.pop()
        stack[-1].children.append(node := _component(source, inner.name, inner.children, inner.start, at))
        if not ended:
            source.problem(SYNTAX, f"END:{inner.name} is missing", node)

    for marker in markers:
        stack[-1].children.extend(properties.read(done, marker.start))
        done = marker.end
        if marker.name == name and (marker.start == start if marker.begins else marker.end == end):
            faults.discard(f"{'BEGIN' if marker.begins else 'END'}:{name}")
        elif marker.begins:
            if len(stack) > 1 and _are_siblings(stack[-1].name, marker.name):
                close_inner(marker.start, ended=False)
            stack.append(_Open(marker.name, marker.start, []))
            source.check_depth(len(stack))
        elif len(stack) > 1 and (stack[-1].name == marker.name or stack[-1].name not in _KINDS):
            # A misspelt BEGIN must not take in all that follows it.
            close_inner(marker.end, ended=stack[-1].name == marker.name)
        else:
            stack[-1].children.append(source.raw(marker.start, marker.end, f"BEGIN:{marker.name} is missing"))
    stack[-1].children.extend(properties.read(done, end))
    while len(stack) > 1:
        close_inner(end, ended=False)
    node = _component(source, name, stack[0].children, start, end)
    for line in sorted(faults):
        source.problem(SYNTAX, f"{line} is missing", node)
    return node


def _are_siblings(first: str, second: str) -> bool:
    return first in _KINDS and second in _KINDS and _KINDS[first].family == _KINDS[second].family


def _component(source: Source, name: str, children: list[Node], start: int, end: int) -> Node:
    kind = _KINDS.get(name, OTHER)
    fields: _Fields = {
        child.name: child for child in children if child.name in _TELLING and child.kind.name == "property"
    }
    since = value_of(fields["DTSTART"]) if "DTSTART" in fields else None
    if since and (length := fields.get("DURATION")) and not length.children and not _is_zoned(since):
        children = [_in_even_days(child) if child is length else child for child in children]
    key, title = _key_and_title(kind, name, fields)
    node = Group(kind, children, start, end, name if kind is OTHER else None, key=key, title=title.strip())
    for ending in _ENDINGS:
        if since and (line := fields.get(ending)) and _is_before(until := value_of(line), since):
            message = f"{ending} {until.shown} puts the end before the start, {since.shown}"
            source.problem("ends-before-start", message, node, (line.start, line.end))
    return node


def _key_and_title(kind: Kind, name: str, fields: _Fields) -> tuple[object, str]:
    if kind is ZONE:
        zone = _meaning(fields.get("TZID"))
        return zone, f"{kind.name} {zone}"
    if kind is ALARM:
        trigger = fields.get("TRIGGER")
        return _meaning(trigger), f"alarm {value_of(trigger).shown if trigger else ''}"
    override = fields.get("RECURRENCE-ID")
    day = _meaning(override or fields.get("DTSTART") or fields.get("DUE"))[:8]
    day = f"{day[:4]}-{day[4:6]}-{day[6:]}" if day.isdigit() else ""
    title = f"{day} {_meaning(fields.get('SUMMARY')) or (name if kind is OTHER else kind.name)}"
    # An override has the UID of its series.
    key = (_meaning(fields["UID"]), _meaning(override)) if "UID" in fields else None
    return key, f"{title} (override)" if override else title


def _meaning(field: Node | None) -> str:
    return value_of(field).meaning if field else ""


def _is_zoned(start: Node) -> bool:
    return start.meaning[8:9] == "T" and ";TZID=" in start.meaning


def _in_even_days(length: Node) -> Node:
    return length.changed(meaning=values.duration(length.meaning, even_days=True) or length.meaning)


def _is_before(end: Node, start: Node) -> bool:
    """Whether it surely is. Zones are not looked up, so times in two of them must be further apart than any zones."""
    if end.meaning.startswith("-P"):
        return True
    (until, _, end_zone), (since, _, start_zone) = end.meaning.partition(";"), start.meaning.partition(";")
    if until >= since or not (last := values.clock(until)) or not (first := values.clock(since)):
        return False
    alike = (end_zone, len(until)) == (start_zone, len(since))
    return alike or first - last > _WIDEST_OFFSET
