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


class Bond(Group):
    """Its two ends, its order, and then any fields."""

    __slots__ = ("number",)

    number: str

    def _seal(self) -> None:
        Group._seal(self)
        # The key lets two atoms outweigh one atom and an order. It is set here so that it follows a relabelling.
        self.key = self.children[0].digest + self.children[1].digest


class Skeleton:
    """Makes the atoms and bonds of one file, which share their elements and their references."""

    def __init__(self) -> None:
        self.element = cache(partial(Value, ELEMENT))
        self.reference = cache(_reference)

    def atom(self, number: str, symbol: str, shown: str, meaning: str, start: int, end: int) -> Node:
        position = Point(POSITION, shown, start, end, None, meaning)
        position.weight = position.essential = 3.0  # as its three numbers would
        title = f"atom {number} ({symbol})"
        return Group(ATOM, [self.element(symbol), position], start, end, title=title, label=number)

    def bond(self, number: str, order: str, first: str, second: str, start: int, end: int) -> Node:
        values = [self.reference(first), self.reference(second), _ORDERS.get(order) or Value(ORDER, order)]
        bond = Bond(BOND, values, start, end)
        bond.number, bond.title = number, f"bond {first}-{second}"
        return bond


def _reference(number: str) -> Reference:
    return Reference(END, number, target=number, title=f"atom {number}")
