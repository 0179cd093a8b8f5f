"""The leaves that books repeat. Having no offsets, each is made once and located by its parent."""

from __future__ import annotations

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.amounts import commodity_node, iso_date
from fidelity.tree import NOWHERE, Kind, Node, Text, Value


class Leaves:
    def __init__(self) -> None:
        self._dates: dict[tuple[Kind, str], Value] = {}
        self._accounts: dict[str, Value] = {}
        self._commodities: dict[str, Value] = {}
        self._texts: dict[tuple[Kind, str], Node] = {}

    def date(self, kind: Kind, text: str) -> Value:
        known = self._dates.get((kind, text))
        return known or self._dates.setdefault((kind, text), Value(kind, text, NOWHERE, NOWHERE, None, iso_date(text)))

    def account(self, name: str) -> Value:
        return self._accounts.get(name) or self._accounts.setdefault(name, Value(kinds.ACCOUNT, name))

    def commodity(self, symbol: str) -> Value:
        name = symbol.strip('"')
        return self._commodities.get(name) or self._commodities.setdefault(name, commodity_node(name))

    def description(self, payee: str, narration: str) -> list[Node]:
        """A payee and a narration, or with no payee a plain description."""
        if not payee:
            return [self._text(kinds.DESCRIPTION, narration)] if narration else []
        if not narration:
            return [self._text(kinds.PAYEE, payee)]
        return [self._text(kinds.PAYEE, payee), self._text(kinds.NARRATION, narration)]

    def _text(self, kind: Kind, text: str) -> Node:
        return self._texts.get((kind, text)) or self._texts.setdefault((kind, text), Text(kind, text))
