"""Pair two parts of a network exactly, within a budget of steps that is linear in its size."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence

from fidelity.align.references.network import Network, Pairs

_STEPS, _STEPS_PER_NODE = 1_000_000, 60


class Search:
    """Divides two parts into cells of nodes that may be partners, until each cell is a pair."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.steps = _STEPS + _STEPS_PER_NODE * len(network.colours)
        self._cell_of: dict[int, int] = {}
        self._cells: list[dict[int, None]] = []
        #: The cell that each was split from.
        self._origins: list[int] = []

    def isomorphism(self, old: list[int], new: list[int]) -> Pairs | None:
        """Pairs that keep every colour and link, or None if there are none or the steps ran out."""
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
        turn = 0
        while turn < len(order):
            cell = self._cell_of[node := order[turn]]
            if len(self._cells[cell]) > 2:
                choices.append((turn, len(self._cells), self._options(cell, namesakes.get(network.labels[node]))))
                while not self._choose(order[choices[-1][0]], *choices[-1][1:]):
                    choices.pop()
                    if not choices or self.steps < 0:
                        return None
                turn = choices[-1][0]
            turn += 1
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
