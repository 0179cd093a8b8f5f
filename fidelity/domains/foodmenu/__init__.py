"""Restaurant menus, in plain text or Markdown.

Content: sections, and in them dishes in their order, each with its name, prices, description, details and tags;
any other text, as prose.
Ignored: wrapping, leaders, how a price is spelled, the order of a dish's tags, bullets, bold type and ruled lines.
"""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.foodmenu.dishes import DISH, split_alike
from fidelity.domains.foodmenu.layout import SECTION, parts_dishes, read_menu
from fidelity.options import Options
from fidelity.syntax.outline import PLAIN_LINES, rewrapped
from fidelity.syntax.reconciling import file_by_file
from fidelity.syntax.sections import mark_strays
from fidelity.syntax.wrapping import is_page
from fidelity.tree import Domain, Format, Kind, Node, Side

# Its new section says where such a dish went, so its place need not.
_STRAY_DISH = Kind(DISH.name, record=True, ordered=True, loose=True)

_COURSES = (
    "appeti[sz]ers|starters|mains|main (?:courses?|dishes)|entr[eé]es|desserts|drinks|beverages|cocktails|soups|salads"
    "|sandwiches|pizzas|burgers|sides|antipasti|vorspeisen"
)
_MONEY = r"(?:[$£€₹¥] ?[0-9][0-9.,]*+|[0-9][.,][0-9]{2}(?: ?€)?|[0-9] ?€)"
_PRICED = rf"[^\n|]{{3,200}}?{_MONEY}\**+(?: ++[\[(][A-Za-z, ]{{1,12}}[\])])*+ *+\n"
# A price list is a menu only under the name of a course, or in the benchmark's frame.
_HEADING = rf"(?:[#*=\- ]{{0,30}}+(?i:{_COURSES})[*=\-: ]*+|Location: .*+\nDate: .*+\n[-\s]*?--- [A-Z].*+)\n"
_MENU = rf"\A{PLAIN_LINES}{_HEADING}(?>(?:.*+\n){{0,8}}?{_PRICED}){{3}}"


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    def reconcile(old: Node, new: Node) -> tuple[Node, Node]:
        old, new = rewrapped(old, new, options, read_menu, parts_dishes)
        return mark_strays(old, split_alike(old, new), lambda node: node.kind is SECTION, _STRAY_DISH)

    return *file_by_file(seed.root, candidate.root, reconcile), ()


DOMAIN = Domain(
    "foodmenu",
    [Format("menu", read_menu, (".txt",), pattern=_MENU, sniff=is_page)],
    aliases=("menu",),
    summary="restaurant menus in plain text and Markdown",
    reconcile=_reconcile,
)
