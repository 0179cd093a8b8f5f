"""The metadata of a notebook or of a cell, value by value."""

from __future__ import annotations

from collections.abc import Collection

from fidelity.domains.notebook import kinds
from fidelity.domains.notebook.listings import listing_of
from fidelity.domains.notebook.members import parts_of, spelled
from fidelity.syntax import data
from fidelity.tree import RAW, Group, Kind, Node, Value

_SETTINGS = ("kernelspec", "tags")


def read_metadata(
    text: str, kind: Kind, node: Node | None, transient: Collection[str], extra: Node | None = None
) -> list[Node]:
    """One group, or nothing if it is empty. It leaves out the `transient` members, and empty tags."""
    parts = [*(parts_of(text, node) if node else ()), *filter(None, [extra])]
    children = [
        # The saved state of widgets is output, and may be far larger than the notebook.
        listing_of(kinds.NOTE, text, part) if part.name == "widgets" else _read(text, part, part.name in _SETTINGS)
        for part in parts
        if part.name not in transient and not (part.name == "tags" and part.kind is data.ARRAY and not part.children)
    ]
    holder = node or extra
    return [Group(kind, children, holder.start, holder.end, "metadata")] if children and holder else []


def _read(text: str, node: Node, matters: bool) -> Node:
    if node.kind is RAW:
        return node
    if isinstance(node, Group):
        children = [_read(text, part, matters) for part in parts_of(text, node)]
        sort = kinds.OBJECT if node.kind is not data.ARRAY else kinds.SET if node.name == "tags" else kinds.ARRAY
        return Group(sort, children, node.start, node.end, node.name)
    kind = kinds.SETTING if matters and node.name != "display_name" else kinds.NOTE
    return Value(kind, node.shown, node.start, node.end, node.name, spelled(node))
