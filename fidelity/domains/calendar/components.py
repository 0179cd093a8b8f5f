"""One component of a calendar, with those inside it (RFC 5545 section 3.6)."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import timedelta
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


class Marker(NamedTuple):
    """A `BEGIN` or an `END` line."""

    begins: bool
    name: str
    start: int
    end: int


class _Open(NamedTuple):
    name: str
    start: int
    children: list[Node]


def markers(text: str, start: int, end: int) -> Iterator[Marker]:
    # Line breaks are found faster than starts of lines. With one more in front, each has its line's offset.
    for match in MARKER.finditer("\n" + text[start:end]):
        name = unfolded(match[2]).rstrip().upper()
        yield Marker(bool(match[1]), name, start + match.start(), start + match.end() - 1)


def read_component(source: Source, properties: PropertyReader, name: str, start: int, end: int) -> Node:
    """The component of this name between the offsets. It may lack its first or its last line."""
    stack = [_Open(name, start, [])]
    done = start
    faults = {f"BEGIN:{name}", f"END:{name}"}

    def close_inner(at: int, *, ended: bool) -> None:
        inner = stack.pop()
        stack[-1].children.append(node := _component(source, inner, at))
        if not ended:
            source.problem(SYNTAX, f"END:{inner.name} is missing", node)

    for marker in markers(source.text, start, end):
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
    node = _component(source, stack[0], end)
    for line in sorted(faults):
        source.problem(SYNTAX, f"{line} is missing", node)
    return node


def _are_siblings(first: str, second: str) -> bool:
    return first in _KINDS and second in _KINDS and _KINDS[first].family == _KINDS[second].family


def _component(source: Source, opened: _Open, end: int) -> Node:
    name, start, children = opened
    kind = _KINDS.get(name, OTHER)
    fields = {child.name: value_of(child) for child in children if child.kind.name == "property"}
    if "DURATION" in fields and "DTSTART" in fields and not _is_zoned(fields["DTSTART"]):
        children = [_in_even_days(child) if child is fields["DURATION"] else child for child in children]

    def meaning(*names: str) -> str:
        return next((fields[each].meaning for each in names if each in fields), "")

    day = meaning("RECURRENCE-ID", "DTSTART", "DUE")[:8]
    day = f"{day[:4]}-{day[4:6]}-{day[6:]}" if day.isdigit() else ""
    if kind is ZONE:
        key: object = meaning("TZID")
        title = f"{kind.name} {key}"
    elif kind is ALARM:
        key, title = meaning("TRIGGER"), f"alarm {fields['TRIGGER'].shown if 'TRIGGER' in fields else ''}"
    else:
        # An override has the UID of its series.
        key = (meaning("UID"), meaning("RECURRENCE-ID")) if "UID" in fields else None
        title = f"{day} {meaning('SUMMARY') or (name if kind is OTHER else kind.name)}"
        title += " (override)" * ("RECURRENCE-ID" in fields)
    node = Group(kind, children, start, end, name if kind is OTHER else None, key=key, title=title.strip())
    if "DTSTART" in fields:
        for field in ("DTEND", "DUE", "DURATION"):
            if field in fields and _is_before(until := fields[field], since := fields["DTSTART"]):
                message = f"{field} {until.shown} puts the end before the start, {since.shown}"
                source.problem("ends-before-start", message, node, (until.start, until.end))
    return node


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
