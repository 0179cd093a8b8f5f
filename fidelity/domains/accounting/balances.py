"""Running balances: what a balance assignment comes to, and whether an assertion holds."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.amounts import EXACT, ZERO, canonical, spelled
from fidelity.domains.accounting.books import Books, Outcome, Slot
from fidelity.domains.accounting.entries import Dialect, Sums, Unsettled, settled_node
from fidelity.domains.accounting.patterns import LONGEST_NAME
from fidelity.domains.accounting.records import child_of, date_of, postings_of, quantity_of
from fidelity.tree import Ambiguous, Inherited, Node

# How many files' next transactions of one day are tried, to find the order that their assertions imply.
_TRIED = 16
# An assertion on all of an account's commodities goes through them, so many are charged to the size limit.
_FREE_COMMODITIES = 32
_COMMODITY_COST = 1024


class _Assertion(NamedTuple):
    quantity: Decimal
    commodity: str
    #: It holds that there is no other commodity; it counts the subaccounts.
    sole: bool
    inclusive: bool


def _assertion(posting: Node, dialect: Dialect) -> _Assertion | None:
    node = child_of(posting, kinds.ASSERTION) if len(posting.children) > 3 else None
    if node is None or (quantity := quantity_of(node.children[0])) is None:
        return None
    commodity, operator = node.children[1].meaning, node.children[-1].meaning if len(node.children) > 2 else "="
    sole = "==" in operator or (dialect == "ledger" and not commodity and not quantity)
    return _Assertion(quantity, commodity, sole, "*" in operator)


def settle_balances(books: Books, dialect: Dialect) -> None:
    """Fill in balance assignments, and check the assertions, in the order that the dialect reads them."""
    runs = [list(books.slots(run)) for run in books.runs]
    balances = _Balances(books, dialect, [slot.node for run in runs for slot in run])
    steps = [_steps([slot for slot in run if slot.node.kind is kinds.TRANSACTION], dialect) for run in runs]
    for step in _merged([each for each in steps if each], balances.urgency):
        balances.take(step)
    balances.note_outcomes()


class _Step(NamedTuple):
    """The postings of one transaction that fall on one day."""

    date: str
    slot: Slot
    postings: list[Node]


def _steps(slots: Sequence[Slot], dialect: Dialect) -> list[_Step]:
    """Ledger goes through the file from the top, and hledger by date."""
    if dialect == "ledger":
        return [_Step(date_of(slot.node), slot, postings_of(slot.node)) for slot in slots]
    steps = []
    date = ""
    for slot in slots:
        # A transaction whose date is none is taken where it stands.
        date = date if isinstance(slot.node.children[0], Ambiguous) else date_of(slot.node)
        days: dict[str, list[Node]] = {}
        for posting in postings_of(slot.node):
            own = None if isinstance(slot.node, Unsettled) else child_of(posting, kinds.DATE)
            days.setdefault(own.meaning if own else date, []).append(posting)
        steps += [_Step(day, slot, postings) for day, postings in days.items()]
    return sorted(steps, key=lambda step: step.date)


def _merged(runs: Sequence[Sequence[_Step]], urgency: Callable[[_Step], int]) -> Iterator[_Step]:
    """Files that no include puts in order are merged by date, and within a day as their assertions imply."""
    if len(runs) == 1:
        yield from runs[0]
        return
    heads = sorted((run[0].date, index, 0) for index, run in enumerate(runs))
    while heads:
        tied = [heapq.heappop(heads)]
        while heads and heads[0][0] == tied[0][0] and len(tied) < _TRIED:
            tied.append(heapq.heappop(heads))
        chosen = max(tied, key=lambda head: urgency(runs[head[1]][head[2]])) if len(tied) > 1 else tied[0]
        for head in tied:
            if head is not chosen:
                heapq.heappush(heads, head)
        _, index, position = chosen
        yield runs[index][position]
        if position + 1 < len(runs[index]):
            heapq.heappush(heads, (runs[index][position + 1].date, index, position + 1))


#: An account, and which postings count: "all", "real" or "inclusive".
_View = tuple[str, str]


class _Balances:
    """The running balances of the accounts that have assertions."""

    def __init__(self, books: Books, dialect: Dialect, records: Sequence[Node]) -> None:
        self._books, self._dialect = books, dialect
        self._sums: dict[_View, Sums] = {}
        self._views: dict[tuple[str, bool], list[_View]] = {}
        self._basis: Counter[_View] = Counter()
        self._errors: dict[tuple[_View, str], Sums] = {}
        self._found: list[tuple[int, int, _View, str]] = []
        self._unknown: set[_View] = set()
        for record in records:
            for posting in postings_of(record):
                if assertion := _assertion(posting, dialect):
                    self._sums[self._view(posting, assertion)] = {}
        self._accounts = {account for account, _ in self._sums}
        self._has_inclusive = any(counted == "inclusive" for _, counted in self._sums)
        for record in records:
            if record.kind is kinds.RULE:
                self._unknown.update(view for posting in postings_of(record) for view in self._views_of(posting))

    def _view(self, posting: Node, assertion: _Assertion) -> _View:
        # In ledger, an assertion on a real posting leaves the virtual ones out.
        real = self._dialect == "ledger" and child_of(posting, kinds.VIRTUAL) is None
        return posting.children[0].meaning, "inclusive" if assertion.inclusive else "real" if real else "all"

    def _views_of(self, posting: Node) -> list[_View]:
        account = posting.children[0].meaning
        if account not in self._accounts and not self._has_inclusive:
            return []
        virtual = len(posting.children) > 3 and posting.children[3].kind is kinds.VIRTUAL
        if (views := self._views.get((account, virtual))) is None:
            ends = [end for end, mark in enumerate(account[:LONGEST_NAME]) if mark == ":"]
            views = [(account[:end], "inclusive") for end in (*ends, len(account))] + [(account, "all")]
            views += [] if virtual else [(account, "real")]
            views = self._views[account, virtual] = [view for view in views if view in self._sums]
        return views

    def urgency(self, step: _Step) -> int:
        """2 if the step's first assertion would hold now, 1 if it has none, and else 0."""
        for index, posting in enumerate(step.postings[:_TRIED]):
            if assertion := _assertion(posting, self._dialect):
                view = self._view(posting, assertion)
                total = self._sums[view].get(assertion.commodity, ZERO)
                for each in step.postings[: index + 1]:
                    if view in self._views_of(each) and each.children[2].meaning == assertion.commodity:
                        total = EXACT.add(total, quantity_of(each.children[1]) or ZERO)
                return 2 * (total == assertion.quantity)
        return 1

    def take(self, step: _Step) -> None:
        slot, postings = step.slot, step.postings
        node = written = slot.node
        if isinstance(node, Unsettled):
            node = slot.records[slot.position] = settled_node(
                node, self._assigned(node, slot), slot.source, self._dialect
            )
            postings = postings_of(node)
        if self._dialect == "ledger" or node is not written:
            # An elided amount is known only after the others.
            postings = sorted(postings, key=lambda each: _is_inferred(each) and not child_of(each, kinds.ASSERTION))
        for posting in postings:
            views = self._views_of(posting)
            if not views:
                continue
            _, number, commodity = posting.children[:3]
            quantity = quantity_of(number)
            assertion = _assertion(posting, self._dialect)
            for view in views:
                self._basis[view] += hash(
                    (step.date, None if node is not written else (number.digest, commodity.digest))
                )
                if quantity is None:
                    self._unknown.add(view)
                else:
                    _add(self._sums[view], commodity.meaning, quantity)
            if assertion:
                view = self._view(posting, assertion)
                assigned = _is_inferred(posting)
                balance = self._balance(view, assertion, slot)
                if not assigned:
                    self._check(view, assertion, balance, slot, posting)
                elif quantity is not None:
                    _add(balance, commodity.meaning, EXACT.minus(quantity))
                self._found.append((written.digest, node.digest, view, _listed(balance)))

    def _balance(self, view: _View, assertion: _Assertion, slot: Slot) -> Sums:
        """The part of the running balance that the assertion speaks of."""
        sums = self._sums[view]
        if assertion.sole:
            slot.source.unpack(_COMMODITY_COST * max(len(sums) - _FREE_COMMODITIES, 0))
            return dict(sums)
        return {assertion.commodity: sums[assertion.commodity]} if assertion.commodity in sums else {}

    def _assigned(self, node: Unsettled, slot: Slot) -> dict[int, Sums]:
        """What each assignment in the transaction comes to."""
        amounts: dict[int, Sums] = {}
        earlier: dict[_View, Sums] = defaultdict(dict)
        assigned = {posting.start: index for index, posting in enumerate(node.entry.postings) if posting.assigned}
        for posting in postings_of(node):
            posted: Sums = {}
            if posting.start in assigned and (assertion := _assertion(posting, self._dialect)):
                view = self._view(posting, assertion)
                posted = _shortfall(assertion, self._balance(view, assertion, slot))
                slot.source.unpack(len(earlier[view]))
                for commodity, quantity in earlier[view].items():
                    if assertion.sole or commodity == assertion.commodity:
                        _add(posted, commodity, EXACT.minus(quantity))
                amounts[assigned[posting.start]] = posted or {assertion.commodity: ZERO}
            elif (written := quantity_of(posting.children[1])) is not None:
                posted = {posting.children[2].meaning: written}
            for view in self._views_of(posting):
                for commodity, quantity in posted.items():
                    _add(earlier[view], commodity, quantity)
        return amounts

    def _check(self, view: _View, assertion: _Assertion, balance: Sums, slot: Slot, posting: Node) -> None:
        error = _shortfall(assertion, balance)
        # One wrong amount puts every later assertion off by as much, and is reported once.
        is_new = self._errors.get((view, assertion.commodity)) != error
        self._errors[view, assertion.commodity] = error
        if error and is_new and view not in self._unknown and not self._books.partial:
            message = f"{view[0]} holds {_listed(balance)}, not {_listed({assertion.commodity: assertion.quantity})}"
            shift = slot.node.shift
            slot.source.problem("failed-assertion", message, slot.node, (posting.start + shift, posting.end + shift))

    def note_outcomes(self) -> None:
        for identity, digest, view, shown in self._found:
            self._books.note(identity, f"balance of {view[0]}", Outcome(digest, shown, self._basis[view]))


def _is_inferred(posting: Node) -> bool:
    return isinstance(posting.children[1], Inherited)


def _add(sums: Sums, commodity: str, quantity: Decimal) -> None:
    if total := EXACT.add(sums.get(commodity, ZERO), quantity):
        sums[commodity] = total
    else:
        sums.pop(commodity, None)


def _shortfall(assertion: _Assertion, balance: Sums) -> Sums:
    """What would have to be posted for the assertion to hold."""
    lacking = {commodity: EXACT.minus(quantity) for commodity, quantity in balance.items()}
    _add(lacking, assertion.commodity, assertion.quantity)
    return lacking


def _listed(sums: Sums) -> str:
    return ", ".join(spelled(Decimal(canonical(sums[commodity])), commodity) for commodity in sorted(sums)) or "0"
