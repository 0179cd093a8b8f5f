"""What two sequences have in common, in order, in near-linear time."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from fidelity.align.scans import common_ends

#: A run of equal items: its start in the seed, its start in the candidate, and its length.
Block = tuple[int, int, int]

# An exact alignment takes a step for each 64 pairs of items: this many pairs take milliseconds.
_EXACT_PAIRS = 16_000_000
_BAND = 2048
_ANCHOR_WIDTHS = (1, 4, 32)


class Hunk(NamedTuple):
    """`seed[start:end]` became `candidate[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int

    def inverse(self) -> Hunk:
        return Hunk(self.new_start, self.new_end, self.start, self.end)


def equal_blocks(seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> list[Block]:
    """The runs of equal items, in order. An item changed in place is preferred to a shift."""
    blocks: list[Block] = []
    pending = [(0, 0, seed, candidate)]
    while pending:
        i, j, old, new = pending.pop()
        head, tail = common_ends(old, new)
        blocks += [(i, j, head), (i + len(old) - tail, j + len(new) - tail, tail)]
        i, j, old, new = i + head, j + head, old[head : len(old) - tail], new[head : len(new) - tail]
        if not old or not new or set(old).isdisjoint(new):
            continue
        found = _aligned(old, new)
        if found is None:
            found = _cuts(old, new)
            for start, end, new_start, new_end in _between(found, len(old), len(new)):
                if start < end and new_start < new_end:
                    pending.append((i + start, j + new_start, old[start:end], new[new_start:new_end]))
        blocks += [(i + start, j + new_start, length) for start, new_start, length in found]
    return _extended(_gathered(sorted([block for block in blocks if block[2]]), seed, candidate), seed, candidate)


def hunks(seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> list[Hunk]:
    """The stretches that differ."""
    head, tail = common_ends(seed, candidate)
    if len(seed) == len(candidate) == head + 1 + tail:
        return [Hunk(head, head + 1, head, head + 1)]
    return list(_between(equal_blocks(seed, candidate), len(seed), len(candidate)))


def counterpart(position: int, differences: Sequence[Hunk]) -> tuple[int, int]:
    """The first and the last position in the candidate that may stand for one in the seed."""
    index = bisect_left(differences, position, key=lambda hunk: hunk.end)
    if index < len(differences) and differences[index].start <= position:
        return differences[index].new_start, differences[index].new_end
    shift = differences[index - 1].new_end - differences[index - 1].end if index else 0
    return position + shift, position + shift


def _between(blocks: Sequence[Block], seed_length: int, candidate_length: int) -> Iterator[Hunk]:
    i = j = 0
    for start, new_start, length in (*blocks, (seed_length, candidate_length, 0)):
        if i < start or j < new_start:
            yield Hunk(i, start, j, new_start)
        i, j = start + length, new_start + length


def _aligned(seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> list[Block] | None:
    """The blocks of a shortest edit script, or None if finding it would take too long."""
    from rapidfuzz.distance import Indel, Levenshtein

    # rapidfuzz compares by hash, which small numbers make exact, and the same in every process.
    numbers: dict[Hashable, int] = {}
    old, new = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (seed, candidate))
    if len(old) * len(new) <= _EXACT_PAIRS or min(len(old), len(new)) <= 256:
        script = Levenshtein.opcodes(old, new)
    elif Levenshtein.distance(old, new, score_cutoff=_BAND, score_hint=64) <= _BAND:
        script = Levenshtein.opcodes(old, new, score_hint=64)
    else:
        return None
    blocks = [(i, j, end - i) for tag, i, end, j, _ in script.as_list() if tag == "equal"]
    # Two substitutions cost as much as a deletion and an insertion, but lose the item between them.
    for i, end, j, new_end in list(_between(blocks, len(old), len(new))):
        if 1 < (end - i) * (new_end - j) <= _EXACT_PAIRS:
            inner = Indel.opcodes(old[i:end], new[j:new_end]).as_list()
            found = [
                (i + start, j + new_start, stop - start) for tag, start, stop, new_start, _ in inner if tag == "equal"
            ]
            if 2 * sum(length for _, _, length in found) >= min(end - i, new_end - j):
                blocks += found
    return blocks


def _cuts(seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> list[Block]:
    """Where to divide sequences that are too long: at anchors, or with too few of those, in the middle."""
    anchors = _anchors(seed, candidate)
    pieces = _between(anchors, len(seed), len(candidate))
    largest = max(((end - start) * (new_end - new_start) for start, end, new_start, new_end in pieces), default=0)
    return anchors if largest < 0.9 * len(seed) * len(candidate) else [(len(seed) // 2, len(candidate) // 2, 0)]


def _anchors(seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> list[Block]:
    """Items that occur once on each side and in the same order; or such phrases, where items repeat."""
    best: list[Block] = []
    for width in _ANCHOR_WIDTHS:
        old, new = _phrases(seed, width), _phrases(candidate, width)
        old_counts, new_counts = Counter(old), Counter(new)
        places = {phrase: j for j, phrase in enumerate(new) if new_counts[phrase] == 1}
        pairs = [(i, places[phrase]) for i, phrase in enumerate(old) if phrase in places and old_counts[phrase] == 1]
        best = max(best, [(i, j, 1) for i, j in _longest_increasing(pairs)], key=len)
        if len(best) * 200 >= min(len(seed), len(candidate)):
            break
    return best


def _phrases(items: Sequence[Hashable], width: int) -> Sequence[Hashable]:
    return items if width == 1 else list(map(hash, zip(*(items[skip:] for skip in range(width)), strict=False)))


def _longest_increasing(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    ends: list[int] = []
    lasts: list[int] = []
    previous = []
    for index, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        previous.append(lasts[length - 1] if length else -1)
        ends[length : length + 1] = [j]
        lasts[length : length + 1] = [index]
    chain = []
    index = lasts[-1] if lasts else -1
    while index >= 0:
        chain.append(pairs[index])
        index = previous[index]
    return chain[::-1]


def _gathered(blocks: list[Block], seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> list[Block]:
    """Join each block to the next where it fits there too, so that a chance "the" splits no deletion."""
    gathered: list[Block] = []
    for i, j, length in reversed(blocks):
        if gathered:
            next_i, next_j, next_length = gathered[-1]
            touches = (i + length == next_i) + (j + length == next_j)
            if touches == 2 or (touches and seed[next_i - length : next_i] == candidate[next_j - length : next_j]):
                gathered[-1] = (next_i - length, next_j - length, next_length + length)
                continue
        gathered.append((i, j, length))
    return gathered[::-1]


def _extended(blocks: list[Block], seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> list[Block]:
    """Let each block run on as far as it can, so that of a doubled item the second is the new one."""
    blocks = [(0, 0, 0), *blocks] if blocks and blocks[0][:2] != (0, 0) else blocks
    for index in range(len(blocks) - 1):
        (i, j, length), (next_i, next_j, next_length) = blocks[index : index + 2]
        if i + length == next_i or j + length == next_j:
            step = 0
            while step < next_length - 1 and seed[i + length + step] == candidate[j + length + step]:
                step += 1
            blocks[index : index + 2] = (i, j, length + step), (next_i + step, next_j + step, next_length - step)
    return blocks if not blocks or blocks[0][2] else blocks[1:]
