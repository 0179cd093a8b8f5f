"""Numbers that only count, such as those of cues or of continued lines. They are checked, not compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.tree.twins import twinned

_LONGEST = 18


@twinned
def whole_number(text: str) -> int | None:
    """The number that these digits spell, or None for anything else."""
    text = text.strip()
    return int(text) if text.isascii() and text.isdigit() and len(text) <= _LONGEST else None


def out_of_step(numbers: Sequence[int | None], first: int | None = None) -> Iterator[tuple[int, int]]:
    """The index of each number that breaks the count, and the number that was due. None is a missing one.

    One wrong number is one break, and so is a jump. Without `first`, the count may start anywhere.
    """
    if first is None:
        known = [number - index for index, number in enumerate(numbers[:2]) if number is not None]
        first = 1 if 1 in known or not known else known[0]
    if numbers == list(range(first, first + len(numbers))):
        return
    due = resumed = first
    for index, number in enumerate(numbers):
        if number not in (due, resumed):
            yield index, due
        elif number == resumed:
            due = resumed
        due += 1
        resumed = due if number is None else number + 1
