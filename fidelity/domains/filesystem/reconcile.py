"""Bring two listings to common terms, where one says more of its files than the other can or does.

What the seed says and the candidate does not is lost, in any layout. What only another layout adds
cannot be checked, and is left out.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial

from fidelity.domains.filesystem import kinds
from fidelity.domains.filesystem.attributes import DIRECTORY, size_bounds
from fidelity.domains.filesystem.entries import Entry, contents_of, entries_in, paths_in
from fidelity.options import Options
from fidelity.syntax.comments import reconcile_comments
from fidelity.syntax.reconciling import by_name
from fidelity.tree import FILE, NOWHERE, Group, Kind, Node, Number, Side, Value, rewrite

# Git keeps no permissions for a directory or a link, and checks them out with these.
_GIT_MODES = {"040000": "040755", "120000": "120777"}


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    left_out: set[str] = set()
    old, new = _reconciled(seed.root, candidate.root, seed.formats != candidate.formats, left_out)
    return old, new, sorted(left_out)


def _reconciled(seed: Node, candidate: Node, converted: bool, left_out: set[str]) -> tuple[Node, Node]:
    listings = partial(_reconciled, converted=converted, left_out=left_out)
    seed, candidate = by_name(seed, candidate, _is_listing, listings)
    if _first_entry(seed.children) and _first_entry(candidate.children):
        seed, candidate = _Pairing(_merged(seed), _merged(candidate), converted, left_out).roots()
    return reconcile_comments(seed, candidate, lambda root: set(paths_in(root)))


def _first_entry(nodes: Iterable[Node]) -> Entry | None:
    for node in nodes:
        if isinstance(node, Entry):
            return node
    return None


def _is_listing(node: Node) -> bool:
    return bool(node.name) and (node.kind is kinds.LISTING or node.kind.name == FILE)


def _merged(directory: Node) -> Node:
    """With the parts of each directory that several files list made one."""
    first, last = _first_entry(directory.children), _first_entry(reversed(directory.children))
    if not first or not last or first.shift - first.drift == last.shift - last.drift:
        return directory
    parts: dict[object, list[Entry]] = {}
    for entry in contents_of(directory):
        parts.setdefault(entry.key, []).append(entry)
    children = [child for child in directory.children if not isinstance(child, Entry)]
    for same in parts.values():
        if len({entry.shift - entry.drift for entry in same}) < max(len(same), 2) or not any(map(contents_of, same)):
            children += same
            continue
        inner = [_shifted(child, entry.shift) for entry in same for child in entry.children]
        own = {child.digest: child for child in inner if not isinstance(child, Entry)}
        inner = [*own.values(), *(child for child in inner if isinstance(child, Entry))]
        listed = any(entry.listed for entry in same)
        whole = same[0].changed(children=inner, start=NOWHERE, end=NOWHERE, shift=0, drift=0, listed=listed, shape=0)
        children.append(_merged(whole))
    return directory.changed(children=children)


def _shifted(node: Node, distance: int) -> Node:
    return node.changed(shift=node.shift + distance) if node.start == NOWHERE else node.moved(distance)


class _Survey:
    """What one listing says of its files anywhere."""

    def __init__(self, root: Node) -> None:
        self.root = root

    @cached_property
    def kinds(self) -> set[Kind]:
        return {child.kind for entry in entries_in(self.root) for child in entry.children}

    @cached_property
    def marks_directories(self) -> bool:
        return any(entry.type and contents_of(entry) for entry in entries_in(self.root))

    @cached_property
    def lists_directories(self) -> bool:
        return any(entry.listed and contents_of(entry) for entry in entries_in(self.root))

    def columns_of_one_file(self) -> set[Kind]:
        file = self.root
        while inner := _first_entry(file.children):
            file = inner
        return {child.kind for child in file.children}


class _Pairing:
    """converted: the two are in different layouts."""

    def __init__(self, seed: Node, candidate: Node, converted: bool, left_out: set[str]) -> None:
        self._old, self._new = _Survey(seed), _Survey(candidate)
        self._converted = converted
        self._left_out = left_out
        self._rounded: list[Node] = []
        #: Of the seed's entry at hand, against the root.
        self._shift = 0

    def roots(self) -> tuple[Node, Node]:
        seed, candidate = self._old.root, self._new.root
        if self._converted:
            gained = {*kinds.COLUMNS, kinds.TARGET} - self._old.kinds
            seed = self._stripped(seed, kinds.BOOKKEEPING)
            candidate = self._stripped(candidate, {*kinds.BOOKKEEPING, *gained})
        seed, candidate = self._directories(seed, candidate, at_top=True)
        if self._converted or self._old.columns_of_one_file() != self._new.columns_of_one_file():
            seed = _with_columns(seed, self._old.kinds - self._new.kinds)
            candidate = _with_columns(candidate, self._new.kinds - self._old.kinds)
        if self._rounded:
            sizes = Value(kinds.PRECISION, ", ".join(size.shown for size in self._rounded), *_span(self._rounded[0]))
            seed = seed.changed(children=[*seed.children, sizes])
        return seed, candidate

    def _stripped(self, root: Node, unwanted: Collection[Kind]) -> Node:
        def keep(node: Node) -> Node | None:
            if node.kind in unwanted or (node.key in (".", "..") and not contents_of(node)):
                self._left_out.add(node.kind.name if node.key is None else f'entry "{node.key}"')
                return None
            if node.kind is kinds.MODE and node.meaning in _GIT_MODES:
                return node.changed(meaning=_GIT_MODES[node.meaning])
            return node

        return rewrite(root, keep)

    def _directories(self, seed: Node, candidate: Node, *, at_top: bool) -> tuple[Node, Node]:
        """`at_top`: nothing lies beside the directories that lead here."""
        old, new = list(seed.children), list(candidate.children)
        others = {new[index].key: index for index in reversed(range(len(new))) if isinstance(new[index], Entry)}
        at_top = at_top and len(others) == 1
        for index, entry in enumerate(old):
            if isinstance(entry, Entry) and (found := others.pop(entry.key, None)) is not None:
                other = new[found]
                assert isinstance(other, Entry)
                if entry.digest != other.digest or entry.shape != other.shape:
                    self._shift += entry.shift
                    old[index], new[found] = self._entries(entry, other, at_top=at_top)
                    self._shift -= entry.shift
        return seed.with_children(old), candidate.with_children(new)

    def _entries(self, seed: Entry, candidate: Entry, *, at_top: bool) -> tuple[Node, Node]:
        filled = bool(_first_entry(seed.children) or _first_entry(candidate.children))
        old, new = ({c.kind: c for c in side.children if not isinstance(c, Entry)} for side in (seed, candidate))
        before = dict(old), dict(new)
        if self._converted and (filled or DIRECTORY in (seed.type, candidate.type)):
            self._leave_out(kinds.SIZE, old, new, "directory size")
        if kinds.SIZE in old and kinds.SIZE in new:
            self._settle_rounding(old, new)
        if filled and seed.listed != candidate.listed:
            self._settle_implied(seed, candidate, old, new, at_top=at_top)
        elif not filled and seed.type != candidate.type:
            self._settle_types(seed, candidate, old, new)
        first, second = self._directories(seed, candidate, at_top=at_top) if filled else (seed, candidate)
        return _with_attributes(first, before[0], old), _with_attributes(second, before[1], new)

    def _leave_out(self, kind: Kind, old: dict[Kind, Node], new: dict[Kind, Node], name: str) -> None:
        if [node for side in (old, new) if (node := side.pop(kind, None))]:
            self._left_out.add(name)

    def _settle_rounding(self, old: dict[Kind, Node], new: dict[Kind, Node]) -> None:
        """`4.1K` may be 4,200 bytes. The sizes that the candidate only rounded are one loss."""
        first, second = old[kinds.SIZE], new[kinds.SIZE]
        exact = isinstance(first, Number), isinstance(second, Number)
        if all(exact) or not (any(exact) or self._converted):
            return
        one, other = size_bounds(first), size_bounds(second)
        if one and other and one[0] < other[1] and other[0] < one[1]:
            new[kinds.SIZE] = first.changed(start=second.start, end=second.end)
            if exact[0]:
                self._rounded.append(first.moved(self._shift))

    def _settle_implied(
        self, seed: Entry, candidate: Entry, old: dict[Kind, Node], new: dict[Kind, Node], *, at_top: bool
    ) -> None:
        """A directory has a line of its own on one side, and is only a step of longer paths on the other."""
        listed = old if seed.listed else new
        columns = [kind for kind in listed if kind in kinds.COLUMNS]
        if not self._converted and self._old.lists_directories == self._new.lists_directories:
            if not columns:
                listed[kinds.OWN_LINE] = Value(kinds.OWN_LINE, listed[kinds.NAME].shown, *_span(listed[kinds.NAME]))
        elif not self._converted:
            self._left_out.add(kinds.OWN_LINE.name)
        else:
            # Most layouts say nothing of the directory that was listed, and some nothing of any directory.
            plain = columns == [kinds.MODE] and listed[kinds.MODE].meaning == _GIT_MODES["040000"]
            for kind in columns if at_top or plain or not seed.listed else ():
                self._leave_out(kind, old, new, f"directory {kind.name}")

    def _settle_types(self, seed: Entry, candidate: Entry, old: dict[Kind, Node], new: dict[Kind, Node]) -> None:
        """Nothing but a mode or a mark tells an empty directory from a file."""
        if not (seed.type and candidate.type):
            if kinds.MODE in old or kinds.MODE in new:
                return
            # Where the other directories have a mark, the lack of one says that this is a file.
            silent = self._new if seed.type else self._old
            denied = DIRECTORY in (seed.type, candidate.type) and silent.marks_directories
            if not denied and (self._converted or self._old.marks_directories != self._new.marks_directories):
                self._left_out.add(kinds.TYPE.name)
                return
        elif kinds.MODE in old and kinds.MODE in new and old[kinds.MODE].digest != new[kinds.MODE].digest:
            return
        for entry, attributes in ((seed, old), (candidate, new)):
            attributes[kinds.TYPE] = Value(kinds.TYPE, entry.type or "file", *_span(attributes[kinds.NAME]))


def _span(node: Node) -> tuple[int, int]:
    return node.start, node.end


def _with_attributes(entry: Node, before: dict[Kind, Node], after: dict[Kind, Node]) -> Node:
    if before == after:
        return entry
    replaced = {id(node) for node in before.values()}
    return entry.changed(children=[*after.values(), *(child for child in entry.children if id(child) not in replaced)])


def _is_bare_root(node: Node) -> bool:
    return node.key == "." and len(node.children) == 1


def _with_columns(root: Node, one_sided: Collection[Kind]) -> Node:
    """With the values of each column that the other side lacks gathered in one node, which makes one change."""
    columns: dict[Kind, list[Node]] = {kind: [] for kind in kinds.COLUMNS if kind in one_sided}
    stack = [(entry, entry.shift) for entry in reversed(contents_of(root))] if columns else []
    while stack:
        entry, shift = stack.pop()
        for child in entry.children:
            if child.kind in columns:
                columns[child.kind].append(child.moved(shift))
        stack += [(inner, shift + inner.shift) for inner in reversed(contents_of(entry))]
    if not any(columns.values()):
        return root
    # The root of a listing is an entry only for the sake of its attributes.
    root = rewrite(root, lambda node: None if node.kind in columns or _is_bare_root(node) else node)
    gathered = [Group(kinds.COLUMN, values, name=kind.name) for kind, values in columns.items() if values]
    return root.changed(children=[*gathered, *root.children])
