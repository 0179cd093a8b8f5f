"""Gathers the lines of a listing, in whatever order they come, into a tree."""

from __future__ import annotations

import re

from fidelity.domains.filesystem import kinds
from fidelity.domains.filesystem.attributes import DIRECTORY
from fidelity.domains.filesystem.entries import Entry
from fidelity.domains.filesystem.prose import body_of
from fidelity.syntax.comments import AT_THE_END, Comment, Subject, end_of_header, has_blank_line
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import NOWHERE, Extent, Group, Node, Source, Text, Value, placed_children

LINE = compiled(r"\S(?:.*\S)?")
_TWO_ENTRIES = compiled(r".*+\n[^#\n]")
# `#draft#` is a file.
_COMMENT = compiled(r"#++(?:\s|$)")
_NO_ENTRY = compiled(r"```|(?:find|ls|du): |^(?:\.{3}|…) \(?\w", re.MULTILINE)


class Item:
    """An entry that later lines may still add to.

    index: the place of each name in `contents`.
    below: the directories that paths have led to from here.
    """

    __slots__ = (
        "attributes",
        "below",
        "contents",
        "end",
        "index",
        "listed",
        "name",
        "node",
        "note",
        "parent",
        "start",
        "type",
    )

    def __init__(self, parent: Item | None, name: Node) -> None:
        self.parent = parent
        self.name = name
        self.start = self.end = NOWHERE
        self.listed = False
        self.type = ""
        self.attributes: list[Node] = []
        self.note: list[Match] = []
        self.contents: list[Item | Entry] = []
        self.index: dict[str, int] = {}
        self.below: dict[str, Item] = {}
        self.node: Entry

    def append(self, name: str, entry: Entry) -> None:
        self.index[name] = len(self.contents)
        self.contents.append(entry)

    def settle_type(self, entry_type: str) -> None:
        """Take the type that a mode gives, unless a slash contradicts it: that is then for the report to show."""
        if entry_type and not (self.type == DIRECTORY and entry_type in ("file", "executable")):
            self.type = entry_type

    def path(self) -> tuple[str, ...]:
        item, names = self, []
        while item.parent:
            names.append(item.name.meaning)
            item = item.parent
        return tuple(reversed(names))


