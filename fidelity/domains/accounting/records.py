"""Reading a record back from its node.

A transaction begins with its date, a posting with its account, amount and commodity, and a
directive with its keyword.
"""

from __future__ import annotations

from decimal import Decimal

from fidelity.domains.accounting import kinds
from fidelity.tree import Kind, Node, Number


def keyword_of(record: Node) -> str:
    return record.children[0].meaning if record.kind is kinds.DIRECTIVE else ""


def child_of(node: Node, kind: Kind) -> Node | None:
    for child in node.children:
        if child.kind is kind:
            return child
    return None


def postings_of(record: Node) -> list[Node]:
    return [child for child in record.children if child.kind is kinds.POSTING]


def date_of(record: Node) -> str:
    return record.children[0].meaning if record.kind is kinds.TRANSACTION else ""


def quantity_of(node: Node) -> Decimal | None:
    return Decimal(node.meaning) if getattr(node, "form", None) == Number.form else None
