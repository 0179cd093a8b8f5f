"""The order of typed siblings, and how a path tells them apart."""

from __future__ import annotations

from operator import attrgetter

from fidelity.syntax.xml.vocabulary import Rule, kind_of_element
from fidelity.tree import Group, Node
from fidelity.tree.twins import twinned

#: An element's local name, how a path calls it, its rule, and the index of its node.
Step = tuple[str, str, Rule, int]

_NAME = attrgetter("name")


@twinned
def sort_by_name(nodes: list[Node]) -> None:
    """Namesakes keep their order. Text and comments, which have no name, come first."""
    for node in nodes:
        if node.name is None:
            return nodes.sort(key=lambda node: node.name or "")
    return nodes.sort(key=_NAME)


def name_steps(steps: list[Step], nodes: list[Node]) -> None:
    """Give each element its step in a path: `visual`, `visual 2` or `link base`."""
    is_repeated: dict[str, bool] = {}
    for name, _, _, _ in steps:
        is_repeated[name] = name in is_repeated
    seen: dict[str, int] = {}
    for name, step, rule, index in steps:
        node = nodes[index]
        if rule.qualifier and not isinstance(node, Group):
            node.title = None
        elif is_repeated[name]:
            number = seen[name] = seen.get(name, 0) + 1
            if node.kind.optional:  # beside a namesake it may be the one that counts
                node = nodes[index] = node.changed(kind=kind_of_element(rule, name, False))
            node.title = f"{step} {node.key or number}"
        else:
            node.title = "" if not rule.title else f"{step} {node.key}" if node.key else step
