"""Bring two scripts to common terms: where their constraints are declared, their order, and their comments."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from fidelity.domains.dbschema.folding import with_constraints_folded
from fidelity.domains.dbschema.kinds import SCHEMA
from fidelity.domains.dbschema.order import with_order
from fidelity.options import Options
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import FILE, Node, Side


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new, _ = reconcile_remarks(seed, candidate, options)
    return *_reconciled(old, new, seed.formats | candidate.formats), ()


def _reconciled(seed: Node, candidate: Node, dialects: Collection[str]) -> tuple[Node, Node]:
    if seed.kind is not SCHEMA and seed.kind.name != FILE:
        return _file_by_file(seed, candidate, dialects)
    # SQLite cannot add a constraint to a table.
    if "sqlite" not in dialects and seed.digest != candidate.digest:
        seed, candidate = with_constraints_folded(seed, candidate, dialects)
    return with_order(seed, candidate, checks_references="sqlite" not in dialects)


def _file_by_file(seed: Node, candidate: Node, dialects: Collection[str]) -> tuple[Node, Node]:
    old, new = list(seed.children), list(candidate.children)
    files = {node.name: index for index, node in enumerate(new) if node.kind is SCHEMA or node.kind.name == FILE}
    for index, node in enumerate(old):
        if (node.kind is SCHEMA or node.kind.name == FILE) and (other := files.get(node.name)) is not None:
            old[index], new[other] = _reconciled(node, new[other], dialects)
    return seed.with_children(old), candidate.with_children(new)
