"""The pieces from which a domain makes its `reconcile`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from fidelity.options import Options
from fidelity.tree import FILES, Node, Side
from fidelity.tree.domain import Reconcile

S = TypeVar("S")
C = TypeVar("C")

#: Takes a node of the seed and its counterpart, and gives them in common terms.
Step = Callable[[Node, Node], tuple[Node, Node]]


def file_by_file(seed: Node, candidate: Node, step: Step) -> tuple[Node, Node]:
    """Apply `step` to the two roots or, where those hold files, to each pair of files."""
    if seed.kind is not FILES or candidate.kind is not FILES:
        return step(seed, candidate)
    return by_name(seed, candidate, lambda _: True, step)


def per_file(step: Step) -> Reconcile:
    """Reconciles each pair of files with `step`, and leaves nothing out."""
    return lambda seed, candidate, _options: (*file_by_file(seed.root, candidate.root, step), ())


def in_turn(*reconciles: Reconcile) -> Reconcile:
    """Gives each of `reconciles` the roots that the one before it made."""

    def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
        left_out: list[str] = []
        for each in reconciles:
            old, new, names = each(seed, candidate, options)
            seed, candidate = Side(old, seed.formats), Side(new, candidate.formats)
            left_out += names
        return seed.root, candidate.root, left_out

    return reconcile


def by_name(seed: Node, candidate: Node, is_part: Callable[[Node], bool], step: Step) -> tuple[Node, Node]:
    """The two, with `step` applied to each pair of their children that are parts and have one name."""
    places = {node.name: index for index, node in enumerate(candidate.children) if is_part(node)}
    if not places:
        return seed, candidate
    old, new = list(seed.children), list(candidate.children)
    for index, node in enumerate(old):
        if is_part(node) and (other := places.get(node.name)) is not None:
            old[index], new[other] = step(node, new[other])
    return seed.with_children(old), candidate.with_children(new)


def paired(old: Iterable[tuple[S, Hashable]], new: Iterable[tuple[C, Hashable]]) -> list[tuple[S, C]]:
    """Pairs of the items that are given with equal keys. Several with one key pair in their order."""
    waiting: dict[Hashable, list[C]] = {}
    for item, key in reversed(list(new)):
        waiting.setdefault(key, []).append(item)
    return [(item, same.pop()) for item, key in old if (same := waiting.get(key))]


def paired_or_in_order(old: Mapping[int, Hashable], new: Mapping[int, Hashable]) -> list[tuple[int, int]]:
    """Pairs of the indexes that have equal keys, and then of the rest in their order."""
    pairs = dict(paired(old.items(), new.items()))
    return [*pairs.items(), *zip(sorted(old.keys() - pairs), sorted(new.keys() - pairs.values()), strict=False)]


def is_within(child: Node, parent: Node) -> bool:
    """Whether the child stands in its parent's text. One that was pooled from another file does not."""
    return parent.start <= child.start + parent.shift < parent.end
