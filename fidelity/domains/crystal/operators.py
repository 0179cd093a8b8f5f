"""Symmetry operators, such as `1/2+x,-y,z`, by what they do."""

from __future__ import annotations

from math import gcd
from typing import NamedTuple

from fidelity.syntax.patterns import compiled

#: Translations count in this many parts of a cell, so that every fraction in use is a whole number.
PARTS = 5040

_TERM = compiled(r"([-+])(?:([0-9]{1,6}\.?[0-9]{0,16}|\.[0-9]{1,16})(?:/([0-9]{1,4}))?\*?)?([xyz])?")
_PARTED_WORDS = compiled(r"[\w.]\s++[\w.]")
_LONGEST = 200
# 0.333 is a third, but 0.33 is not.
_LEAST_DECIMALS = 3

Row = tuple[int, int, int]


class Operator(NamedTuple):
    rotation: tuple[Row, ...]
    translation: tuple[int, ...]

    def __str__(self) -> str:
        return ",".join(map(_spelled, self.rotation, self.translation))

    def shifted(self, cells: tuple[int, ...]) -> Operator:
        return Operator(self.rotation, tuple(t + PARTS * n for t, n in zip(self.translation, cells, strict=True)))

    def in_cell(self) -> Operator:
        """Without whole translations of the lattice."""
        return Operator(self.rotation, tuple(t % PARTS for t in self.translation))


IDENTITY = Operator(((1, 0, 0), (0, 1, 0), (0, 0, 1)), (0, 0, 0))


def read_operator(text: str) -> Operator | None:
    components = [each for part in components_of(text) if (each := _component(part))]
    return Operator(*zip(*components, strict=True)) if len(components) == 3 else None


def spell_component(part: str) -> str:
    """`1/2+X` as `x+1/2`, and as nothing if it is no third of an operator."""
    component = _component(part)
    return _spelled(*component) if component else ""


def components_of(text: str) -> list[str]:
    return text.split(",") if len(text) <= _LONGEST and text.count(",") == 2 else []


def _component(part: str) -> tuple[Row, int] | None:
    if _PARTED_WORDS.search(part):
        return None
    part = "".join(part.lower().split())
    if not part.startswith(("+", "-")):
        part = f"+{part}"
    factors, shift, position = [0, 0, 0], 0, 0
    while position < len(part):
        term = _TERM.match(part, position)
        if term is None or not (term[2] or term[4]):
            return None
        parts = _in_parts(term[2], term[3]) if term[2] else PARTS
        if parts is None or (term[4] and parts % PARTS):
            return None
        if term[1] == "-":
            parts = -parts
        if term[4]:
            factors["xyz".index(term[4])] += parts // PARTS
        else:
            shift += parts
        position = term.end()
    return ((factors[0], factors[1], factors[2]), shift) if any(factors) else None


def _in_parts(number: str, denominator: str | None) -> int | None:
    whole, _, decimals = number.partition(".")
    decimals = decimals.rstrip("0")
    digits, scale = int(f"0{whole}{decimals}"), int((denominator or "1") + "0" * len(decimals))
    if not scale:
        return None
    if not digits * PARTS % scale:
        return digits * PARTS // scale
    twelfths = None if denominator else rounded_twelfths(digits, len(decimals))
    return None if twelfths is None else twelfths * PARTS // 12


def rounded_twelfths(digits: int, decimals: int) -> int | None:
    """The number of twelfths that `digits / 10**decimals` stands for, as 0.6667 and 0.6666 do for eight."""
    scale: int = 10**decimals
    twelfths = (24 * digits + scale) // (2 * scale)
    cut, rounded = twelfths * scale // 12, (twelfths * scale + 6) // 12
    return twelfths if decimals >= _LEAST_DECIMALS and twelfths % 3 and digits in (cut, rounded) else None


def _spelled(row: Row, shift: int) -> str:
    terms = [
        f"{'-' if factor < 0 else '+'}{abs(factor) if abs(factor) > 1 else ''}{axis}"
        for factor, axis in zip(row, "xyz", strict=True)
        if factor
    ]
    if shift:
        common = gcd(shift, PARTS)
        terms.append(f"{shift // common:+}" + (f"/{PARTS // common}" if common < PARTS else ""))
    return "".join(terms).removeprefix("+")
