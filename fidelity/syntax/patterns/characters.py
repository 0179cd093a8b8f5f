"""The classes of characters in a pattern, as native/syntax/programs.c reads them."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable
from functools import cache
from sys import maxunicode
from typing import Any, NamedTuple

#: A set of characters as bits. Those below 256 have one each, and the next stands for any of the others.
Bits = int

_NARROW = (1 << 256) - 1
WIDE = 1 << 256
EVERY = _NARROW | WIDE

_CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}
_LOWER_CASE = (1 << 26) - 1 << ord("a")
_CASE_DISTANCE = ord("a") - ord("A")
#: The letters beyond ASCII that `re.IGNORECASE` takes for one within it.
_WIDE_CASES = {0x130: "i", 0x131: "i", 0x17F: "s", 0x212A: "k"}
_DIGITS_AS_BYTES = bytes.maketrans(b"01", b"\0\1")


class UntranslatableError(Exception):
    """The pattern is left to `re`."""


class Characters(NamedTuple):
    """`narrow` has those below 256. Any other is in if one of the `categories` or `ranges` has it, unless negated."""

    narrow: Bits
    is_negated: bool = False
    categories: int = 0
    ranges: tuple[int, ...] = ()

    @property
    def bits(self) -> Bits:
        return self.narrow | WIDE if self.is_negated or self.categories or self.ranges else self.narrow


def of_bits(bits: Bits) -> Characters:
    return Characters(bits & _NARROW, is_negated=bits >= WIDE)


@cache
def packed(characters: Characters) -> bytes:
    narrow, is_negated, categories, ranges = characters
    others = narrow ^ _NARROW
    only_other = others.bit_length() - 1 if others.bit_count() == 1 else -1
    table = f"{narrow:0256b}"[::-1].encode().translate(_DIGITS_AS_BYTES)
    return table + array("i", (only_other, is_negated, categories, *ranges)).tobytes()


@cache
def characters_of(items: Iterable[tuple[Any, Any]], flags: int) -> Characters:
    """For the items between a pattern's square brackets, as `re` parses them."""
    narrow = listed = categories = 0
    is_negated = False
    ranges: list[int] = []
    for operation, value in items:
        if operation.name == "NEGATE":
            is_negated = True
        elif operation.name == "CATEGORY":
            name = value.name.removeprefix("CATEGORY_")
            narrow |= _category(name, flags & re.ASCII)
            if not flags & re.ASCII:
                categories |= 1 << list(_CATEGORIES).index(name)
            elif name.startswith("NOT_"):
                ranges += 256, maxunicode
        else:
            first, last = value if operation.name == "RANGE" else (value, value)
            if last >= 128 and flags & re.IGNORECASE:
                raise UntranslatableError
            listed |= (2 << min(last, 255)) - (1 << min(first, 256))
            ranges += (first, last) if last >= 256 else ()
    if flags & re.IGNORECASE:
        letters = (listed | listed << _CASE_DISTANCE) & _LOWER_CASE
        listed |= letters | letters >> _CASE_DISTANCE
        for code, letter in () if flags & re.ASCII else _WIDE_CASES.items():
            ranges += (code, code) if letters >> ord(letter) & 1 else ()
    narrow |= listed
    return Characters(narrow ^ _NARROW if is_negated else narrow, is_negated, categories, tuple(ranges))


@cache
def _category(name: str, flags: int) -> Bits:
    members = re.findall(_CATEGORIES[name], bytes(range(256)).decode("latin-1"), flags)
    return sum(1 << ord(member) for member in members)
