"""Pair the groups that have labels of their own, and resolve the references in each pair."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fidelity.align.features import features_of, likeness
from fidelity.align.matching import Matching
from fidelity.align.references.graph import graph_of
from fidelity.align.references.labels import without_labels
from fidelity.align.references.network import Network, Sides, add_graph
from fidelity.align.references.renaming import Trees, in_common_labels
from fidelity.align.references.targets import match_by_content_or_place
from fidelity.tree import FILE, Node
from fidelity.tree.equals import unequal
from fidelity.tree.kinds import ScopeKind

# Scopes that look alike however far one looks are tried against each other, this many at most.
_TRIED = 8
_ALIKE = 0.5


def resolve_references(seed: Node, candidate: Node) -> Trees:
    """The two trees in common labels, scope by scope if they have scopes."""
    if not (seed.linked or candidate.linked) or seed.digest == candidate.digest:
        return seed, candidate
    old, new = list(_scopes(seed)), list(_scopes(candidate))
    if not old and not new:
        return in_common_labels(seed, candidate)
    seeds, candidates = unequal(old, new), unequal(new, old)
    stretches = (_stretches(old, seeds), _stretches(new, candidates)) if _in_sequence(seed) else None
    for number, (i, j, pair) in enumerate(_partners([old[i] for i in seeds], [new[j] for j in candidates], stretches)):
        # A label keeps the aligner to this pair. The only one that changed needs none, if it kept its place and key.
        is_evident = len(seeds) == 1 and seeds == candidates and pair[0].key is not None and pair[0].key == pair[1].key
        old[seeds[i]], new[candidates[j]] = pair if is_evident else (scope.changed(label=number) for scope in pair)
    return _with_scopes(seed, iter(old)), _with_scopes(candidate, iter(new))


def _scopes(root: Node) -> Iterator[Node]:
    for node in root.children:
        if isinstance(node.kind, ScopeKind):
            yield node
        elif node.kind.name == FILE:
            yield from _scopes(node)


def _in_sequence(root: Node) -> bool:
    return root.kind.ordered or any(node.kind.name == FILE and node.kind.ordered for node in root.children)


def _stretches(scopes: Sequence[Node], indexes: list[int]) -> list[int | None]:
    """For each of the changed scopes, the digest of the last unchanged one before it."""
    found: list[int | None] = []
    for turn, index in enumerate(indexes):
        follows = turn and indexes[turn - 1] == index - 1
        found.append(found[-1] if follows else scopes[index - 1].digest if index else None)
    return found


def _with_scopes(root: Node, scopes: Iterator[Node]) -> Node:
    children = list(root.children)
    for index, node in enumerate(children):
        if isinstance(node.kind, ScopeKind):
            children[index] = next(scopes)
        elif node.kind.name == FILE:
            children[index] = _with_scopes(node, scopes)
    return root.with_children(children)


def _partners(
    old: Sequence[Node], new: Sequence[Node], stretches: Sequence[list[int | None]] | None
) -> Iterator[tuple[int, int, Trees]]:
    """The indexes of each two scopes that are partners, and the two in common labels.

    In a sequence, two from different `stretches` are partners only if they are alike.
    """

    def are_near(i: int, j: int) -> bool:
        return stretches is None or stretches[0][i] == stretches[1][j]

    if len(old) == len(new) == 1 and old[0].key == new[0].key and are_near(0, 0):
        yield 0, 0, in_common_labels(old[0], new[0])
    elif old and new:
        blind = list(map(without_labels, old)), list(map(without_labels, new))
        matching = Matching(*blind, False)
        renumbered = {}
        for seeds, candidates in _look_alikes((old, new), blind):
            candidates.reverse()
            for i in seeds:
                for place in reversed(range(len(candidates))[-_TRIED:]):
                    j = candidates[place]
                    pair = in_common_labels(old[i], new[j], (blind[0][i], blind[1][j]))
                    if pair[0].digest == pair[1].digest:
                        matching.pair(i, candidates.pop(place))
                        renumbered[i] = pair
                        break
        match_by_content_or_place(matching)
        for i, j in matching.pairs():
            twins = blind[0][i], blind[1][j]
            if are_near(i, j) or likeness(*map(features_of, twins)) >= _ALIKE:
                yield i, j, renumbered.get(i) or in_common_labels(old[i], new[j], twins)


def _look_alikes(scopes: Sequence[Sequence[Node]], blind: Sequence[Sequence[Node]]) -> Iterable[Sides]:
    """The scopes that only their links tell from others, as with isomers, by a fingerprint of those links."""
    old, new = (Counter([node.digest for node in side]) for side in blind)
    found: dict[tuple[int, int], Sides] = {}
    for side in (0, 1):
        for index, node in enumerate(blind[side]):
            if old[node.digest] * new[node.digest] > 1:
                network = Network()
                add_graph(network, graph_of(scopes[side][index], node), {}, {}, renumbered=True)
                found.setdefault((node.digest, network.fingerprint()), ([], []))[side].append(index)
    return found.values()
