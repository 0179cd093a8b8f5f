"""A run of text, with its inline elements as marks."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from fidelity.syntax.html import kinds
from fidelity.syntax.html.attributes import attribute_nodes
from fidelity.syntax.html.elements import BLANKS, COMMENT, TEXT, Element
from fidelity.syntax.html.layout import BEFORE, BOXES
from fidelity.syntax.marked import Line
from fidelity.tree import Group, Node, Value


def no_space(side: str) -> Node:
    return Value(kinds.SPACING, "no space", name=f"space {side}")


class Run(Line):
    """`read` gives the node of an element that has no words."""

    def __init__(self, children: Sequence[Element], read: Callable[[Element], Node]) -> None:
        super().__init__()
        self._read = read
        self._link_end = -1
        self._add_all(children)

    def _add_all(self, children: Sequence[Element], edges: tuple[bool, bool] = (False, False)) -> None:
        """`edges`: whether they hold the first words of a link, and its last.

        An image there would have the same offset just outside the link, so it has to say that it is inside.
        """
        first = last = None
        if any(edges):
            worded = [child for child in children if child.has_words]
            first, last = worded[0], worded[-1]
        edge = "start" if edges[0] else None
        for child in children:
            if child.name == TEXT:
                self.write(child.text)
            elif child.has_words:
                self._add_worded(child, (edges[0] and child is first, edges[1] and child is last))
            else:
                self._insert(child, edge)
            if child.has_words:
                edge = "end" if edges[1] and child is last else None

    def _add_worded(self, element: Element, edges: tuple[bool, bool]) -> None:
        children = attribute_nodes(element)
        is_link = element.name == "a" and "href" in element.attributes
        # The links of a menu often touch, but are no one word.
        if is_link and self._link_end == self.length and _touches(self._pieces[-1], element):
            self.write(" ")
            children.append(no_space(BEFORE))
        start = self.length
        self._add_all(element.children, (True, True) if is_link else edges)
        self.mark(start, Group(kinds.of_mark(element.name), children, element.start, element.end))
        if is_link:
            self._link_end = self.length

    def _insert(self, element: Element, edge: str | None) -> None:
        node = self._read(element)
        if edge and element.name not in (COMMENT, "br", "wbr"):
            node = node.changed(children=[*node.children, Value(kinds.PLACE, f"at the {edge} of a link")])
        self.put(node)
        if _parts_words(element):
            self.write(" ")


def _touches(before: str, element: Element) -> bool:
    while element.children:
        element = element.children[0]
    return before[-1] not in BLANKS and element.name == TEXT and element.text[:1] not in BLANKS


def _parts_words(element: Element) -> bool:
    """Whether an element with no words is a line break or holds a space."""
    if element.name in (TEXT, "br"):
        return True
    return element.name not in BOXES and any(map(_parts_words, element.children))
