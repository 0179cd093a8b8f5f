"""HTML, read to the tree that a browser builds: https://html.spec.whatwg.org/"""

from fidelity.syntax.html.builder import Builder
from fidelity.syntax.html.links import check_links
from fidelity.syntax.html.parser import parse_page
from fidelity.tree import Group, Source

__all__ = ["read_html"]


def read_html(source: Source, *, is_xml: bool = False) -> Group:
    page = parse_page(source, is_xml=is_xml)
    check_links(source, page)
    return Builder(source, page).build()
