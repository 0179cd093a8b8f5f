"""Match a network by its connected parts: exactly where both sides have one, and then the damaged rest."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import chain

from fidelity.align.references.damage import match_damaged
from fidelity.align.references.isomorphism import Search
from fidelity.align.references.network import ALL_PAIRS, Network, Pairs

#: Some parts of the seed, and some of the candidate.
_Parts = tuple[list[list[int]], list[list[int]]]


def match_network(network: Network) -> Pairs:
    alike: dict[Hashable, _Parts] = {}
    for part in network.parts():
        colours = tuple(sorted([network.colours[node] for node in part]))
        alike.setdefault(colours, ([], []))[part[0] >= network.boundary].append(part)
    pairs: Pairs = {}
    rest: list[int] = []
    search = Search(network)
    for seeds, candidates in alike.values():
        for old, new in _by_shape(network, seeds, candidates):
            new.reverse()
            for part in old:
                for index in reversed(range(len(new) if search.steps > 0 else 0)):
                    if search.steps > 0 and (found := search.isomorphism(part, new[index])):
                        pairs.update(found)
                        del new[index]
                        break
                else:
                    rest += part
            rest += chain.from_iterable(new)
    return pairs | match_damaged(network, search, sorted(rest))


def _by_shape(network: Network, seeds: list[list[int]], candidates: list[list[int]]) -> Iterable[_Parts]:
    """Divide many parts of the same colours, so that not every two of them need be tried."""
    if len(seeds) * len(candidates) <= ALL_PAIRS:
        return [(seeds, candidates)]
    colours = network.layers([*chain(*seeds, *candidates)])[-1]
    found: dict[Hashable, _Parts] = {}
    for side, parts in enumerate((seeds, candidates)):
        for part in parts:
            found.setdefault(tuple(sorted([colours[node] for node in part])), ([], []))[side].append(part)
    return found.values()
