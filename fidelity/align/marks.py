"""Match what is laid over two texts (links, styles, footnote marks) through the words under it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.align import severity
from fidelity.align.collector import Findings
from fidelity.align.findings import Finding
from fidelity.align.passages import Passage
from fidelity.align.places import Place, path_of
from fidelity.align.sequence import Hunk, counterpart
from fidelity.align.severity import Severity
from fidelity.tree import Text, Value

_NEARBY = 32


class _Mark(NamedTuple):
    start: int
    end: int
    place: Place


def match_marks(
    seed: Passage, candidate: Passage, differences: Sequence[Hunk], reported: Sequence[Finding], findings: Findings
) -> list[tuple[Place, Place]]:
    """Report the marks that are gone, new or elsewhere, and return the pairs.

    `reported` holds the finding for each of the `differences` between the words.
    """
    old, new = _marks(seed), _marks(candidate)
    edits = [
        Hunk(seed.ink[start], seed.ink[end], candidate.ink[new_start], candidate.ink[new_end])
        for start, end, new_start, new_end in differences
    ]
    free = dict(enumerate(new))
    pairs = []
    lost = []
    nearby = _in_place(old, new, edits)
    partners: dict[int, _Mark] = {}
    # Where a mark is lost or new, the unchanged choose first. Otherwise their order says which is which.
    for exact in (True, False) if len(old) != len(new) else (False,):
        for i, mark in enumerate(old):
            digest = mark.place.node.digest
            choices = (j for j in nearby[i] if j in free and (not exact or new[j].place.node.digest == digest))
            if i not in partners and (choice := next(choices, None)) is not None:
                partners[i] = free.pop(choice)
    for i, mark in enumerate(old):
        if (partner := partners.get(i)) is None:
            lost.append(mark)
            continue
        edit = _edit_under(mark, edits)
        kinds = mark.place.node.kind, partner.place.node.kind
        reworded = seed.letters[mark.start : mark.end] != candidate.letters[partner.start : partner.end]
        reworded |= mark.place.node.digest != partner.place.node.digest  # perhaps in its spaces alone
        echoes = reworded and _repeats_its_words(mark, seed) and _repeats_its_words(partner, candidate)
        if edit is not None and echoes and kinds[0] is kinds[1]:
            _fold(mark, reported[edit], "corruption")
        else:
            pairs.append((mark.place, partner.place))

    waiting: dict[int, list[int]] = {}
    for j in reversed(free):
        waiting.setdefault(new[j].place.node.digest, []).append(j)
    for mark in lost:
        if same := waiting.get(mark.place.node.digest):
            _report_shift(mark, free.pop(same.pop()), seed, candidate, findings)
        elif (edit := _going_with(mark, seed, edits)) is not None:
            _fold(mark, reported[edit], "deletion")
        else:
            findings.deleted([mark.place])
    reverse = [edit.inverse() for edit in edits]
    for mark in free.values():
        if (edit := _going_with(mark, candidate, reverse)) is not None:
            _fold(mark, reported[edit], "addition")
        else:
            findings.added([mark.place])
    return pairs


def _marks(passage: Passage) -> list[_Mark]:
    marks = []
    for first, place in zip(passage.firsts, passage.places, strict=False):
        assert isinstance(place.node, Text)
        base = passage.ink[first]
        marks += [_Mark(base + start, base + end, place.child(i)) for i, (start, end) in enumerate(place.node.extents)]
    return marks


def _in_place(old: list[_Mark], new: list[_Mark], edits: list[Hunk]) -> list[list[int]]:
    """For each of the seed's marks, the candidate's marks of its family over the same words."""
    starts = [mark.start for mark in new]
    found = []
    taken: dict[tuple[int, int], int] = {}
    for mark in old:
        reach = counterpart(mark.start, edits)
        first, last = counterpart(mark.end, edits)
        low, high = bisect_left(starts, reach[0]), bisect_right(starts, reach[1])
        # Of very many marks in one place, look only at those about as far along.
        taken[reach] = rank = taken.get(reach, -1) + 1
        nearby = range(max(low, low + rank - _NEARBY), min(high, low + rank + _NEARBY))
        family = mark.place.node.kind.family
        found.append([j for j in nearby if first <= new[j].end <= last and new[j].place.node.kind.family == family])
    return found


def _repeats_its_words(mark: _Mark, passage: Passage) -> bool:
    """Whether the mark's value is just the words under it, as with inline code or a bare address."""
    node = mark.place.node
    return isinstance(node, Value) and "".join(node.shown.split()) == passage.letters[mark.start : mark.end] != ""


def _edit_under(mark: _Mark, edits: list[Hunk]) -> int | None:
    """The index of the first edit that touches the mark's words."""
    index = bisect_left(edits, mark.start, key=lambda edit: edit.end)
    if index + 1 < len(edits) and edits[index].end == mark.start and edits[index + 1].start < mark.end:
        index += 1
    return index if index < len(edits) and edits[index].start <= mark.end else None


def _going_with(mark: _Mark, passage: Passage, edits: list[Hunk]) -> int | None:
    """The index of the edit that took the mark's words, if the mark is nothing without them."""
    index = _edit_under(mark, edits)
    if index is None or not edits[index].start <= mark.start < mark.end <= edits[index].end:
        return None
    only_a_style = mark.place.node.kind.importance == "remark" and edits[index].new_start == edits[index].new_end
    return index if only_a_style or _repeats_its_words(mark, passage) else None


def _fold(mark: _Mark, finding: Finding, share: str) -> None:
    """Let the finding for some words stand for their mark too."""
    finding.severity = severity.worst([finding.severity, severity.of_kind(mark.place.node.kind)])
    setattr(finding, share, getattr(finding, share) + mark.place.weight)


def _report_shift(old: _Mark, new: _Mark, seed: Passage, candidate: Passage, findings: Findings) -> None:
    if old.start == old.end:
        findings.moved([(old.place, new.place)])
        return
    how_bad: Severity = "minor" if old.place.node.kind.importance == "remark" else "major"
    finding = Finding("moved", path_of(old.place), how_bad, corruption=old.place.weight / 2)
    finding.before, finding.seed = _covered(old, seed)
    finding.after, finding.candidate = _covered(new, candidate)
    finding.note = "over other words"
    findings.add(finding, old.place)


def _covered(mark: _Mark, passage: Passage) -> tuple[str, tuple[int, int]]:
    start, end = bisect_right(passage.ink, mark.start) - 1, bisect_left(passage.ink, mark.end)
    if start >= end:
        return "", mark.place.extent
    return passage.text(start, end), passage.extent(start, end)
