"""What is layout, and how to keep an element that the model has no word for."""

from __future__ import annotations

from collections.abc import Container, Iterator
from fractions import Fraction

from fidelity.domains.musicsheet import kinds
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set
from fidelity.syntax.xml import Element
from fidelity.tree import Group, Kind, Node, Text, Value, canonical_number

_LAYOUT_ATTRIBUTES = word_set(
    """bezier-offset bezier-offset2 bezier-x bezier-x2 bezier-y bezier-y2 color dash-length default-x default-y
    enclosure font-family font-size font-style font-weight halign id justify letter-spacing line-height orientation
    placement print-dot print-leger print-lyric print-spacing relative-x relative-y rotation space-length spread
    system valign width {http://www.w3.org/XML/1998/namespace}space"""
)
_DECIMAL = compiled(r"[-+]?(?:[0-9]{1,12}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})")


def kept(element: Element, kind: Kind = kinds.OTHER, ignoring: Container[str] = ()) -> Node:
    """The element whole, but for its layout."""
    start, end, name = element.start, element.end, element.name.replace("-", " ")
    inside = [*attributes(element, kind, ignoring), *(kept(child, kind, ignoring) for child in element.elements)]
    text = text_of(element)
    if not inside:
        if " " in text:
            return Text(kind, text, start, end, name)
        return Value(kind, text or name, start, end, name, canonical_number(text) or text)
    if text and not element.elements:
        inside.append(Value(kind, text, start, end, title=""))
    return Group(kind, inside, start, end, name)


def attributes(element: Element, kind: Kind = kinds.OTHER, known: Container[str] = ()) -> list[Node]:
    return [
        Value(kind, value, element.start, element.inner_start, name.rpartition("}")[2], canonical_number(value))
        for name, value in sorted(element.attributes.items())
        if name not in _LAYOUT_ATTRIBUTES and name not in known
    ]


def others(element: Element, known: Container[str]) -> Iterator[Node]:
    """The children that a reader passed over: those it does not know, and any second one of those it does."""
    seen = set()
    for child in element.elements:
        if child.name not in known or child.name in seen:
            yield kept(child)
        seen.add(child.name)


def text_of(element: Element) -> str:
    return " ".join(element.own_text.split())


def number(text: str) -> Fraction | None:
    return Fraction(text) if _DECIMAL.fullmatch(text) else None


def integer(text: str) -> int | None:
    if len(text) == 1 and text in "0123456789":
        return int(text)
    value = number(text)
    return int(value) if value is not None and value.denominator == 1 else None
