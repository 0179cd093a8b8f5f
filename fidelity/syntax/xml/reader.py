"""From a file to nested elements."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

from fidelity.syntax.xml.elements import TOP_SCOPE, Element, Scope, XmlDocument
from fidelity.syntax.xml.entities import Entities
from fidelity.syntax.xml.mending import Mender, is_balanced
from fidelity.syntax.xml.tags import BLANKS, MOST_FAULTS, OPEN, EndTag, Scanner, attributes_in, plain_attributes
from fidelity.tree import RAW, SYNTAX, Node, Source, Value, Verbatim
from fidelity.tree.decoding import decode

_FENCE = re.compile(r"^ {0,3}(?:```|~~~)[^\n]*+\n?", re.MULTILINE)
_FIRST_MARKUP = re.compile(r"^[ \t]*+<[?!\w]|<\?xml ", re.MULTILINE)
_CHUNK = 2**16
_LIMITS_OF_LXML = ("ERR_RESOURCE_LIMIT", "ERR_INTERNAL_ERROR", "ERR_NO_MEMORY")
_LONGEST_ADDRESS = 200
_REMEMBERED_TAGS = 2000
_INK = re.compile(r"[^ \t\n]")


def read_xml(source: Source, member: bytes | None = None, *, plain: str = "") -> XmlDocument:
    """Read `source.text`, or else a member of the zip file that `source` is. Problems are noted on `source`.

    plain: a pattern for sound markup that the caller reads faster by itself, such as a row's cells. An element
        whose whole content fits it has that as its `text`. It must have no groups, and match no `&`.
    """
    return _Reader(source, member).read(plain)


def _bounded(address: str) -> str:
    """A namespace's address is repeated in every name, so a huge one is known by its digest."""
    if len(address) <= _LONGEST_ADDRESS:
        return address
    from hashlib import sha256

    return f"{address[:100]}… {sha256(address.encode()).hexdigest()}"


class _Reader:
    def __init__(self, source: Source, member: bytes | None) -> None:
        self._source = source
        self._packed = member is not None
        self._text = source.text if member is None else decode(member)
        self._sound = True
        self._notes = 0
        self._undeclared: set[str] = set()
        self._entities = Entities(4 * len(self._text) + 2**20, source.unpack, self._note)
        self._scanner = Scanner(self._text, self._entities, self._note, self._raw)
        self._attributes: dict[tuple[str, int], Mapping[str, str]] = {}

    def read(self, plain: str) -> XmlDocument:
        text = self._text
        start, end = self._markup_extent()
        before = self._prose(0, start)
        tags = self._scanner.scan(start, end, self._source.check_depth, plain)
        mended = not is_balanced(tags)
        if mended:
            tags = Mender(text, tags, self._note, self._scanner.unparsed).mended(end)
        children = [*before, *self._top_level(self._nested(tags), end), *self._prose(end, len(text))]
        tags.clear()
        if self._sound:
            # Even white space before the declaration stops every XML reader.
            self._check(start if before else 0)
        return XmlDocument(text, children, self._entities.key, mended or self._entities.exhausted)

    def _note(self, message: str, start: int, end: int) -> None:
        self._sound = False
        self._notes += 1
        if self._notes > MOST_FAULTS:
            return
        # The node is in no tree. It keeps one fault of the seed from excusing another in the candidate.
        self._source.problem(SYNTAX, message, Value(RAW, message), at=None if self._packed else (start, end))

    def _raw(self, start: int, end: int, message: str) -> Node:
        self._sound = False
        if not self._packed:
            return self._source.raw(start, end, message)
        self._note(message, start, end)
        return Verbatim(RAW, self._text[start:end].strip())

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
        names: dict[tuple[str, int], tuple[str, str]] = {}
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
                self._read_attributes(tag)
            if ":" not in name:
                tag.namespace = tag.scope.default
            elif known := names.get((name, tag.scope.key)):
                tag.namespace, tag.name = known
            else:
                tag.namespace, tag.name = names[name, tag.scope.key] = self._resolved(name, tag)
            if len(stack) >= deepest:
                deepest = len(stack) + 1
                self._source.check_depth(deepest)
            if tag.end == OPEN:
                stack.append((tag, siblings, scope))
                siblings, scope = [], tag.scope
        return siblings

    def _resolved(self, name: str, element: Element) -> tuple[str, str]:
        """The namespace and the local name. An unknown prefix stands for itself, and is noted once."""
        prefix, _, local = name.partition(":")
        if namespace := prefix and local and element.scope.get(prefix):
            return namespace, local
        if prefix not in self._undeclared:
            self._undeclared.add(prefix)
            self._note(f"the prefix of {name} is not declared", element.start, element.inner_start)
        return (f"undeclared {prefix}", local) if prefix and local else ("", name)

    def _read_attributes(self, element: Element) -> None:
        outer = element.scope
        key = self._text[element.start : element.inner_start], outer.key
        if (known := self._attributes.get(key)) is not None:
            element.attributes = known
            return
        if not self._sound or (attributes := plain_attributes(key[0])) is None:
            attributes = self._attributes_with_care(element)
        element.attributes = self._expanded(attributes, element) if ":" in "".join(attributes) else attributes
        if self._sound and element.scope is outer and len(self._attributes) < _REMEMBERED_TAGS:
            self._attributes[key] = element.attributes

    def _attributes_with_care(self, element: Element) -> dict[str, str]:
        """With references resolved and faults noted. Declarations go to the element's scope."""
        attributes: dict[str, str] = {}
        spans = {}
        for match in attributes_in(self._text, element):
            name, group = match[1], match.lastindex or 0
            if name in attributes:
                self._note(f"<{element.tag}> has the attribute {name} twice", match.start(1), match.end())
                name = f"{name} #{len(attributes) + 1}"
            elif name == "xmlns" or name.startswith("xmlns:"):
                spans[name] = match.start(1), match.end()
            attributes[name] = self._entities.in_attribute(match[group], match.start(group))
        if spans:
            declared = {name[6:]: _bounded(attributes.pop(name)) for name in spans}
            places = {name[6:]: span for name, span in spans.items()}
            element.scope = Scope(element.scope, declared, places, element.start)
        return attributes

    def _expanded(self, attributes: dict[str, str], element: Element) -> dict[str, str]:
        expanded = {}
        for written, value in attributes.items():
            namespace, name = self._resolved(written, element) if ":" in written else ("", written)
            name = f"{{{namespace}}}{name}" if namespace else name
            if name in expanded:
                self._note(f"<{element.tag}> has the attribute {name} twice", element.start, element.inner_start)
                name = written
            expanded[name] = value
        return expanded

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
