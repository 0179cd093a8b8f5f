"""What two nodes that stand in each other's place are to one another."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from fidelity.align.features import containment, features_of, one_wraps_the_other
from fidelity.align.places import Place
from fidelity.align.values import agree, both_inherited
from fidelity.options import Options
from fidelity.tree import RAW, Group, Node, Table, Text, Value, Verbatim, walk

_FIELDS = 200
_LONG = 20
_SWOLLEN = 3
_EDITED = 0.5
_RELATED = 0.25


def edited_in_place(seed: Sequence[Node], candidate: Sequence[Node]) -> list[int] | None:
    """The indexes that differ, if the siblings plainly pair by position: the usual case, which needs no matching."""
    if len(seed) != len(candidate):
        return None
    edited = [index for index, node in enumerate(seed) if node.digest != candidate[index].digest]
    pairs = [(seed[index], candidate[index]) for index in edited[:_FIELDS]]
    if len(edited) > _FIELDS or any(old.kind is not new.kind or old.name != new.name for old, new in pairs):
        return None
    if len(pairs) == 1:
        old, new = pairs[0]
        leaf = isinstance(old, Value) or (old.name is not None and not old.children)
        if leaf or (old.key is not None and old.key == new.key) or (old.name is None and is_edited(old, new)):
            return edited
    fields = all(old.name is not None or isinstance(old, Value) for old, _ in pairs)
    return edited if fields and len({(node.kind, node.name) for node in seed}) == len(seed) else None


def is_edited(seed: Node, candidate: Node) -> bool:
    """Whether the candidate is surely the seed with some changes."""
    if seed.kind.family != candidate.kind.family:
        return False
    if _mostly_identical(seed, candidate):
        return True
    if candidate.weight > _SWOLLEN * (seed.weight + 1):
        return False  # it may hold the seed's neighbours too
    if _differs_in_one_quarter(seed, candidate):
        return True
    alike = containment(features_of(seed), features_of(candidate)) >= _EDITED
    return alike and not one_wraps_the_other(seed, candidate)


def _mostly_identical(seed: Node, candidate: Node) -> bool:
    """Whether equal digests account for most of the seed, or for its headers, which spares reading a large subtree."""
    lacking = _EDITED * seed.weight
    while isinstance(seed, Group) and isinstance(candidate, Group):
        if isinstance(seed, Table) and isinstance(candidate, Table):
            columns = [[(column.digest, column.key) for column in table.columns] for table in (seed, candidate)]
            if columns[0] == columns[1] and any(column.children or column.key for column in seed.columns):
                return True
            if 2 * len(_headers(seed) & _headers(candidate)) > len(seed.columns):
                return True
        old, new = ({child.digest: child for child in side.children} for side in (seed, candidate))
        lacking -= sum(child.weight for child in seed.children if child.digest in new)
        if lacking <= 0:
            return True
        gone, fresh = old.keys() - new.keys(), new.keys() - old.keys()
        if len(gone) != 1 or len(fresh) != 1:
            break
        seed, candidate = old[gone.pop()], new[fresh.pop()]
        if seed.kind is not candidate.kind or seed.name != candidate.name:
            break
    return False


def _differs_in_one_quarter(seed: Node, candidate: Node) -> bool:
    """Whether two long texts begin and end alike, which spares counting their words."""
    if seed.weight < _LONG or not all(isinstance(node, Text | Verbatim) for node in (seed, candidate)):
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
