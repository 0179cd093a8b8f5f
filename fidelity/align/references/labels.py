"""Copies of a tree with other labels."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from fidelity.tree import Node, Reference, rewrite

#: The seed's label for each of the candidate's that has a partner.
Labels = dict[Hashable, Hashable]


def without_labels(root: Node) -> Node:
    """The tree without labels, its references pointing to nothing."""
    return relabelled(root, lambda _: None)


def relabelled(root: Node, new_label: Callable[[Hashable], Hashable]) -> Node:
    references: dict[int, Node] = {}  # formulas may share theirs

    def relabel(node: Node) -> Node:
        if isinstance(node, Reference):
            if id(node) not in references:
                target = new_label(node.target)
                references[id(node)] = node if target == node.target else node.changed(target=target)
            return references[id(node)]
        if node.label is not None and (label := new_label(node.label)) != node.label:
            return node.changed(label=label)
        return node

    return rewrite(root, relabel, linked_only=True)
