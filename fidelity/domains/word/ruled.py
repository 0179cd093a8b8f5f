"""Pandoc's tables, which are drawn with rules or on a grid, and their respelling with pipes."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise, zip_longest
from typing import NamedTuple

from fidelity.domains.word.html import WIDEST
from fidelity.syntax.embedded import Piece
from fidelity.syntax.patterns import compiled

RULE = compiled(r"  ++--++(?: ++-++)*+ *+")
BORDER = compiled(r" *+\+(?:[-=:]++\+)++ *+")
_ITEM = compiled(r"(?:-|[0-9]++\.) ")


class Line(NamedTuple):
    text: str
    start: int

    def part(self, first: int = 0, last: int | None = None) -> Line:
        """A stretch of it, without the blanks at its ends."""
        text = self.text[first:last]
        return Line(text.strip(" "), self.start + first + len(text) - len(text.lstrip(" ")))

    @property
    def piece(self) -> Piece:
        return self.text, self.start, self.start + len(self.text)

    def before(self, text: str) -> Piece:
        return text, self.start, self.start

    def after(self, text: str) -> Piece:
        return text, self.piece[2], self.piece[2]


#: The cells of a row, each as its lines.
Row = Sequence[Sequence[Line]]


def grid_rows(lines: Sequence[Line]) -> Iterator[Row]:
    for is_border, group in groupby(lines, lambda line: bool(BORDER.fullmatch(line.text))):
        if not is_border:
            parts = (_between_bars(line.part()) for line in group)
            yield [[each for each in cell if each] for cell in zip_longest(*parts)]


def _between_bars(line: Line) -> list[Line]:
    bars = [found.start() for found in re.finditer(r"\\.|\|", line.text) if found[0] == "|"][:WIDEST]
    edges = [-1] * (bars[:1] != [0]) + bars + [len(line.text)] * (bars[-1:] != [len(line.text) - 1])
    return [line.part(first + 1, last) for first, last in pairwise(edges)]


def simple_rows(lines: Sequence[Line]) -> list[Row]:
    """A table whose second line is a rule, and whose rows take a line each."""
    starts = _columns(lines[1])
    return [_row([line], starts) for line in lines if not RULE.fullmatch(line.text)]


def ruled_rows(lines: Sequence[Line]) -> list[Row]:
    """A table from its opening rule on. Its rows take several lines if it has a header or a blank line."""
    inner = next((at for at, line in enumerate(lines) if at and RULE.fullmatch(line.text)), 0)
    starts, body = _columns(lines[inner]), lines[inner + 1 :]
    if not inner and all(line.text.strip() for line in body):
        return [_row([line], starts) for line in body]
    groups = [list(group) for filled, group in groupby(body, lambda line: bool(line.text.strip())) if filled]
    return [_row(group, starts) for group in (lines[1:inner], *groups) if group]


def _columns(rule: Line) -> list[int]:
    return [0, *[found.start() for found in re.finditer("-+", rule.text)][1:WIDEST]]


def _row(lines: Sequence[Line], starts: Sequence[int]) -> Row:
    def cells(line: Line) -> list[Line]:
        places = list(accumulate(map(_width, line.text), initial=0))
        offsets = [bisect_left(places, start) for start in starts if start < places[-1]]
        return [line.part(first, last) for first, last in pairwise([*offsets, len(line.text)])]

    return [[each for each in cell if each] for cell in zip_longest(*map(cells, lines))]


def _width(character: str) -> int:
    return 0 if unicodedata.combining(character) else 2 if unicodedata.east_asian_width(character) in "WF" else 1


def pipe_table(rows: Sequence[Row], first: Line) -> Iterator[Piece]:
    width = max(map(len, rows), default=0)
    yield first.before("\n")
    for index, row in enumerate(rows):
        for cell in row:
            yield cell[0].before("| ")
            for previous, line in zip([None, *cell], cell, strict=False):
                if previous and line.text:
                    breaks = not previous.text or previous.text.endswith("\\") or _ITEM.match(line.text)
                    yield line.before("<br>" if breaks else " ")
                yield line._replace(text=re.sub(r"(?<!\\)\\\Z", "", line.text)).piece
            yield cell[-1].after(" ")
        last = max((line for cell in row for line in cell), key=lambda line: line.start, default=first)
        yield last.after("|" * (width - len(row) + 1) + "\n" + ("|-" * width + "|\n") * (not index))
