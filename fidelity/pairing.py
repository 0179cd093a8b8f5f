"""Two documents as two trees in common terms: files pooled or named, and presentation evened out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fidelity.reading import UNKNOWN
from fidelity.tree import Document, Group, Kind, Node, Side, Table, rewrite
from fidelity.tree.document import File

FILES = Kind("files")
FILE = Kind("file", ordered=True, loose=True)


class Pair(NamedTuple):
    seed: Node
    candidate: Node
    not_compared: tuple[str, ...]


def pair_up(seed: Document, candidate: Document) -> Pair:
    seed_root, candidate_root = _roots(seed, candidate)
    formats = [{file.format.name: file.format for file in side._files if _is_read(file)} for side in (seed, candidate)]
    left_out: set[str] = set()
    if all(formats) and formats[0].keys() != formats[1].keys():
        first, second = ({kind for each in side.values() for kind in each.presentation} for side in formats)
        seed_root = _without(seed_root, first ^ second, left_out)
        candidate_root = _without(candidate_root, first ^ second, left_out)
    if seed._domain.reconcile and all(formats):
        sides = Side(seed_root, frozenset(formats[0])), Side(candidate_root, frozenset(formats[1]))
        seed_root, candidate_root, names = seed._domain.reconcile(*sides, seed._options)
        left_out.update(names)
    return Pair(seed_root, candidate_root, tuple(sorted(left_out)))


def _is_read(file: File) -> bool:
    return file.format is not UNKNOWN and bool(file.root.children)


def _without(root: Node, kinds: set[str], left_out: set[str]) -> Node:
    def keep(node: Node) -> Node | None:
        if node.kind.name not in kinds:
            return node
        left_out.add(node.kind.name)
        return None

    return rewrite(root, keep) if kinds else root


def _roots(seed: Document, candidate: Document) -> tuple[Node, Node]:
    sides = seed._files, candidate._files
    if len(sides[0]) == len(sides[1]) == 1:
        return sides[0][0].root, sides[1][0].root
    mode = seed._domain.files
    if mode != "pooled":
        names = [[file.name for file in side] for side in sides]
        # `a.json` saved as `a.yaml` is the same file.
        stems = [[name.rpartition(".")[0] or name for name in side] for side in names]
        if mode == "either" and all(len(set(side)) == len(side) for side in stems):
            names = stems
        if mode == "named" or (len(sides[0]) > 1 and not set(names[0]).isdisjoint(names[1])):
            return _named(sides[0], names[0]), _named(sides[1], names[1])
    return _pooled(sides[0], sides[1]), _pooled(sides[1], sides[0])


def _named(files: Sequence[File], names: Sequence[str]) -> Group:
    return Group(FILES, [_as_record(file, name) for file, name in zip(files, names, strict=True)])


def _as_record(file: File, name: str) -> Node:
    kind = Kind(FILE.name, file.root.kind.importance, ordered=file.root.kind.ordered, loose=True)
    return file.root.moved(file.base).changed(kind=kind, name=name, title=file.name)


def _pooled(files: Sequence[File], other_side: Sequence[File]) -> Node:
    roots = [file.root.moved(file.base) for file in files if _is_read(file)]
    others = [_as_record(file, file.name) for file in files if file.format is UNKNOWN and file.root.children]
    if not roots:
        return Group(FILES, others)
    # Objects in several files are parts of one only if the other side does not have them as records.
    counts = [Counter((node.kind.name, node.name) for node in file.root.children) for file in other_side]
    single = {each for count in counts for each in count} - {
        each for count in counts for each in count if count[each] > 1
    }
    pool = _joined(roots, lambda node: (node.kind.name, node.name) in single)
    return pool.changed(children=[*pool.children, *others]) if others else pool


def _joined(parts: Sequence[Node], may_join: Callable[[Node], bool] = lambda _: True) -> Node:
    """One group with the children of all the parts, among which like-named groups are joined in turn."""
    children = [
        [child.moved(part.shift) if child.start >= 0 or child.children else child for child in part.children]
        for part in parts
    ]
    if isinstance(parts[0], Table):
        width = len(parts[0].columns)
        return parts[0].changed(shift=0, children=children[0] + [row for part in children[1:] for row in part[width:]])
    repeated = {slot for part in children for slot, count in Counter(map(_slot, part)).items() if count > 1}
    merged: list[list[Node]] = []
    by_slot: dict[object, list[Node]] = {}
    for child in (child for part in children for child in part):
        slot = _slot(child)
        if slot is None or slot in repeated or not may_join(child):
            merged.append([child])
        elif slot not in by_slot:
            by_slot[slot] = [child]
            merged.append(by_slot[slot])
        elif child.kind.joins and isinstance(child, Group):
            by_slot[slot].append(child)
    return parts[0].changed(shift=0, children=[same[0] if len(same) == 1 else _joined(same) for same in merged])


def _slot(node: Node) -> object:
    """What nodes of several files have in common if they are one, or None for a record of its own."""
    if not isinstance(node, Group):
        # A field that each file repeats, such as a version, counts once.
        return None if node.name is None else node.digest
    if not node.kind.joins:
        return None
    columns = tuple(column.digest for column in node.columns) if isinstance(node, Table) else None
    return node.kind.name, node.name, columns
