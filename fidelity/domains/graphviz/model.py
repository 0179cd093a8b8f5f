"""A graph as Graphviz holds it once the statements have been carried out.

A statement is known by the offset at which it starts.
"""

from __future__ import annotations

from typing import NamedTuple

from fidelity.domains.graphviz import kinds
from fidelity.domains.graphviz.attributes import PORTS, Attributes, Id, effect
from fidelity.tree import Node, Source, Value

# Roughly what they would take if they were written out, for the limit on a document's size.
_BYTES_OF_EDGE = 64
_BYTES_OF_ATTRIBUTE = 8


class Item:
    """A node, an edge or a subgraph. `inherited` are the defaults that were in force when it was made."""

    __slots__ = ("end", "inherited", "overridden", "own", "record", "start")

    def __init__(self, inherited: Attributes, start: int, end: int) -> None:
        self.own: Attributes = {}
        self.inherited = inherited
        self.overridden: list[Node] = []
        self.start = start
        self.end = end
        self.record: Node | None = None

    def set(self, setting: Node) -> None:
        name = setting.name or ""
        if (old := self.own.get(name)) and old.digest != setting.digest:
            shown = f"{name}={old.shown}"
            meaning = " ".join([name, old.meaning, *(part.meaning for part in old.children)])
            self.overridden.append(Value(kinds.OVERRIDDEN, shown, old.start, old.end, None, meaning, f"earlier {name}"))
        self.own[name] = setting

    def get(self, name: str) -> Node | None:
        return self.own.get(name) or self.inherited.get(name)

    def text(self, name: str) -> str:
        return setting.meaning if (setting := self.get(name)) else ""


class Vertex(Item):
    """`declared`: it has a statement of its own that does more than put it in a subgraph.

    `first` is where it is first named, and `declared_at` where that is first done outside an edge, or -1.
    """

    __slots__ = ("declared", "declared_at", "first", "id", "made_by", "number")

    def __init__(self, name: Id, inherited: Attributes, number: int) -> None:
        super().__init__(inherited, name.start, name.end)
        self.id = self.first = name
        self.number = number
        self.declared = False
        self.made_by = self.declared_at = -1

    @property
    def is_made_by_declaration(self) -> bool:
        return self.declared_at == self.first.start


class End(NamedTuple):
    """A node as a statement names it."""

    id: Id
    port: Id | None = None


class Edge(Item):
    __slots__ = ("head", "number", "statement", "tail")

    def __init__(self, tail: Id, head: Id, inherited: Attributes, statement: int, start: int, end: int) -> None:
        super().__init__(inherited, start, end)
        self.tail = tail
        self.head = head
        self.statement = statement
        self.number = -1


class Scope(Item):
    """What braces hold: a subgraph, or the graph itself."""

    __slots__ = ("bodies", "host", "id", "in_force", "local", "members", "named", "operand_of", "parent")

    def __init__(self, name: Id | None, parent: Scope | None, start: int) -> None:
        super().__init__({**parent.inherited, **parent.own} if parent else {}, start, start)
        self.id = name
        self.parent = parent
        #: The defaults for `node` and `edge` that it sets, and all that hold. Items share the latter.
        self.local: dict[str, Attributes] = {"node": {}, "edge": {}}
        self.in_force: dict[str, Attributes] = {"node": {}, "edge": {}}
        self.named: dict[str, Scope] = {}
        #: For each time that it was opened, the mentions made in it.
        self.bodies: list[slice] = []
        #: The edge statement of which it is one end.
        self.operand_of: int | None = None
        #: Itself, or the nearest scope round it if its braces only group.
        self.host = self
        #: Each node that is in it and in none of its subgraphs, with the statements that put it there.
        self.members: dict[str, tuple[Id, list[int]]] = {}

    @property
    def name(self) -> str | None:
        return self.id.text if self.id else None

    @property
    def is_cluster(self) -> bool:
        return (self.name or "").lower().startswith("cluster") or self.text("cluster").lower() in ("true", "yes", "1")

    def only_groups(self) -> bool:
        if self.id or self.parent is None or self.is_cluster or (self.text("rank") and not self.parent.host.parent):
            return False
        return all(effect(setting, on_node=False) is None for setting in self.own.values())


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


