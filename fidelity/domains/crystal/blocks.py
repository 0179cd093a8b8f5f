"""Rearrange a block's nodes without changing what they say."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence

from fidelity.domains.crystal.loops import ROW, Layout
from fidelity.domains.crystal.reader import FRAME
from fidelity.domains.crystal.tags import field_of
from fidelity.tree import Node, Table


def tables_of(block: Node) -> list[Table]:
    return [child for child in block.children if isinstance(child, Table)]


def names_of(child: Node) -> list[str | None]:
    """The tags of an item or a loop."""
    return [column.name for column in child.columns] if isinstance(child, Table) else [child.name]


def loops_of(tables: Iterable[Table]) -> dict[str | None, int]:
    """For each name of a column, the number of its table."""
    return {column.name: number for number, table in enumerate(tables) for column in table.columns}


def unlooped(block: Node, keep: Callable[[Table], bool] = lambda _: False) -> Node:
    """The block with its loops of one row as items, but for those to keep."""
    single = {id(table) for table in tables_of(block) if has_one_row(table) and not keep(table)}
    if not single:
        return block
    parts = (_items(child) if isinstance(child, Table) and id(child) in single else [child] for child in block.children)
    return block.changed(children=[node for part in parts for node in part])


def has_one_row(table: Table) -> bool:
    rows = table.rows
    return len(rows) == 1 and rows[0].kind is ROW


def _items(table: Table) -> Iterator[Node]:
    row = table.rows[0]
    for column, cell in zip(table.columns, row.children, strict=True):
        field = field_of(column.children[0].shown)
        item = cell.moved(table.shift + row.shift)
        yield item.changed(name=field.name, title=field.title)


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


def one_block(parts: Sequence[Node]) -> Node | None:
    """Parts of a block as a whole. None if one is a copy, or if they disagree, as two crystals would."""
    if len({part.digest for part in parts}) < len(parts):
        return None
    parts = [unlooped(part) for part in parts]
    loops = loops_of(table for part in parts for table in tables_of(part))
    slots: dict[Hashable, list[Node]] = {}
    for part in parts:
        for child in looped(part, loops).children:
            slot = frozenset(names_of(child)) if isinstance(child, Table) else child.name
            slots.setdefault(slot or id(child), []).append(child.moved(part.shift - parts[0].shift))
    children = []
    for same in slots.values():
        # What several files repeat, such as the cell, counts once.
        first, *others = {child.digest: child for child in same}.values()
        if others and not isinstance(first, Table):
            return None
        rows = [
            row.moved(table.shift - first.shift) for table in others if isinstance(table, Table) for row in table.rows
        ]
        children.append(first.changed(children=[*first.children, *rows]) if rows else first)
    return parts[0].changed(children=children)
