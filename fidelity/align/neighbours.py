"""Tell labelled groups apart by what they point to, and by what points to them.

Both documents lie in one network. Its connected parts that are alike on both sides are paired exactly,
by refining a partition. In the damaged rest, pairs grow from the places that are furthest from any damage.
No choice depends on the order of hashes, and every search has a budget that is linear in the network's size.
"""

from __future__ import annotations

import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain, islice, product

Pairs = dict[int, int]
#: Nodes of the seed, and nodes of the candidate.
Sides = tuple[list[int], list[int]]

_STEPS, _STEPS_PER_NODE = 100_000, 60
_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 64
_ATTEMPTS, _NODES_IN_ATTEMPTS = 24, 10_000
_ALL_PAIRS = 64


class Network:
    """Coloured nodes and their links. The seed's come first, up to `boundary`."""

    def __init__(self) -> None:
        self.colours: list[int] = []
        #: None for a node that only joins others, as a bond does.
        self.labels: list[Hashable] = []
        self.around: list[list[tuple[int, int]]] = []
        #: The labelled nodes that their links may pair with one of other content.
        self.pliable: set[int] = set()
        #: Those of them whose colour says nothing of their content.
        self.blank: set[int] = set()
        #: Nodes that are details of another, as a wedge is of its bond.
        self.details: set[int] = set()
        self.boundary = 0

    def add(self, colour: int, label: Hashable = None) -> int:
        self.colours.append(colour)
        self.labels.append(label)
        self.around.append([])
        return len(self.colours) - 1

    def link(self, holder: int, role: int, target: int) -> None:
        self.around[holder].append((role, target))
        self.around[target].append((~role, holder))

    def may_be_edited(self, old: int, new: int) -> bool:
        return self.pliable.issuperset((old, new)) or self.labels[old] is self.labels[new] is None

    def layers(self, nodes: Sequence[int]) -> list[dict[int, int]]:
        """The colours at each depth. At depth n they are equal for nodes that look alike for n links around."""
        layers = [{node: self.colours[node] for node in nodes}]
        count = len(set(layers[0].values()))
        for _ in range(min(max(_STEPS // (len(nodes) + 1), _FEWEST_ROUNDS), _MOST_ROUNDS)):
            last = layers[-1]
            layer = {
                node: hash((last[node], sum([hash((role, last[other])) ** 2 for role, other in self.around[node]])))
                for node in nodes
            }
            layers.append(layer)
            if count == (count := len(set(layer.values()))):
                break
        return layers

    def fingerprint(self) -> int:
        """Equal for networks that differ only in their labels, and seldom for others."""
        return hash(tuple(sorted(self.layers(range(len(self.colours)))[-1].values())))

    def parts(self) -> Iterator[list[int]]:
        seen = set()
        for first in range(len(self.colours)):
            if first not in seen:
                seen.add(first)
                part = [first]
                for node in part:
                    for _, other in self.around[node]:
                        if other not in seen:
                            seen.add(other)
                            part.append(other)
                yield sorted(part)


def match_network(network: Network) -> Pairs:
    """The candidate's node for each of the seed's that has a partner."""
    alike: dict[Hashable, tuple[list[list[int]], list[list[int]]]] = {}
    for part in network.parts():
        colours = tuple(sorted([network.colours[node] for node in part]))
        alike.setdefault(colours, ([], []))[part[0] >= network.boundary].append(part)
    pairs: Pairs = {}
    rest: list[int] = []
    search = _Search(network)
    for seeds, candidates in alike.values():
        for old, new in _by_shape(network, seeds, candidates):
            new.reverse()
            for part in old:
                for index in reversed(range(len(new) if search.steps > 0 else 0)):
                    if search.steps > 0 and (found := search.isomorphism(part, new[index])):
                        pairs.update(found)
                        del new[index]
                        break
                else:
                    rest += part
            rest += chain.from_iterable(new)
    return pairs | _match_damaged(network, search, sorted(rest))


def _by_shape(
    network: Network, seeds: list[list[int]], candidates: list[list[int]]
) -> Iterable[tuple[list[list[int]], list[list[int]]]]:
    """Divide many parts of the same colours, so that not every two of them need be tried."""
    if len(seeds) * len(candidates) <= _ALL_PAIRS:
        return [(seeds, candidates)]
    colours = network.layers([*chain(*seeds, *candidates)])[-1]
    found: dict[Hashable, tuple[list[list[int]], list[list[int]]]] = {}
    for side, parts in enumerate((seeds, candidates)):
        for part in parts:
            found.setdefault(tuple(sorted([colours[node] for node in part])), ([], []))[side].append(part)
    return found.values()


class _Search:
    """Divides two parts into cells of nodes that may be partners, until each cell is a pair."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.steps = 10 * _STEPS + _STEPS_PER_NODE * len(network.colours)
        self._cell_of: dict[int, int] = {}
        self._cells: list[dict[int, None]] = []
        #: The cell that each was split from.
        self._origins: list[int] = []

    def isomorphism(self, old: list[int], new: list[int]) -> Pairs | None:
        network = self._network
        self._cell_of, self._cells, self._origins = dict.fromkeys(old + new, 0), [dict.fromkeys(old + new)], [0]
        self.steps -= 2 * len(old)
        for nodes in _grouped((network.colours[node], node) for node in old + new):
            self._split(0, nodes)
        if not self._refine(1):
            return None
        namesakes = {network.labels[node]: node for node in new if network.labels[node] is not None}
        order = sorted(old, key=lambda node: network.labels[node] is None)
        choices: list[tuple[int, int, Iterator[int]]] = []
        for_now = 0
        while for_now < len(order):
            cell = self._cell_of[node := order[for_now]]
            if len(self._cells[cell]) > 2:
                choices.append((for_now, len(self._cells), self._options(cell, namesakes.get(network.labels[node]))))
                while not self._choose(order[choices[-1][0]], *choices[-1][1:]):
                    choices.pop()
                    if not choices or self.steps < 0:
                        return None
                for_now = choices[-1][0]
            for_now += 1
        return {node: max(self._cells[self._cell_of[node]]) for node in old}

    def _options(self, cell: int, namesake: int | None) -> Iterator[int]:
        """What is still alike is nearly always symmetric, so that the first option will do."""
        members, boundary = self._cells[cell], self._network.boundary
        first = namesake if namesake in members else next(node for node in reversed(members) if node >= boundary)
        assert first is not None
        yield first
        yield from [node for node in members if node >= boundary and node != first]

    def _choose(self, node: int, count: int, options: Iterator[int]) -> bool:
        """Go back to when there were `count` cells, and pair the node with the next option that fits."""
        while self.steps >= 0:
            while len(self._cells) > count:
                members, origin = self._cells.pop(), self._origins.pop()
                self._cells[origin].update(members)
                self._cell_of.update(dict.fromkeys(members, origin))
            if (partner := next(options, None)) is None:
                break
            self._split(self._cell_of[node], [node, partner])
            if self._refine(count):
                return True
        return False

    def _split(self, cell: int, nodes: list[int]) -> None:
        for node in nodes:
            del self._cells[cell][node]
            self._cell_of[node] = len(self._cells)
        self._cells.append(dict.fromkeys(nodes))
        self._origins.append(cell)

    def _refine(self, first: int) -> bool:
        """Split the cells by their links to each cell from `first` on. False if the two sides fall unevenly."""
        around, boundary = self._network.around, self._network.boundary
        for splitter in (self._cells[index] for index in _until_end(self._cells, first)):
            roles: dict[int, list[int]] = {}
            for node in splitter:
                for role, other in around[node]:
                    if other in self._cell_of:
                        roles.setdefault(other, []).append(role)
            self.steps -= len(roles) + 1
            groups = _grouped(((self._cell_of[node], *sorted(each)), node) for node, each in roles.items())
            # The largest comes last, and stays in its cell if it is all that is left there.
            for nodes in sorted(groups, key=len):
                if 2 * sum([node < boundary for node in nodes]) != len(nodes) or self.steps < 0:
                    return False
                if len(nodes) < len(self._cells[cell := self._cell_of[nodes[0]]]):
                    self._split(cell, nodes)
        return True


def _until_end(growing: Sequence[object], index: int) -> Iterator[int]:
    while index < len(growing):
        yield index
        index += 1


def _grouped(items: Iterable[tuple[Hashable, int]]) -> Iterable[list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for key, node in items:
        groups.setdefault(key, []).append(node)
    return groups.values()


def _match_damaged(network: Network, search: _Search, nodes: list[int]) -> Pairs:
    """Grow pairs in several ways where the nodes are few, and keep the way that leaves the least changed."""
    split = bisect_left(nodes, network.boundary)
    if not 0 < split < len(nodes):
        return {}
    surplus = _surplus(network, (nodes[:split], nodes[split:]))
    least = max(surplus[0].total(), surplus[1].total(), 1)
    layers = network.layers(nodes)
    labelled = [network.colours[node] for node in nodes[:split] if network.labels[node] is not None]
    attempts = min(_ATTEMPTS, _NODES_IN_ATTEMPTS // len(nodes)) if len(set(labelled)) < len(labelled) else 0
    best: tuple[int, Pairs] | None = None
    for attempt in range(attempts or 1):
        pairs = _Growth(network, layers, surplus, attempt).grow(nodes)
        cost = _cost(network, pairs, max(split, len(nodes) - split))
        if best is None or cost < best[0]:
            best = cost, pairs
        if cost <= least:
            return pairs
        if not attempt and (found := _but_for_one(network, search, (nodes[:split], nodes[split:]))):
            return found
    return best[1] if best else {}


def _surplus(network: Network, sides: Sides) -> tuple[Counter[int], Counter[int]]:
    old, new = (Counter([network.colours[node] for node in side]) for side in sides)
    return old - new, new - old


def _but_for_one(network: Network, search: _Search, sides: Sides) -> Pairs | None:
    """The exact pairs, if one node has another colour and all else is alike. In a cage, growth seldom finds them."""
    colours = network.colours
    uneven = {colour for side in _surplus(network, sides) for colour in side}
    old, new = ([node for node in side if node not in network.details or colours[node] not in uneven] for side in sides)
    surplus = _surplus(network, (old, new))
    if not surplus[0].total() == surplus[1].total() == 1:
        return None
    (before,), (after,) = surplus
    suspects = [node for node in old if colours[node] == before], [node for node in new if colours[node] == after]
    if not network.may_be_edited(suspects[0][0], suspects[1][0]):
        return None
    for node in min(suspects, key=len):
        own = colours[node]
        colours[node] = before if own == after else after
        found = search.isomorphism(old, new)
        colours[node] = own
        if found or search.steps < 0:
            return found
    return None


def _cost(network: Network, pairs: Pairs, size: int) -> int:
    """The nodes that have no equal partner, and the links between paired nodes that the candidate lacks."""
    changed = sum(network.colours[old] != network.colours[new] for old, new in pairs.items())
    lost = 0
    for old, new in pairs.items():
        links = set(network.around[new])
        lost += sum(other in pairs and (role, pairs[other]) not in links for role, other in network.around[old])
    return size - len(pairs) + changed + lost // 2


class _Growth:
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
            if count > _ALL_PAIRS:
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
