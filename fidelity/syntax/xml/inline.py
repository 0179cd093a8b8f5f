"""Markup that was put round some words, or taken from round them, leaves the words retained."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise

from fidelity.syntax.differing import Part, edited
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.builder import TEXT, is_stretch, text_node
from fidelity.tree import Group, Node, walk

_DEEPEST = 20
_LONGEST_REWORDED = 10_000
_FURTHEST = 16
_LEAST_LIKENESS = 0.6
_TOKEN = compiled(r"\w++|.", re.DOTALL)

#: Characters that two texts have in common: their offset in each, and their number.
_Run = tuple[int, int, int]


def cut_alike(seed: list[Part], candidate: list[Part]) -> tuple[Node, Node]:
    """The two roots, with the text of elements that read alike cut at the same places.

    `a b c` against `a <i>b</i> c` becomes three stretches against three, one of them wrapped.
    """
    holders = [[number for number, part in enumerate(side) if _has_text(part.node)] for side in (seed, candidate)]
    sizes = [len(seed[n].node.children) for n in holders[0]] + [len(candidate[n].node.children) for n in holders[1]]
    if max(sizes, default=0) < 2:
        return seed[0].node, candidate[0].node
    seed_edits, candidate_edits = {}, {}
    for number, other in _pairs(seed, candidate, holders):
        old, new = list(_stretches(seed[number].node)), list(_stretches(candidate[other].node))
        old_cuts, new_cuts = (set(accumulate(map(len, each))) for each in (old, new))
        common = _common("".join(old), "".join(new))
        old_lacks = _carried(new_cuts, [(to, at, size) for at, to, size in common]) - old_cuts
        new_lacks = _carried(old_cuts, common) - new_cuts
        if old_lacks or new_lacks:
            seed_edits[number] = partial(_cut_at, sorted(old_lacks))
            candidate_edits[other] = partial(_cut_at, sorted(new_lacks))
    return edited(seed, seed_edits), edited(candidate, candidate_edits)


def _pairs(seed: list[Part], candidate: list[Part], holders: list[list[int]]) -> Iterator[tuple[int, int]]:
    """Elements that read the same; and then namesakes near each other that read much the same in other markup."""
    from rapidfuzz.distance import Indel

    texts = {number: "".join(_stretches(candidate[number].node)) for number in holders[1]}
    waiting: dict[str, list[int]] = {}
    for number in reversed(holders[1]):
        waiting.setdefault(texts[number], []).append(number)
    reworded = []
    for number in holders[0]:
        text = "".join(_stretches(seed[number].node))
        if alike := waiting.get(text):
            del texts[alike[-1]]
            yield number, alike.pop()
        elif len(text) <= _LONGEST_REWORDED:
            reworded.append((number, text))
    others = [number for number, text in texts.items() if len(text) <= _LONGEST_REWORDED]
    at = 0
    for number, text in reworded:
        node = seed[number].node
        likeness = {
            index: Indel.normalized_similarity(text.split(), texts[other].split())
            for index, other in enumerate(others[at : at + _FURTHEST], at)
            if candidate[other].node.name == node.name
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is not None and likeness[best] >= _LEAST_LIKENESS:
            at = best + 1
            if _markup(node) != _markup(candidate[others[best]].node):
                yield number, others[best]


def _markup(element: Node) -> list[tuple[str | None, str]]:
    return [(child.name, "".join(_stretches(child))) for child in element.children if isinstance(child, Group)]


def _common(old: str, new: str) -> list[_Run]:
    if old == new:
        return [(0, 0, len(old))]
    from rapidfuzz.distance import Indel

    tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    at, to = ([0, *accumulate(map(len, each))] for each in tokens)
    blocks = Indel.editops(*tokens).as_matching_blocks()
    return [(at[block.a], to[block.b], at[block.a + block.size] - at[block.a]) for block in blocks if block.size]


def _carried(cuts: set[int], common: list[_Run]) -> set[int]:
    """Where the cuts of one text fall in the other. One among changed words falls nowhere."""
    carried = set()
    for cut in cuts:
        if index := bisect_right(common, cut, key=lambda run: run[0]):
            at, to, size = common[index - 1]
            if cut <= at + size:
                carried.add(to + cut - at)
    return carried


def _cut_at(cuts: list[int], element: Node) -> Node:
    return _cut(element, cuts, 0, 0)[0]


def _has_text(node: Node) -> bool:
    return any(child.kind is TEXT for child in node.children)


def _stretches(element: Node) -> Iterator[str]:
    return (node.meaning for node in walk(element) if is_stretch(node))


def _cut(element: Node, cuts: list[int], done: int, depth: int) -> tuple[Node, int]:
    """The element with its text cut, and the length of the text up to its end."""
    children: list[Node] = []
    for child in element.children:
        if is_stretch(child):
            end = done + len(child.meaning)
            inside = [cut - done for cut in cuts[bisect_right(cuts, done) : bisect_left(cuts, end)]]
            children += _pieces(child, inside) if inside else [child]
            done = end
        elif isinstance(child, Group) and depth < _DEEPEST:
            child, done = _cut(child, cuts, done, depth + 1)
            children.append(child)
        else:
            children.append(child)
            done += sum(map(len, _stretches(child)))
    return element.changed(children=children), done


def _pieces(stretch: Node, cuts: list[int]) -> Iterator[Node]:
    text = stretch.meaning
    lead = len(text) - len(text.lstrip())
    as_written = stretch.end - stretch.start == len(text.strip())
    for start, end in pairwise([0, *cuts, len(text)]):
        piece = text_node(text[start:end], stretch.start, stretch.end)
        piece.title = stretch.title
        if as_written:
            piece.start = min(stretch.start + max(start - lead, 0), stretch.end)
            piece.end = max(min(stretch.start + end - lead, stretch.end), piece.start)
        yield piece
