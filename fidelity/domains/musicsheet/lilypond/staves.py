"""Music that has been played out: what stands at what time, in quarters from the start."""

from __future__ import annotations

from dataclasses import dataclass, field

from fidelity.domains.musicsheet.lilypond.expressions import Command, Extent
from fidelity.domains.musicsheet.model import BarLine, Event, Sign
from fidelity.tree import Node


@dataclass(slots=True)
class Instrument:
    """A staff, or the staves of a keyboard.

    timing: upbeats and cadenzas.
    checks: the bar checks of each thread.
    unmeasured: Scheme sets the length of its bars, so they cannot be checked.
    """

    details: list[Node] = field(default_factory=list)
    staves: int = 0
    threads: list[Thread] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)
    lines: dict[float, BarLine] = field(default_factory=dict)
    timing: list[tuple[float, Command]] = field(default_factory=list)
    unmeasured: bool = False


@dataclass(slots=True)
class Thread:
    """Events one after another. One with no pitches holds the marks of a spacer.

    sounds: it has notes or rests.
    waiting: marks for its next event.
    """

    instrument: Instrument
    staff: int
    start: float
    end: float
    at: Extent
    events: list[tuple[float, Event]] = field(default_factory=list)
    checks: list[tuple[float, Extent]] = field(default_factory=list)
    waiting: list[Node] = field(default_factory=list)
    sounds: bool = False


@dataclass(slots=True)
class Singer:
    """The notes that lyrics go under, each with whether it only carries on the syllable before."""

    notes: list[tuple[Event, bool]] = field(default_factory=list)
    verses: int = 0
    slurred: bool = False
    beamed: bool = False
    tied: bool = False
    melisma: bool = False


def instant(time: float) -> float:
    """A time that can be a key."""
    return round(time, 5)
