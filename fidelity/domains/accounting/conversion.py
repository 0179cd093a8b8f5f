"""The same books in a journal and in beancount, which has stricter names and more that it requires."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.records import keyword_of
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Text, Value, rewrite, walk

_CODES = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₩": "KRW", "₽": "RUB", "₪": "ILS", "₿": "BTC"}
_VALID_ACCOUNT = compiled(r"[A-Z][^\W_]*+(?:-[^\W_]*+)*+(?::(?![a-z-])(?:[^\W_]|-)++)++")
_VALID_CURRENCY = compiled(r"[A-Z][A-Z0-9'._-]*+")
_PUNCTUATION = compiled(r"[^\w:]|_")
# They set up beancount's reports, and say nothing of the books.
_REPORT_OPTIONS = ("title", "operating_currency", "render_commas")


def in_common_terms(
    roots: Sequence[Node], seed_is_beancount: bool, left_out: set[str]
) -> tuple[list[Node], list[dict[int, int]]]:
    """Both trees rewritten, and for each the new digests of its records by the old."""
    step = -1 if seed_is_beancount else 1
    journal, beancount = roots[::step]
    names = _Names(journal, beancount)
    terms = _Terms(names, journal, left_out)
    sides = [terms.rewritten(journal, is_journal=True), terms.rewritten(beancount, is_journal=False)][::step]
    return [root for root, _ in sides], [digests for _, digests in sides]


class _Names:
    """The name in the beancount file for each that the journal has and beancount cannot write."""

    def __init__(self, journal: Node, beancount: Node) -> None:
        accounts, their_accounts = _meanings(journal, kinds.ACCOUNT), _meanings(beancount, kinds.ACCOUNT)
        ours, theirs = Counter(map(_folded, accounts)), Counter(map(_folded, their_accounts))
        # Two accounts must not become one.
        by_fold = {fold: name for name in their_accounts if ours[fold := _folded(name)] == theirs[fold] == 1}
        self.accounts = {
            name: by_fold[_folded(name)]
            for name in accounts
            if _folded(name) in by_fold and not _VALID_ACCOUNT.fullmatch(name)
        }
        commodities = _meanings(journal, kinds.COMMODITY)
        codes = {
            name: name if _VALID_CURRENCY.fullmatch(name) else _CODES.get(name) or "-".join(name.upper().split())
            for name in commodities
        }
        taken = Counter(codes.values())
        self.commodities = {name: code for name, code in codes.items() if taken[code] == 1}


def _meanings(root: Node, kind: Kind) -> set[str]:
    return {node.meaning for node in walk(root) if node.kind is kind}


def _folded(account: str) -> str:
    return _PUNCTUATION.sub("", account).casefold()


class _Terms:
    def __init__(self, names: _Names, journal: Node, left_out: set[str]) -> None:
        self._names, self._left_out = names, left_out
        self._is_journal = True
        accounts = names.accounts
        self._declared = {
            accounts.get(record.children[1].meaning, record.children[1].meaning)
            for record in journal.children
            if keyword_of(record) == "account"
        }
        self._posted: set[str] = set()

    def rewritten(self, root: Node, *, is_journal: bool) -> tuple[Node, dict[int, int]]:
        self._is_journal = is_journal
        if not is_journal:
            records = (record for record in root.children if keyword_of(record) != "account")
            self._posted = {name for record in records for name in _meanings(record, kinds.ACCOUNT)}
        pairs = [(record, self._record(record)) for record in root.children]
        kept = [new for _, new in pairs if new is not None]
        return root.changed(children=kept), {old.digest: new.digest for old, new in pairs if new is not None}

    def _record(self, record: Node) -> Node | None:
        if not isinstance(record, Group):
            return record
        record = rewrite(record, self._leaf)
        keyword, children = keyword_of(record), record.children
        if record.kind is kinds.TRANSACTION:
            # Beancount requires a flag, and `*` is the one that says nothing.
            kept = [child for child in children if child.kind is not kinds.STATUS or child.meaning != "*"]
            if len(kept) < len(children):
                self._left_out.add("cleared flags")
            if not any(child.kind is kinds.NARRATION for child in kept):
                kept = [child.changed(kind=kinds.DESCRIPTION) if child.kind is kinds.PAYEE else child for child in kept]
            return record.changed(children=kept)
        if self._is_journal:
            return record
        if keyword == "option" and children[1].meaning in _REPORT_OPTIONS and len(children) == 3:
            self._left_out.add("report options")
            return None
        if keyword in ("account", "commodity"):
            self._left_out.add("open directives" if keyword == "account" else "commodity dates")
            kept = [child for child in children if child.kind not in (kinds.DATE, kinds.ALLOWED)]
            name = kept[1].meaning
            required = keyword == "account" and len(kept) == 2 and name in self._posted and name not in self._declared
            return None if required else record.changed(children=kept)
        return record

    def _leaf(self, node: Node) -> Node | None:
        kind = node.kind
        if kind is kinds.STYLE:
            self._left_out.add("commodity formats")
            return None
        if kind is kinds.CODE:
            return Text(kinds.METADATA, node.shown, node.start, node.end, "code")
        if kind is kinds.METADATA and node.name:
            # A journal's values have no types, and beancount's keys begin in lower case.
            if isinstance(node, Value) and not node.shown:
                return Value(kinds.TAG, node.name, node.start, node.end)
            return Text(kind, node.shown, node.start, node.end, node.name[0].lower() + node.name[1:])
        if self._is_journal and (kind is kinds.ACCOUNT or kind is kinds.COMMODITY):
            names = self._names.accounts if kind is kinds.ACCOUNT else self._names.commodities
            if names.get(node.meaning, node.meaning) != node.meaning:
                self._left_out.add(f"{kind.name} spelling")
                return node.changed(meaning=names[node.meaning])
        return node
