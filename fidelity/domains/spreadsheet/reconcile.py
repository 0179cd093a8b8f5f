"""What takes both sides to settle: cached results, another format, split tables, spellings and blank targets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.spreadsheet.blanks import with_traceable_blanks
from fidelity.domains.spreadsheet.cells import NUMBER_FORMAT
from fidelity.domains.spreadsheet.conversion import in_plain_terms
from fidelity.domains.spreadsheet.grid import Grid, all_cells, grids_of, partners_of, with_grids
from fidelity.domains.spreadsheet.respelling import respelled
from fidelity.domains.spreadsheet.results import with_shared_results
from fidelity.options import Options
from fidelity.tree import Node, Side


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = seed.root, candidate.root
    left_out: list[str] = []
    if old.digest == new.digest:
        return old, new, left_out
    is_workbook = "xlsx" in seed.formats, "xlsx" in candidate.formats
    if all(is_workbook):
        old, new = with_shared_results(old, new)
        old, new = with_traceable_blanks(old, new), with_traceable_blanks(new, old)
        return _with_titles_apart(old, new), _with_titles_apart(new, old), left_out
    if any(is_workbook):
        workbook = old if is_workbook[0] else new
        left_out.append("sheet name")
        left_out += {cell.kind.name for cell in all_cells(workbook) if cell.kind is NUMBER_FORMAT}
        old, new = in_plain_terms(old, new) if is_workbook[0] else in_plain_terms(new, old)[::-1]
    # Sheets stacked in one file have lost which rows were whose.
    old, new = old if is_workbook[0] else _rejoined(old, new), _rejoined(new, old)
    old, new = _with_titles_apart(old, new), _with_titles_apart(new, old)
    return old, respelled(new, old), left_out


def _with_titles_apart(root: Node, other: Node) -> Node:
    """Titles taken out of the first column where that is another one now, since they do not go where it goes."""
    if not any(grid.header for grid in grids_of(root)):
        return root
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
        if isinstance(child, Grid) and child.name is None:
            own = heading(child)
            # A file that was cut in pieces has its header in the first alone.
            if not whole[own] and child.header is None and parts and _fits(child, parts[next(reversed(parts))][0]):
                own = next(reversed(parts))
            if whole[own] == 1:
                parts.setdefault(own, []).append(child)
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


def _fits(part: Grid, first: Grid) -> bool:
    return {column.name for column in part.columns} <= {column.name for column in first.columns}


def _in_order_of(whole: Node, parts: list[Grid]) -> list[Grid]:
    """The parts by where their rows stand in the whole, since the names of files need not sort that way."""
    counts = Counter(row.digest for row in whole.children)
    places = {row.digest: index for index, row in enumerate(whole.children) if counts[row.digest] == 1}
    starts = {}
    for part in parts:
        rows = part.rows[0 if part.header is None else part.header + 1 :]
        starts[id(part)] = next((places[row.digest] for row in rows if row.digest in places), None)
    return parts if None in starts.values() else sorted(parts, key=lambda part: starts[id(part)] or 0)
