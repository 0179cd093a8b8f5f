"""Atoms and bonds, as they are before any charge, wedge or other field is added."""

from __future__ import annotations

from fidelity.tree import Group, Kind, Node, Point, Reference, Value

ATOM = Kind("atom", record=True)
ELEMENT = Kind("element", "essential")
POSITION = Kind("position", "essential")
BOND = Kind("bond", record=True)
END = Kind("atom", "essential", family="end")
ORDER = Kind("order", "essential")

_NAMES = {"1": "single", "2": "double", "3": "triple", "4": "aromatic", "8": "any", "9": "dative"}
_ORDERS = {code: Value(ORDER, name) for code, name in _NAMES.items()}
_COMMON_ELEMENTS = {symbol: Value(ELEMENT, symbol) for symbol in "HCNO"}


def atom(number: str, symbol: str, shown: str, meaning: str, start: int, end: int) -> Group:
    """Its children are its element, its position, and then any fields."""
    position = Point(POSITION, shown, start, end, None, meaning)
    position.weight = position.essential = 3.0  # as its three numbers would
    element = _COMMON_ELEMENTS.get(symbol) or Value(ELEMENT, symbol)
    return Group(ATOM, (element, position), start, end, title=f"atom {number} ({symbol})", label=number)


class Bond(Group):
    """Its two ends, its order, and then any fields. Its key lets two atoms outweigh one atom and an order.

    It starts out with a fixed shape, so it is sealed without a loop.
    """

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


class References(dict[str, Reference]):
    """Those to atoms, by their numbers. The bonds of one file share them."""

    def __missing__(self, number: str) -> Reference:
        reference = self[number] = Reference(END, number, target=number, title=f"atom {number}")
        return reference
