"""The words of one or more texts in a row, and where each stands in its file."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import accumulate

from fidelity.align.places import Place
from fidelity.align.scans import indexes_of, offsets_of
from fidelity.align.sequence import equal_blocks
from fidelity.tree import Extent, Verbatim
from fidelity.tree.words import word_pattern, words_of

_PIECE = re.compile(r"(\w+|\S)")
_CHARACTER = re.compile(r"(\S)")
_LONG_WORD = re.compile(r"\b\w{200}")
# A search is quicker than aligning a long text with its source, but only for the first few offsets.
_MOST_LOOKS = 8
_SPACE = r"[\t\x0b-\r\x1c- ]"


@cache
def _with_spaces(word: re.Pattern[str]) -> re.Pattern[str]:
    return re.compile(rf"\n|{_SPACE}*+(?:{word.pattern})|{_SPACE}+")


class Passage:
    """In verbatim text a word carries the white space before it, and each line ends in the word "\\n"."""

    def __init__(self, places: Sequence[Place]) -> None:
        self.places = places
        node = places[0].node
        self.verbatim = isinstance(node, Verbatim)
        #: The weight of one word.
        self.unit = node.kind.unit * (places[0].scale if node.essential else 1)
        if self.verbatim:
            self._texts = [place.node.meaning + "\n" for place in places]
            each = [self._pattern(text).findall(text) for text in self._texts]
        else:
            self._texts = [place.node.shown for place in places]
            each = [words_of(text) for text in self._texts]
        self.words: list[str] = each[0] if len(each) == 1 else [word for words in each for word in words]
        #: The index of each text's first word, and at last the number of words.
        self.firsts = [0, *accumulate(map(len, each))]
        self._offsets: dict[int, list[tuple[int, int]]] = {}
        self._looks = 0
        self._locators: dict[int, Callable[[int], int]] = {}

    def _pattern(self, text: str) -> re.Pattern[str]:
        return _with_spaces(word_pattern(text)) if self.verbatim else word_pattern(text)

    def holder(self, word: int) -> int:
        """The index of the text that has this word."""
        return bisect_right(self.firsts, word, 0, len(self.places)) - 1

    def count(self, start: int, end: int) -> int:
        return sum(not word.isspace() for word in self.words[start:end]) if self.verbatim else end - start

    @cached_property
    def ink(self) -> list[int]:
        """The number of characters before each word, as the extents of marks count them."""
        return offsets_of(self.words)

    @cached_property
    def letters(self) -> str:
        """The words with nothing between them, which the extents of marks index."""
        return "".join(self.words)

    @cached_property
    def line_ends(self) -> list[int]:
        return indexes_of(self.words, "\n")

    def text(self, start: int, end: int) -> str:
        if self.verbatim:
            return "".join(self.words[start:end])
        if start >= end:
            return ""
        first, last = self.holder(start), self.holder(end - 1)
        if first != last or self._texts[first].isascii():
            return " ".join(self.words[start:end])
        return self._texts[first][self._word(start)[1] : self._word(end - 1)[2]]

    def extent(self, start: int, end: int, inset: tuple[int, int] = (0, 0)) -> Extent:
        """Where the words stand in the file, less `inset` characters at their ends, as exactly as its markup allows."""
        while self.verbatim and end - start > 1 and self.words[start] == "\n":
            start += 1
        first, offset, _ = self._word(start)
        last, _, end_offset = self._word(end - 1)
        if (word := self.words[start]).strip():
            offset += max(len(word) - len(word.lstrip()), inset[0])
        end_offset = max(end_offset - inset[1], offset + 1) if first == last else end_offset
        if not (self.places[first].has_source and self.places[last].has_source):
            return self.places[first].extent
        start = self._locate(first, offset)
        return start, max(self._locate(last, end_offset - 1), start) + 1

    def _word(self, word: int) -> tuple[int, int, int]:
        holder = self.holder(word)
        first, end = self.firsts[holder : holder + 2]
        # Verbatim words carry their spaces. In prose there is one between any two, but for scripts that have none.
        gap = not self.verbatim
        if self.ink[end] - self.ink[first] + gap * (end - first - 1) == len(self._texts[holder]):
            start = self.ink[word] - self.ink[first] + gap * (word - first)
            return holder, start, start + len(self.words[word])
        if holder not in self._offsets:
            text = self._texts[holder]
            self._offsets[holder] = [match.span() for match in self._pattern(text).finditer(text)]
        return holder, *self._offsets[holder][word - self.firsts[holder]]

    def _locate(self, holder: int, offset: int) -> int:
        place = self.places[holder]
        start, end = place.extent
        if holder not in self._locators:
            text, source = self._texts[holder].removesuffix("\n"), place.source or ""
            self._looks += 1
            if self._looks <= _MOST_LOOKS and (found := _by_its_neighbours(text, source, offset)) is not None:
                return start + found
            self._locators[holder] = _locator(text, source)
        return max(start, min(start + self._locators[holder](offset), end - 1))


def _by_its_neighbours(text: str, source: str, offset: int) -> int | None:
    """Where an offset lies in the source, if some stretch around it stands just once in each."""
    if len(text) > 300:
        for before, after in ((16, 16), (0, 24), (24, 1), (0, 12), (12, 1)):
            first = max(offset - before, 0)
            stretch = text[first : offset + after]
            if len(stretch) > 11 and source.count(stretch) == 1 == text.count(stretch):
                return source.index(stretch) + offset - first
    return None


def _locator(text: str, source: str) -> Callable[[int], int]:
    """Maps an offset in a node's text to one in its source, which may have markup and escapes in it."""
    shift = source.rfind(text) if len(text) * len(source) < 10**8 or len(source) - len(text) < 100 else -1
    if shift < 0:
        shift = source.replace("\n", " ").find(text, 0, len(text) + 100)
    if shift >= 0:
        return lambda offset: offset + shift
    short = len(text) < 100_000
    starts, places, share = _shared(_CHARACTER if short and _LONG_WORD.search(text) else _PIECE, text, source)
    if short and share < 0.5:
        # The source parts its words otherwise, as `4d5a` for `4D 5A`.
        starts, places, _ = _shared(_CHARACTER, text, source)

    def locate(offset: int) -> int:
        before = bisect_right(starts, offset) - 1
        if before < 0:
            return offset
        guess = places[before] + offset - starts[before]
        return min(guess, places[before + 1]) if before + 1 < len(places) else guess

    return locate


def _shared(piece: re.Pattern[str], text: str, source: str) -> tuple[list[int], list[int], float]:
    """The offsets, in each, of the pieces that both have in any case; and their share of the text's pieces."""
    # Every second part is a piece.
    parts, found = piece.split(text), piece.split(source)
    own, theirs = offsets_of(parts)[1:-1:2], offsets_of(found)[1:-1:2]
    starts: list[int] = []
    places: list[int] = []
    for i, j, length in equal_blocks(list(map(str.lower, parts[1::2])), list(map(str.lower, found[1::2]))):
        starts += own[i : i + length]
        places += theirs[j : j + length]
    return starts, places, len(starts) / (len(own) or 1)
