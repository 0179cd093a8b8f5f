"""What each program writes in its own way: places, colours and sizes that are near are one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from fidelity.domains.slides import kinds
from fidelity.syntax.richtext import kinds as rich
from fidelity.tree import Kind, Node, Value, rewrite, walk

_MOST_IN_A_SQUARE = 20
_OF_A_TABLE_STYLE = (kinds.TABLE_STYLE, rich.SHADING, rich.COLOUR, rich.BOLD.kind)


class Approximate(Value):
    """It equals another whose `measures`, as far as both have them, each differ by 1 at most. It has two or more."""

    __slots__ = ("measures",)

    def __init__(self, kind: Kind, shown: str, measures: tuple[float, ...]) -> None:
        super().__init__(kind, shown)
        self.measures = measures


def reconcile_looks(seed: Node, candidate: Node) -> tuple[Node, Node, Sequence[str]]:
    found = [{node.kind for node in walk(root)} for root in (seed, candidate)]
    plain = [each for each in found if kinds.TABLE_STYLE not in each]
    # Some programs drop the styles of tables, and write out in each cell what they gave.
    if len(plain) == 1 and rich.SHADING in plain[0]:
        seed, candidate = (rewrite(root, _without_table_looks) for root in (seed, candidate))
        return *_with_near_values_matched(seed, candidate), [kinds.TABLE_STYLE.name]
    return *_with_near_values_matched(seed, candidate), ()


def _without_table_looks(node: Node) -> Node:
    if node.kind is not kinds.FRAME:
        return node
    return rewrite(node, lambda each: None if each.kind in _OF_A_TABLE_STYLE else each)


def _with_near_values_matched(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Both trees, with each approximate value standing for the first of the seed's that is near it."""
    squares: dict[tuple[Kind, int, int], list[Approximate]] = defaultdict(list)
    leaders: dict[int, str] = {}

    def nearest(value: Approximate) -> Approximate | None:
        def distance(other: Approximate) -> float:
            return max(abs(one - two) for one, two in zip(value.measures, other.measures, strict=False))

        kind, column, row = _square(value)
        around = product((kind,), (column - 1, column, column + 1), (row - 1, row, row + 1))
        found = min((each for square in around for each in squares.get(square, ())), key=distance, default=None)
        return found if found and distance(found) <= 1 else None

    for node in walk(seed):
        if isinstance(node, Approximate) and node.digest not in leaders:
            leader = nearest(node)
            leaders[node.digest] = leader.meaning if leader else node.meaning
            if not leader and len(square := squares[_square(node)]) < _MOST_IN_A_SQUARE:
                square.append(node)

    def matched(node: Node) -> Node:
        if not isinstance(node, Approximate):
            return node
        meaning = leaders.get(node.digest) or (nearest(node) or node).meaning
        return node if meaning == node.meaning else node.changed(meaning=meaning)

    return rewrite(seed, matched), rewrite(candidate, matched)


def _square(value: Approximate) -> tuple[Kind, int, int]:
    return value.kind, int(value.measures[0] // 1), int(value.measures[1] // 1)
