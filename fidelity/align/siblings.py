"""Match siblings, from the cheap and sure ways to the costly and unsure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable

from fidelity.align.equals import by_digest
from fidelity.align.features import one_wraps_the_other
from fidelity.align.lookalikes import by_content
from fidelity.align.matching import FREE, Matching
from fidelity.tree import Node


def match(matching: Matching) -> None:
    """Pair the siblings that their content identifies. What only position can pair stays free."""
    for step in (by_digest, _by_label, _by_name, by_content):
        seeds, candidates = matching.free()
        if not seeds or not candidates:
            return
        step(matching, seeds, candidates)


def match_ends(matching: Matching, equal: Callable[[Node, Node], bool]) -> None:
    """Pair from both ends inwards, as long as the siblings are `equal`: a series may be a little off throughout."""
    seeds, candidates = range(len(matching.seed)), range(len(matching.candidate))
    for pairs in (zip(seeds, candidates, strict=False), zip(reversed(seeds), reversed(candidates), strict=False)):
        for i, j in pairs:
            if FREE == matching.forward[i] == matching.backward[j] and equal(matching.seed[i], matching.candidate[j]):
                matching.pair(i, j)
            else:
                break


def _by_label(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    """Keep to the pairs through which the references were resolved."""
    for i, j in matching.unique_pairs(seeds, candidates, lambda node: node.label):
        matching.pair(i, j)


def _by_name(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    """Pair the fields that are the only ones of their name, or of their kind in a record."""

    def field(node: Node) -> Hashable:
        if node.name is not None:
            return node.name
        return None if matching.ordered or node.key is not None else (node.kind.name,)

    if pairs := matching.unique_pairs(seeds, candidates, field):
        old, new = Counter(map(field, matching.seed)), Counter(map(field, matching.candidate))
        for i, j in pairs:
            seed, candidate = matching.seed[i], matching.candidate[j]
            if old[field(seed)] == new[field(seed)] == 1 and not one_wraps_the_other(seed, candidate):
                matching.pair(i, j)
