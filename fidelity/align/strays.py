"""Pair leftovers over the whole document, with one another or with nodes inside them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.align.features import WRAPPER_DEPTH, comparable, features_of, likeness
from fidelity.align.leftovers import Leftovers
from fidelity.align.places import Place
from fidelity.align.similarity import likely_pairs
from fidelity.tree import RAW, Group, Node

# More than among siblings, since here no place speaks for a pair.
_MUCH_ALIKE = 0.7
# Less than this turns up elsewhere by chance: in a record that is unmatched as a whole, or inside one.
_TELLING = 3
_TELLING_INSIDE = 6
TWINS_TRIED = 8


class Stray(NamedTuple):
    """An unmatched node, or one inside it."""

    place: Place
    top: Place
    gap: Leftovers

    @property
    def is_top(self) -> bool:
        return self.place is self.top


StrayPair = tuple[Stray, Stray]


def pair_strays(gaps: Sequence[Leftovers]) -> list[StrayPair]:
    """The pairs, in the seed's order: first the identical are taken, and then the similar."""
    old = [Stray(place, place, gap) for gap in gaps for place in gap.seed if not place.node.kind.optional]
    new = [Stray(place, place, gap) for gap in gaps for place in gap.candidate if not place.node.kind.optional]
    if not old or not new:
        return []
    inside_old, inside_new = _insides(old, new), _insides(new, old)
    seeds, candidates = _sought(old, new + inside_new) + inside_old, _sought(new, old + inside_old) + inside_new
    chooser = _Chooser()
    for seed, candidate in _identical(seeds, candidates, chooser):
        chooser.take(seed, candidate)
    for seed, candidate in _similar(list(filter(chooser.is_free, seeds)), list(filter(chooser.is_free, candidates))):
        chooser.take(seed, candidate)
    return sorted(chooser.pairs, key=lambda pair: pair[0].place.order)


def upwards(place: Place | None, top: Place) -> Iterator[Place]:
    while place and place is not top.parent:
        yield place
        place = place.parent


def is_near(seed: Stray, candidate: Stray) -> bool:
    """Whether they stand in the same place, but for their wrappers."""
    parent = seed.gap.parent
    return seed.gap is candidate.gap or (parent is candidate.gap.parent and not parent.node.kind.ordered)


def _sought(strays: list[Stray], others: list[Stray]) -> list[Stray]:
    families = {stray.place.node.kind.family for stray in others} - {RAW.family}
    return [stray for stray in strays if stray.place.node.kind.family in families]


def _insides(tops: list[Stray], others: list[Stray]) -> list[Stray]:
    """The nodes inside the strays that could be one of the other side's."""
    families = {stray.place.node.kind.family for stray in others}
    least = 0.5 * min(stray.place.node.weight for stray in others)
    found: list[Stray] = []
    for top in tops:
        level = [top.place]
        for _ in range(WRAPPER_DEPTH):
            level = [
                place.child(index)
                for place in level
                if isinstance(place.node, Group)
                for index, child in enumerate(place.node.children)
                if child.weight >= least and (child.kind.family in families or child.children)
            ]
            if not level:
                break
            found += [Stray(place, top.place, top.gap) for place in level if place.node.kind.family in families]
    return found


class _Chooser:
    """Takes pairs, but never a node together with one inside it."""

    def __init__(self) -> None:
        self.pairs: list[StrayPair] = []
        self._taken: set[Place] = set()
        self._opened: set[Place] = set()

    def is_free(self, stray: Stray) -> bool:
        return stray.place not in self._opened and not any(
            place in self._taken for place in upwards(stray.place, stray.top)
        )

    def take(self, seed: Stray, candidate: Stray) -> None:
        if self.is_free(seed) and self.is_free(candidate):
            self.pairs.append((seed, candidate))
            for stray in (seed, candidate):
                self._taken.add(stray.place)
                self._opened.update(upwards(stray.place, stray.top))


def _is_plausible(seed: Stray, candidate: Stray) -> bool:
    node = seed.place.node
    identified = isinstance(node, Group) or node.name is not None or node.weight >= _TELLING * node.kind.unit
    if seed.is_top and candidate.is_top:
        # Two small things that swapped places are two corruptions. And siblings have had their chance.
        replaced = all(len(stray.gap.seed) == len(stray.gap.candidate) for stray in (seed, candidate))
        swapped = replaced and node.weight < _TELLING_INSIDE * node.kind.unit
        return identified and not swapped and seed.gap.parent is not candidate.gap.parent
    if not seed.is_top and not candidate.is_top:
        return False
    fills_its_wrapper = all(
        stray.place.node.weight >= _MUCH_ALIKE * stray.top.node.weight for stray in (seed, candidate)
    )
    return (
        is_near(seed, candidate)
        or (identified and fills_its_wrapper)
        or (node.key is not None and node.digest == candidate.place.node.digest)
        or node.weight >= _TELLING_INSIDE * node.kind.unit
    )


def _identical(seeds: list[Stray], candidates: list[Stray], chooser: _Chooser) -> Iterator[StrayPair]:
    near: dict[tuple[int, Place], list[Stray]] = {}
    anywhere: dict[tuple[int, bool], list[Stray]] = {}
    for stray in reversed(candidates):
        near.setdefault((stray.place.node.digest, stray.gap.parent), []).append(stray)
        anywhere.setdefault((stray.place.node.digest, stray.is_top), []).append(stray)
    for seed in sorted(seeds, key=lambda stray: -stray.place.node.weight):
        digest = seed.place.node.digest
        if (digest, True) not in anywhere and not (seed.is_top and (digest, False) in anywhere):
            continue
        for waiting in (
            near.get((digest, seed.gap.parent)),
            anywhere.get((digest, True)),
            anywhere.get((digest, False)),
        ):
            while waiting and not chooser.is_free(waiting[-1]):
                waiting.pop()
            for candidate in (waiting or [])[: -TWINS_TRIED - 1 : -1]:
                if _is_plausible(seed, candidate):
                    yield seed, candidate


def _similar(seeds: list[Stray], candidates: list[Stray]) -> Iterator[StrayPair]:
    old, new = (
        {index: features_of(stray.place.node) for index, stray in enumerate(side) if _has_substance(stray.place.node)}
        for side in (seeds, candidates)
    )
    if not old or not new:
        return
    rated = []
    for i, j in likely_pairs(old, new):
        seed, candidate = seeds[i], candidates[j]
        if seed.place.node.kind.family == candidate.place.node.kind.family and _is_plausible(seed, candidate):
            rating = likeness(old[i], new[j]) if comparable(old[i], new[j]) else 0.0
            if rating >= _MUCH_ALIKE:
                # Of nodes that hold little but one another, take the one of the same children and name.
                rating += _same_children(seed.place.node, candidate.place.node)
                rated.append((-rating, seed.place.node.name != candidate.place.node.name, i, j))
    for *_, i, j in sorted(rated):
        yield seeds[i], candidates[j]


def _has_substance(node: Node) -> bool:
    return node.weight >= _TELLING * node.kind.unit > 0 or (node.kind.flows and not isinstance(node, Group))


def _same_children(seed: Node, candidate: Node) -> float:
    digests = {child.digest for child in candidate.children}
    return sum(child.digest in digests for child in seed.children) / (len(seed.children) or 1)
