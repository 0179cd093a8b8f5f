"""Leaves that are right or wrong as a whole."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from fidelity.tree.kinds import Kind
from fidelity.tree.nodes import NOWHERE, Node
from fidelity.tree.numbers import canonical_number
from fidelity.tree.twins import twinned


@twinned
class Value(Node):
    """An identifier, a date, a flag. It is `shown` as written, and compared by its `meaning`."""

    __slots__ = ("meaning", "shown")

    #: Keeps the number 1 apart from the identifier 1.
    form = "value"

    @twinned
    def __init__(
        self,
        kind: Kind,
        shown: str,
        start: int = NOWHERE,
        end: int = NOWHERE,
        name: str | None = None,
        meaning: str | None = None,
        title: object = None,
    ) -> None:
        if meaning is None:
            meaning = self._read(shown)
        self.kind = kind
        self.shown = shown
        self.start = start
        self.end = end
        self.name = name
        self.meaning = meaning
        self.title = title
        # As `_seal`, without the cost of a call: this is the commonest node.
        self.weight = kind.unit
        self.essential = kind.essential_unit
        self.digest = hash((kind.name, name, self.form, meaning))

    _read = staticmethod(str)

    @twinned
    def _seal(self) -> None:
        self.weight = self.kind.unit
        self.essential = self.kind.essential_unit
        self.digest = hash((self.kind.name, self.name, self.form, self.meaning))


def _read_number(shown: str) -> str:
    meaning = canonical_number(shown)
    if meaning is None:
        raise ValueError(f"{shown!r} is not a decimal number")
    return meaning


@twinned
class Number(Value):
    """An exact decimal, to which the tolerances apply.

    Where `shown` is more than a plain decimal (`$1,200.00`), give the `meaning` that the plain one has: `1200`.
    """

    __slots__ = ()

    form = "number"
    _read = staticmethod(_read_number)  # type: ignore[assignment]


@twinned
class Point(Value):
    """Numbers that are right or wrong together, as coordinates are. The tolerances apply to each.

    Its `meaning` is their canonical spellings, with a space between them.
    """

    __slots__ = ()

    form = "point"


class Ambiguous(Value):
    """A value with several readings, such as 03/04/2024. It equals only what is written alike.

    The `doubt` goes into the report of any change to it.
    """

    __slots__ = ("doubt",)

    form = "ambiguous"

    def __init__(
        self, kind: Kind, shown: str, start: int = NOWHERE, end: int = NOWHERE, name: str | None = None, *, doubt: str
    ) -> None:
        super().__init__(kind, shown, start, end, name)
        self.doubt = doubt


@twinned
class Inherited(Value):
    """A value that follows from something written elsewhere, such as an elided amount.

    It equals the same value written out. Where both sides inherit it and it differs, the change
    is reported once, at `origin`: the start and end of the text that it follows from.
    `written` is the part that does stand here (a note's letter, when the key gives the sharp).
    """

    __slots__ = ("form", "origin", "shift", "written")

    @twinned
    def __init__(self, value: Value, origin: tuple[int, int], written: str = "") -> None:
        self.kind = kind = value.kind
        self.shown = value.shown
        self.start = value.start
        self.end = value.end
        self.name = value.name
        self.meaning = value.meaning
        self.title = value.title
        self.form = value.form
        self.origin = origin
        self.written = written
        self.shift = 0
        self.weight, self.essential = (kind.unit, kind.essential_unit) if written else (0.0, 0.0)
        self.digest = hash((kind.name, self.name, self.form, self.meaning))

    def _seal(self) -> None:
        Value._seal(self)
        if not self.written:
            self.weight = self.essential = 0.0


@twinned
class Reference(Value):
    """A pointer to the group whose label is `target`. It is compared by what it points to."""

    __slots__ = ("target",)

    form = "reference"
    linked = True

    @twinned
    def __init__(
        self,
        kind: Kind,
        shown: str,
        start: int = NOWHERE,
        end: int = NOWHERE,
        name: str | None = None,
        *,
        target: Hashable,
        title: object = None,
    ) -> None:
        self.kind = kind
        self.shown = shown
        self.start = start
        self.end = end
        self.name = name
        self.title = title
        self.target = target
        self._seal()

    @twinned
    def _seal(self) -> None:
        kind = self.kind
        self.meaning = meaning = repr(self.target)
        self.weight = kind.unit
        self.essential = kind.essential_unit
        self.digest = hash((kind.name, self.name, "reference", meaning))


class Formula(Value):
    """One value with references in it. Its `meaning` is its text with those left out."""

    __slots__ = ("children", "shift")

    form = "formula"
    linked = True

    def __init__(
        self,
        kind: Kind,
        shown: str,
        start: int = NOWHERE,
        end: int = NOWHERE,
        name: str | None = None,
        *,
        meaning: str,
        references: Sequence[Reference],
        title: object = None,
    ) -> None:
        super().__init__(kind, shown, start, end, name, meaning, title=title)
        self.children = references
        self.shift = 0
        self._seal()

    def _seal(self) -> None:
        super()._seal()
        self.digest = hash((self.digest, *(reference.digest for reference in self.children)))


class Ring(Formula):
    """References in a circle, as the corners of a face are: their direction counts, and their start does not."""

    __slots__ = ()

    def __init__(
        self, kind: Kind, shown: str, references: Sequence[Reference], start: int = NOWHERE, end: int = NOWHERE
    ) -> None:
        self.kind = kind
        self.shown = shown
        self.children = references
        self.start = start
        self.end = end
        self.name = self.title = None
        self.meaning = ""
        self.shift = 0
        self._seal()

    def _seal(self) -> None:
        kind = self.kind
        self.weight = kind.unit
        self.essential = kind.essential_unit
        digests = [reference.digest for reference in self.children]
        least = min(digests)
        first = digests.index(least) if digests.count(least) == 1 else least_rotation(digests)
        self.digest = hash((kind.name, self.name, *digests[first:], *digests[:first]))


def least_rotation(items: Sequence[Any]) -> int:
    """Where to start a circle of items so that they sort first."""
    best, rival, same, size = 0, 1, 0, len(items)
    while rival < size and same < size:
        ours, theirs = items[(best + same) % size], items[(rival + same) % size]
        if ours == theirs:
            same += 1
        elif ours < theirs:
            rival, same = rival + same + 1, 0
        else:
            best = max(best + same + 1, rival)
            rival, same = best + 1, 0
    return best
