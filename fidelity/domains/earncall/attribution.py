"""Words that have passed from one speaker to another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import chain

from fidelity.domains.earncall.transcript import NAME, PERSON
from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import (
    Paragraph,
)
from fidelity.tree import Kind, Node, Value

#: A paragraph in which words have changed their speaker.
MISATTRIBUTED = Kind("paragraph", "essential", flows=True)

_SENTENCE_END = compiled(r"(?<=[.?!]) ")
_WORD = compiled(r"\w++")
_PHRASE = 4

_Spoken = tuple[str, Node]


class _HeavyName(Value):
    """A name that weighs as much as the words that were spoken under it."""

    __slots__ = ("words",)

    def __init__(self, name: Node, words: float) -> None:
        super().__init__(NAME, name.shown, name.start, name.end)
        self.words = words
        self._seal()

    def _seal(self) -> None:
        super()._seal()
        self.weight = self.essential = self.words


def mark_misattributed(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Make those paragraphs essential, on both sides, between which words have passed to another speaker.

    Where most of a turn has, the seed's label weighs as much as the turn, unless the name is only respelt.
    """
    sides = [list(_spoken(root)) for root in (seed, candidate)]
    counts = [Counter((speaker, node.digest) for speaker, node in side) for side in sides]
    old, new = (
        [
            (speaker, node)
            for speaker, node in side
            if counts[0][speaker, node.digest] != counts[1][speaker, node.digest]
        ]
        for side in sides
    )
    if not old or not new or len({speaker for speaker, _ in (*old, *new)}) < 2:
        return seed, candidate
    passed, given_away = _with_other_speakers(old, new)

    def marked(root: Node) -> list[Node]:
        return [node.changed(kind=MISATTRIBUTED) if id(node) in passed else node for node in root.children]

    if not passed:
        return seed, candidate
    children = marked(seed)
    names = [{speaker for speaker, _ in side} for side in sides]
    respelt = {word for name in names[1] - names[0] for word in name.lower().split()}
    words = lost = 0.0
    for index, node in reversed(list(enumerate(seed.children))):
        if isinstance(node, Paragraph):
            words += node.weight
            lost += node.weight * given_away.get(id(node), 0)
        elif node.kind is PERSON:
            if 2 * lost > words and respelt.isdisjoint(node.children[0].meaning.lower().split()):
                children[index] = node.with_children([_HeavyName(node.children[0], words), *node.children[1:]])
            words = lost = 0.0
    return seed.with_children(children), candidate.with_children(marked(candidate))


def _spoken(root: Node) -> Iterator[_Spoken]:
    speaker = ""
    for node in root.children:
        if isinstance(node, Paragraph):
            yield speaker, node
        elif node.kind is PERSON:
            speaker = node.children[0].meaning


def _with_other_speakers(old: list[_Spoken], new: list[_Spoken]) -> tuple[set[int], dict[int, float]]:
    """The ids of the paragraphs with a sentence or a phrase that one speaker has lost and another has gained.

    And by id, the share of such phrases in each of the seed's paragraphs.
    """
    sides = [[(speaker, node, _phrases(node.meaning)) for speaker, node in side] for side in (old, new)]
    before, after = (Counter((speaker, each) for speaker, _, found in side for each in found) for side in sides)
    lost, gained = before - after, after - before
    passed = {phrase for _, phrase in lost} & {phrase for _, phrase in gained}
    marked = [
        (speaker, found)
        for side, changed in zip(sides, (lost, gained), strict=True)
        for speaker, _, found in side
        if any((speaker, phrase) in changed for phrase in passed.intersection(found))
    ]
    # Their counterparts on the other side have the same speaker, and some of the same words.
    shared = {(speaker, phrase) for speaker, found in marked for phrase in found}
    ids = {id(node) for speaker, node, found in chain(*sides) if any((speaker, each) in shared for each in found)}
    return ids, {
        id(node): sum(each in passed and (speaker, each) in lost for each in found) / len(found)
        for speaker, node, found in sides[0]
    }


def _phrases(text: str) -> list[Hashable]:
    """Its sentences, its runs of words, and the shorter runs at its ends, which a misplaced label passes on."""
    sentences = [tuple(_WORD.findall(sentence)) for sentence in _SENTENCE_END.split(text.lower())]
    words = tuple(chain.from_iterable(sentences))
    ends = [end for size in range(1, _PHRASE) for end in (words[:size], words[-size:])]
    return [*sentences, *ends, *zip(*(words[skip:] for skip in range(_PHRASE)), strict=False)]
