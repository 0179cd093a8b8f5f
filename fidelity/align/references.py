"""Give the candidate the seed's labels, so that references compare by what they point to.

The labelled groups are matched first, blind to all labels. After that a consistent renumbering has
left no trace, and only the groups that something points to still have labels.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from fidelity.align.features import Features, distinct
from fidelity.align.matching import ABSORBED, Matching
from fidelity.align.neighbours import Link, Network, match_identical
from fidelity.align.position import facing
from fidelity.align.siblings import match
from fidelity.align.tables import match_columns, strips_of
from fidelity.tree import Column, Group, Node, Reference, Table, rewrite, walk
from fidelity.tree.words import words_of

Labels = dict[Hashable, Hashable]


@dataclass
class _Graph:
    """The labelled groups of one document, blind to labels, and the references among them."""

    targets: dict[Hashable, Node] = field(default_factory=dict)
    #: The labels under each parent, by the names and keys that lead to it.
    scopes: dict[Hashable, list[Hashable]] = field(default_factory=dict)
    #: Equal for identical groups under one parent.
    digests: dict[Hashable, int] = field(default_factory=dict)
    #: Those that their position cannot tell apart.
    unordered: list[Hashable] = field(default_factory=list)
    tables: list[tuple[Table, list[Hashable]]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)


def resolve_references(seed: Node, candidate: Node) -> tuple[Node, Node]:
    if not (seed.linked or candidate.linked) or seed.digest == candidate.digest:
        return seed, candidate
    blind = _relabelled(seed, lambda _: None), _relabelled(candidate, lambda _: None)
    old, new = _graph(seed, blind[0]), _graph(candidate, blind[1])
    if not old.links or not new.links:
        return blind
    labels = _match_targets(old, new)
    taken = set(labels.values())

    def translated(label: Hashable) -> Hashable:
        # A label with no partner stays, so that a link whose target was deleted is itself unchanged.
        return labels.get(label, (label, "new") if label in taken else label)

    used = {target for *_, target in old.links} | {translated(target) for *_, target in new.links}
    return (
        _relabelled(seed, lambda label: label if label in used else None),
        _relabelled(candidate, lambda label: each if (each := translated(label)) in used else None),
    )


def _relabelled(root: Node, new_label: Callable[[Hashable], Hashable]) -> Node:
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


def _graph(root: Node, blind_root: Node) -> _Graph:
    graph = _Graph()
    stack: list[tuple[Node, Node, Hashable, Hashable]] = [(root, blind_root, (), None)]
    while stack:
        parent, blind_parent, scope, holder = stack.pop()
        if isinstance(parent, Table) and isinstance(blind_parent, Table):
            graph.tables.append((blind_parent, [column.label for column in parent.columns]))
        below = []
        for index, (node, blind) in enumerate(zip(parent.children, blind_parent.children, strict=True)):
            if not node.linked or isinstance(node, Column):
                continue
            if isinstance(node, Reference):
                role = hash(
                    (blind_parent.digest, blind.digest, index if parent.kind.ordered else 0, holder == node.target)
                )
                graph.links.append((holder, role, node.target))
                continue
            if node.label is not None and node.label not in graph.targets:
                graph.targets[node.label] = blind
                graph.digests[node.label] = hash((scope, blind.digest))
                graph.scopes.setdefault(scope, []).append(node.label)
                if not parent.kind.ordered or node.kind.loose:
                    graph.unordered.append(node.label)
            inner = (scope, node.kind.name, node.name, node.key)
            below.append((node, blind, inner, holder if node.label is None else node.label))
        stack += reversed(below)
    return graph


def _match_targets(old: _Graph, new: _Graph) -> Labels:
    """The seed's label for each of the candidate's that has a partner."""
    networks = Network(old.digests, old.links), Network(new.digests, new.links)
    labels = match_identical(*networks, old.unordered, new.unordered) if old.unordered and new.unordered else {}
    for scope, seeds in old.scopes.items():
        _by_content(old, new, seeds, new.scopes.get(scope, []), labels)
    _by_content(old, new, list(old.targets), list(new.targets), labels)
    _by_columns(old, new, labels)
    return labels


def _by_content(old: _Graph, new: _Graph, seeds: list[Hashable], candidates: list[Hashable], labels: Labels) -> None:
    if all(label in labels for label in candidates):
        return
    matching = Matching(
        [old.targets[each] for each in seeds], [new.targets[each] for each in candidates], True, _features
    )
    places = {label: i for i, label in enumerate(seeds)}
    taken = set(labels.values())
    for i, label in enumerate(seeds):
        if label in taken:
            matching.forward[i] = ABSORBED
    for j, label in enumerate(candidates):
        if label in labels:
            matching.backward[j] = ABSORBED
            if labels[label] in places:
                matching.pair(places[labels[label]], j)
    match(matching)
    for gap in matching.gaps(matching.moved()):
        sides = [matching.seed[i] for i in gap.seed], [matching.candidate[j] for j in gap.candidate]
        for i, j in facing(*sides, _features):
            matching.pair(gap.seed[i], gap.candidate[j])
    labels.update((candidates[j], seeds[i]) for i, j in matching.pairs())


def _by_columns(old: _Graph, new: _Graph, labels: Labels) -> None:
    """Match the columns of the tables that have the same place among the tables, by content or by order."""
    tables = [[table for table in graph.tables if any(label is not None for label in table[1])] for graph in (old, new)]
    matching = Matching([table for table, _ in tables[0]], [table for table, _ in tables[1]], False, _features)
    match(matching)
    for i, j in [*matching.pairs(), *zip(*matching.free(), strict=False)]:
        (seed, seed_labels), (candidate, candidate_labels) = tables[0][i], tables[1][j]
        columns, replaced = match_columns(strips_of(seed), strips_of(candidate))
        pairs = ((candidate_labels[j], seed_labels[i]) for i, j in [*columns.pairs(), *replaced])
        labels.update(pair for pair in pairs if None not in pair)


def _features(root: Node) -> Features:
    """Values and words without their names, since a new column may have renamed every cell."""
    leaves = (node for node in walk(root) if node.kind.unit and not isinstance(node, Group | Reference))
    return distinct([word for node in leaves for word in words_of(node.meaning)] or [""])
