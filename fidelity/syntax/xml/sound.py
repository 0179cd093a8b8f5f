"""A well-formed file, read in one pass and with no checks. It gives the elements that the tolerant reader would."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from xml.parsers import expat

from fidelity.syntax.patterns import Pattern, compiled
from fidelity.syntax.xml.elements import COMMENT, DOCTYPE, INSTRUCTION, Element, Scope
from fidelity.syntax.xml.entities import Entities
from fidelity.syntax.xml.names import REMEMBERED_TAGS, Names
from fidelity.syntax.xml.tags import DECLARATION, plain_content
from fidelity.tree.twins import twinned

# Attributes with nothing in them to resolve.
_SIMPLE_ATTRIBUTES = r'(?:\s++(?!xmlns)[\w.-]++="[^"&\n\t]*+")*+'
_REST_OF_TAG = r"""(?:[^"'/>]++|"[^"]*+"|'[^']*+')*+"""
_COMMENT = r"!--[^-]*+(?:-[^-]++)*+-->"
_CDATA = r"!\[CDATA\[[^\]]*+(?:\](?!\]>)[^\]]*+)*+\]\]>"
_PAIR = compiled(r'\s++([^=]++)="([^"]*+)"')
_DECLARES = compiled(r"<\?xml\s")
# Expat takes a file by the megabyte, and each time reads an unfinished tag again.
_LONGEST = 2**24
# Expat has no limit on nesting, so a file whose head leaves so many tags open goes to the reader that has.
_HEAD, _MOST_OPEN = 2**17, 4000


def is_sound(text: str) -> bool:
    """Whether it is well-formed, declares its prefixes, and has no internal subset."""
    if len(text) > _LONGEST or (_DECLARES.match(text) and not DECLARATION.match(text)):
        return False
    head = text[:_HEAD] if len(text) > _HEAD else ""
    if head.count("<") - 2 * head.count("</") - head.count("/>") > _MOST_OPEN:
        return False
    parser = expat.ParserCreate("utf-8", " ")
    parser.StartDoctypeDeclHandler = _refuse_subset
    try:
        parser.Parse(text, True)
    except expat.ExpatError:
        return False
    return True


def _refuse_subset(_name: str, _system: str | None, _public: str | None, has_subset: int) -> None:
    if has_subset:
        raise expat.ExpatError


@lru_cache(maxsize=16)
def _markup(plain: str, folded: Sequence[str]) -> Pattern:
    """An element that holds only text is one match, and so is one that is folded."""
    inner = rf"(?:{plain})(?=</\1\s*+>)|[^<]*+" if plain else "[^<]*+"
    named = "|".join(rf"(?<=[<:]{name})" for name in folded) or "(?!)"
    # It stays open if it is long, or if a namesake in it could be taken for its end.
    whole = rf"(?:[^<]*+<(?:(?![!?]|/?\1[\s/>])|{_COMMENT}|{_CDATA})){{0,500}}+[^<]*+(?=</\1\s*+>)"
    start = rf"([^\s/>!?]++)({named})?({_SIMPLE_ATTRIBUTES})\s*+({_REST_OF_TAG})"
    other = rf"{_COMMENT}|{_CDATA}|\?(?>.*?\?>)|!(?:{_REST_OF_TAG})>"
    return compiled(
        rf"<(?:/[^>]*+>|{start}(?:/>|>((?(2){whole}|(?!))|{inner})(</\1\s*+>)?)|({other}))([^<]*+)",
        re.ASCII | re.DOTALL,
    )


@twinned
class Folded(Element):
    """A record with its attributes, and with no text or children until it is unfolded.

    So a record that the seed has too is never scanned, and `typed.TypedBuilder` reads most others from their text.
    """

    __slots__ = ("depth", "reader")

    depth: int
    #: None once it is unfolded.
    reader: SoundReader | None

    def unfold(self) -> None:
        if reader := self.reader:
            self.reader = None
            reader.fill(self, self.depth)


class SoundReader:
    def __init__(
        self, text: str, entities: Entities, names: Names, check_depth: Callable[[int], None], plain: str
    ) -> None:
        self._text = text
        self._entities = entities
        self._names = names
        self._check_depth = check_depth
        self._plain = plain
        self._plain_content = plain_content(plain)
        self._deepest = 0
        self._tag_names: dict[str, str] = {}
        self._attributes: dict[str, Mapping[str, str]] = {}

    def top_level(self, folded: Sequence[str]) -> Sequence[Element]:
        start = declaration.end() if (declaration := DECLARATION.match(self._text)) else 0
        file = Element("", start, start, len(self._text), len(self._text))
        self.fill(file, 0, tuple(folded))
        for child in file.children:
            child.tail = ""
        return file.children

    @twinned
    def fill(self, parent: Element, depth: int, folded: tuple[str, ...] = ()) -> None:
        """Read what an element at this depth holds."""
        text, resolved, tags = self._text, self._entities.in_text, self._tag_names
        first, last = parent.inner_start, parent.inner_end
        own = text[first : found if (found := text.find("<", first, last)) >= 0 else last]
        parent.text = resolved(own, first) if "&" in own else own
        stack: list[tuple[Element, list[Element]]] = []
        siblings: list[Element] = []
        # CDATA with the text after it, by its parent and the child before it.
        sections: dict[tuple[Element, Element | None], list[str]] = {}
        scope = parent.scope
        for match in _markup(self._plain, folded).finditer(text, first, last):
            tag, folds, simple, rest, inner, closing, other, tail = match.groups()
            start, stop = match.start(), match.start(8)
            if "&" in tail:
                tail = resolved(tail, stop)
            if tag is None and other is None:
                parent.children, parent.inner_end, parent.end, parent.tail = siblings or (), start, stop, tail
                parent, siblings = stack.pop()
                scope = parent.scope
                depth -= 1
                continue
            if other and other[1] == "[":
                sections.setdefault((parent, siblings[-1] if siblings else None), []).append(other[8:-3] + tail)
                continue
            if depth >= self._deepest:
                self._reach(depth + 1)
            if other:
                siblings.append(self._other(start, stop, tail, scope))
                continue
            tag = tags.setdefault(tag, tag)
            inner_start, inner_end = (stop, stop) if inner is None else match.span(5)
            is_whole = closing or inner is None
            element: Element
            if folds is not None and is_whole:
                element = Folded(tag, start, inner_start, inner_end, stop, "", tail, scope)
                element.reader, element.depth = self, depth + 1
            else:
                inner = "" if not inner else resolved(inner, inner_start) if "&" in inner else inner
                element = Element(tag, start, inner_start, inner_end, stop, inner, tail, scope)
            if rest:
                self._names.read_attributes(element)
                element.namespace = element.scope.default
            elif simple:
                element.attributes = self._attributes.get(simple) or self._simple_attributes(simple)
            if ":" in tag:
                element.namespace, element.name = self._names.resolved(tag, element)
            siblings.append(element)
            if not is_whole:
                stack.append((parent, siblings))
                parent, siblings, scope = element, [], element.scope
                depth += 1
        parent.children = siblings or ()
        for (holder, before), parts in sections.items():
            if before:
                before.tail += "".join(parts)
            else:
                holder.text += "".join(parts)

    def _reach(self, depth: int) -> None:
        self._deepest = depth
        self._check_depth(depth)

    def _simple_attributes(self, written: str) -> Mapping[str, str]:
        attributes = dict(_PAIR.findall(written))
        if len(self._attributes) < REMEMBERED_TAGS:
            self._attributes[written] = attributes
        return attributes

    def _other(self, start: int, end: int, tail: str, scope: Scope) -> Element:
        if self._text[start + 1] == "?":
            name, first, last = INSTRUCTION, start + 2, end - 2
        elif self._text[start + 2] == "-":
            name, first, last = COMMENT, start + 4, end - 3
        else:
            name, first, last = DOCTYPE, start + 9, end - 1
            self._entities.declare(self._text[start:end])
        return Element(name, start, first, last, end, self._text[first:last], tail, scope)
