"""A Word document and a Markdown one in common terms.

Looks that only one format has are left out, and named. Content that Markdown cannot hold stays, so that it is lost.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from fidelity.domains.word.fields import Instruction
from fidelity.domains.word.markdown import Translator
from fidelity.domains.word.numbering import BULLET, Count, Label, Marker
from fidelity.options import Options
from fidelity.syntax.markdown import kinds as markdown
from fidelity.syntax.marked import Line
from fidelity.syntax.office import PROPERTY
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.equations import outline
from fidelity.syntax.richtext.lines import OBJECTS, heading, held, link, marks_of, paragraph, spliced
from fidelity.syntax.richtext.tables import Cell, Grid, table, without_idle_lines
from fidelity.tree import FILE, NOWHERE, Heading, Mark, Node, Text, Value, walk

_PRESENTATION = frozenset(
    (
        *(kinds.ROLE, kinds.UNDERLINE, kinds.CAPITALS, kinds.HIGHLIGHT, kinds.COLOUR, kinds.SHAPE, kinds.CROP),
        *(kinds.BOOKMARK, kinds.SYMBOL_FONT, kinds.SETTING, kinds.PICTURE, kinds.LINK_TIP, PROPERTY),
        *(kinds.STYLE, kinds.SHADING, kinds.ORIENTATION, kinds.SECTION, markdown.LINK_TITLE),
        *(markdown.LINE_BREAK, markdown.RULE, markdown.ALIGNMENT, markdown.CODE, markdown.ALERT),
    )
)
_RAISED_OR_LOWERED = compiled(r"([⁰¹²³⁴-⁾]++)|[₀-₎]++")
_INVISIBLE = "\u00ad\u200b"
_TYPED_BULLET = compiled(r" ?([-*]) ")
_BULLET_SIGN = "•"
_TYPED_BULLETS = "•·◦▪–-*"
# Pandoc writes these in ASCII, and a model often does. Each has what is made of either form.
_TYPOGRAPHY = (
    (compiled("[“”‘’]"), dict(zip("“”‘’", "\"\"''", strict=True))),
    (compiled("[—–…]"), {"---": "—", "--": "–", "...": "…"}),
)
_BOXES = {"☐": "☐ ", "☒": "☒ ", "☑": "☒ "}


def in_common_terms(seed: Node, candidate: Node, options: Options) -> tuple[Node, Node, Sequence[str]]:
    roots = [_translated(root, options) for root in (seed, candidate)]
    left_out: set[str] = set()
    folds = _folds(roots)
    old, new = (_Converter(other, left_out, folds).root(own) for own, other in (roots, roots[::-1]))
    return old, new, sorted(left_out)


def _folds(roots: Sequence[Node]) -> dict[str, str]:
    """How to even out the sorts of typography of which one side has none at all."""
    texts = ["".join(node.shown for node in walk(root) if isinstance(node, Text)) for root in roots]
    uneven = (folds for signs, folds in _TYPOGRAPHY if sum(bool(signs.search(text)) for text in texts) == 1)
    return {old: new for folds in uneven for old, new in folds.items()}


def _translated(root: Node, options: Options) -> Node:
    translator = Translator(root, options)

    def translated(node: Node) -> Node:
        if any(each.kind.name == FILE for each in node.children):
            return node.changed(children=list(map(translated, node.children)))
        # Only Markdown's nodes have offsets.
        blocks: list[Node] = []
        for is_markdown, run in groupby(node.children, lambda each: each.start != NOWHERE):
            nodes = list(run)
            blocks += translator.blocks(nodes) if is_markdown else nodes
        return node.changed(children=blocks)

    return translated(root)


class _Converter:
    """Rewrites one side. It follows the `other` where a conversion may go either of two ways."""

    def __init__(self, other: Node, left_out: set[str], folds: dict[str, str]) -> None:
        self._left_out = left_out
        self._folds = folds | dict.fromkeys(_INVISIBLE, "")
        self._folded = re.compile("|".join(map(re.escape, self._folds)))
        self._in_cell = False
        self._count = Count()
        self._shift = 0
        texts = [node for node in walk(other) if isinstance(node, Text)]
        self._titles = {text.meaning for text in texts if any(mark.kind is kinds.ROLE for mark in text.children)}
        #: How the other's paragraphs begin, and how they would if their numbers were written out.
        self._openings = {_opening(text.shown) for text in texts}
        self._labels = {_opening(f"{label.text} {text.shown}") for text in texts if (label := _label(text))}
        self._top_level = min((node.level for node in other.children if isinstance(node, Heading)), default=1)

    def root(self, root: Node) -> Node:
        headings = [node for node in root.children if isinstance(node, Heading)]
        levels = [node.level for node in headings if node.children[1].meaning not in self._titles]
        # With the title as the first heading, the others are often one level down.
        if len(levels) < len(headings) and min(levels, default=0) == self._top_level + 1:
            self._shift = 1
        return root.changed(children=self._blocks(root.children))

    def _blocks(self, nodes: Sequence[Node], *, plain: bool = False) -> list[Node]:
        blocks: list[Node] = []
        levels: list[int] = []
        for node in nodes:
            if isinstance(node, Heading) and isinstance(words := node.children[1], Text):
                found = self._paragraph(words, None, plain=True)
                if words.meaning not in self._titles and found and isinstance(found[0], Text):
                    found[0] = heading(found[0], node.level - self._shift)
                blocks += found
                levels.clear()
            elif node.kind is kinds.PROSE and isinstance(node, Text):
                styled = any(mark.kind is kinds.ROLE or mark is kinds.CODE for mark in node.children)
                blocks += self._paragraph(node, levels, plain=plain or styled)
            elif node.kind not in (kinds.NUMBERING, kinds.REPEATED_CAPTION):
                blocks += self._other(node)
        return blocks

    def _blocks_in(self, nodes: Sequence[Node], *, cell: bool, plain: bool = False) -> list[Node]:
        outer, self._in_cell = self._in_cell, cell
        blocks = self._blocks(nodes, plain=plain)
        self._in_cell = outer
        return blocks

    def _other(self, node: Node) -> list[Node]:
        kind = node.kind
        if kind in _PRESENTATION:
            self._left_out.add(kind.name)
            return []
        if isinstance(node, Grid):
            return self._table(node)
        if kind is kinds.EQUATION:
            self._left_out.add("layout of equations")
            return [node.changed(meaning=outline(node.shown))]
        if kind is kinds.TEXT_BOX:
            return self._blocks([each.changed(title=None) for each in node.children])
        if kind is kinds.IMAGE:
            kept = (field for field in node.children if self._is_content(field, "", plain=False))
            fields = [each for field in kept for each in self._other(field)]
            return [node.changed(children=[Value(kinds.IMAGE, "image"), *fields])]
        if kind is kinds.ENDNOTE or kind is kinds.FOOTNOTE:
            return [node.changed(kind=kinds.FOOTNOTE, children=held(self._blocks_in(node.children, cell=False)))]
        if kind is kinds.HEADER or kind is kinds.FOOTER:
            return [node.changed(children=held(self._blocks(node.children)))]
        if kind.name == FILE:
            return [self.root(node)]
        return [node]

    def _paragraph(self, node: Text, levels: list[int] | None, *, plain: bool) -> list[Node]:
        """`levels` are those of the list items above it, or None in a heading. `plain` leaves out emphasis."""
        text = node.shown
        marks: list[Mark] = []
        edits = [(*found.span(), self._folds[found[0]]) for found in self._folded.finditer(text)]
        if any(new for _, _, new in edits):
            self._left_out.add("typography")
        if self._in_cell:
            lines = [0, *(end for _, end, mark in marks_of(node) if mark.kind is markdown.LINE_BREAK)]
            edits += [(*found.span(1), _BULLET_SIGN) for at in lines if (found := _TYPED_BULLET.match(text, at))]
        before: list[Node] = []
        after: list[Node] = []
        for start, end, mark in marks_of(node):
            if isinstance(mark, Marker):
                written, label = self._marker(mark.item, text, levels)
                edits.insert(0, (0, 0, written))
                if label:
                    marks.append(Mark(0, 0, Marker(label)))
                    before += self._count.jump(label)
            elif mark.kind in OBJECTS and mark.kind is not kinds.EQUATION:
                after += self._other(mark)
            elif self._is_content(mark, text[start:end], plain=plain):
                marks += [Mark(start, start if mark.kind is kinds.FIELD else end, each) for each in self._other(mark)]
            if isinstance(mark, Instruction) and start < end:
                edits.append((start, end, mark.result))
        if levels and not _label(node):
            levels.clear()
        text, marks = _with_positions(*spliced(text, marks, edits))
        label = _label(node)
        title = f"item {label.text}" if label and label.text else None
        return before + paragraph(text, marks, title, (node.start, node.end)) + after

    def _marker(self, label: Label, text: str, levels: list[int] | None) -> tuple[str, Label | None]:
        """What to write before the words, and the label as Markdown can have it."""
        # A cell of Markdown's holds no list, so there its signs are written out.
        if self._in_cell:
            return _BOXES.get(label.form) or f"{label.text or _BULLET_SIGN} ", None
        if levels is None or (label.text and _opening(f"{label.text} {text}") in self._openings):
            return f"{label.text} " if label.text else "", None
        for sign in _TYPED_BULLETS if label.form == BULLET and _opening(text) not in self._openings else ():
            if _opening(f"{sign} {text}") in self._openings:
                return f"{sign} ", None
        if _opening(text) in self._labels and label.number is None:
            return "", None
        while levels and levels[-1] >= label.level:
            levels.pop()
        levels.append(label.level)
        if label.form not in (BULLET, "1.", *_BOXES):
            self._left_out.add("form of list numbers")
        form = BULLET if label.number is None else "1."
        return _BOXES.get(label.form, ""), Label(label.text, form, len(levels) - 1, label.number)

    def _is_content(self, mark: Node, words: str, *, plain: bool) -> bool:
        if mark.kind.family == markdown.EMPHASIS.family:
            return not plain and not mark.shown.startswith("not ")
        if mark.kind is not kinds.LINK:
            return True
        if mark.meaning.startswith("#"):
            self._left_out.add("link within the document")
            return False
        # Markdown makes a link of any bare address.
        return all(
            mark.meaning != each.meaning for scheme in ("", "http://", "mailto:") for each in link(scheme + words)
        )

    def _table(self, node: Grid) -> list[Node]:
        """Markdown's tables must have a header, so a converter may add an empty one, or set the first row in bold."""
        filled = [row for row in node.layout if any(cell.blocks for cell in row.cells)]
        rows = [
            row._replace(cells=[self._cell(cell, plain=not index) for cell in row.cells])
            for index, row in enumerate(filled)
        ]
        rows = [row for row in rows if any(cell.blocks for cell in row.cells)]
        lines = [row._replace(cells=[cell for cell in row.cells if _shows(cell)]) for row in rows]
        return [table(without_idle_lines(lines), node.options, (node.start, node.end))] if rows else []

    def _cell(self, cell: Cell, *, plain: bool) -> Cell:
        """One paragraph, since a cell of Markdown's can have no more."""
        line = Line()
        texts: list[Node] = []
        others: list[Node] = []
        for block in self._blocks_in(cell.blocks, plain=plain, cell=True):
            words = block.children[1] if isinstance(block, Heading) else block
            if words.kind is kinds.PROSE and isinstance(words, Text):
                line.extend(f"{words.shown} ", marks_of(words))
                texts.append(words)
            else:
                others.append(block)
        joined = paragraph(line.text, line.marks, extent=(texts[0].start, texts[-1].end)) if texts else []
        return cell._replace(blocks=joined + others, notes=[each for note in cell.notes for each in self._other(note)])


def _shows(cell: Cell) -> bool:
    return bool(cell.blocks) or cell.continued or cell.width > 1


def _label(text: Node) -> Label | None:
    return next((mark.item for mark in text.children if isinstance(mark, Marker)), None)


def _opening(text: str) -> tuple[str, ...]:
    return tuple(text.split(maxsplit=4)[:4])


def _with_positions(text: str, marks: list[Mark]) -> tuple[str, list[Mark]]:
    """`m²` as `m2` with a superscript."""
    for found in _RAISED_OR_LOWERED.finditer(text):
        marks.append(Mark(*found.span(), kinds.SUPERSCRIPT if found[1] else kinds.SUBSCRIPT))
    return _RAISED_OR_LOWERED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text), marks
