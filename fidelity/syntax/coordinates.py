"""What speeds up files that are mostly lines of coordinates and indices."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from fidelity.tree import Group, Kind, Node, Source, canonical_number, placed_children

#: A pattern for a decimal in its usual spellings. Its one group is what `canonical_number` would give.
COORDINATE = r"(?:-(?=[0.]++(?![0-9])))?+(-?(?:0|[1-9][0-9]{0,9}+)(?![0-9])(?:\.[0-9]{0,19}[1-9](?!\.))?+)\.?0*+"

#: A decimal of no more characters is the shortest spelling of its double.
SHORT_DECIMAL = 15

_RUN = Kind("run", ordered=True)


class _Run(Group):
    """It only carries its children, and enters no tree."""

    __slots__ = ()

    def _seal(self) -> None:
        self.digest, self.weight, self.essential, self.scale, self.linked = 0, 0.0, 0.0, 1.0, False


def read_run(
    source: Source, start: int, end: int, read: Callable[[int, int], list[Node]], context: Hashable
) -> Sequence[Node]:
    """As `source.record`, for a run of siblings that are each too cheap to be looked up alone."""
    return placed_children(source.record(start, end, lambda *at: _Run(_RUN, read(*at), *at), (_RUN, context)))


def as_double(number: str) -> str:
    """A canonical number as a reader takes it, so that `21.600000000000001` is `21.6`."""
    if len(number) <= SHORT_DECIMAL or "." not in number:
        return number
    shortest = repr(float(number))
    return number if shortest == number else canonical_number(shortest) or number
