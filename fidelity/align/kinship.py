"""What two nodes that stand in each other's place are to one another."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from fidelity.align.features import ALIKE, containment, features_of, one_wraps_the_other
from fidelity.align.places import Place
from fidelity.align.scans import edited_indexes
from fidelity.align.values import agree, both_inherited
from fidelity.options import Options
from fidelity.tree import RAW, Group, Node, Table, Text, Value, Verbatim, walk

_FIELDS = 200  # more edited siblings than this are no record's fields
_LONG = 20  # the weight of a text that is worth a shortcut
_SWOLLEN = 3
_RELATED = 0.25  # nodes that share less have nothing to do with each other
_TEXTS = (Text, Verbatim)


def edited_in_place(seed: Sequence[Node], candidate: Sequence[Node]) -> list[int] | None:
    """The indexes that differ, if the siblings plainly pair by position: the usual case, which needs no matching."""
    if len(seed) != len(candidate):
        return None
    edited = edited_indexes(seed, candidate)
    if len(edited) > _FIELDS:
        return None
    are_fields = True
    for index in edited:
        old, new = seed[index], candidate[index]
        if old.kind is not new.kind or old.name != new.name:
            return None
        if len(edited) == 1 and _is_itself(old, new):
            return edited
        are_fields &= old.name is not None or isinstance(old, Value)
    return edited if are_fields and len({(node.kind, node.name) for node in seed}) == len(seed) else None


def _is_itself(old: Node, new: Node) -> bool:
    """Whether the one sibling that differs was edited, rather than replaced or wrapped."""
    if isinstance(old, Value) or (old.name is not None and not old.children):
        return True
    return (old.key is not None and old.key == new.key) or (old.name is None and is_edited(old, new))


def is_edited(seed: Node, candidate: Node) -> bool:
    """Whether the candidate is surely the seed with some changes."""
    if seed.kind.family != candidate.kind.family:
        return False
    if _mostly_identical(seed, candidate):
        return True
    if _is_swollen(seed, candidate):
        return False
    alike = containment(features_of(seed), features_of(candidate)) >= ALIKE
    return alike and not one_wraps_the_other(seed, candidate)


def _mostly_identical(seed: Node, candidate: Node) -> bool:
    """Whether most of the seed, or of its headers, is plainly the same, which spares reading a large subtree."""
    lacking = ALIKE * seed.weight
    while isinstance(seed, Group) and isinstance(candidate, Group):
        if isinstance(seed, Table) and isinstance(candidate, Table):
            columns = [[(column.digest, column.key) for column in table.columns] for table in (seed, candidate)]
            if columns[0] == columns[1] and any(column.children or column.key for column in seed.columns):
                return True
            if 2 * len(_headers(seed) & _headers(candidate)) > len(seed.columns):
                return True
        new = {child.digest: child for child in candidate.children}
        lacking -= sum([child.weight for child in seed.children if child.digest in new])
        if lacking <= 0:
            return True
        old = {child.digest: child for child in seed.children}
        gone, fresh = old.keys() - new.keys(), new.keys() - old.keys()
        if len(gone) != 1 or len(fresh) != 1:
            return False
        seed, candidate = old[gone.pop()], new[fresh.pop()]
        if seed.kind is not candidate.kind or seed.name != candidate.name:
            return False
    return lacking <= 3 / 4 * seed.weight and _differs_in_one_quarter(seed, candidate)


def _is_swollen(seed: Node, candidate: Node) -> bool:
    """Whether the candidate is so large that it may hold the seed's neighbours too."""
    return candidate.weight > _SWOLLEN * (seed.weight + 1)


def _differs_in_one_quarter(seed: Node, candidate: Node) -> bool:
    """Whether two long texts begin and end alike, which spares counting their words."""
    if seed.weight < _LONG or not isinstance(seed, _TEXTS) or not isinstance(candidate, _TEXTS):
        return False
    if _is_swollen(seed, candidate):
        return False
    old, new = seed.meaning, candidate.meaning
    sizes = [len(old) * quarters // 4 for quarters in (1, 2, 3)]
    return sum(new.startswith(old[:size]) + new.endswith(old[-size:]) for size in sizes) >= 3


def _headers(table: Table) -> set[Hashable]:
    headers = (column.key or "".join(node.meaning for node in column.children) for column in table.columns)
    return set(filter(None, headers))


def are_other_fields(seed: Place, candidate: Place, options: Options) -> bool:
    """Whether they have other names and other content, where their place means nothing."""
    old, new = seed.node, candidate.node
    if None in (old.name, new.name) or old.name == new.name or (seed.parent and seed.parent.node.kind.ordered):
        return False
    fields = [{child.name for child in node.children} - {None} for node in (old, new)]
    if (fields[0] and fields[0] == fields[1]) or agree(old, new, options):
        return False  # like records, by their ids
    return containment(features_of(old), features_of(new)) < _RELATED


def are_other_records(seed: Place, candidate: Place, options: Options) -> bool:
    """Whether they share so little that one change says more than a list of their differences."""
    old, new = seed.node, candidate.node
    if not isinstance(old, Group) or not isinstance(new, Group) or isinstance(old, Table):
        return False  # a new header renames every cell of a table
    if not seed.label:
        return False  # this is the document itself
    features = features_of(old), features_of(new)
    fewest = min(map(len, features))
    if containment(*features) >= _RELATED or (fewest < 2 and old.name == new.name):
        return False
    nodes = list(walk(old)), list(walk(new))
    if any(node.kind is RAW for side in nodes for node in side):
        return False  # its text may well be the other's
    # Features do not know of tolerance and inheritance.
    values = ([node for node in side if isinstance(node, Value)] for side in nodes)
    same = sum(
        agree(first, second, options) or both_inherited(first, second) for first, second in zip(*values, strict=False)
    )
    return same < _RELATED * fewest
