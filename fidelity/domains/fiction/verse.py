"""Line breaks that no wrapping explains: those of verse, and of paragraphs with no blank line between them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from fidelity.options import Options
from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import Paragraph, paragraphs_in, reconcile_wrapping
from fidelity.tree import Kind, Node, Side, Value, rewrite

LINE_BREAKS = Kind("line breaks")

# Prose does not give these a capital within a sentence.
_VERSE_LINE = compiled(
    r"[\w,;]\n\s*+(?:And|But|Or|Nor|For|The|That|Of|To|In|On|With|As|Like|When|Where|While|Which|Who|Is|Was) [a-z]"
)
# Wrapping by eye leaves a line this much shorter than it might be.
_SLACK = 12


def reconcile_lines(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    """Where two paragraphs have the same words, and one lacks a deliberate line break of the other, say so in both."""
    old_root, new_root, left_out = reconcile_wrapping(seed, candidate, options)
    waiting: dict[int, list[Paragraph]] = {}
    for new in reversed(paragraphs_in(new_root)):
        waiting.setdefault(new.digest, []).append(new)
    marked: dict[int, Node] = {}
    for old in paragraphs_in(old_root):
        if not waiting.get(old.digest) or (new := waiting[old.digest].pop()).written == old.written:
            continue
        if _lacks_breaks(new, old) or _lacks_breaks(old, new):
            marked |= {id(old): _with_breaks(old), id(new): _with_breaks(new)}
    if marked:
        old_root, new_root = (rewrite(root, lambda node: marked.get(id(node), node)) for root in (old_root, new_root))
    return old_root, new_root, left_out


def _lacks_breaks(paragraph: Paragraph, other: Paragraph) -> bool:
    return other.title != "" and _is_set_in_lines(other.written) and not _breaks(paragraph) >= _breaks(other)


def _is_set_in_lines(written: str) -> bool:
    """Whether its lines are verse, or each a paragraph: they start with capitals, and no margin explains their ends."""
    lines = [line.split() for line in written.split("\n")]
    if not all(lines) or not all(next(filter(str.isalpha, line[0]), "A").isupper() for line in lines[1:]):
        return False
    margin = max(len(" ".join(line)) for line in lines) - _SLACK
    is_ragged = any(len(" ".join([*line, following[0]])) < margin for line, following in pairwise(lines))
    return is_ragged or _VERSE_LINE.search(written) is not None


def _breaks(paragraph: Paragraph) -> set[int]:
    """For each line, the number of characters up to its end, less the white space."""
    return set(accumulate(len("".join(line.split())) for line in paragraph.written.split("\n")))


def _with_breaks(paragraph: Paragraph) -> Node:
    breaks = sorted(_breaks(paragraph))
    lines = Value(LINE_BREAKS, f"{len(breaks)} line{'s' * (len(breaks) > 1)}", meaning=str(breaks))
    return paragraph.changed(children=[lines, *paragraph.children], extents=[(0, 0), *paragraph.extents])
