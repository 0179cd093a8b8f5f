"""What can be evened out only with both documents at hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.domains.crystal.blocks import looped, tables_of
from fidelity.domains.crystal.reader import BLOCK, FRAME, VERSION
from fidelity.options import Options
from fidelity.tree import Kind, Node, Side, Table


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    if seed.root.digest == candidate.root.digest:
        return seed.root, candidate.root, ()
    left_out: set[str] = set()
    old, new = _without_versions(_joined(seed.root), _joined(candidate.root), left_out)
    old, new = _evened(old, new, BLOCK, options.symmetry, left_out)
    return old, new, sorted(left_out)


def _joined(root: Node) -> Node:
    """Blocks of one name as one block, unless they disagree: two files' `data_global` may be two crystals."""
    parts: dict[str | None, list[Node]] = {}
    for child in root.children:
        if child.kind is BLOCK:
            parts.setdefault(child.name, []).append(child)
    whole: dict[int, Node | None] = {}
    for same in parts.values():
        if len(same) > 1 and (block := _one_block(same)):
            whole |= {id(part): None for part in same} | {id(same[0]): block}
    return root.with_children([whole.get(id(child), child) for child in root.children]) if whole else root


def _one_block(parts: Sequence[Node]) -> Node | None:
    children: list[Node] = []
    said: dict[str | None, int] = {}
    for part in parts:
        earlier = set(said.values())
        for child in part.children:
            names = [column.name for column in child.columns] if isinstance(child, Table) else [child.name]
            if any(said.setdefault(name, child.digest) != child.digest for name in names if name is not None):
                return None
            # What each file repeats, such as the cell, counts once.
            if child.digest not in earlier:
                children.append(child.moved(part.shift - parts[0].shift))
    distinct = len({part.digest for part in parts}) == len(parts)
    return parts[0].changed(children=children) if distinct else None


def _without_versions(seed: Node, candidate: Node, left_out: set[str]) -> tuple[Node, Node]:
    """A version line that is lost is a change. One that the candidate declares is how it chose to write."""
    old, new = ([child.meaning for child in root.children if child.kind is VERSION] for root in (seed, candidate))
    if not new or old == new:
        return seed, candidate
    left_out.add(VERSION.name)
    seed, candidate = (
        root.with_children([None if child.kind is VERSION else child for child in root.children])
        for root in (seed, candidate)
    )
    return seed, candidate


def _evened(seed: Node, candidate: Node, kind: Kind, symmetry: bool, left_out: set[str]) -> tuple[Node, Node]:
    """The two, with each pair of their blocks or frames in common terms."""
    old, new = list(seed.children), list(candidate.children)
    pairs = list(_pairs(old, new, kind))
    for i, j in pairs:
        old[i], new[j] = _with_loops_of(old[i], new[j]), _with_loops_of(new[j], old[i])
        old[i], new[j] = _evened(old[i], new[j], FRAME, symmetry, left_out)
        if symmetry:
            from fidelity.domains.crystal.symmetry import in_one_description

            old[i], new[j] = in_one_description(old[i], new[j], left_out)
    return (seed.with_children(old), candidate.with_children(new)) if pairs else (seed, candidate)


def _pairs(seed: Sequence[Node], candidate: Sequence[Node], kind: Kind) -> Iterator[tuple[int, int]]:
    """The blocks that differ, paired by name, and the rest in their order."""
    sides = []
    for nodes, others in ((seed, candidate), (candidate, seed)):
        same = {node.digest for node in others}
        sides.append([index for index, node in enumerate(nodes) if node.kind is kind and node.digest not in same])
    named: dict[str | None, list[int]] = {}
    for j in reversed(sides[1]):
        named.setdefault(candidate[j].name, []).append(j)
    unnamed = []
    for i in sides[0]:
        if partners := named.get(seed[i].name):
            yield i, partners.pop()
        else:
            unnamed.append(i)
    yield from zip(unnamed, sorted(j for partners in named.values() for j in partners), strict=False)


def _with_loops_of(block: Node, other: Node) -> Node:
    """Tags that stand singly here and in a loop there are a loop that has one row left."""
    own = {child.digest for child in block.children}
    tables = [table for table in tables_of(other) if table.digest not in own]
    return looped(block, {column.name: number for number, table in enumerate(tables) for column in table.columns})
