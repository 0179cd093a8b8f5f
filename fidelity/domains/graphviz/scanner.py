"""The tokens of DOT, and the strings that they stand for."""

from __future__ import annotations

import re
from array import array
from typing import NamedTuple

from fidelity.tree import Source

KEYWORDS = frozenset(("strict", "graph", "digraph", "subgraph", "node", "edge"))

_LETTER = r"A-Za-z_\x80-\U0010ffff"
_STRING = r'"(?:[^"\\]++|\\(?s:.))*+"'
_ONE_LINE_STRING = r'"(?:[^"\\\n]++|\\(?s:.))*+"'
# Deep enough for a tag in a comment in a label.
_HTML = r"<(?:[^<>]++|<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>)*+>"
_END_OF_VALUE = r"(?=[ \t]*+[,;\]\n+]|\s++\w++\s*+=)"
_ESCAPE = re.compile(r"\\(?s:.)")
_UNESCAPED = {'\\"': '"', "\\\n": ""}


def _lexicon(string: str, html: str) -> str:
    return (
        rf"(?P<word>[{_LETTER}][{_LETTER}0-9]*+)|(?P<mark>->|--|[][{{}}=;,:+])|(?P<string>{string})"
        r"|(?P<numeral>-?+(?:[0-9]++(?:\.[0-9]*+)?+|\.[0-9]++))"
        r"|(?P<comment>(?://|#).*+|/\*(?s:.*?)(?:\*/|\Z))"
        rf'|(?P<html>{html})|(?P<broken>"(?:.*\\\n)*+.*+|\S)'
    )


_EXACT = _lexicon(rf"(?<!\\){_STRING}", _HTML)
# In a file with faults, a string that runs over lines and ends in an odd place has lost its quote.
_WARY = _lexicon(rf"(?<!\\)(?:{_ONE_LINE_STRING}|{_STRING}{_END_OF_VALUE})", rf"{_HTML}(?<!->)")


class Tokens(NamedTuple):
    """`symbols` are what the grammar knows them by: a mark, a keyword in lower case, `id` or `broken`.

    That list ends in two "". Offsets are kept in arrays, since a match for each would outweigh the whole graph.
    """

    symbols: list[str]
    starts: array[int]
    ends: array[int]
    comments: list[tuple[int, int]]


def scan(source: Source, *, wary: bool) -> Tokens:
    symbols, starts, ends, comments = tokens = Tokens([], array("q"), array("q"), [])
    depth = 0
    for token in re.finditer(_WARY if wary else _EXACT, source.text):
        match token.lastgroup:
            case "mark":
                symbols.append(mark := token[0])
                if mark == "{":
                    # Checked here too, so that a refusal does not wait for the rest of the text.
                    source.check_depth(depth := depth + 1)
                elif mark == "}":
                    depth -= 1
            case "word":
                symbols.append(word if (word := token[0].lower()) in KEYWORDS else "id")
            case "comment":
                comments.append(token.span())
                continue
            case "broken":
                symbols.append("broken")
            case _:
                symbols.append("id")
        starts.append(token.start())
        ends.append(token.end())
    symbols += "", ""
    return tokens


def unquoted(written: str) -> str:
    """Only a quote and a line break are unescaped: other escapes are for the layout engine."""
    if "\\" not in written:
        return written[1:-1]
    return _ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[0], escape[0]), written[1:-1])
