"""Runs of siblings that are read, and reused from the seed, as a whole."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from fidelity.tree import Group, Kind, Node, Source, placed_children

#: It only carries its children, and enters no tree.
_RUN = Kind("run", ordered=True)


def read_run(
    source: Source, start: int, end: int, read: Callable[[int, int], list[Node]], context: Hashable
) -> Sequence[Node]:
    """As `source.record`, for a run of siblings that are each too cheap to be looked up alone."""
    return placed_children(source.record(start, end, lambda *at: Group(_RUN, read(*at), *at), (_RUN, context)))
