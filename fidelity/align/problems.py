"""Tell the candidate's new problems from those that the seed had already."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Hashable
from operator import attrgetter

from fidelity.align.places import Place
from fidelity.tree import NOWHERE, SYNTAX, Document, Extent, Group, Node, Problem
from fidelity.tree.document import File
from fidelity.tree.source import Noted

_START = attrgetter("start")

_Problems = list[tuple[File, Noted]]
_Identity = Callable[[File, Noted], Hashable]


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

    def new_problems(self, seed_root: Node, candidate_root: Node) -> list[Problem]:
        """The roots are those that were aligned."""
        if not self._candidate:
            return []
        if not self._seed:
            return [self._document._problem(file, noted) for file, noted in self._candidate]
        known = {(noted.code, each) for _, noted in self._seed for each in noted.about}
        old = [(file, noted) for file, noted in self._seed if not noted.about]
        new = [
            (file, noted)
            for file, noted in self._candidate
            if not noted.about or any((noted.code, each) not in known for each in noted.about)
        ]
        old, new = _cancelled(old, new, _node_extent, self._by_partner)
        old, new = _cancelled(old, new, _by_digest, _by_digest)
        if not {noted.code for _, noted in old}.isdisjoint(noted.code for _, noted in new):
            # Two nodes may have become identical only in common terms, as when their labels were renamed.
            old, new = _cancelled(old, new, _by_digest_in(seed_root, old), _by_digest_in(candidate_root, new))
        return [self._document._problem(file, noted) for file, noted in new]

    def _by_partner(self, file: File, noted: Noted) -> Hashable:
        return self._partners.get(_node_extent(file, noted))


def _cancelled(
    old: _Problems, new: _Problems, old_identity: _Identity, new_identity: _Identity
) -> tuple[_Problems, _Problems]:
    """What is left on each side once problems of one code and identity have cancelled out, one for one."""
    waiting: dict[Hashable, _Problems] = {}
    for file, noted in old:
        waiting.setdefault((noted.code, old_identity(file, noted)), []).append((file, noted))
    left = []
    for file, noted in new:
        if not noted.about and (same := waiting.get((noted.code, new_identity(file, noted)))):
            same.pop()
        else:
            left.append((file, noted))
    return [each for same in waiting.values() for each in same], left


def _by_digest(file: File, noted: Noted) -> Hashable:
    return noted.node_digest


def _by_digest_in(root: Node, problems: _Problems) -> _Identity:
    """Knows a problem by its message, and by the node that stands in its node's place in this tree."""
    wanted = {_node_extent(*each) for each in problems}
    digests: dict[Extent, int] = {}
    stack = [(root, 0)]
    while stack:
        node, shift = stack.pop()
        if node.start != NOWHERE and (extent := (node.start + shift, node.end + shift)) in wanted:
            digests.setdefault(extent, node.digest)
        stack += [(child, shift + node.shift) for child in node.children]
    return lambda file, noted: (noted.message, digests.get(_node_extent(file, noted), noted.node_digest))


def _broken(seed: _Problems, candidate: _Problems) -> set[int]:
    """The digests of the nodes whose syntax is broken on one side only."""
    counts: dict[int, int] = {}
    for side, sign in ((seed, 1), (candidate, -1)):
        for _, noted in side:
            if noted.code == SYNTAX:
                counts[noted.node_digest] = counts.get(noted.node_digest, 0) + sign
    return {digest for digest, count in counts.items() if count}


def _on_nodes(problems: _Problems) -> _Problems:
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
