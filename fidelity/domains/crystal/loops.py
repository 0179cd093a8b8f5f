"""A loop as a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.crystal import tags
from fidelity.domains.crystal.rows import Row, is_plain, split_line, splitter_for
from fidelity.domains.crystal.scanner import Loop, Scanner
from fidelity.domains.crystal.tags import Field
from fidelity.domains.crystal.values import Malformed, Null, Operators, Values
from fidelity.tree import NOWHERE, Column, Group, Kind, Node, Table, Text, Value

RAGGED_ROW = "ragged-row"

LOOP = Kind("loop")
ROW = Kind("row", record=True)
_RAGGED_ROW = Kind("ragged row", family="row")
_COLUMN = Kind("column", loose=True)
_TAG = {False: Kind("tag"), True: Kind("tag", "essential")}


class Layout:
    """What follows from a loop's tags alone."""

    def __init__(self, written: Sequence[str]) -> None:
        self.written = written
        self.category = tags.category_of(written)
        fields = [tags.field_of(tag) for tag in written]
        names = [field.name for field in fields]
        has_elements = tags.ELEMENT in names
        if len(set(names)) < len(names):
            names = _told_apart(names, written)
        self.fields = [
            Field(
                name,
                tags.short_title(tag, self.category),
                field.essential or (name == tags.LABEL and not has_elements),
                field.reading,
            )
            for name, tag, field in zip(names, written, fields, strict=True)
        ]
        self._naming = tags.naming_columns(self.fields)

    def row(self, cells: Sequence[Node], start: int, end: int) -> Group:
        row = Group(ROW, cells, start, end)
        if self._naming:
            names = [cells[index].shown for index in self._naming if type(cells[index]) is not Null]
            row.key = " ".join(names) or None
        return row

    def table(
        self, headers: Sequence[tuple[int, int]], rows: Sequence[Node], start: int = NOWHERE, end: int = NOWHERE
    ) -> Table:
        columns = [
            Column(_COLUMN, name, Value(_TAG[essential], tag, *extent, None, name, title=""), title=title)
            for tag, (name, title, essential, _), extent in zip(self.written, self.fields, headers, strict=True)
        ]
        return Table(LOOP, columns, rows, start, end, key=self.category)


def _told_apart(names: Sequence[str], written: Sequence[str]) -> list[str]:
    """An old tag beside its replacement, or a repeated one, is a column of its own."""
    counts = Counter(names)
    seen: Counter[str] = Counter()
    unique = []
    for name, tag in zip(names, written, strict=True):
        own = name if counts[name] == 1 else tags.plain_name(tag)
        seen[own] += 1
        unique.append(own if seen[own] == 1 else f"{own} #{seen[own]}")
    return unique


def read_table(scanner: Scanner, values: Values, loop: Loop, rows: Sequence[Row], operators: Operators | None) -> Table:
    source, text, cif2 = scanner.source, scanner.text, scanner.cif2
    layout = Layout([tag.text for tag in loop.tags])
    fields = layout.fields
    # Most cells of a large loop repeat others, so those of one-line rows have no offsets and are shared.
    known: list[dict[str, Node]] = [{} for _ in fields]
    all_plain = is_plain(scanner, loop.body, loop.end)
    split = splitter_for(text[loop.body : loop.end])

    def read_row(start: int, end: int) -> Node:
        line = text[start:end]
        try:
            if len(rows) > 1 and "\n" not in line and (all_plain or is_plain(scanner, start, end)):
                cells = []
                for index, token in enumerate(split(line)):
                    if (cell := known[index].get(token)) is None:
                        cell = known[index][token] = values.token(fields[index], token, NOWHERE, NOWHERE, operators)
                    cells.append(cell)
            else:
                placed = zip(fields, scanner.values(start, end), strict=True)
                cells = [values.at(field, *extent, operators) for field, extent in placed]
        except Malformed as error:
            return source.raw(start, end, str(error))
        return layout.row(cells, start, end)

    coded = [index for index, field in enumerate(fields) if field.reading == "code"]
    context = f"{cif2} {' '.join(layout.written)}"
    nodes = []
    for start, end, size in rows:
        if size != len(fields):
            node: Node = Text(_RAGGED_ROW, text[start:end], start, end)
            source.problem(RAGGED_ROW, f"a row of {layout.category} has {size} values for {len(fields)} tags", node)
        elif len(rows) == 1 or (operators and _may_have_code(text[start:end], size, coded)):
            # A lone row's cells may have to stand as items, and a code means more than its text says.
            node = read_row(start, end)
        else:
            node = source.record(start, end, read_row, context)
        nodes.append(node)
    return layout.table([(tag.start, tag.end) for tag in loop.tags], nodes, loop.start, loop.end)


def _may_have_code(row: str, size: int, coded: Sequence[int]) -> bool:
    if "_" in row or "\n" in row or len(tokens := split_line(row)) != size:
        return True
    return [tokens[index] for index in coded].count(".") < len(coded)
