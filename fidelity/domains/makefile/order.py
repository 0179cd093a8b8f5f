"""Order counts in a makefile only between some statements, and which those are shows with both documents in hand.

The tree is ordered. Where the two sides differ in order, each statement that has passed none that
it contends with, and is under the same conditions, is made loose. The aligner reports the others.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from functools import cache
from operator import lt
from textwrap import shorten

from fidelity.domains.makefile.effects import effects_of
from fidelity.domains.makefile.stakes import Effects, Stake, explained
from fidelity.domains.makefile.statements import CONDITIONAL, RULE
from fidelity.tree import RAW, Kind, Node


def free_order(seed: Node, candidate: Node) -> tuple[Node, Node]:
    old, new = ([node for node in root.children if not node.kind.loose] for root in (seed, candidate))
    if len(old) == len(new) and sum(a.digest != b.digest for a, b in zip(old, new, strict=True)) < 2:
        return seed, candidate
    sides = _Layout(old), _Layout(new)
    pairs = _pairs(*sides)
    positions = list(pairs.values())
    if all(map(lt, positions, positions[1:])):
        return seed, candidate

    strays = [i for i, j in pairs.items() if sides[0].contexts[i] != sides[1].contexts[j]]
    crossed = _crossed(pairs, effects_of(old, sides[0].depths))
    held = {i: f"it changed places with {_called(old[other])}: {explained(stake)}" for i, other, stake in crossed}
    held |= dict.fromkeys(strays, "it is under other conditions now")
    reasons = {old[i].start: reason for i, reason in held.items()}
    digests = {digest for i in held for digest in (old[i].digest, new[pairs[i]].digest)}
    # A statement is under other conditions only if it passed one of their lines.
    if strays or sides[0].ends != sides[1].ends:
        digests.update(side.statements[index].digest for side in sides for index in side.delimiters)
    return _loosened(seed, digests, reasons), _loosened(candidate, digests, {})


def _called(node: Node) -> str:
    return shorten(str(node.title or node.kind.name), 60, placeholder=" …")


class _Layout:
    """The statements of one side, each with what identifies it and the branch that it is in."""

    def __init__(self, statements: Sequence[Node]) -> None:
        self.statements = statements
        self.identities: list[Hashable] = []
        self.contexts: list[int] = []
        self.depths: list[int] = []
        #: The statements that open, continue or end a conditional.
        self.delimiters: list[int] = []
        self.ends: set[Hashable] = set()
        branches = [0]
        seen: Counter[int] = Counter()
        for index, node in enumerate(statements):
            seen[node.digest] += 1
            identity = node.digest, seen[node.digest]
            before = branches[-1]
            # One `endif` is like another, but for the conditional that it ends.
            if node.kind is CONDITIONAL and not node.meaning.startswith("if"):
                self.ends.add(identity := (node.digest, before))
            self.identities.append(identity)
            self.contexts.append(before)
            self.depths.append(len(branches) - 1)
            for line in node.children if node.kind is RULE else (node,):
                if line.kind is CONDITIONAL:
                    ends_branch = not line.meaning.startswith("if") and len(branches) > 1
                    outer = branches.pop() if ends_branch else branches[-1]
                    if not line.meaning.startswith("endif"):
                        branches.append(hash((outer, line.digest, identity[1])))
            if branches[-1] != before or node.kind is CONDITIONAL:
                self.delimiters.append(index)


def _pairs(seed: _Layout, candidate: _Layout) -> dict[int, int]:
    """The candidate's index for each of the seed's statements that it has, as it was or edited, in the seed's order."""
    free = {identity: j for j, identity in enumerate(candidate.identities)}
    found = [free.pop(identity, None) for identity in seed.identities]
    edited = {candidate.statements[j].key: j for j in free.values() if candidate.statements[j].key is not None}
    for i, node in enumerate(seed.statements):
        if found[i] is None:
            found[i] = edited.pop(node.key, None)
    return {i: j for i, j in enumerate(found) if j is not None}


def _crossed(pairs: dict[int, int], effects: Sequence[Effects]) -> Iterator[tuple[int, int, Stake]]:
    """The seed's statements that changed places with one that they contend with, each with that one and the stake."""
    # Forwards, a statement has crossed if an earlier one is now later; backwards, the reverse.
    for sign, order in ((1, list(pairs)), (-1, reversed(pairs))):
        setters: dict[Stake, tuple[int, int]] = {}
        users: dict[Stake, tuple[int, int]] = {}
        for i in order:
            at = sign * pairs[i], i
            roles = (effects[i].sets, setters, users), (effects[i].uses, users, setters)
            passed = [
                (others[stake][1], stake)
                for stakes, _, others in roles
                for stake in stakes
                if others.get(stake, at) > at
            ]
            if passed:
                yield i, *min(passed, key=lambda each: explained(each[1]))
            for stakes, furthest, _ in roles:
                for stake in stakes:
                    furthest[stake] = max(furthest.get(stake, at), at)


def _loosened(root: Node, held: set[int], reasons: dict[int, str]) -> Node:
    """reasons: why the place of a statement counts, by where it starts."""
    children = []
    for node in root.children:
        if node.start in reasons and node.kind is not RAW:
            kind = copy(node.kind)
            kind._why_ordered = reasons[node.start]
            children.append(node.changed(kind=kind))
        elif node.kind.loose or node.kind is RAW or node.digest in held:
            children.append(node)
        else:
            children.append(node.changed(kind=_loose(node.kind)))
    return root.with_children(children)


@cache
def _loose(kind: Kind) -> Kind:
    twin = copy(kind)
    twin.loose = True
    return twin
