"""One file, as its records."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from fidelity.domains.infra.blocks import Block, Item, in_series, read_item, top_level
from fidelity.domains.infra.expressions import Parser
from fidelity.domains.infra.kinds import CONFIGURATION, SETTINGS
from fidelity.domains.infra.recovery import ITEM, Recovery
from fidelity.syntax.comments import Comment, has_blank_line
from fidelity.syntax.patterns import compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import Group, Node, Source, placed_children

# Only a guess at where a record ends, which reading it confirms.
_NEXT_RECORD = compiled(rf"\n(?={ITEM})")
# The top-level blocks whose order counts: a test's steps, and the files that Terragrunt merges.
_IN_ORDER = ("run", "include")


class _Stretch(Group):
    """Some records with what else was found in their text, so that all of it is read only once.

    sections: the offsets of `locals` blocks, which comments may stand at though they are no records.
    """

    __slots__ = ("comments", "sections", "uses")

    def __init__(self, parser: Parser, items: Sequence[Item], start: int, end: int) -> None:
        records = [record for item in items for record in top_level(parser.source, item)]
        super().__init__(CONFIGURATION, records, start, end)
        self.comments, self.uses = parser.comments, parser.uses
        self.sections = [(item.start, item.end) for item in items if isinstance(item, Block) and item.type == "locals"]


class File:
    """records, remarks: its nodes. uses: each variable and local that it refers to, with the first offset."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.records: list[Node] = []
        self.uses: dict[str, int] = {}
        self._parser = Parser(source)
        self._recovery = Recovery(self._parser)
        comments: list[tuple[int, int]] = []
        sections: list[tuple[int, int]] = []
        start = 0
        while start < len(source.text):
            stretch = self._stretch(start)
            shift, start = stretch.shift, stretch.end
            self.records += placed_children(stretch)
            for first, last in stretch.sections:
                sections.append((first + shift, last + shift))
            for first, last in stretch.comments:
                comments.append((first + shift, last + shift))
            for name, offset in stretch.uses:
                self.uses.setdefault(name, offset + shift)
        self.remarks = place_comments(source, comments, self.records, sections)
        _keep_in_order(source.text, self.remarks)
        self.records = _with_settings_joined(self.records)
        for type_ in _IN_ORDER:
            self.records = _with_series(self.records, type_)

    def _stretch(self, start: int) -> _Stretch:
        source, parser = self.source, self._parser
        problems, size = source.problem_count, len(source.text)
        end = found.end() if (found := _NEXT_RECORD.search(source.text, start)) else size
        try:
            return source.record(start, end, self._read)
        except UnreadableError:
            self._recovery.failed(start, problems)
        if end < size and self._recovery.may_retry:
            try:
                return self._read(start, end, size)
            except UnreadableError:
                self._recovery.failed(start, problems)
        self._begin(start, size)
        items = []
        while parser.start < end:
            items.append(self._recovery.item())
            parser.skip_lines()
        return _Stretch(parser, items, start, parser.start)

    def _read(self, start: int, end: int, limit: int | None = None) -> _Stretch:
        """The items that begin before `end`. The last may run on to `limit`."""
        parser = self._parser
        self._begin(start, limit or end)
        items = []
        while parser.start < end:
            items.append(read_item(parser))
            parser.skip_lines()
        return _Stretch(parser, items, start, parser.start)

    def _begin(self, start: int, limit: int) -> None:
        parser = self._parser
        parser.comments, parser.uses = [], []
        parser.seek(start, limit)
        parser.skip_lines()


def _keep_in_order(text: str, comments: Sequence[Node]) -> None:
    """Comments on a call's arguments all have its attribute as their subject, so only their order tells them apart."""
    for above, below in pairwise(each for each in comments if isinstance(each, Comment)):
        if not below.follows and not has_blank_line(text, above.end, below.start):
            below.follows = above.subject.records == below.subject.records


def _with_settings_joined(records: list[Node]) -> list[Node]:
    parts = [node for node in records if node.kind is SETTINGS]
    if len(parts) < 2:
        return records
    members = [member for part in parts for member in placed_children(part)]
    joined = parts[0].changed(shift=0, children=members)
    return [joined, *(node for node in records if node.kind is not SETTINGS)]


def _with_series(records: list[Node], type_: str) -> list[Node]:
    heading = f'{type_} "'
    blocks = {id(node): node for node in records if node.name and node.name.startswith(heading)}
    if not blocks:
        return records
    return [
        *(node for node in records if id(node) not in blocks),
        in_series([node.moved(0) for node in blocks.values()], type_),
    ]
