"""Comments among records whose order means nothing.

Each line is a node of its own, since sorting may part it from the next. Whether some lines were
only wrapped anew, changed places, or now speak of another record, shows only with both documents in hand.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from fidelity.syntax.patterns import compiled
from fidelity.syntax.reconciling import paired
from fidelity.tree import Group, Kind, Node, Text, Value

COMMENT = Kind("comment", "remark", loose=True)
PLACE = Kind("place", "remark")
_LINES = Kind("comment", "remark", ordered=True, loose=True)
_LINE = Kind("comment", "remark")

_END = "the end of the file"
_QUOTED = 40
_BLANK_LINE = compiled(r"\n[ \t]*+\n")
_HEADER = compiled(r"\s*+(?:---\n++)?+(?:/\*(?s:.*?)\*/|(?:(?:[;#%|]|//|-- ).*+\n)*+)")


class Subject(NamedTuple):
    """What a comment stands at.

    records: the identities of those that it may speak of, such as an item and its first key.
    shown: how a report calls the first of them, through `str()`.
    close: it is written as a comment on them, and not as a heading or on its own.
    """

    records: tuple[Hashable, ...] = ()
    shown: object = ""
    close: bool = False

    @property
    def site(self) -> Hashable:
        return self.records


class SubjectLike(Protocol):
    """A `Subject`, or what finds one when it is asked. Two with an equal `site` are the same."""

    @property
    def site(self) -> Hashable: ...
    @property
    def records(self) -> tuple[Hashable, ...]: ...
    @property
    def shown(self) -> object: ...
    @property
    def close(self) -> bool: ...


UNKNOWN = Subject()
AT_THE_END = Subject((_END,), _END)


class Comment(Text):
    """One line of a comment.

    continues: it goes on from the comment on the line above.
    follows: its order with the comment before it counts, though the two are not one paragraph.
    """

    __slots__ = ("continues", "follows", "subject")

    def __init__(self, words: str, start: int, end: int) -> None:
        Text.__init__(self, COMMENT, words, start, end)
        self.continues = self.follows = False
        self.subject: SubjectLike = UNKNOWN


def has_blank_line(text: str, start: int, end: int) -> bool:
    return _BLANK_LINE.search(text, start, end) is not None


def end_of_header(text: str) -> int:
    """Where the comment that opens a file ends. It may speak of the whole, however close the first record is."""
    header = _HEADER.match(text)
    return header.end() if header else 0


_Children = list[Node | None]
#: A comment with its index among the children.
_Line = tuple[int, Comment]
_Block = list[_Line]


def reconcile_comments(
    seed: Node, candidate: Node, identities: Callable[[Node], Container[Hashable]]
) -> tuple[Node, Node]:
    """The two roots, in which the wrapping of comments is no difference, and their order and subject are.

    `identities` gives those of all the records under a root.
    """
    old: _Children = list(seed.children)
    new: _Children = list(candidate.children)
    lines = _comments(old), _comments(new)
    known = cache(identities)

    def is_kept(subject: Hashable) -> bool:
        # A record that was lost or renamed is reported as that, and its comment has not moved.
        return subject == _END or (subject in known(candidate) and subject in known(seed))

    if _have_stayed(*lines, is_kept):
        return seed, candidate
    if _order_shuffled(old, new, *lines):
        lines = _comments(old), _comments(new)
    if _join_blocks(old, new, *lines):
        lines = _comments(old), _comments(new)
    for (i, before), (j, after) in _displaced(*lines):
        subjects = before.subject, after.subject
        if any(each.close for each in subjects) and all(is_kept(each.records[0]) for each in subjects):
            old[i], new[j] = _with_place(before, "before"), _with_place(after, "after")
    return seed.with_children(old), candidate.with_children(new)


def _have_stayed(old: Sequence[_Line], new: Sequence[_Line], is_kept: Callable[[Hashable], bool]) -> bool:
    """Whether the lines are the same, in the same order, and none has left a record that is still there."""
    if _order(old) != _order(new):
        return False
    for (_, before), (_, after) in zip(old, new, strict=True):
        if before.subject.site != after.subject.site:
            was = before.subject.records[:1]
            if was and was != after.subject.records[:1] and is_kept(was[0]):
                return False
    return True


def _comments(children: _Children) -> list[_Line]:
    return [(index, child) for index, child in enumerate(children) if type(child) is Comment]


def _runs(lines: Sequence[_Line], *, whole: bool = False) -> list[_Block]:
    """The lines by paragraph, or with `whole` by comment."""
    blocks: list[_Block] = []
    previous = None
    for line in lines:
        index, comment = line
        if (comment.continues or (whole and comment.follows)) and previous == index - 1:
            blocks[-1].append(line)
        else:
            blocks.append([line])
        previous = index
    return blocks


def _order_shuffled(old: _Children, new: _Children, old_lines: Sequence[_Line], new_lines: Sequence[_Line]) -> bool:
    """Make an ordered group of each comment whose lines stayed together, but in another order. Say if any did.

    Sorting the records cannot have done that, since no record stands between the lines.
    """
    others = _by_lines(new_lines)
    found = False
    for digests, blocks in _by_lines(old_lines).items():
        twins = others.get(digests, [])
        if list(map(_order, blocks)) == list(map(_order, twins)):
            continue
        blocks, twins = _unlike(blocks, twins), _unlike(twins, blocks)
        for before, after in zip(_unlike(blocks, twins, _order), _unlike(twins, blocks, _order), strict=False):
            key = _called(before[0][1])
            for children, block in ((old, before), (new, after)):
                comments = [comment.changed(kind=_LINE, title="") for _, comment in block]
                _replace(children, block, Group(_LINES, comments, comments[0].start, comments[-1].end, key=key))
            found = True
    return found


def _by_lines(lines: Sequence[_Line]) -> dict[Hashable, list[_Block]]:
    found: dict[Hashable, list[_Block]] = {}
    for block in _runs(lines, whole=True):
        if len(block) > 1:
            found.setdefault(tuple(sorted(_order(block))), []).append(block)
    return found


def _by_words(lines: Sequence[_Line]) -> dict[str, list[_Block]]:
    by_words: dict[str, list[_Block]] = {}
    for block in _runs(lines):
        by_words.setdefault(" ".join([comment.meaning for _, comment in block]), []).append(block)
    return by_words


def _join_blocks(old: _Children, new: _Children, old_lines: Sequence[_Line], new_lines: Sequence[_Line]) -> bool:
    """Make one node of each block whose words both sides have, if its lines or its subject differ. Say if any did."""
    others = _by_words(new_lines)
    joined = False
    for words, blocks in _by_words(old_lines).items():
        twins = others.get(words)
        if not twins or all(len(block) == 1 for block in (*blocks, *twins)):
            continue
        if list(map(_outline, blocks)) == list(map(_outline, twins)):
            continue
        for before, after in zip(_unlike(blocks, twins), _unlike(twins, blocks), strict=False):
            _join(old, before)
            _join(new, after)
            joined = True
    return joined


def _order(block: Sequence[_Line]) -> tuple[int, ...]:
    return tuple([comment.digest for _, comment in block])


def _outline(block: _Block) -> Hashable:
    return block[0][1].subject.records, _order(block)


def _unlike(
    own: Sequence[_Block], others: Sequence[_Block], by: Callable[[_Block], Hashable] = _outline
) -> list[_Block]:
    """The blocks that the other side does not have: unless told otherwise, with the same lines and the same subject."""
    left = Counter(map(by, others))
    found = []
    for block in own:
        left[outline := by(block)] -= 1
        if left[outline] < 0:
            found.append(block)
    return found


def _join(children: _Children, block: _Block) -> None:
    (_, first), (_, last) = block[0], block[-1]
    joined = Comment(" ".join(comment.shown for _, comment in block), first.start, last.end)
    joined.subject = first.subject
    _replace(children, block, joined)


def _replace(children: _Children, block: _Block, node: Node) -> None:
    index = block[0][0]
    children[index : index + len(block)] = [node, *[None] * (len(block) - 1)]


def _displaced(before: Sequence[_Line], after: Sequence[_Line]) -> Iterable[tuple[_Line, _Line]]:
    """Pairs of equal comments, each at a record where the other side has no such comment."""
    old, new = (Counter([(each.digest, each.subject.site) for _, each in side]).items() for side in (before, after))
    stirred = {digest for (digest, _), _ in old ^ new}
    before, after = ([line for line in side if line[1].digest in stirred] for side in (before, after))
    gone, arrived = _unmatched(before, after), _unmatched(after, before)
    return paired([(line, line[1].digest) for line in gone], [(line, line[1].digest) for line in arrived])


def _unmatched(own: Sequence[_Line], others: Sequence[_Line]) -> _Block:
    taken = {(comment.digest, record) for _, comment in others for record in comment.subject.records}
    return [
        (index, comment)
        for index, comment in own
        if (records := comment.subject.records)
        and (comment.digest, records[0]) not in taken
        and not any((comment.digest, record) in taken for record in records[1:])
    ]


def _called(comment: Comment) -> str:
    words = comment.shown if len(comment.shown) <= _QUOTED else f"{comment.shown[:_QUOTED].rstrip()}…"
    return f'comment "{words}"'


def _with_place(comment: Comment, side: str) -> Node:
    # Two records may be called alike, so the side keeps the places apart.
    place = Value(PLACE, str(comment.subject.shown), meaning=side)
    return Group(COMMENT, [comment.changed(title=""), place], comment.start, comment.end, key=_called(comment))
