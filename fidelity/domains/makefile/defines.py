"""Where each `define` ends."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property

from fidelity.syntax.patterns import Match, compiled

_DEFINE = r"(?:(?:export|override|private)[ \t]++){0,3}define[ \t]++(?![:+?!]*+=)[^\s#]"
_DEFINE_OR_END = compiled(rf"^(?:[ \t]*+({_DEFINE})| *+(endef)(?!\S))", re.MULTILINE)
_PARAGRAPH_END = compiled(r"\n[ \t]*+\n|\n?\Z")

opens_define = compiled(_DEFINE).match


class Defines:
    def __init__(self, text: str) -> None:
        self._text = text

    def extent(self, start: int, line_end: int) -> tuple[int, int, bool]:
        """The end of the body and of the whole, and whether there is an `endef`. If not, a blank line ends both."""
        if closer := self._endefs.get(start):
            return closer.start() - 1, closer.end(), True
        end = found.start() if (found := _PARAGRAPH_END.search(self._text, line_end)) else line_end
        return end, end, False

    def stray_endef(self, at: int) -> int | None:
        """Where the next `endef` ends, if no `define` comes before it. This is asked outside any."""
        index = bisect_left(self._lines, at, key=lambda line: line.start())
        return next((line.end() for line in self._lines[index : index + 1] if line[2]), None)

    @cached_property
    def _lines(self) -> list[Match]:
        return list(_DEFINE_OR_END.finditer(self._text))

    @cached_property
    def _endefs(self) -> dict[int, Match]:
        """The end of each define that has one, by where the define starts. They nest."""
        ends = {}
        opened: list[int] = []
        for line in self._lines:
            if line[1]:
                opened.append(line.start(1))
            elif opened:
                ends[opened.pop()] = line
        return ends
