"""What can be evened out only with both documents at hand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.crystal.blocks import has_one_row, looped, loops_of, names_of, one_block, tables_of, unlooped
from fidelity.domains.crystal.boundaries import parted
from fidelity.domains.crystal.reader import BLOCK, FRAME, VERSION
from fidelity.options import Options
from fidelity.syntax.reconciling import paired_or_in_order
from fidelity.tree import Kind, Node, Side, Table


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    if seed.root.digest == candidate.root.digest:
        return seed.root, candidate.root, ()
    left_out: set[str] = set()
    old, new = _without_versions(_joined(seed.root, candidate.root), _joined(candidate.root, seed.root), left_out)
    old, new = parted(old, new), parted(new, old)
    old, new = _evened(old, new, BLOCK, options.symmetry, left_out)
    return old, new, sorted(left_out)


def _joined(root: Node, other: Node) -> Node:
    """A block that was split over files, where the other side has it in one piece."""
    parts: dict[str | None, list[Node]] = {}
    for child in root.children:
        if child.kind is BLOCK:
            parts.setdefault(child.name, []).append(child)
    counts = Counter(child.name for child in other.children if child.kind is BLOCK)
    whole: dict[int, Node | None] = {}
    for name, same in parts.items():
        if len(same) > 1 and counts[name] == 1 and (block := one_block(same)):
            whole |= {id(part): None for part in same} | {id(same[0]): block}
    return root.with_children([whole.get(id(child), child) for child in root.children]) if whole else root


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
    for i, j in paired_or_in_order(_differing(old, new, kind), _differing(new, old, kind)):
        old[i], new[j] = _without_lone_rows(old[i], new[j]), _without_lone_rows(new[j], old[i])
        old[i], new[j] = _with_loops_of(old[i], new[j]), _with_loops_of(new[j], old[i])
        old[i], new[j] = _evened(old[i], new[j], FRAME, symmetry, left_out)
        if symmetry:
            from fidelity.domains.crystal.symmetry import in_one_description

            old[i], new[j] = in_one_description(old[i], new[j], left_out)
    return seed.with_children(old), candidate.with_children(new)


def _differing(nodes: Sequence[Node], others: Sequence[Node], kind: Kind) -> dict[int, str | None]:
    """The name of each block or frame that the other side lacks, by its index."""
    same = {node.digest for node in others}
    return {index: node.name for index, node in enumerate(nodes) if node.kind is kind and node.digest not in same}


def _without_lone_rows(block: Node, other: Node) -> Node:
    """A loop of one row stays a loop only where the other side groups its tags in the same way."""
    if not any(map(has_one_row, tables_of(block))):
        return block
    own, others = _holders(block), _holders(other)

    def keep(table: Table) -> bool:
        partners = {id(others[name]): others[name] for name in names_of(table) if name in others}.values()
        return len(partners) < 2 and all(
            isinstance(partner, Table) and all(own.get(name, table) is table for name in names_of(partner))
            for partner in partners
        )

    return unlooped(block, keep)


def _holders(block: Node) -> dict[str | None, Node]:
    """The item or the loop that each tag is in."""
    return {name: child for child in block.children for name in names_of(child)}


def _with_loops_of(block: Node, other: Node) -> Node:
    """Tags that stand singly here and in a loop there are a loop that has one row left."""
    own = {child.digest for child in block.children}
    tables = [table for table in tables_of(other) if table.digest not in own]
    return looped(block, loops_of(tables))
