"""One file of a feed as a table."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.transit.chatter import is_chatter, start_of_table
from fidelity.domains.transit.schema import KEYS, LINKING, SIGNS, Cells
from fidelity.syntax.cells import filled_cells
from fidelity.syntax.delimited import read_records
from fidelity.tree import SYNTAX, Column, Group, Kind, Node, Source, Table, Value

TABLE = Kind("table", "essential")
COLUMN = Kind("column", loose=True)
ROW = Kind("row", record=True)


class FeedTable(Table):
    """`role` is the table's name in the specification, and `ids` has the values of each field that links tables."""

    __slots__ = ("ids", "role")

    role: str
    ids: dict[str, set[str]]


def read_table(source: Source, file: str | None) -> Node:
    """A `FeedTable`, or raw text if the file holds none."""
    name = file and file.removesuffix(".txt")
    return source.record(0, len(source.text), lambda *_: _read_table(source, name), (TABLE, name))


def _read_table(source: Source, name: str | None) -> Node:
    text = source.text
    first = start_of_table(text)
    rows = [source.raw(0, first, "expected the header of a table")] if first else []
    if first == len(text):
        return rows[0]
    (start, end, headers), *records = read_records(text, ",", len(text) - len(text[first:].lstrip()))
    if headers is None:
        source.problem(SYNTAX, "a quote in the header is not closed", at=(start, end))
        headers = text[start:end].split(",")
    names = _distinct([header.strip() for header in headers])
    role = _role(name, names)
    width = len(names)
    cells = [Cells(each) for each in names]
    columns = [
        Column(COLUMN, each, Value(column.kind, each, start, end, None, each, "header"), title=each)
        for each, column in zip(names, cells, strict=True)
    ]
    key_names = KEYS.get(role) or [each for each in names if each.endswith("_id")][:1]
    key_places = [names.index(each) for each in key_names if each in names]
    layout = repr((role, names))

    def read_row(start: int, end: int) -> Node:
        assert fields is not None
        row = Group(ROW, filled_cells(cells, fields), start, end)
        for place in key_places:
            if place < len(fields) and (cell := cells[place][fields[place]]):
                row.key = f"{row.key} / {cell.meaning}" if row.key else cell.meaning
        return row

    values = []
    ragged = []
    for start, end, fields in records:
        if fields is None:
            rows.append(source.raw(start, end, "a quote is not closed, or text follows it"))
            continue
        if not fields[0].strip() and not "".join(fields).strip():
            continue
        if len(fields) != width:
            if is_chatter(text[start:end]):
                rows.append(source.raw(start, end, "expected a row"))
                continue
            ragged.append((start, end))
            cells += [Cells(f"field {place + 1}") for place in range(len(cells), len(fields))]
        values.append(fields)
        rows.append(source.record(start, end, read_row, layout))
    table = FeedTable(TABLE, columns, rows, 0, len(text), name or role)
    table.role = role
    table.ids = {
        each: set(map(str.strip, {row[place] for row in values if place < len(row)})) - {""}
        for place, each in enumerate(names)
        if (role, each) in LINKING
    }
    if ragged:
        count = "1 row has" if len(ragged) == 1 else f"{len(ragged):,} rows have"
        message = f"{count} more or fewer fields than the {width} of {table.name}"
        source.problem("ragged-row", message, at=ragged[0], about=[(role, n) for n in range(len(ragged))])
    return table


def _distinct(headers: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, header in enumerate(headers, 1):
        names[header if header and header not in names else f"{header or 'field'} #{place}"] = None
    return list(names)


def _role(name: str | None, fields: Sequence[str]) -> str:
    """A file's name says which table it is. Failing that, its fields do."""
    stem = (name or "").rpartition("/")[2].lower().removesuffix(".csv").removesuffix(".txt")
    if stem in KEYS:
        return stem
    return next((role for role, signs in SIGNS.items() if set(signs) <= set(fields)), stem or "table")
