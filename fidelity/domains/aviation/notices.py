"""The items of a notice, in the ICAO form and in the FAA's domestic one."""

from __future__ import annotations

import re
from functools import partial

from fidelity.domains.aviation.extents import LATE_MARKER, MARKER, NUMBER, PERIOD, extents_of_notices
from fidelity.syntax.bulletins import bulletin
from fidelity.syntax.fields import FieldRule, matched_fields, split_fields
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.prose import prose_of
from fidelity.syntax.stretches import placed_words, squeezed, trimmed
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text, Value

NOTICE = Kind("notice", record=True, loose=True)
Q_LINE = Kind("Q line")
FIELD = Kind("field", "essential")
LOCATION = Kind("location", "essential")
SCHEDULE = Kind("schedule", "essential")
TEXT = Kind("text")
DETAIL = Kind("detail")

_QUALIFIERS = [
    FieldRule(FIELD, name, show=squeezed)
    for name in ("FIR", "code", "traffic", "purpose", "scope", "lower limit", "upper limit", "centre and radius")
]
_HEAD_FIELDS = [FieldRule(FIELD, name, show=squeezed) for name in ("number", "type", "earlier notice")]
_DOMESTIC_FIELDS = FieldRule(FIELD, "accountability"), FieldRule(FIELD, "number"), FieldRule(LOCATION)
_PROSE = {"D": SCHEDULE, "E": TEXT}
_ITEMS = {
    "B": (FIELD, "valid from"),
    "C": (FIELD, "valid until"),
    "F": (FIELD, "lower limit"),
    "G": (FIELD, "upper limit"),
    "CREATED": (DETAIL, "created"),
    "SOURCE": (DETAIL, "source"),
}
_REQUIRED = frozenset("ABE")
_LETTERS = {"DU:": "B", "AU:": "C"} | {f"{letter})": letter for letter in "QABCDE"}

_ISO_TIME = compiled(r"(?:20)??(\d\d)-?(\d\d)-?(\d\d) ?(\d\d):?(\d\d) ?(EST|)")
_FRENCH_TIME = compiled(r"(\d\d) (\d\d) 20(\d\d) (\d\d):(\d\d) ?(EST|)")
_HEAD = compiled(rf"\s*+({NUMBER}(?!\S)|\S++)\s*+(\S*+)\s*+(.*)", re.DOTALL)
_DOMESTIC_HEAD = compiled(r"!(\S++)\s++(\S++)\s*+(\S*+)")


def read_notices(source: Source) -> Group:
    text = source.text
    read_icao, read_domestic = partial(_read_icao, source), partial(_read_domestic, source)
    notices = [
        source.record(start, end, read_domestic if text[start] == "!" else read_icao)
        for start, end in extents_of_notices(text)
    ]
    return bulletin(source, notices)


def _markers(text: str, start: int, end: int) -> dict[str, Match]:
    """The first marker of each item, by its letter, in the order of the text."""
    markers = {}
    for match in MARKER.finditer(text, start, end):
        letter = _LETTERS[match[0]]
        if letter not in markers:
            markers[letter] = last = match
            if letter == "E":
                break
    for match in LATE_MARKER.finditer(text, last.end() if markers else start, end):
        letter = match[0][:-1].upper()
        if letter not in markers and (letter != "G" or match["limit"] or "F" in markers):
            markers[letter] = match
    return markers


