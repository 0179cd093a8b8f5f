"""NOTAMs: the ICAO form (Annex 15, Doc 8126), as briefings print it too, and the FAA's domestic form (Order 7930.2).

Content: each notice's number and items, with the Q line field by field; headings and other text, as prose.
Ignored: the order of notices and of items before E, wrapping, the brackets around a message, how a date is laid
out, and ruled lines. https://www.faa.gov/air_traffic/publications/atpubs/notam_html/ describes both forms.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from fidelity.syntax.bulletins import RULE, bulletin, opening_with
from fidelity.syntax.prose import read_paragraph, reconcile_wrapping
from fidelity.tree import SYNTAX, Domain, Format, Group, Kind, Node, Source, Text, Value

NOTICE = Kind("notice", record=True, loose=True)
Q_LINE = Kind("Q line")
FIELD = Kind("field", "essential")
LOCATION = Kind("location", "essential")
SCHEDULE = Kind("schedule", "essential")
TEXT = Kind("text")
DETAIL = Kind("detail")

_QUALIFIERS = ("FIR", "code", "traffic", "purpose", "scope", "lower limit", "upper limit", "centre and radius")
_FIELDS = {"B": "valid from", "C": "valid until", "F": "lower limit", "G": "upper limit"}
_FRENCH = {"DU:": "B", "AU:": "C"}

_NUMBER = r"(?:[A-Z]{4}[- ])?[A-Z]?\d{1,5}+/\d{2,5}+"
_Q = r"Q\)\s*+\w*+\s*+/"
_DOMESTIC = r"!\w{2,5}+\s++\d{1,2}+/\d{3,5}+"
_START = re.compile(
    rf"^(?P<indent>[ \t]*+)(?:(?P<domestic>{_DOMESTIC})|(?P<bare>{_Q})|\(?(?:{_NUMBER}\s++NOTAM[NRC]\b"
    rf"|(?:{_NUMBER}(?:\s++NOTAM| ++\w++(?: ++{_NUMBER})?)?|[\w/-]++ ++NOTAM[NRC]?(?: ++\S++)?)\s++(?={_Q}|DU:)"
    rf"|(?=[A-Z]){_NUMBER}(?:\s++NOTAM)?\s++(?=A\)\s*+[A-Z]{{4}}\b)))",
    re.MULTILINE,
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
_AFTER = re.compile(rf"\n[ \t]*+(?:(?:{RULE}\s*+)\Z|\n\s*+(?P<paragraph>.*+))", re.MULTILINE)
_CLOSING = re.compile(r"END OF (?:BRIEF|BULLETIN|REPORT|NOTAM|PIB)|NNNN|#|" + RULE)
_PERIOD = re.compile(r"(?<!\d)(\d{10})\s*+-\s*+(\d{10}(?:\s*+EST)?|PERM)\b")
_DATES = (
    re.compile(r"(?:20)??(?P<y>\d\d)-?(?P<m>\d\d)-?(?P<d>\d\d) ?(?P<time>\d\d:?\d\d) ?(?P<estimate>EST|)"),
    re.compile(r"(?P<d>\d\d) (?P<m>\d\d) 20(?P<y>\d\d) (?P<time>\d\d:\d\d) ?(?P<estimate>EST|)"),
)
_WORD = re.compile(r"\S++")
_NUMBER_OR_WORD = re.compile(rf"{_NUMBER}(?!\S)|\S++")
_BRACKET = re.compile(r"\)(?=[ \t]*+$|\s++(?i:CREATED:))", re.MULTILINE)


def read_notices(source: Source) -> Group:
    text = source.text
    starts = list(_starts(text))
    stops = [*(match.start() for match in starts), len(text)][1:]
    read_icao, read_domestic = partial(_read_icao, source), partial(_read_domestic, source)
    notices = []
    for match, stop in zip(starts, stops, strict=True):
        start = match.end("indent")
        read = read_domestic if match["domestic"] else read_icao
        notices.append(source.record(start, _end(text, start, stop, len(match["indent"])), read))
    return bulletin(source, notices)


def _starts(text: str) -> Iterator[re.Match[str]]:
    """A Q line starts a notice that has no number, unless the notice above is still waiting for one."""
    waiting_since = None
    for match in _START.finditer(text):
        if not match["bare"]:
            waiting_since = None if match["domestic"] else match.start()
            yield match
            continue
        if waiting_since is None or any(
            each[0] in ("Q)", "E)") for each in _MARKER.finditer(text, waiting_since, match.start())
        ):
            yield match
        waiting_since = None


def _end(text: str, start: int, stop: int, indent: int) -> int:
    """Where a notice ends. Its text may hold blank lines, but headings and notes follow one too."""
    stop = start + len(text[start:stop].rstrip())
    breaks = list(_AFTER.finditer(text, start, stop))
    if breaks:
        closed = (_PERIOD if text[start] == "!" else _LATE_MARKER).finditer(text, start, stop)
        last = max((each.end() for each in closed if each[0] != "G)" or each["limit"]), default=None)
        for each in breaks:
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
    return not _MARKER.match(line) and (line != line.upper() or _CLOSING.match(line) is not None)


def _markers(text: str, start: int, end: int) -> Iterator[tuple[str, re.Match[str]]]:
    seen = set()
    for match in _MARKER.finditer(text, start, end):
        letter = _FRENCH.get(match[0], match[0][0])
        if letter not in seen:
            seen.add(letter)
            yield letter, match
            start = match.end()
        if letter == "E":
            break
    for match in _LATE_MARKER.finditer(text, start, end):
        letter = match[0][:-1].upper()
        if letter not in seen and (letter != "G" or match["limit"] or "F" in seen):
            seen.add(letter)
            yield letter, match


def _read_icao(source: Source, start: int, end: int) -> Node:
    text = source.text
    opened = text[start] == "("
    markers = list(_markers(text, start + opened, end))
    stops = [*(match.start() for _, match in markers), end]
    if opened:
        # The message's own bracket closes before what a briefing service adds.
        last = sum(len(letter) == 1 for letter, _ in markers)
        if (body := text[start : stops[last]].rstrip()).endswith(")"):
            stops[last], opened = start + len(body) - 1, False
    children = list(_read_head(text, start + (text[start] == "("), stops[0]))
    title = children[0].shown if children else None
    for (letter, match), stop in zip(markers, stops[1:], strict=True):
        left = match.end()
        if letter == "Q":
            children.append(_read_q_line(text, left, stop))
        elif letter == "A":
            children += [Value(LOCATION, word[0], *word.span()) for word in _WORD.finditer(text, left, stop)]
        else:
            children.append(_read_item(source, letter, left, stop))
    faults = ["the notice's bracket is not closed"] if opened else []
    if missing := sorted({"A", "B", "E"}.difference(dict(markers))):
        faults.append(f"the notice has no item {' and no item '.join(missing)}")
    notice = _notice(source, children, start, end, title)
    for message in faults:
        source.problem(SYNTAX, message, notice)
    return notice


def _read_head(text: str, start: int, end: int) -> Iterator[Node]:
    if number := _NUMBER_OR_WORD.search(text, start, end):
        yield _value(FIELD, text, *number.span(), "number")
        if word := _WORD.search(text, number.end(), end):
            yield Value(FIELD, word[0], *word.span(), "type")
            if text[word.end() : end].strip():
                yield _value(FIELD, text, word.end(), end, "earlier notice")


def _read_domestic(source: Source, start: int, end: int) -> Node:
    text = source.text
    markers = [each for each in _LATE_MARKER.finditer(text, start, end) if each[0].endswith(":")]
    stops = [*(match.start() for match in markers), end]
    words = _WORD.finditer(text, start + 1, stops[0])
    children: list[Node] = [
        Value(kind, word[0], *word.span(), name)
        for (kind, name), word in zip(
            ((FIELD, "accountability"), (FIELD, "number"), (LOCATION, None)), words, strict=False
        )
    ]
    title = "!" + " ".join(each.shown for each in children[:2])
    left, right = children[-1].end, stops[0]
    if periods := list(_PERIOD.finditer(text, left, right)):
        period = periods[-1]
        children += [_read_item(source, "B", *period.span(1)), _read_item(source, "C", *period.span(2))]
        if text[period.end() : right].strip():
            children.append(Text(TEXT, text[period.end() : right], period.end(), right, "text after the validity"))
        right = period.start()
    children.append(_read_item(source, "E", left, right))
    for match, stop in zip(markers, stops[1:], strict=True):
        children.append(_read_item(source, match[0][:-1].upper(), match.end(), stop))
    return _notice(source, children, start, end, title)


def _notice(source: Source, children: list[Node], start: int, end: int, title: str | None) -> Node:
    notice = Group(NOTICE, children, start, end, key=title)
    times = {each.name: each for each in children if each.name in ("valid from", "valid until")}
    if len(times) == 2:
        since, until = times["valid from"], times["valid until"]
        first, last = since.meaning, until.meaning.removesuffix("EST")
        # Years have two digits, so 99 to 00 goes forwards.
        if (
            last < first
            and re.fullmatch("[0-9]{10} [0-9]{10}", f"{first} {last}")
            and int(first) - int(last) < 50 * 10**8
        ):
            message = f"the notice ends at {until.shown}, before it starts at {since.shown}"
            source.problem("ends-before-start", message, notice, (until.start, until.end))
    return notice


def _read_item(source: Source, letter: str, start: int, end: int) -> Node:
    written = source.text[start:end]
    start = end - len(written.lstrip())
    end = start + len(written.strip())
    if letter in ("D", "E"):
        return read_paragraph(source, start, end).changed(kind=SCHEDULE if letter == "D" else TEXT)
    shown = " ".join(written.split())
    if letter in _FIELDS:
        return Value(FIELD, shown, start, end, _FIELDS[letter], _time(shown) if letter in "BC" else shown)
    return Value(DETAIL, shown, start, end, letter.lower())


def _read_q_line(text: str, start: int, end: int) -> Node:
    line = text[start:end].rstrip()
    fields = []
    left = start
    for name, written in zip(_QUALIFIERS, line.split("/", len(_QUALIFIERS) - 1), strict=False):
        if written.strip():
            fields.append(_value(FIELD, text, left, left + len(written), name))
        left += len(written) + 1
    return Group(Q_LINE, fields, start, start + len(line))


def _time(shown: str) -> str:
    """As ICAO writes it: YYMMDDhhmm, and EST for an estimate."""
    if len(shown) <= len("YYMMDDhhmm"):
        return shown
    for pattern in _DATES:
        if match := pattern.fullmatch(shown):
            return "".join(match.group("y", "m", "d", "time", "estimate")).replace(":", "")
    return shown


def _value(kind: Kind, text: str, start: int, end: int, name: str) -> Node:
    return Value(kind, " ".join(text[start:end].split()), start, end, name)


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
    reconcile=reconcile_wrapping,
)
