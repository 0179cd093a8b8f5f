"""Expressions that are compared by their tokens, each in one spelling, and never evaluated.

A language finds its comments with `comments_in` or `slash_comments`, reads the `blanked` text, cuts lists
with `items`, respells the tokens of each expression in its own way, and makes the node with `expression`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.syntax.patterns import Pattern, compiled
from fidelity.syntax.tokens import skip
from fidelity.tree import SYNTAX, Extent, Kind, Node, Number, Source, Value, Verbatim, canonical_number

DECIMAL = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?+[0-9]++)?+"
#: A string in double quotes. One that is not closed ends with its line.
STRING = r'"(?:[^"\\\n]++|\\.)*+"?+'
#: One that is not closed ends with the file.
BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"

_DEEPEST = 12
_STRUCTURE = compiled(rf"{STRING}|[,()\[\]{{}}]")
_NESTED = compiled(r'["()\[\]{}]')
_SLASHES = compiled(r"/[/*]")
_SLASH_COMMENT = compiled(rf"//.*+|{BLOCK_COMMENT}")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


def bracketed(pair: str) -> str:
    """The pattern of a pair of brackets, such as `()`, with all that is between them. It nests to a fixed depth."""
    opening, closing = map(re.escape, pair)
    pattern = rf"{opening}[^{opening}{closing}]*+{closing}"
    for _ in range(_DEEPEST):
        pattern = rf"{opening}(?:[^{opening}{closing}]++|{pattern})*+{closing}"
    return pattern


def comments_in(pattern: Pattern, text: str, start: int, end: int) -> list[Extent]:
    """Where the pattern's group matches. What it matches without that group, such as a string, is passed over."""
    return [found.span(1) for found in pattern.finditer(text, start, end) if found[1]]


def slash_comments(source: Source, code: Pattern) -> list[Extent]:
    """The comments of a language that writes them as C does, and whose strings end with their line.

    `code` matches up to a comment or the end of the line. Only the lines that may have a comment are read.
    """
    text, position, comments = source.text, 0, []
    while slashes := _SLASHES.search(text, position):
        position = skip(code, text, text.rfind("\n", position, slashes.start()) + 1 or position)
        if comment := _SLASH_COMMENT.match(text, position):
            start, position = comment.span()
            comments.append((start, position))
            if text[start + 1] == "*" and not text.endswith("*/", start + 2, position):
                source.problem(SYNTAX, "the comment is not closed", at=(start, start + 2))
    return comments


def items(text: str, start: int, end: int) -> list[tuple[str, int]]:
    """Each item of a list with commas, and its offset. A blank list has none, but an item may be empty."""
    written = text[start:end]
    if not written.strip():
        return []
    found = []
    for piece in _outer_split(written) if "," in written and _NESTED.search(written) else written.split(","):
        start += len(piece) + 1
        rest = piece.lstrip()
        found.append((rest.rstrip(), start - 1 - len(rest)))
    return found


def _outer_split(written: str) -> list[str]:
    pieces = []
    start = depth = 0
    for mark in _STRUCTURE.finditer(written):
        if (sign := mark[0]) in _CLOSING:
            depth += 1
        elif sign in ")]}":
            depth -= 1
        elif sign == "," and not depth:
            pieces.append(written[start : mark.start()])
            start = mark.end()
    return [*pieces, written[start:]]


def is_balanced(text: str, start: int, end: int) -> bool:
    if not _NESTED.search(text, start, end):
        return True
    expected = []
    for mark in _STRUCTURE.findall(text, start, end):
        if mark in _CLOSING:
            expected.append(_CLOSING[mark])
        elif mark in ")]}" and (not expected or expected.pop() != mark):
            return False
    return not expected


def expression(
    kind: Kind, words: Sequence[str], written: str, start: int, name: str | None = None, title: str | None = None
) -> Node:
    """One node for the respelt `words` of what is `written` at `start`. A lone number has the tolerances."""
    end = start + len(written)
    if len(words) == 2 and words[0] == "-" and canonical_number(words[1]):
        words = ["-" + words[1]]
    if len(words) != 1:
        return Verbatim(kind, " ".join(words), start, end, name, shown=written, title=title)
    return (Number if canonical_number(words[0]) else Value)(kind, written, start, end, name, words[0], title)
