"""The files of two documents as two trees: each file a record, or their records in one heap."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from unicodedata import normalize

from fidelity.reading import UNKNOWN
from fidelity.tree import FILE, FILES, Document, Group, Kind, Node, Table, placed_children
from fidelity.tree.document import File

Named = Mapping[str, File]


def roots_of(seed: Document, candidate: Document) -> tuple[Node, Node]:
    old, new = seed._files, candidate._files
    # In a mixed folder these are only some of the files, so a lone one's name counts, and a lost one is one loss.
    whole = not seed._by_file
    if len(old) == len(new) == 1 and (whole or (old[0].name == new[0].name and is_read(old[0]) and is_read(new[0]))):
        return old[0].root, new[0].root
    if whole and not candidate.weight:
        new = []
    mode = seed._domain.files
    if mode == "pooled" and (whole or (old and new)):
        return _pooled(old, new), _pooled(new, old)
    named = _by_name(old, new, (seed._folder, candidate._folder), stems=mode == "either", are_some=not whole)
    kept = _kept_names(*named) if mode == "either" else set()
    old, new = ([file for name, file in side.items() if name not in kept] for side in named)
    if mode == "named" or not _are_parts(old, new):
        return _records(named[0]), _records(named[1])
    pools = _pooled(old, new), _pooled(new, old)
    if not kept:
        return pools
    seed_root, candidate_root = (
        _records({name: file for name, file in side.items() if name in kept}, pool.changed(title=""))
        for side, pool in zip(named, pools, strict=True)
    )
    return seed_root, candidate_root


def is_read(file: File) -> bool:
    return file.format is not UNKNOWN and bool(file.root.children)


def _by_name(
    seed: Sequence[File], candidate: Sequence[File], folders: tuple[str, str], *, stems: bool, are_some: bool
) -> tuple[Named, Named]:
    """Each side's files by a name that leaves out what does not identify them."""
    sides = seed, candidate
    names = [[normalize("NFC", file.name) for file in side] for side in sides]
    for own, others in ((0, 1), (1, 0)):
        if not stems and len(sides[own]) == 1 and sides[own][0].source.name is None and sides[others]:
            # Bare text stands for the file that is nearest to it in size.
            distances = [abs(_weight(file) - _weight(sides[own][0])) for file in sides[others]]
            names[own] = [names[others][distances.index(min(distances))]]
    # `a.json` saved as `a.yaml` is the same file.
    short = [list(map(_stem, *side)) for side in zip(sides, names, strict=True)]
    if stems and all(len(set(side)) == len(side) for side in short):
        names = short
    # So is `a.json` in a folder that holds the whole document.
    if stems and (are_some or set(names[0]).isdisjoint(names[1])):
        names = [[name.removeprefix(folder) for name in side] for side, folder in zip(names, folders, strict=True)]
    return dict(zip(names[0], seed, strict=True)), dict(zip(names[1], candidate, strict=True))


def _stem(file: File, name: str) -> str:
    stem, suffix = posixpath.splitext(name)
    return stem if suffix.lower() in file.format.suffixes else name


def _kept_names(seed: Named, candidate: Named) -> set[str]:
    """The files that are themselves on both sides, and not the rest of a split or the whole of a merge."""
    shared = seed.keys() & candidate.keys()
    gained = sum(_weight(candidate[name]) - _weight(seed[name]) for name in seed if name in shared)
    rest = sum(map(_weight, candidate.values())) - sum(map(_weight, seed.values())) - gained
    flowed = gained * rest < 0 and 2 * abs(gained) >= abs(rest)
    if not flowed or not all(_weight(candidate[name]) or not _weight(seed[name]) for name in shared):
        return shared
    # `deny.json` emptied into `allow.json` was no part of it, as `allow-2.json` would have been.
    if gained > 0 and not all(_is_numbered(name) or any(map(name.startswith, shared)) for name in seed.keys() - shared):
        return shared
    return {name for name in shared if _weight(seed[name]) == _weight(candidate[name])}


def _is_numbered(name: str) -> bool:
    return any(map(str.isdigit, posixpath.basename(name)))


def _weight(file: File) -> float:
    return file.root.weight if file.root.children else 0.0


def _are_parts(seed: Sequence[File], candidate: Sequence[File]) -> bool:
    """Whether the files are one whole that was divided anew, rather than documents of their own."""
    if not seed or not candidate or len(seed) == len(candidate) == 1:
        return False
    for side in (seed, candidate):
        digests = [file.root.digest for file in side if file.root.children]
        if len(set(digests)) < len(digests):
            return False
    if 1 in (len(seed), len(candidate)):
        # A part that equals the whole leaves nothing for the others to be parts of.
        return {file.root.digest for file in seed}.isdisjoint(file.root.digest for file in candidate)
    for side in (seed, candidate):
        values: dict[tuple[str | None, ...], int] = {}
        for path, digest in (field for file in side for field in dict(_fields(file.root)).items()):
            if path in values and (values[path] != digest or len(seed) == len(candidate)):
                return False
            values[path] = digest
    return True


