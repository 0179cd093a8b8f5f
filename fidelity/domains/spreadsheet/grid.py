"""Rows and columns, as both formats have them.

A header is a row like any other, and a cell is named by its column's letter. Which row is the header serves only
paths and the matching of columns, so a header that is lost, or taken for another row, upsets nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache

from fidelity.domains.spreadsheet.cells import TEXT, USUAL, Spelling, read_cell
from fidelity.syntax.reconciling import paired
from fidelity.tree import Group, Kind, Node, Table

WORKBOOK = Kind("workbook", ordered=True)
SHEET = Kind("sheet")
TABLE = Kind("table", ordered=True, loose=True)
ROW = Kind("row", record=True)
COLUMN = Kind("column")
#: These stand where a reference points at nothing, so that it can shift with its neighbours.
BLANK_ROW = Kind("blank row", optional=True)
BLANK_COLUMN = Kind("blank column", optional=True, loose=True)

#: How many filled rows are searched for the header.
HEAD = 30


class Grid(Table):
    """A table that knows which of its rows is the header, how its columns were read, and its sheet or file."""

    __slots__ = ("header", "home", "spellings")

    home: str
    header: int | None
    spellings: dict[str | None, Spelling]


class RowNumber(int):
    """A row's title, which takes less room than its text would."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"row {self:d}"


@lru_cache(maxsize=1024)
def letters_of(column: int) -> str:
    """`A` for 1 and `AA` for 27."""
    letters = ""
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters


def column_of(letters: str) -> int:
    column = 0
    for letter in letters.upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return column


def find_header(rows: Sequence[Sequence[str]]) -> int | None:
    """Which of the first rows, each given as its filled cells, names the columns. Narrower rows above are titles."""
    widest = max(map(len, rows), default=0)
    for index, row in enumerate(rows):
        if 5 * len(row) >= 3 * widest:
            words = sum(read_cell(text, None, None, USUAL).kind is TEXT for text in row)
            years = sum(len(text) == 4 and "1900" <= text < "2100" for text in row)
            return index if words and words + years >= len(row) else None
    return None


def identifies_rows(first_cells: Sequence[str]) -> bool:
    """Whether the first column tells the rows apart, and so may serve as their key."""
    return 10 * len(set(first_cells)) >= 9 * len(first_cells)


def grids_of(root: Node) -> Iterator[Grid]:
    return (grid for grid, _ in _named_grids(root, ()))


def _named_grids(root: Node, names: tuple[str | None, ...]) -> Iterator[tuple[Grid, Hashable]]:
    """Each table, with the names of its file and its sheet."""
    for child in root.children:
        if isinstance(child, Grid):
            yield child, names
        elif isinstance(child, Group):
            yield from _named_grids(child, (*names, child.name))


def partners_of(root: Node, other: Node) -> dict[int, Grid]:
    """By each table's id, the other side's table of the same name, or else with the same header, or else in turn."""
    own, theirs = (
        {
            id(grid): (grid, (name, tuple(each.key for each in grid.columns), None))
            for grid, name in _named_grids(side, ())
        }
        for side in (root, other)
    )
    partners: dict[int, Grid] = {}
    for level in range(3):
        # Tables that were pooled have no name.
        single = [(key, traits[level]) for key, (_, traits) in own.items() if traits[level] != ()]
        for key, partner in paired(single, [(grid, traits[level]) for grid, traits in theirs.values()]):
            partners[key] = partner
            del own[key], theirs[id(partner)]
    return partners


def with_grids(root: Node, replace: Callable[[Grid], Node | None]) -> Node:
    if next(grids_of(root), None) is None:
        return root
    return root.with_children(
        [replace(child) if isinstance(child, Grid) else with_grids(child, replace) for child in root.children]
    )


def cells_of(grid: Grid) -> Iterator[Node]:
    return (cell for row in grid.children for cell in row.children)


def with_cells(grid: Grid, replace: Callable[[Node], Node | None]) -> Grid:
    def edited(row: Node) -> Node:
        cells = list(map(replace, row.children))
        return row.with_children(cells) if cells else row

    return grid.with_children(list(map(edited, grid.children)))


def all_cells(root: Node) -> Iterator[Node]:
    return (cell for grid in grids_of(root) for cell in cells_of(grid))


def with_all_cells(root: Node, replace: Callable[[Node], Node | None]) -> Node:
    return with_grids(root, lambda grid: with_cells(grid, replace))
