"""What is wrong with a file, noted on its source."""

from __future__ import annotations

from fidelity.tree import RAW, SYNTAX, Node, Source, Value, Verbatim

#: Past this many faults a file is no XML with slips in it, and each further one would only cost time.
MOST_FAULTS = 5000


class Faults:
    """packed: the text is a member of the zip file that `source` is, so its offsets mean nothing there."""

    def __init__(self, source: Source, text: str, *, packed: bool) -> None:
        self._source = source
        self._text = text
        self._packed = packed
        self.count = 0

    def note(self, message: str, start: int, end: int) -> None:
        self.count += 1
        if self.count <= MOST_FAULTS:
            # The node is in no tree. It keeps one fault of the seed from excusing another in the candidate.
            self._source.problem(SYNTAX, message, Value(RAW, message), at=None if self._packed else (start, end))

    def raw(self, start: int, end: int, message: str) -> Node:
        if self._packed:
            self.note(message, start, end)
            return Verbatim(RAW, self._text[start:end].strip())
        self.count += 1
        return self._source.raw(start, end, message)
