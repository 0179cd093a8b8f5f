"""The comments of a program or a configuration whose records may be put in another order.

They stand beside the records and not in them, so that wrapping one anew is no change. Each knows
the record or the field that it stands at, so that it cannot pass to another unseen.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Sequence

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
from fidelity.tree import FILE, Group, Node, Side, Source

_LINE_MARKER = re.compile(r"#++|/{2,}+|-{2,}+|;++")
# A banner says nothing of the line below it.
_BANNER = re.compile(r"[ \t]*+[-=#*]{2}")
_DEEPEST = 4


def place_comments(source: Source, spans: Iterable[tuple[int, int]], records: Sequence[Node]) -> list[Node]:
    """A node for each line of the comments at `spans`, which include their markers.

    Both are in the order of the file. Add the nodes to its root, and give the domain `reconcile_remarks`.
    """
    text = source.text
    comments = [comment for start, end in spans for comment in _lines(text, start, end)]
    if not comments:
        return []
    subjects = _Subjects(records)
    header = end_of_header(text)
    below: Comment | None = None
    for comment in reversed(comments):
        line = text.rfind("\n", max(comment.start - 1000, 0), comment.start) + 1
        if text[max(line, comment.start - 1000) : comment.start].strip():
            comment.subject = subjects.beside(line, comment.start)
            below = None
            continue
        if below and below.start == comment.end + 1 + _indent(text, comment.end + 1, below.start):
            below.continues = True
            subject = below.subject
        else:
            subject = subjects.below(text, comment.end)
        if subject.close and (comment.start < header or _BANNER.match(comment.shown)):
            subject = subject._replace(close=False)
        comment.subject, below = subject, comment
    return list(comments)


def reconcile_remarks(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    """Make the wrapping of comments no difference, and their subjects one."""
    return *_reconciled(seed.root, candidate.root), ()


def _reconciled(seed: Node, candidate: Node) -> tuple[Node, Node]:
    old, new = list(seed.children), list(candidate.children)
    files = {node.name: index for index, node in enumerate(new) if node.kind.name == FILE}
    for index, node in enumerate(old):
        if node.kind.name == FILE and (other := files.get(node.name)) is not None:
            old[index], new[other] = reconcile_comments(node, new[other], _identities)
    if files:
        seed, candidate = seed.with_children(old), candidate.with_children(new)
    return reconcile_comments(seed, candidate, _identities)


def _lines(text: str, start: int, end: int) -> Iterator[Comment]:
    written = text[start:end]
    if not written.startswith("/*"):
        marker = _LINE_MARKER.match(written)
        if (words := written[marker.end() if marker else 0 :]).strip():
            yield Comment(words, start, end)
        return
    lines = written.split("\n")
    for number, line in enumerate(lines):
        words = line.removesuffix("*/") if number == len(lines) - 1 else line
        if words := (words if number else words[1:]).strip().lstrip("*").strip():
            yield Comment(words, start + len(line) - len(line.lstrip()), start + len(line))
        start += len(line) + 1


def _indent(text: str, start: int, end: int) -> int:
    """The number of blanks from `start` to `end`, or -1 if anything else is there."""
    return -1 if end - start > 1000 or text[start:end].strip(" \t") else end - start


def _called(node: Node) -> Hashable:
    return node.name if node.name is not None else node.key


def _identities(root: Node) -> Iterator[Hashable]:
    stack: list[tuple[tuple[Hashable, ...], Node]] = [((), root)]
    while stack:
        path, parent = stack.pop()
        for node in parent.children:
            if (called := _called(node)) is not None:
                yield (identity := (*path, (node.kind.name, called)))
                if isinstance(node, Group) and len(identity) < _DEEPEST:
                    stack.append((identity, node))


class _Subjects:
    """Finds the innermost record or field, of those with a name or a key, at a place in the text."""

    def __init__(self, records: Sequence[Node]) -> None:
        self._records = records
        self._members: dict[int, tuple[list[Node], list[int]]] = {}

    def beside(self, line: int, offset: int) -> Subject:
        """For a comment after the code on a line."""
        return self._find(offset, line)[0]

    def below(self, text: str, offset: int) -> Subject:
        """For a comment on a line of its own."""
        subject, start = self._find(offset, None)
        return subject._replace(close=not has_blank_line(text, offset, start)) if start >= offset else subject

    def _find(self, offset: int, line: int | None) -> tuple[Subject, int]:
        """The subject, and where it starts if it comes after the offset."""
        path: list[Node] = []
        siblings, shift, start = self._records, 0, -1
        while len(path) < _DEEPEST:
            members, starts = self._in_order(siblings)
            index = bisect_left(starts, offset - shift)
            if index and members[index - 1].end + shift > (offset if line is None else line):
                path.append(node := members[index - 1])
                if not isinstance(node, Group) or (line is not None and node.start + shift >= line):
                    break
                siblings, shift = node.children, shift + node.shift
                continue
            if line is None and index < len(members):
                path.append(members[index])
                start = starts[index] + shift
            elif line is None and not path:
                return AT_THE_END, start
            break
        named = next((depth for depth, node in enumerate(path) if _called(node) is None), len(path))
        if not named:
            return UNKNOWN, -1
        identity = tuple((node.kind.name, _called(node)) for node in path[:named])
        shown = " > ".join(str(node.title or _called(node)) for node in path[:named])
        return Subject((identity,), shown, line is not None), start

    def _in_order(self, siblings: Sequence[Node]) -> tuple[list[Node], list[int]]:
        if id(siblings) not in self._members:
            members = sorted((node for node in siblings if node.start >= 0), key=lambda node: node.start)
            self._members[id(siblings)] = members, [node.start for node in members]
        return self._members[id(siblings)]
