"""Markup that was put round some words, or taken from round them, leaves the words retained."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise

from fidelity.syntax.xml.builder import SPACE, TEXT, text_node
from fidelity.syntax.xml.differing import Part, edited
from fidelity.tree import Group, Node, walk

_DEEPEST = 20


def cut_alike(seed: list[Part], candidate: list[Part]) -> tuple[Node, Node]:
    """The two roots, with the text of elements that read alike cut at the same places.

    `a b c` against `a <i>b</i> c` becomes three stretches against three, one of them wrapped.
    """
    holders = [[number for number, part in enumerate(side) if _has_text(part.node)] for side in (seed, candidate)]
    sizes = [len(seed[n].node.children) for n in holders[0]] + [len(candidate[n].node.children) for n in holders[1]]
    if max(sizes, default=0) < 2:
        return seed[0].node, candidate[0].node
    waiting: dict[str, list[int]] = {}
    for number in reversed(holders[1]):
        waiting.setdefault("".join(_stretches(candidate[number].node)), []).append(number)
    seed_edits, candidate_edits = {}, {}
    for number in holders[0]:
        stretches = list(_stretches(seed[number].node))
        if alike := waiting.get("".join(stretches)):
            other = alike.pop()
            old, new = (set(accumulate(map(len, each))) for each in (stretches, _stretches(candidate[other].node)))
            if old != new:
                seed_edits[number] = candidate_edits[other] = partial(_cut_at, sorted(old | new))
    return edited(seed, seed_edits), edited(candidate, candidate_edits)


def _cut_at(cuts: list[int], element: Node) -> Node:
    return _cut(element, cuts, 0, 0)[0]


def _has_text(node: Node) -> bool:
    return any(child.kind is TEXT for child in node.children)


def _is_stretch(node: Node) -> bool:
    return node.kind is TEXT or node.kind is SPACE


def _stretches(element: Node) -> Iterator[str]:
    return (node.meaning for node in walk(element) if _is_stretch(node))


def _cut(element: Node, cuts: list[int], done: int, depth: int) -> tuple[Node, int]:
    """The element with its text cut, and the length of the text up to its end."""
    children: list[Node] = []
    for child in element.children:
        if _is_stretch(child):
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
        if as_written:
            piece.start = min(stretch.start + max(start - lead, 0), stretch.end)
            piece.end = max(min(stretch.start + end - lead, stretch.end), piece.start)
        yield piece
