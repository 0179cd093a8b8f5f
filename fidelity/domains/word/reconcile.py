"""Two Word documents in common terms, where that takes knowledge of both."""

from __future__ import annotations

from collections import Counter

from fidelity.domains.word import kinds
from fidelity.domains.word.fields import NAME
from fidelity.domains.word.lines import wording
from fidelity.domains.word.tables import Grid, table, without_idle_lines
from fidelity.tree import Node, Text, rewrite, walk

_NOTES = (kinds.FOOTNOTE, kinds.ENDNOTE, kinds.COMMENT, kinds.REPLY)


class _Survey:
    def __init__(self, root: Node) -> None:
        #: Where each bookmark stands: the words of its paragraph, and how many stand there before it.
        self.bookmarks: dict[str, tuple[str, int]] = {}
        self.names_used: set[str] = set()
        self.anchored: Counter[str] = Counter()
        self.grids: list[Grid] = []
        counts: Counter[str] = Counter()
        for node in walk(root):
            if isinstance(node, Text):
                for mark in node.children:
                    if mark.kind is kinds.BOOKMARK:
                        self.bookmarks[mark.meaning] = node.meaning, counts[node.meaning]
                        counts[node.meaning] += 1
            elif isinstance(node, Grid):
                self.grids.append(node)
            elif _may_point(node):
                self.names_used.update(NAME.findall(node.meaning.lower()), [node.meaning[1:]])
            elif node.kind in _NOTES:
                self.anchored[_own_words(node)] += 1
            elif node.kind is kinds.UNUSED:
                self.anchored[_own_words(node.children[0])] -= 1


def reconcile(seed: Node, candidate: Node) -> tuple[Node, Node]:
    if seed.digest == candidate.digest:
        return seed, candidate
    old, new = _Survey(seed), _Survey(candidate)
    # Word makes up new names for the bookmarks of a table of contents whenever it renews one.
    gone = {place: name for name, place in old.bookmarks.items() if name not in new.bookmarks}
    renamed = {
        name: gone[place] for name, place in new.bookmarks.items() if name not in old.bookmarks and place in gone
    }
    used = old.names_used & {renamed.get(name, name) for name in new.names_used}
    return _evened(seed, old, new, {}, used), _evened(candidate, new, old, renamed, used)


def _evened(root: Node, own: _Survey, other: _Survey, renamed: dict[str, str], used: set[str]) -> Node:
    def even(node: Node) -> Node | None:
        if node.kind is kinds.BOOKMARK:
            # One that lost its last reference is no second change.
            name = renamed.get(node.meaning, node.meaning)
            return None if name not in used else node if name == node.meaning else node.changed(meaning=name)
        if renamed and _may_point(node):
            return node.changed(meaning=NAME.sub(lambda word: renamed.get(word[0].lower(), word[0]), node.meaning))
        if node.kind is kinds.UNUSED:
            # A note that lost its mark is lost where the mark stood.
            words = _own_words(node.children[0])
            return None if other.anchored[words] > own.anchored[words] else node
        return node

    has_unused = any(node.kind is kinds.UNUSED for node in root.children)
    root = _regridded(root, own.grids, other.grids)
    return rewrite(root, even) if own.bookmarks or has_unused else root


def _regridded(root: Node, own: list[Grid], others: list[Grid]) -> Node:
    """Programs differ in the grid lines that they keep. Equal grids stay, so that a lost row is one change."""
    widths = [len(grid.columns) for grid in others]
    if len(own) == len(others):
        differing = {id(grid.layout) for grid, width in zip(own, widths, strict=True) if len(grid.columns) != width}
    else:
        known = set(widths)
        differing = {id(grid.layout) for grid in own if len(grid.columns) not in known}

    def regrid(node: Node) -> Node:
        if not isinstance(node, Grid) or id(node.layout) not in differing:
            return node
        rows = [
            row._replace(cells=[cell._replace(blocks=list(map(regrid, cell.blocks))) for cell in row.cells])
            for row in node.layout
        ]
        return table(without_idle_lines(rows), node.options)

    return rewrite(root, regrid) if differing else root


def _own_words(note: Node) -> str:
    return "\n".join(wording(each) for each in note.children if each.kind not in (kinds.REPLY, kinds.RESOLVED))


def _may_point(node: Node) -> bool:
    return node.kind is kinds.FIELD or (node.kind is kinds.LINK and node.meaning.startswith("#"))
