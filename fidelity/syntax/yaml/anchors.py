"""Anchors and aliases. An alias is read as what it stands for, and its kind remembers where that came from."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property

from fidelity.syntax.data import FAMILY, ITEM
from fidelity.tree import Kind, Node

#: An alias that is not expanded.
ALIAS = Kind("alias", "essential", family=FAMILY, step=ITEM)


class Anchor:
    """place: its name and its path, which together identify it in another version of the document.

    size, height: the bytes that its expansion counts as, and the depth of that.
    """

    def __init__(self, name: str, path: Hashable, node: Node, size: int, height: int) -> None:
        self.name = name
        self.place = name, path
        self.node = node
        self.size = size
        self.height = height
        self._kinds: dict[tuple[str, bool], Aliased] = {}

    @cached_property
    def digest(self) -> int:
        return self.node.changed(name=None).digest

    def kind_for(self, kind: Kind, *, merged: bool) -> Aliased:
        if (kind.name, merged) not in self._kinds:
            self._kinds[kind.name, merged] = Aliased(kind, self, merged=merged)
        return self._kinds[kind.name, merged]


class Aliased(Kind):
    """The kind of a node that an alias or a merge key brought here. It compares as the kind that it copies."""

    __slots__ = ("anchor", "merged")

    def __init__(self, kind: Kind, anchor: Anchor | None, *, merged: bool) -> None:
        for slot in Kind.__slots__:
            if slot != "__weakref__":
                setattr(self, slot, getattr(kind, slot))
        self.anchor = anchor
        self.merged = merged


def merged_members(value: Node) -> list[Node] | None:
    """The members that `<<: value` brings in; None if the value is neither a mapping nor a list of them."""
    parts = [part.moved(value.shift) for part in value.children] if value.kind.name == "array" else [value]
    if any(part.kind.name != "object" for part in parts):
        return None
    members = []
    for part in parts:
        holder = part.kind if isinstance(part.kind, Aliased) else value.kind
        anchor = holder.anchor if isinstance(holder, Aliased) else None
        for member in part.children:
            member = member.moved(part.shift)
            member.kind = (
                anchor.kind_for(member.kind, merged=True) if anchor else Aliased(member.kind, None, merged=True)
            )
            members.append(member)
    return members


def without_overridden(members: Sequence[Node]) -> list[Node]:
    """A key that is written out overrides a merged one, and so does one that was merged before it."""
    taken = {member.name for member in members if not is_merged(member)}
    kept = []
    for member in members:
        if not is_merged(member) or member.name not in taken:
            kept.append(member)
            taken.add(member.name)
    return kept


def is_merged(node: Node) -> bool:
    return isinstance(node.kind, Aliased) and node.kind.merged
