"""Amounts and dates, and exact arithmetic on them."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from typing import NamedTuple

from fidelity.domains.accounting.kinds import AMOUNT, COMMODITY
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Inherited, Number, Value, canonical_number


def _context(digits: int) -> Context:
    return Context(digits, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, capitals=1, clamp=0, flags=[], traps=[])


#: Operators on decimals round as the caller's context says, so all arithmetic goes through these.
EXACT = _context(MAX_PREC)
#: For a quotient that never ends. Beancount keeps as many digits.
ROUNDED = _context(28)
ZERO = Decimal(0)

#: The most characters in a number or an expression, which bounds the cost of arithmetic.
LONGEST = 400

_NUMBER = compiled(r"([0-9.,]+)([eE][-+]?[0-9]+)?")
_SPACING = str.maketrans("", "", " \u00a0\u202f'")
_DATE_SEPARATOR = compiled("[-/.]")


class UnreadableError(Exception):
    """A line is not in the format's syntax. The message is that of the problem."""


class Amount(NamedTuple):
    """quantity: None where it cannot be worked out. places: the decimal places that were written."""

    quantity: Decimal | None
    places: int
    number: Value
    commodity: Value


#: Reads the digits and marks of a number, given its commodity.
NumberReader = Callable[[str, str], Decimal]


def canonical(quantity: Decimal) -> str:
    return canonical_number(EXACT.to_sci_string(quantity)) or ""


def negated(number: str) -> str:
    """The opposite of a number in canonical form."""
    return number[1:] if number[0] == "-" else number if number == "0" else f"-{number}"


def places_of(quantity: Decimal) -> int:
    return max(-int(quantity.as_tuple().exponent), 0)


def spelled(quantity: Decimal, commodity: str) -> str:
    """An amount that is written nowhere, as a report shows it."""
    if len(commodity) == 1 and not commodity.isalpha():
        return f"{commodity}{quantity:f}"
    return f"{quantity:f} {commodity}".rstrip()


def commodity_node(name: str) -> Value:
    """A bare number has a commodity too, of no weight, so that losing a `$` is one change."""
    return Value(COMMODITY, name) if name else Inherited(Value(COMMODITY, ""), (0, 0))


def amount_of(shown: str, quantity: Decimal, commodity: Value, places: int | None = None) -> Amount:
    number = Number(AMOUNT, shown, meaning=canonical(quantity))
    return Amount(quantity, places_of(quantity) if places is None else places, number, commodity)


def amount_as_written(shown: str, number: str, commodity: Value) -> Amount:
    """As `amount_of`, for a number such as `-12.50`, whose spelling gives its places and its meaning."""
    node = Number(AMOUNT, shown, NOWHERE, NOWHERE, None, canonical_number(number))
    return Amount(Decimal(number), len(number.partition(".")[2]), node, commodity)


def opaque_amount(shown: str) -> Amount:
    """An expression with variables or functions, which is compared as written."""
    return Amount(None, 0, Value(AMOUNT, shown, meaning="".join(shown.split())), commodity_node(""))


def read_number(text: str, decimal_mark: str) -> Decimal:
    """The number, in which the mark that is not `decimal_mark` groups digits."""
    if decimal_mark == "." and len(text) <= LONGEST and text.replace(".", "", 1).isdigit():
        return Decimal(text)
    match = _NUMBER.fullmatch(text.translate(_SPACING)) if len(text) <= LONGEST else None
    if match:
        whole, _, fraction = match[1].partition(decimal_mark)
        whole = whole.replace("," if decimal_mark == "." else ".", "")
        if (whole + fraction).isdigit() and (not fraction or fraction.isdigit()):
            return Decimal(f"{whole}.{fraction}{match[2] or ''}")
    raise UnreadableError("not a number")


def read_grouped_number(text: str, decimal_mark: str = ".") -> Decimal:
    """As `read_number`, for the readers that want three digits in the last group."""
    _, mark, group = text.partition(decimal_mark)[0].rpartition("," if decimal_mark == "." else ".")
    if mark and len(group) != 3:
        raise UnreadableError("a thousands mark is out of place")
    return read_number(text, decimal_mark)


def iso_date(text: str) -> str:
    """`2024/3/2` as `2024-03-02`, and `3/2` as `03-02`."""
    try:
        if len(text) == len("2024-03-02") and text[4] == text[7] and text[0] != "0":
            # Most dates are in this form already, but for their separator.
            padded = text.replace(text[4], "-")
            date.fromisoformat(padded)
            return padded
        parts = _DATE_SEPARATOR.split(text)
        if len(parts) == 2:
            return date(2000, int(parts[0]), int(parts[1])).isoformat()[5:]
        year, month, day = parts
        # Python has no year 0, which hledger's users give to prices that always hold.
        return year + date(int(year) or 2000, int(month), int(day)).isoformat()[4:]
    except ValueError:
        raise UnreadableError(f"there is no date {text}") from None
