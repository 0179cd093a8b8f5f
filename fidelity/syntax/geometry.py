"""Positions on a map, and the lines and rings that they make."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from fidelity.syntax.coordinates import as_double
from fidelity.syntax.differing import differing, edited
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Source, Value
from fidelity.tree.values import least_rotation

POSITION = Kind("position", "essential", step="position")
LINE = Kind("line", "essential", ordered=True, step="line")
RING = Kind("ring", "essential", ordered=True)
_DIRECTION = Kind("direction", "essential", loose=True)

BAD_GEOMETRY = "bad-geometry"
# An edge that so many changed rings share says little about which is which.
_MOST_SHARERS = 4
# A longitude may run on past the antimeridian, so it is held to 360.
_OFF_THE_GLOBE = compiled(
    r"\n(?:-?+(?:\d{4}|[4-9]\d\d|3[7-9]\d|36[1-9]|360\.)|\S++ -?+(?:\d{3}|9[1-9]|90\.))", re.ASCII
)


class Positions(Sequence[Node]):
    """Sound positions, whose nodes are made when they are first asked for. Those of an unchanged line never are.

    read: gives the nodes that have these meanings, and may give more after them.
    """

    def __init__(self, meanings: list[str], read: Callable[[], list[Node]]) -> None:
        self.meanings = meanings
        self.read = read

    @cached_property
    def _nodes(self) -> list[Node]:
        return self.read()[: len(self.meanings)]

    def __len__(self) -> int:
        return len(self.meanings)

    def __getitem__(self, index: Any) -> Any:
        return self._nodes[index]

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes)


def position_meanings(positions: Iterable[Sequence[str]]) -> list[str]:
    """Each is three canonical numbers, of which the last may be empty."""
    return [f"{as_double(x)} {as_double(y)}{z and ' ' + as_double(z)}" for x, y, z in positions]


def _meanings(positions: Sequence[Node]) -> list[str]:
    if type(positions) is Positions:
        return positions.meanings
    return [each.meaning if each.kind is POSITION else f"#{each.digest}" for each in positions]


class _Line(Group):
    __slots__ = ()

    def _seal(self) -> None:
        if type(self.children) is Positions:
            self.weight = self.essential = len(self.children) * POSITION.unit
            self.scale, self.linked = 1.0, False
        else:
            super()._seal()
        self.digest = self.digest_of(_meanings(self.children))

    def digest_of(self, meanings: list[str]) -> int:
        return hash((self.kind.name, self.name, *meanings))


class _Loop(_Line):
    """A ring's positions, without the one that closes it. Their direction counts, and their start does not."""

    __slots__ = ()

    def digest_of(self, meanings: list[str]) -> int:
        least = min(meanings, default="")
        first = meanings.index(least) if meanings.count(least) == 1 else least_rotation(meanings)
        return hash((RING.name, *meanings[first:], *meanings[:first]))


class _OpenLoop(_Loop):
    """A ring whose last position is not its first, and so is kept."""

    __slots__ = ()


def make_line(source: Source, positions: Sequence[Node], start: int, end: int, name: str | None) -> Group:
    line = _Line(LINE, positions, start, end, name)
    if len(positions) == 1 and positions[0].kind is POSITION:
        source.problem(BAD_GEOMETRY, "a line needs two positions", line)
    return line


def make_ring(source: Source, positions: Sequence[Node], start: int, end: int, title: str) -> Group:
    meanings = _meanings(positions)
    if len(meanings) < 2 or meanings[0] != meanings[-1]:
        ring: Group = _OpenLoop(RING, positions, start, end, title=title)
        if positions:
            last = positions[-1]
            source.problem("unclosed-ring", "the ring does not end where it starts", ring, (last.start, last.end))
        return ring
    corners = Positions(meanings[:-1], positions.read) if type(positions) is Positions else positions[:-1]
    ring = _Loop(RING, corners, start, end, title=title)
    if len(corners) < 3:
        source.problem(BAD_GEOMETRY, "a ring needs four positions", ring)
    return ring


