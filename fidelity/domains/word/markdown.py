"""A Markdown tree in the shape of a Word document's: lists and quotes flat, and footnotes at their marks."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

from fidelity.domains.word.html import STYLES, image, linked, list_marker, parse, read_html
from fidelity.options import Options
from fidelity.syntax.markdown import kinds as markdown
from fidelity.syntax.markdown import read_markdown
from fidelity.syntax.office import PROPERTY
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import heading, link, marks_of, paragraph, spliced
from fidelity.syntax.richtext.tables import Cell, Row, table
from fidelity.tree import Group, Heading, Mark, Node, Reference, Source, Table, Text, Value, walk

_TAG = compiled(r"<(/?)([a-z0-9]++)")
_LAYOUT = compiled(r"a|u|ins|mark|span|font|small|big|code|kbd|tt|abbr|p|div|center|w?br|[uo]l|li")
_HIDING = compiled(r"\shidden\b|display: *+none")
_BOXES = {"[ ]": "☐ ", "[x]": "☒ "}
_HTML = (markdown.HTML, markdown.PREFORMATTED)
_TITLES = ("title", "subtitle", "author", "date", "abstract")
_PROPERTIES = ("lang", "keywords", "subject", "description", "category")


class Translator:
    def __init__(self, root: Node, options: Options) -> None:
        self._options = options
        self._depth = 0
        self._footnotes = {node.label: node for node in walk(root) if node.kind is markdown.FOOTNOTE}
        self._marked = {node.target for node in walk(root) if isinstance(node, Reference)}
        self._numbers: dict[Hashable, int] = {}

    def blocks(self, nodes: Sequence[Node]) -> list[Node]:
        blocks: list[Node] = []
        for is_html, group in groupby(nodes, lambda node: node.kind in _HTML):
            run = list(group)
            if is_html:
                # A blank line ends a block of HTML, even within a table.
                html = "\n".join(node.shown for node in run)
                blocks += read_html(html, self._options, (run[0].start, run[-1].end))
            else:
                blocks += [block for node in run for block in self._block(node)]
        return blocks

    def _block(self, node: Node) -> list[Node]:
        extent = node.start, node.end
        if node.kind in (markdown.PROSE, markdown.DIVISION) and isinstance(node, Text):
            return self._paragraph(node)
        if isinstance(node, Heading) and isinstance(words := node.children[1], Text):
            blocks = self._paragraph(words)
            if blocks and blocks[0].shown:
                blocks[0] = heading(blocks[0], node.level)
            return blocks
        if isinstance(node, Table):
            return [self._table(node)]
        match node.kind:
            case markdown.LIST:
                return self._list(node)
            case markdown.QUOTE:
                return self.blocks(node.children)
            case markdown.CODE_BLOCK:
                code = (each for each in node.children if each.kind is markdown.CODE)
                return [block for each in code for block in paragraph(each.shown, (), extent=extent)]
            case markdown.MATHS:
                return [Value(kinds.EQUATION, node.shown, *extent)]
            case markdown.FRONT_MATTER:
                return self.blocks(list(_front_matter(node, self._options)))
            case markdown.FOOTNOTE if node.label in self._marked:
                return []
            case markdown.COMMENT if not node.shown:
                return []  # pandoc's way to end a list
        return [node]

    def _list(self, node: Node) -> list[Node]:
        first = next((int(each.shown) for each in node.children if each.kind is markdown.FIRST_NUMBER), None)
        blocks: list[Node] = []
        for index, item in enumerate(each for each in node.children if each.kind is markdown.ITEM):
            marker = list_marker(self._depth, None if first is None else first + index)
            box = "".join(_BOXES[each.shown] for each in item.children if each.kind is markdown.CHECKBOX)
            self._depth += 1
            content = self.blocks([each for each in item.children if each.kind is not markdown.CHECKBOX])
            self._depth -= 1
            opening = content[0] if content else None
            if not isinstance(opening, Text) or any(mark.kind is kinds.MARKER for mark in opening.children):
                blocks += paragraph(box, [marker], extent=(item.start, item.end)) + content
            else:
                text, marks = spliced(opening.shown, marks_of(opening), [(0, 0, box)])
                blocks += paragraph(text, [marker, *marks], extent=(opening.start, opening.end)) + content[1:]
        return blocks

    def _table(self, node: Table) -> Node:
        places = {column.name: index for index, column in enumerate(node.columns)}
        headers = [(index, each) for index, column in enumerate(node.columns) for each in column.children]
        extent = (headers[0][1].start, headers[-1][1].end) if headers else (node.start, node.start)
        rows = [Row([Cell(index, self._cell([each])) for index, each in headers], extent=extent)]
        for row in node.rows:
            cells = [
                Cell(places.setdefault(name, len(places)), self._cell(list(parts), row.shift))
                for name, parts in groupby(row.children, lambda each: each.name)
            ]
            rows.append(Row(cells, extent=(row.start, row.end)))
        return table(rows, self._options, (node.start, node.end))

    def _cell(self, parts: Sequence[Node], shift: int = 0) -> list[Node]:
        content, *styles = parts
        extent = content.start + shift, content.end + shift
        if isinstance(content, Text):
            return self._paragraph(content.changed(start=extent[0], end=extent[1]))
        marks = [Mark(0, len(content.shown), Value(each.kind, each.shown)) for each in styles]
        return paragraph(content.shown, marks, extent=extent)

    def _paragraph(self, node: Text) -> list[Node]:
        text = node.shown
        marks: list[Mark] = []
        cuts: list[tuple[int, int, str]] = []
        opened: dict[str, list[tuple[int, Sequence[Node]]]] = {}
        number: int | None = None
        written = marks_of(node)
        titles = {(start, end): mark.shown for start, end, mark in written if mark.kind is markdown.LINK_TITLE}
        for start, end, mark in written:
            if mark.kind in (markdown.IMAGE, markdown.MATHS):
                alt = f"{titles.get((start, end), '')} {text[start:end]}"
                found = image(alt, mark.shown) if mark.kind is markdown.IMAGE else Value(kinds.EQUATION, mark.shown)
                marks.append(Mark(start, start, found))
                cuts.append((start, end, ""))
            elif mark.kind is markdown.LINK:
                marks += [Mark(start, end, each) for each in link(mark.meaning)]
            elif isinstance(mark, Reference):
                marks += [Mark(start, end, each) for each in self._footnote(mark)]
            elif mark.kind.family == markdown.TAG.family and (tag := _TAG.match(mark.shown)):
                closing, name = tag.groups()
                if name == "img":
                    images = read_html(mark.shown, self._options, (node.start, node.end))
                    marks += [Mark(start, start, each) for each in images]
                elif name not in STYLES and not _LAYOUT.fullmatch(name):
                    marks.append(Mark(start, end, mark))
                elif name in ("ul", "ol"):
                    number = 0 if name == "ol" and not closing else None
                elif name == "li" and not closing:
                    number = None if number is None else number + 1
                    cuts.append((start, start, f" {number}. " if number else " • "))
                elif not closing:
                    opened.setdefault(name, []).append((start, _styles_of(name, mark.shown)))
                elif opened.get(name):
                    first, styles = opened[name].pop()
                    marks += [Mark(first, end, each) for each in styles]
            else:
                marks.append(Mark(start, end, mark))
        text, marks = spliced(text, marks, cuts)
        return paragraph(text, _with_images_linked(marks), extent=(node.start, node.end))

    def _footnote(self, mark: Reference) -> Iterator[Node]:
        if mark.target in self._numbers:
            yield Value(kinds.REPEATED_NOTE, f"footnote {self._numbers[mark.target]}")
        elif note := self._footnotes.get(mark.target):
            self._numbers[mark.target] = len(self._numbers) + 1
            depth, self._depth = self._depth, 0
            blocks = self.blocks(note.children)
            self._depth = depth
            yield Group(kinds.FOOTNOTE, blocks, note.start, note.end, title=note.title)


def _with_images_linked(marks: list[Mark]) -> list[Mark]:
    """A link with no words of its own is that of the image in its place."""
    places = {start for start, _, node in marks if node.kind is kinds.IMAGE}
    links = {start: node for start, end, node in marks if node.kind is kinds.LINK and start == end and start in places}
    return [
        Mark(start, end, linked(node, [links[start]]) if node.kind is kinds.IMAGE and start in links else node)
        for start, end, node in marks
        if not (start == end and node is links.get(start))
    ]


def _styles_of(name: str, tag: str) -> Sequence[Node]:
    if name == "a":
        return [node for each in parse(tag).iter("a") for node in link(each.get("href", ""))]
    if _HIDING.search(tag):
        return [kinds.NOT_SHOWN]
    return [STYLES[name]] if name in STYLES else ()


def _front_matter(node: Node, options: Options) -> Iterator[Node]:
    """Pandoc moves a document's title and the lines below it there."""
    fields = list(_fields(node))
    for name, field in sorted(fields, key=lambda each: _TITLES.index(each[0]) if each[0] in _TITLES else len(_TITLES)):
        extent = field.start, field.end
        if name in _TITLES:
            blocks = read_markdown(Source(None, field.meaning, options)).children
            if all(block.kind is markdown.PROSE for block in blocks):
                yield from (block.changed(start=extent[0], end=extent[1]) for block in blocks)
            else:
                yield Text(kinds.PROSE, field.meaning, *extent)
        else:
            yield Text(PROPERTY if name in _PROPERTIES else kinds.VARIABLE, field.meaning, *extent, name)


def _fields(node: Node, name: str = "") -> Iterator[tuple[str, Node]]:
    """Each value with the outermost name above it."""
    for each in node.children:
        if isinstance(each, Group):
            yield from _fields(each, name or each.name or "")
        elif name or each.name:
            yield name or each.name or "", each
