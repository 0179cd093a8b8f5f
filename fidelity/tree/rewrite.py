"""Walks over a tree. None recurses, so that depth is bounded by the options alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import is_

from fidelity.tree.nodes import Node
from fidelity.tree.twins import twinned


@twinned
def placed_children(node: Node) -> Sequence[Node]:
    """The children of a node that may be a reused one, with offsets that hold beside it."""
    if not node.shift:
        return node.children
    return [each.moved(node.shift) if each.start >= 0 or each.children else each for each in node.children]


def walk(root: Node) -> Iterator[Node]:
    """Every node, parents first, in the order of the document."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        if node.children:
            stack.extend(reversed(node.children))


def rewrite(root: Node, replace: Callable[[Node], Node | None], *, linked_only: bool = False) -> Node:
    """The tree with each node replaced, children first, or removed for None. The root stays.

    What does not change is shared with the original.
    """
    stack: list[tuple[Node, Iterator[Node], list[Node | None]]] = [(root, iter(root.children), [])]
    while True:
        node, remaining, done = stack[-1]
        for child in remaining:
            if linked_only and not child.linked:
                done.append(child)
                continue
            if child.children:
                stack.append((child, iter(child.children), []))
                break
            done.append(replace(child))
        else:
            stack.pop()
            if not all(map(is_, done, node.children)):
                node = node.with_children(done)
            if not stack:
                return node
            stack[-1][2].append(replace(node))
