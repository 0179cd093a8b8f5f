"""Explain the changes within one text as the replacements that rules name, and what is left over.

A path leads from the start of both texts to their end, over tokens that are equal, over a rule's
`before` and `after` at once, or over a token that nothing explains. The best path has the fewest of those.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from fidelity.align.scans import common_ends
from fidelity.align.sequence import Hunk, hunks
from fidelity.gate.rules.rule import Rule
from fidelity.gate.rules.tokens import CURRENCIES, Token, keys_of, spaced_alike
from fidelity.gate.rules.values import Wanted

_UNEXPLAINED = 1 << 30
# Of two ways to explain an edit, the one that an `expect` rule asked for costs less.
_EXPECTED, _ALLOWED = 1, 3
# Past this many steps a text is being rewritten, which no rule for a word explains.
_STEPS, _STEPS_A_TOKEN = 10_000, 10

_Point = tuple[int, int]


class Tile(NamedTuple):
    """Tokens that differ, and the rules that name just that. None do, for what is left over."""

    at: Hunk
    rules: tuple[Rule, ...]


class _Replacement(NamedTuple):
    """A rule, less the words that it has on both sides."""

    rule: Rule
    old_length: int
    new_length: int
    #: Where the candidate has the new tokens. None stands for anywhere.
    new_starts: Container[int] | None


class _Text:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.keys = keys_of(tokens)
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, key in enumerate(self.keys):
            self._places[key].append(index)

    def find(self, tokens: Sequence[Token]) -> list[int]:
        keys = keys_of(tokens)
        return [start for start in self._places.get(keys[0], ()) if self.keys[start : start + len(keys)] == keys]


def _is_spelt(text: Sequence[Token], start: int, tokens: Sequence[Token]) -> bool:
    return all(text[index].text == token.text for index, token in enumerate(tokens, start))


class Tiler:
    def __init__(
        self,
        old: Sequence[Token],
        new: Sequence[Token],
        rules: Sequence[Rule],
        exact: bool,
        applies: Callable[[Rule, Hunk], bool],
    ) -> None:
        self._old, self._new, self._exact, self._applies = old, new, exact, applies
        self._by_old: dict[int, list[_Replacement]] = defaultdict(list)
        self._insertions: dict[int, list[_Replacement]] = defaultdict(list)
        #: For a rule that gives one side only: that side, and where it stands.
        self._open: list[tuple[Rule, Wanted, list[int]]] = []
        #: How many tokens beside an edit a rule may take in. 0 if none occurs in these texts.
        self.reach = 0
        texts = _Text(old), _Text(new)
        for rule in rules:
            self._place(rule, *texts)

    def _place(self, rule: Rule, old: _Text, new: _Text) -> None:
        before, after = (wanted.tokens(self._exact) if wanted else None for wanted in (rule.before, rule.after))
        if before is None and rule.kinds == ("added",):
            before = []
        if after is None and rule.kinds == ("deleted",):
            after = []
        if before is None or after is None:
            starts = old.find(before) if before else self._spaced(new, after) if after else []
            if starts and (wanted := rule.before if before else rule.after):
                self._open.append((rule, wanted, starts))
                self.reach = max(self.reach, len(wanted.tokens(self._exact)) + 1)
            return
        starts = old.find(before) if before else []
        lead, trail = common_ends(keys_of(before), keys_of(after))
        old_core, core = before[lead : len(before) - trail], after[lead : len(after) - trail]
        new_starts = set(self._spaced(new, core)) if core else None
        if not (old_core or core) or (before and not starts) or (core and not new_starts):
            return
        replacement = literal = _Replacement(rule, len(old_core), len(core), new_starts)
        self.reach = max(self.reach, len(old_core) + 1, len(core) + 1)
        if self._exact and new_starts:
            literal = replacement._replace(new_starts={at for at in new_starts if _is_spelt(self._new, at, core)})
        for start in starts:
            # Where a string or code has the figure just as the rule has it, 1350 may not become `1,350`.
            is_literal = _is_spelt(self._old, start + lead, old_core) and old.keys[start + lead - 1] not in CURRENCIES
            self._by_old[start + lead].append(literal if is_literal else replacement)
        for start in () if before else new_starts or ():
            self._insertions[start].append(replacement)

    def _spaced(self, new: _Text, tokens: Sequence[Token]) -> list[int]:
        return [start for start in new.find(tokens) if spaced_alike(tokens, self._new[start : start + len(tokens)])]

    def tiles(self, window: Hunk) -> list[Tile] | None:
        """What differs along the best path through the window; None if that takes too long to find."""
        start, goal = (window.start, window.new_start), (window.end, window.new_end)
        most = _STEPS + _STEPS_A_TOKEN * (sum(goal) - sum(start))
        named = self._named_by_one_side(window)
        came: dict[_Point, tuple[_Point, int]] = {}
        found: dict[Hunk, tuple[Rule, ...]] = {}
        heap = [(0, 0, start, start, 0)]
        while goal not in came:
            total, _, point, previous, cost = heappop(heap)
            if point in came:
                continue
            if len(came) > most:
                return None
            came[point] = previous, cost
            for end, cost in self._steps(point, named, found):
                if end not in came and end[0] <= goal[0] and end[1] <= goal[1]:
                    heappush(heap, (total + cost, -sum(end), end, point, cost))
        tiles: list[Tile] = []
        point = goal
        while point != start:
            previous, cost = came[point]
            step = Hunk(previous[0], point[0], previous[1], point[1])
            if cost == _UNEXPLAINED and tiles and not tiles[-1].rules and tiles[-1].at[::2] == point:
                tiles[-1] = Tile(tiles[-1].at._replace(start=step.start, new_start=step.new_start), ())
            elif cost:
                tiles.append(Tile(step, () if cost == _UNEXPLAINED else found[step]))
            point = previous
        return tiles[::-1]

    def _steps(
        self, point: _Point, named: dict[_Point, list[tuple[Rule, Hunk]]], found: dict[Hunk, tuple[Rule, ...]]
    ) -> Iterator[tuple[_Point, int]]:
        i, j = point
        yield (i + 1, j), _UNEXPLAINED
        yield (i, j + 1), _UNEXPLAINED
        if i < len(self._old) and j < len(self._new) and self._old[i][:2] == self._new[j][:2]:
            yield (i + 1, j + 1), 0
        edits = [
            (each.rule, Hunk(i, i + each.old_length, j, j + each.new_length))
            for each in (*self._by_old.get(i, ()), *self._insertions.get(j, ()))
            if each.new_starts is None or j in each.new_starts
        ]
        steps: dict[Hunk, list[Rule]] = {}
        for rule, edit in (*edits, *named.get(point, ())):
            if self._applies(rule, edit):
                for step in self._with_spaces(edit):
                    steps.setdefault(step, []).append(rule)
        for step, rules in steps.items():
            found[step] = tuple(rules)
            yield (step.end, step.new_end), _EXPECTED if any(rule.expected for rule in rules) else _ALLOWED

    def _with_spaces(self, edit: Hunk) -> Iterator[Hunk]:
        """A replacement keeps its indentation. Of the spaces around a word that comes or goes, either may stay."""
        i, end, j, new_end = edit
        if end >= len(self._old) or new_end >= len(self._new):
            return
        same_space = self._old[i].gap == self._new[j].gap
        if i < end and j < new_end:
            # In prose a sign brings its own spacing, as a comma does in the place of "and".
            if same_space or not (self._exact or (self._old[i].text[-1] + self._new[j].text[-1]).isalnum()):
                yield edit
            return
        yield edit
        following = self._old[end], self._new[new_end]
        if same_space and following[0].text == following[1].text and following[0].gap != following[1].gap:
            yield Hunk(i, end + 1, j, new_end + 1)

    def _named_by_one_side(self, window: Hunk) -> dict[_Point, list[tuple[Rule, Hunk]]]:
        """With only `before` or `after`, a rule stands for whatever differs within those tokens."""
        named: dict[_Point, list[tuple[Rule, Hunk]]] = defaultdict(list)
        differences = list(self._differences(window)) if self._open else []
        for rule, wanted, starts in self._open:
            is_old, length = wanted is rule.before, len(wanted.tokens(self._exact))
            side = differences if is_old else [hunk.inverse() for hunk in differences]
            low, high = window[:2] if is_old else window[2:]
            for start in starts[bisect_left(starts, low) : bisect_left(starts, high)]:
                first = bisect_right(side, start, key=lambda hunk: hunk.end)
                last = bisect_left(side, start + length, key=lambda hunk: hunk.start) - 1
                if first <= last and start <= side[first].start and side[last].end <= start + length:
                    # A figure takes the place of a figure, and not of the unit after it too.
                    if wanted.is_figure and side[last].new_end - side[first].new_start > length:
                        continue
                    edit = differences[first]._replace(end=differences[last].end, new_end=differences[last].new_end)
                    named[edit.start, edit.new_start].append((rule, edit))
        return named

    def _differences(self, window: Hunk) -> Iterator[Hunk]:
        i, j = window.start, window.new_start
        old, new = self._old[i : window.end], self._new[j : window.new_end]
        for start, end, new_start, new_end in hunks([token.text for token in old], [token.text for token in new]):
            if end - start != new_end - new_start:
                yield Hunk(i + start, i + end, j + new_start, j + new_end)
                continue
            for a, b in zip(range(i + start, i + end), range(j + new_start, j + new_end), strict=True):
                yield Hunk(a, a + 1, b, b + 1)
