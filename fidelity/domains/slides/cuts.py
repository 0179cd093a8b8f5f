"""Where a Markdown deck is cut: at what parts its slides, opens its notes, or is no Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from fidelity.domains.slides.outline import LINE
from fidelity.syntax.patterns import Match, Pattern, compiled

_OPAQUE = r" *+(?:(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)|(?P<comment><!--)|<(?P<tag>style|script|pre)\b)"
# Any other rule or heading is found by the Markdown reader. These only keep the stretches short, for their reuse.
_SURE = r"(?<=\n\n)(?:(?P<slide>---++ *+$)|(?P<heading>(?=##? )))"
_DIVISION = r"(?P<division>:::++.*+)"
_CUTS = {
    "marp": _SURE,
    "pandoc": rf"(?<=\n\n)(?P<slide>---++ *+(?=\n\n|\n\Z))|(?<=\n\n)(?P<heading>(?=##? ))|{_DIVISION}",
    "outline": rf"{_DIVISION}|(?P<line>{LINE})",
    "slidev": r"(?P<settings>--- *+\n(?= *+\S))|(?P<slide>---.*+)",
    "reveal": r"(?P<slide>(?:---{}) *+$)|(?P<vertical>(?:----|(?<=\n\n)--{}) *+$)|(?P<notes> *+(?i:notes?): *+)",
}
_SEPARATOR = r"""(?m)^{}: *+["'^]*+(?:\\[rn]\??)*+([^\s\\"'$]{{2,40}}+)"""
_END_OF_SETTINGS = compiled(r"^--- *+$", re.MULTILINE)
# Each costs a search to the end of the file.
_MOST_UNCLOSED = 5


class Cut(NamedTuple):
    """`sort` is the name of a group in the patterns above, or `markdown` for what lies between them."""

    sort: str
    start: int
    end: int


@lru_cache(maxsize=16)
def _scanner(dialect: str, separators: tuple[str, ...]) -> Pattern:
    cuts = _CUTS[dialect].format(*separators) if separators else _CUTS[dialect]
    return re.compile(rf"^(?:{cuts}|{_OPAQUE})", re.MULTILINE)


def _separators(front_matter: str) -> tuple[str, ...]:
    """Those that reveal-md is told to use, if they are plain lines."""
    found = (re.search(_SEPARATOR.format(key), front_matter) for key in ("separator", "verticalSeparator"))
    return tuple(f"|{re.escape(each[1])}" if each else "" for each in found)


def cuts_of(text: str, start: int, dialect: str) -> Iterator[Cut]:
    scanner = _scanner(dialect, _separators(text[:start]) if dialect == "reveal" else ())
    at, unclosed = start, 0
    while found := scanner.search(text, at):
        sort, at = found.lastgroup or "", max(found.end(), found.start() + 1)
        # These programs part the slides before they look at any HTML.
        if sort == "tag" and dialect in ("slidev", "reveal"):
            continue
        end = found.end()
        if sort in ("fence", "comment", "tag", "settings"):
            closer = _closer(found).search(text, end) if unclosed < _MOST_UNCLOSED else None
            unclosed += closer is None
            at = end = closer.end() if closer else end
            if sort != "settings":
                continue
            sort = sort if closer else "slide"
        if text[start : found.start()].strip():
            yield Cut("markdown", start, found.start())
        if sort != "heading":
            yield Cut(sort, found.start(), end)
        start = end
    if text[start:].strip():
        yield Cut("markdown", start, len(text))


def _closer(opener: Match) -> Pattern:
    if fence := opener["fence"]:
        return re.compile(rf"\n *+{fence[0]}{{{len(fence)},}}+ *+$", re.MULTILINE)
    if opener["tag"] or opener["comment"]:
        return re.compile(f"</{opener['tag']}>" if opener["tag"] else "-->")
    return _END_OF_SETTINGS
