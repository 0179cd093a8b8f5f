"""A view's text with its marks, which may nest and overlap."""

from __future__ import annotations

from bisect import insort
from collections import deque
from collections.abc import Sequence

from fidelity.render.html.escaping import plain, shown
from fidelity.render.html.locating import Mark

#: A longer line is shown only around its marks.
LONGEST_LINE = 10_000
_AROUND = 200
_MOST_NESTED = 8


class Painter:
    """Paints stretches of one text, each further on than the last."""

    def __init__(self, text: str, marks: Sequence[Mark], side: str) -> None:
        self._text, self._side = text, side
        self._waiting = deque(sorted(marks, key=lambda mark: (mark.start, mark.end > mark.start, -mark.end)))
        self._ends = deque(sorted(mark.end for mark in marks if mark.end > mark.start))
        #: The marks that have begun, the shortest first.
        self._open: list[Mark] = []
        #: Whether a mark was painted since this was last cleared.
        self.inked = False
        self.clipped = False

    def paint(self, start: int, end: int) -> str:
        clip = end - start > LONGEST_LINE
        parts = []
        while True:
            parts += self._reach(start, at_end=start == end)
            if start == end:
                return "".join(parts)
            stop = min(end, self._waiting[0].start if self._waiting else end, self._ends[0] if self._ends else end)
            parts.append(self._piece(start, stop, clip))
            start = stop

    def _reach(self, offset: int, at_end: bool) -> list[str]:
        """Open and close the marks up to here, and give the targets of those that begin."""
        targets = []
        while self._waiting and self._waiting[0].start <= offset:
            mark = self._waiting.popleft()
            if mark.end > mark.start:
                insort(self._open, mark, key=lambda each: each.end - each.start)
            # A line break or an empty value has no text to bear the mark.
            targets.append(target(mark, self._side, bare=mark.end <= mark.start or at_end))
            self.inked |= not mark.style.startswith("gap")
        if self._ends and self._ends[0] <= offset:
            while self._ends and self._ends[0] <= offset:
                self._ends.popleft()
            self._open = [mark for mark in self._open if mark.end > offset]
        return targets

    def _piece(self, start: int, end: int, clip: bool) -> str:
        exact = bool(self._open)
        if clip and end - start > 3 * _AROUND:
            self.clipped = True
            head, tail = self._text[start : start + _AROUND], self._text[end - _AROUND : end]
            cut = f'<bdi class="cut">{end - start - 2 * _AROUND:,} characters left out</bdi>'
            text = shown(head, exact=exact) + cut + shown(tail, exact=exact)
        else:
            text = shown(self._text[start:end], exact=exact)
        if not self._open:
            return text
        self.inked = True
        inner = self._open[0]
        anchors = " ".join(mark.anchor for mark in self._open[:_MOST_NESTED])
        return f'<a class="mark {inner.style}" {_link(inner)} data-of="{anchors}">{text}</a>'


def target(mark: Mark, side: str, bare: bool) -> str:
    """What the list links to. A `bare` one has no text after it to be seen by, and so is a sign itself."""
    if not bare:
        tick = ' class="tick"' if mark.style.endswith("permitted") else ""
        return f'<span id="{mark.anchor}-{side}"{tick}></span>'
    return f'<a id="{mark.anchor}-{side}" class="sign {mark.style}" {_link(mark)} data-of="{mark.anchor}"></a>'


def _link(mark: Mark) -> str:
    # The list is the way through the changes, and a thousand more stops for the Tab key would bar it.
    return f'href="#{mark.anchor}" tabindex="-1" title="{plain(mark.title)}"'
