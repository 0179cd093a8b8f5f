"""The crystal structure that a data block describes."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from fidelity.domains.crystal import tags
from fidelity.domains.crystal.blocks import looped, tables_of, unlooped
from fidelity.domains.crystal.operators import read_operator
from fidelity.domains.crystal.orbits import AXES, Site, is_plain_number
from fidelity.domains.crystal.space_groups import SpaceGroup, groups_called, is_group
from fidelity.tree import Node, Table

DISPLACEMENT_LABEL = "atom_site_aniso_label"

#: New rows or items, by the id of the one that they replace.
Rows = dict[int, list[Node]]

_LOOPS = ("atom_site_aniso_", "atom_site_", "space_group_symop_")


class Structure:
    def __init__(self, block: Node) -> None:
        block = unlooped(block)
        loops: dict[str | None, int] = {
            child.name: next(number for number, prefix in enumerate(_LOOPS) if child.name.startswith(prefix))
            for child in block.children
            if child.name and child.name.startswith(_LOOPS)
        }
        self.block = looped(block, loops)
        self.items = {child.name: child for child in self.block.children if child.name}
        self.site_table = self._table(AXES[0])
        self.operator_table = self._table(tags.OPERATOR)
        self.displacement_table = self._table(DISPLACEMENT_LABEL)
        self.groups = [group for group in self._groups() if is_group(group)]
        self.sites = self._sites()

    def _table(self, column: str) -> Table | None:
        return next(
            (table for table in tables_of(self.block) if any(each.name == column for each in table.columns)), None
        )

    def _groups(self) -> list[SpaceGroup]:
        """That of the listed operators, or else those that the symbol may mean."""
        if self.operator_table:
            cells = [cells_of(row).get(tags.OPERATOR) for row in self.operator_table.rows]
            operators = [cell and read_operator(cell.meaning) for cell in cells]
            return [frozenset(each.in_cell() for each in operators if each)] if all(operators) else []
        gamma = self.items.get("cell_angle_gamma")
        for tag in (tags.HALL, tags.HERMANN_MAUGUIN):
            if tag in self.items:
                groups = groups_called(tag, self.items[tag].meaning, gamma is not None and gamma.meaning != "120")
                if groups:
                    return groups
        return []

    def _sites(self) -> list[Site]:
        """The rows that have three coordinates. None has, if something turns with them that is not followed."""
        names = [column.name or "" for table in tables_of(self.block) for column in table.columns] + list(self.items)
        if not self.site_table or any(name.startswith("atom_site_moment") for name in names):
            return []
        if any((column.name or "").startswith("atom_site_aniso") for column in self.site_table.columns):
            return []
        displacements: dict[str, Node] = {}
        for row in self.displacement_table.rows if self.displacement_table else ():
            if label := cells_of(row).get(DISPLACEMENT_LABEL):
                displacements.setdefault(label.meaning, row)
        sites = []
        for row in self.site_table.rows:
            cells = cells_of(row)
            if all(is_plain_number(cells.get(axis)) for axis in AXES):
                label = cells.get(tags.LABEL)
                sites.append(Site(row, cells, displacements.pop(label.meaning, None) if label else None))
        return sites

    def rewritten(self, rows: Rows, without: Collection[str | None] = ()) -> Node:
        """The block with the rows of these ids replaced, and with no item or column of these names."""
        children: list[Node] = []
        for child in self.block.children:
            if isinstance(child, Table):
                columns = _without(child.columns, without)
                kept = [new for row in child.rows for new in rows.get(id(row), [row])]
                if len(columns) < len(child.columns):
                    kept = [
                        row.changed(children=_without(row.children, without)) if row.children else row for row in kept
                    ]
                if columns:
                    children.append(child.changed(children=[*columns, *kept]))
            elif child.name not in without:
                children += rows.get(id(child), [child])
        return self.block.changed(children=children)


def cells_of(row: Node) -> dict[str | None, Node]:
    return {cell.name: cell for cell in row.children}


def _without(nodes: Sequence[Node], names: Collection[str | None]) -> list[Node]:
    return [node for node in nodes if node.name not in names]
