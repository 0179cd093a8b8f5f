"""From the text to its elements."""

from __future__ import annotations

import re
from functools import cache

from fidelity.syntax.html.construction import Construction
from fidelity.syntax.html.elements import (
    BLANKS,
    COMMENT,
    DOCTYPE,
    PREFORMATTED,
    RAW_TEXT,
    TEXT,
    UNPARSED,
    VOID,
    Element,
    Page,
)
from fidelity.syntax.html.tags import (
    MARKUP,
    Attributes,
    before_lost_quote,
    read_attributes,
    unescaped,
    unescaped_round_templates,
)
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.tree import Source

_XML_DECLARATION = compiled(r"\s*+<\?xml\s[^<>]*+>")
_COMMENT_END = compiled(r"--!?>")
_DOCTYPE = compiled(r"<!doctype((?:[^>\[]++|\[[^\[\]]*+\]|\[)*+)>", re.IGNORECASE)
_DOCTYPE_WORD = compiled(r""""([^"]*+)"|'([^']*+)'|[^\s"']++""")
_CODE_END = compiled(r"\?>")
_CDATA_END = compiled(r"\]\]>")
_CDATA = compiled(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_BRACKET = compiled(">")
_IN_SCRIPT = compiled(r"<!(?=--)|-->|</?script(?=[\s/>])", re.IGNORECASE | re.ASCII)
# Where what is never closed is taken to end, so that it does not cost the rest of the page.
_LINE_OF_MARKUP = compiled(r"\n[ \t]*+<[/A-Za-z]|</[A-Za-z]|\Z")


def parse_page(source: Source, *, is_xml: bool = False) -> Page:
    """A page or a fragment. In XHTML, which an XML declaration shows too, `<a/>` is closed and no end tag optional."""
    declaration = _XML_DECLARATION.match(source.text)
    return _Parser(source, is_xml or declaration is not None).parse(declaration.end() if declaration else 0)


@cache
def _end_tag(name: str) -> Pattern:
    return re.compile(rf"</{name}(?=[\s/>])", re.IGNORECASE | re.ASCII)


class _Parser:
    def __init__(self, source: Source, is_xml: bool) -> None:
        self._source = source
        self._text = source.text
        self._is_xml = is_xml
        self._tree = Construction(source, is_xml=is_xml)
        self._problem = self._tree.stack.problem
        self._attributes: dict[str, Attributes] = {}
        #: How much text may still be read again after a lost quote.
        self._rereading = len(source.text)
        #: The closers that the rest of the text is known to lack.
        self._lacking: set[Pattern] = set()

    def parse(self, position: int) -> Page:
        text, tree = self._text, self._tree
        while markup := MARKUP.search(text, position):
            start, end = markup.span()
            if start > position:
                self._words(position, start)
            slash, name, attributes, bracket = markup.groups()
            if name is None:
                end = self._other_markup(start)
            elif not bracket and end == len(text):
                self._unparsed(start, end, "the file ends inside a tag")
            else:
                if not bracket:
                    self._problem(f"<{slash}{name[:40]} has no closing bracket", start, end)
                    attributes = attributes.rstrip(BLANKS)
                    end = markup.start(3) + len(attributes)
                if not slash:
                    end = self._start_tag(name.lower(), attributes, start, markup.start(3), end)
                else:
                    if attributes.strip():
                        self._unparsed(markup.start(3), markup.end(3), f"</{name[:40]}> has more than a name")
                    tree.end(name.lower(), start, end)
            position = end
        if position < len(text):
            self._words(position, len(text))
        return tree.finish()

    def _words(self, start: int, end: int) -> None:
        text, counts = self._text[start:end], self._tree.stack.counts
        if "&" in text:
            # A template's tag in a listing is more likely shown than run.
            text = unescaped(text) if counts["pre"] or counts["code"] else unescaped_round_templates(text)
        self._tree.text(text, start, end)

    def _unparsed(self, start: int, end: int, message: str) -> None:
        self._tree.aside(Element(UNPARSED, start, end, raw=self._source.raw(start, end, message)))

    def _start_tag(self, name: str, written: str, start: int, attributes_at: int, end: int) -> int:
        """Gives the offset at which markup goes on."""
        element = Element(name, start, end, attributes_at=attributes_at)
        closes_itself = False
        if written:
            if written not in self._attributes:
                self._attributes[written] = read_attributes(written)
            element.attributes, closes_itself, fault = self._attributes[written]
            if ">" in written and self._rereading > 0 and (before := before_lost_quote(written)):
                self._rereading -= len(written)
                element.attributes, closes_itself, fault = read_attributes(before)
                end = element.end = attributes_at + len(before) + 1
            if fault:
                self._problem(fault, start, end)
        self._tree.start(element, closes_itself=closes_itself)
        if element.is_open and not element.foreign:
            if name in PREFORMATTED and name != "xmp" and not self._is_xml and self._text.startswith("\n", end):
                end += 1
            if name in RAW_TEXT:
                return self._raw_text(element, end)
        elif self._is_xml and name in VOID and not closes_itself:
            if self._text.startswith(f"</{name}>", end):
                return end + len(name) + 3
            self._problem(f"<{name}> is not closed, as it must be in XHTML", start, end)
        return end

    def _raw_text(self, element: Element, start: int) -> int:
        name = element.name
        if name == "plaintext":
            end, is_closed = len(self._text), True
        else:
            closer = self._find(_end_tag(name), start)
            if closer and name == "script" and self._text.find("<!--", start, closer.start()) >= 0:
                closer = self._end_of_commented_script(start) or closer
            end, is_closed = (closer.start(), True) if closer else (self._likely_end(start), False)
        text = self._text[start:end]
        if self._is_xml:
            text = "".join(part if index % 2 else unescaped(part) for index, part in enumerate(_CDATA.split(text)))
        elif name in ("title", "textarea"):
            text = unescaped(text)
        element.children.append(Element(TEXT, start, end, text))
        if not is_closed:
            self._tree.stack.pop()
        return end

    def _end_of_commented_script(self, start: int) -> Match | None:
        """Within `<!--`, a script may write another, whose end tag is not its own."""
        if _IN_SCRIPT in self._lacking:
            return None
        in_comment = in_inner = False
        for found in _IN_SCRIPT.finditer(self._text, start):
            if found[0] in ("<!", "-->"):
                in_comment = found[0] == "<!"
                in_inner = in_inner and in_comment
            elif found[0][1] != "/":
                in_inner = in_comment
            elif in_inner:
                in_inner = False
            else:
                return found
        self._lacking.add(_IN_SCRIPT)
        return None

    def _find(self, closer: Pattern, start: int) -> Match | None:
        found = None if closer in self._lacking else closer.search(self._text, start)
        if found is None:
            self._lacking.add(closer)
        return found

    def _likely_end(self, start: int) -> int:
        found = _LINE_OF_MARKUP.search(self._text, start)
        assert found
        return found.start()

    def _other_markup(self, start: int) -> int:
        text, tree = self._text, self._tree
        if text.startswith("<!--", start):
            return self._comment(start)
        if text.startswith("<![CDATA[", start) and (self._is_xml or tree.stack.elements[-1].foreign):
            if closer := self._find(_CDATA_END, start):
                tree.text(text[start + 9 : closer.start()], start, closer.end())
                return closer.end()
        elif text.startswith(("<?php", "<?="), start) and (closer := self._find(_CODE_END, start)):
            tree.text(text[start : closer.end()], start, closer.end())
            return closer.end()
        closer = self._find(_BRACKET, start)
        if closer is None:
            self._unparsed(start, len(text), "the file ends inside a tag")
            return len(text)
        if doctype := _DOCTYPE.match(text, start):
            words = (
                f'"{word[0][1:-1]}"' if word.lastindex else word[0].lower()
                for word in _DOCTYPE_WORD.finditer(doctype[1])
            )
            tree.doctype(Element(DOCTYPE, *doctype.span(), " ".join(words)))
            return doctype.end()
        # A browser makes a comment of the rest: `<![endif]>`, `<?target?>`, `</ p>`.
        if text[start + 1] == "/":
            self._problem("an end tag has no name", start, closer.end())
        words_at = start + 1 + (text[start + 1] != "?")
        tree.aside(Element(COMMENT, start, closer.end(), text[words_at : closer.start()]))
        return closer.end()

    def _comment(self, start: int) -> int:
        if closer := self._find(_COMMENT_END, start + 2):
            words_end, end = closer.span()
        else:
            words_end = end = self._likely_end(start + 4)
            self._problem("the comment is not closed", start, start + 4)
        self._tree.aside(Element(COMMENT, start, end, self._text[start + 4 : words_end]))
        return end
