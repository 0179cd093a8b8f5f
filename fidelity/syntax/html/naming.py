"""What a path calls an element."""

from __future__ import annotations

from collections.abc import Hashable

from fidelity.syntax.html.elements import TEXT, Element
from fidelity.syntax.tokens import word_set
from fidelity.tree.words import folded

_NAMED_BY = {
    **dict.fromkeys(("input", "select", "textarea", "button", "output", "form", "param"), ("name",)),
    "label": ("for",),
    "option": ("value",),
    "meta": ("name", "property", "http-equiv"),
    "link": ("rel",),
    "script": ("src",),
}
# These seldom hold their like, so one that faces another is its counterpart and no wrapper.
_LANDMARKS = word_set("head header footer nav main article aside form fieldset figure button label select")
_ENOUGH_PIECES = 40


def title_of(element: Element) -> tuple[str | None, Hashable]:
    """Its title (`input name=email`, `nav#menu`, `div.card`), and the same as a key if that identifies it."""
    tag = element.name
    for attribute in _NAMED_BY.get(tag, ()):
        if value := element.get(attribute):
            title = f"{tag} {attribute}={value}"
            return title, title
    if value := element.get("id"):
        title = f"{tag}#{value}"
        return title, title
    classes = element.get("class").split(None, 1) if tag in ("div", "span", "section") else ()
    key = (tag,) if tag in _LANDMARKS else None
    return f"{tag}.{classes[0]}" if classes and "{" not in classes[0] else None, key


def words_in(element: Element) -> str:
    """Its first words, whatever markup they are in."""
    pieces: list[str] = []
    stack = [element]
    for _ in range(_ENOUGH_PIECES):
        if not stack:
            break
        element = stack.pop()
        if element.name == TEXT:
            pieces.append(element.text)
        elif element.name == "br":
            pieces.append(" ")
        elif element.has_words:
            stack += reversed(element.children[:_ENOUGH_PIECES])
    return folded("".join(pieces))
