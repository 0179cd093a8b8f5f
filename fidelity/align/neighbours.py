"""Tell identical labelled groups apart by what they point to, and by what points to them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

#: A reference: the label of the group that holds it, if any; its role there; and its target.
Link = tuple[Hashable, int, Hashable]
Colours = dict[Hashable, int]

_REFINEMENTS = 12


class Network:
    """The labelled groups of one document. `colours[n]` is equal for those that look alike for n links around."""

    def __init__(self, digests: Colours, links: Iterable[Link]) -> None:
        self.colours = [digests]
        self.around: dict[Hashable, list[tuple[int, Hashable]]] = {label: [] for label in digests}
        for holder, role, target in links:
            if holder in digests:
                self.around[holder].append((role, target))
            if target in digests:
                self.around[target].append((~role, holder))

    def refine(self) -> bool:
        """Look one link further. False if that tells no more groups apart."""
        last = self.colours[-1]
        refined = {
            label: hash((last[label], *sorted(hash((role, last.get(other, 0))) for role, other in around)))
            for label, around in self.around.items()
        }
        self.colours.append(refined)
        return len(set(refined.values())) > len(set(last.values()))


def match_identical(
    seed: Network, candidate: Network, seeds: Sequence[Hashable], candidates: Sequence[Hashable]
) -> dict[Hashable, Hashable]:
    """The seed's label for each of the `candidates` that is identical to one of the `seeds`."""
    matcher = _Matcher(seed, candidate, seeds, candidates)
    for depth in range(_REFINEMENTS + 1):
        for old, new in matcher.classes(depth, seeds, candidates):
            if len(old) == len(new) == 1:
                matcher.pair(old[0], new[0])
        if not any(matcher.classes(depth, seeds, candidates)) or depth == _REFINEMENTS:
            break
        if not (seed.refine() | candidate.refine()):
            break
    # What is still alike is symmetric: any choice will do, if the neighbours follow it.
    matcher.spread()
    for depth in reversed(range(len(seed.colours))):
        for old, new in matcher.classes(depth, seeds, candidates):
            for pair in matcher.choices(old, new):
                matcher.pair(*pair)
                matcher.spread()
    return matcher.labels


class _Matcher:
    def __init__(
        self, seed: Network, candidate: Network, seeds: Sequence[Hashable], candidates: Sequence[Hashable]
    ) -> None:
        self._networks = seed, candidate
        self._free = set(seeds), set(candidates)
        self._fresh: list[tuple[Hashable, Hashable]] = []
        self.labels: dict[Hashable, Hashable] = {}

    def pair(self, seed: Hashable, candidate: Hashable) -> None:
        self.labels[candidate] = seed
        self._free[0].remove(seed)
        self._free[1].remove(candidate)
        self._fresh.append((seed, candidate))

    def classes(self, depth: int, *sides: Iterable[Hashable]) -> list[tuple[list[Hashable], list[Hashable]]]:
        """The free labels of each colour that both sides have."""
        classes: dict[int, tuple[list[Hashable], list[Hashable]]] = {}
        for side, labels in enumerate(sides):
            colours = self._networks[side].colours[depth]
            for label in labels:
                if label in self._free[side]:
                    classes.setdefault(colours[label], ([], []))[side].append(label)
        return [each for each in classes.values() if all(each)]

    def choices(self, old: list[Hashable], new: list[Hashable]) -> Iterator[tuple[Hashable, Hashable]]:
        """Pairs that are still free when their turn comes: equal labels first, then in order."""
        seeds, candidates = self._free
        same = set(old)
        yield from ((label, label) for label in new if label in same and label in seeds and label in candidates)
        yield from zip(
            (each for each in old if each in seeds), (each for each in new if each in candidates), strict=False
        )

    def spread(self) -> None:
        """Pair the free neighbours of the new pairs, and theirs in turn."""
        while self._fresh and self._free[0]:
            pair = self._fresh.pop()
            old, new = (_by_role(network.around[label]) for network, label in zip(self._networks, pair, strict=True))
            for role, seeds in old.items():
                for depth in reversed(range(len(self._networks[0].colours))):
                    for alike in self.classes(depth, seeds, new.get(role, ())):
                        for each in self.choices(*alike):
                            self.pair(*each)


def _by_role(around: list[tuple[int, Hashable]]) -> Mapping[int, list[Hashable]]:
    found: dict[int, list[Hashable]] = {}
    for role, label in around:
        found.setdefault(role, []).append(label)
    return found
