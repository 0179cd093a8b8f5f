"""Bring two sets of books to common terms: what a split repeats, what a shorthand stood for, and order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.books import Books, Outcome, Root
from fidelity.domains.accounting.order import rule_outcomes
from fidelity.options import Options
from fidelity.syntax.comments import COMMENT, reconcile_comments
from fidelity.tree import Node, Side, Value

_Outcomes = Mapping[tuple[int, str], Sequence[Outcome]]


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    if not isinstance(seed.root, Root) or not isinstance(candidate.root, Root):
        return seed.root, candidate.root, ()
    old, new = seed.root.books, candidate.root.books
    roots: list[Node] = [seed.root, candidate.root]
    left_out: set[str] = set()
    translated: list[dict[int, int]] = [{}, {}]
    if ("beancount" in seed.formats) != ("beancount" in candidate.formats):
        from fidelity.domains.accounting.conversion import in_common_terms

        roots, translated = in_common_terms(roots, "beancount" in seed.formats, left_out)
    else:
        roots = _with_outcomes(roots, old.outcomes, new.outcomes)
        if seed.formats == candidate.formats == {"ledger"} and (rules := rule_outcomes(old)):
            roots = _with_outcomes(roots, rules, rule_outcomes(new))
    if any(books.users or books.includes or books.repeats for books in (old, new)):
        counts = [Counter(record.digest for record in root.children) for root in roots]
        surplus = (
            _surplus(old, new, counts[0], counts[1], translated[0], is_seed=True),
            _surplus(new, old, counts[1], counts[0], translated[1], is_seed=False),
        )
        roots = [_without(roots[0], surplus[0], counts[1]), _without(roots[1], surplus[1], counts[0])]
    return *reconcile_comments(roots[0], roots[1], _keys), sorted(left_out)


def _keys(root: Node) -> set[Hashable]:
    return {record.key for record in root.children}


def _surplus(
    books: Books, other: Books, own: Counter[int], others: Counter[int], translated: Mapping[int, int], *, is_seed: bool
) -> Counter[int]:
    """How many records of each digest this side has only because of how it is laid out."""
    surplus: Counter[int] = Counter()
    if len(books.records) > len(other.records):
        # A header or a declaration that a split copied into each file.
        for written, repeats in books.repeats.items():
            digest = translated.get(written, written)
            surplus[digest] = min(repeats, max(own[digest] - max(others[digest], 1), 0))
    for written, users in books.users.items():
        digest = translated.get(written, written)
        # A shorthand whose records are there on the other side, so that it was written out or opened anew.
        if any(translated.get(user, user) in others for user in users):
            surplus[digest] = max(own[digest] - others[digest], 0)
    for written, files in books.includes.items():
        digest = translated.get(written, written)
        # An include only joins the files, unless losing it cuts off one that is still there.
        if not is_seed or not any(name in other.names and name not in other.included for name in files):
            surplus[digest] = max(own[digest] - others[digest], 0)
    return +surplus


def _without(root: Node, surplus: Counter[int], others: Counter[int]) -> Node:
    if not surplus:
        return root
    kept = []
    for record in reversed(root.children):
        if not surplus[record.digest]:
            kept.append(record)
            continue
        surplus[record.digest] -= 1
        if record.digest not in others and record.kind is kinds.DIRECTIVE:
            # The line goes, but not a comment on it.
            kept += [child.moved(record.shift) for child in record.children if child.kind is COMMENT]
    return root.changed(children=kept[::-1])


def _with_outcomes(roots: list[Node], old: _Outcomes, new: _Outcomes) -> list[Node]:
    """Show an outcome where the same records, in another order, lead to another."""
    added: list[dict[int, list[Node]]] = [{}, {}]
    told = set()
    for (identity, name), before in old.items():
        after = new.get((identity, name), ())
        if len(before) != len(after) or before[0].basis != after[0].basis or name in told:
            continue
        pairs = zip(*(sorted(side, key=lambda outcome: outcome.shown) for side in (before, after)), strict=True)
        if pair := next((pair for pair in pairs if pair[0].shown != pair[1].shown), None):
            # One transaction out of place may put many later balances off.
            if name.startswith("balance"):
                told.add(name)
            for side, outcome in zip(added, pair, strict=True):
                side.setdefault(outcome.record, []).append(Value(kinds.OUTCOME, outcome.shown, name=name))
    if not added[0]:
        return roots
    return [_extended(root, each) for root, each in zip(roots, added, strict=True)]


def _extended(root: Node, added: dict[int, list[Node]]) -> Node:
    return root.changed(
        children=[
            record.changed(children=[*record.children, *added.pop(record.digest)]) if record.digest in added else record
            for record in root.children
        ]
    )
