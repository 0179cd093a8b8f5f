"""Bodies that are read in the light of the other side: an mbox's escapes, and paragraphs that were wrapped anew."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fidelity.domains.emails.parts import BODY, Content, is_prose
from fidelity.options import Options
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Node, Side, Value, rewrite

WRAPPING = Kind("wrapping", "remark")

_UNESCAPED = compiled(r"^From ", re.MULTILINE)
# Lines with the same quote marks and indentation.
_PARAGRAPH = compiled(r"^(([> \t]*+).++(?:\n\2[^> \t\n].*+)*+)", re.MULTILINE)
_GAP = compiled(r"([ \t\n]++)")
# Aligning the words of an edited paragraph takes quadratic time.
_MOST_WORDS = 2000

#: A paragraph, and the margin of its lines.
_Paragraph = tuple[str, str]
#: A part, and its text.
_Body = tuple[Node, Content]


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    shared = {node.digest for node in seed.root.children} & {node.digest for node in candidate.root.children}
    old, new = (
        _bodies([message for message in side.root.children if message.digest not in shared])
        for side in (seed, candidate)
    )
    return (
        _with_parts(seed.root, _with_escapes(old, new)),
        _with_parts(candidate.root, _wrapped_alike(new, old) | _with_escapes(new, old)),
        (),
    )


def _bodies(groups: list[Node]) -> list[_Body]:
    bodies = []
    while groups:
        group = groups.pop()
        for child in group.children:
            if child.children:
                groups.append(child)
            elif isinstance(child, Content):
                bodies.append((group, child))
    return bodies


def _with_parts(root: Node, parts: dict[int, Node]) -> Node:
    return rewrite(root, lambda node: parts.get(id(node), node)) if parts else root


def _reading(body: _Body, text: str, *notes: Node) -> Node:
    part, content = body
    children = [content.changed(meaning=text) if child is content else child for child in part.children]
    return part.changed(children=[*children, *notes])


def _with_escapes(own: Sequence[_Body], others: Sequence[_Body]) -> dict[int, Node]:
    """Many writers leave `>From ` as it is, so in an mbox it may stand for itself. The other side decides."""
    texts = [content.meaning for _, content in others if content.escaped is None and "From " in content.meaning]
    readings = {_UNESCAPED.sub(">From ", text): text for text in texts}
    return {id(body[0]): _reading(body, readings[body[1].escaped]) for body in own if body[1].escaped in readings}


def _wrapped_alike(candidate: Sequence[_Body], seed: Sequence[_Body]) -> dict[int, Node]:
    """The parts in which paragraphs break elsewhere, with the seed's breaks and one remark in their place."""
    shared = {content.digest for _, content in seed} & {content.digest for _, content in candidate}
    seed, candidate = (
        [
            (part, text)
            for part, text in side
            if text.digest not in shared and text.kind is BODY and is_prose(part.key, text.meaning)
        ]
        for side in (seed, candidate)
    )
    if not (seed and candidate):
        return {}
    old, new = (
        {each: None for _, text in side for each in _PARAGRAPH.findall(text.meaning)} for side in (seed, candidate)
    )
    originals = {_words(*each): each[0] for each in old if each not in new}
    wrapped = {each[0]: original for each in new if each not in old and (original := originals.get(_words(*each)))}
    restored = set(wrapped.values())
    lost = [each for each in old if each not in new and each[0] not in restored]
    edited = [each for each in new if each not in old and each[0] not in wrapped]
    wrapped |= {each[0]: _with_breaks_of(original, *each) for each, original in _with_originals(edited, lost)}
    parts = {}
    for part, content in candidate if wrapped else ():
        text = _PARAGRAPH.sub(lambda paragraph: wrapped.get(paragraph[0], paragraph[0]), content.meaning)
        if text != content.meaning:
            note = Value(WRAPPING, "other line breaks", content.start, content.end, "wrapping")
            parts[id(part)] = _reading((part, content), text, note)
    return parts


def _words(paragraph: str, margin: str) -> tuple[str, str]:
    return margin, " ".join(line[len(margin) :] for line in paragraph.split("\n"))


def _words_and_gaps(paragraph: str, margin: str) -> tuple[list[str], list[str]]:
    """The words, and the white space before each."""
    pieces = ["", *_GAP.split(paragraph[len(margin) :].replace(f"\n{margin}", "\n"))]
    return pieces[1::2], pieces[::2]


def _neighbours(paragraph: str, margin: str) -> list[tuple[str, str, str]]:
    words, _ = _words_and_gaps(paragraph, margin)
    return [(margin, *pair) for pair in pairwise(words)] if len(words) <= _MOST_WORDS else []


def _with_originals(edited: Sequence[_Paragraph], lost: Sequence[_Paragraph]) -> Iterator[tuple[_Paragraph, str]]:
    """Each edited paragraph, with the lost one that shares at least half of their pairs of neighbouring words."""
    pairs = [_neighbours(*each) for each in lost] if edited else []
    holders: dict[tuple[str, str, str], int] = {}
    for index, held in enumerate(pairs):
        holders |= {pair: -1 if pair in holders else index for pair in held}
    for each in edited if holders else ():
        own = _neighbours(*each)
        votes = Counter(index for pair in own if (index := holders.get(pair, -1)) >= 0)
        for index, _ in votes.most_common(1):
            if 2 * (Counter(own) & Counter(pairs[index])).total() >= max(len(own), len(pairs[index])):
                yield each, lost[index][0]


def _with_breaks_of(original: str, paragraph: str, margin: str) -> str:
    """The paragraph, broken as the original is. It stays as it is if no break moved between words that both have."""
    from rapidfuzz.distance import Indel

    old_lines, lines = set(original.split("\n")), set(paragraph.split("\n"))
    if old_lines <= lines or lines <= old_lines:
        return paragraph
    (old_words, old_gaps), (words, gaps) = _words_and_gaps(original, margin), _words_and_gaps(paragraph, margin)
    new_gaps = [" " if "\n" in gap else gap for gap in gaps]
    has_moved = False
    old_end = end = 0
    for old_start, start, size in Indel.editops(old_words, words).as_matching_blocks():
        replaced = zip(range(old_end, old_start), range(end, start), strict=False)
        old_end, end = old_start + size, start + size
        for old, new in (*replaced, *zip(range(old_start, old_end), range(start, end), strict=True)):
            if new and old and "\n" in old_gaps[old] + gaps[new]:
                new_gaps[new] = old_gaps[old]
                has_moved |= new > start and ("\n" in old_gaps[old]) != ("\n" in gaps[new])
    if not has_moved:
        return paragraph
    return margin + "".join(gap + word for gap, word in zip(new_gaps, words, strict=True)).replace("\n", f"\n{margin}")
