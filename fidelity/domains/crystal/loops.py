"""A loop as a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.crystal import tags
from fidelity.domains.crystal.rows import Row, is_plain, split_line
from fidelity.domains.crystal.scanner import Loop, Scanner
from fidelity.domains.crystal.tags import Field
from fidelity.domains.crystal.values import Malformed, Null, Operators, read_token, read_value
from fidelity.tree import NOWHERE, Column, Group, Kind, Node, Table, Text, Value

RAGGED_LOOP = "ragged-loop"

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
        names = Counter(field.name for field in fields)
        seen: Counter[str] = Counter()
        self.fields = []
        for tag, field in zip(written, fields, strict=True):
            # An old tag beside its replacement, or a repeated one, is a column of its own.
            name = field.name if names[field.name] == 1 else tags.plain_name(tag)
            seen[name] += 1
            name = name if seen[name] == 1 else f"{name} #{seen[name]}"
            essential = field.essential or (name == tags.LABEL and tags.ELEMENT not in names)
            self.fields.append(Field(name, tags.short_title(tag, self.category), essential, field.reading))
        self._naming = tags.naming_columns(self.fields)

    def row(self, cells: Sequence[Node], start: int, end: int) -> Group:
        names = [cells[index].shown for index in self._naming if type(cells[index]) is not Null]
        return Group(ROW, cells, start, end, key=" ".join(names) or None)

    def table(
        self, headers: Sequence[tuple[int, int]], rows: Sequence[Node], start: int = NOWHERE, end: int = NOWHERE
    ) -> Table:
        columns = [
            Column(_COLUMN, name, Value(_TAG[essential], tag, *extent, None, name, title=""), title=title)
            for tag, (name, title, essential, _), extent in zip(self.written, self.fields, headers, strict=True)
        ]
        return Table(LOOP, columns, rows, start, end, key=self.category)


def read_table(scanner: Scanner, loop: Loop, rows: Sequence[Row], operators: Operators | None) -> Table:
    source, text, cif2 = scanner.source, scanner.text, scanner.cif2
    layout = Layout([tag.text for tag in loop.tags])
    fields = layout.fields
    # Most cells of a large loop repeat others, so those of one-line rows have no offsets and are shared.
    known: list[dict[str, Node]] = [{} for _ in fields]
    all_plain = is_plain(scanner, loop.body, loop.end)

    def shared(token: str, field: Field, cells: dict[str, Node]) -> Node:
        cells[token] = node = read_token(token, field, cif2, NOWHERE, NOWHERE, operators)
        return node

    def read_row(start: int, end: int) -> Node:
        line = text[start:end]
        try:
            if len(rows) > 1 and "\n" not in line and (all_plain or is_plain(scanner, start, end)):
                found = zip(split_line(line), fields, known, strict=True)
                cells = [cells.get(token) or shared(token, field, cells) for token, field, cells in found]
            else:
                placed = zip(fields, scanner.values(start, end), strict=True)
                cells = [read_value(scanner, field, *extent, operators) for field, extent in placed]
        except Malformed as error:
            return source.raw(start, end, str(error))
        return layout.row(tuple(cells), start, end)

    context = f"{cif2} {' '.join(layout.written)}"
    nodes = []
    for start, end, size in rows:
        if size != len(fields):
            node: Node = Text(_RAGGED_ROW, text[start:end], start, end)
            source.problem(RAGGED_LOOP, f"a row of {layout.category} has {size} values for {len(fields)} tags", node)
        elif len(rows) == 1 or (operators and _may_have_code(text[start:end], fields)):
            # A lone row's cells may have to stand as items, and a code means more than its text says.
            node = read_row(start, end)
        else:
            node = source.record(start, end, read_row, context)
        nodes.append(node)
    return layout.table([(tag.start, tag.end) for tag in loop.tags], nodes, loop.start, loop.end)


def _may_have_code(row: str, fields: Sequence[Field]) -> bool:
    values = split_line(row)
    if len(values) != len(fields) or "_" in row or "\n" in row:
        return True
    return any(field.reading == "code" and value != "." for field, value in zip(fields, values, strict=True))
