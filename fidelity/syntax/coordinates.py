"""The decimals of files that are mostly coordinates."""

from __future__ import annotations

from fidelity.tree import canonical_number

#: A pattern for a decimal in its usual spellings. Its one group is what `canonical_number` would give.
COORDINATE = r"(?:-(?=[0.]++(?![0-9])))?+(-?(?:0|[1-9][0-9]{0,9}+)(?![0-9])(?:\.[0-9]{0,19}[1-9](?!\.))?+)\.?0*+"

#: A decimal of no more characters is the shortest spelling of its double.
SHORT_DECIMAL = 15


def as_double(number: str) -> str:
    """A canonical number as a reader takes it, so that `21.600000000000001` is `21.6`."""
    if len(number) <= SHORT_DECIMAL or "." not in number:
        return number
    shortest = repr(float(number))
    return number if shortest == number else canonical_number(shortest) or number
