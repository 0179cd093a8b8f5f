"""What one tree has of labels and references."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from fidelity.tree import Column, Node, Reference, Table


class Knot(NamedTuple):
    """A node that has references among its children, such as a bond or the corners of a face."""

    node: Node
    targets: list[Hashable]
    blind: Node
    #: The blind digest of what it is part of.
    whole: int
    #: The label of the group that it lies in, and the index of the knot that it lies in within that group.
    holder: Hashable
    outer: int | None
    #: A digest of where it stands in its holder.
    place: int


@dataclass
class Graph:
    """The labelled groups of one document, blind to labels, and the references among them."""

    targets: dict[Hashable, Node] = field(default_factory=dict)
    #: The labels under each parent, by the names and keys that lead to it.
    parents: dict[Hashable, list[Hashable]] = field(default_factory=dict)
    #: Equal for identical groups under one parent.
    digests: dict[Hashable, int] = field(default_factory=dict)
    #: Those that their position cannot tell apart.
    unordered: set[Hashable] = field(default_factory=set)
    tables: list[tuple[Table, list[Hashable]]] = field(default_factory=list)
    knots: list[Knot] = field(default_factory=list)
    #: The targets of the references.
    used: set[Hashable] = field(default_factory=set)

    @cached_property
    def missing(self) -> dict[Hashable, None]:
        """The labels that unordered records link to, and that no group or column has."""
        absent = self.used.difference(self.targets, *(columns for _, columns in self.tables))
        held = (label for knot in self.knots if absent and knot.holder in self.unordered for label in knot.targets)
        return {label: None for label in held if label in absent}


def is_renumbered(old: Graph, new: Graph) -> bool:
    """Whether labels were dealt out anew. No match is asked, since it may pair records that are alike in any order."""
    if any(label in new.targets for label in old.missing) and any(label in old.targets for label in new.missing):
        return True
    known = set(old.digests.values())
    kept = [old.digests.get(label) == digest for label, digest in new.digests.items() if digest in known]
    return 2 * sum(kept) < len(kept)


def graph_of(root: Node, blind_root: Node) -> Graph:
    """Read the labels from `root`, and all content from its twin without labels."""
    graph = Graph()
    stack: list[tuple[Node, Node, int, int, Hashable, int | None, int]] = [(root, blind_root, 0, 0, None, None, 0)]
    while stack:
        parent, blind_parent, whole, path, holder, outer, place = stack.pop()
        if isinstance(parent, Table) and isinstance(blind_parent, Table):
            graph.tables.append((blind_parent, [column.label for column in parent.columns]))
        if targets := [node.target for node in parent.children if isinstance(node, Reference)]:
            graph.used.update(targets)
            graph.knots.append(Knot(parent, targets, blind_parent, whole, holder, outer, place))
            outer = len(graph.knots) - 1
            if len(targets) == len(parent.children):
                continue
        below = []
        for index, (node, blind) in enumerate(zip(parent.children, blind_parent.children, strict=True)):
            if not node.linked or isinstance(node, Column | Reference):
                continue
            in_sequence = parent.kind.ordered and not node.kind.loose
            if (label := node.label) is not None and label not in graph.targets:
                graph.targets[label] = blind
                graph.digests[label] = hash((path, blind.digest))
                graph.parents.setdefault(path, []).append(label)
                if not in_sequence:
                    graph.unordered.add(label)
            if label is None or any(child.linked for child in node.children):
                inner = hash((path, node.kind.name, node.name, node.key))
                within = 0 if holder is None else hash((place, blind.digest, index * in_sequence))
                owners = (holder, outer, within) if label is None else (label, None, 0)
                below.append((node, blind, blind_parent.digest, inner, *owners))
        stack += reversed(below)
    return graph
