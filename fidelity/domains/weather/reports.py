"""Where each report of a feed or a bulletin starts and ends, and its parts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from fidelity.domains.weather.groups import ANY_GROUP, BODY, MODIFIER, PERIOD, REMARKS, WIND, kind_of
from fidelity.syntax.bulletins import RULE, bulletin
from fidelity.tree import Group, Inherited, Kind, Node, Source, Text, Value

REPORT = Kind("report", "essential", ordered=True, record=True, loose=True)
CHANGE = Kind("change group", "essential", ordered=True)
REMARK_SECTION = Kind("remarks", "essential", ordered=True)
HEADER = Kind("header", ordered=True, loose=True)
HEADER_TEXT = Kind("text")
STAMP = Kind("time stamp", "essential", loose=True)
TYPE, AMENDED, STATION, TIME, VALIDITY = map(kind_of, ("type", "modifier", "station", "time", "validity"))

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
# A report goes on in a line of code or of capitals. After a blank line, capitals must be indented.
_GOES_ON = rf"\n(?:[ \t]*+(?={_CAPITALS})|\n[ \t]++(?={_CAPITALS})|\n?[ \t]*+(?={_CODE}))(?!{_BREAK})"
_RECORD = re.compile(
    rf"(?:^|(?<==))[ \t]*+(?:(?P<report>(?:(?P<stamp>{_STAMP})\s++)?(?={_START})(?P<lead>{_LEAD})?+"
    rf"(?P<body>\S++\s++[^\n=]*+(?:{_GOES_ON}[^\n=]*+)*+)(?:\s*+=(?!==))?)"
    rf"|(?P<field>STATIONS:.*+(?:\n(?:[ \t]*+{_STATION}\b)++[ \t]*+$)*+|(?:DTG|REGION):.*+)"
    rf"|(?P<heading>{_WMO_HEADING}(?: [A-Z]{{3}})?)[ \t]*+$)",
    re.MULTILINE,
)
_HEAD = re.compile(
    rf"(?:(?P<type>[A-Z]{{3,5}}+) (?:(?P<early>{MODIFIER}) )?(?={_STATION}\s++\d{{6}}Z))?(?P<station>\S++)"
    rf"(?P<late>(?:\s++{_KEYWORD}(?!\S))?)(?:\s++(?P<time>\d{{4,7}}Z)(?!\S))?"
    rf"(?:\s++(?P<validity>{PERIOD}|\d{{6}})(?!\S))?"
)
_HEAD_KINDS = {"type": TYPE, "early": AMENDED, "station": STATION, "late": AMENDED, "time": TIME, "validity": VALIDITY}
_PART = re.compile(rf"(?<!\S)(?:(?P<remarks>RMK)|(?P<change>{_CHANGE})(?:\s++(?P<period>{PERIOD}))?)(?!\S)")
# The characters that start and end a transmission.
_FRAME = re.compile("[\x01\x03]")
_WORD = re.compile(r"\S++")


def read_reports(source: Source) -> Group:
    text = source.text
    records: list[Node] = []
    # A WMO bulletin gives the type once, on a line of its own, for all the reports that follow.
    shared: Sequence[Value] = ()
    for match in _RECORD.finditer(text):
        if match["field"]:
            records.append(_read_field(text, *match.span("field")))
        elif match["heading"]:
            records.append(Text(HEADER_TEXT, match["heading"], *match.span("heading"), title="WMO heading"))
            shared = ()
        elif len(match["report"]) > _LONGEST:
            records.append(source.raw(*match.span("report"), "this is too long to be one report"))
        elif shared and not match["lead"]:
            records.append(_read_report(source, match, shared, *match.span("report")))
        else:
            records.append(source.record(*match.span("report"), partial(_read_report, source, match, ())))
            if "\n" in (match["lead"] or ""):
                shared = _lead(text, *match.span("lead"))
    return bulletin(source, records, [match.span() for match in _FRAME.finditer(text)])


def _read_field(text: str, start: int, end: int) -> Node:
    name, _, value = text[start:end].partition(":")
    left = end - len(value)
    if name == "STATIONS":
        stations = [Value(STATION, word[0], *word.span()) for word in _WORD.finditer(text, left, end)]
        return Group(HEADER, stations, start, end, name)
    return Group(HEADER, [Text(HEADER_TEXT, value, left, end, title="")], start, end, name)


def _lead(text: str, start: int, end: int) -> list[Value]:
    words = _WORD.finditer(text, start, end)
    return [Value(TYPE if word[0] in _TYPES else AMENDED, word[0], *word.span()) for word in words]


def _read_report(source: Source, match: re.Match[str], shared: Sequence[Value], start: int, end: int) -> Node:
    text = source.text
    head = _HEAD.match(text, *match.span("body"))
    assert head
    children: list[Node] = []
    # Only a forecast has a period of validity, and a missing report may be of either sort.
    if shared and ((shared[0].shown == "TAF") == bool(head["validity"]) or "NIL" in match["body"]):
        children += [Inherited(Value(each.kind, each.shown), (each.start, each.end)) for each in shared]
    if match["lead"]:
        children += _lead(text, *match.span("lead"))
    for name, kind in _HEAD_KINDS.items():
        if head[name]:
            children.append(Value(kind, head[name].lstrip(), *head.span(name)))
    called = [each.shown for each in children if each.kind in (TYPE, STATION, TIME)]
    children += _read_groups(text, head.end(), match.end("body"))
    if match["stamp"]:
        children.append(Value(STAMP, " ".join(match["stamp"].split()), *match.span("stamp")))
    return Group(REPORT, children, start, end, key=" ".join(called))


def _read_groups(text: str, start: int, end: int) -> Iterator[Node]:
    """The prevailing conditions, then a node for each change group and for the remarks."""
    parts = list(_PART.finditer(text, start, end))
    stops = [*(part.start() for part in parts), end]
    yield from BODY.read(text, start, stops[0])
    for part, stop in zip(parts, stops[1:], strict=True):
        if part["remarks"]:
            groups = list(REMARKS.read(text, part.end(), stop))
            yield Group(REMARK_SECTION, groups, part.start(), groups[-1].end if groups else part.end())
        else:
            groups = [Value(kind_of("indicator"), " ".join(part["change"].split()), *part.span("change"))]
            groups += BODY.read(text, part.end("change"), stop)
            yield Group(CHANGE, groups, part.start(), groups[-1].end, key=" ".join(part[0].split()))
