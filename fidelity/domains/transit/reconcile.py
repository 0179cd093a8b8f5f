"""What can be settled only with both feeds at hand."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from fidelity.domains.transit.schema import KEYS, Cells
from fidelity.domains.transit.tables import FeedTable
from fidelity.options import Options
from fidelity.tree import Node, Side, Table
from fidelity.tree.document import common_folder

_MOST_FIELDS = 40


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = seed.root.children, list(candidate.root.children)
    if len(old) == len(new) == 1 and old[0].kind is new[0].kind and old[0].name != new[0].name:
        # One file on each side is the same table, whatever it is called.
        new = [new[0].changed(name=old[0].name)]
    else:
        new = _in_folder_of(old, new)
    originals = {table.name: table for table in old if isinstance(table, Table)}
    for index, table in enumerate(new):
        if isinstance(table, Table) and table.name in originals and table.digest != originals[table.name].digest:
            new[index] = _typed_as_before(originals[table.name], table)
    return seed.root, candidate.root.with_children(new), ()


def _in_folder_of(seed: Sequence[Node], candidate: list[Node]) -> list[Node]:
    """A feed that was put in another folder as a whole gets the seed's names back."""
    old, new = (
        [node.name or "" for node in side if isinstance(node, FeedTable) and node.role in KEYS]
        for side in (seed, candidate)
    )
    if not set(old).isdisjoint(new):
        return candidate
    home, folder = common_folder(old), common_folder(new)
    lost = {node.name for node in seed} - {node.name for node in candidate}

    def at_home(node: Node) -> Node:
        if node.name and node.name.startswith(folder) and (name := home + node.name.removeprefix(folder)) in lost:
            return node.changed(name=name)
        return node

    return [*map(at_home, candidate)]


def _typed_as_before(seed: Table, candidate: Table) -> Table:
    """A field's name gives its type. A renamed one keeps the type that it had, or each of its cells would differ."""
    old, new = ([column.name for column in table.columns] for table in (seed, candidate))
    gone, fresh = set(old) - set(new), set(new) - set(old)
    if not gone or not fresh:
        return candidate
    before = _written(seed, gone)
    renamed: dict[str | None, Cells] = {}
    for name, values in _written(candidate, fresh).items():
        likeliest = max(before, key=lambda each: len(values & before[each]), default=None)
        if likeliest and 2 * len(values & before[likeliest]) > len(values):
            renamed[name] = Cells(likeliest)
    if not renamed:
        return candidate

    @cache
    def retyped(cell: Node) -> Node:
        typed = renamed[cell.name][cell.shown] if cell.name in renamed else None
        return typed.changed(name=cell.name) if typed else cell

    rows = [row.with_children([*map(retyped, row.children)]) if row.children else row for row in candidate.rows]
    return candidate.with_children([*candidate.columns, *rows])


def _written(table: Table, names: set[str | None]) -> dict[str, set[str]]:
    """The values of those of the fields that come first, which bounds the pairs to try."""
    chosen = [column.name for column in table.columns if column.name and column.name in names][:_MOST_FIELDS]
    values: dict[str, set[str]] = {name: set() for name in chosen}
    for row in table.rows:
        for cell in row.children:
            if cell.name in values:
                values[cell.name].add(cell.shown)
    return values
