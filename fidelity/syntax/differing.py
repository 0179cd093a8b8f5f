"""The parts of two trees that may differ, which in most pairs are few."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import NamedTuple

from fidelity.tree import Node
from fidelity.tree.equals import unequal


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
            for index in unequal(children[side], children[1 - side]):
                child, parent = children[side][index], bisect_right(firsts, index) - 1
                parts.append(Part(child, first_parent + parent, index - firsts[parent]))
                levels[side].append(child)
    return sides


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
