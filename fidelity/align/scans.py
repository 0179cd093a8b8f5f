"""The loops that pass over all siblings or all words, however little has changed."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import accumulate, compress
from operator import ne

from fidelity.tree import Node
from fidelity.tree.twins import twinned


@twinned
def digests_of(nodes: Sequence[Node], indexes: Sequence[int] | None = None) -> list[int]:
    """Those of all the nodes, or of the ones at these indexes."""
    return [node.digest for node in nodes] if indexes is None else [nodes[index].digest for index in indexes]


@twinned
def edited_indexes(seed: Sequence[Node], candidate: Sequence[Node], partners: Sequence[int] | None = None) -> list[int]:
    """The seeds that differ from their partners, which by default stand in their places. A negative index is none."""
    if partners is None:
        return [i for i, node in enumerate(seed) if node.digest != candidate[i].digest]
    return [i for i, j in enumerate(partners) if j >= 0 and seed[i].digest != candidate[j].digest]


@twinned
def indexes_of(items: Sequence[Hashable], wanted: Hashable) -> list[int]:
    return [index for index, item in enumerate(items) if item == wanted]


@twinned
def offsets_of(pieces: Sequence[str]) -> list[int]:
    """Where each piece starts when they are joined, and at last where they end."""
    return [0, *accumulate(map(len, pieces))]


@twinned
def common_ends(seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> tuple[int, int]:
    """How many items are the same at the start, and how many more at the end."""
    shorter = min(len(seed), len(candidate))
    head = next(compress(range(shorter), map(ne, seed, candidate)), shorter)
    tail = next(compress(range(shorter - head), map(ne, reversed(seed), reversed(candidate))), shorter - head)
    return head, tail
