"""The text as a flat run of tags, each with the characters that follow it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.syntax.xml.elements import COMMENT, DOCTYPE, INSTRUCTION, UNPARSED, Element, Unparsed
from fidelity.syntax.xml.entities import Entities
from fidelity.syntax.xml.faults import MOST_FAULTS
from fidelity.tree import Node
from fidelity.tree.twins import twinned

#: The `end` of a start tag whose element has not been closed yet.
OPEN = -1
BLANKS = " \t\n\r"

_NAME = r"[^\x00-9;-@\[-^`{-\xbf][^\x00-,/;-@\[-^`{-\xb6]*+"
_ATTRIBUTES = rf"""(?:\s++{_NAME}\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+"""
_ATTRIBUTE = compiled(rf"""(?<!\s)\s++({_NAME})\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')(?=[\s/>]|\Z)""", re.ASCII)
_BROKEN_START = compiled(
    rf"""<({_NAME})(?:(?:\s++{_NAME}\s*+=\s*+(?:"[^"\n]{{0,999}}+"|'[^'\n]{{0,999}}+')){{1,99}}+\s*+/?>|[^<>]*+>?)""",
    re.ASCII,
)
_BROKEN_END = compiled(rf"</\s*+({_NAME})(?:[^<>\n]*+>)?", re.ASCII)
# A comment that has lost its end stops at the next, and so does not swallow what lies between.
_COMMENT = compiled(r"<!--((?:[^-<]++|-(?!->)|<(?!!--[^>]))*+)-->")
_LITERAL = r""""[^"]*+"|'[^']*+'"""
_DOCTYPE = compiled(
    rf"""<!DOCTYPE(?:[^"'\[<>]++|{_LITERAL})*+"""
    rf"""(?:\[(?:[^<\]]++|<!--(?>.*?-->)|<\?(?>.*?\?>)|<![A-Z](?:[^"'<>]++|{_LITERAL})*+>)*+\]\s*+)?>""",
    re.DOTALL,
)
DECLARATION = compiled(
    r"""<\?xml\s++version\s*+=\s*+(["'])1\.[0-9]++\1(?:\s++encoding\s*+=\s*+(["'])[A-Za-z][\w.-]*+\2)?"""
    r"""(?:\s++standalone\s*+=\s*+(["'])(?:yes|no)\3)?\s*+\?>"""
)


class EndTag(Element):
    __slots__ = ()


@lru_cache(maxsize=16)
def _tag_pattern(plain: str) -> Pattern:
    """An element that holds only text is one match, which halves the work on data."""
    inner = rf"(?:{plain})(?=</\1\s*+>)|[^<]*+" if plain else "[^<]*+"
    return compiled(
        rf"<(?:({_NAME}){_ATTRIBUTES}\s*+(?:/>|>({inner})(</\1\s*+>)?)|/({_NAME})\s*+>)([^<]*+)|<", re.ASCII
    )


@lru_cache(maxsize=16)
def plain_content(plain: str) -> Callable[[str, int, int], Match | None] | None:
    """Matches `plain` by itself, for the compiled reader, which finds the tags without a pattern."""
    return compiled(rf"(?:{plain})(?=</)", re.ASCII).match if plain else None


def attributes_in(text: str, element: Element) -> Iterator[Match]:
    """The attributes in a start tag. Group 1 is the name, and the last group the value as written."""
    position = element.start + 1 + len(element.tag)
    while match := _ATTRIBUTE.match(text, position, element.inner_start):
        yield match
        position = match.end()


def plain_attributes(tag: str) -> dict[str, str] | None:
    """Those of a sound start tag, if they hold nothing to resolve and none is repeated."""
    if "&" in tag or "xmlns" in tag:
        return None
    found = _ATTRIBUTE.findall(tag)
    attributes = {name: double or single for name, double, single in found}
    if "\n" in tag or "\t" in tag:
        attributes = {name: value.replace("\n", " ").replace("\t", " ") for name, value in attributes.items()}
    return attributes if len(attributes) == len(found) else None


@twinned
def located_attributes(text: str, element: Element) -> list[tuple[tuple[str, str], str, int, int, int]]:
    """Each of `element.attributes`, its name as it is written, its start, that of its value, and its end."""
    written = list(_ATTRIBUTE.finditer(text, element.start, element.inner_start))
    if len(written) > len(element.attributes):
        written = [match for match in written if match[1][:6] not in ("xmlns", "xmlns:")]
    return [
        (attribute, match[1], match.start(1), match.start(match.lastindex or 0), match.end())
        for attribute, match in zip(element.attributes.items(), written, strict=False)
    ]


class Scanner:
    """Gives whole elements that hold only text, start tags (which are `OPEN`), end tags, and the rest."""

    def __init__(
        self, text: str, entities: Entities, note: Callable[[str, int, int], None], raw: Callable[[int, int, str], Node]
    ) -> None:
        self._text = text
        self._entities = entities
        self._note = note
        self._raw = raw
        self._next: dict[str, int] = {}
        self._expects_doctype = True
        self._faults = 0
        self._tags: list[Element] = []

    def scan(self, position: int, end: int, check_depth: Callable[[int], None], plain: str) -> list[Element]:
        """The tags between two offsets. The first is an empty one, whose tail is the text before all others."""
        tags = self._tags = [Element(UNPARSED, position, position, position, position)]
        position = self._characters(position, end)
        resolved = self._entities.in_text
        names: dict[str, str] = {}
        depth = 0
        while position < end:
            if self._faults >= MOST_FAULTS:
                self._add(self.unparsed(position, end, "too many faults to read on"))
                break
            for match in _tag_pattern(plain).finditer(self._text, position, end):
                name, inner, closing, closed, tail = match.groups()
                if tail is None:
                    position = self._characters(self._unusual(match.start(), end), end)
                    break
                start, stop = match.start(), match.start(5)
                if name is None:
                    tag: Element = EndTag(closed, start, start, start, stop)
                    depth -= 1
                elif inner is None:
                    tag = Element(names.setdefault(name, name), start, stop, stop, stop)
                else:
                    inner_start, inner_end = match.span(2)
                    if "&" in inner:
                        inner = resolved(inner, inner_start)
                    name = names.setdefault(name, name)
                    tag = Element(name, start, inner_start, inner_end, stop if closing else OPEN, inner)
                    if not closing and (depth := depth + 1) > MOST_FAULTS:
                        check_depth(depth - MOST_FAULTS)  # too deep, however many end tags are supplied
                if tail:
                    tag.tail = resolved(tail, stop) if "&" in tail else tail
                tags.append(tag)
                if depth < -MOST_FAULTS:
                    position, self._faults = match.end(), MOST_FAULTS
                    break
            else:
                break
        return tags

    def unparsed(self, start: int, end: int, message: str) -> Element:
        self._faults += 1
        element = Unparsed(UNPARSED, start, start, end, end, self._text[start:end])
        element.raw = self._raw(start, end, message)
        return element

    def _characters(self, position: int, end: int) -> int:
        """Give the last tag the text, CDATA and stray `<` up to the next markup, and say where that is."""
        text, pieces = self._text, []
        while position < end and self._faults < MOST_FAULTS:
            stop = self._find("<", position, end)
            piece = text[position:stop]
            pieces.append(self._entities.in_text(piece, position) if "&" in piece else piece)
            position = stop
            if text.startswith("<![CDATA[", stop) and (close := self._find("]]>", stop, end)) < end:
                pieces.append(text[stop + 9 : close])
                position = close + 3
            elif stop + 1 < end and not (text[stop + 1] in "/!?" or _BROKEN_START.match(text, stop, stop + 2)):
                self._note("a bare <; write it as &lt;", stop, stop + 1)
                self._faults += 1
                pieces.append("<")
                position = stop + 1
            else:
                break
        last = self._tags[-1]
        if last.end == OPEN:
            last.text += "".join(pieces)
        else:
            last.tail += "".join(pieces)
        return position

    def _find(self, mark: str, start: int, end: int) -> int:
        """The next `mark`, or `end`. It is remembered, so that a thousand openers search but once."""
        found = self._next.get(mark, -1)
        if found < start:
            found = self._text.find(mark, start, end)
            found = self._next[mark] = end if found < 0 else found
        return found

    def _unusual(self, start: int, end: int) -> int:
        """Read markup that is no sound tag, and say where it ends."""
        text = self._text
        if match := _COMMENT.match(text, start, end):
            return self._add(Element(COMMENT, start, start + 4, match.end(1), match.end(), match[1]))
        if text.startswith("<?", start):
            if len(self._tags) == 1 and (match := DECLARATION.match(text, start, end)):
                return match.end()
            close = self._find("?>", start + 2, end)
            if close < end and not text.startswith(("<?xml ", "<?xml\n"), start):
                return self._add(Element(INSTRUCTION, start, start + 2, close, close + 2, text[start + 2 : close]))
        elif text.startswith("<!DOCTYPE", start) and self._expects_doctype:
            self._expects_doctype = False
            if match := _DOCTYPE.match(text, start, end):
                self._entities.declare(match[0])
                stop = match.end()
                return self._add(Element(DOCTYPE, start, start + 9, stop - 1, stop, match[0][9:-1]))
        elif text.startswith("<![CDATA[", start):
            if self._find("]]>", start, end) < end:
                return start
        elif self._find(">", start, end) == end:
            return self._add(self.unparsed(start, end, "the file ends inside a tag"))
        elif match := _BROKEN_START.match(text, start, end):
            return self._broken_start(match)
        elif match := _BROKEN_END.match(text, start, end):
            self._add(self.unparsed(start, match.end(), f"the end tag of <{match[1]}> is broken"))
            return self._add(EndTag(match[1], match.end(), match.end(), match.end(), match.end()))
        elif text[start + 1] not in "/!":
            return start
        return self._add(self.unparsed(start, self._find("<", start + 1, end), "markup that is broken or not closed"))

    def _broken_start(self, match: Match) -> int:
        """Keep the element and the attributes that can be read, and the rest of its tag as text."""
        start, stop = match.span()
        element = Element(match[1], start, stop, stop, OPEN)
        sound = max((attribute.end() for attribute in attributes_in(self._text, element)), default=match.end(1))
        empty = match[0].endswith("/>")
        rest = self._text[sound:stop].removesuffix("/>" if empty else ">")
        message = f"the start tag of <{element.tag}> is broken"
        self._add(element)
        if rest.strip():
            self._add(self.unparsed(sound, sound + len(rest), message))
            self._tags[-1].end = stop
        else:
            self._note(message, start, stop)
        if empty:
            self._add(EndTag(element.tag, stop, stop, stop, stop))
        return stop

    def _add(self, tag: Element) -> int:
        self._tags.append(tag)
        return tag.end
