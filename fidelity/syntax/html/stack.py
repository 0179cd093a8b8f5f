"""The open elements, and a browser's repairs of tags that overlap or stand where none may.

https://html.spec.whatwg.org/multipage/parsing.html#the-stack-of-open-elements
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile

from fidelity.syntax.html.elements import BLOCKS, CELLS, SECTIONS, TABLE_PARTS, TEXT, Element
from fidelity.syntax.tokens import word_set
from fidelity.tree import SYNTAX, Source

FORMATTING = word_set("a b big code em font i nobr s small strike strong tt u")
#: What holds only rows or cells. Anything else is put before the table.
TABLE_FRAME = SECTIONS | word_set("table tr")
#: The elements of SVG and MathML that may hold HTML.
HOLDS_HTML = word_set("foreignobject desc title mi mo mn ms mtext annotation-xml")
# Formatting does not pass into these.
_SEALED = CELLS | word_set("applet caption marquee object template")
#: An end tag does not reach out of these.
SCOPE = _SEALED | HOLDS_HTML | word_set("table")
SPECIAL = (SCOPE | BLOCKS | word_set("body button noscript select")) - word_set("dialog legend optgroup option")
OPTIONAL_END = TABLE_PARTS | word_set("head p li dd dt option optgroup rb rp rt rtc")
# What a repeated tag counts for against the limit on size, since each paragraph may repeat hundreds.
_COPY_BYTES = 500
_MOST_PROBLEMS = 10_000


class Stack:
    def __init__(self, source: Source, body: Element, *, strict: bool) -> None:
        self._source = source
        self._strict = strict
        self.elements = [body]
        self.counts: defaultdict[str, int] = defaultdict(int)
        #: The formatting elements that have had no end tag, with None where a cell or the like began.
        self.formatting: list[Element | None] = []
        #: Elements were moved or repeated.
        self.mended = False
        #: An optional end tag was left out, or was written.
        self.omits_end_tags = self.writes_end_tags = False

    def problem(self, message: str, start: int, end: int) -> None:
        if self._source.problem_count < _MOST_PROBLEMS:
            self._source.problem(SYNTAX, message, at=(start, end))

    def add(self, element: Element, *, fits_table: bool = False) -> None:
        parent = self.elements[-1]
        if parent.name in TABLE_FRAME and not fits_table and not parent.foreign:
            self._add_before_table(element, parent)
        else:
            parent.children.append(element)

    def _add_before_table(self, element: Element, parent: Element) -> None:
        table = self.find(("table",), ("template",))
        if table is None or table.parent is None:
            parent.children.append(element)
            return
        self.mended = True
        what = "text" if element.name == TEXT else f"<{element.name}>"
        self.problem(f"{what} stands in a table, outside its cells", element.start, element.end)
        table.parent.children.insert(_place(table), element)
        element.parent = table.parent if element.is_open else None

    def push(self, element: Element, *, fits_table: bool = False) -> None:
        element.is_open, element.parent = True, self.elements[-1]
        self.add(element, fits_table=fits_table)
        self.elements.append(element)
        self.counts[element.name] += 1
        self._source.check_depth(len(self.elements))
        if element.name in _SEALED:
            self.formatting.append(None)

    def push_formatting(self, element: Element) -> None:
        self.push(element)
        if len(self.formatting) > 2:
            alike = [each for each in self._unsealed() if each.name == element.name and _alike(each, element)]
            if len(alike) > 2:
                self.formatting.remove(alike[-1])
        self.formatting.append(element)

    def pop(self, end: int | None = None) -> None:
        """Close the current element at the `end` of its end tag, or for want of one."""
        element = self.elements[-1]
        name = element.name
        if end is not None:
            element.end = end
            if name in OPTIONAL_END and name != "head":
                self.writes_end_tags = True
        elif element.is_written:
            if name in OPTIONAL_END and not self._strict:
                self.omits_end_tags = True
            else:
                self.problem(f"<{name[:40]}> is not closed", element.start, element.end)
        self.remove(element)
        if name in _SEALED:
            while self.formatting and self.formatting.pop():
                pass

    def remove(self, element: Element) -> None:
        if element is self.elements[-1]:
            self.elements.pop()
        else:
            self.elements.remove(element)
        self.counts[element.name] -= 1
        element.is_open, element.parent = False, None
        if element.children and element.children[-1].end > element.end:
            element.end = element.children[-1].end

    def pop_to(self, element: Element) -> None:
        """Close all that is open within the element."""
        while self.elements[-1] is not element:
            self.pop()

    def close(self, element: Element, end: int | None = None) -> None:
        self.pop_to(element)
        self.pop(end)

    def find(self, wanted: Collection[str], limits: Collection[str]) -> Element | None:
        """The innermost open element of a wanted name, unless one of the limits is open within it."""
        for element in reversed(self.elements):
            if element.name in wanted:
                return element
            if element.name in limits:
                break
        return None

    def find_misspelt(self, name: str) -> Element | None:
        """The element that awaits its end tag, if the name is one slip of the hand from its own."""
        from rapidfuzz.distance import OSA

        element = next(each for each in reversed(self.elements) if each.name not in OPTIONAL_END)
        is_near = min(len(name), len(element.name)) > 2 and OSA.distance(name, element.name, score_cutoff=1) == 1
        return element if is_near and element.is_open else None

    def _unsealed(self) -> list[Element]:
        """The formatting elements of the current cell, the last first."""
        return [element for element in takewhile(bool, reversed(self.formatting)) if element]

    def last_formatting(self, name: str) -> Element | None:
        return next((element for element in self._unsealed() if element.name == name), None)

    def reopen_formatting(self, at: int) -> None:
        """Bold that was not closed goes on in the next paragraph."""
        entries = self.formatting
        first = len(entries)
        while first and (entry := entries[first - 1]) and not entry.is_open:
            first -= 1
        for index in range(first, len(entries)):
            entry = entries[index]
            assert entry
            entries[index] = copy = self._copy(entry, at)
            self.push(copy)

    def _copy(self, element: Element, at: int) -> Element:
        self.mended = True
        self._source.unpack(_COPY_BYTES + sum(_COPY_BYTES + len(each.value) for each in element.attributes.values()))
        return element.copy(at)

    def end_formatting(self, name: str, start: int, end: int) -> bool:
        """The standard's adoption agency. False if no such element waits for its end tag."""
        for turn in range(8):
            element = self.last_formatting(name)
            if element is None:
                return turn > 0
            if not element.is_open:
                self.formatting.remove(element)
                break
            inside = self.elements[self.elements.index(element) + 1 :]
            if any(each.name in SCOPE for each in inside):
                return False
            block = next((each for each in inside if each.name in SPECIAL), None)
            if block is None:
                self.close(element, end)
                self.formatting.remove(element)
                break
            if not turn:
                self.problem(f"<{name}> ends inside <{block.name}>, which it holds", start, end)
            self._adopt(element, inside[: inside.index(block)], block)
        return True

    def _adopt(self, element: Element, between: list[Element], block: Element) -> None:
        """Take the block out of the formatting element, and put a copy of that round the block's content."""
        self.mended = True
        stack, entries = self.elements, self.formatting
        outermost, bookmark = block, element
        _detach(block)
        for count, each in enumerate(reversed(between)):
            if count > 2 and each in entries:
                entries.remove(each)
            if each not in entries:
                self.remove(each)
                continue
            copy = entries[entries.index(each)] = stack[stack.index(each)] = self._copy(each, block.start)
            each.is_open, each.parent = False, None
            copy.is_open, copy.children, outermost.parent = True, [outermost], copy
            bookmark = copy if outermost is block else bookmark
            outermost = copy
        parent = outermost.parent = stack[stack.index(element) - 1]
        if parent.name in TABLE_FRAME:
            self._add_before_table(outermost, parent)
        else:
            parent.children.append(outermost)
        copy = self._copy(element, block.start)
        copy.is_open, copy.parent, copy.children, block.children = True, block, block.children, [copy]
        for each in stack:
            if each.parent is block and each is not copy:
                each.parent = copy
        entries.insert(entries.index(bookmark) + 1, copy)
        entries.remove(element)
        self.remove(element)
        stack.insert(stack.index(block) + 1, copy)
        self.counts[copy.name] += 1


def _alike(first: Element, second: Element) -> bool:
    return first.attributes.keys() == second.attributes.keys() and all(
        second.get(name) == attribute.value for name, attribute in first.attributes.items()
    )


def _place(element: Element) -> int:
    """The index of an open element, which is at or near the end of its parent."""
    assert element.parent
    siblings = element.parent.children
    return next(index for index in reversed(range(len(siblings))) if siblings[index] is element)


def _detach(element: Element) -> None:
    assert element.parent
    del element.parent.children[_place(element)]
