"""The key or item that each comment stands at."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from fidelity.syntax.comments import AT_THE_END, Comment, Subject, end_of_header, has_blank_line
from fidelity.syntax.data import FAMILY
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Node, Source

_INDENT = compiled(r"[ \t]*+")
# A TOML table whose parts lie apart has no offsets, so its header hides what a comment above it speaks of.
_TABLE = compiled(r"\n[ \t]*+\[")
# A banner, or a setting that is switched off, says nothing of the line below it.
_ON_ITS_OWN = compiled(r"""[-=#*]{2}|- |\[\S++$|["']?[a-z_][\w.-]*+["']?(?::(?: |$)| ?=)""")
# How many of the values that begin on a line a comment may speak of.
_MOST_ON_A_LINE = 8


class _Place(NamedTuple):
    node: Node
    #: What the offsets of the node's parents add to its own.
    shift: int
    identity: int
    #: The number of an item.
    number: int
    parent: _Place | None


def identities(root: Node) -> set[Hashable]:
    return {place.identity for place in _places(root.children)}


def note_subjects(source: Source, nodes: Sequence[Node]) -> None:
    """Tell each comment among a file's nodes what it stands at."""
    comments = [node for node in nodes if isinstance(node, Comment)]
    if not comments:
        return
    starts = source.line_starts
    values = _values_by_line(nodes, starts)
    lines = [bisect_right(starts, comment.start) - 1 for comment in comments]
    indents = {line: _indent(source, line) for line in {*lines, *values}}
    value_lines = sorted(values)
    header = end_of_header(source.text)
    # Going upwards, a comment touches the value below it until a blank line comes between.
    next_start, touches, hidden = len(source.text), False, False
    for index in reversed(range(len(comments))):
        comment, line = comments[index], lines[index]
        position = bisect_right(value_lines, line)
        below = value_lines[position] if position < len(value_lines) else None
        if below is not None and starts[below] <= next_start:
            next_start, touches, hidden = starts[below], True, False
        touches = touches and not has_blank_line(source.text, comment.end, next_start)
        hidden = hidden or bool(_TABLE.search(source.text, comment.end, next_start))
        next_start = comment.start
        if line in values:
            # A formatter may move the comment after an opening line down into what that opens.
            inner = values[below] if below is not None and indents[below] > indents[line] else []
            comment.subject = _subject(values[line] + inner, close=True)
        elif comment.start == starts[line] + indents[line]:
            comment.continues = index > 0 and lines[index - 1] == line - 1 and line - 1 not in values
            if hidden:
                continue
            if below is None:
                comment.subject = AT_THE_END
            else:
                close = touches and comment.start >= header and indents[line] <= indents[below]
                comment.subject = _subject(values[below], close=close and not _ON_ITS_OWN.match(comment.shown))


def _indent(source: Source, line: int) -> int:
    indent = _INDENT.match(source.text, source.line_starts[line])
    return len(indent[0]) if indent else 0


def _values_by_line(nodes: Sequence[Node], line_starts: Sequence[int]) -> dict[int, list[_Place]]:
    """The members and items that begin on each line, outermost first."""
    values: dict[int, list[_Place]] = {}
    for place in _places(nodes):
        node, parent = place.node, place.parent
        if parent is None or (node.start == NOWHERE and node.children):
            continue
        # A scalar has no offsets if its container is on one line.
        offset = parent.node.end - 1 + parent.shift if node.start == NOWHERE else node.start + place.shift
        found = values.setdefault(bisect_right(line_starts, offset) - 1, [])
        if len(found) < _MOST_ON_A_LINE:
            found.append(place)
    return values


def _places(nodes: Sequence[Node]) -> Iterator[_Place]:
    """Every value, identified by the way to it. An item goes by its content, since its number may change."""
    documents = [node for node in reversed(nodes) if node.kind.family == FAMILY]
    stack = [_Place(node, 0, hash(node.title and (node.key or node.digest)), 0, None) for node in documents]
    while stack:
        yield (parent := stack.pop())
        if parent.node.children:
            shift = parent.shift + parent.node.shift
            stack += [
                _Place(node, shift, hash((parent.identity, node.name or node.key or node.digest)), number, parent)
                for number, node in enumerate(parent.node.children, 1)
            ][::-1]


def _subject(places: Sequence[_Place], *, close: bool) -> Subject:
    return Subject(tuple(place.identity for place in places), _Path(places[0]), close)


class _Path:
    """The way to a value in words, which is worked out only for a report."""

    def __init__(self, place: _Place) -> None:
        self._place = place

    def __str__(self) -> str:
        steps = []
        place: _Place | None = self._place
        while place:
            node = place.node
            steps.append(str((node.name or node.key or f"item {place.number}") if node.title is None else node.title))
            place = place.parent
        return " > ".join(step for step in reversed(steps) if step)
