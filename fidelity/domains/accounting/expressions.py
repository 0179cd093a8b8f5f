"""Work out an amount that is written as arithmetic. Importing lark waits for the first one."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from fidelity.domains.accounting.amounts import EXACT, LONGEST, ROUNDED, NumberReader, UnreadableError, places_of
from fidelity.syntax.grammars import grammar


class Result(NamedTuple):
    quantity: Decimal
    commodity: str
    places: int


_Term = tuple[Fraction, str]


def evaluate(text: str, read_number: NumberReader) -> Result | None:
    """The expression's value, or None if it is more than arithmetic on one commodity."""
    from lark import LarkError

    if len(text) > LONGEST:
        return None
    try:
        tree = grammar("amount").parse(text)
    except LarkError:
        return None
    terms: dict[int, _Term] = {}
    places = 0
    for node in tree.iter_subtrees():
        term: _Term | None
        if node.data in ("amount", "negative_amount"):
            tokens = {getattr(token, "type", ""): str(token) for token in node.children}
            commodity = tokens.get("COMMODITY", "").strip('"')
            number = read_number(tokens["NUMBER"], commodity)
            places = max(places, places_of(number))
            term = Fraction(number) * (1 if node.data == "amount" else -1), commodity
        else:
            term = _apply(node.data, *(terms[id(child)] for child in node.children))
        if term is None:
            return None
        terms[id(node)] = term
    value, commodity = terms[id(tree)]
    return Result(_as_decimal(value), commodity, places)


def _apply(operation: str, left: _Term, right: _Term | None = None) -> _Term | None:
    if right is None:
        return -left[0], left[1]
    if left[1] and right[1] and left[1] != right[1]:
        return None
    commodity = left[1] or right[1]
    if operation == "add":
        return left[0] + right[0], commodity
    if operation == "subtract":
        return left[0] - right[0], commodity
    if operation == "multiply":
        return left[0] * right[0], commodity
    if not right[0]:
        raise UnreadableError("division by zero")
    return left[0] / right[0], commodity


def _as_decimal(value: Fraction) -> Decimal:
    ends = pow(10, value.denominator.bit_length(), value.denominator) == 0
    if not ends:
        return ROUNDED.divide(value.numerator, value.denominator)
    places = 0
    while value.denominator > 1:
        value, places = value * 10, places + 1
    return EXACT.scaleb(value.numerator, -places)
