"""Where each tag and text goes: https://html.spec.whatwg.org/multipage/parsing.html#tree-construction

The standard's insertion modes follow from the open elements here. Unlike a browser, this drops no start tag
(a row outside a table is kept), and leaves the tags of a template where they stand. A misspelt end tag closes its
element, and a table with none ends with its rows, so that neither costs the rest of the page.
"""

from __future__ import annotations

import re
from functools import cached_property

from fidelity.syntax.html.closing import TABLE_LIMITS, close_before, end_foreign, end_other, start_table_part
from fidelity.syntax.html.elements import (
    BLANKS,
    CLOSES_PARAGRAPH,
    HEADINGS,
    TABLE_PARTS,
    TEXT,
    VOID,
    Element,
    Page,
)
from fidelity.syntax.html.stack import FORMATTING, HOLDS_HTML, OPTIONAL_END, SPECIAL, TABLE_FRAME, Stack
from fidelity.syntax.html.tags import TEMPLATE
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set
from fidelity.tree import Source

_IN_HEAD = word_set("base basefont bgsound link meta noframes noscript script style template title")
_KEEPS_FORMATTING_CLOSED = CLOSES_PARAGRAPH | _IN_HEAD | word_set("param source track textarea iframe noembed")
_KEEPS_FORMATTING_CLOSED -= {"noscript", "xmp"}
_LEAVES_FOREIGN = HEADINGS | word_set(
    "b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta nobr ol p pre ruby "
    "s small span strong strike sub sup table tt u ul var"
)
_NEVER_MISSPELT = OPTIONAL_END | VOID | {"body", "html"}
_END_OF_TABLE = TABLE_PARTS | FORMATTING | {"table"}
_TABLE_TAG = compiled(r"<(/?)table[\s>]", re.IGNORECASE)
_KNOWN = SPECIAL | FORMATTING | _IN_HEAD | VOID | {"svg", "math"}
_END_TAG = compiled(r"</([^\s/<>]++)")
_ONLY_TEMPLATE = compiled(rf"(?:\s++|{TEMPLATE})++")
_OLD_DOCTYPE = compiled(r'public "-//(?:ietf|w3c//dtd html (?:3|4\.0 [ft]|4\.01 [ft][^"]*+"$))')


