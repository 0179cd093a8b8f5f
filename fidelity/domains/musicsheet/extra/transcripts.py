"""The records of two files, compared where music21 finds the same music in both."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.musicsheet import kinds
from fidelity.tree import Group, Node


def settle_transcripts(seed: Node, candidate: Node, left_out: set[str]) -> tuple[Node, Node]:
    """Where the music is the same, any record that differs holds something that music21 passed over."""
    sides = seed, candidate
    transcripts = [[node for node in root.children if node.kind is kinds.TRANSCRIPT] for root in sides]
    contents = [[node for node in root.children if node.kind is not kinds.TRANSCRIPT] for root in sides]
    formats = [{node.name for node in side} for side in transcripts]
    left_out.update(f"what music21 does not read of {name}" for name in formats[0] ^ formats[1])
    voices = [Counter(n.digest for tune in side for n in tune.children if n.kind is kinds.VOICE) for side in contents]
    if voices[0] == voices[1]:
        shared = formats[0] & formats[1]
        old, new = (_records(side, shared) for side in _surplus(*transcripts))
        differing = _surplus(old, new)
        # If no record differs, their order does.
        for side, records in zip(contents, differing if any(differing) else (old, new), strict=True):
            if records:
                side.append(Group(kinds.RECORDS, [each.changed(kind=kinds.RECORD) for each in records], title=""))
    return seed.changed(children=contents[0]), candidate.changed(children=contents[1])


def _records(transcripts: Sequence[Node], formats: set[str | None]) -> list[Node]:
    return [record.moved(each.shift) for each in transcripts if each.name in formats for record in each.children]


def _surplus(seed: Sequence[Node], candidate: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """The nodes of each side that the other lacks. A common beginning and end are settled first."""
    shorter = min(len(seed), len(candidate))
    head = next((i for i in range(shorter) if seed[i].digest != candidate[i].digest), shorter)
    tail = next((i for i in range(shorter - head) if seed[~i].digest != candidate[~i].digest), shorter - head)
    old, new = seed[head : len(seed) - tail], candidate[head : len(candidate) - tail]
    return _lacking(old, new), _lacking(new, old)


def _lacking(nodes: Sequence[Node], others: Sequence[Node]) -> list[Node]:
    left = Counter(node.digest for node in others)
    lacking = []
    for node in nodes:
        left[node.digest] -= 1
        if left[node.digest] < 0:
            lacking.append(node)
    return lacking
