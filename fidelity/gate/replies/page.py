"""A reply as lines, the blocks that are cut from it, and the problems that are noted on it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from fidelity.render.wording import printable
from fidelity.syntax.stretches import clipped
from fidelity.tree import Problem, Span
from fidelity.tree.decoding import composed, decoded_as_written, is_binary

#: No label, marker or fence is longer, so no pattern for them is tried on more.
SHORT = 400

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_MOST_OF_A_CODE = 100


class Page:
    def __init__(self, reply: str | bytes) -> None:
        text = reply if isinstance(reply, str) else "" if is_binary(reply) else decoded_as_written(reply)
        #: As they were written, with their ends.
        self.lines: list[str] = _LINE.findall(text.lstrip("\ufeff"))
        #: As they are compared: stripped, and in NFC.
        self.plain = [composed(line.strip()) for line in self.lines]
        self.noted: list[tuple[int, int, str, str]] = []
        self._counts: Counter[str] = Counter()

    def at(self, index: int) -> str:
        return self.plain[index] if 0 <= index < len(self.plain) else ""

    def above(self, index: int, floor: int = 0) -> int:
        """The nearest line above that is not blank, or -1 if there is none from `floor` on."""
        return next((each for each in range(index - 1, floor - 1, -1) if self.plain[each]), -1)

    def below(self, index: int) -> int:
        """The nearest line below that is not blank, or the number of lines."""
        count = len(self.plain)
        return next((each for each in range(index + 1, count) if self.plain[each]), count)

    def paragraphs(self, indexes: Iterable[int]) -> Iterator[range]:
        first = last = -2
        for index in indexes:
            if self.plain[index]:
                if index != last + 1:
                    if first >= 0:
                        yield range(first, last + 1)
                    first = index
                last = index
        if first >= 0:
            yield range(first, last + 1)

    def said(self, paragraph: range) -> str:
        """How a paragraph begins, on one line."""
        return " ".join(self.plain[index][: 3 * SHORT] for index in paragraph[:12])[: 3 * SHORT]

    def note(self, code: str, message: str, first: int, last: int | None = None) -> bool:
        """Note a problem, and say whether there is room for more of its code."""
        self._counts[code] += 1
        if self._counts[code] <= _MOST_OF_A_CODE:
            self.noted.append((first, first if last is None else max(first, last), code, message))
        return self._counts[code] < _MOST_OF_A_CODE

    def problems(self) -> tuple[Problem, ...]:
        return tuple(
            Problem(code=code, message=message, span=self._span(first, last))
            for first, last, code, message in sorted(set(self.noted))
        )

    def _span(self, first: int, last: int) -> Span:
        width = len(composed(self.lines[last].rstrip("\r\n"))) if last < len(self.lines) else 0
        return Span(file="<reply>", line=first + 1, end_line=last + 1, column=1, end_column=max(width, 1))


@dataclass(eq=False)
class Block:
    """A stretch of the reply that may be a document."""

    #: Where it opens, and where the first of its `lines` stands.
    opening: int
    start: int
    lines: list[str]
    name: str = ""
    #: Whether the name is only one that a sentence above it mentions.
    mentioned: bool = False
    language: str = ""
    #: The line that introduces it.
    lead: str = ""
    fenced: bool = True
    #: What to say of it if it is taken for a document: the code, message and line of each problem.
    doubts: tuple[tuple[str, str, int], ...] = ()

    @cached_property
    def text(self) -> str:
        return "".join(self.lines)

    @cached_property
    def plain(self) -> list[str]:
        return [composed(line.strip()) for line in self.lines]

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.plain) - {""}

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.plain))


def quoted(text: str) -> str:
    """Words of the reply, fit to stand in a message."""
    return '"' + printable(clipped(text, 80)) + '"'
