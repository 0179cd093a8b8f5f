"""The header's `Plural-Forms`: how many forms a message has, and which numbers choose each."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import Cursor, UnreadableError

_COUNT = compiled(r"nplurals=\s*+([0-9]{1,9}+)")
_FORMULA = compiled(r"\bplural=([^;]*+)")
_RANGE = compiled(r"range:([0-9]{1,9})\.\.([0-9]{1,9})")
_TOKEN = compiled(r"(?P<number>[0-9]{1,20}+)|[=!<>]=|&&|\|\||\S")
_WORD = 2**64
#: Each operator's precedence and function. Dividing by zero may be in a branch that is not taken, so it gives 0.
_OPERATORS: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda left, right: bool(left or right)),
    "&&": (2, lambda left, right: bool(left and right)),
    "==": (3, operator.eq),
    "!=": (3, operator.ne),
    "<": (4, operator.lt),
    ">": (4, operator.gt),
    "<=": (4, operator.le),
    ">=": (4, operator.ge),
    "+": (5, lambda left, right: (left + right) % _WORD),
    "-": (5, lambda left, right: (left - right) % _WORD),
    "*": (6, lambda left, right: left * right % _WORD),
    "/": (6, lambda left, right: right and left // right),
    "%": (6, lambda left, right: right and left % right),
}
# The longest real formulas have about 200 tokens, and nest 6 deep.
_MOST_TOKENS = 400
# Past 100 the rules repeat with the last two digits, and by 124 every form that recurs has done so.
_NUMBERS = range(125)


class PluralForms:
    def __init__(self, field: str) -> None:
        count, formula = _COUNT.search(field), _FORMULA.search(field)
        self.count = int(count[1]) if count else None
        self.formula = formula[1] if formula else ""

    def fault(self) -> str | None:
        """Why a plural form cannot be chosen."""
        if self.count is None or not self.formula:
            return "there are plural translations, but the header gives no nplurals= and plural="
        if not self._chosen:
            return "the plural formula cannot be read"
        if (highest := max(self._chosen)) >= self.count:
            return f"nplurals is {self.count}, but the formula chooses form {highest:d}"
        return None

    def is_frequent(self, form: int, flags: Iterable[str]) -> bool:
        """Whether the form serves many numbers. One that does not may spell its number out: "one file"."""
        if not self.formula:
            return form == 1  # as in gettext's default, `n != 1`
        for flag in flags:
            if bounds := _RANGE.fullmatch(flag):
                low, high = int(bounds[1]), int(bounds[2])
                if high < len(self._chosen) and self._chosen[low : high + 1].count(form) <= 1:
                    return False
        return form in self._frequent

    @cached_property
    def _frequent(self) -> set[int]:
        return {form for form, count in Counter(self._chosen).items() if count >= 5} | {*self._chosen[100:]}

    @cached_property
    def _chosen(self) -> list[int]:
        """The form for each of the numbers, or nothing if the formula is wrong."""
        cursor = Cursor(list(_TOKEN.finditer(self.formula)))
        try:
            chosen = _choice(cursor) if len(cursor.tokens) <= _MOST_TOKENS else []
        except (UnreadableError, RecursionError):
            return []
        return [] if cursor.peek() else chosen


def _choice(cursor: Cursor) -> list[int]:
    """The values of an expression of C, for all the numbers at once."""
    tests = _binary(cursor, 1)
    if not cursor.accept("?"):
        return tests
    firsts = _choice(cursor)
    cursor.expect(":")
    return [first if test else second for test, first, second in zip(tests, firsts, _choice(cursor), strict=True)]


def _binary(cursor: Cursor, least: int) -> list[int]:
    values = _operand(cursor)
    while cursor.peek() in _OPERATORS and _OPERATORS[cursor.peek()][0] >= least:
        precedence, function = _OPERATORS[cursor.take()[0]]
        values = list(map(function, values, _binary(cursor, precedence + 1)))
    return values


def _operand(cursor: Cursor) -> list[int]:
    if cursor.accept("n"):
        return list(_NUMBERS)
    if cursor.accept("!"):
        return [not value for value in _operand(cursor)]
    if cursor.accept("("):
        values = _choice(cursor)
        cursor.expect(")")
        return values
    return [int(cursor.take("a number", ("number",))[0])] * len(_NUMBERS)
