"""Ingredients, steps and other paragraphs. Each keeps its text, so that it can be read again as one of the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fidelity.domains.recipe import kinds
from fidelity.domains.recipe.measures import respelled, split_quantity
from fidelity.syntax.numerals import measured
from fidelity.syntax.outline import ROW, cells, digests_in, plain
from fidelity.tree import Group, Kind, Node, Text


class Written(NamedTuple):
    """An entry's bullet, number or label, and the text after that."""

    marker: str
    body: str

    @property
    def words(self) -> str:
        if self.marker.startswith(ROW):
            return " | ".join(cells(self.body))
        return plain(self.body.replace("\n>", "\n") if self.body.startswith(">") else self.body)


class Ingredient(Group):
    __slots__ = ("written",)

    written: Written


class Prose(Text):
    __slots__ = ("written",)

    written: Written


def read_entry(kind: Kind, written: Written, start: int) -> Ingredient | Prose:
    inner = start + len(written.marker)
    end = inner + len(written.body)
    entry: Ingredient | Prose
    if kind is kinds.INGREDIENT:
        quantity, meaning, name = split_quantity(written.words)
        words, marks = respelled(name)
        children: list[Node] = [Text(kinds.NAME, words, inner, end, marks=marks)]
        if quantity:
            children.insert(0, measured(kinds.QUANTITY, quantity, meaning))
        entry = Ingredient(kind, children, start, end, key=words)
    else:
        words, marks = respelled(written.words)
        entry = Prose(kind, words, start, end, marks=marks)
    entry.written = written
    return entry


def read_alike(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Read the same text in the same way on both sides, so that a damaged heading does not recast its section."""
    digests = digests_in(seed) & digests_in(candidate)
    old, new = (_entries(root.children, digests) for root in (seed, candidate))
    if not old or not new:
        return seed, candidate
    old_kinds = {entry.written: entry.kind for entry in old.values()}
    new_kinds = {entry.written: entry.kind for entry in new.values()}
    seeds = {index: lines for index, entry in old.items() if (lines := _as_list(entry, new_kinds))}
    candidates = {index: lines for index, entry in new.items() if (lines := _as_list(entry, old_kinds))}
    for index, entry in new.items():
        if (kind := old_kinds.get(entry.written, entry.kind)) is not entry.kind:
            candidates[index] = [read_entry(kind, entry.written, entry.start)]
    return _replaced(seed, seeds), _replaced(candidate, candidates)


def _entries(nodes: Sequence[Node], shared: set[int]) -> dict[int, Ingredient | Prose]:
    return {
        index: node
        for index, node in enumerate(nodes)
        if isinstance(node, Ingredient | Prose) and node.digest not in shared
    }


def _as_list(entry: Ingredient | Prose, others: dict[Written, Kind]) -> list[Node]:
    """The lines of a paragraph as ingredients, if the other side has most of them so."""
    if entry.written.marker or "\n" not in entry.written.body:
        return []
    lines = entry.written.body.split("\n")
    if 2 * sum(others.get(Written("", line.strip())) is kinds.INGREDIENT for line in lines) < len(lines):
        return []
    nodes: list[Node] = []
    start = entry.start
    for line in lines:
        nodes.append(read_entry(kinds.INGREDIENT, Written("", line.strip()), start + len(line) - len(line.lstrip())))
        start += len(line) + 1
    return nodes


def _replaced(root: Node, replacements: dict[int, list[Node]]) -> Node:
    if not replacements:
        return root
    return root.with_children(
        [each for index, node in enumerate(root.children) for each in replacements.get(index, [node])]
    )
