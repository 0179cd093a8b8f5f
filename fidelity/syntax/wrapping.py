"""Layouts that are guessed from the starts of lines, in text that may have been wrapped anew.

Wrapping brings `Note:` to the start of a line, and takes it away from one. So a candidate is given the seed's
line breaks wherever it has the seed's words, and is read again. Only white space changes, and no offset.
Blank lines, and the breaks that the domain calls firm, are never made or unmade.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, zip_longest

from fidelity.options import Options
from fidelity.syntax.patterns import compiled
from fidelity.syntax.reconciling import file_by_file
from fidelity.tree import Group, Kind, Node, Source

# A line may break after a hyphen, and on either side of a dash.
_WORD = compiled(r"(--++|—|[-‐–]?[^\s\-‐–—]++(?:[-‐–](?!-))?|\S)")
_REACHES = (3, 3), (1, 1), (0, 4)
_CLOSED, _SPACE, _BREAK = "", " ", "\n"


class Page(Group):
    """The root of a file, with the text that it was read from.

    body: where the part that may be wrapped starts.
    """

    __slots__ = ("body", "own_children", "text")

    def __init__(self, kind: Kind, source: Source, children: Sequence[Node], body: int = 0) -> None:
        super().__init__(kind, children, 0, len(source.text))
        self.text = source.text
        self.body = body
        self.own_children = children


def is_page(source: Source) -> bool:
    """Whether a file among several may be one, as against a table that was left beside them."""
    name = (source.name or "").rpartition("/")[2].lower()
    return "." not in name or name.endswith((".txt", ".text", ".md", ".markdown"))


def wrapped_alike(
    seed: Node,
    candidate: Node,
    options: Options,
    read: Callable[[Source], Group],
    firm: Callable[[Page], Iterable[int]],
) -> tuple[Node, Node]:
    """The two roots as `read` gives them when both are wrapped as the seed is.

    `firm` gives offsets in the seed, each in or at a gap where a line break would be more than wrapping.
    """

    def reread(page: Page, body: str) -> Node:
        text = page.text[: page.body] + body
        return page if text == page.text else page.changed(children=read(Source(None, text, options)).children)

    def reconcile(old: Node, new: Node) -> tuple[Node, Node]:
        if not (isinstance(old, Page) and isinstance(new, Page)) or old.digest == new.digest:
            return old, new
        if old.children is not old.own_children or new.children is not new.own_children:
            return old, new  # pooled from several files
        texts = old.text[old.body :], new.text[new.body :]
        if not _may_be_rewrapped(*texts):
            return old, new
        first, second = map(_Words, texts)
        _copy_breaks(first, second, {first.gap_at(offset - old.body) for offset in firm(old)})
        return reread(old, first.text()), reread(new, second.text())

    return file_by_file(seed, candidate, reconcile)


def _may_be_rewrapped(seed: str, candidate: str) -> bool:
    """Not if lines were only lost, added, moved, cut off, or edited word for word, or if one line alone differs."""
    old, new = seed.split("\n"), candidate.split("\n")
    unlike = [(before, after) for before, after in zip_longest(old, new, fillvalue="") if before != after]
    if len(unlike) < 2:
        return False
    balance: dict[str, int] = {}
    for before, after in unlike:
        balance[before] = balance.get(before, 0) + 1
        balance[after] = balance.get(after, 0) - 1
    lost: list[list[str]] = []
    gained: list[list[str]] = []
    for line, count in balance.items():
        if count and (words := line.split()):
            (lost if count > 0 else gained).extend([words] * abs(count))
    if not (lost and gained) or _shapes(lost, 0) == _shapes(gained, 0) or _shapes(lost, -1) == _shapes(gained, -1):
        return False
    return set(old) != set(new) and not seed.startswith(candidate[:-1])


def _shapes(lines: list[list[str]], edge: int) -> list[tuple[str, int]]:
    """The word at one edge of each line, and its count of words."""
    return sorted([(words[edge], len(words)) for words in lines])


class _Words:
    """A text as its words, and the white space before each and at its end."""

    def __init__(self, text: str) -> None:
        parts = _WORD.split(text)
        self.words, self.gaps = parts[1::2], parts[::2]
        self.sorts = [_BREAK if "\n" in gap else gap and _SPACE for gap in self.gaps]
        self.ends = list(accumulate(map(len, parts)))[::2]
        self.wanted: dict[int, str] = {}

    def contexts(self, before: int, after: int) -> Iterator[Hashable]:
        """For each gap before a word, so many words on either side of it."""
        padded = [""] * before + self.words + [""] * (after - 1)
        return zip(*(padded[skip:] for skip in range(before + after)), strict=False)

    def gap_at(self, offset: int) -> int:
        return bisect_left(self.ends, offset)

    def text(self) -> str:
        gaps = self.gaps.copy()
        for index, sort in sorted(self.wanted.items()):
            gaps[index] = sort and sort.ljust(len(gaps[index]))
        # What closing up a word saves is made up for after it, so that offsets hold.
        owed = 0
        for index, gap in enumerate(gaps):
            owed += len(self.gaps[index]) - len(gap)
            if owed and gap:
                gaps[index], owed = " " * owed + gap, 0
        return "".join(map(str.__add__, gaps, [*self.words, ""]))


def _copy_breaks(seed: _Words, candidate: _Words, firm: set[int]) -> None:
    for new, old in _facing_gaps(seed, candidate).items():
        sorts = seed.sorts[old], candidate.sorts[new]
        if sorts[0] == sorts[1] or _BREAK not in sorts or old in firm or not (old and new):
            continue
        if max(seed.gaps[old].count("\n"), candidate.gaps[new].count("\n")) > 1:
            continue
        if sorts[1] != _CLOSED:
            candidate.wanted[new] = sorts[0]
        else:
            seed.wanted[old] = _CLOSED


def _facing_gaps(seed: _Words, candidate: _Words) -> dict[int, int]:
    """For the candidate's gaps, those of the seed that stand among the same words. More words say more."""
    if seed.words == candidate.words:
        return {index: index for index in range(len(seed.words))}
    facing: dict[int, int] = {}
    for reach in _REACHES:
        places: dict[Hashable, list[int]] = {}
        for index, context in enumerate(seed.contexts(*reach)):
            places.setdefault(context, []).append(index)
        agreed = {context: found[0] for context, found in places.items() if _agree(seed, found)}
        for index, context in enumerate(candidate.contexts(*reach)):
            # The words after a gap may undo a break, but are too little to make one.
            if context in agreed and (reach[0] or seed.sorts[agreed[context]] == _SPACE):
                facing.setdefault(index, agreed[context])
    return facing


def _agree(words: _Words, gaps: list[int]) -> bool:
    return len(gaps) == 1 or all(words.sorts[first] == words.sorts[second] for first, second in pairwise(gaps))
