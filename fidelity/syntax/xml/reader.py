"""From a file to nested elements."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.elements import TOP_SCOPE, Element, Scope, XmlDocument
from fidelity.syntax.xml.entities import Entities
from fidelity.syntax.xml.faults import Faults
from fidelity.syntax.xml.mending import Mender, is_balanced, is_supplied
from fidelity.syntax.xml.names import Names
from fidelity.syntax.xml.sound import SoundReader, is_sound
from fidelity.syntax.xml.tags import BLANKS, OPEN, EndTag, Scanner
from fidelity.tree import Source
from fidelity.tree.decoding import decode

_FENCE = compiled(r"^ {0,3}(?:```|~~~)[^\n]*+\n?", re.MULTILINE)
_FIRST_MARKUP = compiled(r"^[ \t]*+<[?!\w]|<\?xml ", re.MULTILINE)
_CHUNK = 2**16
_LIMITS_OF_LXML = ("ERR_RESOURCE_LIMIT", "ERR_INTERNAL_ERROR", "ERR_NO_MEMORY")
_INK = compiled(r"[^ \t\n]")


def read_xml(
    source: Source, member: bytes | None = None, *, plain: str = "", folded: Sequence[str] = ()
) -> XmlDocument:
    """Read `source.text`, or else a member of the zip file that `source` is. Problems are noted on `source`.

    plain: a pattern for sound markup that the caller reads faster by itself, such as a row's cells. An element
        whose whole content fits it has that as its `text`. It must have no groups, be possessive, and match no `&`.
    folded: the local names of records, which in a sound file may come as `Folded` elements.
    """
    text = source.text if member is None else decode(member)
    faults = Faults(source, text, packed=member is not None)
    entities = Entities(4 * len(text) + 2**20, source.unpack, faults.note)
    names = Names(text, entities, faults)
    if is_sound(text):
        reader = SoundReader(text, entities, names, source.check_depth, plain)
        return XmlDocument(text, reader.top_level(folded), entities.key)
    return _TolerantReader(source, text, entities, names, faults).read(plain)


class _TolerantReader:
    def __init__(self, source: Source, text: str, entities: Entities, names: Names, faults: Faults) -> None:
        self._source = source
        self._text = text
        self._entities = entities
        self._names = names
        self._faults = faults
        self._note = faults.note
        self._scanner = Scanner(text, entities, faults.note, faults.raw)

    def read(self, plain: str) -> XmlDocument:
        text = self._text
        start, end = self._markup_extent()
        before = self._prose(0, start)
        tags = self._scanner.scan(start, end, self._source.check_depth, plain)
        mends: Sequence[int] = ()
        if not is_balanced(tags):
            tags = Mender(text, tags, self._note, self._scanner.unparsed).mended(end)
            mends = sorted([tag.start for tag in tags[1:] if is_supplied(tag)])
        children = [*before, *self._top_level(self._nested(tags), end), *self._prose(end, len(text))]
        tags.clear()
        if self._entities.exhausted:
            mends = range(len(text))  # any reference may have been left as it is
        if not self._faults.count:
            # Even white space before the declaration stops every XML reader.
            self._check(start if before else 0)
        return XmlDocument(text, children, self._entities.key, mends)

    def _markup_extent(self) -> tuple[int, int]:
        """Where the XML stands, if prose or a code fence leads it in. Prose may mention a `<tag>`."""
        text = self._text
        start, end = (ink.start() if (ink := _INK.search(text)) else 0), len(text)
        if not text.startswith("<", start):
            opening = _FENCE.search(text)
            first = _FIRST_MARKUP.search(text)
            if opening and first and opening.end() <= first.start():
                closings = [fence.start() for fence in _FENCE.finditer(text, first.end())]
                end = closings[-1] if closings else end
            start = max(text.find("<", first.start() if first else 0), 0)
        while end > start and text[end - 1] in BLANKS:
            end -= 1
        return start, end

    def _prose(self, start: int, end: int) -> list[Element]:
        if not self._text[start:end].strip(BLANKS):
            return []
        return [self._scanner.unparsed(start, end, "text outside the root element")]

    def _top_level(self, nested: list[Element], end: int) -> list[Element]:
        children = []
        for index, child in enumerate(nested):
            if index:
                children.append(child)
            if child.tail.strip(BLANKS):
                children += self._prose(child.end, nested[index + 1].start if index + 1 < len(nested) else end)
            child.tail = ""
        for extra in [child for child in children if child.is_element][1:]:
            self._note(f"<{extra.tag}> is a second root element", extra.start, extra.inner_start)
        return children

    def _nested(self, tags: list[Element]) -> list[Element]:
        stack: list[tuple[Element, list[Element], Scope]] = []
        siblings: list[Element] = []
        scope = TOP_SCOPE
        deepest = 0
        for tag in tags:
            if type(tag) is EndTag:
                children = siblings
                element, siblings, scope = stack.pop()
                element.children = children or ()
                element.inner_end, element.end, element.tail = tag.start, tag.end, tag.tail
                continue
            siblings.append(tag)
            name = tag.tag
            tag.scope = scope
            if tag.inner_start - tag.start > len(name) + 3 and name[0] != "#":
                self._names.read_attributes(tag)
            if ":" not in name:
                tag.namespace = tag.scope.default
            else:
                tag.namespace, tag.name = self._names.resolved(name, tag)
            if len(stack) >= deepest:
                deepest = len(stack) + 1
                self._source.check_depth(deepest)
            if tag.end == OPEN:
                stack.append((tag, siblings, scope))
                siblings, scope = [], tag.scope
        return siblings

    def _check(self, start: int) -> None:
        """Note what does not hinder reading, but is not XML: a control character, `--` in a comment."""
        text = self._text[start:]
        if fault := _first_fault(text):
            line, message = fault
            at = start + sum(len(each) + 1 for each in text.split("\n")[: line - 1])
            self._note(f"not well-formed: {message}", at, at + 1)


def _first_fault(text: str) -> tuple[int, str] | None:
    """The line and the message of the first error that lxml finds fatal."""
    from lxml import etree

    data = text.encode()
    # Only a long file needs events, to drop the tree as it grows.
    parser = etree.XMLPullParser(
        ("end",) if len(data) > _CHUNK else ("pi",),
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,
    )
    with suppress(etree.XMLSyntaxError):
        for offset in range(0, len(data), _CHUNK):
            parser.feed(data[offset : offset + _CHUNK])
            for _, last in deque(parser.read_events(), maxlen=1):
                for ancestor in last.iterancestors():
                    del ancestor[:-1]
        parser.close()
    for error in parser.feed_error_log.filter_from_fatals():
        if error.type_name in _LIMITS_OF_LXML:
            break
        return error.line, error.message.strip()
    return None
