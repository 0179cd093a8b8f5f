"""Numbers as people write them: `1,200.50`, `1.200,5`, `(12)`, `15%`, `€ 3,50`, `1½`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple
from unicodedata import normalize

from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Kind, Point, Value, canonical_number


class Numeral(NamedTuple):
    """A number in its canonical spelling, and its currency sign if it has one."""

    value: str
    currency: str = ""


_CURRENCY = r"(?:[A-Z]{0,2}\$|[£¥€₹₩₽₺₪])"
_GAP = "[ \u00a0\u202f]?"
_PLAIN = compiled(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?")
_THOUSANDS = compiled(r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})++(?:\.[0-9]++)?")
_WRITTEN = compiled(
    rf"(?P<open>\()?(?P<sign>[-+−])?(?:(?P<before>{_CURRENCY}){_GAP}(?P<inner>[-−(])?)?"
    r"(?P<digits>[.,]?[0-9]++(?:[.,'’ \u00a0\u202f][0-9]++)*+)(?P<exponent>[eE][-+]?[0-9]{1,9})?"
    rf"(?:{_GAP}(?P<after>%|{_CURRENCY}))?(?P<close>[-)])?"
)
# The last group has three digits; in India those before it have two.
_GROUPED = r"[1-9][0-9]{{0,2}}(?P<gap>[{gaps}'’ \u00a0\u202f])(?:(?:[0-9]{{3}}(?P=gap))*+{indian})[0-9]{{3}}"
_DIGITS = {
    mark: compiled(
        rf"(?P<whole>0|[1-9][0-9]*+|{_GROUPED.format(gaps=gap, indian=indian)}|)(?:[{mark}](?P<fraction>[0-9]++))?"
    )
    for mark, gap, indian in ((".", ",", "|(?:[0-9]{2},)++"), (",", ".", ""))
}
_NOT_DIGIT = compiled(r"[^0-9]")
_AROUND = r"[^\w\n.,]{0,4}"
_DOUBTFUL = compiled(rf"^{_AROUND}[1-9][0-9]{{0,2}}[.,][0-9]{{3}}{_AROUND}$", re.MULTILINE)
_THREE_DECIMALS = {mark: compiled(rf"\{mark}[0-9]{{3}}(?![0-9])") for mark in ".,"}
_TELLING = {
    mark: compiled(
        rf"^{_AROUND}(?:(?:[0-9]++[{gap}])*+[0-9]++[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}}+)"
        rf"|(?:0|[0-9]{{4,}}+|[0-9]{{1,3}}(?:[{gap} \u00a0\u202f][0-9]{{3}})++)[{mark}][0-9]{{3}}"
        rf"|[1-9][0-9]{{0,2}}(?:[{gap}][0-9]{{3}}){{2,}}+){_AROUND}$"
    )
    for mark, gap in ((".", ","), (",", "."))
}
_AS_ONES = str.maketrans("23456789", "11111111")
# A plus before this many digits makes a telephone number.
_TELEPHONE = 8

_VULGAR = "[¼-¾⅐-⅞]"
_FRACTION = rf"(?:{_VULGAR}|[1-9][0-9]?[/⁄][1-9][0-9]?(?![0-9/]))"
#: A pattern for what is measured out: `2`, `0.5`, `1,5`, `1/2`, `1 1/2`, `1½`.
AMOUNT = (
    rf"(?:(?:[0-9]{{1,3}}(?:[ \u00a0-]|(?={_VULGAR})))?{_FRACTION}"
    r"|[0-9]{1,15}+(?:[.,][0-9]{1,15}+){0,4}+|\.[0-9]{1,15}+)"
)
_BEFORE_VULGAR = compiled(f"(?<=[0-9])(?={_VULGAR})")
_MIXED = compiled(r"(?:([0-9]+)[ -]+)?([0-9]+)[/⁄]([0-9]+)")
_POINT_OR_THOUSANDS = compiled(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_IN_DOUBT = compiled(rf"(?<!\S)(?:{_POINT_OR_THOUSANDS.pattern}(?!\S)|0[0-9])")
_FINEST = 16
# Scaling a recipe gives `3/2` or `9/4`. Over other numbers, as in `24/7`, more than a whole is no fraction.
_EVERYDAY = (2, 3, 4, 8)


def read_numeral(text: str, decimal_mark: str = ".") -> Numeral | None:
    """The number, or None if the text is none. With a leading zero, as `007`, it is a code and no number.

    The decimal mark decides only what could be read both ways, as `1,234`.
    """
    if decimal_mark == "." and _PLAIN.fullmatch(text):
        return Numeral(canonical_number(text) or text)
    if decimal_mark == "." and _THOUSANDS.fullmatch(text):
        return Numeral(canonical_number(text.replace(",", "")) or text)
    match = _WRITTEN.fullmatch(text)
    if match is None:
        return None
    opened, sign, before, inner, digits, exponent, after, closed = match.groups("")
    signs = opened + sign + inner + closed
    if signs not in ("", "+", "-", "−", "()") or (before and after):
        return None
    parts = _DIGITS[decimal_mark].fullmatch(digits) or _DIGITS["," if decimal_mark == "." else "."].fullmatch(digits)
    if parts is None:
        return None
    whole, fraction = _NOT_DIGIT.sub("", parts["whole"]), parts["fraction"] or ""
    if sign == "+" and not fraction and len(whole) >= _TELEPHONE:
        return None
    power = int(exponent[1:] or 0) - 2 * (after == "%")
    value = canonical_number(f"{'' if signs in ('', '+') else '-'}{whole}.{fraction}e{power}")
    return Numeral(value, before or after.strip("%")) if value else None


def read_amount(text: str) -> str:
    """One spelling for an `AMOUNT`: a decimal, or else a fraction such as `1 1/3`. What is in doubt stays as written.

    That is `1.000`, which may be a thousand, and `45/50` or `2/4`, which may be a choice of two numbers.
    """
    if text.isascii() and text.isdigit():
        return text
    if _PLAIN.fullmatch(text):
        return text if _POINT_OR_THOUSANDS.fullmatch(text) else canonical_number(text) or text
    mixed = _MIXED.fullmatch(normalize("NFKC", _BEFORE_VULGAR.sub(" ", text)))
    if mixed is None:
        numeral = read_numeral(text)
        return numeral.value if numeral else text
    whole, above, below = map(int, mixed.groups("0"))
    if not whole and below in _EVERYDAY:
        whole, above = divmod(above, below)
    if not 0 < above < below <= _FINEST or Fraction(above, below).denominator != below:
        return text
    if 10_000 % below:
        return f"{whole} {above}/{below}" if whole else f"{above}/{below}"
    return canonical_number(f"{whole}.{above * 10_000 // below:04}") or text


def measured(
    kind: Kind, shown: str, meaning: str, start: int = NOWHERE, end: int = NOWHERE, name: str | None = None
) -> Value:
    """A value whose meaning is numbers and units, with spaces between. The tolerances apply to numbers not in doubt."""
    is_sure = not _IN_DOUBT.search(meaning)
    return (Point if is_sure else Value)(kind, shown, start, end, name, meaning)


def needs_decimal_mark(lines: str) -> bool:
    """Whether any line is a number such as `1,234`, whose mark may part decimals or thousands."""
    # These begin with a literal, and so rule out most columns much sooner.
    return any(each.search(lines) for each in _THREE_DECIMALS.values()) and _DOUBTFUL.search(lines) is not None


def count_decimal_marks(columns: Iterable[str]) -> tuple[int, int]:
    """How many lines of the texts are numbers that show the decimal mark to be a point, and a comma."""
    # Which digits they are is no matter, so the many lines come to few shapes.
    shapes = Counter("\n".join(columns).translate(_AS_ONES).split("\n"))
    points, commas = (sum(map(shapes.__getitem__, filter(_TELLING[mark].match, shapes))) for mark in ".,")
    return points, commas
