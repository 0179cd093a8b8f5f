"""Give the candidate the seed's labels, so that references compare by what they point to.

The labelled groups are matched first, blind to all labels. After that a consistent renumbering has
left no trace, and only the groups that something points to still have labels.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fidelity.align.features import Features, distinct
from fidelity.align.matching import ABSORBED, Matching
from fidelity.align.neighbours import Network, match_network
from fidelity.align.position import facing
from fidelity.align.siblings import match
from fidelity.align.tables import match_columns, strips_of
from fidelity.tree import FILE, Column, Group, Node, Reference, Ring, Table, Value, rewrite, walk
from fidelity.tree.words import words_of

Labels = dict[Hashable, Hashable]

# The roles of the links that are not references.
_HOLDS, _NEXT, _POINTS = 1, 2, 3
# Scopes that look alike however far one looks are tried against each other, this many at most.
_TRIED = 8


class _Knot(NamedTuple):
    """A node that has references among its children, such as a bond or the corners of a face."""

    node: Node
    blind: Node
    #: The blind digest of what it is part of.
    whole: int
    #: The label of the group that it lies in, and the index of the knot that it lies in within that group.
    holder: Hashable
    outer: int | None


@dataclass
class _Graph:
    """The labelled groups of one document, blind to labels, and the references among them."""

    targets: dict[Hashable, Node] = field(default_factory=dict)
    #: The labels under each parent, by the names and keys that lead to it.
    parents: dict[Hashable, list[Hashable]] = field(default_factory=dict)
    #: Equal for identical groups under one parent.
    digests: dict[Hashable, int] = field(default_factory=dict)
    #: Those that their position cannot tell apart.
    unordered: set[Hashable] = field(default_factory=set)
    tables: list[tuple[Table, list[Hashable]]] = field(default_factory=list)
    knots: list[_Knot] = field(default_factory=list)
    #: The targets of the references.
    used: set[Hashable] = field(default_factory=set)


def resolve_references(seed: Node, candidate: Node) -> tuple[Node, Node]:
    if not (seed.linked or candidate.linked) or seed.digest == candidate.digest:
        return seed, candidate
    old, new = list(_scopes(seed)), list(_scopes(candidate))
    if not old and not new:
        return _resolved(seed, candidate)
    resolved: list[dict[int, Node]] = [{}, {}]
    for number, (i, j, pair) in enumerate(_paired_scopes(old, new)):
        # A label keeps the aligner to this pair.
        resolved[0][i], resolved[1][j] = (scope.changed(label=number) for scope in pair)
    return (
        _with_scopes(seed, (resolved[0].get(i, scope) for i, scope in enumerate(old))),
        _with_scopes(candidate, (resolved[1].get(j, scope) for j, scope in enumerate(new))),
    )


def _scopes(root: Node) -> Iterator[Node]:
    for node in root.children:
        if node.kind.scope:
            yield node
        elif node.kind.name == FILE:
            yield from _scopes(node)


def _with_scopes(root: Node, scopes: Iterator[Node]) -> Node:
    return root.with_children(
        [
            next(scopes) if node.kind.scope else _with_scopes(node, scopes) if node.kind.name == FILE else node
            for node in root.children
        ]
    )


def _paired_scopes(old: Sequence[Node], new: Sequence[Node]) -> Iterator[tuple[int, int, tuple[Node, Node]]]:
    """The indexes of each two scopes that are partners but not equal, and the two in common labels."""
    seeds, candidates = _unequal(old, new), _unequal(new, old)
    if len(seeds) == len(candidates) == 1 and old[seeds[0]].key == new[candidates[0]].key:
        yield seeds[0], candidates[0], _resolved(old[seeds[0]], new[candidates[0]])
        return
    if not seeds or not candidates:
        return
    blind = [_blind(old[i]) for i in seeds], [_blind(new[j]) for j in candidates]
    matching = Matching(*blind, False)
    # Isomers with no coordinates differ in their links alone.
    counts = [Counter(node.digest for node in side) for side in blind]
    alike: dict[Hashable, tuple[list[int], list[int]]] = {}
    for side, (scopes, indexes) in enumerate(((old, seeds), (new, candidates))):
        for place, node in enumerate(blind[side]):
            if counts[0][node.digest] * counts[1][node.digest] > 1:
                network = Network()
                _add_graph(network, _graph(scopes[indexes[place]], node), {}, {})
                alike.setdefault((node.digest, network.fingerprint()), ([], []))[side].append(place)
    known: dict[int, tuple[Node, Node]] = {}
    for places, others in alike.values():
        others.reverse()
        for i in places:
            for j in others[: -_TRIED - 1 : -1]:
                pair = _resolved(old[seeds[i]], new[candidates[j]], (blind[0][i], blind[1][j]))
                if pair[0].digest == pair[1].digest:
                    matching.pair(i, j)
                    known[i] = pair
                    others[-_TRIED:] = [other for other in others[-_TRIED:] if other != j]
                    break
    _match_all(matching)
    for i, j in matching.pairs():
        pair = known.get(i) or _resolved(old[seeds[i]], new[candidates[j]], (blind[0][i], blind[1][j]))
        yield seeds[i], candidates[j], pair


def _unequal(own: Sequence[Node], others: Sequence[Node]) -> list[int]:
    """The indexes of the nodes that the other side does not have."""
    left = Counter([node.digest for node in others])
    found = []
    for index, node in enumerate(own):
        if left.get(node.digest):
            left[node.digest] -= 1
        else:
            found.append(index)
    return found


def _resolved(seed: Node, candidate: Node, blind: tuple[Node, Node] | None = None) -> tuple[Node, Node]:
    if _only_values_differ(seed, candidate) or _is_one_edit(seed, candidate):
        return seed, candidate
    blind = blind or (_blind(seed), _blind(candidate))
    old, new = _graph(seed, blind[0]), _graph(candidate, blind[1])
    if not old.used or not new.used:
        return blind
    labels = _match_targets(old, new)
    taken = set(labels.values())

    def translated(label: Hashable) -> Hashable:
        # A label with no partner stays, so that a link whose target was deleted is itself unchanged.
        return labels.get(label, (label, "new") if label in taken else label)

    used = old.used | set(map(translated, new.used))
    return (
        seed if used.issuperset(old.targets) else _relabelled(seed, lambda label: label if label in used else None),
        _relabelled(candidate, lambda label: each if (each := translated(label)) in used else None),
    )


def _only_values_differ(seed: Node, candidate: Node) -> bool:
    """Whether all is in its place but for values that no other place has taken over, and so no label moved."""
    gone, fresh = set(), set()
    stack = [(seed, candidate)]
    while stack:
        old, new = stack.pop()
        if old.kind is not new.kind or old.label != new.label or old.name != new.name:
            return False
        if isinstance(old, Value) and not (old.linked or new.linked):
            gone.add(old.digest)
            fresh.add(new.digest)
            if old.digest in fresh or new.digest in gone:
                return False
        elif type(old) is type(new) is Group and len(old.children) == len(new.children):
            edited = [pair for pair in zip(old.children, new.children, strict=True) if pair[0].digest != pair[1].digest]
            if old.label is not None and len(edited) > 1:
                return False  # it may be another record
            stack += edited
        else:
            return False
    return True


def _is_one_edit(seed: Node, candidate: Node) -> bool:
    """Whether they differ in one place, which no renumbering could mend. The labels can then stay as they are."""
    old, new = [seed], [candidate]
    while len(old) == len(new) == 1 and isinstance(old[0], Group) and isinstance(new[0], Group):
        if old[0].label != new[0].label or old[0].kind is not new[0].kind or isinstance(old[0], Table):
            return False
        before, after = old[0].children, new[0].children
        if len(before) == len(after):
            edited = [index for index, node in enumerate(before) if node.digest != after[index].digest]
            before, after = [before[index] for index in edited], [after[index] for index in edited]
        old, new = [before[i] for i in _unequal(before, after)], [after[j] for j in _unequal(after, before)]
    if not any(node.linked for node in old + new):
        return bool(old or new)
    if len(old) > 1 or len(new) > 1 or any(node.label is not None for top in old + new for node in walk(top)):
        return False
    # A link that passed to an identical group may be a renumbering of the two.
    ends = [[node.target for top in side for node in walk(top) if isinstance(node, Reference)] for side in (old, new)]
    wanted, contents = {*ends[0], *ends[1]}, {}
    groups = [seed]
    for group in groups:
        if group.label in wanted:
            contents[group.label] = _blind(group.changed(label=None)).digest
        groups += [child for child in group.children if child.linked and isinstance(child, Group)]
    return len(contents) == len(wanted) and Counter(map(contents.get, ends[0])) != Counter(map(contents.get, ends[1]))


def _blind(root: Node) -> Node:
    return _relabelled(root, lambda _: None)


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
    stack: list[tuple[Node, Node, int, int, Hashable, int | None]] = [(root, blind_root, 0, 0, None, None)]
    while stack:
        parent, blind_parent, whole, path, holder, outer = stack.pop()
        if isinstance(parent, Table) and isinstance(blind_parent, Table):
            graph.tables.append((blind_parent, [column.label for column in parent.columns]))
        if targets := [node.target for node in parent.children if isinstance(node, Reference)]:
            graph.used.update(targets)
            graph.knots.append(_Knot(parent, blind_parent, whole, holder, outer))
            outer = len(graph.knots) - 1
            if len(targets) == len(parent.children):
                continue
        below = []
        for node, blind in zip(parent.children, blind_parent.children, strict=True):
            if not node.linked or isinstance(node, Column | Reference):
                continue
            if (label := node.label) is not None and label not in graph.targets:
                graph.targets[label] = blind
                graph.digests[label] = hash((path, blind.digest))
                graph.parents.setdefault(path, []).append(label)
                if not parent.kind.ordered or node.kind.loose:
                    graph.unordered.add(label)
            if label is None or any(child.linked for child in node.children):
                inner = hash((path, node.kind.name, node.name, node.key))
                owners = (holder, outer) if label is None else (label, None)
                below.append((node, blind, blind_parent.digest, inner, *owners))
        stack += reversed(below)
    return graph


def _match_targets(old: _Graph, new: _Graph) -> Labels:
    """The seed's label for each of the candidate's that has a partner."""
    labels = _by_links(old, new) if old.unordered and new.unordered else {}
    for path, seeds in old.parents.items():
        _by_content(old, new, seeds, new.parents.get(path, []), labels)
    _by_content(old, new, list(old.targets), list(new.targets), labels)
    _by_columns(old, new, labels)
    return labels


def _by_links(old: _Graph, new: _Graph) -> Labels:
    """Match the unordered groups that are identical, and those that only their links identify."""
    counts = Counter(old.digests.values()), Counter(new.digests.values())
    single = {digest: label for label, digest in old.digests.items() if counts[0][digest] == counts[1][digest] == 1}
    labels = {label: single[digest] for label, digest in new.digests.items() if digest in single}
    if not (labels.keys() >= new.unordered or old.unordered.issubset(labels.values())):
        network = Network()
        _add_graph(network, old, {label: label for label in labels.values()}, counts[1])
        network.boundary = len(network.colours)
        _add_graph(network, new, labels, counts[0])
        labels.update((network.labels[j], network.labels[i]) for i, j in match_network(network).items())
    return {label: seed for label, seed in labels.items() if label in new.unordered and seed in old.unordered}


def _add_graph(network: Network, graph: _Graph, settled: Labels, others: dict[int, int]) -> None:
    """Add the groups that are not `settled`, and their knots. `others` are the digests that the other side has."""
    # A vertex has no name, and once it has moved only its faces say which it was.
    joined = {label for knot in graph.knots if knot.holder is None for label in _targets(knot)}
    nodes: dict[Hashable, int] = {}
    for path, labels in graph.parents.items():
        for label in labels:
            if label in settled:
                continue
            group, colour = graph.targets[label], graph.digests[label]
            nodes[label] = node = network.add(colour, label)
            if label in joined and group.name is None and not isinstance(group.key, str):
                network.pliable.add(node)
                if others and colour not in others:
                    network.blank.add(node)
                    network.colours[node] = hash((path, group.kind.family))

    def attach(node: int, role: int, label: Hashable) -> None:
        if label in nodes:
            network.link(node, role, nodes[label])
        else:
            # Squares, so that the sum of these is a digest of their set.
            network.colours[node] += hash((role, settled.get(label, label), label in settled)) ** 2

    added: dict[int | None, int] = {}
    for number, knot in enumerate(graph.knots):
        targets = _targets(knot)
        if knot.holder not in nodes and knot.outer not in added and nodes.keys().isdisjoint(targets):
            continue
        roles = [blind.digest for blind in knot.blind.children if isinstance(blind, Reference)]
        if isinstance(knot.node, Ring):
            parts = [network.add(hash((knot.whole, role))) for role in roles]
            for index, part in enumerate(parts):
                network.link(parts[index - 1], _NEXT, part)
                attach(part, _POINTS, targets[index])
        else:
            parts = [network.add(knot.blind.digest)]
            for index, role in enumerate(roles):
                attach(parts[0], hash((role, index if knot.node.kind.ordered else 0)), targets[index])
            added[number] = parts[0]
        for part in parts:
            if knot.outer in added:
                network.link(added[knot.outer], _HOLDS, part)
                network.details.add(part)
            elif knot.holder is not None:
                attach(part, _HOLDS, knot.holder)


def _targets(knot: _Knot) -> list[Hashable]:
    return [node.target for node in knot.node.children if isinstance(node, Reference)]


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
    _match_all(matching)
    labels.update((candidates[j], seeds[i]) for i, j in matching.pairs())


def _match_all(matching: Matching) -> None:
    """Pair by content, and then by position."""
    match(matching)
    for gap in matching.gaps(matching.moved()):
        sides = [matching.seed[i] for i in gap.seed], [matching.candidate[j] for j in gap.candidate]
        for i, j in facing(*sides, matching.features):
            matching.pair(gap.seed[i], gap.candidate[j])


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
