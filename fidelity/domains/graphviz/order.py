"""Where the order of statements shows in a drawing."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate, product

from fidelity.domains.graphviz import kinds
from fidelity.domains.graphviz.items import Edge, Scope, Vertex
from fidelity.domains.graphviz.model import Graph
from fidelity.domains.graphviz.pairing import as_drawn
from fidelity.tree import Kind, Node, Value

#: One value as the seed has it, and as the candidate does.
Difference = tuple[Node, Node]


def _difference(kind: Kind, path: str, *sides: tuple[str, int, int]) -> Difference:
    before, after = (Value(kind, *side, path, meaning) for side, meaning in zip(sides, ("old", "new"), strict=True))
    return before, after


def of_edges(graph: Graph, pairs: list[tuple[Edge, Edge]]) -> Iterator[Difference]:
    """Under `ordering`, a node's edges are drawn from left to right as they are written."""
    orderings = _orderings(graph)
    fans: dict[str, list[tuple[Edge, Edge]]] = {}
    for old, new in pairs if orderings else ():
        for name, ordering in ((old.tail.text, "out"), (old.head.text, "in")):
            if orderings.get(name) == ordering:
                fans.setdefault(name, []).append((old, new))
    for name, fan in fans.items():
        before, after = sorted(fan, key=lambda pair: pair[0].number), sorted(fan, key=lambda pair: pair[1].number)
        if [as_drawn(old) for old, _ in before] != [as_drawn(old) for old, _ in after]:
            sides = _fan(name, [old for old, _ in before]), _fan(name, [new for _, new in after])
            yield _difference(kinds.EDGE_ORDER, f"order of the edges of {name}", *sides)


def _fan(name: str, edges: list[Edge]) -> tuple[str, int, int]:
    shown = ", ".join((edge.tail if edge.head.text == name else edge.head).text for edge in edges)
    return shown, edges[0].start, max(edge.end for edge in edges)


def _orderings(graph: Graph) -> dict[str, str]:
    """`in` or `out` for each node to which `ordering` applies."""
    if whole := graph.root.text("ordering"):
        return dict.fromkeys(graph.vertices, whole)
    found = {name: ordering for name, vertex in graph.vertices.items() if (ordering := vertex.text("ordering"))}
    for scope in graph.subgraphs:
        if ordering := scope.text("ordering"):
            found.update(dict.fromkeys(scope.members, ordering))
    return found


def of_nodes(graph: Graph, pairs: list[tuple[Vertex, Vertex]], edges: list[tuple[Edge, Edge]]) -> Iterator[Difference]:
    """A layout starts from the order in which nodes are first named. Edges may change that order; declarations not.

    The pairs are in the seed's order. There is one difference at most, at the node that went farthest.
    """
    moved = {pairs[index] for index in _out_of_order([new.number for _, new in pairs])}
    suspects = [pair for pair in pairs if pair in moved and any(each.is_made_by_declaration for each in pair)]
    if not suspects or (_is_plain_hierarchy(graph) and _is_walked_alike(graph, pairs)):
        return
    if _out_of_order([new.number for _, new in sorted(edges, key=lambda pair: pair[0].number)]):
        # The edges may be the cause, unless the declarations differ among themselves.
        declared = [pair for pair in pairs if min(each.declared_at for each in pair) >= 0]
        declared.sort(key=lambda pair: pair[0].declared_at)
        kept = set(declared) - {declared[index] for index in _out_of_order([new.declared_at for _, new in declared])}
        suspects = [pair for pair in suspects if pair not in kept]
    if not suspects:
        return
    orders = [sorted(side, key=lambda vertex: vertex.number) for side in zip(*pairs, strict=True)]
    places = {vertex: index for order in orders for index, vertex in enumerate(order)}
    farthest = max(suspects, key=lambda pair: abs(places[pair[0]] - places[pair[1]]))
    sides = []
    for vertex, order in zip(farthest, orders, strict=True):
        shown = f"after {order[places[vertex] - 1].id.text}" if places[vertex] else "first"
        sides.append((f"{shown} ({places[vertex] + 1} of {len(order)})", vertex.first.start, vertex.first.end))
    yield _difference(kinds.NODE_ORDER, f"node {farthest[0].id.text} > position", *sides)


def _is_plain_hierarchy(graph: Graph) -> bool:
    """Whether `dot` would lay it out with every edge pointing down, and no nodes held together."""
    if graph.subgraphs or not graph.is_directed or graph.root.text("layout") not in ("", "dot"):
        return False
    ranks: TopologicalSorter[str] = TopologicalSorter()
    for edge in graph.edges:
        if edge.get("constraint") or edge.get("minlen"):
            return False
        ranks.add(edge.head.text, edge.tail.text)
    try:
        ranks.prepare()
    except CycleError:
        return False
    return True


def _is_walked_alike(graph: Graph, pairs: list[tuple[Vertex, Vertex]]) -> bool:
    """In a plain hierarchy, order only says where `dot` enters each component, and which child or parent is next."""
    orders = [{pair[0].id.text: pair[side].number for pair in pairs} for side in (0, 1)]
    relatives: dict[tuple[str, str], set[str]] = {}
    for edge in graph.edges:
        relatives.setdefault((edge.tail.text, "children"), set()).add(edge.head.text)
        relatives.setdefault((edge.head.text, "parents"), set()).add(edge.tail.text)

    def walk(order: dict[str, int]) -> list[list[str]]:
        entries, seen = [], set()
        for name in sorted(order, key=order.__getitem__):
            if name not in seen:
                entries.append(name)
                reached = {name}
                while reached:
                    seen |= reached
                    ways = product(reached, ("children", "parents"))
                    reached = {other for way in ways for other in relatives.get(way, ()) if other not in seen}
        groups = (filter(order.__contains__, names) for names in relatives.values())
        return [entries, *(sorted(names, key=order.__getitem__) for names in groups)]

    return walk(orders[0]) == walk(orders[1])


def _out_of_order(numbers: list[int]) -> list[int]:
    """The indexes of those that have a greater number before them, or a smaller one after."""
    greatest, least = list(accumulate(numbers, max)), list(accumulate(reversed(numbers), min))[::-1]
    return [index for index, number in enumerate(numbers) if not greatest[index] == number == least[index]]


def of_clusters(old: Graph, new: Graph, partners: dict[Scope, Scope], relocated: set[str]) -> Iterator[Difference]:
    """A node that two clusters name is drawn in the first."""
    if all(partners.get(before) is after for before, after in zip(old.subgraphs, new.subgraphs, strict=False)):
        return
    owners = _first_clusters(new)
    for name, before in _first_clusters(old).items():
        after = owners.get(name)
        if after and partners.get(before, after) is not after and name not in relocated:
            mentions = ((scope.name or "", scope.members[name][0]) for scope in (before, after))
            sides = [(cluster, mention.start, mention.end) for cluster, mention in mentions]
            yield _difference(kinds.ATTACHMENT, f"node {name} > cluster", *sides)


def _first_clusters(graph: Graph) -> dict[str, Scope]:
    return {name: scope for scope in reversed(graph.subgraphs) if scope.is_cluster for name in scope.members}
