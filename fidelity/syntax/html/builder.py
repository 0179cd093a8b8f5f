"""From elements to nodes. Blocks are groups, and a run of text is one node with its inline elements as marks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from fidelity.syntax.figures import NUMBER, figure
from fidelity.syntax.html import kinds
from fidelity.syntax.html.attributes import attribute_nodes
from fidelity.syntax.html.elements import BLANKS, COMMENT, DOCTYPE, HEADINGS, PREFORMATTED, TEXT, Element, Page
from fidelity.syntax.html.embedded import read_code
from fidelity.syntax.html.inline import Run, no_space
from fidelity.syntax.html.layout import keeps_space, lay_out
from fidelity.syntax.html.links import check_links
from fidelity.syntax.html.naming import title_of, words_in
from fidelity.syntax.html.parser import parse_page
from fidelity.syntax.html.tables import read_table
from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import PARAGRAPH
from fidelity.syntax.tokens import word_set
from fidelity.tree import Group, Heading, Mark, Node, Source, Text, Value, Verbatim

_CODE = word_set("script style")
_RECORDS = HEADINGS | _CODE | word_set("p li dt dd pre option")
_LONGEST_RECORD = 3000
# A server-side include, or a conditional comment.
_DIRECTIVE = compiled(r"#[a-z]++\s|\[if\s")


def read_html(source: Source, *, is_xml: bool = False) -> Group:
    page = parse_page(source, is_xml=is_xml)
    check_links(source, page)
    return Builder(source, page).build()


class Builder:
    def __init__(self, source: Source, page: Page) -> None:
        self._source = source
        self._page = page
        self._has_tolerance = bool(source.options.tolerance or source.options.relative_tolerance)

    def build(self) -> Group:
        """The head and the body's blocks are siblings, so that a fragment is a part of a page."""
        html, body, _ = self._page
        lay_out(body)
        content = self._preformatted(body) if keeps_space(body) else self.flow(body.children)
        children = [*attribute_nodes(html, "html > "), *attribute_nodes(body, "body > "), *content]
        return Group(kinds.PAGE, children, 0, len(self._source.text))

    def flow(self, children: Sequence[Element]) -> list[Node]:
        """Blocks, and the runs of text between them."""
        nodes: list[Node] = []
        texts: list[Node] = []
        run: list[Element] = []
        for child in (*children, None):
            if child and not child.splits:
                if run or child.has_words:
                    run.append(child)
                elif child.name != TEXT:
                    nodes.append(self._node(child))
                continue
            if run:
                # An image or a comment after the last word is no part of the sentence.
                trailing = []
                while not run[-1].has_words:
                    trailing.append(run.pop())
                texts.append(self._text(run))
                nodes += [texts[-1], *(self._node(each) for each in reversed(trailing) if each.name != TEXT)]
                run = []
            if child and (child.name != "head" or child.attributes or _has_content(child)):
                nodes.append(self._node(child))
        if len(texts) == 1 and children is not self._page.body.children:
            texts[0].title = ""
        return nodes

    def cell(self, element: Element, name: str | None) -> Node:
        content = self._content(element)
        if self._has_tolerance and len(content) == 1:
            text = content[0]
            if text.kind is kinds.TEXT and not text.children and NUMBER.fullmatch(text.shown):
                content = [figure(kinds.FIGURE, text.shown, text.start, text.end, self._source.options)]
        children = [*attribute_nodes(element), *content] if element.attributes else content
        title = None if name else ""
        return Group(kinds.of_element(element.name), children, element.start, element.end, name, title=title)

    def record(self, element: Element, read: Callable[[Element], Node], context: Hashable = None) -> Node:
        """`read(element)`, unless its text was read before. A long one may hold many others, and is not looked up."""
        start, end = element.start, element.end
        if self._page.context is None or (end - start > _LONGEST_RECORD and element.name not in _CODE):
            return read(element)
        return self._source.record(start, end, lambda _, __: read(element), (self._page.context, context))

    def _node(self, element: Element) -> Node:
        name = element.name
        if name[0] == "#":
            return _leaf(element)
        if name in _RECORDS and not (
            element.foreign or element.touches or any(each.splits for each in element.children)
        ):
            return self.record(element, self._element)
        return self._element(element)

    def _element(self, element: Element) -> Node:
        name = element.name
        if not element.foreign and not keeps_space(element):
            if name == "p" and element.has_words and not any(child.splits for child in element.children):
                return self._paragraph(element)
            if name == "table":
                return read_table(element, self)
        return _group(element, self._content(element))

    def _content(self, element: Element) -> list[Node]:
        name = element.name
        if not element.children:
            return []
        if name in _CODE and all(child.name == TEXT for child in element.children):
            return read_code(self._source, element)
        if name in PREFORMATTED or keeps_space(element):
            return self._preformatted(element)
        content = self.flow(element.children)
        if name == "option":
            return [node.changed(kind=kinds.ENTRY) if node.kind is kinds.TEXT else node for node in content]
        return content

    def _preformatted(self, parent: Element) -> list[Node]:
        """Text with all its white space. Such text can bear no marks, so the elements within it are groups."""
        nodes: list[Node] = []
        run: list[Element] = []
        for child in (*parent.children, None):
            if child and child.name == TEXT:
                run.append(child)
                continue
            if text := "".join(each.text for each in run):
                nodes.append(Verbatim(kinds.PREFORMATTED, text, run[0].start, run[-1].end))
            run = []
            if child:
                nodes.append(_leaf(child) if child.name[0] == "#" else _group(child, self._preformatted(child)))
        if len(nodes) == 1 and nodes[0].kind is kinds.PREFORMATTED:
            nodes[0].title = ""
        return nodes

    def _paragraph(self, element: Element) -> Node:
        """Its attributes are marks at its start, so that any paragraph can be split or joined."""
        marks = [
            Mark(0, 0, node.changed(kind=kinds.of_paragraph_attribute(node.name, node.kind.importance)))
            for node in sorted(attribute_nodes(element), key=lambda node: node.name or "")
        ]
        run = Run(element.children, self._node)
        return Text(
            PARAGRAPH, run.text, element.start, element.end, marks=marks + run.marks, title=title_of(element)[0]
        )

    def _text(self, elements: Sequence[Element]) -> Node:
        run = Run(elements, self._node)
        first, last = elements[0], elements[-1]
        start = first.start + len(first.text) - len(first.text.lstrip(BLANKS))
        end = last.end - len(last.text) + len(last.text.rstrip(BLANKS))
        return Text(kinds.TEXT, run.text, start, max(start, end), marks=run.marks)


def _leaf(element: Element) -> Node:
    if element.name == COMMENT:
        kind = kinds.DIRECTIVE if _DIRECTIVE.match(element.text) else kinds.COMMENT
        return Text(kind, element.text, element.start, element.end)
    if element.name == DOCTYPE:
        return Value(kinds.DOCTYPE, element.text, element.start, element.end)
    assert element.raw
    return element.raw


def _group(element: Element, content: list[Node]) -> Node:
    name, start, end = element.name, element.start, element.end
    children = [*attribute_nodes(element), *content] if element.attributes else content
    if element.touches:
        children = [*children, *map(no_space, element.touches)]
    if name in HEADINGS and not element.foreign:
        level = Value(kinds.LEVEL, name, start, start + len("<h1"))
        return Heading(
            kinds.HEADING, [level, *children], start, end, title=words_in(element) or name, level=int(name[1])
        )
    title, key = title_of(element)
    return Group(kinds.of_element(name), children, start, end, key=key, title=title)


def _has_content(element: Element) -> bool:
    return any(child.name != TEXT or child.has_words for child in element.children)
