"""A graph as Graphviz holds it once the statements have been carried out.

A statement is known by the offset at which it starts.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from fidelity.domains.graphviz import kinds
from fidelity.domains.graphviz.attributes import PORTS, effect
from fidelity.domains.graphviz.items import Edge, Scope, Vertex
from fidelity.domains.graphviz.scanner import Id
from fidelity.tree import Node, Source, Value

# Roughly what they would take if they were written out, for the limit on a document's size.
_BYTES_OF_EDGE = 64
_BYTES_OF_ATTRIBUTE = 8


class Default(NamedTuple):
    """A setting for the items that come after it. `target` is `node`, `edge` or `graph`."""

    target: str
    setting: Node
    is_redundant: bool
    #: Where its statement starts and ends.
    statement: tuple[int, int]

    @property
    def identity(self) -> tuple[str, int]:
        return self.target, self.setting.digest


#: A node's name with its scope and its statement, and whether that declares the node.
_Mention = tuple[Scope, Id, int, bool]


class Graph:
    def __init__(self, source: Source, header: list[Node], name: Id | None, start: int) -> None:
        self.header = header
        words = [word.meaning for word in header]
        self.is_directed = "graph" not in words
        self.root = Scope(name, None, start)
        self.vertices: dict[str, Vertex] = {}
        self.edges: list[Edge] = []
        #: Parents first. After `finish`, only those that do more than group.
        self.subgraphs: list[Scope] = []
        self.defaults: list[Default] = []
        self.unparsed: list[Node] = []
        self._is_strict = "strict" in words
        self._source = source
        self._mentions: list[_Mention] = []
        self._known_edges: dict[tuple[str, ...], Edge] = {}

    def open(self, parent: Scope, name: Id | None, start: int) -> Scope:
        scope = parent.named.get(name.text) if name else None
        if scope is None:
            self.subgraphs.append(scope := Scope(name, parent, start))
            if name:
                parent.named[name.text] = scope
        for target, local in scope.local.items():
            scope.in_force[target] = {**parent.in_force[target], **local} if local else parent.in_force[target]
        self._count(len(scope.inherited) + sum(map(len, scope.in_force.values())))
        scope.bodies.append(slice(len(self._mentions), None))
        return scope

    def close(self, scope: Scope, end: int) -> None:
        if len(scope.bodies) < 2:
            scope.end = end
        if scope.bodies:
            scope.bodies[-1] = slice(scope.bodies[-1].start, len(self._mentions))

    def set_default(self, scope: Scope, target: str, settings: list[Node], start: int, end: int) -> None:
        if target == "graph":
            for setting in settings:
                old = scope.own.get(name := setting.name or "")
                if old and old.digest != setting.digest:
                    self.defaults.append(Default(target, old, False, (old.start, old.end)))
                scope.own[name] = setting
            return
        in_force = scope.in_force[target] = dict(scope.in_force[target])
        self._count(len(in_force))
        for setting in settings:
            name, on_node = setting.name or "", target == "node"
            is_redundant = effect(in_force.get(name), on_node=on_node) == effect(setting, on_node=on_node)
            self.defaults.append(Default(target, setting, is_redundant, (start, end)))
            in_force[name] = scope.local[target][name] = setting

    def name_vertex(self, scope: Scope, name: Id) -> None:
        """Make the node of that name, if it is new."""
        if name.text not in self.vertices:
            self.vertices[name.text] = Vertex(name, inherited := scope.in_force["node"], len(self.vertices))
            self._count(len(inherited))

    def declare(self, scope: Scope, names: list[Id], settings: list[Node], start: int, end: int) -> None:
        self._count(len(names) * len(settings))
        for name in names:
            vertex = self.vertices[name.text]
            if settings and not vertex.own:
                vertex.id, vertex.start, vertex.end, vertex.declared = name, start, end, True
            vertex.set(settings)
            self._mentions.append((scope, name, start, True))

    def connect(self, scope: Scope, chain: list[list[Id] | Scope], settings: list[Node], start: int, end: int) -> None:
        """Carry out an edge statement."""
        groups = [self._names_in(each) if isinstance(each, Scope) else each for each in chain]
        none_empty = all(groups)
        for index, operand in enumerate(chain):
            has_edges = none_empty or any(groups[max(index - 1, 0) : index] + groups[index + 1 : index + 2])
            if not isinstance(operand, Scope):
                for name in operand:
                    self._mentions.append((scope, name, start, not has_edges))
            elif has_edges:
                operand.operand_of = start
        inherited = scope.in_force["edge"]
        size = _BYTES_OF_EDGE + _BYTES_OF_ATTRIBUTE * (len(settings) + len(inherited))
        key = None
        for setting in settings:
            if setting.name == "key":
                key = setting.meaning
        for tails, heads in pairwise(groups):
            self._source.unpack(size * len(tails) * len(heads))
            is_whole = len(groups) == 2 and len(tails) == len(heads) == 1
            for tail in tails:
                for head in heads:
                    first, last = (start, end) if is_whole else span_of(tail, head, start, end)
                    self._add(Edge(tail, head, inherited, start, first, last), settings, key)

    def _add(self, edge: Edge, settings: list[Node], key: str | None) -> None:
        known, ports = edge, (edge.tail.port, edge.head.port)
        if self._is_strict or key is not None:
            ends = [edge.tail.text, edge.head.text]
            identity = (*(ends if self.is_directed else sorted(ends)), "" if self._is_strict else key or "")
            known = self._known_edges.setdefault(identity, edge)
            if known.tail.text != edge.tail.text:
                ports = ports[1], ports[0]
        if known is edge:
            edge.number = len(self.edges)
            self.edges.append(edge)
        if any(ports):
            named = zip(PORTS, ports, strict=True)
            known.set(Value(kinds.ATTACHMENT, port.text, port.start, port.end, name) for name, port in named if port)
        known.set(settings)

    def _names_in(self, scope: Scope) -> list[Id]:
        """The nodes of a subgraph that is one end of an edge. The ports that they have in it do not count."""
        self._count(len(scope.bodies) + sum(body.stop - body.start for body in scope.bodies))
        names = {name.text: name for body in scope.bodies for _, name, _, _ in self._mentions[body]}
        ordered = sorted(names.values(), key=lambda name: self.vertices[name.text].number)
        return [Id(name.text, name.start, name.end) for name in ordered]

    def _count(self, attributes: int) -> None:
        if attributes:
            self._source.unpack(_BYTES_OF_ATTRIBUTE * attributes)

    def finish(self) -> None:
        """Work out which subgraphs count, and which nodes each holds."""
        for scope in self.subgraphs:
            assert scope.parent
            if scope.only_groups():
                scope.host = scope.parent.host
                if scope.operand_of is None and scope.parent.host is not scope.parent:
                    scope.operand_of = scope.parent.operand_of
        self.subgraphs = [scope for scope in self.subgraphs if scope.host is scope]
        for scope, name, statement, is_declaration in self._mentions:
            vertex = self.vertices[name.text]
            if scope.operand_of is not None and scope.host is not scope:
                statement, is_declaration = scope.operand_of, False
            if vertex.made_by < 0:
                vertex.made_by = statement
            if is_declaration and vertex.declared_at < 0 and scope.operand_of is None:
                vertex.declared_at = name.start
            if scope.host is not self.root:
                scope.host.members.setdefault(name.text, (name, []))[1].append(statement)
            elif is_declaration and not vertex.declared:
                vertex.id, vertex.start, vertex.end, vertex.declared = name, name.start, name.end, True
        below: dict[Scope, set[str]] = {}
        for scope in reversed(self.subgraphs):
            assert scope.parent
            scope.parent = scope.parent.host
            deeper = below.pop(scope, set())
            below.setdefault(scope.parent, set()).update(deeper, scope.members)
            scope.members = {name: member for name, member in scope.members.items() if name not in deeper}
        # A node that only an unreadable statement names is not known to exist.
        self.vertices = {name: vertex for name, vertex in self.vertices.items() if vertex.made_by >= 0}
        self._mentions, self._known_edges = [], {}
        del self._source


def span_of(tail: Id, head: Id, start: int, end: int) -> tuple[int, int]:
    """Where one of a statement's edges stands. A subgraph may have been given its nodes before."""
    return (tail.start, head.end) if start <= tail.start < head.end else (start, end)
