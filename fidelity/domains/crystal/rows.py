"""Where the rows of a loop lie.

CIF counts values and knows nothing of lines, so one lost value shifts every later one. Here the
lines and the look of the values show which row is at fault, and the others keep their columns.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from fidelity.domains.crystal.scanner import SHORT_VALUE, Loop, Scanner
from fidelity.syntax.patterns import compiled

_LOOK = compiled(r"([?.])$|([-+]?[0-9]++)$|([-+]?[0-9.]++(?:[eE][-+]?[0-9]++)?(?:\([0-9]++\))?)$|()")
_NULL = 1
# `str.split` takes these for white space.
_NO_BLANKS = "\x1c\x1d\x1e\x1f"
# What a row that does not keep to its lines costs, beside the 1 for each value that looks out of place.
_OFF_LINE = 2
_NOT_PLAIN = {False: ("\n;", "#"), True: ("\n;", "#", "[", "{", "'''", '"""')}
# How many lines are enough to judge a layout by, and how many one row may take in a regular one.
_SAMPLE = 50
_LONGEST_LAYOUT = 8


#: The start and the end of some values, and their number. They are a whole row only if there is one for each tag.
Row = tuple[int, int, int]


def split_line(line: str) -> list[str]:
    """The values of a line that has no comment and no long value."""
    return line.split() if "'" not in line and '"' not in line and line.isprintable() else SHORT_VALUE.findall(line)


def splitter_for(lines: str) -> Callable[[str], list[str]]:
    """`split_line`, or what does the same sooner for each of these lines."""
    is_bare = "'" not in lines and '"' not in lines and lines.isascii() and not any(map(lines.__contains__, _NO_BLANKS))
    return str.split if is_bare else split_line


def is_plain(scanner: Scanner, start: int, end: int) -> bool:
    """Whether the stretch has only values that `split_line` can find."""
    return not any(map(scanner.text[start - 1 : end].__contains__, _NOT_PLAIN[scanner.cif2]))


def rows_of(scanner: Scanner, loop: Loop) -> list[Row] | None:
    """The rows, ragged ones among them; None if it is the tags that do not fit the lines."""
    width = len(loop.tags)
    if is_plain(scanner, loop.body, loop.end) and (rows := _one_to_a_line(scanner.text, loop)) is not None:
        return rows
    values = _Values(scanner, loop)
    cuts = values.cuts(width)
    if cuts is None:
        return None
    return [(values.starts[first], values.ends[last - 1], last - first) for first, last in pairwise(cuts)]


def _one_to_a_line(text: str, loop: Loop) -> list[Row] | None:
    rows, start, width = [], loop.body, len(loop.tags)
    body = text[loop.body : loop.end]
    split = splitter_for(body)
    for line in body.split("\n"):
        if values := split(line):
            if len(values) != width:
                return None
            rows.append((start + line.find(values[0]), start + line.rfind(values[-1]) + len(values[-1]), width))
        start += len(line) + 1
    return rows


