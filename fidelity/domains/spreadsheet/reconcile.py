"""What takes both sides to settle: a workbook against plain text, split tables, spellings and blank targets."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import isclose

from fidelity.domains.spreadsheet.cells import (
    AMOUNT,
    DATE,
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
from fidelity.domains.spreadsheet.grid import BLANK_COLUMN, BLANK_ROW, COLUMN, ROW, SHEET, Grid
from fidelity.options import Options
from fidelity.tree import Group, Kind, Node, Number, Side, Value

# So few cells may have come or gone by damage, and what they show with them.
_FEW_WITNESSES = 2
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
        old, new = _with_fixed_blanks(old, new), _with_fixed_blanks(new, old)
        return _with_titles_apart(old, new), _with_titles_apart(new, old), left_out
    if any(is_workbook):
        workbook = old if is_workbook[0] else new
        left_out.append("sheet name")
        left_out += {cell.kind.name for cell in _all_cells(workbook) if cell.kind is NUMBER_FORMAT}
        old, new = _in_plain_terms(old, new) if is_workbook[0] else _in_plain_terms(new, old)[::-1]
    old, new = _rejoined(old, new), _rejoined(new, old)
    old, new = _with_titles_apart(old, new), _with_titles_apart(new, old)
    return old, _respelled(new, old), left_out


def _grids(root: Node) -> Iterator[Grid]:
    for child in root.children:
        if isinstance(child, Grid):
            yield child
        elif isinstance(child, Group):
            yield from _grids(child)


def _with_grids(root: Node, replace: Callable[[Grid], Node | None]) -> Node:
    if next(_grids(root), None) is None:
        return root
    return root.with_children(
        [replace(child) if isinstance(child, Grid) else _with_grids(child, replace) for child in root.children]
    )


def _cells(grid: Grid) -> Iterator[Node]:
    return (cell for row in grid.children for cell in row.children)


def _with_cells(grid: Grid, replace: Callable[[Node], Node | None]) -> Grid:
    def edited(row: Node) -> Node:
        cells = list(map(replace, row.children))
        return row if cells == row.children or not cells else row.with_children(cells)

    return grid.with_children(list(map(edited, grid.children)))


def _all_cells(root: Node) -> Iterator[Node]:
    return (cell for grid in _grids(root) for cell in _cells(grid))


def _with_all_cells(root: Node, replace: Callable[[Node], Node | None]) -> Node:
    return _with_grids(root, lambda grid: _with_cells(grid, replace))


def _with_shared_results(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Without cached results if one side has none, so that rows which are otherwise equal match at once."""

    def without_results(root: Node) -> Node:
        return _with_all_cells(root, lambda cell: None if isinstance(cell, Result) else cell)

    old, new = ([cell for cell in _all_cells(root) if isinstance(cell, Result)] for root in (seed, candidate))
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

    return _with_all_cells(root, snapped)


def _with_fixed_blanks(root: Node, other: Node) -> Node:
    """Without the blank rows, or columns, of a sheet in which none that is filled has shifted.

    References to those then compare by their address: `A2:A100` turned to `A2:A200` is a change.
    """

    def layouts(grid: Grid) -> list[tuple[object, ...]]:
        return [tuple(child.label for child in grid.children if child.kind is kind) for kind in (ROW, COLUMN)]

    known = {layout for grid in _grids(other) for layout in layouts(grid)} | {()}

    def fixed(grid: Grid) -> Node | None:
        dropped = [
            kind for kind, layout in zip((BLANK_ROW, BLANK_COLUMN), layouts(grid), strict=True) if layout in known
        ]
        kept = [child for child in grid.children if child.kind not in dropped]
        return grid if len(kept) == len(grid.children) else grid.changed(children=kept) if kept else None

    return _with_grids(root, fixed)


