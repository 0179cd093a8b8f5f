"""One document on the page: its files, with the stretches between changes folded."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from fidelity.render.html.escaping import isolated
from fidelity.render.html.locating import Mark, Side
from fidelity.render.html.painting import LONGEST_LINE, Painter, target
from fidelity.render.html.views import Row, View
from fidelity.render.wording import counted

_FOLDED_ROWS = 20_000
_FOLDED_CHARACTERS = 2_000_000
_CONTEXT = 4
_SHORT_FILE = 60
_SHORTEST_FOLD = 8
#: Of a stretch that there is no room for, this many rows at each end can still be unfolded.
_EDGE = 100
#: Rows come in blocks of this many, of which a browser need lay out only those in sight.
_BLOCK = 20


@dataclass
class Room:
    """How much folded text one side of a page may still hold."""

    rows: int = _FOLDED_ROWS
    characters: int = _FOLDED_CHARACTERS

    def take(self, view: View, rows: range) -> bool:
        characters = view.starts[rows.stop] - view.starts[rows.start]
        if len(rows) > self.rows or characters > self.characters:
            return False
        self.rows -= len(rows)
        self.characters -= characters
        return True


def pane(side: Side, room: Room) -> str:
    """The files that have marks come first, and so have the first claim to the room."""
    files, limits = [], set[str]()
    alone = len(side.views) == 1
    for name in [*sorted(side.marks), *(name for name in side.views if name not in side.marks)]:
        marks = side.marks.get(name, [])
        view = side.views.get(name)
        if view is None or len(view.starts) == 1:
            signs = "".join(target(mark, side.name, bare=True) for mark in marks)
            body = f'<p class="absent">{signs}{"Empty" if view else f"Not in the {side.name}"}</p>'
        else:
            body = "".join(_File(view, marks, side.name, room, limits).parts(in_sight=bool(marks) or alone))
        changes = sum(mark.style != "problem" for mark in marks)
        tally = f'<span class="tally">{counted(changes, "change") if changes else "nothing marked"}</span>'
        opened = " open" if marks or alone else ""
        style = "file tree" if view and view.rows else "file"
        files.append(f'<details class="{style}"{opened}><summary>{isolated(name)} {tally}</summary>{body}</details>')
    notices = "".join(f'<p class="limit">{limit}</p>' for limit in sorted(limits))
    content = "\n".join(files) or '<p class="absent">No files</p>'
    title = side.name.capitalize()
    return (
        f'<div class="side"><p class="caption">{title}</p>'
        f'<div class="pane {side.name}" tabindex="0" role="region" aria-label="{title}">{content}</div>{notices}</div>'
    )


class _File:
    def __init__(self, view: View, marks: Sequence[Mark], side: str, room: Room, limits: set[str]) -> None:
        self._view, self._room, self._limits = view, room, limits
        self._painter = Painter(view.text, marks, side)
        self._count = len(view.starts) - 1
        #: The first and the last row of each mark, in order.
        self._marked = sorted((self._row_at(mark.start), self._row_at(max(mark.end - 1, mark.start))) for mark in marks)
        self._reaches = list(accumulate((last for _, last in self._marked), max))

    def parts(self, in_sight: bool) -> Iterator[str]:
        everything = range(self._count)
        if not in_sight:
            yield self._rows(everything) if self._room.take(self._view, everything) else self._left_out(everything)
        else:
            done = 0
            for rows in self._in_sight():
                yield from self._folded(range(done, rows.start))
                yield self._rows(rows)
                done = rows.stop
            yield from self._folded(range(done, self._count))
        if self._painter.clipped:
            self._limits.add(f"A line of over {LONGEST_LINE:,} characters is shown only at its ends and its marks.")

    def _row_at(self, offset: int) -> int:
        return min(bisect_right(self._view.starts, offset), self._count) - 1

    def _in_sight(self) -> list[range]:
        if self._count <= _SHORT_FILE or not self._marked:
            return [range(min(self._count, _SHORT_FILE))]
        wanted = {row for rows in self._marked for row in rows}
        # The name of a sheet or a slide says where the rows below it are.
        outline = self._view.rows or ()
        titles = [index for index, row in enumerate(outline) if row.parts[0] == '<div class="group depth-0">']
        wanted |= {titles[index - 1] for row in wanted if (index := bisect_right(titles, row))}
        stretches: list[range] = []
        for row in sorted(wanted):
            start, stop = row - _CONTEXT, row + _CONTEXT + 1
            if stretches and start - stretches[-1].stop < _SHORTEST_FOLD:
                start = stretches.pop().start
            start = 0 if start < _SHORTEST_FOLD else start
            stretches.append(range(start, self._count if self._count - stop < _SHORTEST_FOLD else stop))
        return stretches

    def _folded(self, rows: range) -> Iterator[str]:
        if not rows:
            return
        if self._room.take(self._view, rows):
            yield self._fold(rows)
        elif len(rows) > 2 * _EDGE:
            for part, is_edge in ((rows[:_EDGE], True), (rows[_EDGE:-_EDGE], False), (rows[-_EDGE:], True)):
                yield self._fold(part) if is_edge and self._room.take(self._view, part) else self._left_out(part)
        else:
            yield self._left_out(rows)

    def _fold(self, rows: range) -> str:
        return f'<details class="fold"><summary>{self._described(rows)}</summary>{self._rows(rows)}</details>'

    def _left_out(self, rows: range) -> str:
        self._limits.add(
            f"Some text is left out: away from the marks, a side holds at most {_FOLDED_ROWS:,} lines "
            f"or {_FOLDED_CHARACTERS:,} characters."
        )
        return f'<p class="fold">{self._described(rows)}: left out</p>'

    def _described(self, rows: range) -> str:
        has_lines = self._view.rows is None
        words = f"Lines {rows.start + 1:,}–{rows.stop:,}" if has_lines else counted(len(rows), "row")
        before = bisect_left(self._marked, (rows.start, 0))
        return f"{words}, within a change" if before and self._reaches[before - 1] >= rows.start else words

    def _lines(self, indexes: range) -> str:
        painter, starts = self._painter, self._view.starts
        parts = []
        for index in indexes:
            painter.inked = False
            text = painter.paint(starts[index], starts[index + 1] - 1)
            parts.append(f'<li class="inked">{text}</li>' if painter.inked else f"<li>{text}</li>")
        style = "block lines many" if self._count > 9_999 else "block lines"
        return f'<ol class="{style}" start="{indexes.start + 1}">{"".join(parts)}</ol>'

    def _rows(self, indexes: range) -> str:
        rows = self._view.rows
        if rows is None:
            return "".join(self._lines(indexes[at : at + _BLOCK]) for at in range(0, len(indexes), _BLOCK))
        blocks = []
        for _, group in groupby(rows[indexes.start : indexes.stop], key=lambda row: id(row.table)):
            run = list(group)
            for at in range(0, len(run), _BLOCK):
                blocks.append(self._block(run[at : at + _BLOCK], is_first=not at))
        return "".join(blocks)

    def _block(self, rows: Sequence[Row], is_first: bool) -> str:
        parts = (part if isinstance(part, str) else self._painter.paint(*part) for row in rows for part in row.parts)
        if rows[0].table is None:
            return f'<div class="block">{"".join(parts)}</div>'
        columns, head = rows[0].table
        # A table that goes on after a fold has its head again.
        head = head if is_first and not rows[0].is_head else ""
        return f'<div class="block cells"><table class="grid">{columns}{head}{"".join(parts)}</table></div>'
