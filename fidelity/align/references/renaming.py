"""Put two trees in common labels.

The renaming is one to one and the aligner still compares everything, so a poor match of the
targets can cost extra changes, but cannot hide one.
"""

from __future__ import annotations

from collections.abc import Hashable

from fidelity.align.references.graph import graph_of
from fidelity.align.references.labels import relabelled, without_labels
from fidelity.align.references.shortcuts import labels_can_stay
from fidelity.align.references.targets import match_targets
from fidelity.tree import Node

Trees = tuple[Node, Node]


def in_common_labels(seed: Node, candidate: Node, blind: Trees | None = None) -> Trees:
    """The candidate with the seed's labels, and both without those that nothing points to."""
    if labels_can_stay(seed, candidate):
        return seed, candidate
    blind = blind or (without_labels(seed), without_labels(candidate))
    old, new = graph_of(seed, blind[0]), graph_of(candidate, blind[1])
    if not old.used or not new.used:
        return blind
    labels = match_targets(old, new)
    taken = set(labels.values())

    def translated(label: Hashable) -> Hashable:
        # A label with no partner stays, so that a link whose target was deleted is itself unchanged.
        return labels.get(label, (label, "new") if label in taken else label)

    used = old.used | set(map(translated, new.used))
    return (
        seed if used.issuperset(old.targets) else relabelled(seed, lambda label: label if label in used else None),
        relabelled(candidate, lambda label: each if (each := translated(label)) in used else None),
    )
