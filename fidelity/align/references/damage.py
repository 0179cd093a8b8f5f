"""Pair the parts of a network that have no equal, so that the least is left changed."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter

from fidelity.align.references.growth import Growth
from fidelity.align.references.isomorphism import Search
from fidelity.align.references.network import Network, Pairs, Sides

_ATTEMPTS, _NODES_IN_ATTEMPTS = 24, 10_000


def match_damaged(network: Network, search: Search, nodes: list[int]) -> Pairs:
    """Grow pairs in several ways where the nodes are few, and keep the way that leaves the least changed."""
    split = bisect_left(nodes, network.boundary)
    if not 0 < split < len(nodes):
        return {}
    surplus = _surplus(network, (nodes[:split], nodes[split:]))
    least = max(surplus[0].total(), surplus[1].total(), 1)
    layers = network.layers(nodes)
    labelled = [network.colours[node] for node in nodes[:split] if network.labels[node] is not None]
    attempts = min(_ATTEMPTS, _NODES_IN_ATTEMPTS // len(nodes)) if len(set(labelled)) < len(labelled) else 0
    best: tuple[int, Pairs] | None = None
    for attempt in range(attempts or 1):
        pairs = Growth(network, layers, surplus, attempt).grow(nodes)
        cost = _cost(network, pairs, max(split, len(nodes) - split))
        if best is None or cost < best[0]:
            best = cost, pairs
        if cost <= least:
            return pairs
        if not attempt and (found := _but_for_one(network, search, (nodes[:split], nodes[split:]))):
            return found
    return best[1] if best else {}


def _surplus(network: Network, sides: Sides) -> tuple[Counter[int], Counter[int]]:
    old, new = (Counter([network.colours[node] for node in side]) for side in sides)
    return old - new, new - old


def _but_for_one(network: Network, search: Search, sides: Sides) -> Pairs | None:
    """The exact pairs, if one node has another colour and all else is alike. In a cage, growth seldom finds them."""
    colours = network.colours
    uneven = {colour for side in _surplus(network, sides) for colour in side}
    old, new = ([node for node in side if node not in network.details or colours[node] not in uneven] for side in sides)
    surplus = _surplus(network, (old, new))
    if not surplus[0].total() == surplus[1].total() == 1:
        return None
    (before,), (after,) = surplus
    suspects = [node for node in old if colours[node] == before], [node for node in new if colours[node] == after]
    if not network.may_be_edited(suspects[0][0], suspects[1][0]):
        return None
    for node in min(suspects, key=len):
        own = colours[node]
        colours[node] = before if own == after else after
        found = search.isomorphism(old, new)
        colours[node] = own
        if found or search.steps < 0:
            return found
    return None


def _cost(network: Network, pairs: Pairs, size: int) -> int:
    """The nodes that have no equal partner, and the links between paired nodes that the candidate lacks."""
    changed = sum(network.colours[old] != network.colours[new] for old, new in pairs.items())
    lost = 0
    for old, new in pairs.items():
        links = set(network.around[new])
        lost += sum(other in pairs and (role, pairs[other]) not in links for role, other in network.around[old])
    return size - len(pairs) + changed + lost // 2
