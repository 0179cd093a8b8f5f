"""Tabulars, as rows of cells."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.domains.latex import kinds
from fidelity.domains.latex.inlines import Inlines, plain, revealed
from fidelity.domains.latex.masking import BRACED, GAP, Masked, trimmed
from fidelity.syntax.patterns import compiled
from fidelity.tree import Column, Extent, Group, Node, Text, Value

TABULAR = compiled(r"tabular[*xy]?|longtable|(?:long)?tblr|(?:super|xl)tabular|NiceTabular")

_PARTING = compiled(
    r"[&{]|\\(?:(?P<row>\\|tabularnewline(?![a-zA-Z]))\*?(?P<space>\[[^][]*+\])?|(?P<edge>begin|end)(?![a-zA-Z])|.)"
)
_RULE = compiled(
    r"[\0- ]*+(\\(?:(?:hline|hdashline|end(?:first)?head|end(?:last)?foot)(?![a-zA-Z])"
    r"|(?:toprule|midrule|bottomrule|addlinespace)(?![a-zA-Z])(?:\[[^][]*+\])?+"
    rf"|(?:cline|cmidrule|noalign)(?:\[[^][]*+\])?+(?:\([^()]*+\))?+{GAP}\{{[^{{}}]*+\}}))"
)
_BETWEEN_COLUMNS = compiled(rf"(\\[a-zA-Z]++ |\\.|{BRACED})| ")
_SPANNING = compiled(r"\\multicolumn\{(\d{1,2})\}")
_MARKUP = compiled(r"\\multi(?:column|row)\*?\{[^{}]*+\}\{[^{}]*+\}|\\(?:text..|emph|bfseries|bf)\b|[{}]")


def read_tabular(masked: Masked, inlines: Inlines, start: int, end: int) -> tuple[list[Column], list[Node]]:
    """The columns, and the rows among their rules. The first row and the first cell name them in paths."""
    headers: dict[int, str] = {}
    rows: list[Node] = []
    width = 0
    for row in _rows(masked, start, end):
        if isinstance(row, Node):
            rows.append(row)
            continue
        cells: list[Node] = []
        is_header = not headers and len(row) > 1
        column = 0
        for span in row:
            column += 1
            if span[0] < span[1]:
                cell = inlines.text(kinds.CELL, *span, f"column {column}", headers.get(column))
                cells.append(cell)
                if is_header and (header := _words(cell)):
                    headers[column] = header
                if spanning := _SPANNING.match(cell.shown):
                    width, column = max(width, column), column + max(int(spanning[1]), 1) - 1
                    continue
            elif span is row[-1] and len(row) > 1:  # so that its `&` cannot be lost unseen
                cells.append(Value(kinds.SPACING, "empty cell", name=f"column {column}", title=headers.get(column)))
            width = max(width, column)
        key = _words(cells[0]) if cells and cells[0].name == "column 1" else None
        rows.append(Group(kinds.ROW, cells, row[0][0], max(row[-1][1], row[0][0] + 1), key=key or None))
    columns = [
        Column(kinds.COLUMN, f"column {n}", key=headers.get(n), title=f"column {headers.get(n, n)}")
        for n in range(1, width + 1)
    ]
    return columns, rows


def read_argument(masked: Masked, start: int, end: int) -> Node:
    """A tabular's position, width or column types, in which spaces count only within further braces."""
    text = plain(masked.text[start:end])
    return Text(kinds.ARGUMENTS, revealed(text[0] + _BETWEEN_COLUMNS.sub(r"\1", text[1:])), start, end)


def _words(cell: Node) -> str:
    return _MARKUP.sub("", cell.shown).strip()


def _rows(masked: Masked, position: int, end: int) -> Iterator[Node | list[Extent]]:
    """Each rule, and the spans of each row's cells."""
    text = masked.text
    while position < end:
        while rule := _RULE.match(text, position, end):
            yield Value(kinds.RULE, revealed(plain(rule[1])), *rule.span(1))
            position = rule.end()
        cells = []
        start, depth = position, 0
        while found := _PARTING.search(text, position, end):
            position = (found[0] == "{" and masked.end_of_group(found.start())) or found.end()
            if found["edge"]:
                depth = depth + 1 if found["edge"] == "begin" else max(depth - 1, 0)
            elif not depth and (found[0] == "&" or found["row"]):
                cells.append(trimmed(text, start, found.start()))
                start = position
                if found["row"]:
                    yield cells
                    if extra := text[found.end("row") : position]:
                        yield Value(kinds.SPACING, revealed(plain(extra)), *found.span())
                    break
        else:
            last = trimmed(text, start, end)
            if cells or last[0] < last[1]:
                yield [*cells, last]
            return
