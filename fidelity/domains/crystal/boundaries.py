"""Blocks that ran together because a `data_` line was lost or damaged."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

from fidelity.domains.crystal.blocks import names_of
from fidelity.domains.crystal.reader import BLOCK
from fidelity.tree import Node

# No block can have this name, so the loss of the line remains a change.
_NO_NAME = "(no data_ line)"


def parted(root: Node, other: Node) -> Node:
    """The blocks, cut where the other side begins one whose name is not here."""
    names = {child.name for child in root.children if child.kind is BLOCK}
    runs: dict[str | None, list[Node]] = {}
    run: list[Node] = []
    for block in other.children:
        if block.kind is BLOCK:
            if block.name in names:
                run = runs[block.name] = []
            run.append(block)
    if all(len(run) == 1 for run in runs.values()):
        return root
    pieces = (_pieces(child, runs.get(child.name, [])) if child.kind is BLOCK else [child] for child in root.children)
    return root.changed(children=[piece for each in pieces for piece in each])


def _pieces(block: Node, run: Sequence[Node]) -> Iterator[Node]:
    children = block.children
    cuts = [0]
    for before, after in pairwise(run):
        reach = 2 * (len(before.children) + len(after.children))
        if (cut := _cut(children[cuts[-1] : cuts[-1] + reach], before, after)) is None:
            break
        cuts.append(cuts[-1] + cut)
    if len(cuts) == 1:
        yield block
        return
    for index, (first, last) in enumerate(pairwise([*cuts, len(children)])):
        own = children[first:last]
        piece = block.changed(children=own, end=own[-1].end + block.shift)
        yield piece.changed(start=own[0].start + block.shift, name=_NO_NAME, title=_NO_NAME) if index else piece


def _cut(children: Sequence[Node], before: Node, after: Node) -> int | None:
    """Where the children turn from those of one block to those of the next, if most of the next is there."""
    heads, tails = _found(children, before), _found(reversed(children), after)[::-1]
    cut = max(range(len(heads)), key=lambda index: heads[index] + tails[index])
    return cut if cut and heads[cut] + tails[cut] - heads[-1] > len(after.children) else None


def _found(children: Iterable[Node], block: Node) -> list[int]:
    """How many of the block's traits are in none of the children, in the first, in the first two and so on."""
    missing = {trait for child in block.children for trait in _traits(child)}
    total = len(missing)
    counts = [0]
    for child in children:
        missing.difference_update(_traits(child))
        counts.append(total - len(missing))
    return counts


def _traits(child: Node) -> tuple[Hashable, Hashable]:
    """Its content, and its tags, which tell it even where it was edited."""
    return child.digest, frozenset(names_of(child))
