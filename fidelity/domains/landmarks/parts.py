"""A document that was split over files repeats its folders and styles in each. Here they are one again."""

from __future__ import annotations

from collections.abc import Hashable

from fidelity.tree import Kind, Node, placed_children


class _PartKind(Kind):
    __slots__ = ()


def part_kind() -> Kind:
    """For the documents and folders of one file among several. Each file has its own, which tells them apart."""
    return _PartKind("element")


def with_parts_joined(root: Node) -> Node:
    """Only a root whose files were pooled has two parts side by side."""
    if not any(node.kind.joins and _has_parts(node) for node in root.children):
        return root
    return root.with_children([_joined([node]) if node.kind.joins else node for node in root.children])


def _has_parts(node: Node) -> bool:
    return len({child.kind for child in node.children if isinstance(child.kind, _PartKind)}) > 1


def _joined(parts: list[Node]) -> Node:
    slots: list[list[Node]] = []
    folders: dict[Hashable, list[Node]] = {}
    earlier: set[int] = set()
    for part in parts:
        children = placed_children(part)
        for child in children:
            if isinstance(child.kind, _PartKind):
                same = folders.setdefault((child.name, child.key), [])
                if not same or same[-1].kind is child.kind:
                    same = folders[child.name, child.key] = []
                    slots.append(same)
                same.append(child)
            elif child.digest not in earlier:
                slots.append([child])
        earlier.update(child.digest for child in children if not child.kind.record)
    return parts[0].changed(shift=0, children=[same[0] if len(same) == 1 else _joined(same) for same in slots])
