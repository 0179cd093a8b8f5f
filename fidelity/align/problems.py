"""Tell the candidate's new problems from those that the seed had already."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Hashable
from operator import attrgetter

from fidelity.align.places import Extent, Place
from fidelity.tree import NOWHERE, SYNTAX, Document, Group, Node, Problem
from fidelity.tree.document import File
from fidelity.tree.source import Noted

_START = attrgetter("start")


class ProblemMatcher:
    """A problem is old if the seed has one of its code on the matched node, or on an identical one."""

    def __init__(self, seed: Document, candidate: Document) -> None:
        self._seed = seed._noted()
        self._candidate = candidate._noted()
        self._document = candidate
        self.broken = _broken(self._seed, self._candidate) if self._seed or self._candidate else set()
        if self._seed and self._candidate:
            self._seed, self._candidate = _on_nodes(self._seed), _on_nodes(self._candidate)
        #: The extents of the candidate's nodes that have problems which the seed may have too.
        self.watched = {_node_extent(*each) for each in self._candidate} if self._seed else set()
        self._partners: dict[Extent, Extent] = {}

    def watched_children(self, candidate: Place) -> Collection[int]:
        """The indexes of the children to pair even if they are unchanged."""
        if not self.watched:
            return ()
        shift = candidate.shift + candidate.node.shift
        children = enumerate(candidate.node.children)
        return {index for index, child in children if (child.start + shift, child.end + shift) in self.watched}

    def note_pair(self, seed: Place, candidate: Place) -> None:
        if candidate.node.start != NOWHERE and candidate.extent in self.watched:
            self._partners[candidate.extent] = seed.extent

    def new_problems(self) -> list[Problem]:
        if not self._candidate:
            return []
        on_node: dict[tuple[str, Extent | None], list[Noted]] = {}
        summed_up: dict[str, set[Hashable]] = {}
        for file, noted in self._seed:
            if noted.about:
                summed_up.setdefault(noted.code, set()).update(noted.about)
            else:
                on_node.setdefault((noted.code, _node_extent(file, noted)), []).append(noted)
        unplaced = []
        for file, noted in self._candidate:
            if noted.about:
                if not noted.about <= summed_up.get(noted.code, set()):
                    unplaced.append((file, noted))
            elif same := on_node.get((noted.code, self._partners.get(_node_extent(file, noted)))):
                same.pop()
            else:
                unplaced.append((file, noted))
        on_content = Counter((noted.code, noted.node_digest) for same in on_node.values() for noted in same)
        new = []
        for file, noted in unplaced:
            if not noted.about and on_content[noted.code, noted.node_digest]:
                on_content[noted.code, noted.node_digest] -= 1
            else:
                new.append(self._document._problem(file, noted))
        return new


def _broken(*sides: list[tuple[File, Noted]]) -> set[int]:
    """The digests of the nodes whose syntax is broken on one side only."""
    old, new = (Counter(noted.node_digest for _, noted in side if noted.code == SYNTAX) for side in sides)
    return set((old - new) + (new - old))


def _on_nodes(problems: list[tuple[File, Noted]]) -> list[tuple[File, Noted]]:
    """Give each problem that has a position, but no node with one, the innermost node around it."""
    by_start: dict[int, list[Node]] = {}

    def anchored(file: File, noted: Noted) -> Noted:
        node: Node = file.root
        shift = 0
        while noted.at[0] != NOWHERE and isinstance(node, Group):
            shift += node.shift
            if id(node) not in by_start:
                by_start[id(node)] = sorted((each for each in node.children if each.start != NOWHERE), key=_START)
            before = bisect_right(by_start[id(node)], noted.at[0] - shift, key=_START)
            if not before or (node := by_start[id(node)][before - 1]).end + shift <= noted.at[0]:
                break
            noted = noted._replace(node_at=(node.start + shift, node.end + shift), node_digest=node.digest)
        return noted

    return [(file, anchored(file, noted) if noted.node_at[0] == NOWHERE else noted) for file, noted in problems]


def _node_extent(file: File, noted: Noted) -> Extent:
    start, end = noted.node_at
    return noted.node_at if start == NOWHERE else (file.base + start, file.base + end)
