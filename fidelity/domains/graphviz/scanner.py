"""The tokens of DOT, and the strings that they stand for."""

from __future__ import annotations

from array import array
from dataclasses import dataclass
from typing import NamedTuple

from fidelity.syntax.patterns import Pattern, compiled
from fidelity.tree import Source

KEYWORDS = frozenset(("strict", "graph", "digraph", "subgraph", "node", "edge"))

_LETTER = r"A-Za-z_\x80-\U0010ffff"
_STRING = r'"(?:[^"\\]++|\\(?s:.))*+"'
_ONE_LINE_STRING = r'"(?:[^"\\\n]++|\\(?s:.))*+"'
# Deep enough for a tag in a comment in a label.
_HTML = r"<(?:[^<>]++|<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>)*+>"
_END_OF_VALUE = r"(?=[ \t]*+[,;\]\n+]|\s++\w++\s*+=)"
_WORD = rf"[{_LETTER}][{_LETTER}0-9]*+"
_NUMERAL = r"-?+(?:[0-9]++(?:\.[0-9]*+)?+|\.[0-9]++)"
_GAP = r"[ \t\n]*+"
_NO_KEYWORD = rf"(?!(?=[DEGNSdegns])(?i:{'|'.join(sorted(KEYWORDS))})(?![{_LETTER}0-9]))"
_PLAIN_SETTING = rf"{_NO_KEYWORD}{_WORD}{_GAP}={_GAP}(?:{_STRING}|{_NO_KEYWORD}{_WORD}|{_NUMERAL})"
_PLAIN_LIST = rf"\[{_GAP}(?:{_PLAIN_SETTING}{_GAP}[,;]?{_GAP})*+\]"
#: The name and the value of one setting in a `list` token.
SETTING = compiled(rf"({_WORD}){_GAP}={_GAP}({_STRING}|{_WORD}|{_NUMERAL})")
_ESCAPE = compiled(r"\\(?s:.)")
_UNESCAPED = {'\\"': '"', "\\\n": ""}


def _lexicon(string: str, html: str, plain_list: str = "(?!)") -> Pattern:
    return compiled(
        rf"{_GAP}(?:(?P<word>{_WORD})|(?P<list>{plain_list})|(?P<mark>->|--|[][{{}}=;,:+])"
        rf"|(?P<id>{string}|{_NUMERAL}|{html})|(?P<comment>(?://|#).*+|/\*(?s:.*?)(?:\*/|\Z))"
        r'|(?P<broken>"(?:.*\\\n)*+.*+|\S)|\s|\Z)'
    )


# A list of attributes that needs no second look is one token.
_EXACT = _lexicon(rf"(?<!\\){_STRING}", _HTML, _PLAIN_LIST)
# In a file with faults, a string that runs over lines and ends in an odd place has lost its quote.
_WARY = _lexicon(rf"(?<!\\)(?:{_ONE_LINE_STRING}|{_STRING}{_END_OF_VALUE})", rf"{_HTML}(?<!->)")


@dataclass(slots=True, eq=False)
class Id:
    """A name or a value, without its quotes or its outer angle brackets. A node's name may have a port."""

    text: str
    start: int
    end: int
    port: Id | None = None


class Tokens(NamedTuple):
    """`symbols` are what the grammar knows them by: a mark, a keyword in lower case, `id`, `list` or `broken`.

    That list ends in two "". Offsets are kept in arrays, since a match for each would outweigh the whole graph.
    """

    symbols: list[str]
    starts: array[int]
    ends: array[int]
    comments: list[tuple[int, int]]


def scan(source: Source, *, wary: bool) -> Tokens:
    """wary: the file has faults, so each token stands alone, and a string may have lost its quote."""
    symbols, starts, ends, comments = tokens = Tokens([], array("q"), array("q"), [])
    text, depth = source.text, 0
    for token in (_WARY if wary else _EXACT).finditer(text):
        if (symbol := token.lastgroup) is None:
            continue
        start, end = token.span(symbol)
        if symbol == "word":
            symbol = word if (word := text[start:end].lower()) in KEYWORDS else "id"
        elif symbol == "mark":
            symbol = text[start:end]
            if symbol == "{":
                # Checked here too, so that a refusal does not wait for the rest of the text.
                source.check_depth(depth := depth + 1)
            elif symbol == "}":
                depth -= 1
        elif symbol == "comment":
            comments.append((start, end))
            continue
        symbols.append(symbol)
        starts.append(start)
        ends.append(end)
    symbols += "", ""
    return tokens


def unquoted(written: str) -> str:
    """Only a quote and a line break are unescaped: other escapes are for the layout engine."""
    if '\\"' not in written and "\\\n" not in written:
        return written[1:-1]
    return _ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[0], escape[0]), written[1:-1])
