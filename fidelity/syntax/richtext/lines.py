"""A paragraph's words and marks, in one form however its runs were split."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from urllib.parse import unquote

from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.tree import NOWHERE, Group, Heading, Mark, Node, Text, Value, walk
from fidelity.tree.words import word_pattern

_INK = compiled(r"\S")
# A no-break space counts where it binds two words, and not where it pads.
_IDLE_SPACES = compiled(r"((?<=\S)\xa0++(?=\S))|\xa0++")
OBJECTS = (kinds.IMAGE, kinds.TEXT_BOX, kinds.SHAPE, kinds.DIAGRAM, kinds.CHART, kinds.OBJECT, kinds.EQUATION)
# These need no paragraph round them.
_FREE = (*OBJECTS, kinds.FOOTNOTE, kinds.ENDNOTE, kinds.COMMENT, kinds.DELETION)


def paragraph(
    text: str, marks: Sequence[Mark], title: str | None = None, extent: tuple[int, int] = (NOWHERE, NOWHERE)
) -> list[Node]:
    """A paragraph; or if it has no words, the objects and notes in it, and a paragraph only for any other marks."""
    marks = in_one_form(text, marks) if marks else marks
    if _INK.search(text):
        if not text.isascii():
            text = _IDLE_SPACES.sub(lambda found: found[0] if found[1] else " " * len(found[0]), text)
        return [Text(kinds.PROSE, text, *extent, marks=marks, title=title)]
    others = [Mark(0, 0, mark.node) for mark in marks if mark.node.kind not in _FREE]
    objects = [mark.node.changed(start=extent[0], end=extent[1]) for mark in marks if mark.node.kind in _FREE]
    return [Text(kinds.PROSE, "", *extent, marks=others, title=title), *objects] if others else objects


def link(address: str, anchor: str = "", tip: str = "") -> tuple[Node, ...]:
    target = f"{address}#{anchor}" if anchor else address
    if not target:
        return ()
    node = Value(kinds.LINK, target, meaning=_normal_address(target))
    return (node, Value(kinds.LINK_TIP, tip)) if tip else (node,)


def _normal_address(target: str) -> str:
    """Escapes undone but for those of reserved characters (RFC 3986), and an empty path as `/`."""
    if target.startswith("#"):
        return target.lower()
    target = unquote(re.sub(r"(?i)%(?=2[3-6bcf]|3[abdf]|40)", "%25", target), errors="backslashreplace")
    return re.sub(r"(?i)\A(https?://[^/?#]++)/?", lambda found: f"{found[1].lower()}/", target)


def heading(words: Node, level: int, number: str = "") -> Heading:
    title = f"{number} {words.shown}".strip() or "heading"
    children = [Value(kinds.LEVEL, str(level), words.start, words.end), words.changed(title="")]
    node = Heading(kinds.HEADING, children, words.start, words.end, title=title, level=level)
    node.key = words.shown or None
    return node


def held(blocks: Sequence[Node]) -> list[Node]:
    """The blocks of a cell or a note. The path of its only paragraph is the holder's own."""
    if sum(block.kind is kinds.PROSE for block in blocks) != 1:
        return list(blocks)
    return [block.changed(title="") if block.kind is kinds.PROSE else block for block in blocks]


def marks_of(node: Text) -> list[Mark]:
    """The marks at their offsets in the text as it is shown."""
    if not node.children:
        return []
    words = [found.span() for found in word_pattern(node.shown).finditer(node.shown)] or [(0, 0)]
    before = [0, *accumulate(end - start for start, end in words[:-1])]

    def offset(ink: int, *, opens: bool) -> int:
        index = max((bisect_right if opens else bisect_left)(before, ink) - 1, 0)
        return words[index][0] + ink - before[index]

    pairs = zip(node.extents, node.children, strict=True)
    return [Mark(offset(start, opens=start < end), offset(end, opens=False), mark) for (start, end), mark in pairs]


def spliced(text: str, marks: Sequence[Mark], edits: Sequence[tuple[int, int, str]]) -> tuple[str, list[Mark]]:
    """The text with stretches of it replaced, and the marks over the same words as before."""
    pieces: list[str] = []
    #: From each offset on: where it stands now, and how much of the text after it was kept.
    starts, places = [0], [0]
    lengths: list[int] = []
    for start, end, new in sorted(edits, key=lambda edit: edit[0]):
        if start >= starts[-1] and (new or start < end):
            pieces += text[starts[-1] : start], new
            lengths.append(start - starts[-1])
            places.append(places[-1] + lengths[-1] + len(new))
            starts.append(end)
    lengths.append(len(text))

    def moved(offset: int) -> int:
        index = bisect_right(starts, offset) - 1
        return places[index] + min(offset - starts[index], lengths[index])

    return "".join(pieces) + text[starts[-1] :], [Mark(moved(start), moved(end), node) for start, end, node in marks]


def in_one_form(text: str, marks: Sequence[Mark]) -> list[Mark]:
    """Styles joined where only blanks part them. A line break counts only between words."""
    merged: list[Mark] = []
    latest: dict[int, int] = {}
    previous_break, last = 0, len(text.rstrip())
    for mark in sorted(marks, key=lambda mark: mark.start):
        start, end, node = mark
        if start == end or isinstance(node, Group):
            if node.kind is not kinds.BREAK.kind:
                merged.append(mark)
            elif start < last:
                merged += [mark] * bool(_INK.search(text, previous_break, start))
                previous_break = start
            continue
        index = latest.get(node.digest)
        if index is not None and not _INK.search(text, merged[index].end, start):
            merged[index] = merged[index]._replace(end=max(end, merged[index].end))
        elif _INK.search(text, start, end):
            latest[node.digest] = len(merged)
            merged.append(mark)
    # Notes in one place keep their order. Programs put the other marks before or after them at will.
    return sorted(merged, key=lambda mark: (mark.node.kind.family, _rank(mark)))


def _rank(mark: Mark) -> str:
    unordered = mark.start < mark.end or mark.node.kind in (kinds.BOOKMARK, kinds.COMMENT)
    return wording(mark.node) if unordered else ""


def wording(node: Node) -> str:
    """All that a node says, to sort by where order means nothing."""
    return "\n".join(each.meaning for each in walk(node) if each.kind is not kinds.THREAD)
