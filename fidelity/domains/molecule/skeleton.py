"""Atoms and bonds, as they are before any charge, wedge or other field is added."""

from __future__ import annotations

from operator import attrgetter

from fidelity.tree import Group, Kind, Node, Point, Reference, Value

ATOM = Kind("atom", record=True)
ELEMENT = Kind("element", "essential")
POSITION = Kind("position", "essential")
BOND = Kind("bond", record=True)
END = Kind("atom", "essential", family="end")
ORDER = Kind("order", "essential")

_DIGEST = attrgetter("digest")
_NAMES = {"1": "single", "2": "double", "3": "triple", "4": "aromatic", "8": "any", "9": "dative"}
_ORDERS = {code: Value(ORDER, name) for code, name in _NAMES.items()}


def atom(number: str, symbol: str, shown: str, meaning: str, start: int, end: int) -> Group:
    """Its children are its element, its position, and then any fields."""
    position = Point(POSITION, shown, start, end, None, meaning)
    position.weight = position.essential = 3.0  # as its three numbers would
    return Group(ATOM, (Value(ELEMENT, symbol), position), start, end, title=f"atom {number} ({symbol})", label=number)


class Bond(Group):
    """Its two ends, its order, and then any fields. Its key lets two atoms outweigh one atom and an order."""

    __slots__ = ("number",)

    def __init__(self, number: str, code: str, first: Node, second: Node, start: int, end: int) -> None:
        children = first, second, _ORDERS.get(code) or Value(ORDER, code)
        Group.__init__(self, BOND, children, start, end, title=f"bond {first.shown}-{second.shown}")
        self.number = number

    def _seal(self) -> None:
        Group._seal(self)
        self.key = sum(map(_DIGEST, self.children[:2]))


class References(dict[str, Reference]):
    """Those to atoms, by their numbers. The bonds of one file share them."""

    def __missing__(self, number: str) -> Reference:
        reference = self[number] = Reference(END, number, target=number, title=f"atom {number}")
        return reference