class Listing:
    """Collects the entries of one file, which stand within `body`. `waiting` are the comments above the next."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.root = Item(None, Value(kinds.NAME, "."))
        self.items: list[Item] = []
        self.waiting: list[Comment] = []
        self.body = body_of(source.text)
        self._others: list[Node] = []
        self._header = end_of_header(source.text)
        self._keep_prose(0, self.body[0])

    def _keep_prose(self, start: int, end: int) -> None:
        for line in LINE.finditer(self.source.text, start, end):
            self.unreadable(*line.span())

    def set_aside(self, start: int, end: int) -> bool:
        """Keep a line that is a comment, a code fence or a program's complaint, and say if it is."""
        if _COMMENT.match(self.source.text, start, end):
            self.comment(start, end)
        elif _NO_ENTRY.match(self.source.text, start, end):
            self.unreadable(start, end)
        else:
            return False
        return True

    def unreadable(self, start: int, end: int) -> None:
        self._others.append(self.source.raw(start, end, "this is no entry of the listing"))

    def comment(self, start: int, end: int) -> None:
        if words := self.source.text[start:end].lstrip("#").strip():
            comment = Comment(words, start, end)
            comment.continues = bool(self.waiting) and self.waiting[-1].end + 1 == start
            comment.subject = AT_THE_END
            self.waiting.append(comment)
            self._others.append(comment)

    def directory(self, parent: Item, path: str, start: int, end: int) -> Item:
        """The item at a path below `parent`, made if it is new. The path is written from `start` to `end`."""
        names = path.split("/")
        if len(names) > 1:
            self.source.check_depth(len(names))
            if not names[0]:
                names[0] = "/"
        exact = len(path) == end - start
        for name in names:
            if name not in ("", "."):
                if name in parent.index:
                    parent = self._reopened(parent, parent.index[name])
                else:
                    parent = self._new(parent, name, start, start + len(name) if exact else end)
            if exact:
                start += 1 if name == "/" else len(name) + 1
        return parent

    def directory_of(self, parent: Item, path: str, start: int) -> Item:
        """As `directory`, for the part of a path that many lines repeat."""
        parent.below[path] = found = self.directory(parent, path, start, start + len(path))
        return found

    def _reopened(self, parent: Item, index: int) -> Item:
        entry = parent.contents[index]
        if isinstance(entry, Item):
            return entry
        name, *children = placed_children(entry)
        item = parent.contents[index] = Item(parent, name)
        item.start, item.end, item.listed, item.type = entry.start, entry.end, entry.listed, entry.type
        for child in children:
            if isinstance(child, Entry):
                child.drift = child.shift
                item.append(str(child.key), child)
            else:
                item.attributes.append(child)
        self.items.append(item)
        return item

    def add(
        self, parent: Item, path: str, at: Extent, line: Extent, attributes: list[Node], *, always: bool = False
    ) -> Item:
        """The item of a line. A path that is listed again is another entry. A bare `.` is none, unless `always`."""
        item = self.directory(parent, path, *at)
        if item is parent and (attributes or always):
            item = self._new(parent, ".", *at)
        elif item is parent:
            return item
        elif item.start != NOWHERE:
            item = self._new(item.parent or parent, item.name.meaning, *at)
        elif item.contents:
            item.name = Value(kinds.NAME, item.name.meaning, *at)
        item.start, item.end = line
        item.listed = True
        item.attributes += attributes
        if path[-1] == "/":
            item.type = DIRECTORY
        if self.waiting:
            self.place_comments(item.path(), item.start)
        return item

    def _new(self, parent: Item, name: str, start: int, end: int) -> Item:
        item = Item(parent, Value(kinds.NAME, name, start, end, None, name))
        parent.index.setdefault(name, len(parent.contents))
        parent.contents.append(item)
        self.items.append(item)
        return item

    def place_comments(self, path: tuple[str, ...], below: int) -> None:
        """Tie the waiting comments to the entry that begins at `below`."""
        # Above several entries, a comment is their heading, and they may be sorted under it.
        subject = Subject((path,), "/".join(path), not _TWO_ENTRIES.match(self.source.text, below))
        for comment in reversed(self.waiting):
            if subject.close and (comment.start < self._header or has_blank_line(self.source.text, comment.end, below)):
                subject = Subject(subject.records, subject.shown)
            comment.subject, below = subject, comment.start
        self.waiting = []

    def finish(self, *, nested: bool = False) -> Group:
        """`nested`: a directory's contents stand right below its own line."""
        self._keep_prose(self.body[1], len(self.source.text))
        for item in reversed(self.items):
            children = [item.name, *item.attributes]
            if item.note:
                children.append(_note(item.note))
            end, shape = item.end, 0
            for each in item.contents:
                inner = each.node if isinstance(each, Item) else each
                children.append(inner)
                shape += inner.shape
                if end != NOWHERE and (nested or inner.start == end + 1 or self._follows(end, inner.start)):
                    end = inner.end if inner.end > end else end
            item.node = Entry(children, item.start, end, item.listed, item.type, shape)
            # With no cycles left, the items are freed without the collector.
            item.parent = None
            item.below.clear()
        self.root.below.clear()
        entries = [each.node if isinstance(each, Item) else each for each in self.root.contents]
        return Group(kinds.LISTING, [*self.root.attributes, *entries, *self._others])

    def _follows(self, end: int, start: int) -> bool:
        return 0 < start - end < 20 and self.source.text[end:start].isspace()


def _note(lines: list[Match]) -> Node:
    return Text(kinds.NOTE, " ".join(line["note"] for line in lines), lines[0].start("note"), lines[-1].end("note"))
