"""A workbook against plain text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from fidelity.domains.spreadsheet.cells import (
    AMOUNT,
    FIGURE_AS_TEXT,
    FORMULA,
    NUMBER,
    NUMBER_FORMAT,
    TEXT,
    Result,
    Spelling,
    find_spellings,
    plain_text,
    read_cell,
)
from fidelity.domains.spreadsheet.grid import SHEET, Grid, all_cells, cells_of, grids_of, with_grids
from fidelity.domains.spreadsheet.results import with_results_near
from fidelity.tree import FILE, Kind, Node, Number, Value

_STRINGS = (TEXT, FIGURE_AS_TEXT)
# Of a family of its own, so that the value in its place is compared with its result and not with it.
_LOST_FORMULA = Kind(FORMULA.name, "essential")


def in_plain_terms(workbook: Node, plain: Node) -> tuple[Node, Node]:
    """A workbook as plain text would hold it, beside what that cannot hold; and the plain text to match."""
    written = {cell.shown: cell for cell in all_cells(plain) if cell.shown.startswith("=")}
    currencies = _Currencies(plain)
    workbook = with_results_near(workbook, map(_as_number, all_cells(plain)))
    workbook = _without_sheets(with_grids(workbook, lambda grid: _as_plain(grid, written, currencies)))
    names = _shared_names(workbook, plain)

    def named(grid: Grid) -> Node:
        name = names.get(grid.home)
        return grid if name is None else grid.changed(name=name, title=grid.title or name)

    return with_grids(workbook, named), with_grids(plain, named)


def _as_number(cell: Node) -> Node:
    return Number(NUMBER, cell.meaning.partition(" ")[0]) if cell.kind is AMOUNT else cell


class _Currencies:
    """A workbook keeps a currency's sign in the cell's number format, and plain text may have it or not."""

    def __init__(self, plain: Node) -> None:
        self._amounts = {cell.meaning for cell in all_cells(plain) if cell.kind is AMOUNT}
        self._bare = {cell.meaning for cell in all_cells(plain) if cell.kind is NUMBER}
        self._signs = sorted({amount.partition(" ")[2] for amount in self._amounts}, key=len, reverse=True)

    def priced(self, cell: Node, number_format: str) -> Node:
        sign = next((sign for sign in self._signs if sign in number_format.replace("\\", "")), None)
        amount = f"{cell.meaning} {sign}"
        if sign is None or (cell.meaning in self._bare and amount not in self._amounts):
            return cell
        return Value(AMOUNT, f"{sign}{cell.shown}", name=cell.name, meaning=amount, title=cell.title)


def _shared_names(workbook: Node, plain: Node) -> dict[str, str]:
    """Sheets and files that are called alike, as `Costs` and `budget - costs.csv`, each with the sheet's name."""
    sheets, files = ([grid.home for grid in grids_of(root)] for root in (workbook, plain))
    by_words = {_words(sheet): sheet for sheet in sheets}
    names = {}
    for file in files if max(len(sheets), len(files)) > 1 else ():
        words = _words(file)
        endings = (words[index:] for index in range(len(words)))
        if sheet := next(filter(None, map(by_words.get, endings)), None):
            names[file] = sheet
    claims = Counter(names.values())
    return {home: sheet for file, sheet in names.items() if claims[sheet] == 1 for home in (file, sheet)}


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold()))


def _as_plain(grid: Grid, written: dict[str, Node], currencies: _Currencies) -> Node | None:
    """Text is read as a CSV's would be, and a formula's result is a cell beside it."""
    texts: dict[str | None, set[str]] = {}
    for cell in cells_of(grid):
        if cell.kind in _STRINGS:
            texts.setdefault(cell.name, set()).add(plain_text(cell))
    spellings = dict(zip(texts, find_spellings(["\n".join(each) for each in texts.values()], ","), strict=True))

    def plain_cells(row: Node) -> Iterator[Node]:
        spelled_out = {cell.name for cell in row.children if cell.kind is FORMULA and cell.shown in written}
        formats = {cell.name: cell.meaning for cell in row.children if cell.kind is NUMBER_FORMAT}
        for cell in row.children:
            if isinstance(cell, Result):
                if cell.name in spelled_out:
                    continue
                cell = cell.cell.changed(title=cell.title)
            if cell.kind is FORMULA and cell.name in spelled_out:
                yield written[cell.shown].changed(name=cell.name, title=cell.title)
            elif cell.kind is NUMBER_FORMAT:
                continue
            elif cell.kind is FORMULA:
                yield cell.changed(kind=_LOST_FORMULA, children=())
            elif cell.kind in _STRINGS and not cell.children:
                yield read_cell(plain_text(cell), cell.name, cell.title, spellings.get(cell.name, Spelling()))
            elif cell.kind is NUMBER and cell.name in formats:
                yield currencies.priced(cell, formats[cell.name])
            else:
                yield cell

    children = [
        child.changed(children=list(plain_cells(child)), label=None)
        for child in grid.children
        if not child.kind.optional
    ]
    return grid.changed(children=children, spellings=spellings) if children else None


def _without_sheets(root: Node) -> Node:
    """What each sheet holds in the sheet's place, still under its name in paths."""
    children: list[Node] = []
    for child in root.children:
        if child.kind is SHEET:
            for node in child.children:
                own = "" if isinstance(node, Grid) else f" > {node.title or node.name or node.kind.name}"
                children.append(node.moved(child.shift).changed(title=f"{child.name}{own}", start=-1, end=-1))
        else:
            children.append(_without_sheets(child) if child.kind.name == FILE else child)
    return root.changed(children=children)
