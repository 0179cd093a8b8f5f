"""Mail (RFC 5322 and MIME): one message, an mbox, or a thread with a line of 60 dashes between its messages.

Content: each message's headers, its text as a reader decodes it, and its attachments byte for byte.
Ignored: the order of messages and of headers but for the trace, folding, transfer encodings, charsets, boundaries,
and an mbox's `From ` lines and escapes.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from fidelity.domains.emails.boundaries import DECLARED
from fidelity.domains.emails.headers import FIELD_NAME
from fidelity.domains.emails.parts import ENVELOPE, Reader
from fidelity.domains.emails.readings import reconcile
from fidelity.syntax.patterns import compiled
from fidelity.tree import Domain, Format, Group, Kind, Node, Source

MAILBOX = Kind("mailbox")

_DASHES = 60
_USUAL = r"(?i:From|To|Date|Subject|Message-ID|Received|Return-Path|MIME-Version|Content-Type)[ \t]*+:"
_HEADERS = rf"(?:(?:{FIELD_NAME}:|[ \t]).*+\n)*?{_USUAL}"
_FIRST = compiled(rf"^(?:(?:```\w*+)?\n(?={ENVELOPE}|{_HEADERS})|(?={ENVELOPE}|{_USUAL}))", re.MULTILINE)
_OPENS = compiled(rf"\s*+(?:{ENVELOPE}|{FIELD_NAME}[ \t]*+:)")
_FROM_LINE = compiled(rf"\s*+{ENVELOPE}")
_IDENTIFIED = rf"(?:(?:{FIELD_NAME}:|[ \t]).*+\n)*?(?i:Message-ID):"
# A rule that is far from the right one needs more proof. Those of 30 and 70 dashes are a digest's own (RFC 1153).
_RULE = (
    rf"(?P<rule>-{{40,69}}+(?=[ \t]*+\n\s*+(?:\Z|(?:{ENVELOPE})?{_HEADERS}))"
    rf"|(?!-{{30}}\s|-{{70}}\s)[-=]{{3,}}+(?=[ \t]*+\n\s*+{_IDENTIFIED}))[ \t]*+"
)
_IN_THREAD = compiled(rf"\n{_RULE}")
_IN_MBOX = compiled(rf"\n(?:{_RULE}|(?={ENVELOPE})|(?P<stray>From ))")
_LEADING_RULE = compiled(rf"\s*+-{{{_DASHES}}}[ \t]*+\n")
_CLOSING = compiled(r"\n--(.+)--[ \t]*+(?=\n)")
_BLANKS = compiled(r"\s*+")


def read_mail(source: Source) -> Group:
    text = source.text
    nodes: list[Node] = []
    start = rule.end() if (rule := _LEADING_RULE.match(text)) else 0
    if not _OPENS.match(text, start):
        first = _FIRST.search(text, start)
        end = first.end() if first else len(text)
        nodes.append(source.raw(start, end, "this is no part of a message"))
        start = end
    is_mbox = bool(_FROM_LINE.match(text, start)) or (source.name or "").lower().endswith((".mbox", ".mbx"))
    reader = Reader(source, is_mbox)
    for left, right in _messages(source, start, is_mbox):
        written = text[left:right].lstrip()
        if written:
            left = right - len(written)
            nodes.append(reader.stored_message(left, left + len(written.rstrip("\n"))))
    return Group(MAILBOX, nodes, 0, len(text))


def _messages(source: Source, start: int, is_mbox: bool) -> Iterator[tuple[int, int]]:
    text = source.text
    closings: dict[str, list[int]] | None = None
    open_until = None
    for divider in (_IN_MBOX if is_mbox else _IN_THREAD).finditer(text, start):
        if divider.lastgroup == "stray":
            message = "this line is not escaped, so other readers of the mbox start a message here"
            source.problem("unescaped-from", message, at=divider.span("stray"))
            continue
        if rule := divider["rule"]:
            # Within a multipart, a rule is the text of a digest or of a quoted message.
            if open_until is None:
                closings = _closings(text) if closings is None else closings
                open_until = _end_of_multipart(text, start, divider.start(), closings)
            if divider.start() < open_until:
                continue
            if rule != "-" * _DASHES:
                if _BLANKS.fullmatch(text, divider.end()):
                    continue
                message = f"the line between two messages is not one of {_DASHES} dashes"
                source.problem("bad-separator", message, at=divider.span("rule"))
        yield start, divider.start()
        start, open_until = divider.end(), None
    yield start, len(text)


def _closings(text: str) -> dict[str, list[int]]:
    closings: dict[str, list[int]] = {}
    for line in _CLOSING.finditer(text):
        closings.setdefault(line[1], []).append(line.start())
    return closings


def _end_of_multipart(text: str, start: int, end: int, closings: dict[str, list[int]]) -> int:
    """Where the message's own boundary closes; 0 if it has none, or that never closes."""
    boundary = DECLARED.search(text[start:end].lstrip().partition("\n\n")[0])
    places = closings.get(boundary[1], []) if boundary else []
    index = bisect_left(places, start)
    return places[index] if index < len(places) else 0


_FIELD = r"[A-Za-z][\w-]*+:.*+\n(?:[ \t].*+\n)*+"

DOMAIN = Domain(
    "emails",
    [
        Format(
            "mail",
            read_mail,
            (".eml", ".mbox", ".mbx", ".txt"),
            pattern=rf"\A(?:-{{60}}\n)?\s*+(?:From \S.*+\n)?(?=(?:{_FIELD})*?(?i:From:.*(?:@| at )|Received:))"
            rf"(?:{_FIELD})*?(?i:Message-ID|Received|MIME-Version|Date|Subject):",
        )
    ],
    aliases=("email", "mail", "eml", "mbox"),
    summary="mail messages, mailboxes and threads",
    files="pooled",
    reconcile=reconcile,
)
