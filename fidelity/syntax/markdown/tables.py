"""GitHub's tables. A row keeps its surplus cells, which a renderer would drop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.syntax.figures import FIGURE, figure
from fidelity.syntax.markdown import kinds
from fidelity.syntax.markdown.inlines import Inlines
from fidelity.syntax.markdown.labels import Labels
from fidelity.syntax.markdown.patterns import cells_of
from fidelity.tree import Column, Group, Mark, Node, Table, Text, Value
from fidelity.tree.words import folded

_ALIGNMENTS = {(True, False): "left", (False, True): "right", (True, True): "centre"}

#: A line of the table, and its offset in the source.
Line = tuple[int, str]


def read_table(lines: Sequence[Line], labels: Labels) -> Table:
    source = labels.source
    columns = _columns(lines[0], lines[1][1], labels)
    names = tuple(column.name or "" for column in columns)
    context = "\n".join(names)

    def row(start: int, end: int) -> Node:
        return _row((start, source.text[start:end]), names, labels)

    rows = [
        row(start, start + len(text)) if labels.bear_on(text) else source.record(start, start + len(text), row, context)
        for start, text in lines[2:]
    ]
    return Table(kinds.TABLE, columns, rows, lines[0][0], lines[-1][0] + len(lines[-1][1]))


def _cells(line: Line, labels: Labels) -> Iterator[tuple[Inlines, int, int]]:
    for offset, cell in cells_of(line[1]):
        text = cell.strip(" \t")
        start = line[0] + offset + cell.find(text)
        yield Inlines(text.replace("\\|", "|"), labels), start, start + len(text)


def _columns(header: Line, delimiters: str, labels: Labels) -> list[Column]:
    columns: dict[str, Column] = {}
    for (inlines, start, end), (_, dashes) in zip(_cells(header, labels), cells_of(delimiters), strict=True):
        dashes = dashes.strip()
        if alignment := _ALIGNMENTS.get((dashes[0] == ":", dashes[-1] == ":")):
            inlines.marks.append(Mark(0, 0, Value(kinds.ALIGNMENT, alignment)))
        node = Text(kinds.HEADER, inlines.text, start, end, marks=inlines.marks)
        inlines.note_problems(node)
        name = node.shown or f"column {len(columns) + 1}"
        while name in columns:
            name += f" ({len(columns) + 1})"
        title = f"column {name}" if node.shown else name
        columns[name] = Column(kinds.COLUMN, name, node if node.shown or node.children else None, title=title)
    return list(columns.values())


def _row(line: Line, names: Sequence[str], labels: Labels) -> Group:
    cells: list[Node] = []
    count = 0
    for count, (inlines, start, end) in enumerate(_cells(line, labels), 1):
        if start < end:
            name = names[count - 1] if count <= len(names) else f"surplus cell {count - len(names)}"
            cells += _cell(inlines, start, end, name, labels)
    key = cells[0].shown if cells and cells[0].name == names[0] else None
    row = Group(kinds.ROW, cells, line[0], line[0] + len(line[1]), key=key or None)
    if count != len(names):
        labels.source.problem("ragged-row", f"the header has {len(names)} cells, and this row {count}", row)
    return row


def _cell(inlines: Inlines, start: int, end: int, name: str, labels: Labels) -> list[Node]:
    text = inlines.text
    styled = all(mark[:2] == (0, len(text)) and mark.node.kind.family == "emphasis" for mark in inlines.marks)
    if not (styled and FIGURE.fullmatch(text)):
        node = Text(kinds.CELL, text, start, end, name, marks=inlines.marks)
        inlines.note_problems(node)
        return [node]
    # The styles stand beside the figure, so that a total set in bold is still the same total.
    styles = [
        Value(style.kind, style.shown, start, end, name, title=folded(f"{name} > {style.kind.name}"))
        for _, _, style in inlines.marks
    ]
    return [figure(kinds.FIGURE, text, start, end, labels.source.options, name), *styles]
