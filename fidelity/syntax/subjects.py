"""The record or the field that a comment stands at, found by its place in the text.

A record's identity is the way to it from the root, with a name or a key for each step.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from heapq import nsmallest
from operator import attrgetter
from typing import NamedTuple, cast

from fidelity.syntax.comments import AT_THE_END, UNKNOWN, Subject, has_blank_line
from fidelity.tree import Group, Node

#: Looking no further than this for a line's start or a blank line keeps the time linear.
NEAR = 1000

_DEEPEST = 8
_MOST_SUBJECTS = 16
_LONG = 12
_START = attrgetter("start")
_TITLE = attrgetter("title")


class _Siblings:
    """Some nodes in the order of the text, with the children in place of each group that paths leave out."""

    __slots__ = ("_namesakes", "entered", "nodes", "starts")

    def __init__(self, siblings: Sequence[Node]) -> None:
        self.nodes = sorted(_opened(siblings) if "" in map(_TITLE, siblings) else siblings, key=_START)
        self.starts: list[int] = list(map(_START, self.nodes))
        #: The fields and the role of each long record that a site lay in, by how many nodes there are up to it.
        self.entered: dict[int, tuple[_Siblings | None, Hashable]] = {}
        self._namesakes: Counter[Hashable] | None = None

    def identity(self, index: int) -> Hashable:
        """What tells a node from the rest. An item of a list, or one of several namesakes, has only its content."""
        node = self.nodes[index]
        return node.digest if node.name is None and node.key is None else self.role(index)

    def role(self, index: int) -> Hashable:
        """The same, but the only one of its kind needs no name."""
        if self._namesakes is None:
            self._namesakes = Counter([(n.kind.name, n.key if n.name is None else n.name) for n in self.nodes])
        node = self.nodes[index]
        called = node.kind.name, node.key if node.name is None else node.name
        return called if self._namesakes[called] == 1 else node.digest


def _opened(siblings: Sequence[Node]) -> Iterator[Node]:
    stack = [(iter(siblings), 0)]
    while stack:
        nodes, shift = stack[-1]
        for node in nodes:
            if node.title == "" and node.name is None and isinstance(node, Group):
                stack.append((iter(node.children), shift + node.shift))
                break
            yield node.moved(shift) if shift and node.start >= 0 else node
        else:
            stack.pop()


class Identities:
    """Those of all the records under a root. Only the groups on the way to one that is asked for are entered."""

    def __init__(self, root: Node) -> None:
        self._root = root
        self._children: dict[int, dict[Hashable, Node]] = {}

    def __contains__(self, identity: object) -> bool:
        node: Node | None = self._root
        for step in cast("tuple[Hashable, ...]", identity):
            if node is None:
                break
            if id(node) not in self._children:
                siblings = _Siblings(_fields(node))
                self._children[id(node)] = {siblings.identity(i): each for i, each in enumerate(siblings.nodes)}
            node = self._children[id(node)].get(step)
        return node is not None


class _Shown(NamedTuple):
    """A subject's path, which is worded only if a report needs it."""

    path: Sequence[Node]

    def __str__(self) -> str:
        return " > ".join(
            str(each.title or each.name or each.key or each.shown[:40] or each.kind.name) for each in self.path
        )


