"""Which of the candidate's graphs, subgraphs and edges is which of the seed's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from itertools import takewhile
from operator import attrgetter, eq
from typing import Generic, TypeVar

from fidelity.domains.graphviz.attributes import LABELS, OTHER_END, PORTS, effect
from fidelity.domains.graphviz.items import Edge, Item, Scope, Vertex
from fidelity.domains.graphviz.model import Graph
from fidelity.syntax.patterns import compiled
from fidelity.syntax.reconciling import paired

T = TypeVar("T", bound=Hashable)

_DIGEST = attrgetter("digest")
_OPPOSITE = {"forward": "back", "back": "forward"}
_NAMES_AN_END = compiled(r"\\[EHT]")


class Pairing(Generic[T]):
    """`old` and `new` are what is still without a partner."""

    def __init__(self, old: Iterable[T], new: Iterable[T]) -> None:
        self.old, self.new = list(old), list(new)

    def by(self, key: Callable[[T], Hashable], new_key: Callable[[T], Hashable] | None = None) -> list[tuple[T, T]]:
        """Pair those with equal keys. Which of several is which, their neighbours say, or else their order."""
        if not self.old or not self.new:
            return []
        old_keys, new_keys = list(map(key, self.old)), list(map(new_key or key, self.new))
        head = _common_start(old_keys, new_keys)
        tail = _common_start(old_keys[head:][::-1], new_keys[head:][::-1])
        old_end, new_end = len(old_keys) - tail, len(new_keys) - tail
        before = zip(self.old[:head], self.new[:head], strict=True)
        after = zip(self.old[old_end:], self.new[new_end:], strict=True)
        self.old, self.new = self.old[head:old_end], self.new[head:new_end]
        old = zip(self.old, old_keys[head:old_end], strict=True)
        between = paired(old, zip(self.new, new_keys[head:new_end], strict=True))
        self.remove(between)
        return [*before, *between, *after]

    def remove(self, pairs: list[tuple[T, T]]) -> None:
        old, new = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
        self.old = [each for each in self.old if each not in old]
        self.new = [each for each in self.new if each not in new]


def _common_start(old: list[Hashable], new: list[Hashable]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def digests(item: Item) -> frozenset[int]:
    """Of the attributes that are written on it."""
    return frozenset(map(_DIGEST, item.own.values()))


def inherits_alike(old: Item, new: Item) -> bool:
    return [*map(_DIGEST, old.inherited.values())] == [*map(_DIGEST, new.inherited.values())]


def has_direction(edge: Edge) -> bool:
    """Whether an undirected edge would be drawn otherwise with its ends, and their ports, exchanged."""
    at_one_end = any(effect(edge.get(name), on_node=False) for name in OTHER_END if name not in PORTS)
    return at_one_end or edge.text("dir") in _OPPOSITE or _runs_one_way(edge)


def _runs_one_way(edge: Edge) -> bool:
    """Whether it has an attribute that is laid out from tail to head, and that has no mirror image."""
    if edge.text("pos") or ":" in edge.text("color") or "tapered" in edge.text("style"):
        return True
    return any(_NAMES_AN_END.search(edge.text(name)) for name in LABELS)


def ends(edge: Edge) -> tuple[str, str]:
    return edge.tail.text, edge.head.text


def turned(edge: Edge) -> tuple[str, str]:
    return edge.head.text, edge.tail.text


def as_written(edge: Edge) -> Hashable:
    record = edge.record.digest if edge.record else None
    return record, *map(_DIGEST, edge.inherited.values())


def as_drawn(edge: Edge) -> Hashable:
    settings = {**edge.inherited, **edge.own}.values()
    return ends(edge), frozenset(effect(setting, on_node=False) for setting in settings) - {None}


def as_drawn_from_the_head(edge: Edge) -> Hashable:
    """What `as_drawn` gives for the same undirected edge, written from its other end."""
    if _runs_one_way(edge):
        return edge
    effects = set()
    for name, setting in {**edge.inherited, **edge.own}.items():
        if name in OTHER_END:
            setting = setting.changed(name=OTHER_END[name])
        elif name == "dir" and setting.meaning in _OPPOSITE:
            setting = setting.changed(meaning=_OPPOSITE[setting.meaning])
        effects.add(effect(setting, on_node=False))
    return turned(edge), frozenset(effects) - {None}


def pair_renamed(old: Graph, new: Graph, edges: Pairing[Edge]) -> dict[str, str]:
    """The new name of each node that has one wherever it is written, to judge by the `edges` that are left."""
    sides = _by_neighbours(old, new, edges.old), _by_neighbours(new, old, edges.new)
    return {
        before[0].id.text: after[0].id.text
        for neighbours, before in sides[0].items()
        if len(before) == len(after := sides[1].get(neighbours, [])) == 1
    }


def _by_neighbours(graph: Graph, other: Graph, edges: list[Edge]) -> dict[Hashable, list[Vertex]]:
    """The nodes that `other` lacks and that are written more than once, by their edges to nodes that it has."""
    neighbours: dict[str, set[tuple[str, str]]] = {}
    repeated = set()
    for edge in edges:
        for way, near, far in (("to", edge.tail, edge.head), ("from", edge.head, edge.tail)):
            if near.text not in other.vertices and far.text in other.vertices:
                neighbours.setdefault(near.text, set()).add((way, far.text))
                vertex = graph.vertices[near.text]
                if near.start != vertex.first.start or vertex.declared_at >= 0:
                    repeated.add(near.text)
    found: dict[Hashable, list[Vertex]] = {}
    for name, around in neighbours.items():
        if name in repeated:
            found.setdefault(frozenset(around), []).append(graph.vertices[name])
    return found


def pair_fans(edges: Pairing[Edge]) -> list[list[tuple[Edge, Edge]]]:
    """The edges that share one written end, as in `a -> {b c}` or in a chain, where only that end differs."""
    fans = Pairing(_fans(edges.old), _fans(edges.new))
    taken: tuple[set[Edge], set[Edge]] = set(), set()
    found = []
    for old, new in fans.by(lambda fan: tuple(other_end for _, other_end in fan)):
        sides = [edge for edge, _ in old], [edge for edge, _ in new]
        if taken[0].isdisjoint(sides[0]) and taken[1].isdisjoint(sides[1]):
            taken[0].update(sides[0])
            taken[1].update(sides[1])
            found.append(list(zip(*sides, strict=True)))
    edges.remove([pair for fan in found for pair in fan])
    return found


def _fans(edges: list[Edge]) -> list[tuple[tuple[Edge, tuple[str, str]], ...]]:
    by_end: dict[int, list[tuple[Edge, tuple[str, str]]]] = {}
    for edge in edges:
        by_end.setdefault(edge.tail.start, []).append((edge, ("to", edge.head.text)))
        by_end.setdefault(edge.head.start, []).append((edge, ("from", edge.tail.text)))
    return [tuple(fan) for fan in by_end.values() if len(fan) > 1]


def pair_subgraphs(old: Graph, new: Graph) -> dict[Scope, Scope]:
    scopes = Pairing(old.subgraphs, new.subgraphs)
    pairs = scopes.by(lambda scope: (scope.name, frozenset(scope.members), digests(scope)))
    pairs += scopes.by(lambda scope: (scope.name, frozenset(scope.members)))
    pairs += scopes.by(lambda scope: scope.name or scope)
    holders = {name: scope for scope in scopes.new for name in scope.members}

    def likeliest(scope: Scope) -> Scope | None:
        votes = Counter(holders[name] for name in scope.members if name in holders)
        return max(votes, key=votes.__getitem__, default=None)

    pairs += scopes.by(likeliest, lambda scope: scope)
    pairs += scopes.by(digests)
    return dict(pairs)
