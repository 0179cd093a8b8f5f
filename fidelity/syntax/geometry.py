"""Positions on a map, and the lines and rings that they make."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from fidelity.tree import Group, Kind, Node, Source, Value
from fidelity.tree.values import least_rotation

POSITION = Kind("position", "essential", step="position")
LINE = Kind("line", "essential", ordered=True, step="line")
RING = Kind("ring", "essential", ordered=True)
_DIRECTION = Kind("direction", "essential", loose=True)

BAD_GEOMETRY = "bad-geometry"
# An edge that so many changed rings share says little about which is which.
_MOST_SHARERS = 4


class Loop(Group):
    """A ring's positions, without the one that closes it. Their direction counts, and their start does not."""

    __slots__ = ()

    def _seal(self) -> None:
        super()._seal()
        self.digest = _digest(self.children)


def _digest(positions: Sequence[Node]) -> int:
    digests = [position.digest for position in positions]
    least = min(digests, default=0)
    first = digests.index(least) if digests.count(least) == 1 else least_rotation(digests)
    return hash((RING.name, *digests[first:], *digests[:first]))


def make_line(source: Source, positions: list[Node], start: int, end: int, name: str | None) -> Group:
    line = Group(LINE, positions, start, end, name)
    if len(positions) == 1:
        source.problem(BAD_GEOMETRY, "a line needs two positions", line)
    return line


def make_ring(source: Source, positions: list[Node], start: int, end: int, title: str) -> Group:
    closed = len(positions) > 1 and positions[0].digest == positions[-1].digest
    ring = Loop(RING, positions[:-1] if closed else positions, start, end, title=title)
    if positions and not closed:
        last = positions[-1]
        source.problem("open-ring", "the ring does not end where it starts", ring, (last.start, last.end))
    elif 0 < len(positions) < 4:
        source.problem(BAD_GEOMETRY, "a ring needs four positions", ring)
    return ring


def with_rings_aligned(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Start each changed ring of the candidate where the seed's does, so that its change stays local.

    A ring that was only reversed differs in one value, its direction.
    """
    if seed.digest == candidate.digest:
        return seed, candidate
    from fidelity.syntax.xml.differing import differing, edited

    sides = differing(seed, candidate)
    old, new = ({i: part.node for i, part in enumerate(side) if isinstance(part.node, Loop)} for side in sides)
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
        twin = numbers.get(_digest(ring.children[::-1]))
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
