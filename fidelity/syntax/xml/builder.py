"""Any XML as a tree of nodes, with nothing known of its vocabulary; and the nodes that both builders make."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from sys import intern

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.doctype import doctype_node
from fidelity.syntax.xml.elements import COMMENT, INSTRUCTION, Element, XmlDocument
from fidelity.syntax.xml.namespaces import Declaring, resolved_attribute, resolved_text
from fidelity.syntax.xml.tags import BLANKS, located_attributes
from fidelity.syntax.xml.whitespace import Piece, Setting, content_of
from fidelity.tree import Group, Kind, Node, Number, Source, Text, Value, Verbatim
from fidelity.tree.twins import twinned
from fidelity.tree.words import words_of

DOCUMENT = Kind("document", ordered=True)
ELEMENT = Kind("element", ordered=True)
# Files with one root are parts of one document.
ROOT = Kind(ELEMENT.name, ordered=True, joins=True)
ATTRIBUTE = Kind("attribute", "essential", loose=True)
TEXT = Kind("text", "essential")
SPACE = Kind("space")
REMARK = Kind("comment", "remark")
PROCESSING = Kind("processing instruction")

_KEYS = ("id", "{http://www.w3.org/XML/1998/namespace}id", "ID", "Id", "name", "Name", "key")
_BLANK = compiled(f"[{BLANKS}]")
_DECIMAL = compiled(r"[-+]?(?:[0-9]+\.?[0-9]*+|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?")
# A record up to this long, and each field in it, is built once, however often it recurs here or in the seed.
_RECORD = 1500


class Builder:
    """Builds a group for each element, holding its attributes and then its content."""

    def __init__(self, source: Source, document: XmlDocument) -> None:
        self.source = source
        self.document = document
        self._contexts: dict[tuple[int, int, Setting], tuple[int, int, Setting]] = {}
        self._tolerant = bool(source.options.tolerance or source.options.relative_tolerance)

    def build(self) -> Group:
        """The whole file. It uses the document's elements up, so read first what else you need from them."""
        children = self.document.children
        nodes = [self._subtree(child, Setting.DATA, reuse=True) for child in children]
        nodes = [node.changed(kind=ROOT) if node.kind is ELEMENT else node for node in nodes]
        _name_steps(children, nodes)
        return Group(DOCUMENT, nodes, 0, len(self.document.text))

    def _attribute(self, element: Element, name: str, value: str, start: int, end: int) -> Node:
        """`name` is `@` and its key in `element.attributes`."""
        if (meaning := resolved_attribute(element, name, value)) is not None and meaning != value:
            return Value(ATTRIBUTE, value, start, end, name, meaning)
        return self._number(ATTRIBUTE, value, start, end, name) or leaf(ATTRIBUTE, value, start, end, name)

    def _text(self, element: Element, text: str, start: int, end: int) -> Node:
        if ":" in text and (meaning := resolved_text(element, text)):
            return Value(TEXT, text, start, end, None, meaning)
        return self._number(TEXT, text, start, end, None) or text_node(text, start, end)

    def _number(self, kind: Kind, text: str, start: int, end: int, name: str | None) -> Node | None:
        """With no schema `1.10` may be a version, so it is a number only to a caller who gives a tolerance."""
        return Number(kind, text, start, end, name, text) if self._tolerant and _DECIMAL.fullmatch(text) else None

    def _subtree(self, element: Element, setting: Setting, *, reuse: bool) -> Node:
        """An element with all below it. It keeps its own stack, since it may be too deep for recursion."""
        source = self.document.text
        stack: list[tuple[Element, Iterator[Piece], Setting, list[Node]]] = []
        pieces: Iterator[Piece] = iter((element,))
        nodes: list[Node] = []
        while True:
            for piece in pieces:
                if not isinstance(piece, Element):
                    node = self._text(element, piece[0], *trimmed(source, piece[1], piece[2]))
                    node.title = None if element.children else ""
                    nodes.append(node)
                elif piece.name[0] == "#":
                    nodes.append(other_node(piece))
                elif (reuse or (stack and not piece.children)) and self._is_reusable(piece):
                    nodes.append(self._record(piece, setting))
                else:
                    stack.append((element, pieces, setting, nodes))
                    content, setting = content_of(piece, setting, source)
                    element, pieces, nodes = piece, iter(content), self._attributes(piece) if piece.attributes else []
                    break
            else:
                if not stack:
                    return nodes[0]
                group = self._group(element, nodes)
                element, pieces, setting, nodes = stack.pop()
                nodes.append(group)

    def _is_reusable(self, element: Element) -> bool:
        return element.end - element.start <= _RECORD and not (self.document.mends and self.document.is_mended(element))

    def _record(self, element: Element, setting: Setting) -> Node:
        context = element.scope.key, self.document.context, setting
        context = self._contexts.setdefault(context, context)
        node = self.source.record(
            element.start, element.end, lambda *_: self._subtree(element, setting, reuse=False), context
        )
        element.children = ()  # their memory serves for the nodes to come
        return node

    def _group(self, element: Element, nodes: list[Node]) -> Node:
        if element.children:
            _name_steps(element.children, nodes)
        name = intern(f"{{{element.namespace}}}{element.name}") if element.namespace else element.name
        form = Declaring if element.scope.start == element.start else Group
        group = form(ELEMENT, tuple(nodes), element.start, element.end, name)
        group.key = _key(element.attributes) if element.attributes else None
        group.title = element.name
        if isinstance(group, Declaring):
            group.scope = element.scope
        return group

    def _attributes(self, element: Element) -> list[Node]:
        nodes = []
        for (name, value), written, start, _, end in located_attributes(self.document.text, element):
            node = self._attribute(element, intern(f"@{name}"), value, start, end)
            if name[0] == "{":
                node.title = intern(f"@{written}")
            nodes.append(node)
        if len(nodes) > 1:
            nodes.sort(key=lambda node: node.name or "")
        return nodes


