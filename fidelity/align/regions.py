"""Compare as plain text a stretch that damage made the two sides parse differently."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from fidelity.align import severity
from fidelity.align.collector import Findings
from fidelity.align.findings import Finding, corruption_of
from fidelity.align.leftovers import Leftovers
from fidelity.align.places import Place, path_of
from fidelity.align.sequence import equal_blocks, hunks
from fidelity.tree import RAW, Extent, Group, Node, Verbatim

_TOKEN = re.compile(r"\w+(?:[.,]\d+)*|-+|=+|`+|[^\w\s]")
_CONTEXT = 30  # characters on each side of a change
_SWALLOWED = 3  # the weight that a broken node may gain without having taken in another
_DWARFING = 200  # a stretch is not sought in one that is this many times as long
# With no broken node to show the damage, a stretch must be this long, and this much the same.
_LONG = 8
_NEARLY_THE_SAME = 0.8


class _Stretch:
    """The tokens of some siblings as their file has them, each with its share of its node's weight."""

    def __init__(self, places: Sequence[Place]) -> None:
        self.places = places
        self.tokens: list[str] = []
        self.extents: list[Extent] = []
        self.owners: list[int] = []
        self.weights: list[float] = []
        for owner, place in enumerate(places):
            start = place.extent[0]
            if owner and places[owner - 1].index + 1 == place.index:
                # The separators between records belong to none of them, but raw text has them.
                end = places[owner - 1].extent[1]
                between = place.document._text(end, start) or ""
                if not any(map(str.isalnum, between)):
                    self._add(between, end, owner, 0.0)
            self._add(place.source or "", start, owner, place.weight)

    def _add(self, text: str, start: int, owner: int, weight: float) -> None:
        found = list(_TOKEN.finditer(text))
        self.tokens += [token[0] for token in found]
        self.extents += [(start + token.start(), start + token.end()) for token in found]
        self.owners += [owner] * len(found)
        self.weights += [weight / max(len(found), 1)] * len(found)

    def involved(self, matched: Sequence[int], others: int) -> list[Place]:
        """The places that a fair part of the matched tokens lie in, or that hold a fair part of the other side."""
        own, hits = [0] * len(self.places), [0] * len(self.places)
        for owner in self.owners:
            own[owner] += 1
        for token in matched:
            hits[self.owners[token]] += 1
        return [
            place
            for place, size, hit in zip(self.places, own, hits, strict=True)
            if hit and 2 * hit >= min(size, others)
        ]

    def extent(self, start: int, end: int) -> Extent:
        return self.extents[start][0], max(self.extents[end - 1][1], self.extents[start][1])

    def text(self, start: int, end: int) -> str:
        return self.places[0].document._text(*self.extent(start, end)) or ""


def has_swallowed(node: Node, partner: Node, broken: Collection[int]) -> bool:
    """Whether a broken node is so much larger than its partner that it must hold what came after."""
    return node.digest in broken and node.weight > partner.weight + _SWALLOWED


def compare_as_text(gap: Leftovers, findings: Findings, broken: Collection[int]) -> None:
    """Report such a stretch in the gap, and take its nodes out.

    `broken` holds the digests of the nodes that have a syntax error on one side only.
    """
    if not gap.seed or not gap.candidate or all(place.node.kind is RAW for place in (*gap.seed, *gap.candidate)):
        return
    if not broken and not _is_recast(gap):
        return
    damaged = any(place.node.digest in broken for place in (*gap.seed, *gap.candidate))
    seeds, candidates = ([place for place in side if place.has_source] for side in (gap.seed, gap.candidate))
    if not seeds or not candidates:
        return
    seeds, candidates = _leading(seeds, candidates), _leading(candidates, seeds)
    smaller, larger = sorted((_length(seeds), _length(candidates)))
    if larger > _DWARFING * (smaller + _DWARFING):
        return
    seed, candidate = _Stretch(seeds), _Stretch(candidates)
    blocks = [
        block for block in equal_blocks(seed.tokens, candidate.tokens) if block[2] > 1 or len(candidate.tokens) < 4
    ]
    matched = [[block[side] + step for block in blocks for step in range(block[2])] for side in (0, 1)]
    shorter, longer = sorted((len(seed.tokens), len(candidate.tokens)))
    if not damaged and len(matched[0]) < max(_LONG, _NEARLY_THE_SAME * shorter, longer / 2):
        return
    seeds, candidates = (
        seed.involved(matched[0], len(candidate.tokens)),
        candidate.involved(matched[1], len(seed.tokens)),
    )
    if seeds and candidates:
        _report(_Stretch(seeds), _Stretch(candidates), findings)
        gap.drop({*seeds, *candidates})


