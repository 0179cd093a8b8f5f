"""Music that has been played out: what stands at what time, in quarters from the start."""

from __future__ import annotations

from dataclasses import dataclass, field

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.lilypond.expressions import Command
from fidelity.domains.musicsheet.model import SILENT, BarLine, Event, Pitch, Sign
from fidelity.tree import Extent, Node, Value

#: The pitch of a rest that fills whole bars, by which it is known when they are cut.
BAR_REST = Pitch(SILENT, Value(kinds.PITCH, "rest"))


@dataclass(slots=True)
class Instrument:
    """A staff, or the staves of a keyboard.

    timing: upbeats and cadenzas.
    unmeasured: Scheme sets the length of its bars, so they cannot be checked.
    """

    details: list[Node] = field(default_factory=list)
    staves: int = 0
    threads: list[Thread] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)
    lines: dict[float, BarLine] = field(default_factory=dict)
    timing: list[tuple[float, Command]] = field(default_factory=list)
    unmeasured: bool = False

    def add_line(self, time: float, new: BarLine) -> None:
        """Those at one time are one."""
        line = self.lines.setdefault(instant(time), new)
        line.style, line.ending = new.style or line.style, new.ending or line.ending
        line.plays = new.plays or line.plays
        line.opens_repeat |= new.opens_repeat


@dataclass(slots=True)
class Thread:
    """Events one after another. One with no pitches holds the marks of a spacer.

    checks: the time and the place of each bar check.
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

    def add(self, note: Event) -> None:
        self.notes.append((note, self.slurred or self.tied or self.beamed or self.melisma))
        self.tied = False


def instant(time: float) -> float:
    """A time that can be a key."""
    return round(time, 5)
