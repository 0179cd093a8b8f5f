"""Text as the smallest things that a rule can name: figures, words and signs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fidelity.syntax.numerals import read_numeral
from fidelity.tree.words import word_pattern

CURRENCIES = frozenset("$£¥€₹₩₽₺₪")

_BLANKS = "\t\n\v\f\r\x1c\x1d\x1e\x1f "
# After a word or a figure, a dash is a hyphen.
_PIECE = re.compile(
    rf"(?:(?<![\w)%])(?P<sign>[-−])(?P<currency>[{''.join(CURRENCIES)}])?|(?<![\w.]))"
    r"(?P<digits>[0-9]++(?:[.,'’\u00a0\u202f][0-9]++)*+|\.[0-9]++)"
    r"|\w+|."
)
_POINT_OR_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_BARE_DECIMAL = re.compile(r"[0-9]+\.[0-9]+")
_COMMA = re.compile("(,)")


class Token(NamedTuple):
    #: The white space before it.
    space: str
    text: str
    #: What it means: the same for `1,200.00` and `1200`.
    key: str


def spaced_words(text: str) -> Iterator[str]:
    """The words of a text, each with the white space before it."""
    done = 0
    for word in word_pattern(text).finditer(text):
        yield text[done : word.end()]
        done = word.end()


def tokens_of(words: Iterable[str], *, exact: bool) -> tuple[list[Token], list[int]]:
    """The tokens, with an empty one at their end, and the index of each word's first.

    `exact` is for strings and identifiers, where `1.10` may be a version, and so is not `1.1`.
    """
    tokens: list[Token] = []
    firsts = []
    space = ""
    for word in words:
        firsts.append(len(tokens))
        ink = word.lstrip(_BLANKS)
        space += word[: len(word) - len(ink)]
        for piece in _PIECE.finditer(ink):
            literal = exact and not (piece["currency"] or (tokens and tokens[-1].key in CURRENCIES))
            for text, key in _figure(piece, literal) if piece["digits"] else [(piece[0], piece[0])]:
                tokens.append(Token(space, text, key))
                space = ""
    firsts.append(len(tokens))
    return [*tokens, Token(space, "", "")], firsts


def keys_of(text: str, *, exact: bool) -> list[str]:
    return [token.key for token in tokens_of(spaced_words(text), exact=exact)[0][:-1]]


def _figure(piece: re.Match[str], literal: bool) -> Iterator[tuple[str, str]]:
    sign, currency, digits = piece.groups("")
    if currency:
        yield sign + currency, currency
    written, minus = "" if currency else sign, "-" * bool(sign)
    if numeral := read_numeral(digits):
        in_doubt = _POINT_OR_THOUSANDS.fullmatch(digits) or (literal and _BARE_DECIMAL.fullmatch(digits))
        yield written + digits, minus + (digits if in_doubt else numeral.value)
        return
    # No number, but perhaps a list of them.
    for part in _COMMA.split(digits):
        yield written + part, minus + part
        written = minus = ""
