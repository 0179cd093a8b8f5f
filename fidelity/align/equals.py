"""Pair the siblings that have equal digests. Where those repeat, their sequence says which is which."""

from __future__ import annotations

from collections import Counter
from itertools import compress
from operator import ne

from fidelity.align.features import ALIKE, likeness
from fidelity.align.matching import Matching
from fidelity.align.phrases import PHRASE, match_runs, without_chance
from fidelity.align.scans import common_ends, digests_of
from fidelity.align.sequence import equal_blocks
from fidelity.tree import Node, Value

_SAMPLE = 12


def by_digest(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    old, new = digests_of(matching.seed, seeds), digests_of(matching.candidate, candidates)
    if matching.ordered and len(old) == len(new):
        edited = compress(zip(seeds, candidates, strict=True), map(ne, old, new))
        if all(_has_its_essentials(matching.seed[i], matching.candidate[j]) for i, j in edited):
            matching.pair_all(seeds, candidates)
            return
    places = dict(zip(new, candidates, strict=True))
    if len(places) == len(new) and len(set(old)) == len(old):
        matching.pair_all(seeds, map(places.get, old))
        return
    seeds, candidates = _in_sequence(matching, seeds, candidates, old, new)
    waiting: dict[int, list[int]] = {}
    for j in reversed(candidates):
        waiting.setdefault(matching.candidate[j].digest, []).append(j)
    for i in seeds:
        if same := waiting.get(matching.seed[i].digest):
            matching.pair(i, same.pop())


def _has_its_essentials(seed: Node, candidate: Node) -> bool:
    """If each record in another's place has, then a detail passed to the next record, and no record moved."""
    if seed.kind is not candidate.kind or not seed.kind.record or seed.key != candidate.key:
        return False
    old, new = ([child.digest for child in record.children if child.essential] for record in (seed, candidate))
    return len(old) >= 2 and old == new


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
        matching.pair_all(seeds[start : start + length], candidates[new_start : new_start + length])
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
