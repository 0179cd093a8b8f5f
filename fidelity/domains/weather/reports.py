"""Where each report of a feed or a bulletin starts and ends, and its parts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from fidelity.domains.weather.groups import ANY_GROUP, BODY, MODIFIER, PERIOD, REMARKS, WIND, kind_of
from fidelity.syntax.bulletins import RULE, bulletin
from fidelity.syntax.fields import FieldRule, matched_fields
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.stretches import placed_words, squeezed
from fidelity.tree import Group, Inherited, Kind, Node, Source, Text, Value

REPORT = Kind("report", "essential", ordered=True, record=True, loose=True)
CHANGE = Kind("change group", "essential", ordered=True)
REMARK_SECTION = Kind("remarks", "essential", ordered=True)
HEADER = Kind("header", ordered=True, loose=True)
HEADER_TEXT = Kind("text")
STAMP = Kind("time stamp", "essential", loose=True)
TYPE, AMENDED, STATION, TIME = map(kind_of, ("type", "modifier", "station", "time"))
VALIDITY, INDICATOR = map(kind_of, ("validity", "indicator"))

# Real reports stay under 2,000 characters. Runaway text is cheaper as one node than as a node for each word.
_LONGEST = 20_000

_TYPES = ("METAR", "SPECI", "TAF")
_TYPE = f"(?:{'|'.join(_TYPES)})"
_KEYWORD = f"(?:{_TYPE}|{MODIFIER})"
# NOAA's files say the type twice, as in `TAF AMD TAF AMD KJFK`.
_LEAD = rf"(?:{_TYPE} (?:(?:{MODIFIER}) )?(?={_TYPE}))?{_TYPE}\s++(?:(?:{MODIFIER})\s++){{0,2}}+"
# These words stand before a time within a report, as in `NXT FCST 141800Z`.
_STATION = rf"(?!(?:{_KEYWORD}|RMK|NE?XT|FCST|AFT|TILL?|AUTO|SKED)\b)[A-Z][A-Z\d]{{2,3}}+"
_STAMP = r"\d{4}/\d\d/\d\d\s\d\d:\d\d|\d{12}"
_CHANGE = r"FM\d{4}(?:\d\d)?Z?|(?:PROB\d\d\s++)?(?:TEMPO|INTER)|BECMG|PROB\d\d"
# Any two of its type, its station and its time show a report, so that damage to the third stays small.
_START = (
    rf"{_LEAD}(?:{_STATION}\s++(?:{_KEYWORD}\s++)?(?:\d{{4}}|NIL\b)|\w++\s++\d{{6}}Z)"
    rf"|(?:[A-Z]{{3,5}}+ (?:(?:{MODIFIER}) )?)?{_STATION}\s++(?:{_KEYWORD}\s++)?\d{{6}}Z"
    rf"|{_STATION} ++(?:{_KEYWORD} )?(?:NIL\b|{PERIOD}|\d{{6}}\s++{WIND})"
    rf"|\w{{4}} \w\d{{5}}Z (?:AUTO )?{WIND}"
)
_WMO_HEADING = r"[A-Z]{4}\d{0,2} [A-Z]{4} \d{6}\b"
_BREAK = rf"{_START}|{_STAMP}|{_WMO_HEADING}|DTG:|REGION:|STATIONS:|{RULE}|(?:{_TYPE}|NNNN|ZCZC|END OF)\b"
_CODE = rf"(?:{_CHANGE}|RMK|{ANY_GROUP})(?![^\s=])"
_CAPITALS = r"[^\s=#`a-z\x01\x03][^a-z\n]*+$"
# A report goes on in a line of code or of capitals. After a blank line, capitals must be indented or end in `=`.
# The commonest breaks are tried first, for speed.
_GOES_ON = (
    rf"\n(?![ \t]*+(?:{_TYPE}\b|\n[ \t]*+(?:{_TYPE}\b|{_STAMP})))"
    rf"(?:(?:[ \t]*+\n[ \t])?[ \t]*+(?={_CAPITALS})|\s*+(?={_CODE}|[A-Z\d$][^a-z\n=]*+=[ \t]*+$))(?!{_BREAK})"
)
_RECORD = compiled(
    rf"(?<![^\n=])[ \t]*+(?=\w)(?:(?P<report>(?:(?P<stamp>{_STAMP})\s++)?(?={_START})(?P<lead>{_LEAD})?+"
    rf"(?P<body>\S++\s++[^\n=]*+(?:{_GOES_ON}[^\n=]*+)*+)(?:\s*+=(?!==))?)"
    rf"|(?P<field>STATIONS:.*+(?:\n(?:[ \t]*+{_STATION}\b,?+)++[ \t]*+$)*+|(?:DTG|REGION):.*+)"
    rf"|(?P<heading>{_WMO_HEADING}(?: [A-Z]{{3}})?)[ \t]*+$)",
    re.MULTILINE,
)
_HEAD = compiled(
    rf"(?:(?P<type>[A-Z]{{3,5}}+) (?:(?P<early>{MODIFIER}) )?(?={_STATION}\s++\d{{6}}Z))?(?P<station>\S++)"
    rf"(?:\s++(?P<late>{_KEYWORD})(?!\S))?(?:\s++(?P<time>\d{{4,7}}Z)(?!\S))?"
    rf"(?:\s++(?P<validity>{PERIOD}|\d{{6}})(?!\S))?"
)
_HEAD_FIELDS = [FieldRule(kind) for kind in (TYPE, AMENDED, STATION, AMENDED, TIME, VALIDITY)]
_PART = compiled(rf"\s(?=[BFIPRT])(?:RMK|(?P<change>{_CHANGE})(?:\s++{PERIOD})?)(?!\S)")
# The characters that start and end a transmission.
_FRAME = compiled("[\x01\x03]")


def read_reports(source: Source) -> Group:
    text = source.text
    matches = list(_RECORD.finditer(text))
    records: list[Node] = []
    # A type on a line of its own holds for all the reports that follow.
    shared: Sequence[Value] = ()
    for index, match in enumerate(matches):
        start, end = match.span("report")
        lead = match["lead"]
        if match["field"]:
            records.append(_read_field(text, *match.span("field")))
        elif match["heading"]:
            records.append(Text(HEADER_TEXT, match["heading"], *match.span("heading"), title="WMO heading"))
            shared = ()
        elif end - start > _LONGEST:
            records.append(source.raw(start, end, "this is too long to be one report"))
        elif shared and not lead:
            records.append(_read_report(source, match, shared, start, end))
        else:
            records.append(source.record(start, end, partial(_read_report, source, match, ())))
            if lead and ("\n" in lead or (index and matches[index - 1]["heading"] and _says_once(matches, index))):
                shared = _lead(text, *match.span("lead"))
    framing = [match.span() for match in _FRAME.finditer(text)] if "\x01" in text or "\x03" in text else ()
    return bulletin(source, records, framing)


def _says_once(matches: Sequence[Match], first: int) -> bool:
    """Whether a WMO bulletin gives its type with the first report alone, and so for them all."""
    name = matches[first]["lead"].split()[0]
    for index in range(first + 1, len(matches)):
        if matches[index]["heading"]:
            break
        if (matches[index]["lead"] or "").startswith(name):
            return False
    return True


def _read_field(text: str, start: int, end: int) -> Node:
    name, _, value = text[start:end].partition(":")
    left = end - len(value)
    if name == "STATIONS":
        stations = [Value(STATION, word, first, last) for word, first, last in placed_words(text, left, end)]
        return Group(HEADER, stations, start, end, name)
    return Group(HEADER, [Text(HEADER_TEXT, value, left, end, title="")], start, end, name)


def _lead(text: str, start: int, end: int) -> list[Value]:
    words = placed_words(text, start, end)
    return [Value(TYPE if word in _TYPES else AMENDED, word, left, right) for word, left, right in words]


def _read_report(source: Source, match: Match, shared: Sequence[Value], start: int, end: int) -> Node:
    text = source.text
    left, right = match.span("body")
    head = _HEAD.match(text, left, right)
    assert head
    children: list[Node] = []
    if match["lead"]:
        children += _lead(text, match.start("lead"), left)
    # Only a forecast has a period of validity, and a missing report may be of either sort.
    elif shared and ((shared[0].shown == "TAF") == bool(head["validity"]) or "NIL" in match["body"]):
        children += [Inherited(Value(each.kind, each.shown), (each.start, each.end)) for each in shared]
    children += matched_fields(head, _HEAD_FIELDS)
    called = " ".join([each.shown for each in children if each.kind in (TYPE, STATION, TIME)])
    children += _read_groups(text, head.end(), right)
    if match["stamp"]:
        children.append(Value(STAMP, squeezed(match["stamp"]), *match.span("stamp")))
    return Group(REPORT, children, start, end, key=called)


def _read_groups(text: str, start: int, end: int) -> list[Node]:
    """The prevailing conditions, then a node for each change group and for the remarks."""
    part = _PART.search(text, start, end)
    nodes = BODY.read(text, start, part.start() if part else end)
    while part:
        following = _PART.search(text, part.end(), end)
        left, stop = part.start() + 1, following.start() if following else end
        if part["change"]:
            indicator = Value(INDICATOR, squeezed(part["change"]), left, part.end("change"))
            groups = [indicator, *BODY.read(text, indicator.end, stop)]
            nodes.append(Group(CHANGE, groups, left, groups[-1].end, key=squeezed(part[0])))
        else:
            groups = REMARKS.read(text, part.end(), stop)
            nodes.append(Group(REMARK_SECTION, groups, left, groups[-1].end if groups else part.end()))
        part = following
    return nodes
