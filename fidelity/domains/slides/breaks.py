"""Slides that one side has run together. The other side's are joined too, so that the break is the change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from fidelity.domains.slides import kinds
from fidelity.tree import Group, Node, Text, Value, Verbatim, walk

_SEVERAL = -1


def with_slides_joined(seed: Node, candidate: Node) -> tuple[Node, Node]:
    if len(seed.children) == len(candidate.children):
        return seed, candidate
    seed, candidate = _joined_as(seed, candidate)
    candidate, seed = _joined_as(candidate, seed)
    return seed, candidate


def _joined_as(deck: Node, other: Node) -> tuple[Node, Node]:
    """The deck with those neighbours joined whose words are all on one slide of the other."""
    ours, theirs = _own_slides(deck, other), _own_slides(other, deck)
    our_places, their_places = _places(ours), _places(theirs)

    def home(index: int) -> int:
        texts = list(_texts(ours[index])) if index in ours else []
        found = [each for each in texts if our_places[each.meaning] == index and each.meaning in their_places]
        homes = {their_places[each.meaning] for each in found} - {_SEVERAL}
        is_most = 2 * sum(each.weight for each in found) > sum(each.weight for each in texts)
        return homes.pop() if is_most and len(homes) == 1 else _SEVERAL - index

    children: list[Node] = []
    others = list(other.children)
    for place, run in groupby(range(len(deck.children)), home):
        slides = [deck.children[index] for index in run]
        children.append(_joined(slides) if len(slides) > 1 else slides[0])
        if len(slides) > 1:
            others[place] = _with_titles(others[place], {slide.key for slide in slides})
    if len(children) == len(deck.children):
        return deck, other
    return deck.changed(children=children), other.changed(children=others)


def _own_slides(deck: Node, other: Node) -> dict[int, Node]:
    shared = {node.digest for node in other.children}
    numbered = enumerate(deck.children)
    return {index: node for index, node in numbered if node.kind is kinds.SLIDE and node.digest not in shared}


def _texts(slide: Node) -> Iterator[Node]:
    return (node for node in walk(slide) if isinstance(node, (Text, Verbatim)) or node.kind is kinds.FILE_NAME)


def _places(slides: dict[int, Node]) -> dict[str, int]:
    places: dict[str, int] = {}
    for index, slide in slides.items():
        for text in _texts(slide):
            places[text.meaning] = index if places.get(text.meaning, index) == index else _SEVERAL
    return places


def _joined(slides: Sequence[Node]) -> Node:
    blocks: list[Node] = []
    notes: list[Node] = []
    for slide in slides:
        if slide is not slides[0]:
            extent = slide.start, slide.start + 1
            blocks.append(Value(kinds.BREAK, "a new slide", *extent, title=f"break before {slide.title}"))
        for block in slide.children:
            if block.kind is kinds.NOTES:
                notes += block.children
            else:
                blocks.append(block)
    if notes:
        blocks.append(Group(kinds.NOTES, notes, notes[0].start, notes[-1].end))
    return slides[0].changed(children=blocks, end=slides[-1].end)


def _with_titles(holder: Node, keys: set[object]) -> Node:
    """With the headings that would be titles, had the slide been parted. Notes that run to its end hold them too."""
    blocks = [kinds.as_title(each) if kinds.is_heading(each) and each.key in keys else each for each in holder.children]
    return holder.changed(children=[_with_titles(each, keys) if each.kind is kinds.NOTES else each for each in blocks])
