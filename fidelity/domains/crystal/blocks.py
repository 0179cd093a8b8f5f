"""Rearrange a block's nodes without changing what they say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from fidelity.domains.crystal.loops import Layout
from fidelity.domains.crystal.reader import FRAME
from fidelity.tree import Node, Table


def tables_of(block: Node) -> list[Table]:
    return [child for child in block.children if isinstance(child, Table)]


def looped(block: Node, loops: Mapping[str | None, int]) -> Node:
    """The block with some items as loops of one row. `loops` numbers the loop that each name goes to."""
    gathered: dict[int, list[Node]] = {}
    for child in block.children:
        if child.name in loops and child.kind is not FRAME:
            gathered.setdefault(loops[child.name], []).append(child)
    if not gathered:
        return block
    replaced: dict[int, Node | None] = {id(item): None for items in gathered.values() for item in items}
    replaced |= {id(items[0]): _one_row(items) for items in gathered.values()}
    return block.with_children([replaced.get(id(child), child) for child in block.children])


def _one_row(items: Sequence[Node]) -> Table:
    layout = Layout([f"_{item.title}" for item in items])
    cells = [item.changed(name=field.name, title=field.title) for item, field in zip(items, layout.fields, strict=True)]
    start, end = min(item.start for item in items), max(item.end for item in items)
    return layout.table([(item.start, item.end) for item in items], [layout.row(cells, start, end)], start, end)
