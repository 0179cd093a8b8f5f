"""Where each notice of a briefing starts and ends."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.syntax.bulletins import RULE
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.stretches import trimmed_end

NUMBER = r"(?:[A-Z]{4}[- ])?[A-Z]?\d{1,5}+/\d{2,5}+"
Q_MARKER = r"Q\)\s*+\w*+\s*+/"
DOMESTIC = r"!\w{2,5}+\s++\d{1,2}+/\d{3,5}+"
# Most lines fail at this first glance.
_MAY_START = r"(?=[!(]|Q\)|[\w-]*+(?:/| ++(?:NOTAM|\w++/)))"
_START = compiled(
    rf"\n(?P<indent>[ \t]*+){_MAY_START}(?:(?P<domestic>{DOMESTIC})|(?P<bare>{Q_MARKER})"
    rf"|\(?(?:{NUMBER}\s++NOTAM[NRC]\b(?:[ A-Z\d/]*+\nQ\)|(?<=[RC])[ \t]*+\n[ \t]*+{NUMBER}(?=\s++{Q_MARKER}))?"
    rf"|(?:{NUMBER}(?:\s++NOTAM| ++\w++(?: ++{NUMBER})?)?|[\w/-]++ ++NOTAM[NRC]?(?: ++\S++)?)\s++(?={Q_MARKER}|DU:)"
    rf"|(?=[A-Z]){NUMBER}(?:\s++NOTAM)?\s++(?=A\)\s*+[A-Z]{{4}}\b)))"
)
# A marker starts a word, or follows a time. Saying so after its letter makes the search several times faster.
MARKER = compiled(r"[QA-E](?:\)(?:(?<!\S..)|(?<=\d[CDE].))|U:(?<=[DA]..)(?<!\S...))")
_LIMIT = r"\s*+(?:SFC|GND|UNL|FL\s*+\d|\d++\s*+(?:FT|M)|\d++\s++(?:A[GM]|G\)))"
# The text may hold a list with an F) and a G) of its own, so these must be followed by a limit.
LATE_MARKER = compiled(
    rf"[FGCScs](?<!\S.)(?:(?<=F)\)(?={_LIMIT}|(?:\s*+\S++){{1,2}}?\s++G\){_LIMIT})|(?<=G)\)(?=(?P<limit>{_LIMIT}))?"
    r"|(?i:(?<=C)REATED:(?=\s*+\d)|(?<=S)OURCE:(?=\s*+\w++[ \t]*+$)))",
    re.MULTILINE,
)
# What follows a notice and is no part of it. NOTAMs are written in capitals.
_AFTER = compiled(rf"\n[ \t]*+(?:{RULE}\s*+\Z|```|##++ |\n\s*+(?P<paragraph>.*+))", re.MULTILINE)
_CLOSING = compiled(r"END OF (?:BRIEF|BULLETIN|REPORT|NOTAM|PIB)|NNNN|#|```|" + RULE)
PERIOD = compiled(r"(?<!\d)(\d{10})\s*+-\s*+(\d{10}(?:\s*+EST)?|PERM)\b")
_BRACKET = compiled(r"\)(?=[ \t]*+$|\s++(?i:CREATED:))", re.MULTILINE)


def extents_of_notices(text: str) -> Iterator[tuple[int, int]]:
    starts = _starts(text)
    stops = ([match.start() for match in starts] + [len(text)])[1:]
    for match, stop in zip(starts, stops, strict=True):
        indent = len(match["indent"])
        start = match.start() + indent
        yield start, _end(text, start, stop, indent)


def _starts(text: str) -> list[Match]:
    """A Q line starts a notice that has no number, unless the notice above is still waiting for one."""
    starts = []
    waiting_since = None
    # Line breaks are found faster than starts of lines. With one more in front, each has its line's offset.
    for match in _START.finditer("\n" + text):
        if not match["bare"]:
            waiting_since = None if match["domestic"] else match.start()
            starts.append(match)
            continue
        if waiting_since is None or not {"Q)", "E)"}.isdisjoint(MARKER.findall(text, waiting_since, match.start())):
            starts.append(match)
        waiting_since = None
    return starts


def _end(text: str, start: int, stop: int, indent: int) -> int:
    """Where a notice ends. Its text may hold blank lines, but headings and notes follow one too."""
    stop = trimmed_end(text, start, stop)
    if _AFTER.search(text, start, stop):
        closed = (PERIOD if text[start] == "!" else LATE_MARKER).finditer(text, start, stop)
        last = max((each.end() for each in closed if each[0] != "G)" or each["limit"]), default=None)
        for each in _AFTER.finditer(text, start, stop):
            line = each["paragraph"]
            if last is not None:
                ends = each.start() >= last
            else:
                outdented = each.start("paragraph") - text.rfind("\n", start, each.end()) <= indent
                ends = not line or outdented or _is_prose(line)
            if ends:
                stop = trimmed_end(text, start, each.start())
                break
    if text[start] == "(" and text[stop - 1] != ")" and (brackets := list(_BRACKET.finditer(text, start, stop))):
        last = brackets[-1].end()
        return last if text[last:stop].lstrip().startswith("NNNN") else stop
    return stop


def _is_prose(line: str) -> bool:
    """Whether it holds a word in lower case, as against an address or a unit such as MHz."""
    words = (word.strip(".,:;!*()[]") for word in line.split())
    return not MARKER.match(line) and (
        any(word.isalpha() and word[1:].islower() for word in words) or _CLOSING.match(line) is not None
    )
