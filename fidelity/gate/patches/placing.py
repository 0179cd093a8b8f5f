"""Placing the hunks of a diff or an envelope, all against the file as it was."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

from fidelity.errors import PatchError
from fidelity.gate.patches.edits import Edit, Hunk
from fidelity.gate.patches.matching import Match, matches, only
from fidelity.gate.patches.refusals import LISTED, ambiguous, hunk_of, unmatched
from fidelity.gate.patches.splicing import splice
from fidelity.gate.patches.texts import Text, key_of

_FIRST_WORD = re.compile(r"\s*+(?:\w++|\S)")
# Finding the sections takes about as long as this many searches.
_SECTION_COST = 500


def apply_hunks(text: Text, edit: Edit) -> None:
    places = _in_turn(text, edit.hunks) if edit.in_envelope else _anywhere(text, edit.hunks)
    placed = [
        (_changed(hunk, match), hunk, match)
        for hunk, match in zip(edit.hunks, list(places), strict=True)
        if any(line.sign != " " for line in hunk.lines)
    ]
    placed.sort(key=lambda each: each[0])
    for (first, hunk, match), (second, later, later_match) in pairwise(placed):
        if first[0] == second[0] or first[1] > later_match.start or match.start + len(hunk.side("-")) > second[0]:
            raise PatchError(
                f"{hunk_of(later.number, text)} overlaps hunk {hunk.number} at line {second[0] + 1}. Join the two."
            )
    for _, hunk, match in reversed(placed):
        splice(text, hunk, match)


def _changed(hunk: Hunk, match: Match) -> tuple[int, int]:
    """The range of lines from the hunk's first change to its last."""
    signs = "".join(line.sign for line in hunk.lines)
    before, after = len(signs) - len(signs.lstrip()), len(signs) - len(signs.rstrip())
    return match.start + before, match.start + len(hunk.side("-")) - after


def _anywhere(text: Text, hunks: Sequence[Hunk]) -> Iterator[Match]:
    stated = _stated_places(text, hunks)
    last = hunks[-1]
    if stated and last.stops_short and last.counts and stated[-1] + last.counts[0] <= len(text.lines):
        raise _short(last)
    if stated:
        yield from map(Match, stated)
        return
    for hunk in hunks:
        if old := hunk.side("-"):
            match = _at_end(text, hunk) if hunk.at_end else only(hunk.number, text, old, matches(text, old))
            # Lines would go, and those that were to take their place may be lost.
            if hunk.stops_short and hunk.lines[-1].sign == "-" and match.start + len(old) < len(text.lines):
                raise _short(hunk)
            yield match
        elif text.lines:
            raise PatchError(f"{hunk_of(hunk.number, text)} could go in many places. Add the lines around it.")
        else:
            yield Match(0)


def _short(hunk: Hunk) -> PatchError:
    return PatchError(
        f"The patch is cut off: hunk {hunk.number} has fewer lines than its @@ line counts. Send all of it again;"
        ' if it is whole, correct the counts or write "@@ ... @@".'
    )


def _stated_places(text: Text, hunks: Sequence[Hunk]) -> list[int] | None:
    """The places by number, if all the numbers are right. One that is wrong shows that the others may hit by chance."""
    places = []
    grown = 0
    for hunk in hunks:
        if hunk.starts is None or not text.is_numbered_plainly:
            return None
        old, new = [key_of(line) for line in hunk.side("-")], hunk.side("+")
        # An empty side is numbered by the line before it.
        start = hunk.starts[0] - bool(old)
        new_start = hunk.starts[1] - bool(new or (hunk.stops_short and hunk.counts and hunk.counts[1]))
        stop = start + len(old)
        if not 0 <= start <= stop <= len(text.lines) or text.keys[start:stop] != old:
            return None
        if new_start not in (start + grown, start) or (hunk.at_end and stop < len(text.lines)):
            return None
        if not (old or hunk.is_counted_right() or hunk.stops_short):
            return None
        places.append(start)
        grown += len(new) - len(old)
    return places


