"""What bears on elements from elsewhere in a drawing: style sheets, and links to ids."""

from __future__ import annotations

from collections import Counter
from urllib.parse import unquote

from fidelity.domains.vector.properties import LONGHANDS, PROPERTIES, XLINK_HREF
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml import INSTRUCTION, Element, XmlDocument

_LINK = compiled(r"""url\(\s*+["']?+#([^"'()\s]++)""")
_COMMENT = compiled(r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?+")
_RULE = compiled(r"([^{}]*+)(?:\{([^{}]*+)|\})?+")
_DECLARED = compiled(r"(?<![\w-])([\w-]++)\s*+:")
_SELECTED = compiled(r"\[\s*+([\w-]++)")
_SUBJECT = compiled(r"(?:[\w-]*+(?=[.#]))?+([.#]?+[\w-]++)[\w.#:-]*+")
_BY_PLACE = compiled(r"[+~]|-child|-of-type")
ANIMATIONS = ("set", "animate")
_REMOTE = frozenset(("style", "script", "link", *ANIMATIONS))
_NOTHING: frozenset[str] = frozenset()


class Survey:
    """used: the ids that an `href` names. An element that is used inherits from where it is used.

    dangling: the links that name no id.
    place_counts: something chooses among elements by their order, even among those that are not drawn.
    """

    def __init__(self, document: XmlDocument, root: Element | None) -> None:
        #: The properties that style sheets set, by `*`, a tag, a `.class` or an `#id` that an element must have.
        self.styled: dict[str, set[str]] = {}
        self.used: set[str] = set()
        self.place_counts = False
        elements = list(root.walk()) if root else []
        remote = [each for each in elements if each.name in _REMOTE]
        programs = [each for each in remote if each.name not in ANIMATIONS]
        self.is_animated = len(programs) < len(remote)
        if any(each.name == "link" for each in programs) or any(
            each.name == INSTRUCTION and each.text.startswith("xml-stylesheet") for each in document.children
        ):
            self.styled["*"] = set(PROPERTIES)
        for each in programs:
            if each.name == "style":
                self._read_sheet(each.own_text)
        may_link = any(sign in document.text for sign in ("url(", "href", "&#"))
        links = self._links(elements, root.namespace) if root and may_link else []
        ids = Counter([each.attributes.get("id") for each in elements] if links else ())
        self.dangling = [link for link in links if link[0] not in ids and unquote(link[0]) not in ids]
        self.place_counts |= len(programs) > 1 or any(ids[target] > 1 for target, _ in links)
        styled = frozenset((subject, frozenset(names)) for subject, names in self.styled.items())
        self.digest = hash((frozenset(self.used), styled, self.place_counts))

    def contested(self, element: Element) -> frozenset[str]:
        """The properties that a style sheet may set. It beats an attribute, and yields to `style`."""
        keys = ["*", element.name, f"#{element.get('id')}", *[f".{each}" for each in element.get("class").split()]]
        return _NOTHING.union(*[self.styled[key] for key in keys if key in self.styled])

    def _links(self, elements: list[Element], namespace: str) -> list[tuple[str, Element]]:
        links = []
        for element in elements:
            attributes = element.attributes
            if not attributes or element.namespace != namespace:
                continue
            if "url(" in (values := " ".join(attributes.values())):
                links += [(target, element) for target in _LINK.findall(values)]
            address = attributes.get("href") or attributes.get(XLINK_HREF)
            if address and address[0] == "#" and element.name != "a" and "(" not in address:
                links.append((address[1:], element))
                self.used.add(unquote(address[1:]))
        return links

    def _read_sheet(self, sheet: str) -> None:
        for selectors, body in _RULE.findall(_COMMENT.sub(" ", sheet)):
            self.place_counts |= _BY_PLACE.search(selectors) is not None
            # `[fill]` matches only while the property is an attribute.
            selected = _SELECTED.findall(selectors)
            if "style" in selected or "@import" in selectors.lower():
                selected = list(PROPERTIES)
            if selected:
                self.styled.setdefault("*", set()).update(PROPERTIES.keys() & selected)
            declared = _DECLARED.findall(body.lower())
            names = {each for name in declared for each in (name, *LONGHANDS.get(name, ())) if each in PROPERTIES}
            for selector in selectors.split(",") if names else ():
                subject = _SUBJECT.fullmatch("".join(selector.replace(">", " ").split()[-1:]))
                simple = subject and "@" not in selectors and "(" not in selectors
                self.styled.setdefault(subject[1] if subject and simple else "*", set()).update(names)
