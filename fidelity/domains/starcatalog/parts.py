"""A table whose rows were divided among several files, as one table again."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from fidelity.syntax.reconciling import is_within
from fidelity.tree import Node, Table, placed_children

_CONTAINERS = ("VOTABLE", "RESOURCE", "TABLE")


def rejoined(node: Node, other: Node) -> Node:
    """Join the resources and tables of several files where `other`, its counterpart, has them as one."""
    counterparts = _containers(other.children)
    edits: dict[int, Node | None] = {}
    for name, parts in _containers(node.children).items():
        wholes = counterparts.get(name, ())
        if len(wholes) != 1:
            continue
        if len(parts) == 1:
            edits[id(parts[0])] = rejoined(parts[0], wholes[0])
        elif _are_parts(node, parts):
            edits |= dict.fromkeys(map(id, parts))
            edits[id(parts[0])] = rejoined(_joined(parts), wholes[0])
    if node.name == "VOTABLE" and None in edits.values():
        own = {child.digest for child in node.children if is_within(child, node) and child.name not in _CONTAINERS}
        edits |= {id(child): None for child in node.children if child.digest in own and not is_within(child, node)}
    return node.with_children([edits.get(id(child), child) for child in node.children])


def _containers(nodes: Sequence[Node]) -> dict[Hashable, list[Node]]:
    found: dict[Hashable, list[Node]] = {}
    for node in nodes:
        if node.name in _CONTAINERS:
            found.setdefault((node.name, node.key), []).append(node)
    return found


def _are_parts(parent: Node, parts: Sequence[Node]) -> bool:
    """Whether they have the same fields, and all but the first stand beyond their parent, in other files."""
    if any(is_within(part, parent) for part in parts[1:]):
        return False
    tables = [child for part in parts for child in part.children if isinstance(child, Table)]
    return len({frozenset(column.digest for column in table.columns) for table in tables}) < 2


def _joined(parts: Sequence[Node]) -> Node:
    """What each part repeats, such as a description or a parameter, counts once."""
    children: list[Node] = []
    tables: list[Table] = []
    seen: set[int] = set()
    for part in parts:
        for child in placed_children(part):
            if isinstance(child, Table):
                tables.append(child)
            elif child.name in _CONTAINERS or child.digest not in seen:
                children.append(child)
        seen.update(child.digest for child in part.children)
    if tables:
        rows = [row for table in tables[1:] for row in placed_children(table)[len(table.columns) :]]
        children.append(tables[0].changed(shift=0, children=[*placed_children(tables[0]), *rows]))
    return parts[0].changed(shift=0, children=children)
