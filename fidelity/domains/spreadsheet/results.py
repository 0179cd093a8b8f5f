"""Cached results, which compare only where both sides have them, and only to the digits that programs agree on."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from math import isclose

from fidelity.domains.spreadsheet.cells import Result
from fidelity.domains.spreadsheet.grid import all_cells, with_all_cells
from fidelity.tree import Node, Value

_NOISE = 1e-13


def with_shared_results(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Without cached results if one side has none, so that rows which are otherwise equal match at once."""

    def without_results(root: Node) -> Node:
        return with_all_cells(root, lambda cell: None if isinstance(cell, Result) else cell)

    old, new = ([cell for cell in all_cells(root) if isinstance(cell, Result)] for root in (seed, candidate))
    if old and new:
        return seed, with_results_near(candidate, old)
    return without_results(seed) if old else seed, without_results(candidate) if new else candidate


def with_results_near(root: Node, others: Iterable[Node]) -> Node:
    """Each program has its own noise in the last digits of a result, so one that is nearly another's becomes it."""
    meanings = {cell.meaning for cell in others if isinstance(cell, Value) and cell.form == "number"}
    numbers = sorted((float(meaning), meaning) for meaning in meanings)

    def snapped(cell: Node) -> Node:
        if isinstance(cell, Result) and cell.form == "number" and cell.meaning not in meanings:
            own = float(cell.meaning)
            index = bisect_left(numbers, (own, ""))
            for number, meaning in sorted(numbers[max(index - 1, 0) : index + 1], key=lambda each: abs(each[0] - own)):
                if isclose(own, number, rel_tol=_NOISE):
                    return cell.changed(meaning=meaning, cell=cell.cell.changed(meaning=meaning))
        return cell

    return with_all_cells(root, snapped)
