"""Why a hunk does not fit, in words from which a model can mend it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from fidelity.errors import PatchError
from fidelity.gate.patches.texts import Text, key_of
from fidelity.render.wording import printable
from fidelity.syntax.stretches import clipped

#: How many places a refusal lists.
LISTED = 10
_WIDTH = 200
_AROUND = 3
_MOST_VOTES = 200_000


def quoted(text: str, start: int = 0) -> str:
    return f'"{_clipped(text, start)}"'


def _clipped(text: str, start: int = 0) -> str:
    start = start if len(text) > _WIDTH else 0
    return "…" * (start > 0) + printable(clipped(text[start:], _WIDTH))


def hunk_of(number: int, text: Text) -> str:
    return f"Hunk {number} ({printable(text.name)})" if text.name else f"Hunk {number}"


def ambiguous(number: int, text: Text, places: Sequence[int], what: str = "matches") -> PatchError:
    """The places are indexes of lines."""
    count = f"more than {LISTED}" if len(places) > LISTED else len(places)
    head = f"{hunk_of(number, text)} {what} in {count} places. Add nearby lines until it fits only one of them:"
    lines = [head]
    for place in places[:LISTED]:
        lines += [f"at {_line_name(text, place)}:", *_listing(text, place - 1, place + 2)]
    return PatchError("\n".join(lines))


def unmatched(number: int, text: Text, old: Sequence[str], where: str = "") -> PatchError:
    head = f"{hunk_of(number, text)} has no match{where}."
    if not text.lines:
        return PatchError(f"{head} The file is empty.")
    wanted = [key_of(line) for line in old]
    start = _nearest(text, wanted)
    found = text.keys[start : start + len(wanted)]
    differing = [index for index, (ours, theirs) in enumerate(zip(wanted, found, strict=False)) if ours != theirs]
    # A difference in words says more than one in white space.
    first = min(differing, key=lambda index: wanted[index].strip() == found[index].strip(), default=None)
    at = start + (len(found) - 1 if first is None else first)
    lines = [f"{head} The nearest lines are:", *_listing(text, max(start, at - 2 * _AROUND) - 1, at + _AROUND + 1)]
    if first is not None:
        pairs = enumerate(zip_longest(wanted[first], found[first]))
        skip = max(0, next(column for column, (ours, theirs) in pairs if ours != theirs) - _WIDTH // 4)
        ours, theirs = quoted(wanted[first], skip), quoted(found[first], skip)
        lines.append(f"The hunk has {ours} where {_line_name(text, at)} has {theirs}.")
    elif len(found) < len(wanted):
        lines.append(f"The file ends there, but the hunk goes on with {quoted(wanted[len(found)])}.")
    return PatchError("\n".join([*lines, "Copy the lines whole, exactly as the file has them."]))


def _line_name(text: Text, index: int) -> str:
    return f"line {text.numbers[index]}" if text.numbers[index] else "a line that an earlier hunk wrote"


def _listing(text: Text, start: int, stop: int) -> list[str]:
    indexes = range(max(start, 0), min(stop, len(text.lines)))
    return [f"{text.numbers[index] or 'new':>6} | {_clipped(text.keys[index])}".rstrip() for index in indexes]


def _nearest(text: Text, wanted: Sequence[str]) -> int:
    """Where most lines agree; else where the longest line has its closest likeness."""
    offsets: dict[str, list[int]] = {}
    for offset, line in enumerate(wanted):
        if line.strip():
            offsets.setdefault(line.strip(), []).append(offset)
    bare = [line.strip() for line in text.keys]
    frequency = Counter(bare)
    most = max(1, _MOST_VOTES // len(bare))
    votes: dict[int, float] = {}
    for index, line in enumerate(bare):
        for offset in offsets.get(line, ())[:most]:
            votes[index - offset] = votes.get(index - offset, 0) + 1 + 1 / frequency[line]
    if votes:
        return max(0, max(votes, key=votes.__getitem__))
    offset = max(range(len(wanted)), key=lambda offset: len(wanted[offset].strip()))
    return max(0, _likest(wanted[offset].strip(), bare) - offset)


def _likest(wanted: str, lines: Sequence[str]) -> int:
    from rapidfuzz.distance import LCSseq

    if (holder := next((index for index, line in enumerate(lines) if wanted in line), None)) is not None:
        return holder
    wanted = wanted[:_WIDTH]

    def likeness(index: int) -> float:
        # A long line has many letters in common with anything, but the hunk may quote only a part of one.
        line = lines[index][: 10 * _WIDTH]
        return LCSseq.similarity(wanted, line) / (len(wanted) + len(line) / 8 + 1)

    return max(range(len(lines)), key=likeness)
