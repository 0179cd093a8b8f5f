"""Nodes, and the groups that hold them.

A node knows neither its parent nor its file, and never changes once its parser has returned it.
So one node may stand in many places, and in both documents.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Self

from fidelity.tree.copying import specialise
from fidelity.tree.kinds import Kind
from fidelity.tree.twins import COMPILED, twinned

#: The position of a node that has none. It is then located by its parent.
NOWHERE = -1
#: The offsets at which a stretch starts and ends.
Extent = tuple[int, int]


@twinned
class Node:
    """A piece of a document.

    start, end: offsets in the text of its file.
    name: the field that it fills (a JSON key, a column). It is content, and is compared.
    title: how a path calls it, through `str()`. It is not compared; "" leaves it out of paths.
    digest: equal for equal content. It is a salted hash, so it means nothing in another process.
    weight: its share in the score, of which `essential` lies in essential values.
    linked: it holds a label or a reference.
    """

    __slots__ = ("digest", "end", "essential", "kind", "name", "start", "title", "weight")

    kind: Kind
    name: str | None
    title: object
    start: int
    end: int
    digest: int
    weight: float
    essential: float

    # Defaults, which cost no memory in the classes that have no use for them.
    children: Sequence[Node] = ()
    key: Hashable = None
    label: Hashable = None
    meaning: str = ""
    shown: str = ""
    shift: int = 0
    scale: float = 1.0
    linked: bool = False

    def __init_subclass__(cls) -> None:
        if not COMPILED:
            specialise(cls)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.kind.name} {self.name or self.title or self.shown[:40]!r}>"

    def changed(self, **attributes: object) -> Self:
        """A copy with other attributes."""
        copy = self._copy()
        for attribute, value in attributes.items():
            setattr(copy, attribute, value)
        copy._seal()
        return copy

    def with_children(self, children: Sequence[Node | None]) -> Self:
        """The node with each child replaced by the one at its index, or removed for None. Itself, if none is new."""
        if children == self.children:
            return self
        return self.changed(children=[child for child in children if child is not None])

    @twinned
    def moved(self, distance: int) -> Self:
        """A copy that stands further on in the text. It shares the children, which `shift` locates."""
        raise NotImplementedError  # each class has its own, from `specialise`

    @twinned
    def _copy(self) -> Self:
        raise NotImplementedError  # likewise

    def _seal(self) -> None:
        """Work out the digest and the weights."""
        raise NotImplementedError


@twinned
class Group(Node):
    """A record or a container.

    key: a hint for finding its partner, such as an id. It repeats what the children say.
    label: the arbitrary name by which a `Reference` points here.
    """

    __slots__ = ("children", "key", "label", "linked", "scale", "shift")

    @twinned
    def __init__(
        self,
        kind: Kind,
        children: Sequence[Node],
        start: int = NOWHERE,
        end: int = NOWHERE,
        name: str | None = None,
        *,
        key: Hashable = None,
        title: object = None,
        label: Hashable = None,
    ) -> None:
        self.kind = kind
        self.children = children
        self.start = start
        self.end = end
        self.name = name
        self.key = key
        self.title = title
        self.label = label
        self.shift = 0
        self._seal()

    @twinned
    def _seal(self) -> None:
        kind = self.kind
        weight = essential = 0.0
        linked = self.label is not None
        digests = []
        for child in self.children:
            weight += child.weight
            essential += child.essential
            digests.append(child.digest)
            if child.linked:
                linked = True
        if not kind.ordered:
            digests.sort()
            # Or it would equal an ordered kind's of the same name in just those processes that sort them so.
            if digests and digests[0] != digests[-1]:
                digests.append(0)
        self.scale = 1.0
        if not digests:
            weight, essential = kind.unit, kind.essential_unit
        elif kind.record and 0 < essential < weight - essential:
            self.scale = (weight - essential) / essential
            essential = weight - essential
            weight = 2 * essential
        self.linked = linked
        self.weight = weight
        self.essential = essential
        self.digest = hash((kind.name, self.name, repr(self.label) if self.label is not None else "", *digests))


@twinned
class Heading(Group):
    """A group whose title begins the paths of the siblings after it, up to the next of its level.

    Sections are not nested in the tree, so that a lost or demoted heading leaves its text in place.
    The level serves paths alone: to have it compared, make it a child too.
    """

    __slots__ = ("level",)

    def __init__(
        self, kind: Kind, children: Sequence[Node], start: int = NOWHERE, end: int = NOWHERE, *, title: str, level: int
    ) -> None:
        super().__init__(kind, children, start, end, key=title, title=title)
        self.level = level


class Column(Group):
    """A column of a `Table`. Its cells bear its name.

    It holds its header, if that is content of its own. Otherwise `key` may give the header as a hint.
    """

    __slots__ = ()

    def __init__(
        self,
        kind: Kind,
        name: str,
        header: Node | None = None,
        *,
        key: Hashable = None,
        title: object = None,
        label: Hashable = None,
    ) -> None:
        children, start, end = ((header,), header.start, header.end) if header else ((), NOWHERE, NOWHERE)
        super().__init__(kind, children, start, end, name, key=key, title=title or f"{kind.name} {name}", label=label)

    def _seal(self) -> None:
        super()._seal()
        if not self.children:
            self.weight = self.essential = 0.0


class Table(Group):
    """Columns, then rows. A row is an unordered group of its filled cells, each named as its column.

    The table's kind says whether the rows are ordered; columns are, unless their kind is loose.
    """

    __slots__ = ()

    def __init__(
        self,
        kind: Kind,
        columns: Sequence[Column],
        rows: Sequence[Node],
        start: int = NOWHERE,
        end: int = NOWHERE,
        name: str | None = None,
        *,
        key: Hashable = None,
        title: object = None,
    ) -> None:
        super().__init__(kind, [*columns, *rows], start, end, name, key=key, title=title)

    @property
    def columns(self) -> list[Column]:
        columns = []
        for child in self.children:
            if not isinstance(child, Column):
                break
            columns.append(child)
        return columns

    @property
    def rows(self) -> Sequence[Node]:
        return self.children[len(self.columns) :]

    def _seal(self) -> None:
        super()._seal()
        self.digest = hash((self.digest, *(column.digest for column in self.columns if not column.kind.loose)))
