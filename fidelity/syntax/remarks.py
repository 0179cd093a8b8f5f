"""The comments of a program or a configuration whose records may be put in another order.

They stand beside the records and not in them, so that wrapping one anew is no change. Each knows
the record or the field that it stands at, so that it cannot pass to another unseen.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from heapq import nsmallest
from operator import attrgetter
from typing import NamedTuple, cast

from fidelity.options import Options
from fidelity.syntax.comments import (
    AT_THE_END,
    UNKNOWN,
    Comment,
    Subject,
    end_of_header,
    has_blank_line,
    reconcile_comments,
)
from fidelity.syntax.tokens import skip
from fidelity.tree import Group, Node, Side, Source, file_by_file

_LINE_MARKER = re.compile(r"#++|/{2,}+|-{2,}+|;++|%++|\*++|\$++")
# A banner says nothing of the line below it.
_BANNER = re.compile(r"[ \t]*+[-=#*%]{2}")
# What may part two lines of one comment: lines that hold only markers. A row of them is a banner's edge.
_BARE_LINES = re.compile(r"(?:\n[ \t]*+[-#/;*%]++[ \t]*+(?=\n))*+\n[ \t]*+")
_RULE_BELOW = re.compile(r"\n[ \t]*+[-#/;*%]{4,}+[ \t]*+\n")
_DEEPEST = 8
_MOST_SUBJECTS = 16
# Looking no further than this for a line's start or a blank line keeps the time linear.
_NEAR = 1000
_START = attrgetter("start")


def place_comments(
    source: Source, spans: Iterable[tuple[int, int]], records: Sequence[Node], sections: Iterable[tuple[int, int]] = ()
) -> list[Node]:
    """A node for each line of the comments at `spans`, which include their markers.

    The spans are in the order of the file. Add the nodes to its root, and give the domain `reconcile_remarks`.
    `sections` are the offsets of blocks that hold records but are none. A comment above one may speak of any in it.
    """
    text = source.text
    comments: list[Comment] = []
    for start, end in spans:
        if text.startswith("/*", start):
            comments += _lines_of_block(text, start, end)
        elif (words := text[skip(_LINE_MARKER, text, start) : end]).strip():
            comments.append(Comment(words, start, end))
    if not comments:
        return []
    subjects = _Subjects(records, sections)
    header = end_of_header(text)
    below: Comment | None = None
    for comment in reversed(comments):
        near = max(comment.start - _NEAR, 0)
        line = text.rfind("\n", near, comment.start) + 1 or near
        if text[line : comment.start].strip():
            comment.subject = subjects.beside(line, comment.start)
            below = None
            continue
        if below and (gap := _BARE_LINES.fullmatch(text, comment.end, below.start)):
            below.continues, below.follows = gap[0].count("\n") == 1, True
            subject = below.subject
        else:
            subject = subjects.below(text, comment.end)
        if subject.close and (
            comment.start < header or _BANNER.match(comment.shown) or _RULE_BELOW.match(text, comment.end)
        ):
            subject = subject._replace(close=False)
        comment.subject, below = subject, comment
    return list(comments)


def reconcile_remarks(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    """Make the wrapping of comments no difference, and their subjects one."""
    return *file_by_file(seed.root, candidate.root, partial(reconcile_comments, identities=_Identities)), ()


def _lines_of_block(text: str, start: int, end: int) -> Iterator[Comment]:
    lines = text[start:end].split("\n")
    follows = False
    for number, line in enumerate(lines):
        words = line.removesuffix("*/") if number == len(lines) - 1 else line
        if words := (words if number else words[1:]).strip().lstrip("*").strip():
            comment = Comment(words, start + len(line) - len(line.lstrip()), start + len(line))
            comment.follows, follows = follows, True
            yield comment
        start += len(line) + 1


class _Siblings:
    """Some nodes, with the children in place of each group that paths leave out, and what tells each from the rest."""

    __slots__ = ("identities", "nodes", "starts")

    def __init__(self, siblings: Sequence[Node]) -> None:
        self.nodes = list(siblings)
        if "" in [node.title for node in siblings]:
            self.nodes = list(_opened(siblings))
        self.nodes.sort(key=_START)
        self.starts = [node.start for node in self.nodes]
        called = [(node.kind.name, node.key if node.name is None else node.name) for node in self.nodes]
        repeated = () if len(set(called)) == len(called) else {each for each, n in Counter(called).items() if n > 1}
        # An item of a list, or one of several namesakes, is known only by its content.
        self.identities: list[Hashable] = [
            node.digest if each[1] is None or each in repeated else each
            for node, each in zip(self.nodes, called, strict=True)
        ]


def _opened(siblings: Sequence[Node]) -> Iterator[Node]:
    stack = [(node, 0) for node in reversed(siblings)]
    while stack:
        node, shift = stack.pop()
        if node.title == "" and node.name is None and isinstance(node, Group):
            stack += [(child, shift + node.shift) for child in reversed(node.children)]
        else:
            yield node.moved(shift) if shift and node.start >= 0 else node


class _Identities:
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
                self._children[id(node)] = dict(zip(siblings.identities, siblings.nodes, strict=True))
            node = self._children[id(node)].get(step)
        return node is not None


class _Shown(NamedTuple):
    """A subject's path, which is worded only if a report needs it."""

    path: Sequence[Node]

    def __str__(self) -> str:
        return " > ".join(
            str(each.title or each.name or each.key or each.shown[:40] or each.kind.name) for each in self.path
        )


