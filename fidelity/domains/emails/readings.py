"""Bodies that are read in the light of the other side: an mbox's escapes, and paragraphs that were wrapped anew."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.domains.emails.parts import BODY, Content, is_prose
from fidelity.options import Options
from fidelity.tree import Kind, Node, Side, Value, rewrite

WRAPPING = Kind("wrapping", "remark")

_UNESCAPED = re.compile(r"^From ", re.MULTILINE)
# Lines with the same quote marks and indentation.
_PARAGRAPH = re.compile(r"^(([> \t]*+).++(?:\n\2[^> \t\n].*+)*+)", re.MULTILINE)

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
    """The parts in which paragraphs only break elsewhere, with the seed's breaks and one remark in their place."""
    shared = {content.digest for _, content in seed} & {content.digest for _, content in candidate}
    seed, candidate = (
        [
            (part, text)
            for part, text in side
            if text.digest not in shared and text.kind is BODY and is_prose(part.key, text.meaning)
        ]
        for side in (seed, candidate)
    )
    old, new = (
        {each: None for _, text in side for each in _PARAGRAPH.findall(text.meaning)} for side in (seed, candidate)
    )
    originals = {_words(*each): each[0] for each in old if each not in new}
    wrapped = {each[0]: original for each in new if each not in old and (original := originals.get(_words(*each)))}
    parts = {}
    for part, content in candidate if wrapped else ():
        text = _PARAGRAPH.sub(lambda paragraph: wrapped.get(paragraph[0], paragraph[0]), content.meaning)
        if text != content.meaning:
            note = Value(WRAPPING, "other line breaks", content.start, content.end, "wrapping")
            parts[id(part)] = _reading((part, content), text, note)
    return parts


def _words(paragraph: str, margin: str) -> tuple[str, str]:
    return margin, " ".join(line[len(margin) :] for line in paragraph.split("\n"))
