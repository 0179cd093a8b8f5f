"""What one step did, arranged to tell whether it made, touched or undid a change against the seed."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from fidelity.gate.histories.blame import Line, Words, counts, lost_and_gained, words_in
from fidelity.report import Change
from fidelity.tree import Span

#: A file, a line and a column.
Point = tuple[str, int, int]


def ends(span: Span) -> tuple[Point, Point]:
    """A span with no lines is its whole file."""
    last_line, last_column = span.end_line or span.line or sys.maxsize, span.end_column or sys.maxsize
    return (span.file, span.line or 0, span.column or 0), (span.file, last_line, last_column)


class _Region:
    def __init__(self, spans: Iterable[Span | None]) -> None:
        stretches = sorted(ends(span) for span in spans if span)
        self._starts = [start for start, _ in stretches]
        self._reaches = list(accumulate((end for _, end in stretches), max))

    def meets(self, span: Span | None) -> bool:
        if span is None:
            return False
        start, end = ends(span)
        index = bisect_right(self._starts, end)
        return index > 0 and self._reaches[index - 1] >= start


class Side:
    """What a step took out of the document, or what it put in."""

    def __init__(self, lines: Iterable[Line], spans: Iterable[Span | None], paths: set[str]) -> None:
        #: Of the nodes that went or came as a whole.
        self.paths = paths
        self.lines: Counter[Words] = counts(lines)
        self.words = Counter(chain.from_iterable(self.lines.elements()))
        self.meets = _Region(spans).meets

    def holds(self, lines: Sequence[Line], span: Span | None) -> bool:
        """Whether all of this text, at this place, is the step's doing."""
        return self.meets(span) and self.copies(lines) > 0

    def copies(self, lines: Sequence[Line]) -> int:
        return min((self.lines[words] // count for words, count in counts(lines).items()), default=0)


class Edit:
    """The changes of a step against the step before.

    `removed` has the positions of the step before and `written` those of this step. So they can be held against
    the candidate's spans in the two reports against the seed, however the lines have shifted in between.
    """

    def __init__(self, changes: Sequence[Change]) -> None:
        moves = [change for change in changes if change.kind == "moved"]
        others = [change for change in changes if change.kind != "moved"]
        sides = [lost_and_gained(change) for change in others]
        deleted, added, self.corrupted = (
            {change.path for change in others if change.kind == kind} for kind in ("deleted", "added", "corrupted")
        )
        self.removed = Side((line for lost, _ in sides for line in lost), (change.seed for change in others), deleted)
        self.written = Side(
            (line for _, gained in sides for line in gained), (change.candidate for change in others), added
        )
        self.moved_words = words_in(move.before for move in moves)
        self.deleted_words = words_in(change.before for change in others if change.kind == "deleted")
        self._moves = {(move.candidate, move.after) for move in moves}

    def moved(self, change: Change) -> bool:
        return (change.candidate, change.after) in self._moves
