"""Prose, as paragraphs of words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fidelity.options import Options
from fidelity.syntax.lines import LINES
from fidelity.tree import Group, Kind, Node, Side, Source, Text, rewrite

PARAGRAPH = Kind("paragraph", flows=True)

_PARAGRAPH = re.compile(r"[^ \t\n\f][^\n]*(?:\n[ \t\f]*+[^ \t\n\f][^\n]*)*+")
_DASHES = "-‐–—"

#: Two words that may be one, as `well-` and `known`.
_Joint = tuple[str, str]


class _Paragraph(Text):
    """joints: the line breaks at a hyphen or a dash, which may or may not stand for a space."""

    __slots__ = ("joints",)

    joints: Sequence[_Joint]


def read_paragraphs(source: Source) -> Group:
    """Paragraphs between blank lines, however they are wrapped and indented."""
    text = source.text

    def paragraph(start: int, end: int) -> Node:
        written = text[start:end]
        node = _Paragraph(PARAGRAPH, written, start, end)
        node.joints = tuple(_joints(written)) if "\n" in written else ()
        return node

    paragraphs = [source.record(*match.span(), paragraph) for match in _PARAGRAPH.finditer(text)]
    return Group(LINES, paragraphs, 0, len(text))


def _joints(written: str) -> Iterator[_Joint]:
    for line, following in pairwise(filter(None, map(str.strip, written.split("\n")))):
        if line[-1] in _DASHES or following.startswith(("--", "—")):
            before = line.rsplit(None, 1)[-1]
            if before != "-":
                yield before, following.split(None, 1)[0]


def reconcile_wrapping(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    """Close up, on both sides, the words that either has broken at a hyphen or a dash."""
    sides = [[node for node in _records(side.root) if isinstance(node, _Paragraph)] for side in (seed, candidate)]
    shared = {node.digest for node in sides[0]} & {node.digest for node in sides[1]}
    joints = {joint for side in sides for node in side if node.digest not in shared for joint in node.joints}
    if not joints:
        return seed.root, candidate.root, ()

    def closed_up(node: Node) -> Node:
        if not isinstance(node, _Paragraph):
            return node
        words = node.shown.split(" ")
        if joints.isdisjoint(pairwise(words)):
            return node
        shown = words[0] + "".join(pair[1] if pair in joints else f" {pair[1]}" for pair in pairwise(words))
        return node.changed(shown=shown, meaning=Text(PARAGRAPH, shown).meaning)

    return rewrite(seed.root, closed_up), rewrite(candidate.root, closed_up), ()


def _records(root: Node) -> Sequence[Node]:
    """Those of one file, or of each file."""
    return [record for child in root.children for record in (child.children or (child,))]