class _Subjects:
    """Finds the innermost record or field at a place in the text."""

    def __init__(self, records: Sequence[Node], sections: Iterable[tuple[int, int]]) -> None:
        self._records = records
        self._siblings: dict[int, _Siblings] = {}
        #: Each section's start and the identities in it, by the start of its first record.
        self._sections: dict[int, tuple[int, tuple[Hashable, ...]]] = {}
        for start, end in sections:
            top = self._among(records)
            if inside := range(bisect_left(top.starts, start), bisect_left(top.starts, end)):
                # A few stand for all, and are the same few in whatever order they are written.
                few = nsmallest(_MOST_SUBJECTS, inside, key=lambda index: top.nodes[index].name or "")
                identities = tuple([(top.identities[index],) for index in (inside[0], *few)])
                self._sections[top.starts[inside[0]]] = start, identities

    def beside(self, line: int, offset: int) -> Subject:
        """For a comment after the code on a line. It may speak of all that the line opens, from the outside in."""
        path: list[Node] = []
        identity: tuple[Hashable, ...] = ()
        nodes, shift, opened = self._records, 0, 0
        while nodes and len(path) < _DEEPEST:
            siblings = self._among(nodes)
            index = bisect_left(siblings.starts, offset - shift) - 1
            if index < 0 or (node := siblings.nodes[index]).start < 0 or node.end + shift <= line:
                break
            path.append(node)
            identity += (siblings.identities[index],)
            opened += node.start + shift >= line
            nodes, shift = _fields(node), shift + node.shift
        return _subject(path, identity, max(opened, 1), close=True)

    def below(self, text: str, offset: int) -> Subject:
        """For a comment on a line of its own."""
        path: list[Node] = []
        identity: tuple[Hashable, ...] = ()
        nodes, shift = self._records, 0
        while nodes and len(path) < _DEEPEST:
            siblings = self._among(nodes)
            index = bisect_left(siblings.starts, max(offset - shift, 0))
            if index and (node := siblings.nodes[index - 1]).start >= 0 and node.end + shift > offset:
                path.append(node)
                identity += (siblings.identities[index - 1],)
                nodes, shift = _fields(node), shift + node.shift
            elif index < len(siblings.nodes):
                start = siblings.starts[index] + shift
                opening, several = self._sections.get(start, (-1, ()))
                if in_front := opening >= offset:
                    start = opening
                close = start - offset < _NEAR and not has_blank_line(text, offset, start)
                own = (*identity, siblings.identities[index])
                if not in_front:
                    run = _unbroken(text, siblings, index, shift) if close else ()
                    several = (own, (*identity, run)) if len(run) > 1 else (own,)
                return Subject(several, _Shown([*path, siblings.nodes[index]]), close)
            else:
                break
        return _subject(path, identity, 1, close=False) if path else AT_THE_END

    def _among(self, nodes: Sequence[Node]) -> _Siblings:
        if id(nodes) not in self._siblings:
            self._siblings[id(nodes)] = _Siblings(nodes)
        return self._siblings[id(nodes)]


def _unbroken(text: str, siblings: _Siblings, first: int, shift: int) -> frozenset[Hashable]:
    """The siblings from `first` on that no blank line or comment parts. A comment above may head them all."""
    nodes, last = siblings.nodes, first + 1
    while last < len(nodes) and text.count("\n", nodes[last - 1].end + shift, nodes[last].start + shift) < 2:
        last += 1
    return frozenset(siblings.identities[first:last])


def _fields(node: Node) -> Sequence[Node]:
    return node.children if isinstance(node, Group) else ()


def _subject(path: Sequence[Node], identity: tuple[Hashable, ...], count: int, *, close: bool) -> Subject:
    """The last `count` nodes of the path, as what a comment may speak of."""
    if not path:
        return UNKNOWN
    first = len(path) - count + 1
    return Subject(tuple([identity[:depth] for depth in range(first, len(path) + 1)]), _Shown(path[:first]), close)
