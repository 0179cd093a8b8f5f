"""Tables as columns and rows: https://html.spec.whatwg.org/multipage/tables.html#forming-a-table

The rows of all sections are siblings. A section is a node before its rows, so that they survive its loss.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from fidelity.syntax.html import kinds
from fidelity.syntax.html.attributes import attribute_nodes
from fidelity.syntax.html.elements import CELLS, SECTIONS, TEXT, Element
from fidelity.syntax.html.naming import title_of, words_in
from fidelity.syntax.patterns import compiled
from fidelity.tree import Column, Group, Node, Table

if TYPE_CHECKING:
    from fidelity.syntax.html.builder import Builder

_SPAN = compiled(r"\s*+\+?([0-9]{1,9})")
_WIDEST = 1000
# More cells than this that reach down into one row are taken to end above it.
_MOST_HANGING = 100


def read_table(table: Element, builder: Builder) -> Table:
    sections = [child for child in table.children if child.name in SECTIONS]
    width = max((_width(row) for section in sections for row in section.children), default=0)
    places = {row: cells for section in sections for row, cells in _grid(section, width)}
    header = _header(sections, places)
    headers = dict(places[header]) if header else {}
    names: dict[int, str] = {}
    columns: dict[str, Column] = {}
    for number, place in enumerate(sorted({place for cells in places.values() for place, _ in cells}), 1):
        cell = headers.get(place)
        words = words_in(cell).lstrip("@") if cell else ""
        name = words or f"column {number}"
        while name in columns:
            name += f" ({number})"
        names[place] = name
        node = builder.cell(cell, None) if cell else None
        columns[name] = Column(kinds.COLUMN, name, node, title=f"column {name}" if words else name)

    def row_node(row: Element) -> Node:
        return builder.record(row, read_row, (row is header, *[names[place] for place, _ in places[row]]))

    def read_row(row: Element) -> Node:
        cells = [] if row is header else [builder.cell(cell, names[place]) for place, cell in places[row]]
        children = [*attribute_nodes(row), *cells, *_between_cells(row, builder)]
        key = row.get("id") or (words_in(places[row][0][1]) if cells else None)
        return Group(kinds.HEADER_ROW if row is header else kinds.ROW, children, row.start, row.end, key=key or None)

    rows = attribute_nodes(table)
    for is_section, parts in groupby(table.children, lambda child: child.name in SECTIONS):
        if not is_section:
            rows += builder.flow(list(parts))
            continue
        for section in parts:
            if section is not sections[0] or section.name != "tbody" or section.attributes or not _rows(section):
                kind = kinds.of_element(section.name)
                end = section.children[0].start if section.children else section.end
                rows.append(Group(kind, attribute_nodes(section), section.start, max(end, section.start + 1)))
            for is_row, run in groupby(section.children, places.__contains__):
                children = list(run)
                rows += map(row_node, children) if is_row else builder.flow(children)
    title, key = title_of(table)
    return Table(kinds.TABLE, list(columns.values()), rows, table.start, table.end, key=key, title=title)


def _grid(section: Element, table_width: int) -> Iterator[tuple[Element, list[tuple[int, Element]]]]:
    """Each row, with its cells and the columns in which they begin."""
    hanging: dict[int, tuple[int, int]] = {}  # by first column: the width, and the last row
    for number, row in enumerate(_rows(section)):
        hanging = {place: span for place, span in hanging.items() if span[1] >= number}
        # Where a row under a spanning cell was lost, the span must not push aside the cells of the next group.
        # A row in the middle of a span that is merely a cell too long must not end it.
        surplus = _width(row) + sum(span[0] for span in hanging.values()) - table_width if hanging else 0
        if surplus > 0:
            begins_group = any(_span(cell, "rowspan") != 1 for cell in row.children)
            for place, (width, last) in sorted(hanging.items(), key=lambda item: item[1][1]):
                if width <= surplus and (begins_group or last == number):
                    surplus -= hanging.pop(place)[0]
        cells = []
        place = 0
        for cell in row.children:
            if cell.name not in CELLS:
                continue
            while place in hanging:
                place += hanging[place][0]
            cells.append((place, cell))
            width = _columns(cell)
            if (height := _span(cell, "rowspan")) != 1 and len(hanging) < _MOST_HANGING:
                hanging[place] = width, number + (height or len(section.children)) - 1
            place += width
        yield row, cells


def _rows(section: Element) -> list[Element]:
    return [child for child in section.children if child.name == "tr"]


def _width(row: Element) -> int:
    return sum(_columns(cell) for cell in row.children if cell.name in CELLS)


def _columns(cell: Element) -> int:
    return min(_span(cell, "colspan"), _WIDEST) or 1


def _span(cell: Element, attribute: str) -> int:
    found = _SPAN.match(cell.get(attribute)) if cell.attributes else None
    return int(found[1]) if found else 1


def _header(sections: Sequence[Element], places: dict[Element, list[tuple[int, Element]]]) -> Element | None:
    """The row that names the columns: the fullest of a <thead>, or a first row of <th>."""
    if sections and sections[0].name == "thead":
        return max(_rows(sections[0]), key=lambda row: len(places[row]), default=None)
    for row, cells in places.items():
        filled = {cell.name for _, cell in cells if cell.has_words}
        return row if filled == {"th"} else None
    return None


def _between_cells(row: Element, builder: Builder) -> Iterator[Node]:
    """Comments, scripts and the tags of a template, named by their place since a row has no order."""
    count = 0
    others: dict[int, list[Element]] = {}
    for child in row.children:
        if child.name in CELLS:
            count += 1
        elif child.has_words or child.name != TEXT:
            others.setdefault(count, []).append(child)
    for before, children in others.items():
        name = "after the cells" if before == count else f"before cell {before + 1}"
        yield Group(kinds.BETWEEN_CELLS, builder.flow(children), children[0].start, children[-1].end, name)
