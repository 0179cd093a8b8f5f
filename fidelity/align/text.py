"""Compare texts word by word."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from fidelity.align import severity
from fidelity.align.collector import Findings
from fidelity.align.figures import changes_unit
from fidelity.align.findings import LEAST, Finding, corruption_of
from fidelity.align.marks import match_marks
from fidelity.align.passages import Passage
from fidelity.align.places import Place, joined, path_of
from fidelity.align.scans import common_ends
from fidelity.align.sequence import Hunk, counterpart, hunks
from fidelity.align.subjects import Words
from fidelity.align.typography import is_typographic

# A field of up to this many words is shown whole, as one change.
_SHORT = 12
_LONGEST_WORD = 200
_CONTEXT = 6  # words on each side of a change
_LARGE_SURPLUS = 8


def compare_texts(
    seed_places: Sequence[Place], candidate_places: Sequence[Place], findings: Findings
) -> list[tuple[Place, Place]]:
    """Report the words that differ, and return the pairs of marks that are still to be compared.

    Several places on a side are one passage that was split or joined.
    """
    seed, candidate = Passage(seed_places), Passage(candidate_places)
    differences = _line_hunks(seed, candidate) if seed.verbatim else hunks(seed.words, candidate.words)
    differences = _without_chance_matches(differences, seed, candidate)
    found = [(hunk, _finding(seed, candidate, hunk)) for whole in differences for hunk in _parts(whole)]
    if found and _is_field(seed) and _is_field(candidate):
        whole = _as_one(seed_places[0], candidate_places[0], [finding for _, finding in found])
        if "\n" in (seed_places[0].source or "") or "\n" in (candidate_places[0].source or ""):
            _narrow(whole, seed, candidate, differences)
        findings.add(whole, seed_places[0], Words(seed, candidate, differences))
        reported = [whole] * len(differences)
    else:
        by_end = {(hunk.end, hunk.new_end): finding for hunk, finding in found}
        reported = [by_end[hunk.end, hunk.new_end] for hunk in differences]
        for hunk, finding in found:
            _describe(finding, seed, candidate, hunk, alone=len(found) == 1)
            findings.add(finding, seed.places[seed.holder(hunk.start)], Words(seed, candidate, (hunk,)))
    if len(seed_places) + len(candidate_places) > 2:
        _report_breaks(seed, candidate, differences, findings)
    if any(place.node.children for place in (*seed_places, *candidate_places)):
        return match_marks(seed, candidate, differences, reported, findings)
    return []


def _line_hunks(seed: Passage, candidate: Passage) -> list[Hunk]:
    """Align whole lines first, so that a lost line is not pieced together from its neighbours."""
    old, new = ([0, *[end + 1 for end in side.line_ends]] for side in (seed, candidate))
    found = []
    for lines in hunks(*(side.places[0].node.meaning.split("\n") for side in (seed, candidate))):
        i, j = old[lines.start], new[lines.new_start]
        words = hunks(seed.words[i : old[lines.end]], candidate.words[j : new[lines.new_end]])
        found += [Hunk(i + start, i + end, j + new_start, j + new_end) for start, end, new_start, new_end in words]
    return found


def _without_chance_matches(differences: list[Hunk], seed: Passage, candidate: Passage) -> list[Hunk]:
    """A "the" that two rewritten stretches happen to share was not retained."""
    if len(differences) < 2:
        return differences
    kept = len(seed.words) - sum(hunk.end - hunk.start for hunk in differences)
    if 4 * kept < min(len(seed.words), len(candidate.words)):
        return [Hunk(differences[0].start, differences[-1].end, differences[0].new_start, differences[-1].new_end)]
    merged = differences[:1]
    for hunk in differences[1:]:
        last = merged[-1]
        between = seed.count(last.end, hunk.start)
        if between <= 2 and min(_size(last), _size(hunk)) >= 4 * between and between + _size(last) + _size(hunk) > 2:
            merged[-1] = Hunk(last.start, hunk.end, last.new_start, hunk.new_end)
        else:
            merged.append(hunk)
    return merged


def _size(hunk: Hunk) -> int:
    return max(hunk.end - hunk.start, hunk.new_end - hunk.new_start)


def _parts(hunk: Hunk) -> Iterator[Hunk]:
    """A few words in the place of very many are a deletion and a corruption, not one corruption."""
    start, end, new_start, new_end = hunk
    common = min(end - start, new_end - new_start)
    if common and _size(hunk) - common >= max(_LARGE_SURPLUS, 2 * common):
        yield Hunk(start, start + common, new_start, new_start + common)
        yield Hunk(start + common, end, new_start + common, new_end)
    else:
        yield hunk


def _finding(seed: Passage, candidate: Passage, hunk: Hunk) -> Finding:
    start, end, new_start, new_end = hunk
    before, after = seed.text(start, end), candidate.text(new_start, new_end)
    old, new = seed.count(start, end), candidate.count(new_start, new_end)
    kind = seed.places[0].node.kind
    finding = Finding("corrupted", "", severity.of_words(kind, before, after), before, after)
    is_phrase = len(before) + len(after) <= _LONGEST_WORD
    if (
        finding.severity == "major"
        and is_phrase
        and changes_unit(_with_neighbours(seed, start, end), _with_neighbours(candidate, new_start, new_end))
    ):
        finding.severity = "critical"
    if not seed.verbatim and is_typographic(before, after):
        finding.severity, finding.corruption = "minor", LEAST * seed.unit * old
    elif before.split() != after.split():
        finding.corruption = min(old, new) * seed.unit
        finding.deletion = max(old - new, 0) * seed.unit
        finding.addition = max(new - old, 0) * candidate.unit
    if start == end:
        finding.kind, finding.before = "added", None
    elif new_start == new_end:
        finding.kind, finding.after = "deleted", None
    return finding


def _with_neighbours(passage: Passage, start: int, end: int) -> str:
    return " ".join(passage.words[max(start - 2, 0) : end + 2])


def _is_one_long_word(passage: Passage, start: int, end: int) -> bool:
    return end - start == 1 and len(passage.words[start]) > _LONGEST_WORD


def _is_field(passage: Passage) -> bool:
    node = passage.places[0].node
    short = len(passage.words) <= _SHORT and len(node.meaning) <= _LONGEST_WORD and "\n" not in node.meaning
    return short and len(passage.places) == 1 and not node.kind.flows


def _as_one(seed: Place, candidate: Place, parts: list[Finding]) -> Finding:
    finding = corruption_of(seed, candidate, severity.worst(part.severity for part in parts))
    for part in parts:
        finding.deletion += part.deletion
        finding.corruption += part.corruption
        finding.addition += part.addition
    if not seed.node.meaning.strip():  # an empty text weighs as one word, which is now wrong
        finding.corruption = seed.weight
        finding.addition = max(finding.addition - candidate.node.kind.unit, 0.0)
    elif not candidate.node.meaning.strip():
        finding.deletion, finding.corruption = finding.deletion + finding.corruption, 0.0
    return finding


def _narrow(finding: Finding, seed: Passage, candidate: Passage, differences: list[Hunk]) -> None:
    """A field that is written over several lines is located at the words that differ."""
    first, last = differences[0], differences[-1]
    if first.start < last.end:
        finding.seed = seed.extent(first.start, last.end)
    if first.new_start < last.new_end:
        finding.candidate = candidate.extent(first.new_start, last.new_end)


def _describe(finding: Finding, seed: Passage, candidate: Passage, hunk: Hunk, *, alone: bool) -> None:
    """Give a finding within a text its path, its extents and its context."""
    start, end, new_start, new_end = hunk
    holder = seed.holder(start)
    finding.path = path_of(seed.places[holder])
    # One very long word may run over many lines of the file, so it is located at the characters that differ.
    inset = common_ends(finding.before or "", finding.after or "") if _is_one_long_word(seed, start, end) else (0, 0)
    finding.seed = seed.extent(start, end, inset) if start < end else None
    finding.candidate = candidate.extent(new_start, new_end, inset) if new_start < new_end else None
    if not alone or end - start < len(seed.words) - seed.verbatim:
        finding.path = joined(finding.path, _position(seed, holder, start, end))
    lead, trail = seed.text(max(start - _CONTEXT, 0), start), seed.text(end, min(end + _CONTEXT, len(seed.words)))
    if seed.verbatim:
        changed = finding.before or finding.after or ""
        lead = lead.rpartition("\n")[2]
        trail = "" if changed.endswith("\n") else trail.partition("\n")[0]
        finding.before, finding.after = (
            text and (text.removesuffix("\n") or text) for text in (finding.before, finding.after)
        )
        if all(text is None or (text[:1] == " " and text[1:2].strip()) for text in (finding.before, finding.after)):
            lead += " "
            finding.before, finding.after = (text and text[1:] for text in (finding.before, finding.after))
    else:
        lead, trail = lead and lead + " ", trail and " " + trail
    finding.context = (lead, trail) if lead or trail else None


def _position(seed: Passage, holder: int, start: int, end: int) -> str:
    if seed.verbatim and len(seed.line_ends) > 1:
        unit, first, last = "line", bisect_left(seed.line_ends, start), bisect_left(seed.line_ends, end - 1)
        if start == end and start and seed.words[start - 1] == "\n":
            return f"after line {first}"
    else:
        unit, first, last = "word", start - seed.firsts[holder], end - 1 - seed.firsts[holder]
        if start == end:
            return f"after word {first}" if first else "start"
    return f"{unit} {first + 1}" if last <= first else f"{unit}s {first + 1}-{last + 1}"


def _report_breaks(seed: Passage, candidate: Passage, differences: list[Hunk], findings: Findings) -> None:
    """Report each break between texts that only one side has."""
    new_breaks = dict.fromkeys(range(1, len(candidate.places)))
    for holder in range(1, len(seed.places)):
        first, last = counterpart(seed.firsts[holder], differences)
        index = bisect_left(candidate.firsts, first, 1)
        if index in new_breaks and candidate.firsts[index] <= last:
            del new_breaks[index]
        else:
            place = seed.places[holder]
            finding = Finding(
                "deleted", joined(path_of(place), "break"), "minor", "¶", note="joined to the text before"
            )
            finding.context, finding.seed = _around(seed, holder)
            findings.add(finding, place)
    reverse = [hunk.inverse() for hunk in differences]
    for index in new_breaks:
        place = seed.places[seed.holder(counterpart(candidate.firsts[index], reverse)[0])]
        finding = Finding("added", joined(path_of(place), "break"), "minor", None, "¶", note="split here")
        finding.context, finding.candidate = _around(candidate, index)
        findings.add(finding, place)


def _around(passage: Passage, holder: int) -> tuple[tuple[str, str], tuple[int, int]]:
    word, start = passage.firsts[holder], passage.places[holder].extent[0]
    lead, trail = passage.words[max(word - _CONTEXT, 0) : word], passage.words[word : word + _CONTEXT]
    return (" ".join(lead) + " ", " " + " ".join(trail)), (start, start + 1)