def _in_plain_terms(workbook: Node, plain: Node) -> tuple[Node, Node]:
    """A workbook as plain text would hold it, beside what that cannot hold; and the plain text to match."""
    written = {cell.shown: cell for cell in _all_cells(plain) if cell.shown.startswith("=")}
    formats = " ".join({cell.meaning for cell in _all_cells(workbook) if cell.kind is NUMBER_FORMAT})

    def without_currency(cell: Node) -> Node:
        """A workbook keeps the sign in its number format."""
        number, _, sign = cell.meaning.partition(" ")
        if cell.kind is AMOUNT and sign in formats:
            return Number(NUMBER, cell.shown, name=cell.name, meaning=number, title=cell.title)
        return cell

    plain = _with_all_cells(plain, without_currency)
    workbook = _with_grids(_with_results_near(workbook, _all_cells(plain)), lambda grid: _as_plain(grid, written))
    return _without_sheets(_with_all_cells(workbook, without_currency)), plain


def _as_plain(grid: Grid, written: dict[str, Node]) -> Node | None:
    """Text is read as a CSV's would be, and a formula's result is a cell beside it."""
    texts: dict[str | None, set[str]] = {}
    for cell in _cells(grid):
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
            elif cell.kind in _STRINGS:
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
            children.append(_without_sheets(child) if child.kind.name == "file" else child)
    return root.changed(children=children)


def _with_titles_apart(root: Node, other: Node) -> Node:
    """Titles taken out of the first column where that is another one now, since they do not go where it goes."""
    partners = {id(own): theirs for own, theirs in zip(_grids(root), _grids(other), strict=False)}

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

    return _with_grids(root, apart)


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
    for first, *rest in parts.values():
        children = [child.moved(first.shift) for child in first.children]
        for grid in rest:
            children += [row.moved(grid.shift) for index, row in enumerate(grid.rows) if index != grid.header]
            joined[id(grid)] = None
        joined[id(first)] = first.changed(children=children, shift=0)
    return root.with_children([joined.get(id(child), child) for child in root.children])


def _respelled(candidate: Node, seed: Node) -> Node:
    """The candidate, read as the seed is where its own cells say too little to be believed.

    The one date that settled a column's order may be the one that was damaged. That is one change.
    """
    partners = {id(new): old for old, new in zip(_grids(seed), _grids(candidate), strict=False)}
    if all(_readings(partners.get(id(grid), grid)) == _readings(grid) for grid in _grids(candidate)):
        return candidate
    return _with_grids(candidate, lambda grid: _respelled_grid(grid, partners.get(id(grid), grid)))


def _readings(grid: Grid) -> list[object]:
    return [spelling[:2] for spelling in grid.spellings.values()]


def _respelled_grid(grid: Grid, seed: Grid) -> Grid:
    by_header = {column.key: column.name for column in seed.columns if column.key}
    old, new = _figures(seed), _figures(grid)
    respelled: dict[int, Node] = {}
    is_overruled = False
    for column in grid.columns:
        name = by_header.get(column.key, column.name)
        own, theirs = grid.spellings.get(column.name), seed.spellings.get(name)
        if not own or not theirs or own[:2] == theirs[:2] or min(own.witnesses, theirs.witnesses) > _FEW_WITNESSES:
            continue
        cells = new.get(column.name, [])
        others = [read_cell(cell.shown, cell.name, cell.title, theirs) for cell in cells]
        # Only what is written as in the seed speaks for the seed's reading.
        as_written = Counter((cell.shown, cell.meaning) for cell in old.get(name, []))
        gained = (as_written & Counter((cell.shown, cell.meaning) for cell in others)).total()
        if gained > (_meanings(old.get(name, [])) & _meanings(cells)).total():
            respelled.update(zip(map(id, cells), others, strict=True))
            is_overruled |= own.witnesses > 0 and theirs.witnesses > 0
    if not respelled:
        return grid
    result = _with_cells(grid, lambda cell: respelled.get(id(cell), cell))
    # Where the cells that show another spelling are sound, the rest did change their meaning.
    hides_all = is_overruled and _meanings(_cells(result)) == _meanings(_cells(seed))
    return grid if hides_all else result


def _figures(grid: Grid) -> dict[str | None, list[Node]]:
    columns: dict[str | None, list[Node]] = {}
    for cell in _cells(grid):
        if cell.kind in (NUMBER, AMOUNT, DATE):
            columns.setdefault(cell.name, []).append(cell)
    return columns


def _meanings(cells: Iterable[Node]) -> Counter[str]:
    return Counter(cell.meaning for cell in cells)
