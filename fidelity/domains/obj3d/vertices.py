"""The three lists that a corner points into: vertices, texture vertices and normals."""

from __future__ import annotations

from typing import NamedTuple

from fidelity.syntax.coordinates import COORDINATE
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Point, Reference, Source, canonical_number

EXTRA = Kind("weight or colour")


class _Sort(NamedTuple):
    kind: Kind
    coordinates: Kind
    pointer: Kind
    fewest: int


SORTS = {
    "v": _Sort(Kind("vertex"), Kind("position", "essential"), Kind("v"), 3),
    "vt": _Sort(Kind("texture vertex"), Kind("coordinates"), Kind("vt"), 1),
    "vn": _Sort(Kind("normal"), Kind("direction"), Kind("vn"), 3),
}

_LINE = compiled(rf"(v[tn]? ++({COORDINATE} ++{COORDINATE}(?: ++{COORDINATE})?) *+|.*+)\n")


class Vertices(dict[str, Reference]):
    """One list of one file. Looked up by an index as written, it gives the reference.

    missing: where each index that points to nothing is noted, each time it is looked up.
    """

    def __init__(self, source: Source, keyword: str, file: str, total: int, missing: list[str]) -> None:
        self.nodes: list[Node] = []
        self._source = source
        self._keyword = keyword
        self._sort = SORTS[keyword]
        self._prefix = file + keyword
        self._total = total
        self._missing = missing

    def __missing__(self, written: str) -> Reference:
        number = index = int(written)
        if index < 0:
            number += len(self.nodes) + 1
        reference = Reference(self._sort.pointer, written, target=f"{self._prefix}{number}")
        if not 0 < number <= self._total:
            self._missing.append(f"{self._sort.kind.name} {written}")
        elif index > 0:
            self[written] = reference
        return reference

    def read_lines(self, start: int, end: int) -> list[Node]:
        kind, coordinates, _, fewest = self._sort
        found: list[Node] = []
        lines = _LINE.findall(self._source.text, start, end)
        for number, (line, shown, x, y, z) in enumerate(lines, len(self.nodes) + 1):
            end = start + len(line)
            if z or (shown and fewest < 3):
                point = Point(coordinates, shown, start, end, None, f"{x} {y} {z or 0}")
                found.append(Group(kind, [point], start, end, key=True, label=f"{self._prefix}{number}"))
            else:
                found.append(self.read(number, line.split()[1:], start, end))
            start = end + 1
        return found

    def read(self, number: int, words: list[str], start: int, end: int) -> Node:
        kind, coordinates, _, fewest = self._sort
        label = f"{self._prefix}{number}"
        numbers = [each for word in words if (each := canonical_number(word))]
        if len(numbers) < len(words) or len(numbers) < fewest:
            # It takes up its number all the same.
            return Group(kind, [self._source.raw(start, end, f"not a {kind.name}")], start, end, label=label)
        values = [Point(coordinates, " ".join(words[:3]), start, end, None, " ".join([*numbers, "0", "0"][:3]))]
        if len(numbers) > 3 and (self._keyword, numbers[3:]) != ("v", ["1"]):
            values.append(Point(EXTRA, " ".join(words[3:]), start, end, None, " ".join(numbers[3:])))
        # With one key for all, an edited vertex is paired with the one left over, wherever it stands.
        return Group(kind, values, start, end, key=True, label=label)
