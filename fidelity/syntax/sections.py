"""Records that have come under another heading, in a list whose headings are their siblings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from fidelity.tree import Heading, Kind, Node, Value

_SECTION = Kind("section", "essential", loose=True, runs=True)

#: The last divider that occurs once, the last divider of all, and how often that has occurred since the first.
_Place = tuple[str, str, int]


def mark_strays(seed: Node, candidate: Node, divides: Callable[[Node], bool], loose: Kind) -> tuple[Node, Node]:
    """Give each record that has come under another divider a field that says which, and the kind `loose`.

    A divider that was edited, lost or added is a change of its own, and moves no record.
    """
    if _is_in_place(seed.children, candidate.children):
        return seed, candidate
    before, after = (Counter(map(_words, filter(divides, root.children))) for root in (seed, candidate))
    shared = {words: count for words, count in before.items() if after[words] == count}
    old, new = (_places(root.children, divides, shared) for root in (seed, candidate))
    strays = {name for name in old.keys() & new.keys() if _has_moved(old[name], new[name])}
    if not strays:
        return seed, candidate
    return _marked(seed, old, new, strays, loose), _marked(candidate, new, old, strays, loose)


def _is_in_place(old: Sequence[Node], new: Sequence[Node]) -> bool:
    """Whether at most one record differs from the record in its place, so that none has moved."""
    if len(old) != len(new):
        return False
    edits = [(before, after) for before, after in zip(old, new, strict=True) if before.digest != after.digest]
    return len(edits) < 2 and all(before.kind.record and after.kind.record for before, after in edits)


def _words(divider: Node) -> str:
    return (divider.children[0] if isinstance(divider, Heading) else divider).shown


def _places(
    nodes: Sequence[Node], divides: Callable[[Node], bool], shared: dict[str, int]
) -> dict[Hashable, list[tuple[_Place, int]]]:
    """For each record's key, the place and digest of each such record."""
    places: dict[Hashable, list[tuple[_Place, int]]] = {}
    seen: Counter[str] = Counter()
    above = "", "(none)", 1
    for node in nodes:
        if node.kind.record:
            places.setdefault(node.key, []).append((above, node.digest))
        elif divides(node) and (words := _words(node)) in shared:
            if shared[words] == 1:
                seen.clear()
            seen[words] += 1
            above = words if shared[words] == 1 else above[0], words, seen[words]
    return places


def _has_moved(old: list[tuple[_Place, int]], new: list[tuple[_Place, int]]) -> bool:
    if old == new:
        return False
    if len(old) == len(new) == 1:
        return old[0][0] != new[0][0]
    # Records of one name, as sugar in the dough and in the icing, are told apart by what they hold.
    lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
    return not {digest for _, digest in lost}.isdisjoint(digest for _, digest in gained)


def _marked(
    root: Node,
    own: dict[Hashable, list[tuple[_Place, int]]],
    other: dict[Hashable, list[tuple[_Place, int]]],
    strays: set[Hashable],
    loose: Kind,
) -> Node:
    places = {key: iter(own[key]) for key in strays}
    stayed = {key: Counter(other[key]) for key in strays}
    children = list(root.children)
    for index, node in enumerate(children):
        if node.kind.record and node.key in strays:
            entry = next(places[node.key])
            stayed[node.key][entry] -= 1
            if stayed[node.key][entry] < 0:
                section = Value(_SECTION, entry[0][1], meaning=repr(entry[0]))
                children[index] = node.changed(kind=loose, children=[*node.children, section])
    return root.with_children(children)
