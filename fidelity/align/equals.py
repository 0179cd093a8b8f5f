"""Pair the siblings that have equal digests. Where those repeat, their sequence says which is which."""

from __future__ import annotations

from collections import Counter

from fidelity.align.features import ALIKE, likeness
from fidelity.align.matching import Matching
from fidelity.align.phrases import PHRASE, match_runs, without_chance
from fidelity.align.sequence import common_ends, equal_blocks
from fidelity.tree import Node, Value

_SAMPLE = 12


def by_digest(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    old = [matching.seed[i].digest for i in seeds]
    new = [matching.candidate[j].digest for j in candidates]
    if matching.ordered and len(old) == len(new) and _essentials_in_place(matching, seeds, candidates):
        return
    if len(set(old)) < len(old) or len(set(new)) < len(new):
        seeds, candidates = _in_sequence(matching, seeds, candidates, old, new)
    waiting: dict[int, list[int]] = {}
    for j in reversed(candidates):
        waiting.setdefault(matching.candidate[j].digest, []).append(j)
    for i in seeds:
        if same := waiting.get(matching.seed[i].digest):
            matching.pair(i, same.pop())


def _essentials_in_place(matching: Matching, seeds: list[int], candidates: list[int]) -> bool:
    """Pair by position if no essential value differs then: a detail passed to the next record, and no record moved."""

    def essentials(record: Node) -> list[int]:
        return [child.digest for child in record.children if child.essential]

    for i, j in zip(seeds, candidates, strict=True):
        seed, candidate = matching.seed[i], matching.candidate[j]
        if seed.digest != candidate.digest:
            same = seed.kind is candidate.kind and seed.kind.record and seed.key == candidate.key
            if not same or len(found := essentials(seed)) < 2 or found != essentials(candidate):
                return False
    for i, j in zip(seeds, candidates, strict=True):
        matching.pair(i, j)
    return True


def _in_sequence(
    matching: Matching, seeds: list[int], candidates: list[int], old: list[int], new: list[int]
) -> tuple[list[int], list[int]]:
    """Which of several identical records is which, only their neighbours can say. Gives those still to pair."""
    blocks = equal_blocks(old, new)
    counts = Counter(old), Counter(new)
    edited = matching.ordered and counts[0] != counts[1]
    head, tail = common_ends(old, new)
    middle = slice(head, -tail or None)
    mostly_changed = 2 * (sum(length for _, _, length in blocks) - head - tail) < len(old) - head - tail
    if edited and mostly_changed and _all_in_place(matching, seeds[middle], candidates[middle]):
        blocks = [(0, 0, head), (len(old) - tail, len(new) - tail, tail)]
    elif matching.ordered and not edited:
        # All is still there, so a few records that are in line by chance must not break up a run that moved.
        blocks = [block for block in blocks if block[2] >= PHRASE or block[0] in (0, len(old) - tail)]
    for start, new_start, length in blocks:
        for offset in range(length):
            matching.pair(seeds[start + offset], candidates[new_start + offset])
    if edited:
        _repeats_in_place(matching, *counts)
    if matching.ordered:
        match_runs(matching, *counts)
    return without_chance(matching, *counts) if edited else matching.free()


def _all_in_place(matching: Matching, seeds: list[int], candidates: list[int]) -> bool:
    """Pair by position if every record was edited where it stands, though some now equal others of the seed."""
    if len(seeds) != len(candidates) or len(seeds) < _SAMPLE:
        return False
    pairs = list(zip(seeds, candidates, strict=True))
    if not all(_is_alike(matching, i, j) for i, j in pairs[:: len(pairs) // _SAMPLE]):
        return False
    for i, j in pairs:
        if matching.seed[i].kind.family == matching.candidate[j].kind.family:
            matching.pair(i, j)
    return True


def _repeats_in_place(matching: Matching, old: Counter[int], new: Counter[int]) -> None:
    """A 0 changed to a 1 here, and a 1 to a 0 there, are two corruptions and no moves."""
    for gap in matching.gaps(()):
        if len(gap.seed) == len(gap.candidate):
            for i, j in zip(*gap, strict=True):
                digests = matching.seed[i].digest, matching.candidate[j].digest
                if any(old[each] > 1 or new[each] > 1 for each in digests) and _is_alike(matching, i, j):
                    matching.pair(i, j)


def _is_alike(matching: Matching, i: int, j: int) -> bool:
    seed, candidate = matching.seed[i], matching.candidate[j]
    if seed.kind.family != candidate.kind.family:
        return False
    if isinstance(seed, Value) and isinstance(candidate, Value):
        return True
    return likeness(matching.features(seed), matching.features(candidate)) >= ALIKE
