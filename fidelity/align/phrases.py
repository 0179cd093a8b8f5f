"""Pair leftover siblings that repeat, by the runs that they stand in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.align.matching import FREE, Matching
from fidelity.tree import Node

#: Fewer equal records in a row than this may be the same by chance.
PHRASE = 3
_TRIED = 8


def match_runs(matching: Matching, old: Counter[int], new: Counter[int]) -> None:
    """A record that repeats went where its neighbours went."""
    seeds, candidates = matching.free()
    alone = {digest: j for j in candidates if old[digest := matching.candidate[j].digest] == new[digest] == 1}
    for i in seeds:
        if matching.forward[i] == FREE and (j := alone.get(matching.seed[i].digest)) is not None:
            matching.pair(i, j)
            _extend(matching, i, j)
    _match_phrases(matching, *matching.free())


def without_chance(matching: Matching, old: Counter[int], new: Counter[int]) -> tuple[list[int], list[int]]:
    """The leftovers that may have moved. A small, common record among lost ones is not that among new ones."""

    def may_have_moved(node: Node, gap: list[int]) -> bool:
        common = old[node.digest] > 1 and new[node.digest] > 1
        return len(gap) < PHRASE or not common or node.weight >= PHRASE or node.kind.loose

    gaps = matching.gaps(matching.moved())
    return (
        sorted(i for gap in gaps for i in gap.seed if may_have_moved(matching.seed[i], gap.seed)),
        sorted(j for gap in gaps for j in gap.candidate if may_have_moved(matching.candidate[j], gap.candidate)),
    )


def _match_phrases(matching: Matching, seeds: Sequence[int], candidates: Sequence[int]) -> None:
    """Pair runs of equal records, each with the longest that begins like it."""
    starts: dict[tuple[int, ...], list[int]] = {}
    for j in reversed(candidates):
        starts.setdefault(tuple(node.digest for node in matching.candidate[j : j + PHRASE]), []).append(j)
    for i in seeds:
        if matching.forward[i] != FREE:
            continue
        waiting = starts.get(tuple(node.digest for node in matching.seed[i : i + PHRASE]), [])
        while waiting and _length(matching, i, waiting[-1], most=PHRASE) < PHRASE <= _free_run(matching, i):
            waiting.pop()
        length, j = max(((_length(matching, i, j), -j) for j in waiting[-_TRIED:]), default=(0, 0))
        if length >= PHRASE:
            for step in range(length):
                matching.pair(i + step, step - j)


def _extend(matching: Matching, i: int, j: int) -> None:
    """Pair the equal records on both sides of a pair."""
    for direction in (1, -1):
        for step in range(1, _length(matching, i + direction, j + direction, direction) + 1):
            matching.pair(i + step * direction, j + step * direction)


def _free_run(matching: Matching, i: int) -> int:
    return matching.forward[i : i + PHRASE].count(FREE)


def _length(matching: Matching, i: int, j: int, direction: int = 1, most: int | None = None) -> int:
    """How many free records are equal from here on."""
    seed, candidate = matching.seed, matching.candidate
    length = 0
    while length != most and 0 <= i < len(seed) and 0 <= j < len(candidate):
        if matching.forward[i] != FREE or matching.backward[j] != FREE or seed[i].digest != candidate[j].digest:
            break
        i, j, length = i + direction, j + direction, length + 1
    return length
