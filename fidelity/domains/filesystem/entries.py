"""The nodes for files and directories, which every layout is read into."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator

from fidelity.domains.filesystem import kinds
from fidelity.tree import Group, Node, Source


class Entry(Group):
    """A file or a directory: its name, its attributes, and what it contains.

    Whether the next two can be compared depends on the other listing, so they are no children.
    listed: it has a line of its own, and is not only a step in longer paths.
    type: what its mode or a mark says that it is, or "" if nothing does.
    shape: a digest of those two, here and below.
    drift: the part of `shift` that comes from reusing a line. The rest is the offset of its file.
    """

    __slots__ = ("drift", "listed", "shape", "type")

    def __init__(
        self, children: list[Node], start: int, end: int, listed: bool, entry_type: str, inner_shapes: int = 0
    ) -> None:
        key = children[0].meaning
        Group.__init__(self, kinds.ENTRY, children, start, end, key=key)
        self.drift = 0
        self.listed = listed
        self.type = entry_type
        self.shape = hash((key, listed, entry_type, inner_shapes))


def recorded(source: Source, start: int, end: int, read: Callable[[int, int], Entry]) -> Entry:
    """`Source.record`, for an entry."""
    entry = source.record(start, end, read)
    if entry.shift:
        entry.drift = entry.shift
    return entry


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
