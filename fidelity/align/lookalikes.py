"""Pair the siblings that were edited, by their keys and by what they still share."""

from __future__ import annotations

from collections.abc import Hashable

from fidelity.align.features import ALIKE, Features, comparable, likeness, one_wraps_the_other, shared
from fidelity.align.matching import Gap, Matching
from fidelity.align.similarity import Rater, best_first, likely_pairs
from fidelity.tree import Node

_SURELY_ALIKE = 0.75
_SAME_KEY_BONUS = 0.35
_SAME_PLACE_BONUS = 0.15
# Two small records may share fewer features than this by chance.
_TELLING_FEATURES = 3
# What a flag or an absent value means in a tree, however its format spells it. Such a value identifies nothing.
_FLAGS = frozenset({"true", "false", "null"})
# Siblings that are sampled for what they all have: about this many, at least half that, and none that is huge.
_SAMPLE = 12
_HUGE = 1000

_ByIndex = dict[int, Features]


def by_content(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    """Pair by key and by similarity. The key and the place are hints, which content can outweigh."""
    seed, candidate = matching.seed, matching.candidate
    keyed = matching.unique_pairs(seeds, candidates, _key)
    if len(seeds) == len(candidates) == len(keyed) == 1:
        matching.pair(*keyed[0])
        return
    gaps = matching.gaps(matching.moved())
    if len(seeds) == len(candidates) == len(gaps) == 1:
        return  # position will pair them, with no need to read them
    old = {i: matching.features(seed[i]) for i in seeds}
    new = {j: matching.features(candidate[j]) for j in candidates}
    rater = Rater(_sample(matching))
    # Most keys are right, which spares a search for their records.
    for i, j in keyed:
        if rater.rate(old[i], new[j]) >= _SURELY_ALIKE:
            matching.pair(i, j)
            del old[i], new[j]
    if not old or not new:
        return

    paired = []
    for i, j in best_first(_rated(matching, gaps, old, new, dict(keyed), rater)):
        if not one_wraps_the_other(seed[i], candidate[j]):
            matching.pair(i, j)
            paired.append(i)
    _undo_doubtful_moves(matching, paired, old, new)


def _rated(
    matching: Matching, gaps: list[Gap], old: _ByIndex, new: _ByIndex, keyed: dict[int, int], rater: Rater
) -> list[tuple[float, int, int]]:
    """The pairs that are alike enough, with their ratings."""
    seed, candidate = matching.seed, matching.candidate
    seed_gap = {i: gap for gap in gaps for i in gap.seed}
    candidate_gap = {j: gap for gap in gaps for j in gap.candidate}
    facing = {i: j for gap in gaps if len(gap.seed) == len(gap.candidate) for i, j in zip(*gap, strict=True)}
    rated = []
    for i, j in dict.fromkeys([*likely_pairs(old, new), *keyed.items(), *facing.items()]):
        if i not in old or j not in new or seed[i].kind.family != candidate[j].kind.family:
            continue
        rating = rater.rate(old[i], new[j]) if comparable(old[i], new[j]) else 0.0
        near = seed_gap[i] is candidate_gap[j]
        if seed[i].key is not None and _key(seed[i]) == _key(candidate[j]):
            rating = max(rating + _SAME_KEY_BONUS, ALIKE)
        elif not (near or _is_telling(matching, seed[i], candidate[j], old[i], new[j])):
            continue
        if (facing.get(i) == j or (near and i not in facing)) and keyed.get(i, j) == j:
            rating += _SAME_PLACE_BONUS
        if rating >= ALIKE:
            rated.append((rating, i, j))
    return rated


def _undo_doubtful_moves(matching: Matching, paired: list[int], old: _ByIndex, new: _ByIndex) -> None:
    """With no key to vouch for it, a weak likeness is enough to stay in place, but not to have moved."""
    seed, candidate, forward = matching.seed, matching.candidate, matching.forward
    unsure = {i for i in paired if seed[i].key is None or seed[i].key != candidate[forward[i]].key}
    for i in unsure.intersection(matching.moved() if unsure else ()):
        own, partner = old[i], new[forward[i]]
        # A small record may differ in one feature, unless that is half of it.
        needed = len(own) if len(own) <= 2 else min(len(own) - 1, _TELLING_FEATURES)
        if likeness(own, partner) < ALIKE or shared(own, partner) < needed:
            matching.unpair(i)


def _key(node: Node) -> Hashable:
    return None if node.key is None else (node.kind.family, node.name, node.key)


def _is_telling(matching: Matching, seed: Node, candidate: Node, old: Features, new: Features) -> bool:
    """Whether what two siblings in different places share could identify them, rather than be chance."""
    if min(len(old), len(new)) >= _TELLING_FEATURES:
        return True
    # A field that was renamed keeps its value; a flag or a digit is anybody's.
    if seed.name != candidate.name:
        return old == new and (bool(seed.children) or (len(seed.meaning) > 1 and seed.meaning not in _FLAGS))
    return not matching.ordered


def _sample(matching: Matching) -> list[Features]:
    """The features of a few siblings, to show what they all have."""
    seed = matching.seed
    sample = [node for node in seed[:: max(len(seed) // _SAMPLE, 1)] if node.weight < _HUGE]
    return list(map(matching.features, sample)) if 2 * len(sample) >= _SAMPLE else []
