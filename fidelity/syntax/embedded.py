"""One format inside another: Python in the JSON strings of a notebook, JSON in an HTML `<script>`.

An `Excerpt` is text that was decoded out of a file, and knows where each of its characters was
written. `read_embedded` gives it to a reader as if it were a file, and returns the nodes with their
offsets, and notes the problems, in the terms of the real file.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from fidelity.syntax.patterns import Pattern, compiled
from fidelity.tree import NOWHERE, Group, Inherited, Node, Source
from fidelity.tree.decoding import composed

#: Some text, and the start and end of what was written for it.
Piece = tuple[str, int, int]

_LINE_OR_BREAK = compiled(r"[^\r\n]++|\r\n?|\n")
_JSON_ESCAPE = compiled(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\[\"\\/bfnrt]")
_JSON_LETTERS = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t', strict=True))
_NEXT_STRING = compiled(r'(?<=\\n)",\s*+"')


class Excerpt:
    """Decoded text. A piece that is as long as what was written for it is located character by character."""

    __slots__ = ("_offsets", "_written", "text")

    def __init__(self, pieces: Iterable[Piece]) -> None:
        texts = []
        self._offsets = [0]
        self._written: list[tuple[int, int]] = []
        for text, start, end in pieces:
            if text:
                texts.append(text)
                self._offsets.append(self._offsets[-1] + len(text))
                self._written.append((start, end))
        self.text = "".join(texts)

    def extent(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` was written."""
        offsets, written = self._offsets, self._written
        if start < 0 or not written:
            return NOWHERE, NOWHERE
        piece = bisect_right(offsets, start) - 1
        if piece >= len(written):
            return written[-1][1], written[-1][1]
        first = min(written[piece][0] + start - offsets[piece], written[piece][1])
        if end <= start:
            return first, first
        piece = min(bisect_left(offsets, end, piece), len(written)) - 1
        piece_start, piece_end = written[piece]
        return first, piece_end if end >= offsets[piece + 1] else min(piece_start + end - offsets[piece], piece_end)

    def with_insertions(self, insertions: Mapping[int, str]) -> Excerpt:
        """With text that is written nowhere put in at each of these offsets."""
        if not insertions:
            return self
        pieces: list[Piece] = []
        for start, end in pairwise([*sorted({*self._offsets, *insertions}), len(self.text)]):
            pieces.append((insertions.get(start, ""), *self.extent(start, start)))
            pieces.append((self.text[start:end], *self.extent(start, end)))
        return Excerpt(pieces)

    def tidied(self) -> Excerpt:
        """With its text in NFC and `\\n` between lines, as that of a source is."""
        if "\r" not in self.text and composed(self.text) == self.text:
            return self
        return Excerpt(
            ("\n" if part[0][0] == "\r" else composed(part[0]), *self.extent(*part.span()))
            for part in _LINE_OR_BREAK.finditer(self.text)
        )


def unescaped_pieces(text: str, start: int, end: int, escape: Pattern, read: Callable[[str], str]) -> list[Piece]:
    """The pieces of `text[start:end]`, with each match of `escape` as `read` gives it."""
    pieces: list[Piece] = []
    for found in escape.finditer(text, start, end):
        first, last = found.span()
        pieces += ((text[start:first], start, first), (read(found[0]), first, last))
        start = last
    pieces.append((text[start:end], start, end))
    return pieces


def json_pieces(text: str, start: int, end: int) -> list[Piece]:
    """The pieces of what stands between the quotes of a JSON string. A bad escape stays as it is written."""
    return unescaped_pieces(text, start, end, _JSON_ESCAPE, _json_character)


def readable_json(written: str) -> str:
    """Part of a JSON string, or of a list that has one for each line, as its reader would see it."""
    return _JSON_ESCAPE.sub(lambda escape: _json_character(escape[0]), _NEXT_STRING.sub("", written))


def _json_character(escape: str) -> str:
    if len(escape) == 2:
        return _JSON_LETTERS[escape[1]]
    try:
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    except UnicodeDecodeError:
        return f"\ufffd{escape[2:].lower()}"  # half a surrogate pair cannot be printed


def read_embedded(source: Source, excerpt: Excerpt, read: Callable[[Source], Group]) -> Sequence[Node]:
    """The records that `read` finds in the excerpt, located in `source`, which also gets their problems."""
    excerpt = excerpt.tidied()
    if not excerpt.text.strip():
        return ()
    return _located(source._embed(excerpt.text, read, excerpt.extent), excerpt).children


def _located(root: Node, excerpt: Excerpt) -> Node:
    """A copy of the tree with the file's offsets. No shift is left, since escapes make the distances differ."""
    top: Node = root._copy()
    stack = [(top, 0)]
    while stack:
        node, shift = stack.pop()
        below = shift + node.shift
        if node.start != NOWHERE:
            node.start, node.end = excerpt.extent(node.start + shift, node.end + shift)
        if isinstance(node, Inherited) and node.origin[0] != NOWHERE:
            node.origin = excerpt.extent(node.origin[0] + below, node.origin[1] + below)
        if node.shift:
            node.shift = 0  # type: ignore[misc]
        if node.children:
            children = list(node.children)
            for index, child in enumerate(children):
                if child.start != NOWHERE or child.children or isinstance(child, Inherited):
                    children[index] = child._copy()
                    stack.append((children[index], below))
            node.children = children  # type: ignore[misc]
    return top
