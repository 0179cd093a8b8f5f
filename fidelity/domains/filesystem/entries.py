"""The tree of files and directories that every layout is read into."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from fidelity.domains.filesystem import kinds
from fidelity.domains.filesystem.attributes import DIRECTORY
from fidelity.syntax.comments import AT_THE_END, Comment, Subject, end_of_header, has_blank_line
from fidelity.tree import NOWHERE, Group, Node, Source, Text, Value

LINE = re.compile(r"\S(?:.*\S)?")
# `#draft#` is a file.
_COMMENT = re.compile(r"#++(?:\s|$)")
_NO_ENTRY = re.compile(r"```|(?:find|ls|du): ")


class Entry(Group):
    """A file or a directory: its name, its attributes, and what it contains.

    Whether the next two can be compared depends on the other listing, so they are no children.
    listed: it has a line of its own, and is not only a step in longer paths.
    type: what its mode or a mark says that it is, or "" if nothing does.
    shape: a digest of those two, here and below.
    """

    __slots__ = ("listed", "shape", "type")

    listed: bool
    type: str
    shape: int


class Item:
    """An entry while its listing is being read."""

    __slots__ = ("attributes", "contents", "end", "index", "listed", "name", "node", "note", "parent", "start", "type")

    def __init__(self, parent: Item | None, name: Value) -> None:
        self.parent = parent
        self.name = name
        self.start = self.end = NOWHERE
        self.listed = False
        self.type = ""
        self.attributes: list[Node] = []
        self.note: list[re.Match[str]] = []
        self.contents: list[Item] = []
        self.index: dict[str, Item] = {}
        self.node: Entry

    def path(self) -> tuple[str, ...]:
        item, names = self, []
        while item.parent:
            names.append(item.name.meaning)
            item = item.parent
        return tuple(reversed(names))


class Listing:
    """Collects the entries of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.root = Item(None, Value(kinds.NAME, "."))
        self.items: list[Item] = []
        self._others: list[Node] = []
        self._waiting: list[Comment] = []
        self._header = end_of_header(source.text)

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
            comment.continues = bool(self._waiting) and self._waiting[-1].end + 1 == start
            comment.subject = AT_THE_END
            self._waiting.append(comment)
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
                parent = parent.index.get(name) or self._new(parent, name, start, start + len(name) if exact else end)
            if exact:
                start += 1 if name == "/" else len(name) + 1
        return parent

    def add(self, parent: Item, path: str, at: tuple[int, int], line: tuple[int, int], attributes: list[Node]) -> Item:
        """The item of a line. A path that is listed again is another entry."""
        item = self.directory(parent, path, *at)
        if item is parent and attributes:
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
        if self._waiting:
            self._place_comments(item)
        return item

    def _new(self, parent: Item, name: str, start: int, end: int) -> Item:
        item = Item(parent, Value(kinds.NAME, name, start, end, None, name))
        parent.contents.append(item)
        parent.index.setdefault(name, item)
        self.items.append(item)
        return item

    def _place_comments(self, item: Item) -> None:
        path, below, close = item.path(), item.start, True
        for comment in reversed(self._waiting):
            close = close and comment.start >= self._header and not has_blank_line(self.source.text, comment.end, below)
            comment.subject, below = Subject((path,), "/".join(path), close), comment.start
        self._waiting = []

    def finish(self, *, nested: bool = False) -> Group:
        """`nested`: a directory's contents stand right below its own line."""
        for item in reversed(self.items):
            children = [item.name, *item.attributes]
            if item.note:
                children.append(note_of(item.note))
            end, shape = item.end, 0
            for inner in item.contents:
                children.append(inner.node)
                shape += inner.node.shape
                if end != NOWHERE and (nested or self._follows(end, inner.node.start)):
                    end = max(end, inner.node.end)
            item.node = node = Entry(kinds.ENTRY, children, item.start, end, key=item.name.meaning)
            node.listed, node.type = item.listed, item.type
            node.shape = hash((node.key, item.listed, item.type, shape))
        root = self.root
        return Group(kinds.LISTING, [*root.attributes, *(item.node for item in root.contents), *self._others])

    def _follows(self, end: int, start: int) -> bool:
        return 0 < start - end < 20 and self.source.text[end:start].isspace()


def note_of(lines: list[re.Match[str]]) -> Node:
    return Text(kinds.NOTE, " ".join(line["note"] for line in lines), lines[0].start("note"), lines[-1].end("note"))


def contents_of(node: Node) -> list[Entry]:
    return [child for child in node.children if isinstance(child, Entry)]


def entries_in(root: Node) -> Iterator[Entry]:
    stack = contents_of(root)
    while stack:
        yield (entry := stack.pop())
        stack += contents_of(entry)


def paths_in(root: Node) -> Iterator[Hashable]:
    stack: list[tuple[tuple[Hashable, ...], Node]] = [((), root)]
    while stack:
        path, parent = stack.pop()
        yield path
        stack += [((*path, entry.key), entry) for entry in contents_of(parent)]
