"""A graph as a tree.

Nodes and edges stand directly in the graph, wherever they were written. A subgraph lists its members.
"""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter

from fidelity.domains.graphviz import kinds
from fidelity.domains.graphviz.items import Edge, Item, Scope, Vertex
from fidelity.domains.graphviz.model import Default, Graph, span_of
from fidelity.domains.graphviz.scanner import Id
from fidelity.tree import Group, Kind, Node, Value

_START = attrgetter("start")


class GraphRecord(Group):
    """A graph's tree, with the graph that it was made from."""

    __slots__ = ("defaults", "graph")

    graph: Graph
    #: The node for each of the graph's defaults.
    defaults: list[Node]


def graph_record(graph: Graph, *, is_alone: bool) -> GraphRecord:
    for vertex in graph.vertices.values():
        if vertex.declared:
            vertex.record = node_record(vertex, _settings_of(vertex))
    for edge in graph.edges:
        edge.record = _edge_record(edge, graph)
    for scope in graph.subgraphs:
        scope.member_records = {name: _member(written) for name, (written, _) in scope.members.items()}
    defaults = [_default(default) for default in graph.defaults]
    root = graph.root
    title = "" if is_alone else f"graph {root.name}" if root.id else None
    children = Draft(graph, defaults).children()
    record = GraphRecord(kinds.GRAPH, children, root.start, root.end, key=root.name or "", title=title)
    record.graph, record.defaults = graph, defaults
    return record


def _settings_of(item: Item) -> list[Node]:
    return [*item.own.values(), *item.overridden]


def node_record(vertex: Vertex, settings: Iterable[Node]) -> Group:
    name = vertex.id.text
    children = [_identifier(kinds.ID, vertex.id), *settings]
    return Group(kinds.NODE, children, vertex.start, vertex.end, key=name, title=f"node {name}")


def edge_key(tail: str, head: str) -> tuple[str, str]:
    """The same for an edge that was turned round."""
    return (tail, head) if tail < head else (head, tail)


def _edge_record(edge: Edge, graph: Graph) -> Group:
    tail, head = edge.tail, edge.head
    shown = f"{tail.text} {'->' if graph.is_directed else '--'} {head.text}"
    start, end = span_of(tail, head, edge.start, edge.end)
    # One value for both ends, so that an edge turned round is one change.
    ends = Value(kinds.ENDS, shown, start, end, None, f"({tail.text!r}, {head.text!r})")
    key = edge_key(tail.text, head.text)
    return Group(kinds.EDGE, [ends, *_settings_of(edge)], edge.start, edge.end, key=key, title=f"edge {shown}")


def _identifier(kind: Kind, name: Id) -> Value:
    return Value(kind, name.text, name.start, name.end, None, name.text)


def _member(name: Id) -> Group:
    return Group(kinds.MEMBER, [_identifier(kinds.ID, name)], name.start, name.end, title=f"node {name.text}")


def _default(default: Default) -> Node:
    return default.setting.changed(name=f"{default.target} [{default.setting.name}]")


class Draft:
    """The children of a graph's record, with what a comparison leaves out of them or puts in."""

    def __init__(self, graph: Graph, defaults: list[Node]) -> None:
        self.graph = graph
        self.defaults = defaults
        self.records: dict[Item, Node | None] = {}
        self.settings: dict[Scope, list[Node]] = {}
        self.hidden_members: set[tuple[Scope, str]] = set()
        #: The subgraphs whose partners are clusters. What makes them differ is a name or an attribute.
        self.like_clusters: set[Scope] = set()
        self.additions: list[Node] = []

    def children(self) -> list[Node]:
        graph = self.graph
        inner: dict[Scope | None, list[Node]] = {}
        for scope in reversed(graph.subgraphs):
            inner.setdefault(scope.parent, []).append(self._subgraph(scope, inner.pop(scope, [])))
        records = [self.records.get(item, item.record) for item in (*graph.vertices.values(), *graph.edges)]
        children = [*graph.header, *self._settings(graph.root), *self.defaults, *filter(None, records)]
        children += [*inner.get(graph.root, ()), *graph.unparsed, *self.additions]
        if graph.root.id:
            children.append(_identifier(kinds.NAME, graph.root.id))
        return sorted(children, key=_START)

    def _settings(self, scope: Scope) -> list[Node]:
        return self.settings[scope] if scope in self.settings else _settings_of(scope)

    def _subgraph(self, scope: Scope, subgraphs: list[Node]) -> Group:
        is_cluster = scope.is_cluster or scope in self.like_clusters
        kind, name_kind = (kinds.CLUSTER, kinds.ID) if is_cluster else (kinds.SUBGRAPH, kinds.NAME)
        children = [*self._settings(scope), *subgraphs]
        if scope.id:
            children.append(_identifier(name_kind, scope.id))
        children += [node for name, node in scope.member_records.items() if (scope, name) not in self.hidden_members]
        title = f"subgraph {scope.name}" if scope.id else None
        return Group(kind, sorted(children, key=_START), scope.start, scope.end, key=scope.name, title=title)
