"""CSV and TSV."""

from __future__ import annotations

import posixpath
import sys
from collections import Counter
from collections.abc import Sequence

from fidelity.domains.spreadsheet.cells import NUMBER, UNDEFINED_REFERENCE, Spelling, find_spellings, read_cell
from fidelity.domains.spreadsheet.grid import (
    COLUMN,
    HEAD,
    ROW,
    TABLE,
    WORKBOOK,
    Grid,
    RowNumber,
    find_header,
    identifies_rows,
    letters_of,
)
from fidelity.syntax.cells import ColumnCells, filled_cells
from fidelity.syntax.delimited import Record, find_separator, read_records
from fidelity.tree import Column, Group, Node, Number, Source

RAGGED_ROW = "ragged-row"

# Four times a workbook's. Each column has a cost of its own, and no real table is this wide.
_WIDEST = 16_384 * 4


def read_csv(source: Source) -> Group:
    return _read(source, ",")


def read_tsv(source: Source) -> Group:
    return _read(source, "\t")


class _Cells(ColumnCells):
    __slots__ = ("header", "spelling")

    def __init__(self, index: int, header: str, spelling: Spelling) -> None:
        self.form, self.kind = Number, NUMBER
        self.name = letters_of(index + 1)
        self.header = header
        self.title = header or f"column {self.name}"
        self.spelling = spelling

    def read(self, text: str) -> Node:
        return read_cell(text, self.name, self.title, self.spelling)


def _read(source: Source, default_separator: str) -> Group:
    text = source.text
    separator, start = find_separator(text, default_separator)
    records, numbers = _filled_records(text, separator, start)
    if not records:
        return Group(WORKBOOK, (), 0, len(text))
    table = [fields or [] for _, _, fields in records]
    usual = _usual_width(table)
    _rejoin_titles(text, records, usual)
    header = find_header([[*filter(None, map(str.strip, fields))] for fields in table[:HEAD]])
    headers = [] if header is None else [" ".join(field.split()) for field in table[header]]
    usual = _usual_width(table[header:]) if header else usual
    texts = _texts_by_column(table, usual)
    spellings = find_spellings([*map(_with_marks, texts)], separator)
    headers += [""] * (len(texts) - len(headers))
    columns = [_Cells(index, headers[index], spelling) for index, spelling in enumerate(spellings)]
    filled = [index for index, column in enumerate(texts) if any(map(str.strip, column))]

    rows = _rows(source, records, numbers, columns, separator)
    if header is not None:
        rows[header].title = "header"
        # With no keys, several lines of a title are lost or gained as one.
        rows[:header] = [row.changed(key=None) if row.key else row for row in rows[:header]]
    _check(source, rows, table, header or 0, usual, max((index + 1 for index in filled if index < usual), default=0))
    top = rows[header or 0]
    heads = [
        Column(COLUMN, each.name, key=each.header or None, title=f"column {each.header or each.name}")
        for each in map(columns.__getitem__, filled)
    ]
    for head in heads:
        head.start, head.end = top.start, top.end
    grid = Grid(TABLE, heads, rows, rows[0].start, rows[-1].end, title="")
    grid.header, grid.home = header, posixpath.splitext(posixpath.basename(source.name or ""))[0]
    grid.spellings = {column.name: column.spelling for column in columns}
    return Group(WORKBOOK, [grid], 0, len(text))


def _filled_records(text: str, separator: str, start: int) -> tuple[list[Record], list[int]]:
    """The records that hold anything, and the number that a spreadsheet program shows beside each."""
    records: list[Record] = []
    numbers = []
    number, done = 0, start - 1
    for record in read_records(text, separator, start):
        start, end, fields = record
        number += start - done
        done = end
        if fields and len(fields) > _WIDEST:
            record = start, end, None
        if fields is None or fields[0].strip() or "".join(fields).strip():
            records.append(record)
            numbers.append(number)
    return records, numbers


def _rejoin_titles(text: str, records: list[Record], usual: int) -> None:
    """A title that was typed above the table is one field, though it have commas of its own."""
    is_spaced = any(field.startswith(" ") for field in (records[-1][2] or ())[1:])
    for start, end, fields in records[:HEAD]:
        if not fields or len(fields) == usual or (len(fields) > usual and is_spaced):
            break
        if '"' not in text[start:end] and all(field.startswith(" ") for field in fields[1:]):
            fields[:] = [text[start:end]]


def _usual_width(table: Sequence[list[str]]) -> int:
    widths = Counter(map(len, filter(None, table)))
    return widths.most_common(1)[0][0] if widths else 0


def _texts_by_column(table: Sequence[list[str]], usual: int) -> list[list[str]]:
    columns = [*map(list, zip(*[row for row in table if len(row) == usual], strict=True))]
    columns += [[] for _ in range(len(columns), max(map(len, table)))]
    for row in table:
        if len(row) != usual:
            for texts, field in zip(columns, row, strict=False):
                texts.append(field)
    return columns


def _with_marks(column: list[str]) -> str:
    """Its different texts, one to a line, if they have any of the marks that can be read two ways."""
    joined = "".join(column)
    return "\n".join(map(str.strip, set(column))).strip() if any(map(joined.__contains__, ".,/-")) else ""


def _rows(
    source: Source, records: list[Record], numbers: list[int], columns: list[_Cells], separator: str
) -> list[Node]:
    keyed = identifies_rows([fields[0] for _, _, fields in records[: 10 * HEAD] if fields])
    # Without the witnesses, whose number changes with any edit. As one string it is hashed only once.
    context = sys.intern(repr((separator, keyed, [(column.title, column.spelling[:2]) for column in columns])))
    fields: list[str] | None

    def read(start: int, end: int) -> Node:
        assert fields
        cells = filled_cells(columns, fields)
        return Group(ROW, cells, start, end, key=cells[0].meaning if keyed else None)

    rows: list[Node] = []
    for (start, end, fields), number in zip(records, numbers, strict=True):
        if fields is None:
            row = source.raw(start, end, f"row {number} has a quote that is stray or never closed, or too many fields")
        elif len(fields) == 1 and len(rows) < HEAD:
            row = read(start, end)  # a title, which further down would be split into fields
        else:
            row = source.record(start, end, read, context)
        row.title = RowNumber(number)
        rows.append(row)
    return rows


def _check(source: Source, rows: list[Node], table: list[list[str]], top: int, usual: int, needed: int) -> None:
    """Note the problems. Titles above the row `top` may be of any width, and empty fields at the end are no matter."""
    for row, fields in zip(rows[top:], table[top:], strict=True):
        if fields and len(fields) != usual and (len(fields) < needed or "".join(fields[usual:]).strip()):
            source.problem(RAGGED_ROW, f"{row.title} has {len(fields)} fields, where most rows have {usual}", row)
    if "#REF!" in source.text:
        for row in rows:
            for cell in row.children:
                if cell.shown == "#REF!":
                    source.problem(UNDEFINED_REFERENCE, f"{row.title} has #REF! in {cell.title}", row)
