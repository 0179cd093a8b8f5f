"""One node for all the tokens that are written alike, since tokens take most of a tree's memory."""

from __future__ import annotations

from fidelity.tree import NOWHERE, Group, Kind, Node, Value

_LONGEST_SEARCHED = 300


class Leaves:
    def __init__(self, text: str) -> None:
        self._text = text
        self._known: dict[tuple[Kind, str, str], Node] = {}

    def share(self, root: Node) -> None:
        """In a tree that is still being built, replace the tokens that need no offsets of their own.

        Those are the ones that occur once in their parent's text, where a report will find them.
        """
        groups = [root]
        for group in groups:
            if not isinstance(group, Group):
                continue
            text = self._text[group.start : group.end] if group.end - group.start <= _LONGEST_SEARCHED else ""
            children = []
            for child in group.children:
                if not isinstance(child, Value):
                    groups.append(child)
                elif text.count(child.shown) == 1 and text.startswith(child.shown, child.start - group.start):
                    child.start = child.end = NOWHERE
                    child = self._known.setdefault((child.kind, child.shown, child.meaning), child)
                children.append(child)
            group.children = tuple(children)
