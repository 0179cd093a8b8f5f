"""Bring two scripts to common terms: where their constraints are declared, their order, and their comments."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from fidelity.domains.dbschema.folding import with_constraints_folded
from fidelity.domains.dbschema.order import with_order
from fidelity.options import Options
from fidelity.syntax.reconciling import file_by_file
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Node, Side


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new, _ = reconcile_remarks(seed, candidate, options)
    return *file_by_file(old, new, partial(_reconciled, dialects=seed.formats | candidate.formats)), ()


def _reconciled(seed: Node, candidate: Node, dialects: Collection[str]) -> tuple[Node, Node]:
    # SQLite cannot add a constraint to a table.
    if "sqlite" not in dialects and seed.digest != candidate.digest:
        seed, candidate = with_constraints_folded(seed, candidate, dialects)
    return with_order(seed, candidate, checks_references="sqlite" not in dialects)