def check_range(source: Source, shape: Node) -> None:
    """Note a position, or a group of them, that is not in degrees of longitude and latitude."""
    lines = shape.meaning if shape.kind is POSITION else "\n".join(_meanings(shape.children))
    if _OFF_THE_GLOBE.search("\n" + lines):
        source.problem("position-out-of-range", "a position is off the globe; its longitude must come first", shape)


def with_rings_aligned(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Start each changed ring of the candidate where the seed's does, so that its change stays local.

    A ring that was only reversed differs in one value, its direction.
    """
    if seed.digest == candidate.digest:
        return seed, candidate
    sides = differing(seed, candidate)
    old, new = ({i: part.node for i, part in enumerate(side) if isinstance(part.node, _Loop)} for side in sides)
    if not old or not new:
        return seed, candidate
    numbers = {ring.digest: number for number, ring in old.items()}
    sharers: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for number, ring in old.items():
        for index, edge in enumerate(_edges(ring)):
            if len(known := sharers.setdefault(edge, [])) < _MOST_SHARERS:
                known.append((number, index))
    in_seed: dict[int, Callable[[Node], Node]] = {}
    in_candidate: dict[int, Callable[[Node], Node]] = {}
    for number, ring in new.items():
        if ring.digest in numbers:
            continue
        twin = numbers.get(ring.digest_of(_meanings(ring.children)[::-1]))
        if twin is not None and _area(ring) * _area(old[twin]) < 0:
            in_seed[twin] = in_candidate[number] = _as_direction
            continue
        shared = [(*sharer, index) for index, edge in enumerate(_edges(ring)) for sharer in sharers.get(edge, ())]
        if shared:
            ((likeliest, _),) = Counter(each[0] for each in shared).most_common(1)
            _, there, here = min(each for each in shared if each[0] == likeliest)
            in_candidate[number] = partial(_turned, model=old[likeliest], there=there, here=here)
    return edited(sides[0], in_seed), edited(sides[1], in_candidate)


def _edges(ring: Node) -> Iterator[tuple[int, int]]:
    return pairwise([position.digest for position in (*ring.children, *ring.children[:1])])


def _turned(ring: Node, model: Node, there: int, here: int) -> Node:
    """With the position at `here` about where the model has it, at `there`. That is their first shared edge."""
    positions = ring.children
    # An open ring that has only its first position wrong still ends where the model starts. That is no new corner.
    lacks_first = type(ring) is _OpenLoop and here == there == 1 and len(positions) == len(model.children) + 1
    if lacks_first and positions[-1].digest == model.children[0].digest:
        return ring.changed(children=positions[:-1])
    early = {position.digest for position in model.children[:there]}
    late = {position.digest for position in model.children[there:]}
    # Those before it lead up to it, back to the last that the model has after it.
    reach = 0
    for back in range(1, len(positions)):
        digest = positions[here - back].digest
        if digest in late and digest not in early:
            break
        if back <= there or digest in early:
            reach = back
    first = (here - reach) % len(positions)
    return ring.changed(children=[*positions[first:], *positions[:first]])


def _as_direction(ring: Node) -> Node:
    """For a ring whose positions the other side has too, in the opposite order."""
    is_leftward = _area(ring) > 0
    direction = Value(_DIRECTION, "counterclockwise" if is_leftward else "clockwise")
    positions = ring.children if is_leftward else ring.children[::-1]
    first = least_rotation([position.digest for position in positions])
    return ring.changed(children=[direction, *positions[first:], *positions[:first]])


def _area(ring: Node) -> float:
    """Twice its area, which is negative if it runs clockwise; 0 if it holds anything but positions."""
    if any(position.kind is not POSITION for position in ring.children):
        return 0
    points = [list(map(float, position.meaning.split()[:2])) for position in (*ring.children, *ring.children[:1])]
    return sum(x * next_y - next_x * y for (x, y), (next_x, next_y) in pairwise(points))
