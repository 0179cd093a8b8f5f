"""Prose, as paragraphs of words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from fidelity.options import Options
from fidelity.syntax.lines import LINES
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.stretches import trimmed
from fidelity.tree import Group, Kind, Mark, Node, Side, Source, Text, rewrite

PARAGRAPH = Kind("paragraph", flows=True)

_PARAGRAPH = compiled(r"[^ \t\n\f].*+(?:\n[ \t\f]*+[^ \t\n\f].*+)*+")
_DASHES = "-‐–—"
# Code, in which underscores stand for themselves, or emphasis.
_UNDERSCORED = compiled(r"`[^`]*+`|(?<![^\s(\[*\"“])(_{1,3}+)(?!\s)([^_`]++)(?<![\s\\])\1(?![\w/]|\.\w)")

#: Two words that may be one, as `well-` and `known`.
_Joint = tuple[str, str]


class Paragraph(Text):
    """written: its text with the line breaks, which only reconciling looks at."""

    __slots__ = ("written",)

    written: str


def read_paragraphs(source: Source) -> Group:
    """Paragraphs between blank lines, however they are wrapped and indented."""
    read = partial(read_paragraph, source)
    paragraphs = [source.record(start, end, read) for start, end in paragraph_spans(source.text)]
    return Group(LINES, paragraphs, 0, len(source.text))


def paragraph_spans(text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _PARAGRAPH.finditer(text))


def read_paragraph(source: Source, start: int, end: int, marks: Sequence[Mark] = ()) -> Text:
    """One paragraph, in a form that `reconcile_wrapping` knows."""
    written = source.text[start:end]
    node = Paragraph(PARAGRAPH, written, start, end, marks=marks)
    node.written = written
    return node


def prose_of(kind: Kind, text: str, start: int, end: int, name: str | None = None, title: object = None) -> Text:
    """`text[start:end]` without the white space around it, as a text of any kind that `reconcile_wrapping` knows."""
    written, start = trimmed(text, start, end)
    node = Paragraph(kind, written, start, start + len(written), name, title=title)
    node.written = written
    return node


def _joints(written: str) -> Iterator[_Joint]:
    """The line breaks at a hyphen or a dash, which may or may not stand for a space."""
    for line, following in pairwise(filter(None, map(str.strip, written.split("\n")))):
        if line[-1] in _DASHES or following.startswith(("--", "—")):
            before = line.rsplit(None, 1)[-1]
            if before != "-":
                yield before, following.split(None, 1)[0]


def reconcile_wrapping(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    """Close up, on both sides, the words that either has broken at a hyphen or a dash."""
    if not any(any(_joints(node.written)) for node in _in_edited_records(seed.root, candidate.root)):
        return seed.root, candidate.root, ()
    sides = [paragraphs_in(side.root) for side in (seed, candidate)]
    shared = {node.digest for node in sides[0]} & {node.digest for node in sides[1]}
    joints = {joint for side in sides for node in side if node.digest not in shared for joint in _joints(node.written)}
    if not joints:
        return seed.root, candidate.root, ()

    def closed_up(node: Node) -> Node:
        if not isinstance(node, Paragraph):
            return node
        words = node.shown.split(" ")
        if joints.isdisjoint(pairwise(words)):
            return node
        shown = words[0] + "".join(pair[1] if pair in joints else f" {pair[1]}" for pair in pairwise(words))
        return node.changed(shown=shown, meaning=Text(PARAGRAPH, shown).meaning)

    return rewrite(seed.root, closed_up), rewrite(candidate.root, closed_up), ()


def emphasised_alike(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Read Markdown's `_a_` as `*a*`, on both sides."""
    if not any("_" in node.shown for node in _in_edited_records(seed, candidate)):
        return seed, candidate
    old, new = ({node.digest for node in paragraphs_in(root) if "_" in node.shown} for root in (seed, candidate))
    if old == new:
        return seed, candidate

    def stars(match: Match) -> str:
        return match[0].replace("_", "*") if match[1] else match[0]

    def starred(node: Node) -> Node:
        if not isinstance(node, Paragraph) or "_" not in node.shown:
            return node
        shown = _UNDERSCORED.sub(stars, node.shown)
        return node.changed(shown=shown, meaning=Text(PARAGRAPH, shown).meaning)

    return rewrite(seed, starred), rewrite(candidate, starred)


def paragraphs_in(parent: Node) -> list[Paragraph]:
    """Those under it, in files and in headings too."""
    return _paragraphs(parent.children)


def _in_edited_records(seed: Node, candidate: Node) -> list[Paragraph]:
    """The paragraphs of the records that only one side has. Most pairs need no look at the others."""
    shared = {node.digest for node in seed.children} & {node.digest for node in candidate.children}
    return _paragraphs([node for node in (*seed.children, *candidate.children) if node.digest not in shared])


def _paragraphs(nodes: Sequence[Node]) -> list[Paragraph]:
    found = []
    for node in nodes:
        if isinstance(node, Paragraph):
            found.append(node)
        elif node.children:
            found += _paragraphs(node.children)
    return found
