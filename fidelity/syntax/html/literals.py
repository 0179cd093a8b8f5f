"""Strings, numbers and comments, which JavaScript and CSS write alike."""

import re

from fidelity.syntax.html import kinds
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Text

STRING = r""""(?:[^"\\\n]++|\\.)*+"?+|'(?:[^'\\\n]++|\\.)*+'?+"""
COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?+"

_ESCAPE_OR_QUOTE = compiled(r'\\.|"', re.DOTALL)
_DECIMAL = compiled(r"([0-9]*+)\.([0-9]*+)")
_COMMENT_MARGIN = compiled(r"(?m)^[ \t]*+\*++")


def comment_nodes(written: str, start: int, end: int) -> list[Node]:
    """None for a comment that is empty, or only hides the code from an XML parser."""
    words = _COMMENT_MARGIN.sub("", written[2:].removesuffix("*/")) if written[0] == "/" else written[4:]
    return [] if words.strip() in ("", "<![CDATA[", "]]>", "-->") else [Text(kinds.COMMENT, words, start, end)]


def in_double_quotes(string: str) -> str:
    if len(string) < 2 or string[-1] != string[0]:
        return string
    inside = _ESCAPE_OR_QUOTE.sub(lambda found: {"\\'": "'", '"': '\\"'}.get(found[0], found[0]), string[1:-1])
    return f'"{inside}"'


def plain_decimal(number: str) -> str:
    """`.50` as `0.5`, and `1.0` as `1`."""
    found = _DECIMAL.match(number)
    return f"{found[1] or 0}.{found[2].rstrip('0')}".removesuffix(".") + number[found.end() :] if found else number
