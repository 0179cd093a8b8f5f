"""Text as the smallest things that a rule can name: figures, words and signs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from fidelity.syntax.numerals import read_numeral
from fidelity.tree.words import word_pattern

CURRENCIES = frozenset("$£¥€₹₩₽₺₪")
_UNITS = CURRENCIES | {"%"}

_BLANKS = "\t\n\v\f\r\x1c\x1d\x1e\x1f "
# After a word or a figure, a dash is a hyphen.
_PIECE = re.compile(
    rf"(?:(?<![\w)%])(?P<sign>[-−])(?P<currency>[{''.join(CURRENCIES)}])?|(?<![\w.]))"
    r"(?P<digits>[0-9]++(?:[.,'’\u00a0\u202f][0-9]++)*+|\.[0-9]++)"
    r"|\w+|\\[%$&#]|."
)
_POINT_OR_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_BARE_DECIMAL = re.compile(r"[0-9]+\.[0-9]+")
_COMMA = re.compile("(,)")
# Prose has signs that nobody types in a rule: a word processor's quotes, and LaTeX's escapes.
_AS_TYPED = {"‘": "'", "’": "'", "“": '"', "”": '"'} | {"\\" + sign: sign for sign in "%$&#"}


class Token(NamedTuple):
    #: What counts of the white space before it: in prose, only that a word begins.
    gap: str
    text: str
    #: What it means: the same for `1,200.00` and `1200`.
    key: str
    #: That white space as it is written.
    space: str


def spaced_words(text: str) -> Iterator[str]:
    """The words of a text, each with the white space before it, and then any at its end."""
    done = 0
    for word in word_pattern(text).finditer(text):
        yield text[done : word.end()]
        done = word.end()
    if text[done:]:
        yield text[done:]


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
        gap = space if exact else " "
        for piece in _PIECE.finditer(ink):
            literal = exact and not (piece["currency"] or (tokens and tokens[-1].key in CURRENCIES))
            for text, key in _figure(piece, literal) if piece["digits"] else [(piece[0], _key(piece[0], exact))]:
                tokens.append(Token(gap, text, key, space))
                gap = space = ""
    firsts.append(len(tokens))
    return [*tokens, Token(space if exact else "", "", "", space)], firsts


def tokenized(text: str, *, exact: bool) -> list[Token]:
    return tokens_of(spaced_words(text), exact=exact)[0][:-1]


def keys_of(tokens: Iterable[Token]) -> list[str]:
    return [token.key for token in tokens]


def spaced_alike(first: Sequence[Token], second: Sequence[Token]) -> bool:
    """Of as many tokens: `rm /tmp` is not `rm / tmp`."""
    return all(a.gap == b.gap for a, b in zip(first[1:], second[1:], strict=True))


def is_figure(tokens: Sequence[Token]) -> bool:
    """Whether they are one number, with or without its sign, as `$4.5` and `12%` are."""
    return [key[-1].isdigit() and not key[0].isalpha() for key in keys_of(tokens) if key not in _UNITS] == [True]


def _key(text: str, exact: bool) -> str:
    if exact:
        return text
    return normalize("NFKC", text) if text.isdecimal() else _AS_TYPED.get(text, text)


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
