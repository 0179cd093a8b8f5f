"""Leaves that are compared word by word."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Self

from fidelity.tree.decoding import composed
from fidelity.tree.kinds import Kind
from fidelity.tree.nodes import NOWHERE, Node
from fidelity.tree.twins import twinned
from fidelity.tree.words import folded, words_of


class Mark(NamedTuple):
    """A node laid over `text[start:end]`: a link, a style, or with no width a footnote mark."""

    start: int
    end: int
    node: Node


@twinned
class Text(Node):
    """Prose, in which wrapping and the amount of white space mean nothing.

    The nodes of its marks are its children. Their `extents` count the characters of words only,
    so that they do not depend on white space either.
    """

    __slots__ = ("children", "extents", "linked", "meaning", "shift", "shown")

    extents: Sequence[tuple[int, int]]

    @twinned
    def __init__(
        self,
        kind: Kind,
        text: str,
        start: int = NOWHERE,
        end: int = NOWHERE,
        name: str | None = None,
        *,
        marks: Sequence[Mark] = (),
        title: object = None,
    ) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.name = name
        self.title = title
        self.shift = 0
        if text.isascii():
            words = text.split()
            self.shown = self.meaning = " ".join(words)
        else:
            self.shown = folded(composed(text))
            words = words_of(self.shown)
            self.meaning = " ".join(words)
        if marks:
            self.children, self.extents = _laid_over(text, marks, len(self.meaning) - self.meaning.count(" "))
            self._weigh(len(words))
        else:
            # As `_weigh`, without the cost of a call.
            self.children = self.extents = ()
            self.linked = False
            self.weight = (len(words) or 1) * kind.unit
            self.essential = 0.0
            self.digest = hash((kind.name, name, "prose", self.meaning))

    def with_children(self, children: Sequence[Node | None]) -> Self:
        return self.changed(
            children=[child for child in children if child is not None],
            extents=[extent for child, extent in zip(children, self.extents, strict=True) if child is not None],
        )

    def _seal(self) -> None:
        self._weigh(len(words_of(self.meaning)))

    def _weigh(self, words: int) -> None:
        self.essential = 0.0
        self.digest = hash((self.kind.name, self.name, "prose", self.meaning))
        self.linked = False
        if self.children:
            weight, digests = 0.0, []
            for child in self.children:
                weight += child.weight
                digests.append(child.digest)
                if child.linked:
                    self.linked = True
            self.weight = words * self.kind.unit + weight
            self.digest = hash((self.digest, *self.extents, *digests))
        else:
            self.weight = (words or 1) * self.kind.unit


def _laid_over(text: str, marks: Sequence[Mark], total: int) -> tuple[list[Node], list[tuple[int, int]]]:
    """The marks' nodes and extents, in order. `total` is the number of characters in the text's words."""
    ink = {0: 0, len(text): total}
    done = count = 0
    for offset in sorted({offset for mark in marks for offset in mark[:2] if offset not in ink}):
        part = text[done:offset]
        count += len("".join(part.split() if part.isascii() else words_of(composed(part))))
        ink[offset], done = count, offset
    placed = []
    for index, (start, end, node) in enumerate(marks):
        start, end = ink[start], ink[end]
        # Bold in italics is italics in bold, but two marks of no width keep their order.
        placed.append(((start, end), node.kind.name if start < end else "", index, node))
    placed.sort()
    return [each[3] for each in placed], [each[0] for each in placed]


@twinned
class Verbatim(Node):
    """Text that keeps its lines and its white space: code, a string, a line of a log.

    `shown` is for a report to quote where it differs from the text, as a string in its quotes.
    """

    __slots__ = ("meaning", "shown")

    @twinned
    def __init__(
        self,
        kind: Kind,
        text: str,
        start: int = NOWHERE,
        end: int = NOWHERE,
        name: str | None = None,
        *,
        shown: str | None = None,
        title: object = None,
    ) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.name = name
        self.title = title
        if text.isascii():
            # As `_seal`, without the cost of a call.
            words = len(text.split()) or 1
            self.meaning = text
            self.weight = words * kind.unit
            self.essential = words * kind.essential_unit
            self.digest = hash((kind.name, name, "verbatim", text))
        else:
            self.meaning = composed(text)
            self._seal()
        self.shown = self.meaning if shown is None else shown

    def _seal(self) -> None:
        kind, text = self.kind, self.meaning
        words = len(words_of(text)) or 1
        self.weight = words * kind.unit
        self.essential = words * kind.essential_unit
        self.digest = hash((kind.name, self.name, "verbatim", text))


#: The kind of what a parser could not read. `Source.raw` makes such nodes.
RAW = Kind("unparsed text")