class _Values:
    """The values of one loop, by their numbers. A cut is the number of a value that begins a row."""

    def __init__(self, scanner: Scanner, loop: Loop) -> None:
        self._text = text = scanner.text
        self.starts, self.ends = array("q"), array("q")
        #: The number of each line's first value, and lastly the number of values.
        self._lines: list[int] = []
        line_end = -1
        for start, end in scanner.values(loop.body, loop.end):
            if start > line_end:
                self._lines.append(len(self.starts))
            if end > line_end:
                line_end = text.index("\n", end)
            self.starts.append(start)
            self.ends.append(end)
        self._lines.append(len(self.starts))
        self._counts = [following - first for first, following in pairwise(self._lines)]

    def cuts(self, width: int) -> Sequence[int] | None:
        total = len(self.starts)
        by_count = range(0, total + 1, width)
        if not total % width and (width == 1 or not total or not self._lines_say_otherwise(width)):
            return by_count
        usual, times = Counter(self._counts).most_common(1)[0]
        all_alike = times > 1 and times >= len(self._counts) - 1
        if all_alike and usual % width and width % usual and (not total % width or self._are_rows(usual, width)):
            return None
        layouts = [self._by_layout(layout, width) for layout in self._layouts(width)]
        regular = [cuts for cuts in reversed(layouts) if cuts is not None]
        if regular:
            return min(regular, key=lambda cuts: sum(last - first != width for first, last in pairwise(cuts)))
        return [0, *self._around_one_fault(0, total, width)]

    def _lines_say_otherwise(self, width: int) -> bool:
        """Whether faults cancel out: the count is right, but the lines are alike and the counted rows are not."""
        usual = Counter(self._counts).most_common(1)[0][0]
        lines = [first for first, count in zip(self._lines, self._counts, strict=False) if count == usual]
        astray = [first for first in lines if first % width][:_SAMPLE]
        if not astray or 2 * len(lines) <= len(self._counts) or abs(usual - width) > 2 or usual < 2:
            return False
        as_lines = sum(self._distance(lines[0], first, usual) for first in astray)
        as_counted = sum(self._distance(0, first - first % width, width) for first in astray)
        return as_counted >= max(4, len(astray)) and as_counted > 4 * as_lines

    def _are_rows(self, usual: int, width: int) -> bool:
        """Whether lines of this length are rows, rather than rows wrapped without regard to their ends."""
        size = min(usual, width)
        steps = range(min(_SAMPLE, len(self.starts) // max(usual, width)) - 1)
        as_lines, as_counted = (
            sum(self._distance(step * each, (step + 1) * each, size) for step in steps) for each in (usual, width)
        )
        return as_lines < as_counted or (as_lines == as_counted and abs(usual - width) == 1)

    def _layouts(self, width: int) -> Iterator[list[int]]:
        """How a row may be spread over lines: on one, or as the first or the last is."""
        yield [width]
        for step in (1, -1):
            counts = self._counts[::step][:_LONGEST_LAYOUT]
            sums = list(accumulate(counts))
            # Where all its lines are equally long, a layout does not show which is the first.
            if width in sums and len(set(layout := counts[: sums.index(width) + 1])) > 1:
                yield layout[::step]

    def _by_layout(self, layout: list[int], width: int) -> list[int] | None:
        """Cut at the rows that have the layout, and then between them. None if these are few."""
        counts, lines = self._counts, self._lines
        cuts, line, odd, regular = [0], 0, 0, 0
        while line < len(counts):
            if counts[line : line + len(layout)] != layout:
                line += 1
                continue
            cuts += self._between(odd, line, width)
            odd = line = line + len(layout)
            cuts.append(lines[line])
            regular += width
        return [*cuts, *self._between(odd, line, width)] if 3 * regular >= len(self.starts) else None

    def _between(self, line: int, end_line: int, width: int) -> Sequence[int]:
        counts = self._counts[line:end_line]
        wrapped = all(2 * count == width for count in counts)
        # Lines that are each nearly a row are so many ragged rows.
        if sum(counts) > width + 1 and all(width <= 2 * count <= 3 * width for count in counts) and not wrapped:
            return self._lines[line + 1 : end_line + 1]
        return self._around_one_fault(self._lines[line], self._lines[end_line], width)

    def _around_one_fault(self, first: int, last: int, width: int) -> list[int]:
        """Count rows from both ends, and let them meet where they look most alike and best keep to the lines."""
        count, spare = divmod(last - first, width)
        head, tail = range(first, last + 1, width), range(first + spare, last + 1, width)
        if not spare:
            return list(head[1:])
        if count < 2 and 2 * spare <= width:
            return [last]
        opens_line = set(self._lines[bisect_left(self._lines, first) : bisect_right(self._lines, last)])
        # Where rows run on with no regard to lines, a row that happens to begin one says nothing.
        lined = 4 * len(opens_line.intersection([*head[1:], *tail[:-1]])) >= 3 * (count - 1)

        def astray(start: int, end: int) -> int:
            return _OFF_LINE * lined * ((start not in opens_line) + (end not in opens_line))

        def costs(cuts: range) -> list[int]:
            """Up to each row: the cost of the rows so far."""
            steps = (
                (self._distance(cut - width, cut, width) if cut > cuts[0] else 0) + astray(cut, cut + width)
                for cut in cuts[:-1]
            )
            return [0, *accumulate(steps)]

        before, after = costs(head), costs(tail)
        usual = min(before[-1], after[-1]) / max(count, 1)

        def cost(choice: tuple[int, int]) -> float:
            """That of leaving out what lies between `kept` rows from the start and the tail's row `resumed`."""
            kept, resumed = choice
            total = before[kept] + after[-1] - after[resumed] + (resumed - kept) * (usual / 2 + 0.5)
            total += astray(head[kept], tail[resumed])
            if 0 < resumed < count:
                total -= self._distance(tail[resumed - 1], tail[resumed], width)
            if kept and resumed < count:
                total += self._distance(head[kept - 1], tail[resumed], width)
            return total

        # The ragged row is short, or long by less than half. In a tie it is the last, as in a file cut off.
        choices = [(kept, kept) for kept in range(count, -1, -1)]
        choices += [(kept, kept + 1) for kept in range(count - 1, -1, -1) if 2 * spare <= width]
        kept, resumed = min(choices, key=cost)
        return [*head[1 : kept + 1], *tail[resumed:]]

    def _distance(self, first: int, second: int, size: int) -> int:
        """In how many places two runs of values look different. `?` and `.` look like anything."""
        looks = self._looks
        pairs = zip(looks[first : first + size], looks[second : second + size], strict=False)
        return sum(one != other and _NULL not in (one, other) for one, other in pairs)

    @cached_property
    def _looks(self) -> bytes:
        """For each value, whether it is null, a whole number, a decimal or anything else."""
        found = (_LOOK.match(self._text, start, end) for start, end in zip(self.starts, self.ends, strict=True))
        return bytes((look and look.lastindex) or 0 for look in found)
