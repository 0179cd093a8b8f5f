"""What takes both sides to settle: a workbook against plain text, split tables, spellings and blank targets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from fidelity.domains.spreadsheet.cells import (
    AMOUNT,
    DATE,
    FORMULA,
    NUMBER,
    TEXT,
    Result,
    Spelling,
    find_spellings,
    read_cell,
)
from fidelity.domains.spreadsheet.grid import BLANK_COLUMN, BLANK_ROW, COLUMN, ROW, SHEET, Grid
from fidelity.options import Options
from fidelity.tree import Group, Node, Number, Side, canonical_number

# So few cells may have come or gone by damage, and what they show with them.
_FEW_WITNESSES = 2


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = seed.root, candidate.root
    left_out: list[str] = []
    if old.digest == new.digest:
        return old, new, left_out
    is_workbook = "xlsx" in seed.formats, "xlsx" in candidate.formats
    if all(is_workbook):
        old, new = _with_shared_results(old, new)
        old, new = _with_fixed_blanks(old, new), _with_fixed_blanks(new, old)
        return old, new, left_out
    if any(is_workbook):
        left_out.append("sheet name")
        old, new = _in_plain_terms(old, new) if is_workbook[0] else _in_plain_terms(new, old)[::-1]
    old, new = _rejoined(old, new), _rejoined(new, old)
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


def _with_shared_results(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Without cached results if one side has none, so that rows which are otherwise equal match at once."""

    def without_results(root: Node) -> Node:
        return _with_grids(
            root, lambda grid: _with_cells(grid, lambda cell: None if isinstance(cell, Result) else cell)
        )

    cached = [
        any(isinstance(cell, Result) for grid in _grids(root) for cell in _cells(grid)) for root in (seed, candidate)
    ]
    if cached[0] == cached[1]:
        return seed, candidate
    return (without_results(seed), candidate) if cached[0] else (seed, without_results(candidate))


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
    written = {cell.shown: cell for grid in _grids(plain) for cell in _cells(grid) if cell.shown.startswith("=")}
    results = {cell.meaning for grid in _grids(workbook) for cell in _cells(grid) if isinstance(cell, Result)}
    numbers = {cell.meaning for grid in _grids(workbook) for cell in _cells(grid) if cell.kind is NUMBER}

    def rounded(cell: Node) -> Node:
        """A result is kept to 15 digits, and the text may have all 17."""
        if isinstance(cell, Number) and len(cell.meaning) > 16 and "." in cell.meaning and cell.meaning not in numbers:
            meaning = canonical_number(f"{float(cell.meaning):.15g}")
            return cell.changed(meaning=meaning) if meaning in results else cell
        return cell

    signs = {cell.meaning.partition(" ")[2] for grid in _grids(plain) for cell in _cells(grid) if cell.kind is AMOUNT}
    workbook = _without_sheets(_with_grids(workbook, lambda grid: _as_plain(grid, written, signs)))
    return workbook, _with_grids(plain, lambda grid: _with_cells(grid, rounded)) if results else plain


def _as_plain(grid: Grid, written: dict[str, Node], signs: set[str]) -> Node | None:
    """Text is read as a CSV's would be, and a formula's result is a cell beside it."""
    texts: dict[str | None, set[str]] = {}
    for cell in _cells(grid):
        if cell.kind is TEXT:
            texts.setdefault(cell.name, set()).add(cell.shown)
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
            elif cell.kind is TEXT and cell.shown.strip():
                yield read_cell(cell.shown.strip(), cell.name, cell.title, spellings.get(cell.name, Spelling()))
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


def _meanings(cells: Sequence[Node] | Iterator[Node]) -> Counter[str]:
    return Counter(cell.meaning for cell in cells)
