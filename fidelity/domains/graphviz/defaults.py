"""What to report of `node [...]`, `edge [...]` and the attributes that subgraphs inherit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from fidelity.domains.graphviz import kinds
from fidelity.domains.graphviz.attributes import LABELS
from fidelity.domains.graphviz.items import Item
from fidelity.domains.graphviz.model import Default, Graph
from fidelity.domains.graphviz.pairing import Pairing
from fidelity.tree import Group, Node, Value

_SIDES = (0, 1)


class Defaults:
    """Of the defaults that one side has more often than the other, which to report."""

    def __init__(self, old: Graph, new: Graph) -> None:
        self._graphs = old, new
        counts = self._counts = [Counter(default.identity for default in graph.defaults) for graph in (old, new)]
        self._surplus = counts[0] - counts[1], counts[1] - counts[0]
        self._blamed: set[tuple[str, int]] = set()
        self._used: tuple[set[Node], set[Node]] = set(), set()
        #: For each way of crossing defaults: the value that reports it, its text, and how many more did the same.
        self._crossings: dict[Hashable, tuple[Value, str, int]] = {}

    def note_heirs(self, old: Item, new: Item) -> None:
        for side, item in enumerate((old, new)):
            if self._surplus[side]:
                self._used[side].update(setting for name, setting in item.inherited.items() if name not in item.own)

    def blame(self, target: str, *settings: Node | None) -> bool:
        """Whether an edit to one of these defaults explains why a pair differs. That edit is then reported."""
        edited = [
            (target, setting.digest)
            for setting, surplus in zip(settings, self._surplus, strict=True)
            if setting and (target, setting.digest) in surplus
        ]
        self._blamed.update(edited)
        return bool(edited)

    def crossed(self, target: str, names: list[str], old: Item, new: Item) -> tuple[Node, Node] | None:
        """What the two inherit under these names, unless an earlier pair has crossed the same defaults."""
        settings = [item.inherited.get(name) for item in (old, new) for name in sorted(names)]
        crossing = target, *[setting and setting.digest for setting in settings]
        if crossing in self._crossings:
            after, shown, others = self._crossings[crossing]
            self._crossings[crossing] = after, shown, others + 1
            after.shown = f"{shown} (also for {others + 1:,} more)"
            return None
        before, after = _inheritance(old, names, "before"), _inheritance(new, names, "after")
        self._crossings[crossing] = after, after.shown, 0
        return before, after

    def children(self, nodes: tuple[list[Node], list[Node]]) -> list[list[Node]]:
        """Of each side's `nodes` for its defaults, those to compare. A statement that one side lacks is one group."""
        excused = self._excused()
        sides = []
        for graph, written in zip(self._graphs, nodes, strict=True):
            statements: dict[tuple[int, int], list[tuple[Default, Node]]] = {}
            for default, node in zip(graph.defaults, written, strict=True):
                if default.identity not in excused:
                    statements.setdefault(default.statement, []).append((default, node))
            sides.append([_statement(each) for each in statements.values()])
        unpaired = Pairing(*sides)
        pairs = unpaired.by(lambda statement: statement.digest)
        children = [[node for pair in pairs for node in pair[side].children] for side in _SIDES]
        for side, (own, others) in enumerate(((unpaired.old, unpaired.new), (unpaired.new, unpaired.old))):
            names = {node.name for statement in others for node in statement.children}
            for statement in own:
                is_whole = len(statement.children) > 1 and names.isdisjoint(node.name for node in statement.children)
                children[side] += [statement] if is_whole else statement.children
        return children

    def _excused(self) -> set[tuple[str, int]]:
        """Those whose work the other side does in another way. One that does nothing is compared as written."""
        excused: set[tuple[str, int]] = set()
        for side in _SIDES:
            defaults, used = self._graphs[side].defaults, self._used[side]
            idle = Counter(each.identity for each in defaults if not each.is_redundant and each.setting not in used)
            excused.update(each for each in self._surplus[side] if idle[each] <= self._counts[1 - side][each])
        return excused - self._blamed


def _statement(settings: list[tuple[Default, Node]]) -> Group:
    first = settings[0][0]
    title = f"{first.target} [{', '.join(default.setting.name or '' for default, _ in settings)}]"
    return Group(kinds.SETTINGS, [node for _, node in settings], *first.statement, title=title)


def _inheritance(item: Item, names: list[str], side: str) -> Value:
    """One value for all the defaults that an item has crossed."""
    shown = ", ".join(f"{name}={item.inherited[name].shown or '…'}" for name in names if name in item.inherited)
    kind = kinds.ATTRIBUTE if LABELS.isdisjoint(names) else kinds.LABEL
    return Value(kind, shown or "none", item.start, item.end, "defaults", side)
