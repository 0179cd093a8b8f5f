"""The cells of a worksheet."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass
from math import isfinite

from fidelity.domains.spreadsheet import cells, grid
from fidelity.domains.spreadsheet.formats import NumberFormat, spell_serial
from fidelity.domains.spreadsheet.formulas import Formulas, SharedFormula
from fidelity.domains.spreadsheet.grid import Grid, RowNumber, column_of, letters_of
from fidelity.syntax.dates import read_date
from fidelity.syntax.office import Element, Package, children, is_on, local
from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import clipped
from fidelity.tree import NOWHERE, SYNTAX, Column, Group, Kind, Node, Number, Source, Text, Value, canonical_number

HIDDEN = Kind("hidden state")
NOTE = Kind("note", "remark")

ADDRESS = compiled(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")
_ESCAPE = compiled(r"_x([0-9A-Fa-f]{4})_")
# These give another result whenever the workbook is opened.
_VOLATILE = compiled(r"\b(?:NOW|TODAY|RAND|RANDBETWEEN|RANDARRAY|INFO|CELL)\(")
# All but the last of a run, from which a row with no number of its own would count on.
_EMPTY_ROWS = re.compile(rb'(?:<row r="[^<>]*+(?:(?<=/)>|>\s*+(?:<c [^<>]*+(?<=/)>\s*+)*+</row>)\s*+(?=<row r="))++')
_LONG_TEXT = 100  # words
_GENERAL = NumberFormat()
_HIDDEN_ROW = Value(HIDDEN, "hidden")


@dataclass
class Book:
    """What the sheets of a workbook share."""

    source: Source
    package: Package
    formulas: Formulas
    strings: list[str]
    formats: dict[str, NumberFormat]
    from_1904: bool


def string_of(element: Element) -> str:
    """The text of a shared or inline string, without its phonetic guide."""
    if len(element) == 1 and not len(element[0]):
        return unescaped(element[0].text or "")
    runs = children(element, "t") + children(element, "r/t")
    return unescaped("".join(run.text or "" for run in runs))


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Title:
    """How a path calls a cell. Its column's header is known only once all rows are read."""

    __slots__ = ("aspect", "column", "headers")

    def __init__(self, column: str, headers: dict[str | None, str], aspect: str) -> None:
        self.column, self.headers, self.aspect = column, headers, aspect

    def __str__(self) -> str:
        header = clipped(self.headers.get(self.column, ""), 30)
        return " ".join(filter(None, (self.column, header and f"({header})", self.aspect)))


