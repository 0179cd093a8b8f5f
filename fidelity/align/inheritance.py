"""Decide where a changed inherited value is reported: not at all, at its origin, or where it stands."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from fidelity.align.places import Place
from fidelity.tree import NOWHERE, Document, Extent, Inherited

Pair = tuple[Place, Place]
#: Where a finding lies in the seed, and where in the candidate.
Sides = tuple[Extent | None, Extent | None]

_LONGEST_QUOTED = 80
_MOST_SEARCHES = 100


class Unexplained(NamedTuple):
    """A pair to report, at `origins` if it stands for all their heirs."""

    pair: Pair
    origins: tuple[Extent, Extent] | None
    note: str


def explains(sides: Sides, pair: Pair) -> bool:
    """Whether a finding accounts for the difference between two heirs, which can have no heirs of their own."""
    return _explains(sides, (_origin(pair[0]), _origin(pair[1])), pair) and not _as_link(pair)


def _explains(sides: Sides, origins: tuple[Extent, Extent], pair: Pair) -> bool:
    if sides[0] and sides[1]:
        # A change to only one of the origins does not say why the heir went over to the other.
        return _overlap(sides[0], origins[0]) and _overlap(sides[1], origins[1])
    index = 0 if sides[0] else 1
    side, origin = sides[index], origins[index]
    if side is None or not _overlap(side, origin):
        return False
    # Nor does a record that came or went say that the lines below it, which leave a field blank, took it from there.
    is_part = side != origin and side[0] <= origin[0] and origin[1] <= side[1]
    return not (is_part and _is_blank(pair[index]) and origins[1 - index][0] != NOWHERE)


def _is_blank(place: Place) -> bool:
    return isinstance(place.node, Inherited) and not place.node.written and place.node.start == NOWHERE


def unexplained(pairs: Sequence[Pair], reported: Sequence[Sides]) -> Iterator[Unexplained]:
    """The differing heirs that no reported change to their origin accounts for."""
    heirs: dict[tuple[Extent, Extent], list[Pair]] = {}
    for seed, candidate in pairs:
        heirs.setdefault((_origin(seed), _origin(candidate)), []).append((seed, candidate))
    in_seed, in_candidate = _Index(reported, 0), _Index(reported, 1)
    # An origin may be an heir itself: a name that follows from a setting, and that later lines take over.
    links = {own for pair in pairs if (own := _as_link(pair))}
    searches = 0
    for origins, same in heirs.items():
        nearby = chain(in_seed.overlapping(origins[0]), in_candidate.overlapping(origins[1]))
        if origins in links or any(_explains(sides, origins, same[0]) for sides in nearby):
            continue
        documents = same[0][0].document, same[0][1].document
        old_text, new_text = (each._text(*origin) or "" for each, origin in zip(documents, origins, strict=True))
        note = _note(old_text, new_text)
        searches += 1
        if searches <= _MOST_SEARCHES and old_text != new_text and _both_stand(documents, old_text, new_text):
            yield from (Unexplained(pair, None, note) for pair in same)
        else:
            note += f"; {len(same) - 1:,} more like it" if len(same) > 1 else ""
            yield Unexplained(min(same, key=lambda pair: pair[0].order), origins, note)


def _note(old_text: str, new_text: str) -> str:
    if not old_text or not new_text or max(len(old_text), len(new_text)) > _LONGEST_QUOTED:
        return "is not written out"
    now = "which now comes to something else" if old_text == new_text else f"now {new_text.strip()!r}"
    return f"follows from {old_text.strip()!r}, {now}"


def _origin(place: Place) -> Extent:
    assert isinstance(place.node, Inherited)
    start, end = place.node.origin
    shift = 0 if start == NOWHERE else place.shift + place.node.shift
    return start + shift, end + shift


def _as_link(pair: Pair) -> tuple[Extent, Extent] | None:
    """Where the two are written, if that is after their origin, so that no chain of heirs runs in a circle."""
    seed, candidate = pair
    if NOWHERE in (seed.node.start, candidate.node.start) or seed.extent[0] <= _origin(seed)[0]:
        return None
    return seed.extent, candidate.extent


def _both_stand(documents: tuple[Document, Document], *texts: str) -> bool:
    """Whether neither origin was edited, so that it is the heir that went from one to the other."""
    old, new = (
        [sum(file.source.text.count(text) for file in document._files if file.has_lines) for text in texts]
        for document in documents
    )
    return all(texts) and old == new


def _overlap(first: Extent, second: Extent) -> bool:
    return first[0] < second[1] and second[0] < first[1]


class _Index:
    """The findings, by their extents on one side."""

    def __init__(self, reported: Sequence[Sides], side: int) -> None:
        self._entries = sorted(
            ((extent, each) for each in reported if (extent := each[side])), key=lambda entry: entry[0]
        )
        self._reach = list(accumulate((extent[1] for extent, _ in self._entries), max))

    def overlapping(self, extent: Extent) -> Iterator[Sides]:
        index = bisect_left(self._entries, extent[1], key=lambda entry: entry[0][0]) - 1
        while index >= 0 and self._reach[index] > extent[0]:
            if _overlap(self._entries[index][0], extent):
                yield self._entries[index][1]
            index -= 1
