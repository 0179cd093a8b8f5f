"""Neighbours that changed alike, reported as one: a lost tail, or one field that is wrong in record after record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.align.places import SEPARATOR, Place, extent_over, path_of
from fidelity.align.scans import common_ends
from fidelity.tree import Heading

# Fewer records than this that have names or keys are reported one by one, even side by side.
_KEYED_RUN = 4
_SHORTEST = 3
_SKIPPED = 2  # right values that may stand within a run; one that repeats counts once


class Wrong(NamedTuple):
    """A wrong value, and the index of its finding."""

    seed: Place
    candidate: Place
    finding: int


def runs_of_values(wrong: Sequence[Wrong]) -> Iterator[list[Wrong]]:
    by_kind: dict[tuple[str, str | None], list[list[Wrong]]] = {}
    for each in sorted(wrong, key=lambda each: each.seed.order):
        runs = by_kind.setdefault((each.seed.node.kind.name, each.seed.node.name), [])
        if runs and _is_next(runs[-1][-1].seed, each.seed) and _is_next(runs[-1][-1].candidate, each.candidate):
            runs[-1].append(each)
        else:
            runs.append([each])
    return (run for runs in by_kind.values() for run in runs if len(run) >= _SHORTEST)


def _is_next(value: Place, following: Place) -> bool:
    first, second = value.parent, following.parent
    if not first or not second or not first.parent or first.parent is not second.parent or second.index < first.index:
        return False
    between = first.parent.node.children[first.index + 1 : second.index]
    right = {child.digest for record in between for child in record.children if child.kind is value.node.kind}
    return len(right) <= _SKIPPED


def path_of_run(run: Sequence[Place]) -> str:
    # A heading's path already stands for its whole section.
    if len(run) == 1 or (run[-1].label.startswith(run[0].label + SEPARATOR) and _ends_section(run)):
        return path_of(run[0])
    return path_range(path_of(run[0]), path_of(run[-1]))


def path_range(first: str, last: str) -> str:
    """From one path to another, without repeating the steps that they start with."""
    steps = last.split(SEPARATOR)
    shared, _ = common_ends(first.split(SEPARATOR), steps[:-1])
    return f"{first} … {SEPARATOR.join(steps[shared:])}"


def _ends_section(run: Sequence[Place]) -> bool:
    heading, last = run[0].node, run[-1]
    following = last.parent.node.children[last.index + 1 : last.index + 2] if last.parent else ()
    return isinstance(heading, Heading) and all(
        isinstance(node, Heading) and node.level <= heading.level for node in following
    )


def quote_of_run(run: Sequence[Place]) -> str:
    if len(run) == 1:
        return run[0].quote
    between = run[0].document._text(run[0].extent[0], run[1].extent[0])
    if between and "\n" not in between:
        # Within a line, such as the tokens of an expression, the source has the best spacing.
        source = run[0].document._text(*extent_over(run)) or ""
        quotes = [place.quote for place in run]
        return source if "".join(source.split()) == "".join("".join(quotes).split()) else " ".join(quotes)
    return "\n".join(place.quote for place in run)


def follows(first: Place, second: Place) -> bool:
    return first.parent is second.parent and first.index + 1 == second.index


def runs_of_siblings(places: Sequence[Place]) -> Iterator[Sequence[Place]]:
    start = 0
    for end in range(1, len(places) + 1):
        if end < len(places) and follows(places[end - 1], places[end]):
            continue
        run, start = [place for place in places[start:end] if not place.node.kind.optional], end
        if not run:
            continue
        parent = run[0].parent
        in_sequence = parent is not None and parent.node.kind.ordered
        anonymous = in_sequence and all(place.node.key is None and place.node.name is None for place in run)
        if len(run) >= _KEYED_RUN or anonymous or isinstance(run[0].node, Heading):
            yield run
        else:
            yield from ([place] for place in run)


_Move = tuple[list[Place], list[Place]]


def runs_of_moves(pairs: Sequence[tuple[Place, Place]]) -> list[_Move]:
    """The nodes that moved together, on each side."""
    runs: list[_Move] = []
    for seed, candidate in pairs:
        if not (runs and follows(runs[-1][0][-1], seed) and follows(runs[-1][1][-1], candidate)):
            runs.append(([], []))
        runs[-1][0].append(seed)
        runs[-1][1].append(candidate)
    joined: list[_Move] = []
    for run in runs:
        if joined and _is_rotated(joined[-1], run):
            joined[-1] = joined[-1][0] + run[0], run[1] + joined[-1][1]
        else:
            joined.append(run)
    return joined


def _is_rotated(first: _Move, second: _Move) -> bool:
    """Whether they are one run whose end was taken for a like neighbour's: `a b |` that arrived as `| a b`."""
    if not (follows(first[0][-1], second[0][0]) and follows(second[1][-1], first[1][0])):
        return False
    return any(
        _is_beside(head[0], -1, tail[-1]) or _is_beside(tail[-1], 1, head[0])
        for head, tail in ((first[0], second[0]), (second[1], first[1]))
    )


def _is_beside(place: Place, step: int, like: Place) -> bool:
    siblings = place.parent.node.children if place.parent else ()
    return 0 <= place.index + step < len(siblings) and siblings[place.index + step].digest == like.node.digest


def share_of_move(seeds: Sequence[Place], candidates: Sequence[Place]) -> float:
    """The share of a moved run that is corruption: a half, unless only the end of a smaller group moved.

    A group that lost its end takes in all that follows, and that costs no more than moving the group.
    """
    for outer, inner in ((seeds, candidates), (candidates, seeds)):
        group, holder = inner[0].parent, outer[0].parent
        if not (group and group.parent and holder and outer[0].index and holder.node.kind.ordered):
            continue
        before = holder.node.children[outer[0].index - 1]
        beside = holder.twin is group.parent or group.parent.twin is holder
        same = (before.kind, before.name, before.key) == (group.node.kind, group.node.name, group.node.key)
        if beside and same and inner[-1].index == len(group.node.children) - 1:
            return min(before.weight / (sum(place.node.weight for place in outer) or 1), 1) / 2
    return 1 / 2
