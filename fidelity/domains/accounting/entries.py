"""A transaction as either syntax gives it: balance it, fill in what is elided, and make its node."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

from fidelity.domains.accounting.amounts import EXACT, ROUNDED, ZERO, Amount, canonical, negated, spelled
from fidelity.domains.accounting.kinds import AMOUNT, COMMODITY, POSTING, RULE, TRANSACTION, VIRTUAL
from fidelity.domains.accounting.records import postings_of
from fidelity.domains.accounting.remarks import with_comments_joined
from fidelity.tree import Extent, Group, Inherited, Kind, Node, Number, Source, Value

Dialect = Literal["ledger", "hledger", "beancount"]
Sums = dict[str, Decimal]

UNBALANCED = "unbalanced-transaction"

# The precision of a commodity that a transaction names in prices only.
_CENTS = 2
_VIRTUAL = {"(": Value(VIRTUAL, "(unbalanced)"), "[": Value(VIRTUAL, "[balanced]")}
_UNKNOWN = Value(AMOUNT, "unknown"), Value(COMMODITY, "unknown")


class Rate(NamedTuple):
    """A price or a cost, for each unit or for all of them."""

    amount: Amount
    total: bool


@dataclass(slots=True)
class Posting:
    """bracket: `(` or `[` for a virtual posting. rate: what the amount counts as when balancing.

    unknown: what it counts as cannot be told. assigned: its amount follows from a balance assertion.
    """

    account: Value
    start: int
    end: int
    details: list[Node]
    amount: Amount | None = None
    bracket: str = ""
    rate: Rate | None = None
    unknown: bool = False
    assigned: bool = False


@dataclass(slots=True)
class Entry:
    """damaged: one of its lines could not be read."""

    kind: Kind
    start: int
    end: int
    title: str
    details: list[Node]
    postings: list[Posting] = field(default_factory=list)
    damaged: bool = False


class Unsettled(Group):
    """A transaction with a balance assignment, whose amount waits for the running balance."""

    __slots__ = ("entry",)

    entry: Entry


def rate_node(kind: Kind, rate: Rate, posting: Posting, details: Sequence[Node] = ()) -> Group:
    """A total is compared by what it comes to for each unit, so `@@ $20` for ten is `@ $2`."""
    number, units = rate.amount.number, posting.amount and posting.amount.quantity
    total = f"{number.shown} in all"
    if rate.total and units and rate.amount.quantity is not None:
        each = canonical(ROUNDED.divide(rate.amount.quantity, units.copy_abs()))
        number = Inherited(Number(AMOUNT, total, meaning=each), (posting.start, posting.end), number.meaning)
    elif rate.total:
        number = Value(AMOUNT, total, meaning=f"{number.meaning} in all")
    return Group(kind, [number, rate.amount.commodity, *details])


def transaction_node(entry: Entry, source: Source, dialect: Dialect) -> Group:
    """The entry's node, with its problem noted."""
    if source.text.count(";", entry.start, entry.end) > 1:
        entry.details = with_comments_joined(entry.details)
        for posting in entry.postings:
            posting.details = with_comments_joined(posting.details)
    if plain := _plain_children(entry):
        return Group(entry.kind, plain, entry.start, entry.end, key=entry.title)
    children, fault = _children(entry, dialect, (entry.start, entry.end), {})
    if entry.kind is TRANSACTION and any(posting.assigned for posting in entry.postings):
        unsettled = Unsettled(entry.kind, children, entry.start, entry.end, key=entry.title)
        unsettled.entry = entry
        return unsettled
    node = Group(entry.kind, children, entry.start, entry.end, key=entry.title)
    if fault:
        _note_unbalanced(source, fault, node)
    return node


