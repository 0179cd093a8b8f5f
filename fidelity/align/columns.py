"""Which column of one table is which of another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from fidelity.align.features import Features, distinct
from fidelity.align.matching import Matching
from fidelity.align.position import facing
from fidelity.align.siblings import match
from fidelity.tree import Column, Group, Node, Table

# Fewer cells than this may be the same under another header by chance.
_TELLING_CELLS = 3


class Strip(Group):
    """A column with its cells, which compare without the names that tie them to it."""

    __slots__ = ("header",)

    def __init__(self, column: Column, cells: list[Node], rows_ordered: bool) -> None:
        super().__init__(column.kind, cells)
        self.header: Hashable = column.children[0].digest if column.children else column.key
        contents = list(map(_content, cells))
        self.digest = hash(tuple(contents if rows_ordered else sorted(contents)))


def _content(cell: Node) -> str:
    return cell.meaning if not isinstance(cell, Group) else " ".join(map(_content, cell.children))


def _features(strip: Node) -> Features:
    return distinct([_content(cell) for cell in strip.children] or [""])


def strips_of(table: Table) -> list[Strip]:
    cells: dict[str | None, list[Node]] = {column.name: [] for column in table.columns}
    for row in table.rows:
        for cell in row.children:
            if cell.name in cells:
                cells[cell.name].append(cell)
    return [Strip(column, cells[column.name], table.kind.ordered) for column in table.columns]


def match_columns(seed: Sequence[Strip], candidate: Sequence[Strip]) -> tuple[Matching, list[tuple[int, int]]]:
    """The matching of the columns, and the pairs among its leftovers that only stand in each other's place."""
    matching = Matching(seed, candidate, ordered=not all(strip.kind.loose for strip in seed), features=_features)
    headers = Counter(strip.header for strip in seed), Counter(strip.header for strip in candidate)
    by_header = {strip.header: j for j, strip in enumerate(candidate)}
    contents = {strip.digest for strip in seed}, {strip.digest for strip in candidate}
    for i, strip in enumerate(seed):
        if strip.header is not None and headers[0][strip.header] == headers[1][strip.header] == 1:
            other = candidate[by_header[strip.header]]
            # The header decides, unless the cells of both now stand under other headers.
            swapped = strip.digest != other.digest and strip.digest in contents[1] and other.digest in contents[0]
            if not swapped or len(set(map(_content, strip.children))) < _TELLING_CELLS:
                matching.pair(i, by_header[strip.header])
    match(matching)
    replaced = []
    for gap in matching.gaps(matching.moved()):
        for i, j in facing([seed[i] for i in gap.seed], [candidate[j] for j in gap.candidate], _features):
            i, j = gap.seed[i], gap.candidate[j]
            headers_differ = None not in (seed[i].header, candidate[j].header) and seed[i].header != candidate[j].header
            if headers_differ and min(len(seed[i].children), len(candidate[j].children)) >= _TELLING_CELLS:
                replaced.append((i, j))
            else:
                matching.pair(i, j)
    return matching, replaced
