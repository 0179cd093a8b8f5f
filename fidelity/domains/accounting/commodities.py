"""A journal's price and commodity directives."""

from __future__ import annotations

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.amounts import UnreadableError
from fidelity.domains.accounting.remarks import JOURNAL_DATE
from fidelity.domains.accounting.scope import SYMBOL, Scope, evident_mark, symbol_and_digits, whole_amount
from fidelity.domains.accounting.transactions import amount_at
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Group, Node, Text, Value

_PRICE = compiled(
    rf"({JOURNAL_DATE})[ \t]++(?:([0-9]{{1,2}}:[0-9]{{2}}(?::[0-9]{{2}})?)([-+][0-9]{{4}})?[ \t]++)?({SYMBOL})[ \t]*+"
)
_P = Value(kinds.KEYWORD, "P", meaning="price")
_COMMODITY = Value(kinds.KEYWORD, "commodity")


def price_fields(scope: Scope, argument: str) -> list[Node]:
    """The date, the commodity and the price that follow a `P`, and the time unless it is midnight."""
    match = _PRICE.match(argument)
    if match is None:
        raise UnreadableError("a price needs a date, a commodity and an amount")
    date, time, zone, symbol = match.groups("")
    if (amount := scope.amounts.get(argument[match.end() :])) is None:
        amount, end = amount_at(scope, argument, match.end())
        if end < len(argument):
            raise UnreadableError("cannot read the amount")
    price = Group(kinds.PRICE, (amount.number, amount.commodity), title="")
    fields = [scope.date(kinds.DATE, date), scope.leaves.commodity(symbol), price]
    if time and (meaning := ":".join(part.zfill(2) for part in f"{time}:0".split(":")[:3]) + zone) != "00:00:00":
        fields.append(Value(kinds.FIELD, time + zone, name="time", meaning=meaning))
    return fields


def plain_price(scope: Scope, start: int, end: int) -> Node:
    """A price on one line with no comment."""
    scope.doubtful = ""
    fields = price_fields(scope, scope.source.text[start + 1 : end].strip())
    node = Group(kinds.DIRECTIVE, (_P, *fields), start, end, key=f"P {fields[0].meaning} {fields[1].meaning}".rstrip())
    scope.note_doubt(node)
    return node


def plain_commodity(scope: Scope, start: int, end: int) -> Node:
    """A commodity that is declared by a sample amount, on one line with no comment."""
    sample = whole_amount(scope.source.text[start + len("commodity") : end])
    commodity = scope.leaves.commodity(symbol_and_digits(sample)[0])
    children = _COMMODITY, commodity, Text(kinds.STYLE, sample[0], start, end, "format")
    return Group(kinds.DIRECTIVE, children, start, end, key=f"commodity {commodity.meaning}".rstrip())


def declare_mark(scope: Scope, sample: Match) -> str:
    """Learn a commodity's decimal mark from a sample amount, and return its symbol."""
    symbol, digits = symbol_and_digits(sample)
    mark = evident_mark(digits) or ("." if "." in digits else "," if "," in digits else None)
    grouped = scope.dialect == "ledger" and digits[-4:-3] == "," and "." not in digits
    if mark and not grouped:
        scope.declare_mark(symbol, mark)
    return symbol
