"""Runs of siblings that are read, and reused from the seed, as a whole."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from fidelity.tree import Group, Kind, Node, Source, placed_children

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
