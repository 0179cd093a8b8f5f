"""What takes both notebooks to see: split, joined and retyped cells, where outputs differ, and a new kernel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from fidelity.domains.notebook import kinds
from fidelity.domains.notebook.cells import Cell
from fidelity.domains.notebook.listings import Listing, narrowed
from fidelity.tree import Group, Node, Value

#: The indexes of a cell of the seed and of one of the candidate that have something in common.
Link = tuple[int, int]


def reconciled(seed: Node, candidate: Node) -> tuple[Node, Node]:
    if seed.digest == candidate.digest:
        return seed, candidate
    old, new = list(seed.children), list(candidate.children)
    if _has_python(old) != _has_python(new) and _is_read_both_ways(old, new):
        old, new = list(map(_as_lines, old)), list(map(_as_lines, new))
    _pair_retyped(old, new)
    _leave_out_language_info(old, new)
    links = _links(old, new)
    _narrow_outputs(old, new, links)
    old, new = _joined(old, links), _joined(new, [(j, i) for i, j in links])
    return seed.with_children(old), candidate.with_children(new)


def _as_lines(node: Node) -> Node:
    return node.as_lines() if isinstance(node, Cell) and node.is_python else node


def _has_python(nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, Cell) and node.is_python for node in nodes)


def _is_read_both_ways(old: Sequence[Node], new: Sequence[Node]) -> bool:
    """Whether the same code was read as Python on one side only, since the kernel's name was changed or cut off."""
    readings = {
        (node.excerpt.text[:20], node.is_python)
        for node in (*old, *new)
        if isinstance(node, Cell) and node.kind is kinds.CELLS["code"]
    }
    return any((text, False) in readings for text, is_python in readings if is_python)


def _pair_retyped(old: list[Node], new: list[Node]) -> None:
    """A cell that kept its text but not its type is one change, although it is now read in another language."""
    before, after = _by_text(old), _by_text(new)
    for text in before.keys() & after.keys():
        if len(before[text]) == len(after[text]):
            for (i, first), (j, second) in zip(before[text], after[text], strict=True):
                if first.kind is not second.kind and first.declared and second.declared:
                    old[i], new[j] = first.as_retyped(first), second.as_retyped(first)


def _by_text(nodes: Sequence[Node]) -> dict[str, list[tuple[int, Cell]]]:
    cells: dict[str, list[tuple[int, Cell]]] = {}
    for index, node in enumerate(nodes):
        if isinstance(node, Cell) and node.length:
            cells.setdefault(node.excerpt.text.strip(), []).append((index, node))
    return cells


def _leave_out_language_info(old: list[Node], new: list[Node]) -> None:
    """Where the kernel is another, since that writes it."""
    first, second = (_meaning_at(nodes, "metadata", "kernelspec", "name") for nodes in (old, new))
    if first and second and first != second:
        for nodes in (old, new):
            for index, node in enumerate(nodes):
                if node.kind is kinds.METADATA:
                    nodes[index] = node.with_children([each for each in node.children if each.name != "language_info"])


def _meaning_at(nodes: Sequence[Node], name: str, *names: str) -> str | None:
    node = next((each for each in nodes if each.name == name), None)
    if node is None:
        return None
    return _meaning_at(node.children, *names) if names else node.meaning


def _links(old: Sequence[Node], new: Sequence[Node]) -> list[Link]:
    """The changed cells that share a statement, a block or a line which no other changed cell has."""
    counts = Counter(node.digest for node in old), Counter(node.digest for node in new)
    owners: list[dict[Hashable, int | None]] = [{}, {}]
    for side, nodes in enumerate((old, new)):
        for index, node in enumerate(nodes):
            if isinstance(node, Cell) and counts[side][node.digest] > counts[1 - side][node.digest]:
                for mark in _marks(node):
                    owners[side][mark] = index if owners[side].get(mark, index) == index else None
    pairs = ((i, owners[1].get(mark)) for mark, i in owners[0].items())
    return sorted({(i, j) for i, j in pairs if i is not None and j is not None})


def _marks(cell: Cell) -> Iterator[Hashable]:
    sort = cell.kind.name
    yield sort, cell.excerpt.text
    yield from ((sort, child.digest) for child in cell.children[: cell.length])
    yield from ((sort, line) for line in cell.excerpt.text.split("\n") if any(map(str.isalnum, line)))


def _narrow_outputs(old: list[Node], new: list[Node], links: Sequence[Link]) -> None:
    seeds, candidates = Counter(i for i, _ in links), Counter(j for _, j in links)
    pairs = [(i, j) for i, j in links if seeds[i] == candidates[j] == 1]
    for i, j in pairs:
        before, after = _outputs(old[i]), _outputs(new[j])
        if before and after and before.digest != after.digest:
            parts = narrowed(before, after)
            old[i], new[j] = _replaced(old[i], before, parts[0]), _replaced(new[j], after, parts[1])


def _outputs(cell: Node) -> Listing | None:
    return next((each for each in cell.children if isinstance(each, Listing) and each.kind is kinds.OUTPUTS), None)


def _replaced(cell: Node, child: Node, parts: Sequence[Node]) -> Node:
    return cell.with_children([part for each in cell.children for part in (parts if each is child else [each])])


def _joined(nodes: Sequence[Node], links: Sequence[Link]) -> list[Node]:
    """With neighbours as one cell where they are parts of one cell of the other side."""
    partners: dict[int, set[int]] = {}
    for own, other in links:
        partners.setdefault(own, set()).add(other)
    runs: list[list[Node]] = []
    for index, node in enumerate(nodes):
        shares = index in partners and not partners[index].isdisjoint(partners.get(index - 1, ()))
        if shares and not any(map(_has_cell_magic, nodes[index - 1 : index + 1])):
            runs[-1].append(node)
        else:
            runs.append([node])
    return [run[0] if len(run) == 1 else _as_one(run) for run in runs]


def _has_cell_magic(node: Node) -> bool:
    """It acts up to the end of its cell, so there a break is more than layout."""
    return isinstance(node, Cell) and node.excerpt.text.lstrip().startswith("%%")


def _as_one(cells: Sequence[Node]) -> Node:
    children: list[Node] = []
    for cell in cells:
        if children:
            children.append(Value(kinds.BREAK, "¶", cell.start, cell.start + 1))
        children += [child.moved(cell.shift) if child.start >= 0 else child for child in cell.children]
    section, mark, first = str(cells[0].title).rpartition("cell ")
    title = f"{section}{mark.replace(' ', 's ')}{first}-{str(cells[-1].title).rpartition(' ')[2]}"
    return Group(cells[0].kind, children, cells[0].start, cells[-1].end, title=title)