class Subjects:
    """The records of a file. `sections` are the offsets of blocks that hold records but are none."""

    def __init__(self, text: str, records: Sequence[Node], sections: Iterable[tuple[int, int]]) -> None:
        self._text = text
        self._top = top = _Siblings(records)
        self._siblings: dict[int, _Siblings] = {}
        self._stretches: dict[tuple[int, int], int] = {}
        #: Each section's start and the indices of its records, by the start of the first.
        self._sections: dict[int, tuple[int, range]] = {}
        for start, end in sections:
            if inside := range(bisect_left(top.starts, start), bisect_left(top.starts, end)):
                self._sections[top.starts[inside[0]]] = start, inside

    def site(self, offset: int) -> Hashable:
        """Equal for two places at the same point of the same text, between the same two records.

        A long record is entered, so that an edit in it disturbs few sites.
        """
        siblings, shift, start, end = self._top, 0, 0, len(self._text)
        way: list[Hashable] = []
        while True:
            nodes, starts = siblings.nodes, siblings.starts
            index = bisect_left(starts, offset - shift)
            if index < len(nodes):
                end = starts[index] + shift
            if not index or (node := nodes[index - 1]).start < 0:
                break
            start = node.start + shift
            if offset >= node.end + shift or len(node.children) <= _LONG or len(way) == _DEEPEST:
                break
            inner, role = siblings.entered.get(index) or self._enter(siblings, index)
            if inner is None:
                break
            way.append(role)
            siblings, end, shift = inner, node.end + shift, shift + node.shift
        if (stretch := self._stretches.get((start, end))) is None:
            before = nodes[index - 1].digest if index else 0
            after = nodes[index].digest if index < len(nodes) else 0
            stretch = self._stretches[start, end] = hash((self._text[start:end], before, after, *way))
        return stretch, offset - start

    def _enter(self, siblings: _Siblings, count: int) -> tuple[_Siblings | None, Hashable]:
        entry = siblings.entered[count] = self._within(siblings.nodes[count - 1]), siblings.role(count - 1)
        return entry

    def beside(self, line: int, offset: int) -> Subject:
        """For a comment after the code on a line. It may speak of all that the line opens, from the outside in."""
        path: list[Node] = []
        identity: tuple[Hashable, ...] = ()
        siblings: _Siblings | None = self._top
        shift = opened = 0
        while siblings and len(path) < _DEEPEST:
            index = bisect_left(siblings.starts, offset - shift) - 1
            if index < 0 or (node := siblings.nodes[index]).start < 0 or node.end + shift <= line:
                break
            path.append(node)
            identity += (siblings.identity(index),)
            opened += node.start + shift >= line
            siblings, shift = self._within(node), shift + node.shift
        return _subject(path, identity, max(opened, 1), close=True)

    def below(self, offset: int) -> Subject:
        """For a comment on a line of its own, which ends at `offset`."""
        text = self._text
        path: list[Node] = []
        identity: tuple[Hashable, ...] = ()
        siblings: _Siblings | None = self._top
        shift = 0
        while siblings and len(path) < _DEEPEST:
            index = bisect_left(siblings.starts, max(offset - shift, 0))
            if index and (node := siblings.nodes[index - 1]).start >= 0 and node.end + shift > offset:
                path.append(node)
                identity += (siblings.identity(index - 1),)
                siblings, shift = self._within(node), shift + node.shift
            elif index < len(siblings.nodes):
                start = siblings.starts[index] + shift
                opening, inside = self._sections.get(start, (-1, range(0)))
                if in_front := opening >= offset:
                    start = opening
                close = start - offset < NEAR and not has_blank_line(text, offset, start)
                own = (*identity, siblings.identity(index))
                if in_front:
                    several = self._few_of(inside)
                else:
                    run = _unbroken(text, siblings, index, shift) if close else ()
                    several = (own, (*identity, run)) if len(run) > 1 else (own,)
                return Subject(several, _Shown([*path, siblings.nodes[index]]), close)
            else:
                break
        return _subject(path, identity, 1, close=False) if path else AT_THE_END

    def _few_of(self, section: range) -> tuple[Hashable, ...]:
        """A few stand for all, and are the same few in whatever order they are written."""
        top = self._top
        few = nsmallest(_MOST_SUBJECTS, section, key=lambda index: top.nodes[index].name or "")
        return tuple([(top.identity(index),) for index in (section[0], *few)])

    def _within(self, node: Node) -> _Siblings | None:
        if not (fields := _fields(node)):
            return None
        if id(fields) not in self._siblings:
            self._siblings[id(fields)] = _Siblings(fields)
        return self._siblings[id(fields)]


def _unbroken(text: str, siblings: _Siblings, first: int, shift: int) -> frozenset[Hashable]:
    """The siblings from `first` on that no blank line or comment parts. A comment above may head them all."""
    nodes, last = siblings.nodes, first + 1
    while last < len(nodes) and text.count("\n", nodes[last - 1].end + shift, nodes[last].start + shift) < 2:
        last += 1
    return frozenset(map(siblings.identity, range(first, last)))


def _fields(node: Node) -> Sequence[Node]:
    return node.children if isinstance(node, Group) else ()


def _subject(path: Sequence[Node], identity: tuple[Hashable, ...], count: int, *, close: bool) -> Subject:
    """The last `count` nodes of the path, as what a comment may speak of."""
    if not path:
        return UNKNOWN
    first = len(path) - count + 1
    return Subject(tuple([identity[:depth] for depth in range(first, len(path) + 1)]), _Shown(path[:first]), close)
