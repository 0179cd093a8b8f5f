"""Tables, from rows of cells on a grid. The first row is a row like the others, and also names the columns."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.options import Options
from fidelity.syntax.figures import FIGURE, figure
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import held
from fidelity.tree import NOWHERE, Column, Group, Node, Table, Text, Value


class Cell(NamedTuple):
    """column, width: its place on the grid. continued: it is merged with the cell above. notes: said of it whole."""

    column: int
    blocks: Sequence[Node]
    width: int = 1
    continued: bool = False
    notes: Sequence[Node] = ()


class Row(NamedTuple):
    cells: Sequence[Cell]
    notes: Sequence[Node] = ()
    extent: tuple[int, int] = (NOWHERE, NOWHERE)


class Grid(Table):
    """A table that keeps what it was made of, so that it can be laid out again."""

    __slots__ = ("layout", "options")

    layout: Sequence[Row]
    options: Options


def table(rows: Sequence[Row], options: Options, extent: tuple[int, int] = (NOWHERE, NOWHERE)) -> Grid:
    headers = {cell.column: _words(cell) for cell in rows[0].cells} if len(rows) > 1 else {}
    columns = [
        Column(
            kinds.COLUMN,
            str(index + 1),
            key=headers.get(index) or None,
            title=f"column {headers.get(index) or index + 1}",
        )
        for index in range(width_of(rows))
    ]
    node = Grid(kinds.TABLE, columns, [_row(row, headers, options) for row in rows], *extent)
    node.layout, node.options = rows, options
    return node


def width_of(rows: Sequence[Row]) -> int:
    return max((cell.column + cell.width for row in rows for cell in row.cells[-1:]), default=0)


def without_idle_lines(rows: Sequence[Row]) -> list[Row]:
    """The rows on a grid that has only the lines at which a cell starts."""
    starts = sorted({cell.column for row in rows for cell in row.cells})

    def placed(cell: Cell) -> Cell:
        column = bisect_left(starts, cell.column)
        return cell._replace(column=column, width=bisect_left(starts, cell.column + cell.width) - column)

    return [row._replace(cells=list(map(placed, row.cells))) for row in rows]


def _words(cell: Cell) -> str:
    first = cell.blocks[0] if cell.blocks else None
    return "" if first is None else first.shown if isinstance(first, Text) else str(first.key or "")


def _row(row: Row, headers: dict[int, str], options: Options) -> Node:
    nodes = list(row.notes)
    for cell in row.cells:
        name, title = str(cell.column + 1), headers.get(cell.column) or f"column {cell.column + 1}"
        if cell.blocks:
            nodes.append(Group(kinds.CELL, _content(cell.blocks, options), name=name, title=title))
        nodes += [note.changed(name=name, title=f"{title} > {note.kind.name}") for note in cell.notes]
        merges = [f"{cell.width} columns wide"] * (cell.width > 1) + ["joined to the cell above"] * cell.continued
        if merges:
            nodes.append(Value(kinds.MERGE, ", ".join(merges), name=name, title=f"{title} > merge"))
    key = next(filter(None, map(_words, row.cells[:1])), None)
    return Group(kinds.ROW, nodes, *row.extent, key=key)


def _content(blocks: Sequence[Node], options: Options) -> list[Node]:
    """A cell that is a figure is right or wrong as a whole, with its marks beside it."""
    only = blocks[0]
    if len(blocks) > 1 or not isinstance(only, Text) or not FIGURE.fullmatch(text := only.shown):
        return held(blocks)
    for (start, end), mark in zip(only.extents, only.children, strict=True):
        if 0 < end - start < len(text) and isinstance(mark, Value) and mark.kind.importance != "remark":
            return held(blocks)
    return [figure(kinds.FIGURE, text, only.start, only.end, options), *only.children]
