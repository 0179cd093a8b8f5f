"""Logical lines, found so that an unclosed bracket or string ends with its own statement."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from fidelity.syntax.patterns import compiled
from fidelity.syntax.python.strings import QUOTE, Literal, scan_literal


def _balanced(depth: int) -> str:
    """A pattern for code on one line whose strings are plain and whose brackets are closed."""
    plain = r"""[^][(){}"'#\\\n]++|(?<![fFtT])(?<![fFtT][rR])(?:"(?!"")[^"\\\n]*+"|'(?!'')[^'\\\n]*+')"""
    return rf"(?:{plain}|[(\[{{]{_balanced(depth - 1)}[)\]}}])*+" if depth else rf"(?:{plain})*+"


_CONTINUED = r"\\\n(?!\Z)"
_INDENT = compiled(rf"(?:{_CONTINUED}|[ \t\f]*+(?:{_CONTINUED}[ \t\f]*+)*+\n)*+([ \t\f]*+)(?:{_CONTINUED}[ \t\f]*+)*+")
_EASY_LINE = compiled(rf"{_balanced(3)}(?:#.*+)?(?=\n)")
_LANDMARK = compiled(rf"{QUOTE}|#.*|\\\n|[][(){{}}\n]")
_STRING_OR_COMMENT = compiled(rf"{QUOTE}|#.*")
_NEXT_LINE = compiled(r"([ \t\f]*+)([^\n]?)")
_ONLY_STATEMENTS = r"(?:def|class|return|import|raise|try|except|finally|while|with|elif|del|assert|pass)\b"
_NEVER_IN_BRACKETS = compiled(rf"[ \t\f]*+{_ONLY_STATEMENTS}")
_OPENS_BLOCK = compiled(r"(?:async|def|class|if|elif|for|while|with|except)\b")
_LOOKS_LIKE_CODE = compiled(rf"{_ONLY_STATEMENTS}|(?:if|for|from|async) |[@#]|[\w.]++(?:[(\[]|(?:, \w++)*+ \S?= )")
_WORD_AFTER_STRING = compiled(r"(?!(?:if|else|for|in|is|not|and|or|as|async|from)\b|[a-zA-Z]{1,2}[\"'])\w")
_DEFINITION = compiled(r"\n([ \t]*+)(?:async def|def|class) \w++[(:\[]")
_BEFORE_OPENING_QUOTE = compiled(r"(?::\n[ \t]*+|= ?|\()[a-zA-Z]{0,2}\Z")
# What IPython takes before Python sees it: `%time`, `files = !ls`, `len?`, and common magics without their %.
_MAGIC = compiled(
    r"(?:[%!?]|[\w.,()\[\] \t]++=[ \t]*+(?:!|%[A-Za-z])|[\w.*]++\?\??[ \t]*+$"
    r"|(?:pip|conda|cd|ls|cat|cp|mv|rm|mkdir|rmdir|run|time|timeit|load_ext|matplotlib)"
    r"[ \t]++(?!(?:if|in|is|not|and|or)\b)(?:[\w~$]|[-./]++[^\s=]|\.\.))(?:.*+(?<=\\)\n(?!\Z))*+.*+",
    re.MULTILINE,
)


class Line(NamedTuple):
    """A statement or a comment, from after its indentation to the end of its last line."""

    start: int
    end: int
    indent: str
    fault: str | None = None
    is_magic: bool = False


def logical_lines(text: str, check_depth: Callable[[int], None], *, magics: bool) -> list[Line]:
    scanner = _Scanner(text, check_depth, wary=False)
    lines = scanner.lines(magics)
    return _Scanner(text, check_depth, wary=True).lines(magics) if scanner.quotes_are_astray else lines


class _Scanner:
    """`wary`: a triple quote is known to be lost, so one that looks like an opening closes nothing."""

    def __init__(self, text: str, check_depth: Callable[[int], None], *, wary: bool) -> None:
        self._check_depth = check_depth
        self._text = text
        self._wary = wary
        self.quotes_are_astray = False
        # What is known never to close is not searched for again, which would take quadratic time.
        self._unclosed_brackets: set[int] = set()
        self._unclosed_quotes: set[str] = set()

    def lines(self, magics: bool) -> list[Line]:
        text = self._text
        lines = []
        at = 0
        while (blank := _INDENT.match(text, at)) and (start := blank.end()) < len(text):
            indent = blank[1].rpartition("\f")[2]
            if magics and (magic := _MAGIC.match(text, start)):
                lines.append(Line(start, magic.end(), indent, is_magic=True))
                at = magic.end() + 1
                continue
            easy = _EASY_LINE.match(text, start)
            end, fault = (easy.end(), None) if easy else self._end_of(start, len(indent))
            lines.append(Line(start, end, indent, fault))
            at = end + 1
        return lines

    def _end_of(self, start: int, indent: int) -> tuple[int, str | None]:
        text = self._text
        opened: list[int] = []
        # Brackets of earlier lines may have been left open by damage, and be no nesting.
        earlier = 0
        fault = None
        way_out = None
        doomed = after_long_string = False
        opens_block = bool(_OPENS_BLOCK.match(text, start))
        at = start
        while found := _LANDMARK.search(text, at):
            mark, here, at = found[0], found.start(), found.end()
            if mark == "\n":
                if not opened:
                    return here, fault
                earlier = len(opened)
                if way_out is None and ((opens_block and text[here - 1] == ":") or self._starts_anew(at, indent)):
                    way_out = here
                if (doomed and way_out) or _NEVER_IN_BRACKETS.match(text, at):
                    way_out = way_out or here
                    break
            elif mark in "([{":
                opened.append(here)
                self._check_depth(len(opened) - earlier)
                doomed = doomed or here in self._unclosed_brackets
            elif mark in ")]}":
                del opened[-1:]
            elif len(mark) == 3 and mark[0] != "#":
                is_prose = here - start <= 1 or text[here - 1] == "."
                literal = self._long_literal(here, mark, indent if is_prose else -1)
                if literal is None:
                    return self._end_of_prose(at, indent), "a triple-quoted string is never closed"
                at, fault = literal.end, fault or literal.fault
                after_long_string = True
            elif mark in "\"'":
                literal = scan_literal(text, here, mark)
                if literal.fault and after_long_string:
                    self.quotes_are_astray = True
                at, fault = literal.end, fault or literal.fault
        self._unclosed_brackets.update(opened)
        unclosed = f"{text[opened[0]]} is never closed" if opened else "the last line is continued"
        return way_out or len(text) - 1, fault or unclosed

    def _starts_anew(self, at: int, indent: int) -> bool:
        line = _NEXT_LINE.match(self._text, at)
        return line is not None and len(line[1]) <= indent and line[2] not in ")]}"

    def _long_literal(self, at: int, quote: str, docstring_indent: int) -> Literal | None:
        """The triple-quoted string that opens here, or None if it seems to have lost its end."""
        if quote in self._unclosed_quotes:
            return None
        text = self._text
        literal = scan_literal(text, at, quote)
        if not literal.parts:
            self._unclosed_quotes.add(quote)
            # If this one does open a string, the file was only cut short.
            self.quotes_are_astray |= not _BEFORE_OPENING_QUOTE.search(text, max(at - 80, 0), at)
            return None
        closing = literal.end - len(quote)
        runs_on = _WORD_AFTER_STRING.match(text, literal.end)
        if runs_on:
            self.quotes_are_astray = True
        if not self._wary or text.find("\n", at, closing) < 0:
            return literal
        if runs_on or _BEFORE_OPENING_QUOTE.search(text, max(closing - 80, at), closing):
            return None
        swallows_code = any(len(found[1]) <= docstring_indent for found in _DEFINITION.finditer(text, at, closing))
        return None if swallows_code else literal

    def _end_of_prose(self, at: int, indent: int) -> int:
        """Where the code seems to go on, after a string that is never closed."""
        text = self._text
        end = text.index("\n", at)
        while (line := _NEXT_LINE.match(text, end + 1)) and end + 1 < len(text):
            if len(line[1]) <= indent and _LOOKS_LIKE_CODE.match(text, line.end(1)):
                break
            end = text.index("\n", end + 1)
        return end


class Code(NamedTuple):
    """A stretch of the text as one line of equal length, with its strings emptied and its comments blanked."""

    start: int
    text: str
    literals: dict[int, Literal]
    comments: list[tuple[int, int]]


def code_of(text: str, start: int, end: int) -> Code:
    pieces = []
    literals = {}
    comments = []
    quote = '"'
    at = start
    while found := _STRING_OR_COMMENT.search(text, at, end):
        if found[0][0] == "#":
            comments.append(found.span())
            pieces += [text[at : found.start()], " " * len(found[0])]
            at = found.end()
        else:
            literal = scan_literal(text, found.start(), found[0])
            literals[literal.start] = literal
            # Two empty strings side by side must not make a triple quote.
            quote = "'" if quote == '"' else '"'
            pieces += [text[at : literal.start], quote, " " * (literal.end - literal.start - 2), quote]
            at = literal.end
    pieces.append(text[at:end])
    code = "".join(pieces).replace("\\\n", "  ").replace("\n", " ").replace("\f", " ")
    return Code(start, code, literals, comments)
