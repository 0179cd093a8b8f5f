"""Attributes, each in one spelling: https://html.spec.whatwg.org/multipage/indices.html#attributes-3"""

from __future__ import annotations

from urllib.parse import quote

from fidelity.syntax.html import kinds
from fidelity.syntax.html.elements import BLANKS, Element
from fidelity.syntax.html.scripts import spell_script
from fidelity.syntax.html.styles import spell_declarations
from fidelity.syntax.html.tags import HAS_TEMPLATE, TEMPLATED
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set
from fidelity.tree import Node, Value, Verbatim
from fidelity.tree.decoding import composed
from fidelity.tree.words import folded

_ADDRESSES = word_set("href src action formaction poster data cite background manifest longdesc usemap xlink:href")
_LINKS = _ADDRESSES | word_set("srcset imagesrcset integrity")
_CONTROLS = word_set("form input select textarea button option optgroup label fieldset output script")
_DESCRIPTIVE = word_set("class style title placeholder role tabindex size rows cols")
_BOOLEAN = word_set(
    "allowfullscreen async autofocus autoplay checked compact controls default defer disabled formnovalidate hidden "
    "inert ismap itemscope loop multiple muted nohref nomodule noresize noshade novalidate nowrap open playsinline "
    "readonly required reversed selected"
)
_SETS = word_set("class rel sandbox headers itemprop itemref")
_CASELESS = word_set(
    "align bgcolor charset clear color crossorigin decoding dir enctype formenctype formmethod hreflang http-equiv "
    "lang loading method preload referrerpolicy rel scope shape valign wrap"
)
_LISTS = word_set("srcset imagesrcset sizes media accept coords allow d points viewbox transform")
# What these mean on a custom element is for its script to say.
_NOT_GLOBAL = (_CASELESS | _LISTS | {"data"}) - word_set("dir lang")
_DEFAULTS = {"class": "", "style": "", "colspan": "1", "rowspan": "1"}
_DEFAULT_TYPES = {"script": "text/javascript", "style": "text/css", "input": "text"}
_IMPLIED_NAMESPACES = {
    ("html", "xmlns", "http://www.w3.org/1999/xhtml"),
    ("svg", "xmlns", "http://www.w3.org/2000/svg"),
    ("math", "xmlns", "http://www.w3.org/1998/Math/MathML"),
}
# In a list of images, only a comma after a size is sure to be no part of an address.
_AFTER_SIZE = compiled(r"( [0-9.]{1,12}[wx]) ?, ?")
_COMMA = compiled(r" ?, ?")
_TO_ESCAPE = compiled(r"(%[0-9A-Fa-f]{2})|[^!-~]++")


def attribute_nodes(element: Element, owner: str = "") -> list[Node]:
    """`owner` begins their names, where they stand outside their element's node."""
    nodes: list[Node] = []
    tag, at = element.name, element.attributes_at
    for name, (value, start, end) in element.attributes.items():
        if name == "xmlns" and (tag, name, value) in _IMPLIED_NAMESPACES:
            continue
        shown = value if value.isascii() else composed(value)
        meaning = _meaning(element, name, shown)
        label = f"{owner}@{name}"
        is_link = (
            name in _LINKS or meaning.startswith(("http://", "https://")) or (tag == "meta" and _redirects(element))
        )
        if meaning == (_DEFAULT_TYPES.get(tag) if name == "type" else _DEFAULTS.get(name)):
            nodes.append(Value(kinds.IDLE_ATTRIBUTE, shown or name, at + start, at + end, label, meaning))
        elif is_link or name.startswith("on") or (tag in _CONTROLS and _is_functional(name)):
            nodes.append(Value(kinds.ESSENTIAL_ATTRIBUTE, shown or name, at + start, at + end, label, meaning))
        elif name in ("class", "id") or not meaning:
            nodes.append(Value(kinds.ATTRIBUTE, shown or name, at + start, at + end, label, meaning))
        else:
            nodes.append(Verbatim(kinds.ATTRIBUTE, meaning, at + start, at + end, label, shown=shown))
    return nodes


def _redirects(meta: Element) -> bool:
    return meta.get("http-equiv").lower() == "refresh"


def _is_functional(name: str) -> bool:
    return name not in _DESCRIPTIVE and not name.startswith(("aria-", "data-"))


def _meaning(element: Element, name: str, value: str) -> str:
    if name == TEMPLATED or (("{" in value or "<" in value) and HAS_TEMPLATE.search(value)):
        return folded(value) if name in _SETS or name in ("style", TEMPLATED) else value
    if "-" in element.name and name in _NOT_GLOBAL:
        return value
    if name in _CASELESS or (name == "type" and element.name in ("input", "button", "script", "style", "link")):
        value = value.lower()
    if name in _SETS:
        return " ".join(sorted(set(folded(value).split(" "))))
    if name in _ADDRESSES:
        address = value.strip(BLANKS).replace("\n", "").replace("\t", "")
        return _TO_ESCAPE.sub(
            lambda found: found[0].upper() if found[1] else quote(found[0], errors="replace"), address
        )
    if name in _BOOLEAN:
        return "" if value.lower() == name else value
    if name == "style":
        return spell_declarations(value)
    if name.startswith("on") and len(name) > len("once"):
        return spell_script(value)
    if name.endswith("srcset"):
        return _AFTER_SIZE.sub(r"\1, ", folded(value))
    if name in _LISTS or (name == "content" and element.get("name") == "viewport"):
        return _COMMA.sub(", ", folded(value))
    if name == "content" and element.get("http-equiv").lower() == "content-type":
        return "".join(value.lower().split())
    return folded(value) if name in ("alt", "aria-label") else value
