"""Files with one `UNB` are pooled as parts of an interchange. A file that only repeats another is a copy instead."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from fidelity.domains.edifact.envelopes import FUNCTIONAL_GROUP, INTERCHANGE, MESSAGE, PART
from fidelity.options import Options
from fidelity.tree import Group, Node, Side, placed_children


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    return _with_copies_apart(seed.root, candidate.root), _with_copies_apart(candidate.root, seed.root), ()


def _with_copies_apart(root: Node, other: Node) -> Node:
    expected: Counter[object] = Counter()
    for node in other.children:
        expected[node.key] += _size(node.children)
    children: list[Node] = []
    for node in _with_parts_joined(root.children, Counter(node.key for node in other.children)):
        if _part_of(node):
            children += _interchanges(node, _size(node.children) - expected[node.key])
        else:
            children.append(node)
    return root.changed(children=children)


def _part_of(node: Node) -> Node | None:
    parts = (child for child in node.children if child.kind is PART)
    return next(parts, None) if node.kind is INTERCHANGE else None


def _with_parts_joined(nodes: Sequence[Node], others: Counter[Hashable]) -> Iterator[Node]:
    """Pooling joins none if a file has several interchanges. Join those that are one on the other side."""
    by_header: dict[str | None, list[tuple[Hashable, Node]]] = {}
    for node in nodes:
        if others[node.key] == 1 and (part := _part_of(node)):
            by_header.setdefault(part.name, []).append((part.key, node))
        else:
            yield node
    for found in by_header.values():
        parts = list(dict(found).values())
        if len(found) == 1 or len(parts) < len(found):
            yield from (node for _, node in found)
            continue
        children = list(placed_children(parts[0]))
        header = {child.digest for child in children if _is_of_header(child)}
        children += (child for part in parts[1:] for child in placed_children(part) if child.digest not in header)
        yield parts[0].changed(shift=0, children=children)


def _is_of_header(node: Node) -> bool:
    return not isinstance(node, Group) and node.name is not None


def _size(nodes: Sequence[Node]) -> int:
    return sum(node.kind in (MESSAGE, FUNCTIONAL_GROUP) for node in nodes)


def _interchanges(pooled: Node, surplus: int) -> Iterator[Node]:
    """The interchange, and then its copies.

    An interchange may hold one message twice, so only messages that the other side has no room for are copies.
    """
    kept: list[Node] = []
    part: list[Node] = []
    copies = []
    seen = set()
    for child in placed_children(pooled):
        if child.kind is not PART:
            part.append(child)
            continue
        digests = tuple(node.digest for node in part if isinstance(node, Group))
        if digests in seen and _size(part) <= surplus:
            surplus -= _size(part)
            copies.append((child, part))
        else:
            kept += part
        seen.add(digests)
        part = []
    yield pooled.changed(shift=0, children=kept)
    # Pooling kept the header's values only once.
    header = [node for node in kept if _is_of_header(node)] if copies else []
    for place, part in copies:
        yield pooled.changed(shift=0, children=header + part, start=place.start, end=place.end)
