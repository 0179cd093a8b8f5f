"""Links within a page: https://html.spec.whatwg.org/multipage/browsing-the-web.html#the-indicated-part-of-the-document"""

from __future__ import annotations

from urllib.parse import unquote

from fidelity.syntax.html.elements import BLANKS, Element, Page
from fidelity.syntax.html.tags import HAS_TEMPLATE
from fidelity.tree import Source

# A route of a script, or a passage that the browser is to find.
_NO_ID = ("/", "!", "?", ":~:")


def check_links(source: Source, page: Page) -> None:
    """Note each link to `#name`, and each label `for` a field, where nothing has that id."""
    ids: set[str] = set()
    pointers: list[tuple[Element, str, str]] = []
    stack = [page.html, page.body]
    while stack:
        element = stack.pop()
        stack += reversed(element.children)
        if not element.attributes:
            continue
        ids.add(element.get("id"))
        if element.name in ("a", "area"):
            ids.add(element.get("name"))
            address = element.get("href").strip(BLANKS)
            if address.startswith("#") and address.lower() != "#top" and not address.startswith(_NO_ID, 1):
                pointers.append((element, "href", address[1:].partition(":~:")[0]))
        elif element.name == "label":
            pointers.append((element, "for", element.get("for")))
    for element, attribute, target in pointers:
        if target and target not in ids and unquote(target) not in ids and not HAS_TEMPLATE.search(target):
            _, start, end = element.attributes[attribute]
            at = element.attributes_at + start, element.attributes_at + end
            source.problem("undefined-id", f"nothing has the id {target[:60]!r}", at=at)
