"""The graphs of both trees as one network of numbered nodes, whose colours stand for their content.

Colours are salted hashes, so they are only ever tested for equality, and no choice depends on their order.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from fidelity.align.references.graph import Graph
from fidelity.align.references.labels import Labels
from fidelity.tree import Reference, Ring

#: The candidate's node for each of the seed's that has a partner.
Pairs = dict[int, int]
#: Nodes of the seed, and nodes of the candidate.
Sides = tuple[list[int], list[int]]

#: Up to this many pairs are all tried. More are first divided by their surroundings.
ALL_PAIRS = 64

# The roles of the links that are not references.
_HOLDS, _NEXT, _POINTS = 1, 2, 3
# The colour of a label that no record has.
_MISSING = 0
_FEWEST_ROUNDS, _MOST_ROUNDS, _NODES_IN_ROUNDS = 4, 64, 100_000


class Network:
    """Coloured nodes and their links. The seed's come first, up to `boundary`."""

    def __init__(self) -> None:
        self.colours: list[int] = []
        #: None for a node that only joins others, as a bond does.
        self.labels: list[Hashable] = []
        self.around: list[list[tuple[int, int]]] = []
        #: The labelled nodes that their links may pair with one of other content.
        self.pliable: set[int] = set()
        #: Those of them whose colour says nothing of their content.
        self.blank: set[int] = set()
        #: Nodes that are details of another, as a wedge is of its bond.
        self.details: set[int] = set()
        self.boundary = 0

    def add(self, colour: int, label: Hashable = None) -> int:
        self.colours.append(colour)
        self.labels.append(label)
        self.around.append([])
        return len(self.colours) - 1

    def link(self, holder: int, role: int, target: int) -> None:
        self.around[holder].append((role, target))
        self.around[target].append((~role, holder))

    def may_be_edited(self, old: int, new: int) -> bool:
        return self.pliable.issuperset((old, new)) or self.labels[old] is self.labels[new] is None

    def layers(self, nodes: Sequence[int]) -> list[dict[int, int]]:
        """The colours at each depth. At depth n they are equal for nodes that look alike for n links around."""
        layers = [{node: self.colours[node] for node in nodes}]
        count = len(set(layers[0].values()))
        for _ in range(min(max(_NODES_IN_ROUNDS // (len(nodes) + 1), _FEWEST_ROUNDS), _MOST_ROUNDS)):
            last = layers[-1]
            layer = {
                node: hash((last[node], sum([hash((role, last[other])) ** 2 for role, other in self.around[node]])))
                for node in nodes
            }
            layers.append(layer)
            if count == (count := len(set(layer.values()))):
                break
        return layers

    def fingerprint(self) -> int:
        """Equal for networks that differ only in their labels, and seldom for others."""
        return hash(tuple(sorted(self.layers(range(len(self.colours)))[-1].values())))

    def parts(self) -> Iterator[list[int]]:
        seen = set()
        for first in range(len(self.colours)):
            if first not in seen:
                seen.add(first)
                part = [first]
                for node in part:
                    for _, other in self.around[node]:
                        if other not in seen:
                            seen.add(other)
                            part.append(other)
                yield sorted(part)


def add_graph(network: Network, graph: Graph, settled: Labels, others: dict[int, int], renumbered: bool) -> None:
    """Add the groups that are not `settled`, and their knots. `others` are the digests that the other side has.

    A label that no record has is known by its spelling, unless the records were `renumbered`.
    """
    # A vertex has no name, and once it has moved only its faces say which it was.
    joined = {label for knot in graph.knots if knot.holder is None for label in knot.targets}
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
    if renumbered:
        nodes.update({label: network.add(_MISSING, label) for label in graph.missing})

    def attach(node: int, role: int, label: Hashable) -> None:
        if label in nodes:
            network.link(node, role, nodes[label])
        else:
            # Squares, so that the sum of these is a digest of their set.
            network.colours[node] += hash((role, settled.get(label, label), label in settled)) ** 2

    added: dict[int | None, int] = {}
    for number, knot in enumerate(graph.knots):
        targets = knot.targets
        if knot.holder not in nodes and knot.outer not in added and nodes.keys().isdisjoint(targets):
            continue
        roles = [blind.digest for blind in knot.blind.children if isinstance(blind, Reference)]
        if isinstance(knot.node, Ring):
            parts = [network.add(hash((knot.whole, role))) for role in roles]
            for index, part in enumerate(parts):
                network.link(parts[index - 1], _NEXT, part)
                attach(part, _POINTS, targets[index])
        else:
            parts = [network.add(hash((knot.blind.digest, knot.place)))]
            for index, role in enumerate(roles):
                attach(parts[0], hash((role, index if knot.node.kind.ordered else 0)), targets[index])
            added[number] = parts[0]
        for part in parts:
            if knot.outer in added:
                network.link(added[knot.outer], _HOLDS, part)
                network.details.add(part)
            elif knot.holder is not None:
                attach(part, _HOLDS, knot.holder)
