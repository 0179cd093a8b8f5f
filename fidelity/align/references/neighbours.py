"""Mend a match of records by the links that they hold, and by those that lead to them.

Content alone misleads where a record is little but links: once one of them has moved, it looks like another record.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cache

from fidelity.align.features import Features, comparable, distinct, likeness, shared
from fidelity.align.references.graph import Graph
from fidelity.align.references.labels import Labels
from fidelity.align.similarity import best_first, likely_pairs
from fidelity.tree import Node, Reference

#: The label of the record that holds it, its role there, and its target.
Link = tuple[Hashable, int, Hashable]
#: For each record, the role and the other end of each of its links, in the seed's labels.
Ends = dict[Hashable, list[int]]

_ROUNDS = 4
_ALIKE = 0.4
# These only break ties.
_PAIRED_BONUS, _NAMESAKE_BONUS = 0.002, 0.001
_KEY_WORTH = 2


def by_neighbours(
    old: Graph, new: Graph, labels: Labels, content: Callable[[Node], Features], renumbered: bool
) -> Labels:
    """Pair anew the unordered records that differ from their partners, as long as more then agrees."""
    if not (_has_held_links(old) and _has_held_links(new)):
        return labels
    new_links = list(_links(new))
    movable = _movable(old), _movable(new)
    before = _ends(old, list(_links(old)), {label: label for label in old.targets})
    content = cache(content)

    def features(graph: Graph, ends: Ends, label: Hashable) -> Features:
        group = graph.targets[label]
        return distinct([*content(group), *[(group.key,)] * (_KEY_WORTH * (group.key is not None)), *ends[label]])

    def improved(labels: Labels) -> tuple[int, Labels]:
        """The best match that this one leads to, after the count of the features on which it disagrees."""
        best = sys.maxsize, labels
        for _ in range(_ROUNDS):
            after = _ends(new, new_links, labels)
            sure = {
                label: seed
                for label, seed in labels.items()
                if label not in movable[1]
                or seed not in movable[0]
                or (old.digests[seed] == new.digests[label] and sorted(before[seed]) == sorted(after[label]))
            }
            settled = set(sure.values())
            seeds = {label: features(old, before, label) for label in movable[0] if label not in settled}
            candidates = {label: features(new, after, label) for label in movable[1] if label not in sure}
            cost = sum(map(len, [*seeds.values(), *candidates.values()]))
            cost -= 2 * sum(shared(seeds[labels[label]], own) for label, own in candidates.items() if label in labels)
            if cost >= best[0]:
                break
            best = cost, labels
            labels = sure | _rematched(old, new, seeds, candidates, labels)
            if labels == best[1]:
                break
        return best

    cost, labels = improved(labels)
    if cost and not renumbered:
        # Namesakes that were paired crosswise vouch for each other, so no round would part them.
        kept = {label: label for label in movable[1] if label in movable[0] and _is_one_kind(old, new, label, label)}
        as_written = kept | {label: seed for label, seed in labels.items() if label not in kept and seed not in kept}
        if as_written != labels and (rival := improved(as_written))[0] < cost:
            return rival[1]
    return labels


def _is_one_kind(old: Graph, new: Graph, seed: Hashable, label: Hashable) -> bool:
    return old.targets[seed].kind.name == new.targets[label].kind.name


def _rematched(
    old: Graph, new: Graph, seeds: dict[Hashable, Features], candidates: dict[Hashable, Features], labels: Labels
) -> Labels:
    old_labels, new_labels = list(seeds), list(candidates)
    places = {label: i for i, label in enumerate(old_labels)}
    paired = {(places[labels[label]], j) for j, label in enumerate(new_labels) if label in labels}
    rated = []
    for i, j in paired.union(likely_pairs(dict(enumerate(seeds.values())), dict(enumerate(candidates.values())))):
        seed, label = old_labels[i], new_labels[j]
        rating = likeness(seeds[seed], candidates[label]) if comparable(seeds[seed], candidates[label]) else 0.0
        if (i, j) in paired or (rating >= _ALIKE and _is_one_kind(old, new, seed, label)):
            rated.append((rating + _PAIRED_BONUS * ((i, j) in paired) + _NAMESAKE_BONUS * (seed == label), i, j))
    return {new_labels[j]: old_labels[i] for i, j in best_first(rated)}


def missing_targets(old: Graph, new: Graph, labels: Labels, renumbered: bool) -> Labels:
    """Pair the labels that no record has, by the links that use them.

    One may stand for a lost record, which is still reported. To take it for another such label leaves no trace,
    so that needs the records to have been `renumbered`.
    """
    if not new.missing or not (renumbered or any(label != seed for label, seed in labels.items())):
        return {}
    taken = set(labels.values())
    waiting: dict[tuple[Hashable, int], list[Hashable]] = {}
    for holder, role, target in reversed(list(_links(old))):
        if target not in taken and (renumbered or target in old.targets):
            waiting.setdefault((holder, role), []).append(target)
    found: Labels = {}
    for holder, role, target in _links(new):
        if target in new.missing and target not in found and holder in labels and holder in new.unordered:
            rivals = waiting.get((labels[holder], role), [])
            while rivals and rivals[-1] in taken:
                rivals.pop()
            if rivals:
                found[target] = rivals.pop()
                taken.add(found[target])
    return found


def _has_held_links(graph: Graph) -> bool:
    return any(knot.holder in graph.unordered for knot in graph.knots)


def _movable(graph: Graph) -> dict[Hashable, None]:
    """The unordered records, but for those that something outside all records joins, as a bond does atoms."""
    joined = {label for knot in graph.knots if knot.holder is None and len(knot.targets) > 1 for label in knot.targets}
    return {label: None for label in graph.targets if label in graph.unordered and label not in joined}


def _links(graph: Graph) -> Iterator[Link]:
    for knot in graph.knots:
        references = (node for node in knot.blind.children if isinstance(node, Reference))
        for reference, target in zip(references, knot.targets, strict=True):
            yield knot.holder, hash((knot.node.name, reference.digest)), target


def _ends(graph: Graph, links: list[Link], labels: Labels) -> Ends:
    ends: Ends = {label: [] for label in graph.targets}
    twins: Counter[Hashable] = Counter()
    for holder, role, target in links:
        # Of namesakes in one list, the second is known by being second.
        group = graph.targets.get(target)
        twins[twin := (holder, role, group and (group.key or group.digest))] += 1
        for rank in {1, twins[twin]}:
            if holder is not None:
                ends[holder].append(hash((role, rank, labels.get(target))))
            if target in ends:
                ends[target].append(hash((~role, rank, labels.get(holder))))
    return ends
