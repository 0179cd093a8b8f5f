"""Formulas and ranges, with their references as pointers to rows, columns and sheets."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from fidelity.domains.spreadsheet.cells import UNDEFINED_REFERENCE
from fidelity.domains.spreadsheet.counting import counted_areas
from fidelity.domains.spreadsheet.grid import column_of
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import NOWHERE, Formula, Kind, Reference, Source, canonical_number

if TYPE_CHECKING:
    from openpyxl.formula.translate import Translator

REFERENCE = Kind("reference", "essential")

#: The index of the file, the sheet, `row`, `column` or `sheet`, and the number.
Label = tuple[int, str, str, int]

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384

_COLUMN = r"\$?[A-Za-z]{1,3}"
_ROW = r"\$?[0-9]{1,7}"
_CELL = _COLUMN + _ROW
_PIECE = compiled(
    r'"[^"]*+"?'
    r"|(?:(?P<sheet>'(?:[^']++|'')*+'|(?:\[[0-9]++\])?[\w.]++(?:(?<![0-9]):[\w.]++)?|#(?i:REF))!)?"
    rf"(?:(?P<area>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(\[!])|(?P<word>[\w.\\]++|#(?i:REF)!))"
    r"|\[(?:'.|[^\[\]'])*+\]?|'(?:[^']++|'')*+'?"
)
_CORNER = compiled(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)([0-9]+))?")
_ONLY_RANGES = compiled(r"[$_:!,]*")
# No spreadsheet program takes more, and the tokenizer's time grows with the square of these.
_LONGEST = 8192
_MOST_BRACKETS = 200


class Formulas:
    """Reads the formulas of one workbook, and keeps count of the rows and columns that they point to."""

    def __init__(self, source: Source, sheets: Iterable[str]) -> None:
        self._source = source
        self._sheets = {sheet.casefold() for sheet in sheets}
        self._references: dict[tuple[str, str, int], Reference] = {}
        self._targets: dict[tuple[str, str], list[int]] = {}
        self._normalised = lru_cache(maxsize=1024)(_normalised)

    @property
    def has_references(self) -> bool:
        return bool(self._references)

    def label(self, sheet: str, axis: str, number: int = 0) -> Label:
        return self._source.index, sheet.casefold(), axis, number

    def targets(self, sheet: str, axis: str) -> list[int]:
        return self._targets.get((sheet.casefold(), axis), [])

    def read(
        self, kind: Kind, text: str, sheet: str, *, shown: str = "", name: str | None = None, title: object = None
    ) -> Formula:
        """A formula without its `=`, or a range, as it stands on `sheet`."""
        references: list[Reference] = []
        broken = []

        def blank_out(piece: Match) -> str:
            prefix, area, word = piece.group("sheet", "area", "word")
            if any(each and each[0] == "#" for each in (prefix, word)):
                broken.append("#REF!")
                return "#REF!"
            if not prefix:
                return self._area(area, sheet, references) if area and sheet else piece[0]
            if "[" in prefix:
                return piece[0]  # in another workbook
            sheets = (prefix[1:-1].replace("''", "'") if prefix[0] == "'" else prefix).split(":")
            if missing := [each for each in sheets if each.casefold() not in self._sheets]:
                broken.append(f"the missing sheet {missing[0]}")
            if area and len(sheets) == 1:
                return self._area(area, sheets[0], references)
            references.extend(self._reference(each, "sheet", 0) for each in sheets)
            return "_" * len(sheets) + "!" + (self._area(area, sheets[0], references) if area else word)

        meaning = self._normalised(_PIECE.sub(blank_out, text))
        for area in counted_areas(text):
            _PIECE.sub(blank_out, area)
        formula = Formula(kind, shown or text, NOWHERE, NOWHERE, name, meaning=meaning, references=references)
        formula.title = title
        if broken:
            # Blind to its references, so that the problem is the same one after they have shifted.
            message = f"{formula.shown[:80]} in {sheet or 'the workbook'} points to {broken[0]}"
            self._source.problem(UNDEFINED_REFERENCE, message, formula.changed(children=(), name=None))
        return formula

    def _area(self, area: str, sheet: str, references: list[Reference]) -> str:
        """Add the references of an area, and give its shape."""
        corners = [match.groups("") for corner in area.split(":") if (match := _CORNER.fullmatch(corner))]
        if any(column_of(letters) > LAST_COLUMN for _, letters, _, _ in corners):
            return area  # a name, as TAX2024 is not
        if len(corners) == 2:
            first, last = corners
            if first == last and first[1] and first[3]:
                corners = [first]
            elif (first[3], last[3]) == ("1", str(LAST_ROW)) and first[1]:
                corners = [(*first[:2], "", ""), (*last[:2], "", "")]
        shapes = []
        for fixed_column, letters, fixed_row, digits in corners:
            shape = ""
            for fixed, axis, number, edge in (
                (fixed_column, "column", column_of(letters), LAST_COLUMN),
                (fixed_row, "row", int(digits or 0), LAST_ROW),
            ):
                if number == edge:
                    shape += f"{fixed}_end"  # the edge of the sheet never shifts
                elif number:
                    shape += f"{fixed}_"
                    references.append(self._reference(sheet, axis, number))
            shapes.append(shape)
        return ":".join(shapes)

    def _reference(self, sheet: str, axis: str, number: int) -> Reference:
        key = sheet.casefold(), axis, number
        if key not in self._references:
            self._references[key] = Reference(REFERENCE, "", target=self.label(*key))
            self._targets.setdefault(key[:2], []).append(number)
        return self._references[key]


class SharedFormula:
    """A formula that is written in one cell, and stands for its copies in others."""

    def __init__(self, text: str, row: int, column: int) -> None:
        self.text = text
        self._row, self._column = row, column
        self._translator: Translator | None = None

    def at(self, row: int, column: int) -> str:
        from openpyxl.formula.tokenizer import TokenizerError
        from openpyxl.formula.translate import Translator, TranslatorError

        down, right = row - self._row, column - self._column
        if _is_tractable(self.text):
            try:
                self._translator = self._translator or Translator(f"={self.text}", "A1")
                return str(self._translator.translate_formula(row_delta=down, col_delta=right))[1:]
            except (TokenizerError, TranslatorError, IndexError, ValueError):
                pass
        return f"{self.text} (copied {down} down and {right} right)"


def _is_tractable(text: str) -> bool:
    return len(text) <= _LONGEST and text.count("[") <= _MOST_BRACKETS


def _normalised(pattern: str) -> str:
    """One spelling for a formula whose references are blanked out, and which is therefore the same down a column."""
    if _ONLY_RANGES.fullmatch(pattern) or not _is_tractable(pattern):
        return pattern
    from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

    try:
        tokens = Tokenizer(f"={pattern.strip()}").items
    except (TokenizerError, IndexError):
        return pattern
    words = []
    for index, token in enumerate(tokens):
        if token.type == Token.WSPACE:
            # Between two ranges a space is the operator that intersects them.
            before, after = tokens[index - 1], tokens[(index + 1) % len(tokens)]
            ends = before.type == Token.OPERAND or before.subtype == Token.CLOSE
            if ends and (after.type == Token.OPERAND or after.subtype == Token.OPEN):
                words.append(" ")
        elif token.subtype == Token.TEXT:
            words.append(token.value)
        elif token.value == ")" and words[-1:] in (["TRUE("], ["FALSE("]):
            words[-1] = words[-1][:-1]
        else:
            words.append((token.subtype == Token.NUMBER and canonical_number(token.value)) or token.value.upper())
    return "".join(words)
