"""What the reader gives."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from fidelity.tree import Node
from fidelity.tree.twins import twinned

# The names of what stands among elements and is none.
COMMENT = "#comment"
INSTRUCTION = "#instruction"
DOCTYPE = "#doctype"
UNPARSED = "#unparsed"

XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
XML_SPACE = f"{{{XML_NAMESPACE}}}space"


@twinned
class Scope:
    """The prefixes in force. The default namespace has the prefix "".

    declared: what the tag at `start` declares, and `spans` where.
    key: equal for equal declarations, here and above; fit for the `context` of `Source.record`.
    """

    __slots__ = ("declared", "default", "key", "parent", "spans", "start")

    def __init__(
        self, parent: Scope | None, declared: dict[str, str], spans: dict[str, tuple[int, int]], start: int
    ) -> None:
        self.start = start
        self.parent = parent
        self.declared = declared
        self.spans = spans
        self.default: str = declared.get("", parent.default if parent else "")
        self.key: int = hash((parent.key if parent else 0, frozenset(declared.items())))

    def get(self, prefix: str) -> str | None:
        scope: Scope | None = self
        while scope and prefix not in scope.declared:
            scope = scope.parent
        return scope.declared[prefix] if scope else None


TOP_SCOPE = Scope(None, {"xml": XML_NAMESPACE}, {}, -1)


@twinned
class Element:
    """An element; or, under one of the names that begin with `#`, a comment or the like.

    tag, name, namespace: `cbc:ID` as written, `ID`, and the address that `cbc` stands for, or "".
    attributes: by local name, or `{address}name` if in a namespace. Declarations are in `scope`.
    text, tail: the characters before its first child, and those after its end, with references
        and CDATA resolved. A comment's `text` is its content; an instruction's includes its target.
    start, end, inner_start, inner_end: its offsets with its tags, and without them.
    """

    __slots__ = (
        "attributes",
        "children",
        "end",
        "inner_end",
        "inner_start",
        "name",
        "namespace",
        "scope",
        "start",
        "tag",
        "tail",
        "text",
    )

    #: What `Source.raw` made of unparsed text. Put it in your tree.
    raw: Node | None = None
    _NO_ATTRIBUTES: Mapping[str, str] = MappingProxyType({})

    def __init__(
        self,
        tag: str,
        start: int,
        inner_start: int,
        inner_end: int,
        end: int,
        text: str = "",
        tail: str = "",
        scope: Scope = TOP_SCOPE,
    ) -> None:
        self.tag = self.name = tag
        self.start = start
        self.inner_start = inner_start
        self.inner_end = inner_end
        self.end = end
        self.text = text
        self.tail = tail
        self.scope = scope
        self.namespace = scope.default
        self.attributes = self._NO_ATTRIBUTES
        self.children: Sequence[Element] = ()

    def __repr__(self) -> str:
        return f"<Element {self.tag} at {self.start}>"

    @property
    def is_element(self) -> bool:
        return self.name[0] != "#"

    @property
    def elements(self) -> list[Element]:
        """The children that are elements."""
        return [child for child in self.children if child.name[0] != "#"]

    @property
    def own_text(self) -> str:
        """The characters that stand directly in it, even if comments cut them up."""
        return self.text + "".join([child.tail for child in self.children]) if self.children else self.text

    def get(self, attribute: str, default: str = "") -> str:
        return self.attributes.get(attribute, default)

    def find(self, name: str) -> Element | None:
        """The first child with this local name."""
        for child in self.children:
            if child.name == name:
                return child
        return None

    def findall(self, name: str) -> list[Element]:
        return [child for child in self.children if child.name == name]

    def findtext(self, name: str, default: str = "") -> str:
        """The text of the first child with this local name, stripped."""
        child = self.find(name)
        return default if child is None else child.own_text.strip()

    def walk(self) -> Iterator[Element]:
        """It and all below it, in the order of the document."""
        stack = [self]
        while stack:
            element = stack.pop()
            yield element
            if element.children:
                stack += element.children[::-1]


class Unparsed(Element):
    __slots__ = ("raw",)


class XmlDocument(NamedTuple):
    """One file.

    text: what the offsets count in.
    children: the root, and the comments, instructions, DOCTYPE and unparsed text around it.
    context: stands for the entities declared; fit for the `context` of `Source.record`.
    mends: the offsets, in order, of the tags that had to be supplied. Like text may be read differently around them.
    """

    text: str
    children: Sequence[Element]
    context: int
    mends: Sequence[int] = ()

    @property
    def mended(self) -> bool:
        return bool(self.mends)

    def is_mended(self, element: Element) -> bool:
        index = bisect_left(self.mends, element.start)
        return index < len(self.mends) and self.mends[index] <= element.end

    @property
    def root(self) -> Element | None:
        """The longest element at the top level. A sound document has just one."""
        elements = (child for child in self.children if child.is_element)
        return max(elements, key=lambda element: element.end - element.start, default=None)