class Construction:
    def __init__(self, source: Source, *, is_xml: bool) -> None:
        self._text = source.text
        self._is_xml = is_xml
        self._html = Element("html", 0, 0)
        self._body = Element("body", 0, len(source.text))
        self._head: Element | None = None
        self.stack = Stack(source, self._body, strict=is_xml)
        self._open = self.stack.elements
        self._in_body = self._after_body = self._is_whole_page = self._has_body_tag = False
        self._quirks = not is_xml
        #: A form that was closed at once for standing in a table's frame, and whose end tag is still to come.
        self._form_in_table: Element | None = None

    @property
    def in_foreign(self) -> bool:
        current = self._open[-1]
        if current.name == "annotation-xml":
            return "html" not in current.get("encoding").lower()
        return bool(current.foreign) and current.name not in HOLDS_HTML

    def finish(self) -> Page:
        stack, last = self.stack, self._open[-1]
        # A page may end in an open paragraph, but not one that has closed all the others.
        is_cut = self._has_body_tag and not self._after_body and stack.writes_end_tags and not stack.omits_end_tags
        if (is_cut and last.name == "p" and len(self._open) == 2) or (last is self._head and last.is_open):
            stack.problem(f"the page ends inside <{last.name}>", last.start, last.end)
        if form := self._form_in_table:
            stack.problem("<form> is not closed", form.start, form.end)
        stack.pop_to(self._body)
        return Page(self._html, self._body, None if stack.mended else (self._is_xml, self._quirks))

    def doctype(self, element: Element) -> None:
        if self._is_whole_page or self._head or self._in_body:
            self.stack.problem("the doctype is not first, so a browser ignores it", element.start, element.end)
        self._begin_page()
        if not self._in_body:
            self._quirks = not element.text.startswith("html") or _OLD_DOCTYPE.search(element.text.lower()) is not None
        self.aside(element)

    def _begin_page(self) -> None:
        """Words before the page, such as those of a reply, do not cost it its head."""
        if not self._is_whole_page and all(child.name[0] == "#" for child in self._body.children):
            self._in_body = False
        self._is_whole_page = True

    def aside(self, element: Element) -> None:
        """A comment, or something else that may stand anywhere."""
        is_outside = self._after_body and all(each.name in OPTIONAL_END for each in self._open[1:])
        (self._body if is_outside else self._open[-1]).children.append(element)

    def text(self, text: str, start: int, end: int) -> None:
        current = self._open[-1]
        element = Element(TEXT, start, end, text)
        if not self._in_body or current.name in TABLE_FRAME or current.name == "colgroup":
            if not text.strip(BLANKS) or _ONLY_TEMPLATE.fullmatch(text):
                current.children.append(element)
                return
            self._begin_body()
            if current.name == "colgroup":
                self.stack.pop()
            self._leave_unclosed_table()
        if self._after_body and text.strip(BLANKS):
            self._after_body = False
        if self.stack.formatting and not self.in_foreign:
            self.stack.reopen_formatting(start)
        self.stack.add(element)

    def _begin_body(self) -> None:
        if self._open[-1] is self._head:
            self.stack.pop()
        # What a <noscript> or a <template> in the head holds does not end the head.
        self._in_body = self._in_body or len(self._open) == 1

    def start(self, element: Element, *, closes_itself: bool) -> None:
        name, stack = element.name, self.stack
        self._after_body = False
        if self._open[-1].foreign and self.in_foreign:
            if name in _LEAVES_FOREIGN or (name == "font" and element.attributes.keys() & {"color", "face", "size"}):
                while self.in_foreign:
                    stack.pop()
            else:
                element.foreign = name if name == "svg" else self._open[-1].foreign
        if element.foreign:
            stack.push(element)
        elif name in ("html", "head", "body"):
            self._start_frame(element)
            return
        elif not self._in_body and name in _IN_HEAD and len(self._open) == 1:
            self._enter_head(element.start)
            stack.push(element)
        elif self._is_astray_in_head(element):
            # A browser would end the head here, and put the rest of the page into this element.
            stack.problem(f"<{name[:40]}> does not belong in the head, and is not closed", element.start, element.end)
            self.aside(element)
            return
        else:
            if not self._in_body and name not in _IN_HEAD:
                self._begin_body()
            self._start_in_body(element)
        if (closes_itself and (element.foreign or self._is_xml)) or (element.name in VOID and not element.foreign):
            self.end(element.name, element.start, element.end)

    def _is_astray_in_head(self, element: Element) -> bool:
        """Whether it is no element that could begin the body, but more likely a misspelt <meta> or <link>."""
        if self._open[-1] is not self._head or element.name in _KNOWN or element.name in self._closed:
            return False
        return "head" in self._closed and not (self._is_xml and self._text.endswith("/>", 0, element.end))

    @cached_property
    def _closed(self) -> set[str]:
        return {name.lower() for name in _END_TAG.findall(self._text)}

    def _enter_head(self, at: int) -> None:
        """Open the head that is implied, or go back to the one that was closed too soon."""
        if self._head is None:
            self._head = Element("head", at, at)
            self._body.children.append(self._head)
        self._open.append(self._head)
        self.stack.counts["head"] += 1

    def _start_frame(self, element: Element) -> None:
        """<html>, <head> and <body> are there whether or not they are written, so a tag gives only attributes."""
        name = element.name
        if name == "html":
            self._begin_page()
        self._is_whole_page = True
        if name == "head" and not (self._head or self._in_body):
            self._head = element
            self.stack.push(element)
            return
        if name == "body":
            if self._in_body and not self._has_body_tag:
                self.stack.problem("content stands before <body>", element.start, element.end)
            self._begin_body()
        is_repeated = name == "head" or (self._has_body_tag if name == "body" else self._html.end > 0)
        if is_repeated:
            self.stack.problem(f"the page has a <{name}> already", element.start, element.end)
        if name == "body":
            self._has_body_tag = True
        elif name == "html":
            self._html.end = element.end
        owner = self._body if name == "body" else self._html
        if name != "head" and not owner.attributes:
            owner.attributes, owner.attributes_at = element.attributes, element.attributes_at
        elif element.attributes:
            self.aside(element)

    def _start_in_body(self, element: Element) -> None:
        name, stack = element.name, self.stack
        if name in TABLE_PARTS:
            start_table_part(stack, element, is_whole_page=self._is_whole_page)
            return
        if self._open[-1].name == "colgroup" and name != "template":
            stack.pop()
        if self._open[-1].name in TABLE_FRAME:
            if name in ("script", "style", "template") or (name == "input" and element.get("type").lower() == "hidden"):
                stack.push(element, fits_table=True)
                return
            if name == "form":
                self._form_in_table = element
                stack.add(element, fits_table=True)
                return
            self._leave_unclosed_table()
        close_before(stack, element, quirks=self._quirks)
        if stack.formatting and name not in _KEEPS_FORMATTING_CLOSED:
            stack.reopen_formatting(element.start)
        if name in FORMATTING:
            stack.push_formatting(element)
            return
        if name in ("svg", "math"):
            element.foreign = name
        elif name == "image":
            element.name = "img"
        stack.push(element)

    @cached_property
    def _unclosed_tables(self) -> int:
        return sum(-1 if slash else 1 for slash in _TABLE_TAG.findall(self._text))

    def _leave_unclosed_table(self) -> None:
        """Without its end tag, a table would push all the rest of the page before it."""
        in_frame = self._open[-1].name in TABLE_FRAME
        if in_frame and self._unclosed_tables > 0 and (table := self.stack.find(("table",), TABLE_LIMITS)):
            self._unclosed_tables -= 1
            self.stack.mended = True
            self.stack.close(table)

    def end(self, name: str, start: int, end: int) -> None:
        stack, current = self.stack, self._open[-1]
        if name == current.name and len(self._open) > 1:
            if name not in FORMATTING or current.foreign:
                stack.pop(end)
                return
            if stack.formatting and stack.formatting[-1] is current:
                stack.formatting.pop()
                stack.pop(end)
                return
        if name not in _END_OF_TABLE and stack.counts[name]:
            self._leave_unclosed_table()
        if name not in _NEVER_MISSPELT and (meant := stack.find_misspelt(name)):
            stack.problem(f"<{meant.name[:40]}> is closed by </{name[:40]}>", start, end)
            stack.mended = True
            self.end(meant.name, start, end)
        elif current.foreign and end_foreign(stack, name, end):
            pass
        elif name in ("body", "html"):
            self._begin_body()
            self._after_body = True
        elif name == "form" and self._form_in_table:
            self._form_in_table = None
        elif not (
            (name in FORMATTING and stack.end_formatting(name, start, end)) or end_other(stack, name, start, end)
        ):
            self._stray(name, start, end)

    def _stray(self, name: str, start: int, end: int) -> None:
        # Some writers close <source> and its like, which does no harm.
        if (name in VOID and name != "br") or (name == "head" and not (self._head or self._in_body)):
            return
        self.stack.problem(f"</{name[:40]}> closes nothing", start, end)
        if name in ("p", "br") and self._in_body:
            while self.in_foreign:
                self.stack.pop()
            self.stack.add(Element(name, start, end))
