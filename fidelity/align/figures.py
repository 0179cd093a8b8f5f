"""The numbers in a text, with their signs and units.

Digits and symbols are known in any language, and number words in English. They bear only on a change's
severity: never on whether there is one, nor on its weight.
"""

from __future__ import annotations

import re

from fidelity.align.typography import plain_words

_DIGIT = re.compile(r"\d")
_SCALES = ("hundred", "thousand", "million", "billion", "trillion")
_UNIT = r"(?:per ?cent(?:age)?|basis points?|bps|[bm]n|cents?|dollars?|euros?)\b"
_SPELT = r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}(?:teen|ty))"
# As words of their own: a sign before a number, a unit after one, and a number that is spelt out before a unit.
_MEASURE = re.compile(
    r"(?i)(?<!\S)([−±$€£¥₹]|minus|negative) (?=\S?\d)"
    rf"|(?:(?<=\d)|(?<=illion)) ([%‰$€£]|{_UNIT})"
    rf"|\b((?:[a-z]{{3,5}}ty-)?{_SPELT}) (?={_UNIT}|{'|'.join(_SCALES)})"
)
# What follows the space in each of those, which is much quicker to look for.
_NEAR_MEASURE = re.compile(rf"(?i) (?:\S?\d|[%‰$€£]|{_UNIT}|{'|'.join(_SCALES)})")


def has_figure(text: str) -> bool:
    return _DIGIT.search(text) is not None or any(map(text.lower().__contains__, _SCALES))


def figures_in(text: str) -> list[str]:
    if not has_figure(text):
        return []
    return [word.rstrip(".,;:!?\"'").lstrip("\"'") for word in plain_words(text) if has_figure(word)]


def changes_unit(before: str, after: str) -> bool:
    """Whether two stretches of prose give a number different signs or units, as `8 percent` and `8` do."""
    return _units(before) != _units(after)


def _units(text: str) -> list[str]:
    if not _NEAR_MEASURE.search(text):
        return []
    return [unit.lower() for match in _MEASURE.finditer(text) for unit in match.groups() if unit]
