"""An element's attributes, with what its `style` holds among them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import cache
from operator import attrgetter

from fidelity.domains.vector.paths import read_path, read_points
from fidelity.domains.vector.properties import DECLARATION, EDITORS, IN_CSS, LONGHANDS, XLINK_HREF
from fidelity.syntax.html.styles import declarations_in
from fidelity.syntax.xml import Element
from fidelity.syntax.xml.siblings import sort_by_name
from fidelity.syntax.xml.tags import located_attributes
from fidelity.syntax.xml.vocabulary import NAME, REMARK, Field, Rule, kind_of_value
from fidelity.tree import Group, Node, Source

Names = frozenset[str]
#: Declarations with their offsets in a `style`; and the properties that its shorthands set.
_Style = tuple[list[Node], Names]

_GEOMETRY = {"d": read_path, "points": read_points}
_GEOMETRY_KIND = kind_of_value("attribute", "essential")
# It has no effect, unless a reader does not understand the one that beats it.
_OVERRIDDEN = kind_of_value("attribute", "remark")
_RESETS = {
    f"@{where}{shorthand}": [f"@{place}{name}" for name in names for place in ("", "style ")]
    for shorthand, names in LONGHANDS.items()
    for where in ("", "style ")
    if where or shorthand in IN_CSS
}
_NAME = attrgetter("name")
_NO_STYLE: _Style = [], frozenset()


@cache
def without_default(field: Field) -> Field:
    return replace(field, default=None)


class Attributes:
    """Reads those of one file. The same few come again and again, so each is spelled once, and then only placed."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._attributes: dict[tuple[Rule, Names], dict[tuple[str, str], Node]] = defaultdict(dict)
        self._declarations: dict[tuple[str, str, bool], Node] = {}
        self._styles: dict[tuple[str, Names, Names], _Style] = {}

    def read(self, element: Element, rule: Rule, contested: Names, set_elsewhere: Names) -> list[Node]:
        """contested: the properties that a style sheet may set. set_elsewhere: those, and what it may inherit."""
        style = element.attributes.get("style")
        declared, longhands = _NO_STYLE if style is None else self._style(style, contested, set_elsewhere)
        if longhands:
            set_elsewhere |= longhands
        known = self._attributes[rule, set_elsewhere]
        nodes: list[Node] = []
        stronger: list[Node] = []
        for attribute, written, start, inner, end in located_attributes(self._source.text, element):
            if (node := known.get(attribute)) is not None:
                nodes.append(_placed(node, start, end))
                continue
            name, text = attribute
            if name == "style" or name in _GEOMETRY:
                # An entity makes the value longer than it is written, and then its parts have no offsets.
                is_literal = inner + len(text) < end
                if name == "style":
                    for each in declared:
                        stronger.append(each.moved(inner) if is_literal else _placed(each, start, end))
                    continue
                if is_literal:
                    parts = _GEOMETRY[name](self._source, text, inner)
                    nodes.append(Group(_GEOMETRY_KIND, parts, start, end, f"@{name}", title=name))
                    continue
            if name[0] != "{":
                field, title = rule.attributes.get(name, rule.other), name
            elif name == XLINK_HREF and "href" not in element.attributes:
                field, name, title = NAME, "href", "href"
            else:
                field, title = REMARK if any(map(name.__contains__, EDITORS)) else rule.other, written
            node = (without_default(field) if name in set_elsewhere else field).node(text, start, end, f"@{name}")
            assert node is not None
            node.title = title
            nodes.append(node)
            if attribute[0] != XLINK_HREF:
                known[attribute] = node
        if stronger:
            nodes += stronger
            if longhands or len(set(map(_NAME, nodes))) < len(nodes):
                nodes = _cascaded(nodes)
        sort_by_name(nodes)
        return nodes

    def _style(self, text: str, contested: Names, set_elsewhere: Names) -> _Style:
        if known := self._styles.get(key := (text, contested, set_elsewhere)):
            return known
        declarations = list(declarations_in(text, 0))
        longhands = frozenset([name for each in declarations if each[0] in LONGHANDS for name in LONGHANDS[each[0]]])
        nodes = []
        for name, value, start, end in declarations:
            may_reset = name in set_elsewhere or name in longhands
            field = IN_CSS.get(name, DECLARATION)
            if "!" in value:
                name = f"style {name} important"
            elif field is DECLARATION or name in contested:
                name = f"style {name}"
            if (node := self._declarations.get((name, value, may_reset))) is None:
                node = (without_default(field) if may_reset else field).node(value, start, end, f"@{name}")
                assert node is not None
                node.title = name.strip()
                self._declarations[name, value, may_reset] = node
            nodes.append(_placed(node, start, end))
        self._styles[key] = nodes, longhands
        return nodes, longhands


def _placed(node: Node, start: int, end: int) -> Node:
    copy = node.moved(0)
    copy.start = start
    copy.end = end
    return copy


def _cascaded(nodes: list[Node]) -> list[Node]:
    """With those marked that a later one beats."""
    taken: dict[str, Node] = {}
    beaten = []
    for node in nodes:
        name = node.name or ""
        beaten += [taken.pop(each) for each in (name, *_RESETS.get(name, ())) if each in taken]
        taken[name] = node
    marked = [
        each.changed(kind=_OVERRIDDEN, name=f"{each.name} overridden", title=f"{each.title} overridden")
        for each in beaten
    ]
    return [*taken.values(), *marked]