def _at_end(text: Text, hunk: Hunk) -> Match:
    old = hunk.side("-")
    found = matches(text, old, max(0, len(text.lines) - len(old)))
    return only(hunk.number, text, old, found, " at the end of the file")


def _in_turn(text: Text, hunks: Sequence[Hunk]) -> Iterator[Match]:
    """Each chunk is looked for after its anchors, or else after the chunk before it."""
    cursor = 0
    sections = []
    if any(hunk.anchors for hunk in hunks):
        text.count_scan(_SECTION_COST * len(text.lines))
        sections = _section_ends(text.keys)
    for index, hunk in enumerate(hunks):
        old = hunk.side("-")
        if not old:
            # An anchor, a later chunk, or a chunk of context just above suggests another place than the end.
            is_led = index and all(line.sign == " " for line in hunks[index - 1].lines)
            if text.lines and not hunk.at_end and (hunk.anchors or is_led or hunk is not hunks[-1]):
                raise PatchError(
                    f"{hunk_of(hunk.number, text)} only adds lines, which would put them at the end of the file."
                    " Add the lines around it."
                )
            yield Match(len(text.lines))
            continue
        if hunk.at_end:
            match = _at_end(text, hunk)
        elif hunk.anchors:
            start, stop = _section(text, hunk, cursor, sections)
            found = matches(text, old, max(start, cursor), stop) or matches(text, old, start, stop)
            match = only(hunk.number, text, old, found or matches(text, old, start), " below its @@ line")
        else:
            match = only(hunk.number, text, old, matches(text, old, cursor) or matches(text, old))
        cursor = _changed(hunk, match)[1]
        yield match


def _section(text: Text, hunk: Hunk, cursor: int, ends: Sequence[int]) -> tuple[int, int]:
    """The lines that the innermost anchor heads."""
    start, stop = 0, len(text.lines)
    for anchor in hunk.anchors:
        ranges = (max(start, cursor), stop), (start, stop), (start, len(text.lines))
        for find, (first, last) in product((_lines_like, _lines_starting), ranges):
            if found := list(islice(find(text, key_of(anchor), first, last), LISTED + 1)):
                break
        else:
            raise unmatched(hunk.number, text, [anchor], " for its @@ line")
        if len(found) > 1:
            if len(whole := matches(text, hunk.side("-"), found[0])) == 1:
                return whole[0].start, whole[0].start + 1
            raise ambiguous(hunk.number, text, found, "has an @@ line that matches")
        start, stop = found[0], ends[found[0]]
    return start, stop


def _lines_like(text: Text, anchor: str, start: int, stop: int) -> Iterator[int]:
    return text.places([anchor], str.strip, start, stop)


def _lines_starting(text: Text, anchor: str, start: int, stop: int) -> Iterator[int]:
    """`class A` for `class A(Base):`, and not for `class Abacus:`."""
    text.count_scan(_SECTION_COST // 5 * (stop - start))
    heads = re.compile(rf"\s*+{re.escape(anchor)}\s*+[(:{{<]").match
    return (index for index in range(start, stop) if heads(text.keys[index]))


def _section_ends(lines: Sequence[str]) -> list[int]:
    """For each line, where its indented block ends; if it has none, the next line with the same first word."""
    ends = [len(lines)] * len(lines)
    shallower: list[tuple[int, int]] = []
    next_with: dict[str, int] = {}
    for index in reversed(range(len(lines))):
        if not (word := _FIRST_WORD.match(lines[index])):
            continue
        indent = len(word[0]) - len(word[0].lstrip())
        has_block = bool(shallower) and shallower[-1][0] > indent
        while shallower and shallower[-1][0] > indent:
            shallower.pop()
        if not has_block:
            ends[index] = next_with.get(word[0], len(lines))
        elif shallower:
            ends[index] = shallower[-1][1]
        shallower.append((indent, index))
        next_with[word[0]] = index
    return ends
