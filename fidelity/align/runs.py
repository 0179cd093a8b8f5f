"""Join the findings for one value that is wrong in record after record, as the pitches of a transposed passage."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.align.places import Place

_SHORTEST = 3
_SKIPPED = 2  # records in a row whose value may be right, as a rest among shifted notes


class Wrong(NamedTuple):
    """A wrong value, and the index of its finding."""

    seed: Place
    candidate: Place
    finding: int


def runs_of(wrong: Sequence[Wrong]) -> Iterator[list[Wrong]]:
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
    return sum(any(child.kind is value.node.kind for child in record.children) for record in between) <= _SKIPPED
