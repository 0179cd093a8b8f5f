"""An `xml:space="preserve"` that is lost or gained is one change, and not one for each indentation below it."""

from __future__ import annotations

from fidelity.syntax.differing import Part, edited
from fidelity.syntax.xml.builder import TEXT, is_stretch, text_node
from fidelity.syntax.xml.elements import COMMENT, INSTRUCTION, XML_SPACE, Element
from fidelity.syntax.xml.whitespace import Setting, content_of
from fidelity.tree import Group, Node, walk

_ATTRIBUTE = f"@{XML_SPACE}"
_DEEPEST = 100


def with_one_rule_for_space(seed: list[Part], candidate: list[Part]) -> tuple[Node, Node]:
    """The two roots. What only one of them preserves is read as the other reads it."""
    return _relaxed_against(seed, candidate), _relaxed_against(candidate, seed)


def _relaxed_against(side: list[Part], other: list[Part]) -> Node:
    preserved: set[int] = set()
    outermost = []
    for number, (node, parent, _) in enumerate(side):
        if parent in preserved:
            preserved.add(number)
        elif _preserves(node):
            preserved.add(number)
            outermost.append(number)
    if not outermost:
        return side[0].node
    steps = {_step(other, number) for number in range(len(other))}
    steps -= {_step(other, number) for number, part in enumerate(other) if _preserves(part.node)}
    return edited(side, {number: _relaxed for number in outermost if _step(side, number) in steps})


def _step(parts: list[Part], number: int) -> tuple[object, object]:
    node, parent, _ = parts[number]
    return parts[parent].node.title if parent >= 0 else None, node.title


def _preserves(node: Node) -> bool:
    return any(child.name == _ATTRIBUTE and child.meaning == "preserve" for child in node.children)


def _relaxed(node: Node, setting: Setting = Setting.DATA, depth: int = 0) -> Node:
    """An element as it would have been built without the attribute."""
    if not isinstance(node, Group) or depth > _DEEPEST:
        return node
    if depth and any(child.name == _ATTRIBUTE for child in node.children):
        return node
    element, stands_for = _as_element(node)
    pieces, setting = content_of(element, setting, "")
    children = [child for child in node.children if _is_attribute(child)]
    for piece in pieces:
        if isinstance(piece, Element):
            children.append(_relaxed(stands_for[piece], setting, depth + 1))
        else:
            children.append(text_node(*piece))
            children[-1].title = None if stands_for else ""
    return node.changed(children=children)


def _is_attribute(node: Node) -> bool:
    return (node.name or "").startswith("@")


def _as_element(group: Group) -> tuple[Element, dict[Element, Node]]:
    """As much of a preserved element as the rules for white space ask about, and the node of each child."""
    start, end = group.start - group.shift, group.end - group.shift
    element = Element(_name(group), start, start, end, end)
    stands_for: dict[Element, Node] = {}
    for child in group.children:
        if is_stretch(child) and stands_for:
            next(reversed(stands_for)).tail += child.meaning
        elif is_stretch(child):
            element.text, element.inner_start = child.meaning, child.start
        elif not _is_attribute(child):
            words = next((node.meaning for node in walk(child) if node.kind is TEXT), "")
            stands_for[Element(_name(child), child.start, child.start, child.end, child.end, words)] = child
    element.children = list(stands_for)
    return element, stands_for


def _name(node: Node) -> str:
    if node.name is None:
        return COMMENT
    return INSTRUCTION if node.name[0] == "?" else node.name.rpartition("}")[2]
