"""Atoms and bonds, as they are before any charge, wedge or other field is added."""

from __future__ import annotations

from functools import cache, partial

from fidelity.tree import Group, Kind, Node, Point, Reference, Value

ATOM = Kind("atom", record=True)
ELEMENT = Kind("element", "essential")
POSITION = Kind("position", "essential")
BOND = Kind("bond", record=True)
END = Kind("atom", "essential", family="end")
ORDER = Kind("order", "essential")

_NAMES = {"1": "single", "2": "double", "3": "triple", "4": "aromatic", "8": "any", "9": "dative"}
_ORDERS = {code: Value(ORDER, name) for code, name in _NAMES.items()}


class Atom(Group):
    """Its element, its position, and then any fields.

    Atoms and bonds are nearly all of a file, and start out with a fixed shape, so they are sealed without a loop.
    """

    __slots__ = ()

    def __init__(self, number: str, element: Node, shown: str, meaning: str, start: int, end: int) -> None:
        position = Point(POSITION, shown, start, end, None, meaning)
        position.weight = position.essential = 3.0  # as its three numbers would
        self.kind, self.children = ATOM, (element, position)
        self.start, self.end, self.shift = start, end, 0
        self.name = self.key = None
        self.label, self.linked = number, True
        self.title = f"atom {number} ({element.shown})"
        self.weight, self.essential, self.scale = 4.0, 4.0, 1.0
        self.digest = hash((number, element.digest, position.digest))

    def _seal(self) -> None:
        super()._seal()
        digests = [child.digest for child in self.children]
        self.digest = hash((self.label, *digests[:2], *sorted(digests[2:])))


class Bond(Group):
    """Its two ends, its order, and then any fields. Its key lets two atoms outweigh one atom and an order."""

    __slots__ = ("number",)

    def __init__(self, number: str, code: str, first: Node, second: Node, start: int, end: int) -> None:
        order = _ORDERS.get(code) or Value(ORDER, code)
        self.kind, self.children = BOND, (first, second, order)
        self.start, self.end, self.shift = start, end, 0
        self.name = self.label = None
        self.number, self.linked = number, True
        self.title = f"bond {first.shown}-{second.shown}"
        self.weight, self.essential, self.scale = 3.0, 3.0, 1.0
        self.key = first.digest + second.digest
        self.digest = hash((self.key, order.digest))

    def _seal(self) -> None:
        super()._seal()
        digests = [child.digest for child in self.children]
        self.key = sum(digests[:2])
        self.digest = hash((self.key, *sorted(digests[2:])))


class Skeleton:
    """The elements and the references that the atoms and bonds of one file share."""

    def __init__(self) -> None:
        self.element = cache(partial(Value, ELEMENT))
        self.reference = cache(_reference)


def _reference(number: str) -> Reference:
    return Reference(END, number, target=number, title=f"atom {number}")
