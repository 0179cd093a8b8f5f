"""How much a change matters."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Literal

from fidelity.align.figures import figures_in, has_figure
from fidelity.tree import Group, Kind, Node, Value

Severity = Literal["critical", "major", "minor"]

_BY_IMPORTANCE: dict[str, Severity] = {"essential": "critical", "ordinary": "major", "remark": "minor"}
WORST_FIRST: tuple[Severity, ...] = ("critical", "major", "minor")


def of_kind(kind: Kind) -> Severity:
    return _BY_IMPORTANCE[kind.importance]


def worst(severities: Iterable[Severity]) -> Severity:
    return min(severities, key=WORST_FIRST.index, default="minor")


def of_nodes(nodes: Iterable[Node], without: Collection[int] = ()) -> Severity:
    """The severity of losing or gaining the nodes whole, but for the descendants with the ids `without`."""
    found: Severity = "minor"
    stack = list(nodes)
    while stack:
        node = stack.pop()
        if without and id(node) in without:
            continue
        if node.children and not isinstance(node, Value):
            stack.extend(node.children)
            if isinstance(node, Group):
                continue
        importance = node.kind.importance
        if importance == "essential" or (importance == "ordinary" and _is_text_with_figure(node)):
            return "critical"
        if importance == "ordinary" and node.kind.unit:
            found = "major"
    return found


def _is_text_with_figure(node: Node) -> bool:
    return not isinstance(node, (Value, Group)) and has_figure(node.meaning)


def of_words(kind: Kind, before: str, after: str) -> Severity:
    """In ordinary text, a changed number is critical."""
    if kind.importance == "ordinary" and figures_in(before) != figures_in(after):
        return "critical"
    return of_kind(kind)
