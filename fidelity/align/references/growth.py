"""Grow pairs along the links of a network, from the places that are furthest from any damage."""

from __future__ import annotations

import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import islice, product

from fidelity.align.references.network import ALL_PAIRS, Network, Pairs, Sides


class Growth:
    """Each pair proposes its neighbours as pairs, and the best proposal is taken first."""

    def __init__(
        self, network: Network, layers: list[dict[int, int]], surplus: tuple[Counter[int], ...], attempt: int
    ) -> None:
        self._network = network
        self._layers = layers
        self._surplus = [side.copy() for side in surplus]
        self._attempt = attempt
        self._random = random.Random(attempt)
        self._pairs: Pairs = {}
        self._taken: set[int] = set()
        self._votes: Counter[tuple[int, int]] = Counter()
        self._proposals: list[tuple[int, bool, int, float, int, int]] = []

    def grow(self, nodes: list[int]) -> Pairs:
        for anchor in self._anchors(nodes):
            self._pair(*anchor)
            while self._proposals:
                *_, old, new = heappop(self._proposals)
                if old not in self._taken and new not in self._taken and self._may_pair(old, new):
                    self._pair(old, new)
        return self._pairs

    def _anchors(self, nodes: list[int]) -> Iterator[tuple[int, int]]:
        network = self._network
        if self._attempt:
            nodes = self._random.sample(nodes, len(nodes))
        # A deep likeness may be an accident of the damage, so later attempts start from shallower ones.
        for layer in islice(reversed(self._layers), len(self._layers) * (self._attempt % 3) // 3, None):
            nodes = [node for node in nodes if node not in self._taken]
            for old, new in sorted(self._classes(layer, nodes), key=lambda sides: len(sides[0]) * len(sides[1])):
                if len(old) == len(new) == 1 or not (network.labels[old[0]] is None or old[0] in network.blank):
                    yield from self._in_turn(old, new)

    def _classes(self, layer: dict[int, int], nodes: Iterable[int]) -> list[Sides]:
        classes: dict[int, Sides] = {}
        for node in nodes:
            classes.setdefault(layer[node], ([], []))[node >= self._network.boundary].append(node)
        return [sides for sides in classes.values() if all(sides)]

    def _in_turn(self, old: list[int], new: list[int]) -> Iterator[tuple[int, int]]:
        """Pairs that are still free when their turn comes: equal labels first, then in order."""
        labels, taken = self._network.labels, self._taken
        namesakes = {} if self._attempt else {labels[node]: node for node in new}
        same = ((node, namesakes[labels[node]]) for node in old if labels[node] in namesakes)
        yield from (pair for pair in same if taken.isdisjoint(pair))
        yield from zip(*((node for node in side if node not in taken) for side in (old, new)), strict=False)

    def _may_pair(self, old: int, new: int) -> bool:
        """Unlike nodes may be one that was edited, but not where each has an equal waiting."""
        network = self._network
        colours = network.colours[old], network.colours[new]
        if colours[0] == colours[1]:
            return True
        if not network.may_be_edited(old, new) or self._surplus[0][colours[0]] < 1 or self._surplus[1][colours[1]] < 1:
            return False
        self._surplus[0][colours[0]] -= 1
        self._surplus[1][colours[1]] -= 1
        return True

    def _pair(self, old: int, new: int) -> None:
        self._pairs[old] = new
        self._taken.update((old, new))
        by_role: dict[int, Sides] = {}
        for side, node in enumerate((old, new)):
            for role, other in self._network.around[node]:
                if other not in self._taken:
                    by_role.setdefault(role, ([], []))[side].append(other)
        for seeds, candidates in by_role.values():
            count = len(seeds) * len(candidates)
            proposed: Iterable[tuple[int, int]] = product(seeds, candidates)
            if count > ALL_PAIRS:
                classes = (sides for layer in self._layers for sides in self._classes(layer, seeds + candidates))
                proposed = dict.fromkeys(pair for sides in classes for pair in zip(*sides, strict=False))
            for pair in proposed:
                self._propose(*pair, forced=count == 1)

    def _propose(self, old: int, new: int, *, forced: bool) -> None:
        self._votes[old, new] += 1
        depth = bisect_left(self._layers, True, key=lambda layer: layer[old] != layer[new])
        labels = self._network.labels
        tie = self._random.random() if self._attempt else labels[old] != labels[new]
        # In a cage, free choices made before the forced ones contradict each other; but a link may be the damage.
        waits = self._attempt % 2 == 1 and not forced
        heappush(self._proposals, (-self._votes[old, new], waits, -depth, tie, old, new))