def _fields(root: Node) -> Iterator[tuple[tuple[str | None, ...], int]]:
    """The named values that joining would bring together, by the names that lead to them."""
    stack: list[tuple[tuple[str | None, ...], Node]] = [((), root)]
    while stack:
        path, parent = stack.pop()
        counts = Counter(map(_slot, parent.children))
        for node in parent.children:
            if not isinstance(node, Group) and node.name is not None:
                yield (*path, node.name), node.digest
            elif node.kind.joins and counts[_slot(node)] == 1 and (node.name is not None or parent is root):
                stack.append(((*path, node.name), node))


def _records(files: Named, *others: Node) -> Group:
    return Group(FILES, [*(_as_record(file, name) for name, file in files.items()), *others])


def _as_record(file: File, name: str) -> Node:
    kind = Kind(FILE, file.root.kind.importance, ordered=file.root.kind.ordered, loose=True)
    return file.root.moved(file.base).changed(kind=kind, name=name, title=file.name)


def _pooled(files: Sequence[File], other_side: Sequence[File]) -> Node:
    roots = [file.root.moved(file.base) for file in _in_order(files, other_side) if is_read(file)]
    others = [_as_record(file, file.name) for file in files if file.format is UNKNOWN and file.root.children]
    if not roots:
        return Group(FILES, others)
    if len(roots) == 1:
        pool: Node = roots[0].changed(shift=0, children=list(placed_children(roots[0])))
    else:
        # Objects in several files are parts of one only if the other side does not have them as records.
        names = [[(node.kind.name, node.name) for node in file.root.children] for file in other_side]
        single = set(chain(*names)) - _repeated(names)
        pool = _joined(roots, lambda node: (node.kind.name, node.name) in single)
    return pool.changed(children=[*pool.children, *others]) if others else pool


def _in_order(files: Sequence[File], other_side: Sequence[File]) -> Sequence[File]:
    """The parts of one file in the order that it has them, unless their names are numbered."""
    whole = [file for file in other_side if is_read(file)]
    if len(files) < 2 or len(whole) != 1 or not whole[0].root.kind.ordered:
        return files
    if sum(_is_numbered(file.name) for file in files) > 1:
        return files
    places = {node.digest: index for index, node in enumerate(whole[0].root.children)}

    def middle(file: File) -> int:
        found = sorted(places[node.digest] for node in file.root.children if node.digest in places)
        return found[len(found) // 2] if found else len(places)

    return sorted(files, key=middle)


def _joined(parts: Sequence[Node], may_join: Callable[[Node], bool] = lambda _: True) -> Node:
    """One group with the children of all the parts, among which like-named groups are joined in turn."""
    children = [list(placed_children(part)) for part in parts]
    if isinstance(parts[0], Table):
        width = len(parts[0].columns)
        return parts[0].changed(shift=0, children=children[0] + [row for part in children[1:] for row in part[width:]])
    slots = [list(map(_slot, part)) for part in children]
    repeated = _repeated(slots)
    merged: list[list[Node]] = []
    by_slot: dict[object, list[Node]] = {}
    for child, slot in zip(chain(*children), chain(*slots), strict=True):
        if slot is None or slot in repeated or not may_join(child):
            merged.append([child])
        elif slot not in by_slot:
            by_slot[slot] = [child]
            merged.append(by_slot[slot])
        elif child.kind.joins and isinstance(child, Group):
            by_slot[slot].append(child)
    return parts[0].changed(shift=0, children=[same[0] if len(same) == 1 else _joined(same) for same in merged])


def _repeated(lists: Iterable[Sequence[object]]) -> set[object]:
    """What any one of the lists holds more than once."""
    repeating = [items for items in lists if len(set(items)) < len(items)]
    return {item for items in repeating for item, count in Counter(items).items() if count > 1}


def _slot(node: Node) -> object:
    """What nodes of several files have in common if they are one, or None for a record of its own."""
    if not isinstance(node, Group):
        # A field that each file repeats, such as a version, counts once.
        return None if node.name is None else node.digest
    if not node.kind.joins:
        return None
    if isinstance(node, Table):
        return node.kind.name, node.name, tuple(column.digest for column in node.columns)
    if not node.kind.ordered:
        return node.kind.name, node.name, None
    # An attribute holds for all that is in its part, so each part must have it.
    attributes = frozenset(child.name for child in node.children if child.kind.loose and child.name)
    return node.kind.name, node.name, attributes
