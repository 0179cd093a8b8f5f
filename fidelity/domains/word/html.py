"""The HTML that stands in Markdown for what it has no syntax for, read to the nodes of a Word document."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from lxml import etree

from fidelity.domains.word.numbering import BULLET, Label, Marker
from fidelity.domains.word.styles import integer
from fidelity.options import Options
from fidelity.syntax.markdown.kinds import COMMENT
from fidelity.syntax.marked import Line
from fidelity.syntax.office import Element
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import heading, link, paragraph
from fidelity.syntax.richtext.tables import Cell, Row, table
from fidelity.tree import Group, Mark, Node, Text, Value

STYLES: Mapping[str, Node] = {
    **dict.fromkeys(("b", "strong"), kinds.BOLD),
    **dict.fromkeys(("i", "em"), kinds.ITALIC),
    **dict.fromkeys(("s", "del", "strike"), kinds.STRUCK),
    "sup": kinds.SUPERSCRIPT,
    "sub": kinds.SUBSCRIPT,
}

# The most columns that Word allows. No span reaches further.
WIDEST = 63
_BLOCKS = compiled(r"p|div|h[1-6r]|[uod]l|li|d[dt]|blockquote|pre|section|figure|(?:fig)?caption|details|summary")


def image(alt: str, address: str) -> Group:
    notes = [Text(kinds.ALT_TEXT, alt)] if alt.strip() else []
    return Group(kinds.IMAGE, [Value(kinds.PICTURE, address), *notes])


def linked(node: Node, styles: Sequence[Node]) -> Node:
    """An image holds the link that it stands in."""
    return node.changed(children=[*node.children, *(each for each in styles if each.kind is kinds.LINK)])


def list_marker(depth: int, number: int | None) -> Mark:
    label = Label("", BULLET, depth) if number is None else Label(f"{number}.", "1.", depth, number)
    return Mark(0, 0, Marker(label))


def parse(html: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_pis=True)
    with suppress(etree.LxmlError):
        root = etree.fromstring(f"<body>{html}".encode(errors="replace"), parser)
        if not any(error.level_name == "FATAL" for error in parser.error_log):
            return root
    # Nested too deeply to be read, so its tags are words like the rest.
    root = etree.Element("p")
    root.text = "".join(filter(str.isprintable, html))
    return root


def read_html(html: str, options: Options, extent: tuple[int, int]) -> list[Node]:
    root = parse(html)
    # Pandoc puts the footnotes of a table in a list below it.
    notes = {f"#{each.get('id')}": each for each in root.iter("li") if each.get("role") == "doc-endnote"}
    used = {each.get("href") for each in root.iter("a")}
    for name, note in notes.items():
        if name in used and (parent := note.getparent()) is not None:
            parent.remove(note)
    return _Reader(options, extent, notes).read(root)


class _Reader:
    def __init__(self, options: Options, extent: tuple[int, int], notes: dict[str, Element]) -> None:
        self._options = options
        self._extent = extent
        self._notes = notes
        self._blocks: list[Node] = []
        self._line = Line()
        self._marker: list[Mark] = []
        self._numbers: list[int | None] = []

    def read(self, element: Element) -> list[Node]:
        self._content(element, ())
        self._end_paragraph()
        return self._blocks

    def _inner(self, element: Element) -> list[Node]:
        return _Reader(self._options, self._extent, self._notes).read(element)

    def _end_paragraph(self, level: int = 0) -> None:
        line, self._line = self._line, Line()
        if line.text.strip() or line.marks:
            blocks = paragraph(line.text, self._marker + line.marks, extent=self._extent)
            if level and line.text.strip():
                blocks[0] = heading(blocks[0], level)
            self._blocks += blocks
            self._marker = []

    def _content(self, element: Element, styles: Sequence[Node]) -> None:
        self._line.write(element.text or "", styles)
        for each in element:
            self._element(each, styles)
            self._line.write(each.tail or "", styles)

    def _element(self, element: Element, styles: Sequence[Node]) -> None:
        tag, address = element.tag, element.get("href", "")
        if not isinstance(tag, str):
            if (element.text or "").strip():
                self._line.put(Text(COMMENT, element.text or ""))
        elif tag == "table":
            self._end_paragraph()
            self._blocks += [block for each in element.iterchildren("caption") for block in self._inner(each)]
            self._blocks.append(table(list(self._rows(element)), self._options, self._extent))
        elif tag == "img":
            alt = f"{element.get('title', '')} {element.get('alt', '')}"
            self._line.put(linked(image(alt, element.get("src", "")), styles))
        elif element.get("src"):
            self._line.put(Value(kinds.UNKNOWN, f"{tag} {element.get('src')}"))
            self._content(element, styles)
        elif tag == "br":
            self._line.write(" ")
        elif address in self._notes:
            self._line.put(Group(kinds.FOOTNOTE, self._inner(self._notes.pop(address))))
        elif _BLOCKS.fullmatch(tag):
            self._block(element, tag, styles)
        elif element.get("role") != "doc-backlink":
            inner = [*styles, *link(address), *filter(None, [STYLES.get(tag)])]
            self._content(element, list({each.kind: each for each in inner}.values()))

    def _block(self, element: Element, tag: str, styles: Sequence[Node]) -> None:
        self._end_paragraph()
        numbers = self._numbers
        if is_list := tag in ("ul", "ol"):
            numbers.append(integer(element.get("start", ""), 1) if tag == "ol" else None)
        elif tag == "li" and numbers:
            self._marker = [list_marker(len(numbers) - 1, numbers[-1])]
            numbers[-1] = None if numbers[-1] is None else numbers[-1] + 1
        self._content(element, styles)
        self._end_paragraph(integer(tag[1:]) if tag[0] == "h" else 0)
        if is_list:
            numbers.pop()

    def _rows(self, element: Element) -> Iterator[Row]:
        #: For each column, the width of the cell that reaches down from above, and the last row that it covers.
        above: dict[int, tuple[int, int]] = {}
        rows = [row for each in element for row in ([each] if each.tag == "tr" else each.iterchildren("tr"))]
        # Spans may not make a large table of a few bytes.
        spare = WIDEST + 10 * sum(map(len, rows))
        for index, row in enumerate(rows):
            cells: list[Cell] = []
            column = 0
            for each in [*row.iterchildren("td", "th"), None]:
                while column in above and above[column][1] >= index and (spare := spare - 1) > 0:
                    cells.append(Cell(column, (), above[column][0], continued=True))
                    column += above[column][0]
                if each is not None:
                    width = max(min(integer(each.get("colspan", ""), 1), WIDEST - column), 1)
                    if column < WIDEST:
                        above[column] = width, index + integer(each.get("rowspan", ""), 1) - 1
                    cells.append(Cell(column, self._inner(each), width))
                    column += width
            yield Row(cells)
