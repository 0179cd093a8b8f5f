"""The comments of a program or a configuration whose records may be put in another order.

They stand beside the records and not in them, so that wrapping one anew is no change. Each knows
the record or the field that it stands at, so that it cannot pass to another unseen.
This module makes their nodes from a parser's offsets. `subjects` finds that record, and `comments` compares them.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial

from fidelity.syntax.comments import Comment, Subject, end_of_header, reconcile_comments
from fidelity.syntax.patterns import compiled
from fidelity.syntax.reconciling import per_file
from fidelity.syntax.subjects import NEAR, Identities, Subjects
from fidelity.tree import Node, Source

_LINE_MARKER = compiled(r"#++|/{2,}+|-{2,}+|;++|%++|\*++|\$++")
# A banner says nothing of the line below it.
_BANNER = compiled(r"[ \t]*+[-=#*%]{2}")
# What may part two lines of one comment: lines that hold only markers. A row of them is a banner's edge.
_BARE_LINES = compiled(r"(?:\n[ \t]*+[-#/;*%]++[ \t]*+(?=\n))*+\n[ \t]*+")
_RULE_BELOW = compiled(r"\n[ \t]*+[-#/;*%]{4,}+[ \t]*+\n")


class _Pending:
    """A subject that is looked for only if the other document has no such comment at the same site.

    line: where the line starts, for a comment that stands after code.
    is_heading: it is not close to its subject, whatever that is.
    """

    __slots__ = ("_found", "_subjects", "is_heading", "line", "offset", "site")

    def __init__(self, subjects: Subjects, offset: int, line: int | None = None) -> None:
        self._subjects = subjects
        self._found: Subject | None = None
        self.offset = offset
        self.line = line
        self.is_heading = False
        self.site = subjects.site(offset)

    def _find(self) -> Subject:
        subjects, line = self._subjects, self.line
        self._found = subjects.below(self.offset) if line is None else subjects.beside(line, self.offset)
        return self._found

    @property
    def records(self) -> tuple[Hashable, ...]:
        return (self._found or self._find()).records

    @property
    def shown(self) -> object:
        return (self._found or self._find()).shown

    @property
    def close(self) -> bool:
        return not self.is_heading and (self._found or self._find()).close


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
            continue
        marker = _LINE_MARKER.match(text, start)
        if (words := text[marker.end() if marker else start : end]).strip():
            comments.append(Comment(words, start, end))
    if comments:
        _note_subjects(text, comments, Subjects(text, records, sections))
    return list(comments)


def _note_subjects(text: str, comments: Sequence[Comment], subjects: Subjects) -> None:
    """From the last upwards, since the lines of a comment share the subject of its last."""
    header = end_of_header(text)
    below: Comment | None = None
    for comment in reversed(comments):
        start, end = comment.start, comment.end
        near = start - NEAR if start > NEAR else 0
        line = text.rfind("\n", near, start) + 1 or near
        if text[line:start].strip():
            comment.subject, below = _Pending(subjects, start, line), None
            continue
        if below and (gap := _BARE_LINES.fullmatch(text, end, below.start)):
            below.continues, below.follows = gap[0].count("\n") == 1, True
        else:
            subject = _Pending(subjects, end)
        if not subject.is_heading and (start < header or _BANNER.match(comment.shown) or _RULE_BELOW.match(text, end)):
            # The lines below this one may still be close.
            if below and below.subject is subject:
                subject = _Pending(subjects, subject.offset)
            subject.is_heading = True
        comment.subject, below = subject, comment


#: Makes the wrapping of comments no difference, and their subjects one.
reconcile_remarks = per_file(partial(reconcile_comments, identities=Identities))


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
