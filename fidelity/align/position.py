"""Pair the leftovers that stand in each other's place."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from fidelity.align.features import ALIKE, Features, containment, features_of, shared
from fidelity.tree import RAW, Node

_WINDOW = 8
_SIZE_RATIO = 3


def facing(
    seed: Sequence[Node], candidate: Sequence[Node], features: Callable[[Node], Features] = features_of
) -> list[tuple[int, int]]:
    """Pairs of one family, in order, from the two sides of a gap."""
    if len(seed) == len(candidate) == 1:
        kinds = seed[0].kind, candidate[0].kind
        return [(0, 0)] if kinds[0].family == kinds[1].family or RAW in kinds else []
    families: dict[str, tuple[list[int], list[int]]] = {}
    for side, nodes in enumerate((seed, candidate)):
        for index, node in enumerate(nodes):
            families.setdefault(node.kind.family, ([], []))[side].append(index)
    pairs: list[tuple[int, int]] = []
    for seeds, candidates in families.values():
        if len(seeds) == len(candidates):
            pairs += zip(seeds, candidates, strict=True)
        elif len(seeds) < len(candidates):
            pairs += _chosen(seed, seeds, candidate, candidates, features)
        else:
            pairs += ((i, j) for j, i in _chosen(candidate, candidates, seed, seeds, features))
    return sorted(pairs)


def _chosen(
    few: Sequence[Node],
    few_indexes: list[int],
    many: Sequence[Node],
    many_indexes: list[int],
    features: Callable[[Node], Features],
) -> Iterator[tuple[int, int]]:
    """For each of the few, the likeliest of the next of the many."""
    known: dict[int, Features] = {}
    first = 0
    for done, index in enumerate(few_indexes):
        spare = len(many_indexes) - first - (len(few_indexes) - done)
        window = range(first, first + min(spare + 1, _WINDOW))
        known = {each: known.get(each) or features(many[many_indexes[each]]) for each in window}
        own = features(few[index])
        best = max(window, key=lambda each: shared(own, known[each]))
        sizes = sorted((len(own), len(known[best])))
        # "... rest unchanged ..." replaces no one paragraph of those that it stands for.
        like_for_like = sizes[1] <= _SIZE_RATIO * sizes[0] and len(many_indexes) <= _SIZE_RATIO * len(few_indexes)
        if like_for_like or containment(own, known[best]) >= ALIKE:
            yield index, many_indexes[best]
            first = best + 1