def _key(attributes: Mapping[str, str]) -> str | None:
    """What tells an element from its namesakes, in matching and in paths."""
    for name in _KEYS:
        if attributes.get(name):
            return f"{name.rpartition('}')[2]}={attributes[name]}"
    return None


def trimmed(source: str, start: int, end: int) -> tuple[int, int]:
    """Text begins on the line of its first word."""
    if start < end and (source[start] in BLANKS or source[end - 1] in BLANKS):
        written = source[start:end]
        if ink := written.strip(BLANKS):
            start += len(written) - len(written.lstrip(BLANKS))
            end = start + len(ink)
    return start, end


def other_node(element: Element) -> Node:
    """The node of what stands among elements and is none."""
    if element.raw:
        return element.raw
    if element.name == COMMENT:
        return Text(REMARK, element.text, element.start, element.end)
    if element.name == INSTRUCTION:
        target, *data = _BLANK.split(element.text, maxsplit=1)
        return Verbatim(PROCESSING, "".join(data).strip(BLANKS), element.start, element.end, f"?{target}")
    return doctype_node(element, REMARK)


def text_node(text: str, start: int, end: int) -> Node:
    if not text.strip(BLANKS):
        return Verbatim(SPACE, text, start, end, shown=repr(text))
    return leaf(TEXT, text, start, end, None)


def is_stretch(node: Node) -> bool:
    return node.kind is TEXT or node.kind is SPACE


@twinned
def leaf(kind: Kind, text: str, start: int, end: int, name: str | None) -> Node:
    """One word is right or wrong, and several are compared word by word."""
    if " " in text or ((not text.isascii() or "\n" in text) and len(words_of(text)) > 1):
        return Verbatim(kind, text, start, end, name)
    return Value(kind, text, start, end, name, text)


def _name_steps(siblings: Sequence[Element], nodes: list[Node]) -> None:
    """Give each element its step in a path: `Line`, `Line 2` or `Line id=a7`. The nodes are the builder's own."""
    names = [sibling.name for sibling in siblings if sibling.name[0] != "#"]
    is_repeated: dict[str, bool] = {}
    for name in names:
        is_repeated[name] = name in is_repeated
    seen: dict[str, int] = {}
    groups = [node for node in nodes if node.name and node.name[0] not in "@?"]
    for name, node in zip(names, groups, strict=True):
        number = seen[name] = seen.get(name, 0) + 1
        node.title = f"{name} {node.key or number}" if node.key or is_repeated[name] else name
