"""The things in a graph that have attributes: its nodes, edges and subgraphs."""

from __future__ import annotations

from collections.abc import Iterable

from fidelity.domains.graphviz import kinds
from fidelity.domains.graphviz.attributes import Attributes, effect
from fidelity.domains.graphviz.scanner import Id
from fidelity.tree import Node, Value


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

    def set(self, settings: Iterable[Node]) -> None:
        own = self.own
        for setting in settings:
            name = setting.name or ""
            if name in own and (old := own[name]).digest != setting.digest:
                meaning = " ".join([name, old.meaning, *(part.meaning for part in old.children)])
                shown, title = f"{name}={old.shown}", f"earlier {name}"
                self.overridden.append(Value(kinds.OVERRIDDEN, shown, old.start, old.end, None, meaning, title))
            own[name] = setting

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

    __slots__ = (
        "bodies",
        "host",
        "id",
        "in_force",
        "local",
        "member_records",
        "members",
        "named",
        "operand_of",
        "parent",
    )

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
        self.member_records: dict[str, Node] = {}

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
