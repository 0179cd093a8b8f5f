"""Where a hunk's old lines stand in a file."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from fidelity.gate.patches.refusals import LISTED, ambiguous, unmatched
from fidelity.gate.patches.texts import Text, key_of

# Past this many places that differ only in their indent, none is singled out.
_MOST_INDENTED = 200


class Match(NamedTuple):
    start: int
    #: The indent that the file has and the hunk lacks, and the reverse.
    lacking: str = ""
    excess: str = ""


def matches(text: Text, old: Sequence[str], start: int = 0, stop: int | None = None) -> list[Match]:
    """The first few, by the strictest rule that finds any: exact, but for trailing blanks, but for a uniform indent."""
    keys = [key_of(line) for line in old]
    stop = len(text.lines) if stop is None else stop
    for trim in (str, str.rstrip):
        if found := list(islice(text.places(keys, trim, start, stop), LISTED + 1)):
            return [Match(place) for place in found]
    found = list(islice(text.places(keys, str.strip, start, stop), _MOST_INDENTED + 1))
    if len(found) > _MOST_INDENTED:
        return [Match(place) for place in found]
    return [match for place in found if (match := _indented(text, keys, place))]


def only(number: int, text: Text, old: Sequence[str], found: Sequence[Match], where: str = "") -> Match:
    if not found:
        raise unmatched(number, text, old, where)
    if len(found) > 1:
        raise ambiguous(number, text, [match.start for match in found])
    return found[0]


def _indented(text: Text, keys: Sequence[str], start: int) -> Match | None:
    shifts = set()
    for ours, theirs in zip(keys, text.keys[start : start + len(keys)], strict=True):
        ours, theirs = ours.rstrip(), theirs.rstrip()
        if not ours:
            continue
        if theirs.endswith(ours):
            shifts.add((theirs.removesuffix(ours), ""))
        elif ours.endswith(theirs):
            shifts.add(("", ours.removesuffix(theirs)))
        else:
            return None
    return Match(start, *shifts.pop()) if len(shifts) == 1 else None
