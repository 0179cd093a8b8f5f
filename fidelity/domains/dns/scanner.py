"""Cut a zone file into entries: lines, or what parentheses hold together."""

from __future__ import annotations

import re

from fidelity.domains.dns.types import TYPES
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import Token, skip

# A string that is not closed ends with its line.
_STRING = r'"(?:[^"\\\n]++|\\[\s\S])*+"?'
_PLAIN = r'[^"();\\\n]++|\\.?|;.*+|' + _STRING
_ENTRY = compiled(rf"(?:{_PLAIN}|\((?:{_PLAIN}|\n)*+\))*+")
_LINE = compiled(rf"(?:{_PLAIN}|[()])*+")
# A line with no string and no parenthesis: its indentation, its words and its comment.
_PLAIN_LINE = compiled(r'([ \t]*+)([^"();\\\n]*+)(;.*+)?\n')
_WORD = compiled(r"[^ \t\n]++")
_TOKEN = compiled(rf'(?:[^ \t\n"();\\]++|\\.?)++|{_STRING}|;.*+|[()]')
_CLOSED = compiled(r'"(?:[^"\\]++|\\[\s\S])*+"')
_GENERATE = compiled(r"^\$GENERATE.*+", re.IGNORECASE | re.MULTILINE)
_HEAD = compiled(r"\$[A-Z]|[^\s;]*+[ \t]++(?:(?:\d\w*+|IN|CH|HS)[ \t]++){0,2}+([A-Z][\w-]*+)[ \t]", re.IGNORECASE)


class Entry:
    """A record or a directive. One that is `indented` has no owner of its own."""

    __slots__ = ("_text", "_tokens", "end", "fault", "indented", "start")

    def __init__(self, text: str, start: int, end: int, line: int, tokens: list[Token] | None = None) -> None:
        self._text = text
        self._tokens = tokens
        self.start = start
        self.end = end
        self.indented = start > line
        self.fault: str | None = None

    @property
    def tokens(self) -> list[Token]:
        """Without comments and parentheses. A plain line is cut up only now, since the seed may have its record."""
        if self._tokens is None:
            self._tokens = list(_WORD.finditer(self._text, self.start, self.end))
        return self._tokens


def scan(text: str) -> tuple[list[Entry], list[tuple[int, int]]]:
    """The entries, and the extents of the comments."""
    entries: list[Entry] = []
    comments: list[tuple[int, int]] = []
    if "\\$" in text:
        # Two spellings, of one length, for a dollar sign that is not the counter.
        text = _GENERATE.sub(lambda line: line[0].replace("\\$", "$$"), text)
    start = 0
    while start < len(text):
        if line := _PLAIN_LINE.match(text, start):
            indent, words, comment = line.groups()
            if words:
                first = start + len(indent)
                entries.append(Entry(text, first, first + len(words.rstrip(" \t")), start))
            if comment:
                comments.append(line.span(3))
            start = line.end()
        else:
            end = _end_of_entry(text, start)
            _add(entries, text, start, end, comments)
            start = end + 1
    return entries, comments


def _end_of_entry(text: str, start: int) -> int:
    end = skip(_ENTRY, text, start)
    if not text.startswith(("(", ")"), end):
        return end
    # The parentheses nest, or do not match: an open one holds the lines up to the next record.
    depth = 0
    while True:
        last = skip(_LINE, text, end)
        marks = [token[0] for token in _TOKEN.finditer(text, end, last)]
        depth += marks.count("(") - marks.count(")")
        end = last + 1
        if depth <= 0 or end >= len(text) or _begins_record(text, end):
            return last


def _begins_record(text: str, start: int) -> bool:
    head = _HEAD.match(text, start)
    return head is not None and (head[1] is None or head[1].upper() in TYPES)


def _add(entries: list[Entry], text: str, start: int, end: int, comments: list[tuple[int, int]]) -> None:
    tokens: list[Token] = []
    depth = stray = 0
    first = last = -1
    fault = None
    for token in _TOKEN.finditer(text, start, end):
        mark = token[0][0]
        if mark == ";":
            comments.append(token.span())
            continue
        first, last = token.start() if first < 0 else first, token.end()
        if mark == "(":
            depth += 1
        elif mark == ")":
            depth, stray = (depth - 1, stray) if depth else (0, stray + 1)
        else:
            tokens.append(token)
            if mark == '"' and not _CLOSED.fullmatch(token[0]):
                fault = "a string is not closed"
    if first < 0:
        return
    if depth or stray:
        fault = fault or ("a parenthesis is not closed" if depth else "a parenthesis was never opened")
    entries.append(Entry(text, first, last, start, tokens))
    entries[-1].fault = fault
    if stray:
        _join_to_record(entries, text)


def _join_to_record(entries: list[Entry], text: str) -> None:
    """The opening parenthesis was lost, so the last entries are the rest of the record above them."""
    index = len(entries) - 1
    while index and not _is_head(entries[index], text, last=index == len(entries) - 1):
        index -= 1
    head, *rest = entries[index:]
    for entry in rest:
        head.tokens.extend(entry.tokens)
        head.end, head.fault = entry.end, entry.fault
    del entries[index + 1 :]


def _is_head(entry: Entry, text: str, *, last: bool) -> bool:
    return (entry.fault is not None and not last) or _begins_record(text, entry.start - entry.indented)


def words_in(string: Token) -> list[Token]:
    """The words between a string's quotes."""
    return list(_WORD.finditer(string.string, string.start() + 1, string.end() - 1))
