"""Comments among records whose order means nothing.

Each line is a node of its own, since sorting may part it from the next. Whether some lines were
only wrapped anew, or now speak of another record, shows only with both documents in hand.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from fidelity.tree import Group, Kind, Node, Text, Value

COMMENT = Kind("comment", "remark", loose=True)
PLACE = Kind("place", "remark")

_END = "the end of the file"
_QUOTED = 40
_BLANK_LINE = re.compile(r"\n[ \t]*+\n")
_HEADER = re.compile(r"\s*+(?:---\n++)?+(?:/\*(?s:.*?)\*/|(?:(?:[;#%|]|//|-- ).*+\n)*+)")


class Subject(NamedTuple):
    """What a comment stands at.

    records: the identities of those that it may speak of, such as an item and its first key.
    shown: how a report calls the first of them, through `str()`.
    close: it is written as a comment on them, and not as a heading or on its own.
    """

    records: tuple[Hashable, ...] = ()
    shown: object = ""
    close: bool = False


UNKNOWN = Subject()
AT_THE_END = Subject((_END,), _END)


class Comment(Text):
    """continues: it goes on from the comment on the line above."""

    __slots__ = ("continues", "subject")

    def __init__(self, words: str, start: int, end: int) -> None:
        super().__init__(COMMENT, words, start, end)
        self.continues = False
        self.subject = UNKNOWN


def has_blank_line(text: str, start: int, end: int) -> bool:
    return _BLANK_LINE.search(text, start, end) is not None


def end_of_header(text: str) -> int:
    """Where the comment that opens a file ends. It may speak of the whole, however close the first record is."""
    header = _HEADER.match(text)
    return header.end() if header else 0


#: Gives the identities of all the records under a root.
Identities = Callable[[Node], Iterable[Hashable]]
_Children = list[Node | None]
#: A comment with its index among the children.
_Line = tuple[int, Comment]
_Block = list[_Line]


def reconcile_comments(seed: Node, candidate: Node, identities: Identities) -> tuple[Node, Node]:
    """The two roots, in which the wrapping of comments is no difference and their subject is one."""
    old: _Children = list(seed.children)
    new: _Children = list(candidate.children)
    lines = _comments(old), _comments(new)
    if _are_alike(*lines):
        return seed, candidate
    if _join_blocks(old, new, *lines):
        lines = _comments(old), _comments(new)

    @cache
    def on_both_sides() -> set[Hashable]:
        return {*identities(seed)}.intersection(identities(candidate)) | {_END}

    for (i, before), (j, after) in _displaced(*lines):
        subjects = before.subject, after.subject
        # A record that was lost or renamed is reported as that, and its comment has not moved.
        if any(each.close for each in subjects) and all(each.records[0] in on_both_sides() for each in subjects):
            old[i], new[j] = _with_place(before, "before"), _with_place(after, "after")
    return _with_children(seed, old), _with_children(candidate, new)


def _are_alike(old: Sequence[_Line], new: Sequence[_Line]) -> bool:
    return len(old) == len(new) and all(
        before.digest == after.digest and before.subject.records == after.subject.records
        for (_, before), (_, after) in zip(old, new, strict=True)
    )


def _with_children(root: Node, children: _Children) -> Node:
    return root if children == list(root.children) else root.with_children(children)


def _comments(children: _Children) -> list[_Line]:
    return [(index, child) for index, child in enumerate(children) if type(child) is Comment]


def _blocks(lines: Sequence[_Line]) -> dict[str, list[_Block]]:
    """The runs of comment lines, by their words."""
    blocks: list[_Block] = []
    previous = None
    for line in lines:
        index, comment = line
        if comment.continues and previous == index - 1:
            blocks[-1].append(line)
        else:
            blocks.append([line])
        previous = index
    by_words: dict[str, list[_Block]] = {}
    for block in blocks:
        by_words.setdefault(" ".join([comment.meaning for _, comment in block]), []).append(block)
    return by_words


def _join_blocks(old: _Children, new: _Children, old_lines: Sequence[_Line], new_lines: Sequence[_Line]) -> bool:
    """Make one node of each block whose words both sides have, if its lines or its subject differ. Say if any did."""
    others = _blocks(new_lines)
    joined = False
    for words, blocks in _blocks(old_lines).items():
        twins = others.get(words, [])
        for before, after in zip(_unlike(blocks, twins), _unlike(twins, blocks), strict=False):
            _join(old, before)
            _join(new, after)
            joined = True
    return joined


def _unlike(own: Sequence[_Block], others: Sequence[_Block]) -> list[_Block]:
    """The blocks that the other side does not have with the same lines and the same subject."""
    left = Counter(map(_outline, others))
    found = []
    for block in own:
        left[outline := _outline(block)] -= 1
        if left[outline] < 0:
            found.append(block)
    return found


def _outline(block: _Block) -> Hashable:
    return block[0][1].subject.records, *(comment.digest for _, comment in block)


def _join(children: _Children, block: _Block) -> None:
    (index, first), (_, last) = block[0], block[-1]
    joined = Comment(" ".join(comment.shown for _, comment in block), first.start, last.end)
    joined.subject = first.subject
    children[index : index + len(block)] = [joined, *[None] * (len(block) - 1)]


def _displaced(before: Sequence[_Line], after: Sequence[_Line]) -> Iterable[tuple[_Line, _Line]]:
    """Pairs of equal comments, each at a record where the other side has no such comment."""
    arrived: dict[int, _Block] = {}
    for entry in reversed(_unmatched(after, before)):
        arrived.setdefault(entry[1].digest, []).append(entry)
    for entry in _unmatched(before, after):
        if partners := arrived.get(entry[1].digest):
            yield entry, partners.pop()


def _unmatched(own: Sequence[_Line], others: Sequence[_Line]) -> _Block:
    taken = {(comment.digest, record) for _, comment in others for record in comment.subject.records}
    return [
        (index, comment)
        for index, comment in own
        if (records := comment.subject.records)
        and (comment.digest, records[0]) not in taken
        and not any((comment.digest, record) in taken for record in records[1:])
    ]


def _with_place(comment: Comment, side: str) -> Node:
    words = comment.shown if len(comment.shown) <= _QUOTED else f"{comment.shown[:_QUOTED].rstrip()}…"
    # Two records may be called alike, so the side keeps the places apart.
    place = Value(PLACE, str(comment.subject.shown), meaning=side)
    return Group(COMMENT, [comment.changed(title=""), place], comment.start, comment.end, key=f'comment "{words}"')
