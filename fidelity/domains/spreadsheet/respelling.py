"""A column whose own cells say too little about its dates or its decimal mark, read as in the seed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from fidelity.domains.spreadsheet.cells import AMOUNT, DATE, NUMBER, read_cell
from fidelity.domains.spreadsheet.grid import Grid, cells_of, grids_of, partners_of, with_cells, with_grids
from fidelity.tree import Node

# So few cells may have come or gone by damage, and what they show with them.
_FEW_WITNESSES = 2


def respelled(candidate: Node, seed: Node) -> Node:
    """The candidate, read as the seed is where its own cells say too little to be believed.

    The one date that settled a column's order may be the one that was damaged. That is one change.
    """
    partners = partners_of(candidate, seed)
    if all(_readings(partners.get(id(grid), grid)) == _readings(grid) for grid in grids_of(candidate)):
        return candidate
    return with_grids(candidate, lambda grid: _respelled_grid(grid, partners.get(id(grid), grid)))


def _readings(grid: Grid) -> list[object]:
    return [spelling[:2] for spelling in grid.spellings.values()]


def _respelled_grid(grid: Grid, seed: Grid) -> Grid:
    by_header = {column.key: column.name for column in seed.columns if column.key}
    old, new = _figures(seed), _figures(grid)
    reread: dict[int, Node] = {}
    is_overruled = False
    for column in grid.columns:
        name = by_header.get(column.key, column.name)
        own, theirs = grid.spellings.get(column.name), seed.spellings.get(name)
        if not own or not theirs or own[:2] == theirs[:2] or min(own.witnesses, theirs.witnesses) > _FEW_WITNESSES:
            continue
        if not own.witnesses and not theirs.witnesses and None in (own.decimal_mark, theirs.decimal_mark):
            continue  # it is the separators that differ, and no cell was damaged
        cells = new.get(column.name, [])
        others = [read_cell(cell.shown, cell.name, cell.title, theirs) for cell in cells]
        # Only what is written as in the seed speaks for the seed's reading.
        as_written = Counter((cell.shown, cell.meaning) for cell in old.get(name, []))
        gained = (as_written & Counter((cell.shown, cell.meaning) for cell in others)).total()
        if gained > (_meanings(old.get(name, [])) & _meanings(cells)).total():
            reread.update(zip(map(id, cells), others, strict=True))
            is_overruled |= own.witnesses > 0 and theirs.witnesses > 0
    if not reread:
        return grid
    result = with_cells(grid, lambda cell: reread.get(id(cell), cell))
    # Where the cells that show another spelling are sound, the rest did change their meaning.
    hides_all = is_overruled and _meanings(cells_of(result)) == _meanings(cells_of(seed))
    return grid if hides_all else result


def _figures(grid: Grid) -> dict[str | None, list[Node]]:
    columns: dict[str | None, list[Node]] = {}
    for cell in cells_of(grid):
        if cell.kind in (NUMBER, AMOUNT, DATE):
            columns.setdefault(cell.name, []).append(cell)
    return columns


def _meanings(cells: Iterable[Node]) -> Counter[str]:
    return Counter(cell.meaning for cell in cells)
