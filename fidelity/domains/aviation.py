"""NOTAMs: the ICAO form (Annex 15, Doc 8126), as briefings print it too, and the FAA's domestic form (Order 7930.2).

Content: each notice's number and items, with the Q line field by field; headings and other text, as prose.
Ignored: the order of the notices under a heading and of items before E, wrapping, the brackets around a message,
how a date is laid out, and ruled lines.
https://www.faa.gov/air_traffic/publications/atpubs/notam_html/ describes both forms.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from fidelity.options import Options
from fidelity.syntax.bulletins import RULE, bulletin, opening_with, reconcile_headings
from fidelity.syntax.prose import Paragraph, reconcile_wrapping
from fidelity.tree import SYNTAX, Domain, Format, Group, Kind, Node, Side, Source, Text, Value

NOTICE = Kind("notice", record=True, loose=True)
Q_LINE = Kind("Q line")
FIELD = Kind("field", "essential")
LOCATION = Kind("location", "essential")
SCHEDULE = Kind("schedule", "essential")
TEXT = Kind("text")
DETAIL = Kind("detail")

_QUALIFIERS = ("FIR", "code", "traffic", "purpose", "scope", "lower limit", "upper limit", "centre and radius")
_TIMES = {"B": "valid from", "C": "valid until"}
_LIMITS = {"F": "lower limit", "G": "upper limit"}
_REQUIRED = frozenset("ABE")
_LETTERS = {"DU:": "B", "AU:": "C"} | {f"{letter})": letter for letter in "QABCDE"}

_NUMBER = r"(?:[A-Z]{4}[- ])?[A-Z]?\d{1,5}+/\d{2,5}+"
_Q = r"Q\)\s*+\w*+\s*+/"
_DOMESTIC = r"!\w{2,5}+\s++\d{1,2}+/\d{3,5}+"
_START = re.compile(
    rf"\n(?P<indent>[ \t]*+)(?![A-G]\))(?:(?P<domestic>{_DOMESTIC})|(?P<bare>{_Q})"
    rf"|\(?(?:{_NUMBER}\s++NOTAM[NRC]\b(?:[ A-Z\d/]*+\nQ\)|(?<=[RC])[ \t]*+\n[ \t]*+{_NUMBER}(?=\s++{_Q}))?"
    rf"|(?:{_NUMBER}(?:\s++NOTAM| ++\w++(?: ++{_NUMBER})?)?|[\w/-]++ ++NOTAM[NRC]?(?: ++\S++)?)\s++(?={_Q}|DU:)"
    rf"|(?=[A-Z]){_NUMBER}(?:\s++NOTAM)?\s++(?=A\)\s*+[A-Z]{{4}}\b)))"
)
# A marker starts a word, or follows a time. Saying so after its letter makes the search several times faster.
_MARKER = re.compile(r"[QA-E](?:\)(?:(?<!\S..)|(?<=\d[CDE].))|U:(?<=[DA]..)(?<!\S...))")
_LIMIT = r"\s*+(?:SFC|GND|UNL|FL\s*+\d|\d++\s*+(?:FT|M)|\d++\s++(?:A[GM]|G\)))"
# The text may hold a list with an F) and a G) of its own, so these must be followed by a limit.
_LATE_MARKER = re.compile(
    rf"[FGCScs](?<!\S.)(?:(?<=F)\)(?={_LIMIT}|(?:\s*+\S++){{1,2}}?\s++G\){_LIMIT})|(?<=G)\)(?=(?P<limit>{_LIMIT}))?"
    r"|(?i:(?<=C)REATED:(?=\s*+\d)|(?<=S)OURCE:(?=\s*+\w++[ \t]*+$)))",
    re.MULTILINE,
)
# What follows a notice and is no part of it. NOTAMs are written in capitals.
_AFTER = re.compile(rf"\n[ \t]*+(?:{RULE}\s*+\Z|```|##++ |\n\s*+(?P<paragraph>.*+))", re.MULTILINE)
_CLOSING = re.compile(r"END OF (?:BRIEF|BULLETIN|REPORT|NOTAM|PIB)|NNNN|#|```|" + RULE)
_PERIOD = re.compile(r"(?<!\d)(\d{10})\s*+-\s*+(\d{10}(?:\s*+EST)?|PERM)\b")
_ISO_TIME = re.compile(r"(?:20)??(\d\d)-?(\d\d)-?(\d\d) ?(\d\d):?(\d\d) ?(EST|)")
_FRENCH_TIME = re.compile(r"(\d\d) (\d\d) 20(\d\d) (\d\d):(\d\d) ?(EST|)")
_WORD = re.compile(r"\S++")
_HEAD = re.compile(rf"\s*+({_NUMBER}(?!\S)|\S++)\s*+(\S*+)\s*+(.*)", re.DOTALL)
_DOMESTIC_HEAD = re.compile(r"!(\S++)\s++(\S++)\s*+(\S*+)")
_BRACKET = re.compile(r"\)(?=[ \t]*+$|\s++(?i:CREATED:))", re.MULTILINE)


def read_notices(source: Source) -> Group:
    text = source.text
    starts = _starts(text)
    stops = [*map(re.Match.start, starts), len(text)][1:]
    read_icao, read_domestic = partial(_read_icao, source), partial(_read_domestic, source)
    notices = []
    for match, stop in zip(starts, stops, strict=True):
        indent = len(match["indent"])
        start = match.start() + indent
        read = read_domestic if match["domestic"] else read_icao
        notices.append(source.record(start, _end(text, start, stop, indent), read))
    return bulletin(source, notices)


def _starts(text: str) -> list[re.Match[str]]:
    """A Q line starts a notice that has no number, unless the notice above is still waiting for one."""
    starts = []
    waiting_since = None
    # Line breaks are found faster than starts of lines. With one more in front, each has its line's offset.
    for match in _START.finditer("\n" + text):
        if not match["bare"]:
            waiting_since = None if match["domestic"] else match.start()
            starts.append(match)
            continue
        if waiting_since is None or not {"Q)", "E)"}.isdisjoint(_MARKER.findall(text, waiting_since, match.start())):
            starts.append(match)
        waiting_since = None
    return starts


def _end(text: str, start: int, stop: int, indent: int) -> int:
    """Where a notice ends. Its text may hold blank lines, but headings and notes follow one too."""
    stop = start + len(text[start:stop].rstrip())
    if _AFTER.search(text, start, stop):
        closed = (_PERIOD if text[start] == "!" else _LATE_MARKER).finditer(text, start, stop)
        last = max((each.end() for each in closed if each[0] != "G)" or each["limit"]), default=None)
        for each in _AFTER.finditer(text, start, stop):
            line = each["paragraph"]
            if last is not None:
                ends = each.start() >= last
            else:
                outdented = each.start("paragraph") - text.rfind("\n", start, each.end()) <= indent
                ends = not line or outdented or _is_prose(line)
            if ends:
                stop = start + len(text[start : each.start()].rstrip())
                break
    if text[start] == "(" and text[stop - 1] != ")" and (brackets := list(_BRACKET.finditer(text, start, stop))):
        last = brackets[-1].end()
        return last if text[last:stop].lstrip().startswith("NNNN") else stop
    return stop


def _is_prose(line: str) -> bool:
    """Whether it holds a word in lower case, as against an address or a unit such as MHz."""
    words = (word.strip(".,:;!*()[]") for word in line.split())
    return not _MARKER.match(line) and (
        any(word.isalpha() and word[1:].islower() for word in words) or _CLOSING.match(line) is not None
    )


def _markers(text: str, start: int, end: int) -> dict[str, re.Match[str]]:
    """The first marker of each item, by its letter, in the order of the text."""
    markers = {}
    for match in _MARKER.finditer(text, start, end):
        letter = _LETTERS[match[0]]
        if letter not in markers:
            markers[letter] = last = match
            if letter == "E":
                break
    for match in _LATE_MARKER.finditer(text, last.end() if markers else start, end):
        letter = match[0][:-1].upper()
        if letter not in markers and (letter != "G" or match["limit"] or "F" in markers):
            markers[letter] = match
    return markers


def _read_icao(source: Source, start: int, end: int) -> Node:
    text = source.text
    opened = text[start] == "("
    left = start + opened
    markers = _markers(text, left, end)
    stops = [*map(re.Match.start, markers.values()), end]
    if opened:
        # The message's own bracket closes before what a briefing service adds.
        last = len(markers) - ("CREATED" in markers) - ("SOURCE" in markers)
        if (body := text[start : stops[last]].rstrip()).endswith(")"):
            stops[last], opened = start + len(body) - 1, False
    children: list[Node] = []
    if head := _HEAD.match(text, left, stops[0]):
        for index, name in ((1, "number"), (2, "type"), (3, "earlier notice")):
            if head[index]:
                children.append(Value(FIELD, " ".join(head[index].split()), head.start(index), head.end(index), name))
    title = children[0].shown if children else None
    items = {}
    for (letter, match), stop in zip(markers.items(), stops[1:], strict=True):
        if letter == "A":
            for word in _WORD.finditer(text, match.end(), stop):
                children.append(Value(LOCATION, word[0], word.start(), word.end()))
        else:
            items[letter] = item = _read_item(source, letter, match.end(), stop)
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
    markers = [each for each in _LATE_MARKER.finditer(text, start, end) if each[0].endswith(":")]
    stops = [*map(re.Match.start, markers), end]
    head = _DOMESTIC_HEAD.match(text, start, stops[0])
    assert head
    children: list[Node] = [
        Value(kind, head[index], *head.span(index), name)
        for index, kind, name in ((1, FIELD, "accountability"), (2, FIELD, "number"), (3, LOCATION, None))
        if head[index]
    ]
    left, right = head.end(), stops[0]
    items = {}
    if periods := list(_PERIOD.finditer(text, left, right)):
        period = periods[-1]
        items = {"B": _read_item(source, "B", *period.span(1)), "C": _read_item(source, "C", *period.span(2))}
        children += items.values()
        if text[period.end() : right].strip():
            children.append(Text(TEXT, text[period.end() : right], period.end(), right, "text after the validity"))
        right = period.start()
    children.append(_read_item(source, "E", left, right))
    for match, stop in zip(markers, stops[1:], strict=True):
        children.append(_read_item(source, match[0][:-1].upper(), match.end(), stop))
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


def _read_item(source: Source, letter: str, start: int, end: int) -> Node:
    written = source.text[start:end].lstrip()
    start = end - len(written)
    written = written.rstrip()
    end = start + len(written)
    if letter == "Q":
        return _read_q_line(written, start)
    if letter in ("D", "E"):
        paragraph = Paragraph(SCHEDULE if letter == "D" else TEXT, written, start, end)
        paragraph.written = written
        return paragraph
    shown = " ".join(written.split())
    if letter in _TIMES:
        return Value(FIELD, shown, start, end, _TIMES[letter], shown if shown.isdigit() else _time(shown))
    if letter in _LIMITS:
        return Value(FIELD, shown, start, end, _LIMITS[letter], shown)
    return Value(DETAIL, shown, start, end, letter.lower(), shown)


def _read_q_line(line: str, start: int) -> Node:
    fields = []
    left = start
    for name, written in zip(_QUALIFIERS, line.split("/", len(_QUALIFIERS) - 1), strict=False):
        right = left + len(written)
        if shown := written if written.isalnum() else " ".join(written.split()):
            fields.append(Value(FIELD, shown, left, right, name, shown))
        left = right + 1
    return Group(Q_LINE, fields, start, start + len(line))


def _time(shown: str) -> str:
    """As ICAO writes it: YYMMDDhhmm, and EST for an estimate."""
    if match := _ISO_TIME.fullmatch(shown):
        return "".join(match.groups())
    match = _FRENCH_TIME.fullmatch(shown)
    return "".join(match.group(3, 2, 1, 4, 5, 6)) if match else shown


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new, _ = reconcile_wrapping(seed, candidate, options)
    return reconcile_headings(seed._replace(root=old), candidate._replace(root=new), options)


DOMAIN = Domain(
    "aviation",
    [
        Format(
            "notam",
            read_notices,
            (".notam", ".txt"),
            pattern=opening_with(
                rf"[ \t]*+(?:{_DOMESTIC} ++[A-Z\d]|{_Q}\s*+Q[A-Z]{{4}}|\(?{_NUMBER}\s++(?:NOTAM[NRC]\b|DU: ))"
            ),
        )
    ],
    aliases=("notam",),
    summary="NOTAMs",
    reconcile=_reconcile,
)
