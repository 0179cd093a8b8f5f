"""Which nodes have no equal among others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.tree.nodes import Node
from fidelity.tree.twins import twinned


@twinned
def unequal(nodes: Sequence[Node], others: Sequence[Node]) -> list[int]:
    """The indexes of the nodes that are left when each of the others has taken the first that equals it."""
    equals = Counter([other.digest for other in others])
    left = []
    for index, node in enumerate(nodes):
        if equals.get(node.digest):
            equals[node.digest] -= 1
        else:
            left.append(index)
    return left
