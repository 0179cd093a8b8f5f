"""Match the labelled groups of two trees: by their links, by their content, and as columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from fidelity.align.columns import match_columns, strips_of
from fidelity.align.features import Features, distinct
from fidelity.align.matching import ABSORBED, Matching
from fidelity.align.position import facing
from fidelity.align.references.components import match_network
from fidelity.align.references.graph import Graph, is_renumbered
from fidelity.align.references.labels import Labels
from fidelity.align.references.neighbours import by_neighbours, missing_targets
from fidelity.align.references.network import Network, add_graph
from fidelity.align.siblings import match
from fidelity.tree import Group, Node, Reference, walk
from fidelity.tree.words import words_of


def match_targets(old: Graph, new: Graph) -> Labels:
    renumbered = is_renumbered(old, new)
    labels = _by_links(old, new, renumbered) if old.unordered and new.unordered else {}
    for path, seeds in old.parents.items():
        _by_content(old, new, seeds, new.parents.get(path, []), labels)
    _by_content(old, new, list(old.targets), list(new.targets), labels)
    _by_columns(old, new, labels)
    # One to one, whatever the steps did, or links to two groups would pass for links to one.
    labels = {label: seed for seed, label in {seed: label for label, seed in labels.items()}.items()}
    labels = by_neighbours(old, new, labels, _features, renumbered)
    return labels | missing_targets(old, new, labels, renumbered)


def _by_links(old: Graph, new: Graph, renumbered: bool) -> Labels:
    """Match the unordered groups that are identical, and those that only their links identify."""
    counts = Counter(old.digests.values()), Counter(new.digests.values())
    single = {digest: label for label, digest in old.digests.items() if counts[0][digest] == counts[1][digest] == 1}
    labels = {label: single[digest] for label, digest in new.digests.items() if digest in single}
    if not (labels.keys() >= new.unordered or old.unordered.issubset(labels.values())):
        network = Network()
        add_graph(network, old, {label: label for label in labels.values()}, counts[1], renumbered)
        network.boundary = len(network.colours)
        add_graph(network, new, labels, counts[0], renumbered)
        labels.update((network.labels[j], network.labels[i]) for i, j in match_network(network).items())
    return {label: seed for label, seed in labels.items() if label in new.unordered and seed in old.unordered}


def _by_content(old: Graph, new: Graph, seeds: list[Hashable], candidates: list[Hashable], labels: Labels) -> None:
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
    match_by_content_or_place(matching)
    labels.update((candidates[j], seeds[i]) for i, j in matching.pairs())


def match_by_content_or_place(matching: Matching) -> None:
    """Pair by content, and then by position."""
    match(matching)
    for gap in matching.gaps(matching.moved()):
        sides = [matching.seed[i] for i in gap.seed], [matching.candidate[j] for j in gap.candidate]
        for i, j in facing(*sides, matching.features):
            matching.pair(gap.seed[i], gap.candidate[j])


def _by_columns(old: Graph, new: Graph, labels: Labels) -> None:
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
