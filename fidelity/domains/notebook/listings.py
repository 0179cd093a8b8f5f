"""Bulky data, such as a cell's outputs, as one value that is right or wrong as a whole.

A run of a notebook may change thousands of printed lines, and those must not drown one changed
line of code. So the lines are no nodes. They are kept to show where two such values differ.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from fidelity.domains.notebook import kinds
from fidelity.domains.notebook.members import name_of, parts_of, spelled
from fidelity.syntax import data
from fidelity.tree import RAW, Group, Kind, Node, Value

_LONGEST_SHOWN = 300
_LEAD = 40

Path = tuple[str, ...]


class Line(NamedTuple):
    """A line of text or a scalar, in the member that `path` leads to, or the key of that member.

    rows: the strings that an image was written in, which say where two images differ.
    """

    path: Path
    text: str
    start: int
    end: int
    is_shown: bool = True
    rows: Sequence[Node] = ()


class Listing(Value):
    """The offsets of its lines count from where it first stood, which is `first_start`."""

    __slots__ = ("first_start", "lines", "size")

    def __init__(self, kind: Kind, lines: Sequence[Line], name: str | None, size: float) -> None:
        start, end = min(line.start for line in lines), max(line.end for line in lines)
        super().__init__(kind, _shown(lines), start, end, name, _digest(lines))
        self.lines, self.first_start, self.size = lines, start, size
        self._seal()

    def _seal(self) -> None:
        super()._seal()
        self.weight = self.size


def unknown(text: str, node: Node) -> Node:
    """A member or an item that the format does not know."""
    return node if node.kind in (RAW, kinds.FIELD) else listing_of(kinds.FIELD, text, node)


def listing_of(kind: Kind, text: str, node: Node) -> Node:
    """Any member, which weighs as one value."""
    return Listing(kind, list(member_lines(text, node, ())), node.name, kind.unit)


def narrowed(seed: Listing, candidate: Listing) -> tuple[list[Node], list[Node]]:
    """Each as the lines that both begin and end with, and the lines between, which hold all that differs."""
    head = _common([line[:2] for line in side.lines] for side in (seed, candidate))
    # Not by their paths, since a lost output gives those after it other numbers.
    tail = _common([line.text for line in reversed(side.lines[head:])] for side in (seed, candidate))
    middles = [side.lines[head : len(side.lines) - tail] for side in (seed, candidate)]
    if not any(middles) or not head + tail:
        return [seed], [candidate]
    if len(middles[0]) == len(middles[1]) == 1:
        middles = [[line] for line in _at_first_other_row(middles[0][0], middles[1][0])]
    paths = [line.path for middle in middles for line in middle]
    title = " > ".join(paths[0][: _common(paths)]) or None
    skipped = max(_common(middle[0].text if middle else "" for middle in middles) - _LEAD, 0)
    shared = _digest([*seed.lines[:head], *seed.lines[len(seed.lines) - tail :]])
    sides: tuple[list[Node], list[Node]] = [], []
    for nodes, whole, middle in zip(sides, (seed, candidate), middles, strict=True):
        size = whole.size * len(middle) / len(whole.lines)
        same = Value(kinds.SAME_OUTPUTS, whole.shown, whole.start, whole.end, meaning=shared)
        same.weight = whole.size - size
        nodes.append(same)
        if middle:
            part = Listing(whole.kind, middle, whole.name, size).moved(whole.start - whole.first_start)
            part.title, part.shown = title, _shown(middle, skipped)
            nodes.append(part)
    return sides


def _at_first_other_row(seed: Line, candidate: Line) -> tuple[Line, Line]:
    for old, new in zip(seed.rows, candidate.rows, strict=False):
        if old.meaning != new.meaning:
            return seed._replace(start=old.start, end=old.end), candidate._replace(start=new.start, end=new.end)
    return seed, candidate


def _common(sequences: Iterable[Sequence[object]]) -> int:
    """The length of the start that they all have."""
    return sum(1 for _ in takewhile(lambda items: items.count(items[0]) == len(items), zip(*sequences, strict=False)))


def _digest(lines: Sequence[Line]) -> str:
    return hashlib.sha256(ascii([line[:2] for line in lines]).encode()).hexdigest()[:16]


def _shown(lines: Sequence[Line], skipped: int = 0) -> str:
    texts = [line.text for line in lines if line.is_shown]
    shown = "\n".join([text.removesuffix("\n") for text in texts or [line.text for line in lines]])
    if len(shown) > _LONGEST_SHOWN and skipped:
        shown = "…" + shown[skipped:]
    return shown if len(shown) <= _LONGEST_SHOWN else shown[:_LONGEST_SHOWN] + "…"


def key_line(member: Node, path: Path) -> Line:
    return Line((*path, name_of(member)), name_of(member), member.start, member.start + 1, is_shown=False)


def member_lines(text: str, member: Node, path: Path) -> Iterator[Line]:
    yield key_line(member, path)
    yield from value_lines(text, member, (*path, name_of(member)))


def value_lines(text: str, node: Node, path: Path) -> Iterator[Line]:
    if not isinstance(node, Group):
        yield Line(path, spelled(node), node.start, node.end)
    elif not node.children:
        yield Line(path, "[]" if node.kind is data.ARRAY else "{}", node.start, node.end)
    elif node.kind is data.ARRAY:
        for number, item in enumerate(parts_of(text, node), 1):
            yield from value_lines(text, item, (*path, f"item {number}"))
    else:
        for member in sorted(parts_of(text, node), key=name_of):
            yield from member_lines(text, member, path)
