"""How elements fall into lines with a browser's default styles, which says where white space is rendered.

https://html.spec.whatwg.org/multipage/rendering.html
"""

from __future__ import annotations

import re

from fidelity.syntax.html.elements import BLANKS, BLOCKS, COMMENT, TEXT, Element
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set

BEFORE, AFTER = "before", "after"

_FIELDS = word_set("input select textarea button")
#: Each is one box in a line, whatever it holds.
BOXES = _FIELDS | word_set("img svg math video audio canvas iframe embed object meter progress marquee applet")
# These take no room, but are no part of a sentence either.
_ASIDES = word_set(
    "script style link meta base title template noscript noframes noembed datalist area param source track html body"
)
_IN_SVG_TEXT = word_set("tspan textpath a")
_KEEPS_SPACE = compiled(r"white-space(?:-collapse)?+\s*+:\s*+(?:pre|break-spaces)", re.IGNORECASE)


def is_block(element: Element) -> bool:
    if element.foreign:
        return element.name != element.foreign and element.name not in _IN_SVG_TEXT
    return element.name in BLOCKS


def keeps_space(element: Element) -> bool:
    """Whether its own style asks for that."""
    return "style" in element.attributes and _KEEPS_SPACE.search(element.get("style")) is not None


def lay_out(body: Element) -> None:
    """Set on each element what the words of its line cannot say.

    has_words: it has text that is part of the line around it.
    splits: it parts the text before it from that after: a block, a field, a script, or what holds one.
    touches: the sides on which no white space lies between it and its neighbour.
    """
    _Line().lay_out(body)


class _Line:
    def __init__(self) -> None:
        #: The last text or box, unless white space or a break came after it.
        self._last: Element | None = None
        #: The element that splits the text, if one has ended since.
        self._passed: Element | None = None

    def lay_out(self, parent: Element) -> None:
        for child in parent.children:
            name = child.name
            if name == TEXT:
                self._text(child)
            elif name[0] == "#":
                child.splits = name != COMMENT
            elif is_block(child) or name == "br":
                self._last = None
                self.lay_out(child)
                self._last = None
                child.splits = name != "br"
            elif name in _ASIDES or (name == "input" and child.get("type").lower() == "hidden"):
                _Line().lay_out(child)
                child.splits, child.has_words, self._passed = True, False, child
            elif name in BOXES:
                if self._last:
                    child.touches = (BEFORE,)
                if child.children:
                    _Line().lay_out(child)
                child.splits, child.has_words, self._last = name in _FIELDS, False, child
            else:
                self._inline(child)
            parent.has_words |= child.has_words
            parent.splits |= child.splits

    def _inline(self, element: Element) -> None:
        touched = self._last is not None and self._last.name == TEXT and _begins_with_word(element)
        self.lay_out(element)
        if element.splits or element.name == "label" or keeps_space(element):
            element.splits, self._passed = True, element
            if touched:
                element.touches = (BEFORE,)

    def _text(self, element: Element) -> None:
        text, last = element.text, self._last
        if not text:
            return
        if last and text[0] not in BLANKS:
            if last.name != TEXT:
                last.touches += (AFTER,)
            elif self._passed:
                self._passed.touches += (AFTER,)
        element.has_words = bool(text.strip(BLANKS))
        self._last = None if text[-1] in BLANKS else element
        self._passed = None


def _begins_with_word(element: Element) -> bool:
    while element.children and not (is_block(element) or element.name in BOXES or element.name in _ASIDES):
        element = element.children[0]
    return element.name == TEXT and element.text[:1] not in BLANKS
