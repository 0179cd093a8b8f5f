"""What takes both sides to settle: a workbook against plain text, split tables, spellings and blank targets."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import isclose

from fidelity.domains.spreadsheet.blanks import with_traceable_blanks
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
from fidelity.domains.spreadsheet.grid import SHEET, Grid, all_cells, cells_of, partners_of, with_all_cells, with_grids
from fidelity.domains.spreadsheet.respelling import respelled
from fidelity.options import Options
from fidelity.tree import FILE, Kind, Node, Number, Side, Value

_NOISE = 1e-13
_STRINGS = (TEXT, FIGURE_AS_TEXT)
# Of a family of its own, so that the value in its place is compared with its result and not with it.
_LOST_FORMULA = Kind(FORMULA.name, "essential")


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = seed.root, candidate.root
    left_out: list[str] = []
    if old.digest == new.digest:
        return old, new, left_out
    is_workbook = "xlsx" in seed.formats, "xlsx" in candidate.formats
    if all(is_workbook):
        old, new = _with_shared_results(old, new)
        old, new = with_traceable_blanks(old, new), with_traceable_blanks(new, old)
        return _with_titles_apart(old, new), _with_titles_apart(new, old), left_out
    if any(is_workbook):
        workbook = old if is_workbook[0] else new
        left_out.append("sheet name")
        left_out += {cell.kind.name for cell in all_cells(workbook) if cell.kind is NUMBER_FORMAT}
        old, new = _in_plain_terms(old, new) if is_workbook[0] else _in_plain_terms(new, old)[::-1]
    old, new = _rejoined(old, new), _rejoined(new, old)
    old, new = _with_titles_apart(old, new), _with_titles_apart(new, old)
    return old, respelled(new, old), left_out


def _with_shared_results(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Without cached results if one side has none, so that rows which are otherwise equal match at once."""

    def without_results(root: Node) -> Node:
        return with_all_cells(root, lambda cell: None if isinstance(cell, Result) else cell)

    old, new = ([cell for cell in all_cells(root) if isinstance(cell, Result)] for root in (seed, candidate))
    if old and new:
        return seed, _with_results_near(candidate, old)
    return without_results(seed) if old else seed, without_results(candidate) if new else candidate


def _with_results_near(root: Node, others: Iterable[Node]) -> Node:
    """Each program has its own noise in the last digits of a result, so one that is nearly another's becomes it."""
    meanings = {cell.meaning for cell in others if isinstance(cell, Value) and cell.form == "number"}
    numbers = sorted((float(meaning), meaning) for meaning in meanings)

    def snapped(cell: Node) -> Node:
        if isinstance(cell, Result) and cell.form == "number" and cell.meaning not in meanings:
            own = float(cell.meaning)
            index = bisect_left(numbers, (own, ""))
            for number, meaning in sorted(numbers[max(index - 1, 0) : index + 1], key=lambda each: abs(each[0] - own)):
                if isclose(own, number, rel_tol=_NOISE):
                    return cell.changed(meaning=meaning, cell=cell.cell.changed(meaning=meaning))
        return cell

    return with_all_cells(root, snapped)


def _in_plain_terms(workbook: Node, plain: Node) -> tuple[Node, Node]:
    """A workbook as plain text would hold it, beside what that cannot hold; and the plain text to match."""
    written = {cell.shown: cell for cell in all_cells(plain) if cell.shown.startswith("=")}
    formats = " ".join({cell.meaning for cell in all_cells(workbook) if cell.kind is NUMBER_FORMAT})

    def without_currency(cell: Node) -> Node:
        """A workbook keeps the sign in its number format."""
        number, _, sign = cell.meaning.partition(" ")
        if cell.kind is AMOUNT and sign in formats:
            return Number(NUMBER, cell.shown, name=cell.name, meaning=number, title=cell.title)
        return cell

    plain = with_all_cells(plain, without_currency)
    workbook = with_grids(_with_results_near(workbook, all_cells(plain)), lambda grid: _as_plain(grid, written))
    return _without_sheets(with_all_cells(workbook, without_currency)), plain


def _as_plain(grid: Grid, written: dict[str, Node]) -> Node | None:
    """Text is read as a CSV's would be, and a formula's result is a cell beside it."""
    texts: dict[str | None, set[str]] = {}
    for cell in cells_of(grid):
        if cell.kind in _STRINGS:
            texts.setdefault(cell.name, set()).add(plain_text(cell))
    spellings = dict(zip(texts, find_spellings(["\n".join(each) for each in texts.values()], ","), strict=True))

    def plain_cells(row: Node) -> Iterator[Node]:
        spelled_out = {cell.name for cell in row.children if cell.kind is FORMULA and cell.shown in written}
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


def _with_titles_apart(root: Node, other: Node) -> Node:
    """Titles taken out of the first column where that is another one now, since they do not go where it goes."""
    partners = partners_of(root, other)

    def apart(grid: Grid) -> Node:
        partner = partners.get(id(grid), grid)
        titles = _titles(grid)
        if not titles or len(titles) != len(_titles(partner)) or grid.children[0].key == partner.children[0].key:
            return grid
        detached = {
            id(row): row.with_children([cell.changed(name=None, title="title") for cell in row.children])
            for row in titles
        }
        return grid.with_children([detached.get(id(child), child) for child in grid.children])

    return with_grids(root, apart)


def _titles(grid: Grid) -> list[Node]:
    """The rows above the header, if they all keep to the first column."""
    rows = [row for row in grid.rows if row.children][: grid.header] if grid.header else []
    return rows if all(cell.name == grid.children[0].name for row in rows for cell in row.children) else []


def _rejoined(root: Node, other: Node) -> Node:
    """The tables of several files as one, with one header, where the other side has one table with that header."""

    def heading(node: Node) -> object:
        return tuple((each.name, each.key) for each in node.columns) if isinstance(node, Grid) else None

    whole = Counter(map(heading, other.children))
    parts: dict[object, list[Grid]] = {}
    for child in root.children:
        if isinstance(child, Grid) and whole[heading(child)] == 1:
            parts.setdefault(heading(child), []).append(child)
    if all(len(grids) == 1 for grids in parts.values()):
        return root
    joined: dict[int, Node | None] = {}
    tables = {heading(child): child for child in other.children}
    for columns, grids in parts.items():
        first, *rest = _in_order_of(tables[columns], grids)
        children = [child.moved(first.shift) for child in first.children]
        for grid in rest:
            children += [row.moved(grid.shift) for index, row in enumerate(grid.rows) if index != grid.header]
            joined[id(grid)] = None
        joined[id(first)] = first.changed(children=children, shift=0)
    return root.with_children([joined.get(id(child), child) for child in root.children])


def _in_order_of(whole: Node, parts: list[Grid]) -> list[Grid]:
    """The parts by where their rows stand in the whole, since the names of files need not sort that way."""
    counts = Counter(row.digest for row in whole.children)
    places = {row.digest: index for index, row in enumerate(whole.children) if counts[row.digest] == 1}
    starts = {}
    for part in parts:
        rows = part.rows[0 if part.header is None else part.header + 1 :]
        starts[id(part)] = next((places[row.digest] for row in rows if row.digest in places), None)
    return parts if None in starts.values() else sorted(parts, key=lambda part: starts[id(part)] or 0)