class _Mention(NamedTuple):
    scope: Scope
    id: Id
    statement: int
    is_declaration: bool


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

    def vertex(self, scope: Scope, name: Id) -> Vertex:
        """The node of that name, which is made here if it is new."""
        vertex = self.vertices.get(name.text)
        if vertex is None:
            vertex = self.vertices[name.text] = Vertex(name, scope.in_force["node"], len(self.vertices))
            self._count(len(vertex.inherited))
        return vertex

    def declare(self, scope: Scope, ends: list[End], settings: list[Node], start: int, end: int) -> None:
        self._count(len(ends) * len(settings))
        for name, _ in ends:
            vertex = self.vertices[name.text]
            if settings and not vertex.own:
                vertex.id, vertex.start, vertex.end, vertex.declared = name, start, end, True
            for setting in settings:
                vertex.set(setting)
            self._mentions.append(_Mention(scope, name, start, True))

    def connect(self, scope: Scope, chain: list[list[End] | Scope], settings: list[Node], start: int, end: int) -> None:
        """Carry out an edge statement."""
        groups = [self._ends_in(each) if isinstance(each, Scope) else each for each in chain]
        for index, operand in enumerate(chain):
            has_edges = any(groups[max(index - 1, 0) : index] + groups[index + 1 : index + 2])
            if not isinstance(operand, Scope):
                self._mentions += [_Mention(scope, name, start, not has_edges) for name, _ in operand]
            elif has_edges:
                operand.operand_of = start
        inherited = scope.in_force["edge"]
        size = _BYTES_OF_EDGE + _BYTES_OF_ATTRIBUTE * (len(settings) + len(inherited))
        key = next((setting.meaning for setting in reversed(settings) if setting.name == "key"), None)
        for index in range(1, len(groups)):
            tails, heads = groups[index - 1], groups[index]
            self._source.unpack(size * len(tails) * len(heads))
            is_whole = len(groups) == 2 and len(tails) == len(heads) == 1
            for tail in tails:
                for head in heads:
                    span = (start, end) if is_whole else _span(tail.id, head.id, start, end)
                    edge = Edge(tail.id, head.id, inherited, start, *span)
                    self._add(edge, [tail.port, head.port], settings, key)

    def _add(self, edge: Edge, ports: list[Id | None], settings: list[Node], key: str | None) -> None:
        known = edge
        if self._is_strict or key is not None:
            ends = [edge.tail.text, edge.head.text]
            identity = (*(ends if self.is_directed else sorted(ends)), "" if self._is_strict else key or "")
            known = self._known_edges.setdefault(identity, edge)
            if known.tail.text != edge.tail.text:
                ports.reverse()
        if known is edge:
            edge.number = len(self.edges)
            self.edges.append(edge)
        for name, port in zip(PORTS, ports, strict=True):
            if port:
                known.set(Value(kinds.ATTACHMENT, port.text, port.start, port.end, name))
        for setting in settings:
            known.set(setting)

    def _ends_in(self, scope: Scope) -> list[End]:
        self._count(len(scope.bodies) + sum(body.stop - body.start for body in scope.bodies))
        names = {each.id.text: each.id for body in scope.bodies for each in self._mentions[body]}
        return [End(names[name]) for name in sorted(names, key=lambda name: self.vertices[name].number)]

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


def _span(tail: Id, head: Id, start: int, end: int) -> tuple[int, int]:
    """Where one of a statement's edges stands. A subgraph may have been given its nodes before."""
    return (tail.start, head.end) if start <= tail.start < head.end else (start, end)
