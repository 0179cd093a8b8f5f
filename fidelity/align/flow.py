"""Find the paragraphs that were split or joined."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from fidelity.align.matching import ABSORBED, FREE, Gap, Matching
from fidelity.align.places import Place
from fidelity.align.sequence import equal_blocks
from fidelity.tree import Group, Node, Text

# Fewer words in a row than this may be the same by chance.
_PHRASE = 3
_SENTENCE = 8


def take_reflowed(matching: Matching) -> list[Gap]:
    """The groups of paragraphs that hold the same words with other breaks, taken out of the matching."""
    seed, candidate = matching.seed, matching.candidate
    growth = {i: seed[i].weight - candidate[matching.forward[i]].weight for i in matching.edited()}
    # The larger half of a split paragraph will have been paired with the whole.
    resized = {i for i, change in growth.items() if change and _flows(seed[i])}
    # Where a break has shifted, one paragraph gains what the next loses.
    shifted = {i for i in resized if i + 1 in resized and growth[i] * growth[i + 1] < 0}
    seeds, candidates = matching.free()
    if not (shifted or any(_flows(seed[i]) for i in seeds) or any(_flows(candidate[j]) for j in candidates)):
        return []
    moved = set(matching.moved())
    # A paragraph may be split where a comment stands in it.
    asides = {i for i, _ in matching.pairs() if _is_remark(seed[i]) and i not in resized}
    groups = []
    for gap in matching.gaps(moved, (resized | asides) - moved):
        old = [i for i in gap.seed if _flows(seed[i]) and i not in asides]
        new = [j for j in gap.candidate if _flows(candidate[j]) and matching.backward[j] not in asides]
        unmatched = any(matching.forward[i] == FREE for i in old) or any(matching.backward[j] == FREE for j in new)
        if old and new and len(old) + len(new) > 2 and (unmatched or not shifted.isdisjoint(old)):
            families = {seed[i].kind.family for i in gap.seed} & {candidate[j].kind.family for j in gap.candidate}
            for linked in _linked([seed[i] for i in old], [candidate[j] for j in new]):
                group = Gap([old[i] for i in linked.seed], [new[j] for j in linked.candidate])
                nodes = [*(seed[i] for i in group.seed), *(candidate[j] for j in group.candidate)]
                if len({isinstance(node, Group) and (node.kind.name, node.name) for node in nodes}) > 1:
                    continue  # the change from one sort of holder to another must not pass unseen
                if _is_unbroken(group.seed, seed, families) and _is_unbroken(group.candidate, candidate, families):
                    groups.append(group)
    for group in groups:
        _absorb(matching, group)
    return groups


def text_of(place: Place) -> Place:
    """The text of a paragraph that `take_reflowed` gave."""
    return place.child(0) if isinstance(place.node, Group) else place


def _unwrapped(node: Node) -> Node:
    """A group that flows, such as a list's item, stands for its only child."""
    return node.children[0] if node.kind.flows and isinstance(node, Group) and len(node.children) == 1 else node


def _flows(node: Node) -> bool:
    node = _unwrapped(node)
    return node.kind.flows and isinstance(node, Text)


def _is_unbroken(indexes: list[int], nodes: Sequence[Node], families: set[str]) -> bool:
    """Whether nothing stands between them that the other side may have too, and that words would have passed."""
    between = (nodes[index] for first, last in pairwise(indexes) for index in range(first + 1, last))
    return all(node.kind.loose or _is_remark(node) or node.kind.family not in families for node in between)


def _is_remark(node: Node) -> bool:
    return node.kind.importance == "remark"


def _absorb(matching: Matching, group: Gap) -> None:
    for i in [*group.seed, *(matching.backward[j] for j in group.candidate if matching.backward[j] >= 0)]:
        matching.unpair(i)
    for i in group.seed:
        matching.forward[i] = ABSORBED
    for j in group.candidate:
        matching.backward[j] = ABSORBED
    matching.pair(group.seed[0], group.candidate[0])


def _linked(seed: Sequence[Node], candidate: Sequence[Node]) -> Iterator[Gap]:
    """The chains of texts in which each shares a sentence with its partner, or half the words of the shorter."""
    old, new = ([_unwrapped(node).meaning.split(" ") for node in side] for side in (seed, candidate))
    old_firsts, new_firsts = ([0, *accumulate(map(len, side))] for side in (old, new))
    links: Counter[tuple[int, int]] = Counter()
    for i, j, length in equal_blocks(*([word for words in side for word in words] for side in (old, new))):
        start, end = i, i + length
        while i < end:
            first, second = bisect_right(old_firsts, i) - 1, bisect_right(new_firsts, j) - 1
            step = min(end - i, old_firsts[first + 1] - i, new_firsts[second + 1] - j)
            # Even one word is no chance if the same words run on to both sides of it.
            if (i > start or i == 0) and (i + step < end or end == old_firsts[-1]) and length > step:
                links[first, second] += _SENTENCE
            elif step >= _PHRASE or length > step == min(len(old[first]), len(new[second])):
                links[first, second] += step
            i, j = i + step, j + step
    group = Gap([], [])
    for (i, j), words in links.items():
        if words < _SENTENCE and 2 * words < min(len(old[i]), len(new[j])):
            continue
        if group.seed and i != group.seed[-1] and j != group.candidate[-1]:
            if len(group.seed) + len(group.candidate) > 2:
                yield group
            group = Gap([], [])
        for side, index in zip(group, (i, j), strict=True):
            if index not in side[-1:]:
                side.append(index)
    if len(group.seed) + len(group.candidate) > 2:
        yield group