def _is_recast(gap: Leftovers) -> bool:
    """Whether the bulk of one side is of a sort that the other hardly has, as a list that was run into a paragraph.

    Content that was turned into a comment is lost, however like its text is.
    """
    old, new = (max((place.node for place in side), key=lambda node: node.weight) for side in (gap.seed, gap.candidate))
    if "remark" in (old.kind.importance, new.kind.importance):
        return False
    return any(
        node.weight > 3 * sum(place.node.weight for place in others if place.node.kind.family == node.kind.family)
        for node, others in ((old, gap.candidate), (new, gap.seed))
    )


def _length(places: list[Place]) -> int:
    return sum(end - start for start, end in (place.extent for place in places))


def _leading(places: list[Place], others: list[Place]) -> list[Place]:
    """As many of the places as could be the others, so that half a record is not sought in a whole lost tail."""
    room = 3 * _length(others)
    for count, place in enumerate(places, 1):
        room -= place.extent[1] - place.extent[0]
        if room < 0:
            return places[:count]
    return places


def _report(seed: _Stretch, candidate: _Stretch, findings: Findings) -> None:
    differences = hunks(seed.tokens, candidate.tokens)
    if not differences:
        finding = corruption_of(seed.places[0], candidate.places[0], "major")
        finding.note = "the same words are no longer read the same way"
        findings.add(finding, seed.places[0])
    else:
        _report_spacing(seed, candidate, findings)
    for start, end, new_start, new_end in differences:
        place = seed.places[seed.owners[min(start, len(seed.tokens) - 1)]]
        finding = Finding("corrupted", "", "major", note="compared as text")
        old, new = end - start, new_end - new_start
        if old:
            finding.before, finding.seed = seed.text(start, end), seed.extent(start, end)
            # A short hunk may have slid across the end of the value that it is about.
            place = _innermost(place, seed.extent(start, start + 1) if old <= _LONG else finding.seed)
        if new:
            finding.after, finding.candidate = candidate.text(new_start, new_end), candidate.extent(new_start, new_end)
        if not (old and new):
            finding.kind = "deleted" if old else "added"
        common = min(old, new)
        finding.corruption = sum(seed.weights[start : start + common])
        finding.deletion = sum(seed.weights[start + common : end])
        finding.addition = sum(candidate.weights[new_start + common : new_end])
        finding.path = path_of(place)
        finding.severity = severity.of_words(RAW, finding.before or "", finding.after or "")
        if old and not isinstance(place.node, Group) and place.node.kind.importance == "essential":
            finding.severity = "critical"
        side, (first_offset, last_offset) = (
            (seed, finding.seed) if finding.seed else (candidate, finding.candidate or (0, 0))
        )
        finding.context = _context(side.places[0], first_offset, last_offset)
        findings.add(finding, place)


def _report_spacing(seed: _Stretch, candidate: _Stretch, findings: Findings) -> None:
    """Tokens leave out white space, which counts in the seed's verbatim text."""
    for i, j, length in equal_blocks(seed.tokens, candidate.tokens):
        for step in range(length - 1):
            before, after = seed.text(i + step, i + step + 2), candidate.text(j + step, j + step + 2)
            if before != after and seed.owners[i + step] == seed.owners[i + step + 1]:
                extent = seed.extent(i + step, i + step + 2)
                place = _innermost(seed.places[seed.owners[i + step]], extent)
                if isinstance(place.node, Verbatim):
                    finding = Finding("corrupted", path_of(place), severity.of_kind(place.node.kind), before, after)
                    finding.seed, finding.candidate = extent, candidate.extent(j + step, j + step + 2)
                    finding.note = "the first place where the white space differs"
                    findings.add(finding, place)
                    return


def _innermost(place: Place, extent: Extent) -> Place:
    while isinstance(place.node, Group) and len(place.node.children) < 100:
        children = (place.child(index) for index, child in enumerate(place.node.children) if child.start >= 0)
        inner = next(
            (child for child in children if child.extent[0] <= extent[0] and extent[1] <= child.extent[1]), None
        )
        if inner is None:
            break
        place = inner
    return place


def _context(place: Place, start: int, end: int) -> tuple[str, str]:
    document = place.document
    lead = document._text(max(start - _CONTEXT, document._file_at(start).base), start) or ""
    return lead.rpartition("\n")[2], (document._text(end, end + _CONTEXT) or "").partition("\n")[0]
