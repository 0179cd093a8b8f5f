"""Tell cheaply that no label has moved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from fidelity.align.references.labels import without_labels
from fidelity.align.scans import edited_indexes
from fidelity.tree import Column, Group, Node, Reference, Table, Value, walk
from fidelity.tree.equals import unequal


def labels_can_stay(seed: Node, candidate: Node) -> bool:
    """Whether the difference is surely no renumbering. That is the usual case, and spares all matching."""
    return _only_values_differ(seed, candidate) or _is_one_edit(seed, candidate)


def _only_values_differ(seed: Node, candidate: Node) -> bool:
    """Whether all that is linked is in its place, but for values that no other place has taken over."""
    gone, fresh = set(), set()
    stack: list[tuple[Node, Node, bool, Hashable]] = [(seed, candidate, False, None)]
    while stack:
        old, new, held, key = stack.pop()
        if old.kind is not new.kind or old.label != new.label or old.name != new.name:
            return False
        if isinstance(old, Value) and not (old.linked or new.linked):
            gone.add((key, old.digest))
            fresh.add((key, new.digest))
            if (key, old.digest) in fresh or (key, new.digest) in gone:
                return False
        elif isinstance(old, Group) and not isinstance(old, Table | Column):
            before, after = old.children, new.children
            # Below a labelled group, another count of children may mean another record.
            if len(before) != len(after) and not held and old.label is None:
                before, after = ([node for node in side if node.linked] for side in (before, after))
            if len(before) != len(after):
                return False
            edited = edited_indexes(before, after)
            if old.label is not None and len(edited) > 1:
                return False  # it may be another record
            if old.label is not None:
                # A record that kept its key can have changed places only with a namesake.
                key = old.key if old.key == new.key else None
            stack += [(before[index], after[index], held or old.label is not None, key) for index in edited]
        else:
            return False
    return True


def _is_one_edit(seed: Node, candidate: Node) -> bool:
    """Whether they differ in one place, which no renumbering could mend."""
    old, new = [seed], [candidate]
    while len(old) == len(new) == 1 and isinstance(old[0], Group) and isinstance(new[0], Group):
        if old[0].label != new[0].label or old[0].kind is not new[0].kind or isinstance(old[0], Table):
            return False
        if old[0].label is not None and _differ_in_content(old[0], new[0]):
            return True
        before, after = old[0].children, new[0].children
        if len(before) == len(after):
            edited = edited_indexes(before, after)
            before, after = [before[index] for index in edited], [after[index] for index in edited]
        old, new = [before[i] for i in unequal(before, after)], [after[j] for j in unequal(after, before)]
    if not any(node.linked for node in old + new):
        return bool(old or new)
    if len(old) > 1 or len(new) > 1 or any(node.label is not None for top in old + new for node in walk(top)):
        return False
    # A link that passed to an identical group may be a renumbering of the two.
    ends = [[node.target for top in side for node in walk(top) if isinstance(node, Reference)] for side in (old, new)]
    old_ends, new_ends = map(Counter, ends)
    lost, gained = old_ends - new_ends, new_ends - old_ends
    contents = _contents(seed, {*lost, *gained})
    return Counter(map(contents.get, lost.elements())) != Counter(map(contents.get, gained.elements()))


def _differ_in_content(old: Node, new: Node) -> bool:
    """Whether two records that hold no others differ in more than where their links lead."""
    if any(node.label is not None for record in (old, new) for child in record.children for node in walk(child)):
        return False
    return without_labels(old).digest != without_labels(new).digest


def _contents(root: Node, labels: set[Hashable]) -> dict[Hashable, int]:
    """The digest of each group with one of these labels, blind to all labels."""
    found: dict[Hashable, int] = {}
    groups = [root]
    for group in groups:
        for node in group.children:
            if node.label in labels:
                found[node.label] = without_labels(node.changed(label=None)).digest
            if node.linked and isinstance(node, Group):
                groups.append(node)
        if len(found) == len(labels):
            break
    return found
