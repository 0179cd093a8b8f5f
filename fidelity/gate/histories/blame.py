"""Words that remember the step which wrote or removed them, as lines do in `git blame`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from fidelity.align.sequence import equal_blocks, hunks
from fidelity.report import Change

Words = tuple[str, ...]

# Quotes, brackets and separators come and go with the layout.
_WORD = re.compile(r"""\w+|[^\s"',;:|()\[\]{}]""")


class Line(NamedTuple):
    words: Words
    #: For each word the number of its step, or 0 while that is not known.
    steps: list[int]


def lost_and_gained(change: Change) -> tuple[list[Line], list[Line]]:
    """The words that a change takes from the seed, and those that it puts there. A move has only the first."""
    before, after = _lines(change.before), _lines(None if change.kind == "moved" else change.after)
    if before and after:
        # A short field is quoted whole, with the words that stayed.
        old, new = (tuple(chain.from_iterable(side)) for side in (before, after))
        differences = hunks(old, new)
        if sum(hunk.end - hunk.start for hunk in differences) < len(old):
            before = [old[hunk.start : hunk.end] for hunk in differences]
            after = [new[hunk.new_start : hunk.new_end] for hunk in differences]
    lost, gained = ([Line(words, [0] * len(words)) for words in side if words] for side in (before, after))
    return lost, gained


def _lines(text: str | None) -> list[Words]:
    return [words for line in (text or "").split("\n") if (words := tuple(_WORD.findall(line)))]


def words_in(texts: Iterable[str | None]) -> Counter[str]:
    return Counter(chain.from_iterable(_WORD.findall(text) for text in texts if text))


def counts(lines: Iterable[Line]) -> Counter[Words]:
    return Counter(line.words for line in lines)


def inherit(old: Sequence[Line], new: Sequence[Line], edited: Container[str]) -> None:
    """Give the new words the steps of the old ones that they continue.

    `edited` holds the words that this step changed. Any other that stands in an old one's place is that one respelt.
    """
    if not old or not new:
        return
    left_old, left_new = list[Line | None](old), list[Line | None](new)
    for i, j, length in equal_blocks([line.words for line in old], [line.words for line in new]):
        for offset in range(length):
            new[j + offset].steps[:] = old[i + offset].steps
            left_old[i + offset] = left_new[j + offset] = None
    old, new = inherit_lines([line for line in left_old if line], [line for line in left_new if line])
    old_words, new_words = ([word for line in side for word in line.words] for side in (old, new))
    old_steps = [step for line in old for step in line.steps]
    steps: list[int] = []
    done = 0
    for start, end, new_start, new_end in hunks(old_words, new_words):
        respelt = max(old_steps[start:end], key=abs, default=0)
        steps += old_steps[done:start]
        steps += (0 if word in edited else respelt for word in new_words[new_start:new_end])
        done = end
    found = chain(steps, old_steps[done:])
    for line in new:
        line.steps[:] = [next(found) for _ in line.words]


def inherit_lines(old: Sequence[Line], new: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """As `inherit`, for whole lines in any order. It returns the lines that are left on each side."""
    waiting: defaultdict[Words, deque[int]] = defaultdict(deque)
    for index, line in enumerate(old):
        waiting[line.words].append(index)
    taken, left = set(), []
    for line in new:
        if same := waiting.get(line.words):
            taken.add(index := same.popleft())
            line.steps[:] = old[index].steps
        else:
            left.append(line)
    return [line for index, line in enumerate(old) if index not in taken], left


def blame(lines: Iterable[Line], edited: Container[str], step: int) -> None:
    """Give to this step the words that it changed and that no earlier one accounts for."""
    for words, steps in lines:
        steps[:] = [known or (step if word in edited else 0) for word, known in zip(words, steps, strict=True)]
