"""The JSON of a notebook, as `syntax.json` has read it: members by name, and texts."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.syntax import data
from fidelity.syntax.embedded import Piece, json_pieces
from fidelity.tree import NOWHERE, RAW, Kind, Node


def parts_of(text: str, container: Node) -> list[Node]:
    """Its members or items, each with its true offsets."""
    parts = []
    position = container.start
    for part in container.children:
        if part.start == NOWHERE:
            start = max(text.find(part.shown, position, container.end), position)
            part = part.moved(0)
            part.start, part.end = start, start + len(part.shown)
        elif container.shift:
            part = part.moved(container.shift)
        parts.append(part)
        position = part.end
    return parts


class Members:
    """The members of an object, to be taken one by one until only the unknown ones are left."""

    def __init__(self, text: str, node: Node) -> None:
        parts = parts_of(text, node)
        self.named = {part.name: part for part in parts if part.name is not None}
        self._unnamed = [part for part in parts if part.name is None]

    def take(self, name: str, *sorts: Kind) -> Node | None:
        """The member, unless it is of another sort than these."""
        if name in self.named and (not sorts or self.named[name].kind in sorts):
            return self.named.pop(name)
        return None

    def take_text(self, name: str) -> Node | None:
        return self.named.pop(name) if name in self.named and is_text(self.named[name]) else None

    def drop(self, *names: str) -> None:
        for name in names:
            self.take(name, data.STRING, data.NUMBER, data.NULL)

    def rest(self) -> list[Node]:
        return [*self.named.values(), *self._unnamed]


def name_of(node: Node) -> str:
    return node.name or ""


def is_text(node: Node) -> bool:
    """Whether it is a string or a list of strings. Some of a list may be broken."""
    if node.kind is not data.ARRAY:
        return node.kind is data.STRING
    sorts = {item.kind for item in node.children}
    return sorts <= {data.STRING} or RAW in sorts or (data.STRING in sorts and data.OBJECT not in sorts)


def pieces_of(text: str, node: Node) -> Iterator[Piece]:
    """What a string or a list of strings says."""
    for part in parts_of(text, node) if node.kind is data.ARRAY else [node]:
        if part.kind is data.STRING:
            closed = len(part.shown) > 1 and part.shown[-1] in "\"'”"
            yield from json_pieces(text, part.end - len(part.shown) + 1, part.end - closed)
        else:
            # A line that lost its first quote, or that never had one.
            end = part.end - (text[part.end - 1] == '"')
            yield from json_pieces(text, part.start, end)
            if not text.endswith("\\n", part.start, end):
                yield "\n", part.end, part.end


def spelled(scalar: Node) -> str:
    """One spelling for each value, which keeps "1" apart from 1."""
    return f'"{scalar.meaning}"' if scalar.kind is data.STRING else scalar.meaning
