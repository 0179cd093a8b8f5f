"""A word's line as its id and its columns, and whether the ids count up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.serials import out_of_step

COLUMNS, FEWEST_COLUMNS, _HEAD_COLUMN = 10, 8, 6
#: A line, with its id and the parts of that if it is a row.
LINE = compiled(r"(?:(([0-9]{1,9}+)(?=[-.][0-9]|\s|$)([-.]?)([0-9]{0,9}+))(?!\S)|\S).*+")
_HEAD = compiled(r"[0-9]+|_")
_WIDE_GAP = compiled(r" ?\t *+| {2,}+(?:\t *+)?")
# The ids of most sentences, which then need no closer look.
_COUNT = [str(number) for number in range(1, 200)]


class Row:
    """first, mark, last: the parts of an id such as `3-4` or `5.1`, as they are written.

    is_tabbed: it has ten columns, none of them empty, with one tab between each two and none around them.
    """

    __slots__ = ("columns", "end", "first", "id", "is_tabbed", "last", "mark", "start")

    def __init__(self, line: Match) -> None:
        self.id, self.first, self.mark, self.last = line.groups()
        self.start, self.end = start, end = line.span()
        written = line[0]
        columns = written.split("\t")
        if len(columns) == COLUMNS and " " not in written and all(columns) and line.string[start - 1] == "\n":
            self.columns, self.is_tabbed = columns, True
        else:
            self.columns = columns = _columns(written)
            tabs = line.string.count("\t", line.string.rfind("\n", 0, start) + 1, end)
            self.is_tabbed = tabs + 1 == len(columns) == COLUMNS and all(columns)


def _columns(line: str) -> list[str]:
    line = line.rstrip(" \t")
    columns = line.split("\t")
    if len(columns) < COLUMNS:
        columns = _WIDE_GAP.split(line)
        return columns if len(columns) >= FEWEST_COLUMNS else line.split()
    return [column.strip(" ") for column in columns] if " " in line else columns


def is_readable(columns: Sequence[str]) -> bool:
    """With another count of columns, the head shows whether the first ones are in their places."""
    return len(columns) == COLUMNS or (len(columns) >= FEWEST_COLUMNS and bool(_HEAD.fullmatch(columns[_HEAD_COLUMN])))


def wrong_ids(rows: Sequence[Row]) -> list[tuple[str, Row]]:
    """The message and the row of each id that is out of order."""
    if [row.id for row in rows] == _COUNT[: len(rows)]:
        return []
    return [*_check_words(rows), *_check_others(rows)]


def _check_words(rows: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    """The words that break the count. One whose id is just a slip gets the right one, which its dependants use."""
    words = [row for row in rows if not row.mark]
    numbers = [int(row.id) for row in words]
    used = set(numbers)
    for row, number in zip(words, numbers, strict=True):
        if number and row.id[0] == "0":
            yield f"word {row.id} stands where {number} is due", row
            row.id = str(number)
    for index, due in out_of_step(numbers, 1):
        row = words[index]
        yield f"word {row.first} stands where {due} is due", row
        if due not in used and numbers[index + 1 : index + 2] == [due + 1]:
            row.id = str(due)


def _check_others(rows: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    highest = max((int(row.id) for row in rows if not row.mark), default=0)
    word = empty = 0
    for row in rows:
        if not row.mark:
            word, empty = int(row.id), 0
        elif row.mark == ".":
            empty += 1
            if row.id != f"{word}.{empty}":
                yield f"empty node {row.id} stands where {word}.{empty} is due", row
        elif not word + 1 == int(row.first) < int(row.last) <= highest:
            yield f"{row.id} is not a range of the words that follow it", row