def settled_node(node: Unsettled, amounts: Mapping[int, Sums], source: Source, dialect: Dialect) -> Group:
    """The transaction, given what its assignments come to by the index of their postings."""
    entry = node.entry
    # Such an amount may follow from any transaction in the file.
    whole_file = -node.shift, len(source.text) - node.shift
    children, fault = _children(entry, dialect, whole_file, amounts)
    settled = Group(entry.kind, children, entry.start, entry.end, key=entry.title).moved(node.shift)
    if fault:
        _note_unbalanced(source, fault, settled)
    return settled


def _note_unbalanced(source: Source, fault: str, node: Group) -> None:
    """The problem is known by the date and the numbers, which stay the same when the books change their syntax."""
    figures = [node.children[0], *(posting.children[1] for posting in postings_of(node))]
    source.problem(UNBALANCED, fault, Group(node.kind, figures, node.start, node.end))


def _plain_children(entry: Entry) -> Sequence[Node] | None:
    """The commonest transaction is worth a short cut: an amount, and its opposite, written or elided."""
    if len(entry.postings) != 2 or entry.damaged or entry.kind is RULE:
        return None
    first, second = entry.postings
    amount, other = first.amount, second.amount
    if amount is None or amount.quantity is None or not _is_plain(first) or second.bracket or second.assigned:
        return None
    owed = EXACT.minus(amount.quantity)
    if other is None:
        origin = entry.start, entry.end
        shown = spelled(owed, amount.commodity.meaning)
        number: Value = Inherited(Number(AMOUNT, shown, meaning=negated(amount.number.meaning)), origin)
        commodity: Value = Inherited(amount.commodity, origin)
    elif other.quantity == owed and other.commodity is amount.commodity and _is_plain(second):
        number, commodity = other.number, other.commodity
    else:
        return None
    return (*entry.details, _posting(first, amount.number, amount.commodity), _posting(second, number, commodity))


def _is_plain(posting: Posting) -> bool:
    return not (posting.bracket or posting.rate or posting.unknown)


def _posting(posting: Posting, number: Value, commodity: Value) -> Group:
    parts = (posting.account, number, commodity, *posting.details)
    return Group(POSTING, parts, posting.start, posting.end, key=posting.account.meaning)


def _children(
    entry: Entry, dialect: Dialect, origin: Extent, assigned: Mapping[int, Sums]
) -> tuple[Sequence[Node], str | None]:
    children = list(entry.details)
    inferred, fault = ({}, None) if entry.kind is RULE else _balance(entry, dialect, assigned)
    for index, posting in enumerate(entry.postings):
        account = posting.account
        details = [_VIRTUAL[posting.bracket], *posting.details] if posting.bracket else posting.details
        if amount := posting.amount:
            parts: tuple[Node, ...] = (account, amount.number, amount.commodity, *details)
            children.append(Group(POSTING, parts, posting.start, posting.end, key=account.meaning))
            continue
        sums = inferred.get(index) or assigned.get(index)
        values = [_amount_nodes(*each) for each in sorted(sums.items())] if sums else [_UNKNOWN]
        for count, (number, commodity) in enumerate(values):
            if count == 1:
                # An amount in several commodities is a posting for each, as it would be written out.
                account, details = Inherited(account, origin), details[: bool(posting.bracket)]
            parts = (account, Inherited(number, origin), Inherited(commodity, origin), *details)
            children.append(Group(POSTING, parts, posting.start, posting.end, key=account.meaning))
    return tuple(children), fault


def _amount_nodes(commodity: str, quantity: Decimal) -> tuple[Value, Value]:
    return Number(AMOUNT, spelled(quantity, commodity), meaning=canonical(quantity)), Value(COMMODITY, commodity)


