"""Where a shape stands on its slide. Each program rounds that in its own way, so places that are near are one."""

from __future__ import annotations

from collections import defaultdict
from itertools import product

from fidelity.domains.slides.kinds import PLACE
from fidelity.tree import Node, Value, rewrite, walk

#: In per cent of the slide's width or height.
_NEAR = 1.0
_MOST_IN_A_SQUARE = 20


class Place(Value):
    """`box` is the middle of its top edge, from which a text grows; and for what is no text, its width and height."""

    __slots__ = ("box",)

    def __init__(self, box: tuple[float, ...]) -> None:
        figures = (
            f"{name} {round(each, 1) + 0:g}%"
            for name, each in zip(("centre", "top", "width", "height"), box, strict=False)
        )
        super().__init__(PLACE, ", ".join(figures))
        self.box = box


def with_places_matched(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Both trees, with each place standing for the first of the seed's that is near it."""
    squares: dict[tuple[int, int], list[Place]] = defaultdict(list)
    leaders: dict[str, str] = {}

    def nearest(place: Place) -> Place | None:
        def distance(other: Place) -> float:
            return max(abs(one - two) for one, two in zip(place.box, other.box, strict=False))

        column, row = _square(place)
        around = product((column - 1, column, column + 1), (row - 1, row, row + 1))
        others = (each for square in around for each in squares.get(square, ()) if len(each.box) == len(place.box))
        found = min(others, key=distance, default=None)
        return found if found and distance(found) <= _NEAR else None

    for node in walk(seed):
        if isinstance(node, Place) and node.meaning not in leaders:
            leader = nearest(node)
            leaders[node.meaning] = leader.meaning if leader else node.meaning
            if not leader and len(square := squares[_square(node)]) < _MOST_IN_A_SQUARE:
                square.append(node)

    def matched(node: Node) -> Node:
        if not isinstance(node, Place):
            return node
        meaning = leaders.get(node.meaning) or (nearest(node) or node).meaning
        return node if meaning == node.meaning else node.changed(meaning=meaning)

    return rewrite(seed, matched), rewrite(candidate, matched)


def _square(place: Place) -> tuple[int, int]:
    return int(place.box[0] // _NEAR), int(place.box[1] // _NEAR)
