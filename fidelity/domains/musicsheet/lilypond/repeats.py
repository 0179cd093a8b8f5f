"""The order in which a `\\repeat` is played. Its music is the body, and then the endings."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.domains.musicsheet.lilypond.expressions import Command, Music
from fidelity.domains.musicsheet.model import BarLine


def unfolded(repeat: Command) -> Iterator[int]:
    """The indexes in its music, turn by turn. The first ending serves the turns that have none of their own."""
    count, endings = int(repeat.number), len(repeat.music) - 1
    spare_turns = max(count - endings, 0)
    for turn in range(max(count, endings, 1)):
        yield 0
        if endings:
            yield 1 + max(turn - spare_turns, 0)


def with_bar_lines(repeat: Command) -> Iterator[Music | BarLine]:
    """Its music once, as it is printed."""
    count, (body, *endings) = int(repeat.number), repeat.music
    yield BarLine(*repeat.at, opens_repeat=True)
    yield body
    first = max(count - len(endings), 0) + 1
    for index, music in enumerate(endings):
        turns = range(1, first + 1) if index == 0 else [first + index]
        yield BarLine(*repeat.at, ending=",".join(map(str, turns)))
        yield music
        if index < len(endings) - 1 or index == 0:
            yield BarLine(*repeat.at, plays=2 if count >= len(endings) > 1 else count)
    if not endings:
        yield BarLine(*repeat.at, plays=count or 1)
