"""What the text of a cell means, and what its column must settle for that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fidelity.syntax.dates import count_date_orders, read_date
from fidelity.syntax.numerals import count_decimal_marks, needs_decimal_mark, read_numeral
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Ambiguous, Kind, Mark, Node, Number, Text, Value

TEXT = Kind("text", family="cell")
NUMBER = Kind("number", "essential", family="cell")
AMOUNT = Kind("amount", "essential", family="cell")
DATE = Kind("date", "essential", family="cell")
BOOLEAN = Kind("boolean", family="cell")
ERROR = Kind("error", "essential", family="cell")
#: Ordered, since each of its references has a part of its own to play.
FORMULA = Kind("formula", "essential", ordered=True, family="cell")
#: A number or a date that a workbook holds as text, with which it cannot reckon. It is shown as it is typed: `'12`.
FIGURE_AS_TEXT = Kind("figure as text", "essential", family="cell")
RESULT = Kind("cached result", "essential", optional=True)
NUMBER_FORMAT = Kind("number format", "remark")

#: The code of the problem that a formula or a cell has lost what it pointed to.
UNDEFINED_REFERENCE = "undefined-reference"

_ERRORS = frozenset(("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#SPILL!", "#CALC!"))
# Most cells show at a glance what they are. Three decimals do not, for they may be thousands.
_SHAPES = compiled(
    r"(?P<canonical>-?[1-9][0-9]{0,18}+(?:\.(?![0-9]{3}\Z)[0-9]{1,20}+(?<!0))?|-?0\.[0-9]{1,20}+(?<!0)|0)"
    r"|(?P<thousands>[1-9][0-9]{0,2}+(?:,[0-9]{3}){1,5}+)"
    r"|(?P<date>[12][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8]))"
    r"|(?P<boolean>[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee])"
    r"|[^0-9]++|[A-Za-z]++[0-9]++|#DIV/0!"
)
_BREAK = Value(Kind("line break", "remark"), "↵")
_LINE_BREAKS = compiled(r"\n\s*+")
_LONGEST_VALUE = 400
# Cells that disagree settle nothing, unless one side has this many times as many.
_MAJORITY = 3


class Result(Value):
    """What a formula came to when the workbook was saved. `cell` is the same as a cell of its own."""

    __slots__ = ("cell", "form")

    def __init__(self, cell: Node, title: object, *, volatile: bool) -> None:
        meaning = "(differs at each opening)" if volatile else cell.meaning
        # The tolerances apply to a result as to any number.
        self.form = "number" if isinstance(cell, Number) and not volatile else "value"
        super().__init__(RESULT, cell.shown, NOWHERE, NOWHERE, cell.name, meaning, title=title)
        self.cell = cell


class Spelling(NamedTuple):
    """How a column writes what could be read two ways. None stands for unknown."""

    decimal_mark: str | None = "."
    day_first: bool | None = None
    #: How many different cells show it.
    witnesses: int = 0


#: That of a column in which nothing could be read two ways.
USUAL = Spelling()


def find_spellings(columns: Sequence[str], separator: str) -> list[Spelling]:
    """The spelling of each column, given as its different texts, one to a line."""
    in_file = None
    spellings = []
    for lines in columns:
        if not lines:
            spellings.append(USUAL)
            continue
        day_first, month_first, either = count_date_orders(lines)
        if either:
            order = _majority(day_first, month_first)
            spellings.append(Spelling(".", order, 0 if order is None else max(day_first, month_first)))
        elif needs_decimal_mark(lines):
            in_file = in_file or count_decimal_marks(columns)
            points, commas = count_decimal_marks([lines]) if any(in_file) else in_file
            if _majority(points, commas) is None:
                points, commas = in_file
            if (point := _majority(points, commas)) is not None:
                spellings.append(Spelling("." if point else ",", None, max(points, commas)))
            else:
                spellings.append(Spelling(None if separator == ";" else "."))
        else:
            spellings.append(USUAL)
    return spellings


def _majority(ayes: int, noes: int) -> bool | None:
    return ayes > noes if max(ayes, noes) >= max(_MAJORITY * min(ayes, noes), 1) else None


def read_cell(text: str, name: str | None, title: object, spelling: Spelling) -> Node:
    """A cell from its text, which has no white space around it."""
    shape = _SHAPES.fullmatch(text)
    if shape is None or (shape.lastgroup == "thousands" and spelling.decimal_mark != "."):
        if len(text) <= _LONGEST_VALUE:
            cell = _number(text, name, title, spelling.decimal_mark) or _date(text, name, title, spelling.day_first)
            if cell:
                return cell
    elif shape.lastgroup == "canonical":
        return Number(NUMBER, text, NOWHERE, NOWHERE, name, text, title)
    elif shape.lastgroup == "thousands":
        return Number(NUMBER, text, NOWHERE, NOWHERE, name, text.replace(",", ""), title)
    elif shape.lastgroup == "date":
        return Value(DATE, text, NOWHERE, NOWHERE, name, text, title)
    elif shape.lastgroup == "boolean":
        return Value(BOOLEAN, text, NOWHERE, NOWHERE, name, text.upper(), title)
    elif text in _ERRORS:
        return Value(ERROR, text, NOWHERE, NOWHERE, name, title=title)
    return _text(text, name, title)


def read_string(text: str, name: str | None, title: object) -> Node:
    """A cell that a workbook declares to be text."""
    if text[-1].isdigit() and read_cell(text, name, title, USUAL).kind is not TEXT:
        return Value(FIGURE_AS_TEXT, f"'{text}", NOWHERE, NOWHERE, name, text, title=title)
    return _text(text, name, title)


def plain_text(cell: Node) -> str:
    """A workbook's cell as plain text has it."""
    return cell.meaning if cell.kind is FIGURE_AS_TEXT else cell.shown


def _text(text: str, name: str | None, title: object) -> Node:
    if "\n" not in text:
        return Text(TEXT, text, NOWHERE, NOWHERE, name, title=title)
    marks = [Mark(gap.start(), gap.start(), _BREAK) for gap in _LINE_BREAKS.finditer(text)]
    return Text(TEXT, text, NOWHERE, NOWHERE, name, marks=marks, title=title)


def _number(text: str, name: str | None, title: object, decimal_mark: str | None) -> Node | None:
    numeral = read_numeral(text, decimal_mark or ",")
    if numeral is None:
        return None
    # Between semicolons a comma is a decimal mark unless something says otherwise, but a point may be either.
    if decimal_mark is None and "." in text and (other := read_numeral(text)) and other != numeral:
        doubt = f"{text} is ambiguous: nothing in its file says whether it is {other.value} or {numeral.value}"
        return Ambiguous(NUMBER, text, name=name, doubt=doubt).changed(title=title)
    if numeral.currency:
        return Value(AMOUNT, text, NOWHERE, NOWHERE, name, f"{numeral.value} {numeral.currency}", title=title)
    return Number(NUMBER, text, NOWHERE, NOWHERE, name, numeral.value, title)


def _date(text: str, name: str | None, title: object, day_first: bool | None) -> Node | None:
    readings = read_date(text, day_first) if text[-1].isdigit() or ":" in text else ()
    if len(readings) > 1:
        doubt = f"{text} is ambiguous: nothing in its column says whether it is {' or '.join(readings)}"
        # 3/4/2024 is 03/04/2024, whichever day that is.
        return Ambiguous(DATE, text, name=name, doubt=doubt).changed(title=title, meaning=" or ".join(readings))
    return Value(DATE, text, NOWHERE, NOWHERE, name, readings[0], title) if readings else None
