"""Two scores in common terms, where their formats say things differently."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.building import titled
from fidelity.options import Options
from fidelity.tree import Node, Side, rewrite


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    left_out: set[str] = set()
    old, new = (_with_titles(side.root) for side in (seed, candidate))
    if _notations(seed) != _notations(candidate):
        old, new = (_without_presentation(root, left_out) for root in (old, new))
    return old, new, sorted(left_out)


def _notations(side: Side) -> set[str]:
    return {"musicxml" if name == "mxl" else name for name in side.formats}


def _with_titles(root: Node) -> Node:
    """Tunes from several files need their titles in paths as much as those of one book."""
    untitled = any(node.kind is kinds.TUNE and node.title == "" for node in root.children)
    return root.changed(children=titled(root.children)) if untitled and len(root.children) > 1 else root


def _without_presentation(root: Node, left_out: set[str]) -> Node:
    def content(node: Node) -> Node | None:
        if node.kind in kinds.PRESENTATION:
            left_out.add(node.kind.name)
            return None
        if node.kind is kinds.WRITTEN_AS:
            return None
        return _said_once(node, left_out) if node.kind is kinds.TUNE else node

    return rewrite(root, content)


def _said_once(tune: Node, left_out: set[str]) -> Node:
    """MusicXML repeats a title as that of the movement, and again as a credit on the page."""
    said = {node.meaning for node in tune.children if node.kind in (kinds.FIELD, kinds.PART_NAME)}
    seen: Counter[int] = Counter()
    children = []
    for node in tune.children:
        seen[node.digest] += 1
        if (node.kind is kinds.CREDIT and node.meaning in said) or (node.name == "title" and seen[node.digest] > 1):
            left_out.add("repeated title or credit")
        else:
            children.append(node)
    return tune.changed(children=children)
