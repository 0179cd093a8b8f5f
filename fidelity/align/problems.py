"""Tell the candidate's new problems from those that the seed had already."""

from __future__ import annotations

from collections import Counter

from fidelity.align.places import Extent, Place
from fidelity.tree import NOWHERE, SYNTAX, Document, Problem
from fidelity.tree.document import File
from fidelity.tree.source import Noted


class ProblemMatcher:
    """A problem is old if the seed has one of its code on the matched node, or on an identical one."""

    def __init__(self, seed: Document, candidate: Document) -> None:
        self._seed = seed._noted()
        self._candidate = candidate._noted()
        self._document = candidate
        #: The extents of the candidate's nodes that have problems which the seed may have too.
        self.watched = {_node_extent(*each) for each in self._candidate} if self._seed else set()
        self._partners: dict[Extent, Extent] = {}
        old, new = (
            Counter(noted.node_digest for _, noted in side if noted.code == SYNTAX)
            for side in (self._seed, self._candidate)
        )
        #: The digests of the nodes whose syntax is broken on one side only.
        self.broken = set((old - new) + (new - old))

    def note_pair(self, seed: Place, candidate: Place) -> None:
        if candidate.node.start != NOWHERE and candidate.extent in self.watched:
            self._partners[candidate.extent] = seed.extent

    def new_problems(self) -> list[Problem]:
        on_node: dict[tuple[str, Extent | None], list[Noted]] = {}
        for file, noted in self._seed:
            on_node.setdefault((noted.code, _node_extent(file, noted)), []).append(noted)
        unplaced = []
        for file, noted in self._candidate:
            if same := on_node.get((noted.code, self._partners.get(_node_extent(file, noted)))):
                same.pop()
            else:
                unplaced.append((file, noted))
        on_content = Counter((noted.code, noted.node_digest) for same in on_node.values() for noted in same)
        new = []
        for file, noted in unplaced:
            on_content[noted.code, noted.node_digest] -= 1
            if on_content[noted.code, noted.node_digest] < 0:
                new.append(self._document._problem(file, noted))
        return new


def _node_extent(file: File, noted: Noted) -> Extent:
    start, end = noted.node_at
    return noted.node_at if start == NOWHERE else (file.base + start, file.base + end)
