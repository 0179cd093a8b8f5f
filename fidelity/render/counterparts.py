"""The place on one side that corresponds to a place on the other, for what only one of them has."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from fidelity.align.sequence import Hunk, counterpart, hunks

_TOKEN = re.compile(r"\w+|.", re.DOTALL)


class Counterparts:
    def __init__(self, own: Mapping[str, str], other: Mapping[str, str]) -> None:
        """Each side has its files' texts by their names. Every line of them is ended."""
        self._own, self._other = own, other
        self._maps: dict[str | None, _Map] = {}

    def place_of(self, name: str, offset: int) -> tuple[str, int]:
        """A file of the other side, and an offset in it. If it has no such file, the name stays."""
        key = name if name in self._other else None
        if key not in self._maps:
            if key is None:
                # Files that were renamed, split or merged are taken as one text.
                own = {each: text for each, text in self._own.items() if each not in self._other}
                other = {each: text for each, text in self._other.items() if each not in self._own}
                self._maps[key] = _Map(own, other)
            else:
                self._maps[key] = _Map({key: self._own[key]}, {key: self._other[key]})
        found = self._maps[key]
        alone = len(self._own) == len(self._other) == 1
        if key is None and not (found.shares_rows or alone):
            return name, 0
        return found.place_of(name, offset)


class _Joined:
    """The rows of several files, as those of one."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.names = list(texts)
        self.bases = list(accumulate(map(len, texts.values()), initial=0))[:-1]
        self.base_of = dict(zip(self.names, self.bases, strict=True))
        self.rows = [row for text in texts.values() for row in text.split("\n")[:-1]]
        self.starts = list(accumulate((len(row) + 1 for row in self.rows), initial=0))

    def tokens(self, first: int, last: int) -> list[str]:
        return _TOKEN.findall("".join(row + "\n" for row in self.rows[first:last]))


class _Map:
    """Matches rows, and within rows that differ, words."""

    def __init__(self, own: Mapping[str, str], other: Mapping[str, str]) -> None:
        self._own, self._other = _Joined(own), _Joined(other)
        self._hunks = hunks(self._own.rows, self._other.rows)
        self._words: dict[Hunk, tuple[list[int], list[int], list[Hunk]]] = {}
        self.shares_rows = not set(filter(str.strip, self._own.rows)).isdisjoint(self._other.rows)

    def place_of(self, name: str, offset: int) -> tuple[str, int]:
        found = self._offset(self._own.base_of[name] + offset)
        index = bisect_right(self._other.bases, found) - 1
        return self._other.names[index], found - self._other.bases[index]

    def _offset(self, offset: int) -> int:
        own, other = self._own, self._other
        row = bisect_right(own.starts, offset) - 1
        index = bisect_right(self._hunks, row, key=lambda hunk: hunk.start) - 1
        hunk = self._hunks[index] if index >= 0 else Hunk(0, 0, 0, 0)
        if row >= hunk.end:
            return other.starts[row + hunk.new_end - hunk.end] + offset - own.starts[row]
        if hunk.new_start == hunk.new_end:
            return other.starts[hunk.new_start]
        if hunk not in self._words:
            old, new = own.tokens(hunk.start, hunk.end), other.tokens(hunk.new_start, hunk.new_end)
            self._words[hunk] = (
                list(accumulate(map(len, old), initial=own.starts[hunk.start])),
                list(accumulate(map(len, new), initial=other.starts[hunk.new_start])),
                hunks(old, new),
            )
        old_starts, new_starts, differences = self._words[hunk]
        return new_starts[counterpart(bisect_right(old_starts, offset) - 1, differences)[0]]
