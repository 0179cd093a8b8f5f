"""The parts of two trees that may differ, which in most pairs are few."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import NamedTuple

from fidelity.tree import Node
from fidelity.tree.twins import twinned


class Part(NamedTuple):
    """A node, the number of its parent among the parts (-1 for the root), and its index there."""

    node: Node
    parent: int
    position: int


def differing(seed: Node, candidate: Node) -> tuple[list[Part], list[Part]]:
    """The nodes of each tree that have no equal at their depth in the other, parents first; and the roots."""
    sides = [Part(seed, -1, 0)], [Part(candidate, -1, 0)]
    levels = [[seed], [candidate]]
    while any(levels):
        children = [[child for node in level for child in node.children] for level in levels]
        for side, parts in enumerate(sides):
            firsts = [0, *accumulate([len(node.children) for node in levels[side]])]
            first_parent, levels[side] = len(parts) - len(levels[side]), []
            for index in _without_equals(children[side], children[1 - side]):
                child, parent = children[side][index], bisect_right(firsts, index) - 1
                parts.append(Part(child, first_parent + parent, index - firsts[parent]))
                levels[side].append(child)
    return sides


@twinned
def _without_equals(nodes: list[Node], others: list[Node]) -> list[int]:
    """The indexes of the nodes that are left when each of the others has taken the first that equals it."""
    equals = Counter([other.digest for other in others])
    left = []
    for index, node in enumerate(nodes):
        if equals.get(node.digest):
            equals[node.digest] -= 1
        else:
            left.append(index)
    return left


def edited(parts: list[Part], edits: Mapping[int, Callable[[Node], Node]]) -> Node:
    """The root, with the parts of these numbers edited, children first. A node that stands twice changes once."""
    children: dict[int, list[Node]] = {}
    node = parts[0].node
    for number in reversed(range(len(parts) if edits else 0)):
        node, parent, position = parts[number]
        if number in children:
            node = node.changed(children=children.pop(number))
        if number in edits:
            node = edits[number](node)
        if node is not parts[number].node and parent >= 0:
            if parent not in children:
                children[parent] = list(parts[parent].node.children)
            children[parent][position] = node
    return node
