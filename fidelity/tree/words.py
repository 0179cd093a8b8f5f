"""What a word is."""

from __future__ import annotations

import re
from functools import cache

from fidelity.tree.twins import twinned

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han, with their punctuation: each character is a word.
_UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff01-\uff0f\uff1a-\uff20\uff5b-\uff9f\U00020000-\U0003ffff"
)
# A no-break space stays inside its word, so that it differs from a plain one.
_BLANKS = r"\t-\r\x1c- "
_ASCII_WORD = re.compile(rf"[^{_BLANKS}]+")
_WIDE = re.compile(r"[^\x00-\u0dff\u1e00-\u2fff]")
# Those, and the spaces that stay inside a word. Where there is none, `str.split` finds the words.
_UNUSUAL = re.compile(r"[^\x00-\x84\x86-\x9f\xa1-\u0dff\u1e00-\u1fff\u200b-\u2027\u2030-\u205e\u2060-\u2fff]")


@cache
def _wide_word() -> re.Pattern[str]:
    """Compiled on demand, since its large classes take milliseconds."""
    return re.compile(rf"[{_UNSPACED}]|[^{_BLANKS}{_UNSPACED}]+")


def word_pattern(text: str) -> re.Pattern[str]:
    """The pattern that finds the words of this text."""
    return _ASCII_WORD if text.isascii() or not _WIDE.search(text) else _wide_word()


@twinned
def words_of(text: str) -> list[str]:
    return text.split() if text.isascii() or not _UNUSUAL.search(text) else word_pattern(text).findall(text)


@twinned
def folded(text: str) -> str:
    """The text with each run of white space as one space."""
    return " ".join(text.split() if text.isascii() or not _UNUSUAL.search(text) else _ASCII_WORD.findall(text))
