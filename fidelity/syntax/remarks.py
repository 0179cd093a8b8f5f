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
from typing import NamedTuple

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


def place_comments(
    source: Source, spans: Iterable[tuple[int, int]], records: Sequence[Node], sections: Iterable[tuple[int, int]] = ()
) -> list[Node]:
    """A node for each line of the comments at `spans`, which include their markers.

    The spans are in the order of the file. Add the nodes to its root, and give the domain `reconcile_remarks`.
    `sections` are the offsets of blocks that hold records but are none. A comment above one may speak of any in it.
    """
    text = source.text
    comments = [comment for start, end in spans for comment in _lines(text, start, end)]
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
    return *file_by_file(seed.root, candidate.root, partial(reconcile_comments, identities=_identities)), ()


def _lines(text: str, start: int, end: int) -> Iterator[Comment]:
    written = text[start:end]
    if not written.startswith("/*"):
        marker = _LINE_MARKER.match(written)
        if (words := written[marker.end() if marker else 0 :]).strip():
            yield Comment(words, start, end)
        return
    lines = written.split("\n")
    follows = False
    for number, line in enumerate(lines):
        words = line.removesuffix("*/") if number == len(lines) - 1 else line
        if words := (words if number else words[1:]).strip().lstrip("*").strip():
            comment = Comment(words, start + len(line) - len(line.lstrip()), start + len(line))
            comment.follows, follows = follows, True
            yield comment
        start += len(line) + 1


class _Member(NamedTuple):
    """A node, with its offsets as its siblings count them, and what tells it from them."""

    start: int
    end: int
    node: Node
    identity: Hashable


def _members(siblings: Sequence[Node]) -> list[_Member]:
    """The siblings, with the children in place of each group that paths leave out."""
    found = []
    stack = [(node, 0) for node in reversed(siblings)]
    while stack:
        node, shift = stack.pop()
        if node.title == "" and node.name is None and isinstance(node, Group):
            stack += [(child, shift + node.shift) for child in reversed(node.children)]
        else:
            found.append((node.moved(shift) if shift and node.start >= 0 else node, _called(node)))
    counts = Counter(called for _, called in found)
    # An item of a list, or one of several namesakes, is known only by its content.
    return [
        _Member(node.start, node.end, node, called if called and counts[called] == 1 else node.digest)
        for node, called in found
    ]


def _called(node: Node) -> Hashable:
    called = node.name if node.name is not None else node.key
    return None if called is None else (node.kind.name, called)


def _identities(root: Node) -> Iterator[Hashable]:
    stack: list[tuple[tuple[Hashable, ...], Node]] = [((), root)]
    while stack:
        path, parent = stack.pop()
        for member in _members(parent.children):
            yield (identity := (*path, member.identity))
            if isinstance(member.node, Group) and len(identity) < _DEEPEST:
                stack.append((identity, member.node))


class _Shown(NamedTuple):
    """A subject's path, which is worded only if a report needs it."""

    path: Sequence[_Member]

    def __str__(self) -> str:
        nodes = (member.node for member in self.path)
        return " > ".join(
            str(each.title or each.name or each.key or each.shown[:40] or each.kind.name) for each in nodes
        )


class _Subjects:
    """Finds the innermost record or field at a place in the text."""

    def __init__(self, records: Sequence[Node], sections: Iterable[tuple[int, int]]) -> None:
        self._records = records
        self._members: dict[int, tuple[list[_Member], list[int]]] = {}
        #: Each section's start and the identities in it, by the start of its first record.
        self._sections: dict[int, tuple[int, tuple[Hashable, ...]]] = {}
        for start, end in sections:
            members, starts = self._in_order(records)
            if inside := members[bisect_left(starts, start) : bisect_left(starts, end)]:
                # A few stand for all, and are the same few in whatever order they are written.
                few = nsmallest(_MOST_SUBJECTS, inside, key=lambda member: member.node.name or "")
                self._sections[inside[0].start] = start, tuple([(each.identity,) for each in (inside[0], *few)])

    def beside(self, line: int, offset: int) -> Subject:
        """For a comment after the code on a line. It may speak of all that the line opens, from the outside in."""
        path: list[_Member] = []
        siblings, shift, opened = self._records, 0, 0
        while siblings and len(path) < _DEEPEST:
            members, starts = self._in_order(siblings)
            index = bisect_left(starts, offset - shift)
            if not index or (member := members[index - 1]).end + shift <= line:
                break
            path.append(member)
            opened += member.start + shift >= line
            siblings, shift = _fields(member.node), shift + member.node.shift
        return _subject(path, max(opened, 1), close=True)

    def below(self, text: str, offset: int) -> Subject:
        """For a comment on a line of its own."""
        path: list[_Member] = []
        siblings, shift = self._records, 0
        while siblings and len(path) < _DEEPEST:
            members, starts = self._in_order(siblings)
            index = bisect_left(starts, offset - shift)
            if index and (member := members[index - 1]).end + shift > offset:
                path.append(member)
                siblings, shift = _fields(member.node), shift + member.node.shift
            elif index < len(members):
                start = starts[index] + shift
                opening, several = self._sections.get(start, (-1, ()))
                if in_front := opening >= offset:
                    start = opening
                close = start - offset < _NEAR and not has_blank_line(text, offset, start)
                subject = _subject([*path, members[index]], 1, close=close)
                if in_front:
                    return subject._replace(records=several)
                if close and len(run := _unbroken(text, members, index, shift)) > 1:
                    whole = (*(member.identity for member in path), run)
                    return subject._replace(records=(*subject.records, whole))
                return subject
            else:
                break
        return _subject(path, 1, close=False) if path else AT_THE_END

    def _in_order(self, siblings: Sequence[Node]) -> tuple[list[_Member], list[int]]:
        if id(siblings) not in self._members:
            members = sorted((each for each in _members(siblings) if each.start >= 0), key=lambda each: each.start)
            self._members[id(siblings)] = members, [member.start for member in members]
        return self._members[id(siblings)]


def _unbroken(text: str, members: Sequence[_Member], first: int, shift: int) -> frozenset[Hashable]:
    """The members from `first` on that no blank line or comment parts. A comment above may head them all."""
    last = first + 1
    while last < len(members) and text.count("\n", members[last - 1].end + shift, members[last].start + shift) < 2:
        last += 1
    return frozenset(member.identity for member in members[first:last])


def _fields(node: Node) -> Sequence[Node]:
    return node.children if isinstance(node, Group) else ()


def _subject(path: Sequence[_Member], count: int, *, close: bool) -> Subject:
    """The last `count` members of the path, as what a comment may speak of."""
    if not path:
        return UNKNOWN
    identity = tuple([member.identity for member in path])
    first = len(path) - count + 1
    return Subject(tuple([identity[:depth] for depth in range(first, len(path) + 1)]), _Shown(path[:first]), close)
