"""What the order of records decides besides balances: a day's price, the lots sold, the reach of a rule."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.books import Books, Outcome
from fidelity.domains.accounting.patterns import LONGEST_NAME, bounded_pattern
from fidelity.domains.accounting.records import child_of, date_of, keyword_of, postings_of, quantity_of
from fidelity.syntax.patterns import Pattern, compiled
from fidelity.tree import Kind, Node, Source, walk

# The most pairs of a rule and a posting that are matched. Past it, a rule is taken to match everything.
_MATCHED = 200_000
_ACCOUNT_QUERY = compiled(r"/([^/]+)/|([\w:^$.]+)")
# Like a rule, each of these acts on what stands before or after it.
_BARRIERS = ("assert", "check", "define")


def note_prices(books: Books) -> None:
    """Of several prices for one commodity at one time, the readers take the last."""
    for run in books.runs:
        rivals: dict[tuple[str, ...], list[Node]] = {}
        for record in _records(books, run, kinds.DIRECTIVE):
            if keyword_of(record) == "price":
                fields = record.children
                key: tuple[str, ...] = fields[1].meaning, fields[2].meaning, fields[3].children[1].meaning
                if len(fields) > 4:
                    key += tuple(each.meaning for each in fields[4:] if each.name == "time")
                rivals.setdefault(key, []).append(record)
        for records in rivals.values():
            if len(records) > 1:
                digests = [record.digest for record in records]
                number, commodity = records[-1].children[3].children
                last = f"{number.meaning} {commodity.meaning}"
                bearer = _least(records)
                books.note(bearer, "price of the day", Outcome(bearer, last, sum(digests)))


def note_plugins(books: Books) -> None:
    """Each of beancount's plugins works on what the one before it left."""
    for run in books.runs:
        plugins = [record for record in _records(books, run, kinds.DIRECTIVE) if keyword_of(record) == "plugin"]
        _note_sequence(books, "order of plugins", [(record, record.children[1].shown) for record in plugins])


def note_lots(books: Books) -> None:
    """Where beancount picks the lots to sell by their age, those of one day are taken as the file has them."""
    directives = [record for run in books.runs for record in _records(books, run, kinds.DIRECTIVE)]
    by_age = [record for record in directives if any(child.meaning in ("FIFO", "LIFO") for child in record.children)]
    accounts = {account.meaning for record in by_age if (account := child_of(record, kinds.ACCOUNT))}
    everywhere = any(keyword_of(record) == "option" for record in by_age)
    for run in books.runs:
        days: dict[tuple[str, str, str], list[tuple[Node, str]]] = {}
        picked = set()
        for record in _records(books, run, kinds.TRANSACTION):
            for posting in postings_of(record):
                account, number, commodity = posting.children[:3]
                if (cost := child_of(posting, kinds.COST)) and (everywhere or account.meaning in accounts):
                    rate = child_of(cost, kinds.AMOUNT)
                    lot = f"{number.meaning} {{{rate.meaning if rate else ''}}}"
                    days.setdefault((account.meaning, commodity.meaning, date_of(record)), []).append((record, lot))
                    if rate is None or quantity_of(rate) is None:
                        picked.add((account.meaning, commodity.meaning))
        for (name, symbol, _), lots in days.items():
            if (name, symbol) in picked:
                _note_sequence(books, f"order of {symbol} lots in {name}", lots)


def _note_sequence(books: Books, name: str, items: Sequence[tuple[Node, str]]) -> None:
    if len(items) > 1:
        digests = [record.digest for record, _ in items]
        bearer = _least([record for record, _ in items])
        books.note(bearer, name, Outcome(bearer, ", ".join(shown for _, shown in items), sum(digests)))


def _least(records: Sequence[Node]) -> int:
    """The digest of one of the records: the same one in any order of them, and in any process."""
    distinct = {record.digest: record for record in records}
    return min(distinct, key=lambda digest: sorted(node.meaning for node in walk(distinct[digest])))


def _records(books: Books, run: Sequence[tuple[Source, int, int]], kind: Kind) -> list[Node]:
    return [each for source, start, end in run for each in books.records[source.index][start:end] if each.kind is kind]


def rule_outcomes(books: Books) -> dict[tuple[int, str], list[Outcome]]:
    """For each transaction, the rules that stand too late to reach it. Only ledger heeds their place."""
    outcomes: dict[tuple[int, str], list[Outcome]] = {}
    runs = [
        [record for source, start, end in run for record in books.records[source.index][start:end]]
        for run in books.runs
    ]
    basis = sum({record.digest for run in runs for record in run if _is_rule(record)})
    budget = _MATCHED
    for run in runs if basis else ():
        later: list[tuple[Node, Pattern | None]] = []
        for record in reversed(run):
            if _is_rule(record):
                later.append((record, _account_pattern(record)))
            elif record.kind is kinds.TRANSACTION:
                accounts = [posting.children[0].meaning for posting in postings_of(record)] if later else []
                budget -= len(later) * (len(accounts) + 1)
                if budget < 0:
                    shown = f"before {len(later)} rules"
                else:
                    missed = sorted(str(rule.key)[:80] for rule, pattern in later if _may_match(pattern, accounts))
                    shown = f"before {', '.join(missed)}" if missed else "after its rules"
                outcomes.setdefault((record.digest, "place"), []).append(Outcome(record.digest, shown, basis))
    return outcomes


def _is_rule(record: Node) -> bool:
    return record.kind is kinds.RULE or (record.kind is kinds.DIRECTIVE and keyword_of(record) in _BARRIERS)


def _account_pattern(rule: Node) -> Pattern | None:
    """The pattern of a rule that looks at account names alone, if it is a cheap one."""
    match = _ACCOUNT_QUERY.fullmatch(rule.children[0].shown) if rule.kind is kinds.RULE else None
    bounded = bounded_pattern(match[1] or match[2]) if match else None
    return bounded[0] if bounded and bounded[1] <= 2 else None


def _may_match(pattern: Pattern | None, accounts: Sequence[str]) -> bool:
    return pattern is None or any(len(account) > LONGEST_NAME or pattern.search(account) for account in accounts)
