"""Two scores in common terms, where their formats say things differently."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.building import titled
from fidelity.domains.musicsheet.extra.transcripts import settle_transcripts
from fidelity.domains.musicsheet.model import PADDING
from fidelity.domains.musicsheet.spelling import height
from fidelity.options import Options
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Side, rewrite

_TRANSCRIBED = frozenset({"humdrum", "mei", "midi"})
# As Finale and music21 write between the parts and the bars.
_DIVIDER = compiled(r"=+(?: (?:Part|Measure) \S+ =+)?")
_PITCH = compiled(r"([A-G])([#b]*)(-?[0-9]+)")


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    left_out: set[str] = set()
    old, new = (_with_titles(side.root) for side in (seed, candidate))
    if not _TRANSCRIBED.isdisjoint(seed.formats | candidate.formats):
        old, new = settle_transcripts(old, new, left_out)
    if seed.formats == candidate.formats == {"lilypond"}:
        old, new = _as_written(old), _as_written(new)
    if _notations(seed) != _notations(candidate):
        old, new = (_without_presentation(root, left_out) for root in (old, new))
        if "midi" in seed.formats ^ candidate.formats:
            old, new = rewrite(old, _as_heard), rewrite(new, _as_heard)
            left_out.add("spelling of pitches")
    return old, new, sorted(left_out)


def _as_written(node: Node) -> Node:
    """LilyPond's bar lines follow from the durations, so one wrong duration would move them all."""
    if node.kind is kinds.VOICE and any(child.kind is kinds.NOTE for child in node.children):
        return node.changed(children=[child for child in node.children if not _follows_from_metre(child)])
    if node.kind is kinds.TUNE or any(child.kind is kinds.TUNE for child in node.children):
        return node.changed(children=[_as_written(child) for child in node.children])
    return node


def _follows_from_metre(node: Node) -> bool:
    return node.children[0] is PADDING.node if node.kind is kinds.NOTE else node.kind is kinds.BAR_LINE


def _as_heard(node: Node) -> Node:
    """MIDI cannot tell F# from Gb."""
    if node.kind is kinds.PITCH and (match := _PITCH.fullmatch(node.meaning)):
        alter = match[2].count("#") - match[2].count("b")
        return node.changed(meaning=str(height(match[1], alter, int(match[3]))))
    return node


def _notations(side: Side) -> set[str]:
    return {"musicxml" if name == "mxl" else name for name in side.formats}


def _with_titles(root: Node) -> Node:
    """Tunes from several files need their titles in paths as much as those of one book."""
    untitled = any(node.kind is kinds.TUNE and node.title == "" for node in root.children)
    return root.changed(children=titled(root.children)) if untitled and len(root.children) > 1 else root


def _without_presentation(root: Node, left_out: set[str]) -> Node:
    def content(node: Node) -> Node | None:
        if node.kind in kinds.PRESENTATION:
            left_out.add(node.kind.name)
            return None
        if node.kind is kinds.COMMENT and _DIVIDER.fullmatch(node.meaning):
            left_out.add("dividers in comments")
            return None
        if node.kind in (kinds.WRITTEN_AS, kinds.TIMING, kinds.BAR_SIGN):
            return None
        return _said_once(node, left_out) if node.kind is kinds.TUNE else node

    return rewrite(root, content)


def _said_once(tune: Node, left_out: set[str]) -> Node:
    """MusicXML repeats a title as that of the movement, and again as a credit on the page."""
    said = {node.meaning for node in tune.children if node.kind in (kinds.FIELD, kinds.PART_NAME)}
    seen: Counter[int] = Counter()
    children = []
    for node in tune.children:
        seen[node.digest] += 1
        if (node.kind is kinds.CREDIT and node.meaning in said) or (node.name == "title" and seen[node.digest] > 1):
            left_out.add("repeated title or credit")
        else:
            children.append(node)
    return tune.changed(children=children)
