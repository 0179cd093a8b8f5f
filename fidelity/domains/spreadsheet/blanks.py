"""Blank rows and columns that references point to. With no content, they are known by their place alone."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterator
from typing import NamedTuple, cast

from fidelity.domains.spreadsheet.formulas import Label
from fidelity.domains.spreadsheet.grid import Grid, grids_of, with_grids
from fidelity.tree import Node

#: A sheet, and `row` or `column`.
_Axis = tuple[str, str]


class _Lines(NamedTuple):
    """The numbers of the rows, or of the columns, of one sheet."""

    filled: list[int]
    blank: list[int]

    def bearings(self, number: int, other: _Lines) -> Iterator[Hashable]:
        """A blank line's number, and its distances from the filled ones before and after it."""
        index = bisect_left(self.filled, number)
        # Where filled lines have come or gone, their count does not tell which gap this is.
        gap = index if len(self.filled) == len(other.filled) else None
        yield number
        for neighbour in self.filled[max(index - 1, 0) : index + 1]:
            yield gap, number - neighbour


def with_traceable_blanks(root: Node, other: Node) -> Node:
    """Only those blanks that the other side has in the same place, or shifted as far as a filled neighbour.

    References to the rest compare by their address: `A2:A100` turned to `A2:A200` is a change.
    """
    own, theirs = _lines(root), _lines(other)
    # A sheet that was renamed has its place among the others that were.
    renamed = zip(
        [axis for axis in own if axis not in theirs], [axis for axis in theirs if axis not in own], strict=False
    )
    partners = dict(renamed)
    traced: set[tuple[str, str, int]] = set()
    for axis, lines in own.items():
        if partner := theirs.get(partners.get(axis, axis)):
            known = {bearing for number in partner.blank for bearing in partner.bearings(number, lines)}
            traced.update((*axis, each) for each in lines.blank if not known.isdisjoint(lines.bearings(each, partner)))

    def pruned(grid: Grid) -> Node | None:
        kept = [each for each in grid.children if not each.kind.optional or cast("Label", each.label)[1:] in traced]
        return grid if len(kept) == len(grid.children) else grid.changed(children=kept) if kept else None

    return with_grids(root, pruned)


def _lines(root: Node) -> dict[_Axis, _Lines]:
    axes: dict[_Axis, _Lines] = {}
    for grid in grids_of(root):
        for child in grid.children:
            if child.label is not None:
                _, sheet, axis, number = cast("Label", child.label)
                if (sheet, axis) not in axes:
                    axes.update({(sheet, each): _Lines([], []) for each in ("column", "row")})
                lines = axes[sheet, axis]
                (lines.blank if child.kind.optional else lines.filled).append(number)
    for lines in axes.values():
        lines.filled.sort()  # several workbooks may have a sheet of one name
    return axes
