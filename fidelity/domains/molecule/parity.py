"""An atom's parity, whose digit says which way its neighbours turn in the order of their numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from fidelity.tree import Formula, Kind, Node, Reference, Ring, Value

_TURN = Kind("turn", "essential")
# The faces of a tetrahedron, each turning the same way as seen from outside.
_FACES = (0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)


class _Parity(Formula):
    """The turns of an atom's neighbours, which no renumbering changes."""

    __slots__ = ()

    def _seal(self) -> None:
        self.weight, self.essential = self.kind.unit, self.kind.essential_unit
        self.digest = hash((self.kind.name, self.name, *sorted(turn.digest for turn in self.children)))


def parity_of(kind: Kind, digit: str, start: int, end: int, neighbours: Sequence[Reference]) -> Node:
    way = 1 if digit == "1" else -1
    faces = _FACES if len(neighbours) == 4 else _FACES[:1]
    turns = [Ring(_TURN, "", [neighbours[index] for index in face[::way]]) for face in faces]
    return _Parity(kind, digit, start, end, "parity", meaning="", references=turns)  # type: ignore[arg-type]


def without_stale_parities(seed: Node, candidate: Node, equal: set[int]) -> tuple[Node, Node]:
    """Where a molecule has coordinates, readers pass over its parities. So one that kept its digit is unchanged too."""
    old, new = (
        [each for node in side.children if node.digest not in equal for each in _placed_parities(node)]
        for side in (seed, candidate)
    )
    if not old or not new:
        return seed, candidate
    both = {place for place, _ in old} & {place for place, _ in new}
    # An atom that moved has no place in common, and is known by its molecule alone.
    keys = [[(place if place in both else place[0], node.shown) for place, node in side] for side in (old, new)]
    counts = Counter(keys[0]), Counter(keys[1])
    differing = {place for place, _ in (counts[0] - counts[1]) + (counts[1] - counts[0])}
    roots = []
    for side, parities, own in zip((seed, candidate), (old, new), keys, strict=True):
        kept = {id(node) for (_, node), (place, _) in zip(parities, own, strict=True) if place not in differing}
        roots.append(_as_digits(side, kept, equal) if kept else side)
    return roots[0], roots[1]


def _placed_parities(molecule: Node) -> Iterator[tuple[tuple[Hashable, str], Node]]:
    atoms = [node for node in molecule.children if node.kind.name == "atom"]
    if any(atom.children[1].meaning != "0 0 0" for atom in atoms):
        for atom in atoms:
            if len(atom.children) > 2 and type(parity := atom.children[2]) is _Parity:
                yield (molecule.key, atom.children[1].meaning), parity


def _as_digits(parent: Node, kept: set[int], equal: set[int]) -> Node:
    children = [
        Value(node.kind, node.shown, node.start, node.end, node.name)
        if id(node) in kept
        else _as_digits(node, kept, equal)
        if len(node.children) > 2 and node.digest not in equal
        else node
        for node in parent.children
    ]
    return parent.with_children(children)
