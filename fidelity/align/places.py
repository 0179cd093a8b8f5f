"""A node where it stands: its path, its position and its true weight. Made only where trees differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from fidelity.tree import NOWHERE, Column, Document, Extent, Group, Heading, Node, Text, walk
from fidelity.tree.twins import twinned
from fidelity.tree.words import folded

SEPARATOR = " > "
_LONGEST_LABEL = 60
_SEARCHED = 20_000


@twinned
class Place:
    __slots__ = ("_labels", "_path", "document", "index", "lost", "node", "parent", "scale", "shift", "twin")

    def __init__(self, node: Node, document: Document, parent: Place | None = None, index: int = 0) -> None:
        self.node = node
        self.document = document
        self.parent = parent
        self.index = index
        self.shift: int = parent.shift + parent.node.shift if parent else 0
        self.scale: float = parent.scale * parent.node.scale if parent and not isinstance(parent.node, Text) else 1.0
        #: In the candidate, the seed's place that this one was matched with.
        self.twin: Place | None = None
        #: In the seed, the weight that findings at or below this place have taken.
        self.lost = 0.0
        #: Those of the first children.
        self._labels: list[str] | None = None
        self._path: str | None = None

    @twinned
    def child(self, index: int) -> Place:
        return Place(self.node.children[index], self.document, self, index)

    def holding(self, node: Node) -> Place:
        """This place with another node in it."""
        place = Place(node, self.document, self.parent, self.index)
        place.twin = self.twin
        return place

    @property
    def weight(self) -> float:
        """The node's weight, its essential values scaled by the records that it lies in."""
        return self.node.weight + self.node.essential * (self.scale - 1)

    @property
    def label(self) -> str:
        if self.parent is None:
            return ""
        parent = self.parent
        if parent._labels is None:
            parent._labels = _first_labels(parent.node.children, self.index + 1, _short)
        elif self.index >= len(parent._labels):
            parent._labels = labels_of(parent.node.children)
        return parent._labels[self.index]

    @property
    def path(self) -> str:
        """The seed's path, as far as the seed has one."""
        unknown = []
        place = self.twin or self
        while place._path is None and place.parent:
            unknown.append(place)
            place = place.parent.twin or place.parent
        path = place._path or ""
        for place in reversed(unknown):
            path = place._path = joined(path, place.label)
        return path

    @property
    def order(self) -> tuple[int, ...]:
        """Sorts places as the seed has them."""
        indexes = []
        place = self.twin or self
        while place.parent:
            # Rows are aligned without the columns before them, and so count from 0 too.
            indexes.append(place.index - len(place.parent.node.children) * isinstance(place.node, Column))
            place = place.parent.twin or place.parent
        return tuple(reversed(indexes))

    @property
    def extent(self) -> Extent:
        node = self.node
        if node.start != NOWHERE:
            return node.start + self.shift, node.end + self.shift
        if isinstance(node, Group) and (placed := [child for child in node.children if child.start != NOWHERE]):
            shift = self.shift + node.shift
            return min(child.start for child in placed) + shift, max(child.end for child in placed) + shift
        holder = self.parent
        while holder and holder.node.start == NOWHERE:
            holder = holder.parent
        if holder is None:
            return NOWHERE, NOWHERE
        start, end = holder.extent
        if node.shown and end - start < _SEARCHED:
            text = self.document._text(start, end) or ""
            if text.count(node.shown) == 1:
                start += text.index(node.shown)
                return start, start + len(node.shown)
        return start, end

    @property
    def has_source(self) -> bool:
        return self.node.start != NOWHERE and self.document._file_at(self.node.start + self.shift).has_lines

    @property
    def source(self) -> str | None:
        """The node's text as its file has it, if it has a stretch of its own."""
        return None if self.node.start == NOWHERE else self.document._text(*self.extent)

    @property
    def quote(self) -> str:
        """The node as a report shows it."""
        node = self.node
        if not isinstance(node, Group):
            return node.shown or " ".join(child.shown for child in node.children)
        source = self.source
        if source and not (format_ := self.document._file_at(node.start + self.shift).format).verbose:
            return (format_.quote(source) if format_.quote else source).strip("\n")
        return described(node)


def path_of(place: Place) -> str:
    """A node with no step of its own goes by its name or, if that is a mere code or number, by its kind."""
    name = place.node.name or ""
    return place.path or (name if len(name) > 2 and not name.isdigit() else place.node.kind.name)


def described(group: Node) -> str:
    values = [node.shown for node in walk(group) if node.shown and node.kind.unit]
    return ", ".join(values) or group.name or group.kind.name


def joined(path: str, label: str) -> str:
    return f"{path}{SEPARATOR}{label}" if path and label else path or label


def extent_over(places: Sequence[Place]) -> Extent:
    """From the first of the places to the last, within the first one's file."""
    first = places[0].extent
    if len(places) == 1 or first[0] == NOWHERE:
        return first
    file = places[0].document._file_at(first[0])
    extents = [extent for place in places if place.document._file_at((extent := place.extent)[0]) is file]
    return min(start for start, _ in extents if start != NOWHERE), max(end for _, end in extents)


def labels_of(siblings: Sequence[Node]) -> list[str]:
    """What a path calls each sibling: its title, name or key, or else its kind and number."""
    return _first_labels(siblings, len(siblings), _short)


@twinned
def _first_labels(siblings: Sequence[Node], count: int, shorten: Callable[[str], str]) -> list[str]:
    labels = []
    totals: Mapping[str, int] = {}
    numbers: dict[str, int] = {}
    seen: dict[str, int] = {}
    sections: list[tuple[int, str]] = []
    for node in siblings[:count]:
        kind = node.kind
        step = kind.step or kind.name
        numbers[step] = number = numbers.get(step, 0) + 1
        if node.title is not None:
            label = shorten(str(node.title))
        elif node.name is not None:
            label = shorten(node.name) or '""'
        elif isinstance(node.key, str) and node.key:
            label = shorten(node.key)
        elif number > 1 or kind.step:
            label = f"{step} {number}"
        else:
            totals = totals or Counter([each.kind.step or each.kind.name for each in siblings])
            label = step if totals[step] == 1 else f"{step} 1"
        if sections and isinstance(node, Heading):
            sections = [section for section in sections if section[0] < node.level]
        if sections and not kind.loose:
            label = joined(sections[-1][1], label)
        if label in seen and label:
            seen[label] += 1
            label = f"{label} #{seen[label]}"
        else:
            seen[label] = 1
        if isinstance(node, Heading):
            sections.append((node.level, label))
            numbers = {}
        labels.append(label)
    return labels


def _short(label: str) -> str:
    if len(label) > _LONGEST_LABEL:
        return folded(label[: _LONGEST_LABEL - 1]) + "…"
    return label if label.isprintable() else folded(label)
