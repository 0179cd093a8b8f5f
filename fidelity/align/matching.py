"""The pairs found so far between two lists of siblings, and the gaps that they leave."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from fidelity.align.features import Features, features_of
from fidelity.align.order import out_of_order
from fidelity.align.scans import edited_indexes, indexes_of
from fidelity.tree import Node

FREE = -1
#: Spoken for, though by no one partner: the second half of a split paragraph.
ABSORBED = -2


class Gap(NamedTuple):
    """The unmatched siblings on each side between the same two matched neighbours."""

    seed: list[int]
    candidate: list[int]


class Matching:
    def __init__(
        self,
        seed: Sequence[Node],
        candidate: Sequence[Node],
        ordered: bool,
        features: Callable[[Node], Features] = features_of,
    ) -> None:
        self.seed = seed
        self.candidate = candidate
        self.ordered = ordered
        self.features = features
        #: For each seed, the index of its candidate; and the reverse.
        self.forward = [FREE] * len(seed)
        self.backward = [FREE] * len(candidate)

    def pair(self, i: int, j: int) -> None:
        self.forward[i] = j
        self.backward[j] = i

    def pair_all(self, seeds: Iterable[int], partners: Iterable[int | None]) -> None:
        forward, backward = self.forward, self.backward
        for i, j in zip(seeds, partners, strict=True):
            if j is not None:
                forward[i] = j
                backward[j] = i

    def unpair(self, i: int) -> None:
        if self.forward[i] >= 0:
            self.backward[self.forward[i]] = FREE
        self.forward[i] = FREE

    def pairs(self) -> list[tuple[int, int]]:
        return [(i, j) for i, j in enumerate(self.forward) if j >= 0]

    def edited(self) -> list[int]:
        """The seeds that differ from their partners."""
        return edited_indexes(self.seed, self.candidate, self.forward)

    def free(self) -> tuple[list[int], list[int]]:
        return indexes_of(self.forward, FREE), indexes_of(self.backward, FREE)

    def unique_pairs(
        self, seeds: list[int], candidates: list[int], identity: Callable[[Node], Hashable]
    ) -> list[tuple[int, int]]:
        """Among these, the pairs that have an `identity` which no other has. None is no identity."""
        old, new = _unique(self.seed, seeds, identity), _unique(self.candidate, candidates, identity)
        return [(i, new[same]) for same, i in old.items() if i != FREE and new.get(same, FREE) != FREE]

    def moved(self) -> list[int]:
        """The seeds whose partners are out of order, where order carries meaning."""
        if not self.ordered:
            return []
        partners = [j for j in self.forward if j >= 0]
        if partners == sorted(partners):
            return []
        seed = self.seed
        placed = [i for i, j in enumerate(self.forward) if j >= 0 and not (seed[i].kind.loose or seed[i].kind.optional)]
        strays = out_of_order([self.forward[i] for i in placed], [seed[i].weight for i in placed])
        return [placed[index] for index in strays]

    def gaps(self, moved: Collection[int], reopened: Collection[int] = ()) -> list[Gap]:
        """The gaps between pairs that did not move. The pairs of the `reopened` seeds count as unmatched."""
        seeds, candidates = self.free()
        if not (seeds or candidates or reopened):
            return []
        if reopened:
            seeds = sorted([*seeds, *reopened])
            candidates = sorted([*candidates, *(self.forward[i] for i in reopened)])
        adrift = {*moved, *reopened}
        gaps: dict[tuple[int, int], Gap] = {}
        for side, indexes, partners in ((0, seeds, self.forward), (1, candidates, self.backward)):
            # A neighbour is known by its seed.
            size, after = len(partners), -1
            seed_at = partners if side else range(size)
            for index in indexes:
                if index > after:
                    before, after = index - 1, index + 1
                    while before >= 0 and (partners[before] < 0 or seed_at[before] in adrift):
                        before -= 1
                    while after < size and (partners[after] < 0 or seed_at[after] in adrift):
                        after += 1
                    neighbours = seed_at[before] if before >= 0 else FREE, seed_at[after] if after < size else FREE
                    gap = gaps.setdefault(neighbours, Gap([], []))
                gap[side].append(index)
        return list(gaps.values())


def _unique(nodes: Sequence[Node], indexes: list[int], identity: Callable[[Node], Hashable]) -> dict[Hashable, int]:
    found: dict[Hashable, int] = {}
    for index in indexes:
        if (same := identity(nodes[index])) is not None:
            found[same] = FREE if same in found else index
    return found