class Sheet:
    """Gathers what stands in each row: for a cell its value or formula, its cached result, format, note and link."""

    def __init__(self, book: Book, name: str) -> None:
        self.name = name
        self._book = book
        self._rows: dict[int, list[Node]] = {}
        self._hidden: set[int] = set()
        self._headers: dict[str | None, str] = {}
        self._titles: dict[tuple[str, str], _Title] = {}
        self._known: dict[Hashable, list[Node]] = {}
        self._shared: dict[str | None, SharedFormula] = {}

    def read(self, part: str) -> Element | None:
        """Read the rows, and give the rest of the part."""
        number = 0
        for element in self._book.package.stream(part, "row", _EMPTY_ROWS):
            parent = element.getparent()
            if parent is None:
                return element
            if local(parent) == "sheetData":
                written = element.get("r", "")
                number = int(written) if written.isdecimal() and len(written) < 10 else number + 1
                if len(element):
                    self._read_row(element, number)
                element.clear()
                if (previous := element.getprevious()) is not None:
                    parent.remove(previous)
        return None

    def attach(self, kind: Kind, text: str, address: str) -> None:
        """Put a note or a link with its cell, so that it moves with the cell's row and column."""
        match = ADDRESS.match(address)
        column, row = (match[1].upper(), int(match[2])) if match else ("A", 1)
        title = self._title(column, kind.name)
        node = (
            Text(kind, text, name=column, title=title) if kind is NOTE else Value(kind, text, name=column, title=title)
        )
        self._rows.setdefault(row, []).append(node)

    def filled_columns(self) -> list[int]:
        return sorted(map(column_of, {cell.name or "" for row in self._rows.values() for cell in row}))

    def table(self) -> Grid | None:
        """The sheet's table. Call it when all references of the workbook are known."""
        formulas = self._book.formulas
        numbers = sorted(self._rows)
        header = self._find_header(numbers)
        keyed = grid.identifies_rows([self._rows[number][0].shown for number in numbers[: 10 * grid.HEAD]])
        top = numbers[header] if header else 0

        def label(axis: str, number: int) -> Hashable:
            return formulas.label(self.name, axis, number) if formulas.has_references else None

        rows = []
        for number in sorted({*numbers, *formulas.targets(self.name, "row")}):
            held = self._rows.get(number, [])
            key = held[0].meaning if held and keyed and number >= top and not held[0].linked else None
            if held and number in self._hidden:
                held = [*held, _HIDDEN_ROW]
            kind = grid.ROW if held else grid.BLANK_ROW
            rows.append(Group(kind, held, key=key, title=RowNumber(number), label=label("row", number)))
        columns = []
        filled = set(self.filled_columns())
        for number in sorted(filled.union(formulas.targets(self.name, "column"))):
            name = letters_of(number)
            kind = grid.COLUMN if number in filled else grid.BLANK_COLUMN
            key, title = self._headers.get(name), f"column {self._title(name)}"
            columns.append(Column(kind, name, key=key, title=title, label=label("column", number)))
        if not rows and not columns:
            return None
        table = Grid(grid.TABLE, columns, rows, title="")
        table.header, table.home, table.spellings = header, self.name, {}
        return table

    def _find_header(self, numbers: list[int]) -> int | None:
        top = [[cell for cell in self._rows[number] if cell.kind.family == "cell"] for number in numbers[: grid.HEAD]]
        header = grid.find_header(
            [["0" if cell.linked else cells.plain_text(cell) or "0" for cell in row] for row in top]
        )
        if header is not None:
            self._headers.update((cell.name, cells.plain_text(cell)) for cell in top[header])
        return header

    def _title(self, column: str, aspect: str = "") -> _Title:
        key = column, aspect
        return self._titles.get(key) or self._titles.setdefault(key, _Title(column, self._headers, aspect))

    def _read_row(self, row: Element, number: int) -> None:
        namespace = str(row.tag).removesuffix("row")
        value_tag, formula_tag, string_tag = (namespace + tag for tag in ("v", "f", "is"))
        if is_on(row, "hidden"):
            self._hidden.add(number)
        column = ""
        for cell in row:
            if address := ADDRESS.fullmatch(cell.get("r", "")):
                column, number = address[1].upper(), int(address[2])
            else:
                column = letters_of(column_of(column) + 1)
            text = formula = None
            for child in cell:
                tag = child.tag
                if tag == value_tag:
                    text = child.text or text or ""
                elif tag == formula_tag:
                    formula = child
                elif tag == string_tag:
                    text = string_of(child)
            if formula is not None and (formula.text or formula.get("t")):
                nodes = self._formula_cell(formula, text, cell.get("t", "n"), cell.get("s", "0"), number, column)
            elif text:
                key = text, cell.get("t", "n"), cell.get("s", "0"), column
                nodes = self._known.get(key) or self._known.setdefault(key, self._plain_cell(*key))
                if nodes and nodes[0].weight > _LONG_TEXT:
                    self._book.source.unpack(len(nodes[0].meaning))  # a few bytes repeat a shared string
            else:
                continue
            if nodes:
                self._rows.setdefault(number, []).extend(nodes)

    def _plain_cell(self, text: str, type_: str, style: str, column: str) -> list[Node]:
        value = self._value(text, type_, style, column)
        if value is None:
            return []
        if value.shown == "#REF!":
            self._book.source.problem(cells.UNDEFINED_REFERENCE, f"column {column} of {self.name} holds #REF!")
        return [value, *self._format(style, column)] if value.kind in (cells.NUMBER, cells.DATE) else [value]

    def _format(self, style: str, column: str) -> list[Node]:
        number_format = self._book.formats.get(style, _GENERAL)
        if not number_format.meaning:
            return []
        if (style, column) not in self._known:
            title = self._title(column, "format")
            node = Value(
                cells.NUMBER_FORMAT, number_format.code, name=column, meaning=number_format.meaning, title=title
            )
            self._known[style, column] = [node]
        return self._known[style, column]

    def _value(self, text: str, type_: str, style: str, column: str) -> Node | None:
        book, title = self._book, self._title(column)
        if type_ == "n" and (number := _double(text)) is not None:
            if moment := spell_serial(number, book.formats.get(style, _GENERAL), book.from_1904):
                return Value(cells.DATE, moment, NOWHERE, NOWHERE, column, title=title)
            shortest = canonical_number(repr(number)) or text
            return Number(cells.NUMBER, shortest, NOWHERE, NOWHERE, column, shortest, title=title)
        if type_ == "s":
            if text.isdecimal() and len(text) < 10 and int(text) < len(book.strings):
                text = book.strings[int(text)]
                book.source.unpack(len(text))
            else:
                book.source.problem(SYNTAX, f"column {column} of {self.name} names a string that is not there")
                text = f"(string {text})"
        elif type_ == "b":
            shown = {"1": "TRUE", "0": "FALSE"}.get(text, text.upper())
            return Value(cells.BOOLEAN, shown, name=column, title=title)
        elif type_ == "e":
            return Value(cells.ERROR, text, name=column, title=title)
        elif type_ == "d" and (readings := read_date(text.removesuffix("Z"))):
            return Value(cells.DATE, readings[0], name=column, title=title)
        elif type_ == "str":
            text = unescaped(text)
        return cells.read_string(text.strip(), column, title) if text.strip() else None

    def _formula_cell(
        self, element: Element, result: str | None, type_: str, style: str, row: int, column: str
    ) -> list[Node]:
        text = self._formula_text(element, row, column_of(column))
        if text in ("TRUE()", "FALSE()", "TRUE", "FALSE"):
            # LibreOffice saves a boolean as this.
            return [Value(cells.BOOLEAN, text.removesuffix("()"), name=column, title=self._title(column))]
        shown = f"={text}"
        if element.get("t") == "array":
            shown, text = f"{{{shown}}}", f"ARRAY({text},{element.get('ref', '')})"
        formula = self._book.formulas.read(
            cells.FORMULA, text, self.name, shown=shown, name=column, title=self._title(column)
        )
        nodes = [formula, *self._format(style, column)]
        if result and (value := self._value(result, type_, style, column)):
            nodes.append(
                cells.Result(value, self._title(column, "result"), volatile=bool(_VOLATILE.search(formula.meaning)))
            )
        return nodes

    def _formula_text(self, element: Element, row: int, column: int) -> str:
        text, type_ = unescaped(element.text or ""), element.get("t")
        if type_ == "dataTable":
            return f"TABLE({','.join(element.get(name, '') for name in ('r1', 'r2', 'ref'))},{is_on(element, 'dtr')})"
        if type_ == "shared" and text:
            self._shared[element.get("si")] = SharedFormula(text, row, column)
        elif type_ == "shared":
            shared = self._shared.get(element.get("si"))
            if shared is None:
                return "#REF!"
            self._book.source.unpack(len(shared.text))
            return shared.at(row, column)
        return text


def _double(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if isfinite(number) else None
