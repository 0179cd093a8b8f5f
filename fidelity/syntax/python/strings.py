"""Where a string literal ends, and what it says.

Tree-sitter misreads `f"{x:=5}"` and needs a whole line first, so strings are scanned here.
"""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from fidelity.syntax.patterns import Match, compiled

QUOTE = r"""\"\"\"|'''|"|'"""
_PREFIX = compiled(r"(?<!\w)(?:[bft]r?|r[bft]?|ur?)\Z", re.IGNORECASE)
_BODIES = {
    quote: compiled(body.replace("Q", quote[0]), re.DOTALL)
    for quotes, body in ((("'", '"'), r"(?:[^Q\\\n]++|\\.)*+"), (("'''", '"""'), r"(?:[^Q\\]++|\\.|Q(?!QQ))*+"))
    for quote in quotes
}
_IN_TEXT = compiled(r"""\\N\{[\w -]*+\}|\\[^{}]|[{}\n"']""")
_IN_RAW_TEXT = compiled(r"""\\[^{}]|[{}\n"']""")
_IN_FIELD = compiled(rf"{QUOTE}|#.*|!=|[][(){{}}:!\n]")
_CONVERSION = compiled(r"!([rsa])\s*(?=[:}])")
_DEEPEST_FIELD = 12
_MOST_LINES_IN_FIELD = 100

_ESCAPE = compiled(r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[\w -]++\}|.)", re.DOTALL)
_BYTES_ESCAPE = compiled(r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_SIMPLE_ESCAPES = dict(zip("\\'\"abfnrtv", "\\'\"\a\b\f\n\r\t\v", strict=True)) | {"\n": ""}


class Field(NamedTuple):
    """`{expression!conversion:format}`, braces included. The expression keeps the `=` of `{x=}`."""

    start: int
    end: int
    expression_end: int
    conversion: str
    format: list[Part] | None


#: A field, or the offsets of the text between fields.
Part = Field | tuple[int, int]


class Literal(NamedTuple):
    """One string from its prefix to its closing quote, or as far as it goes if it has a `fault`."""

    start: int
    end: int
    prefix: str
    parts: list[Part]
    fault: str | None = None


class Malformed(Exception):
    """A literal that Python would refuse."""


def scan_literal(text: str, at: int, quote: str, depth: int = 0) -> Literal:
    """The literal whose opening quote is at that offset."""
    found = _PREFIX.search(text, max(at - 2, 0), at)
    prefix = found[0].lower() if found else ""
    start, inside = at - len(prefix), at + len(quote)
    fault = None
    if "f" in prefix or "t" in prefix:
        try:
            parts, end = _scan_parts(text, inside, quote, "r" in prefix, depth, in_format=False)
            return Literal(start, end + len(quote), prefix, parts)
        except Malformed as error:
            if depth:
                raise
            fault = str(error)
    body = _BODIES[quote].match(text, inside)
    end = body.end() if body else inside
    if not text.startswith(quote, end):
        return Literal(start, end, prefix, [], "a string is never closed")
    return Literal(start, end + len(quote), prefix, [(inside, end)], fault)


def _scan_parts(text: str, at: int, quote: str, raw: bool, depth: int, *, in_format: bool) -> tuple[list[Part], int]:
    parts: list[Part] = []
    start = at
    while found := (_IN_RAW_TEXT if raw else _IN_TEXT).search(text, at):
        mark, here, at = found[0], found.start(), found.end()
        if mark == "}" if in_format else text.startswith(quote, here):
            return [*parts, (start, here)], here
        if mark in "{}" and not in_format and text.startswith(mark, at):
            parts.append((start, at))
            start = at = at + 1
        elif mark == "{":
            field = _scan_field(text, here, quote, raw, depth + 1)
            parts += [(start, here), field]
            start = at = field.end
        elif mark == "}":
            raise Malformed("a single } in an f-string")
        elif text.startswith(quote, here) or (mark == "\n" and len(quote) == 1):
            break
    raise Malformed("an f-string or one of its fields is never closed")


def _scan_field(text: str, start: int, quote: str, raw: bool, depth: int) -> Field:
    at = start + 1
    brackets = lines = 0
    while depth <= _DEEPEST_FIELD and lines < _MOST_LINES_IN_FIELD and (found := _IN_FIELD.search(text, at)):
        mark, here, at = found[0], found.start(), found.end()
        if mark in _BODIES:
            inner = scan_literal(text, here, mark, depth)
            if inner.fault:
                break
            at = inner.end
        elif mark == "\n":
            lines += 1
        elif mark in "([{":
            brackets += 1
        elif brackets:
            brackets -= mark in ")]}"
        elif mark in ("}", ":", "!"):
            conversion = _CONVERSION.match(text, here)
            if mark == "!" and not conversion:
                raise Malformed("a conversion in an f-string is not !r, !s or !a")
            at = conversion.end() if conversion else here
            format_ = None
            if text[at] == ":":
                format_, at = _scan_parts(text, at + 1, quote, raw, depth, in_format=True)
            return Field(start, at + 1, here, conversion[1] if conversion else "", format_)
    raise Malformed("a field of an f-string is never closed")


def unescaped(text: str, prefix: str) -> str:
    """The value of the text between the quotes. Bytes come as the characters of their codes."""
    if "b" in prefix and not text.isascii():
        raise Malformed("bytes can only hold ASCII characters")
    if "r" in prefix or "\\" not in text:
        return text
    return _BYTES_ESCAPE.sub(_byte, text) if "b" in prefix else _ESCAPE.sub(_character, text)


def _byte(escape: Match) -> str:
    return escape[0] if escape[0][1] in "uUN" else _character(escape)


def _character(escape: Match) -> str:
    letter, rest = escape[0][1], escape[0][2:]
    if letter in "01234567":
        return chr(int(letter + rest, 8))
    if letter not in "xuUN":
        return _SIMPLE_ESCAPES.get(letter, escape[0])
    try:
        return unicodedata.lookup(rest[1:-1]) if letter == "N" else chr(int(rest, 16))
    except (KeyError, ValueError, OverflowError):
        raise Malformed(f"a string has a bad \\{letter} escape") from None


def dedented(docstring: str) -> str:
    """A docstring without the white space that formatters alter.

    Of indentation it keeps which lines are deeper than which, since they differ on a tab's width.
    """
    first, *rest = docstring.split("\n")
    widths = [len(line[: len(line) - len(line.lstrip())].expandtabs()) if line.strip() else None for line in rest]
    levels = {width: level for level, width in enumerate(sorted({width for width in widths if width is not None}))}
    lines = (
        "" if width is None else "  " * levels[width] + line.strip() for width, line in zip(widths, rest, strict=True)
    )
    return "\n".join((first.strip(), *lines))
