"""What speeds up files that are mostly lines of coordinates and indices."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from fidelity.tree import Group, Kind, Node, Source, placed_children

#: A pattern for a decimal in its usual spellings. Its one group is what `canonical_number` would give.
COORDINATE = r"(?:-(?=[0.]++(?![0-9])))?+(-?(?:0|[1-9][0-9]{0,9}+)(?![0-9])(?:\.[0-9]{0,19}[1-9](?!\.))?+)\.?0*+"

_RUN = Kind("run", ordered=True)


def read_run(
    source: Source, start: int, end: int, read: Callable[[int, int], list[Node]], context: Hashable
) -> Sequence[Node]:
    """As `source.record`, for a run of siblings that are each too cheap to be looked up alone."""
    return placed_children(source.record(start, end, lambda *at: Group(_RUN, read(*at), *at), (_RUN, context)))