def _balance(entry: Entry, dialect: Dialect, assigned: Mapping[int, Sums]) -> tuple[dict[int, Sums], str | None]:
    """The elided amounts, by the index of their postings, and what is wrong with the sums."""
    postings = entry.postings
    if not postings:
        # hledger lets such a transaction stand as a note. Elsewhere it is what is left of one that was cut off.
        return {}, None if entry.damaged or dialect == "hledger" else "the transaction has no postings"
    pools = [list(range(len(postings)))]
    if any(posting.bracket for posting in postings):
        pools = [[index for index in pools[0] if postings[index].bracket == bracket] for bracket in ("", "[")]
        # Ledger balances bracketed postings together with the real ones, and hledger apart.
        if dialect == "ledger" and sum(_is_elided(posting) for posting in postings) < 2:
            pools = [pools[0] + pools[1]]
    inferred: dict[int, Sums] = {}
    fault = None
    for pool in pools:
        members = [postings[index] for index in pool]
        elided = [index for index in pool if _is_elided(postings[index])]
        if len(elided) > 1:
            fault = "more than one posting has no amount"
            continue
        sums = None if entry.damaged else _sums(pool, postings, assigned)
        if sums is None:
            continue
        if not elided:
            fault = fault or _residue(sums, members, dialect)
        elif not sums:
            fault = "no posting has an amount"
        else:
            owed = {commodity: EXACT.minus(quantity) for commodity, quantity in sums.items() if quantity}
            if dialect == "beancount":
                owed = _rounded(owed, _places(members, dialect))
            inferred[elided[0]] = owed or {min(sums): ZERO}
    return inferred, fault


def _is_elided(posting: Posting) -> bool:
    return posting.amount is None and not posting.assigned and posting.bracket != "("


def _sums(pool: Sequence[int], postings: Sequence[Posting], assigned: Mapping[int, Sums]) -> Sums | None:
    """What the postings come to in each commodity, at cost; None if one of them is unknown."""
    sums: Sums = {}
    for index in pool:
        posting = postings[index]
        if posting.unknown or (posting.assigned and index not in assigned):
            return None
        if amount := posting.amount:
            if amount.quantity is None:
                return None
            parts = [(amount.commodity.meaning, amount.quantity)]
        else:
            parts = list(assigned.get(index, {}).items())
        for commodity, quantity in parts:
            if rate := posting.rate:
                each = rate.amount.quantity
                if each is None:
                    return None
                commodity = rate.amount.commodity.meaning
                quantity = EXACT.multiply(each, (-1 if quantity < 0 else 1) if rate.total else quantity)
            sums[commodity] = EXACT.add(sums[commodity], quantity) if commodity in sums else quantity
    return sums


def _places(postings: Sequence[Posting], dialect: Dialect) -> dict[str, int]:
    """The precision of each commodity: the finest written, or in beancount the coarsest with decimals."""
    places: dict[str, int] = {}
    for amount in (posting.amount for posting in postings):
        if amount and (amount.places or dialect != "beancount"):
            known = places.get(amount.commodity.meaning, amount.places)
            places[amount.commodity.meaning] = (min if dialect == "beancount" else max)(known, amount.places)
    return places


def _rounded(sums: Sums, places: Mapping[str, int]) -> Sums:
    return {
        commodity: EXACT.quantize(quantity, EXACT.scaleb(1, -places[commodity])) if commodity in places else quantity
        for commodity, quantity in sums.items()
    }


def _residue(sums: Sums, postings: Sequence[Posting], dialect: Dialect) -> str | None:
    if not any(sums.values()):
        return None
    places = _places(postings, dialect)
    if dialect != "beancount":
        rates = [posting.rate.amount for posting in postings if posting.rate]
        places = {rate.commodity.meaning: min(rate.places, _CENTS) for rate in rates} | places
    left = {
        commodity: quantity
        for commodity, quantity in sums.items()
        if quantity.copy_abs() > (EXACT.scaleb(5, -places[commodity] - 1) if commodity in places else 0)
    }
    # Two commodities with no price between them are an exchange, at the rate that they imply.
    exchange = dialect != "beancount" and len(left) == 2 and min(left.values()) < 0 < max(left.values())
    if not left or exchange:
        return None
    return "the transaction is off by " + ", ".join(spelled(left[each], each) for each in sorted(left)[:5])
