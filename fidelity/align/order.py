"""Which of the matched records moved."""

from __future__ import annotations

from collections.abc import Sequence
from operator import lt


def out_of_order(positions: Sequence[int], weights: Sequence[float]) -> list[int]:
    """The indexes outside the heaviest increasing subsequence of `positions`, which are distinct."""
    if all(map(lt, positions, positions[1:])):
        return []
    # Neighbours that stayed neighbours stand or move together.
    starts = [index for index in range(len(positions)) if not index or positions[index] != positions[index - 1] + 1]
    runs = list(map(range, starts, [*starts[1:], len(positions)]))
    ranks = {position: rank for rank, position in enumerate(sorted(positions[start] for start in starts), 1)}

    # A Fenwick tree of the heaviest chain that ends at or below each rank, as its weight and its last run.
    size = len(runs)
    heaviest, last_run = [0.0] * (size + 1), [-1] * (size + 1)
    previous = []
    top, top_run = -1.0, -1
    for number, run in enumerate(runs):
        rank = ranks[positions[run.start]]
        weight, before, below = 0.0, -1, rank - 1
        while below:
            if heaviest[below] > weight:
                weight, before = heaviest[below], last_run[below]
            below &= below - 1
        previous.append(before)
        weight += sum(weights[run.start : run.stop]) + 1e-6 * len(run)
        if weight > top:
            top, top_run = weight, number
        while rank <= size:
            if weight > heaviest[rank]:
                heaviest[rank], last_run[rank] = weight, number
            rank += rank & -rank

    staying = set()
    while top_run >= 0:
        staying.add(top_run)
        top_run = previous[top_run]
    return [index for number, run in enumerate(runs) if number not in staying for index in run]