def _read_icao(source: Source, start: int, end: int) -> Node:
    text = source.text
    opened = text[start] == "("
    left = start + opened
    markers = _markers(text, left, end)
    stops = [marker.start() for marker in markers.values()] + [end]
    if opened:
        # The message's own bracket closes before what a briefing service adds.
        last = len(markers) - ("CREATED" in markers) - ("SOURCE" in markers)
        if (body := text[start : stops[last]].rstrip()).endswith(")"):
            stops[last], opened = start + len(body) - 1, False
    head = _HEAD.match(text, left, stops[0])
    children = matched_fields(head, _HEAD_FIELDS) if head else []
    title = children[0].shown if children else None
    items = {}
    for index, (letter, match) in enumerate(markers.items(), 1):
        stop = stops[index]
        if letter == "A":
            for word, left, right in placed_words(text, match.end(), stop):
                children.append(Value(LOCATION, word, left, right))
        else:
            items[letter] = item = _read_item(text, letter, match.end(), stop)
            children.append(item)
    notice = Group(NOTICE, children, start, end, key=title)
    _check_validity(source, notice, items)
    if opened:
        source.problem(SYNTAX, "the notice's bracket is not closed", notice)
    if missing := _REQUIRED.difference(markers):
        source.problem(SYNTAX, f"the notice has no item {' and no item '.join(sorted(missing))}", notice)
    return notice


def _read_domestic(source: Source, start: int, end: int) -> Node:
    text = source.text
    markers = [each for each in LATE_MARKER.finditer(text, start, end) if each[0].endswith(":")]
    stops = [marker.start() for marker in markers] + [end]
    head = _DOMESTIC_HEAD.match(text, start, stops[0])
    assert head
    children = matched_fields(head, _DOMESTIC_FIELDS)
    left, right = head.end(), stops[0]
    items = {}
    if periods := list(PERIOD.finditer(text, left, right)):
        period = periods[-1]
        items = {"B": _read_item(text, "B", *period.span(1)), "C": _read_item(text, "C", *period.span(2))}
        children += items.values()
        if text[period.end() : right].strip():
            children.append(Text(TEXT, text[period.end() : right], period.end(), right, "text after the validity"))
        right = period.start()
    children.append(_read_item(text, "E", left, right))
    for match, stop in zip(markers, stops[1:], strict=True):
        children.append(_read_item(text, match[0][:-1].upper(), match.end(), stop))
    notice = Group(NOTICE, children, start, end, key=f"!{head[1]} {head[2]}")
    _check_validity(source, notice, items)
    return notice


def _check_validity(source: Source, notice: Node, items: dict[str, Node]) -> None:
    if "B" in items and "C" in items:
        since, until = items["B"], items["C"]
        first, last = since.meaning, until.meaning.removesuffix("EST")
        # Years have two digits, so 99 to 00 goes forwards.
        if (
            last < first
            and re.fullmatch("[0-9]{10} [0-9]{10}", f"{first} {last}")
            and int(first) - int(last) < 50 * 10**8
        ):
            message = f"the notice ends at {until.shown}, before it starts at {since.shown}"
            source.problem("ends-before-start", message, notice, (until.start, until.end))


def _read_item(text: str, letter: str, start: int, end: int) -> Node:
    if letter in _PROSE:
        return prose_of(_PROSE[letter], text, start, end)
    written, start = trimmed(text, start, end)
    if letter == "Q":
        return _read_q_line(written, start)
    kind, name = _ITEMS[letter]
    shown = squeezed(written)
    meaning = _time(shown) if letter in ("B", "C") and not shown.isdigit() else shown
    return Value(kind, shown, start, start + len(written), name, meaning)


def _read_q_line(line: str, start: int) -> Node:
    end = start + len(line)
    fields = split_fields(line, start, "/", _QUALIFIERS)
    if fields is None:
        # The last field takes in any further strokes.
        rest = line.split("/", len(_QUALIFIERS) - 1)[-1]
        fields = split_fields(line.removesuffix(rest), start, "/", _QUALIFIERS) or []
        fields += filter(None, [_QUALIFIERS[-1].node(rest, end - len(rest), end)])
    return Group(Q_LINE, fields, start, end)


def _time(shown: str) -> str:
    """As ICAO writes it: YYMMDDhhmm, and EST for an estimate."""
    if match := _ISO_TIME.fullmatch(shown):
        return "".join(match.groups())
    match = _FRENCH_TIME.fullmatch(shown)
    return "".join(match.group(3, 2, 1, 4, 5, 6)) if match else shown
