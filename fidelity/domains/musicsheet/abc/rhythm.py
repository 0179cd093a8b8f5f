"""How long a note lasts, under the unit length, tuplets and broken rhythms."""

from __future__ import annotations

from fractions import Fraction

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.abc.settings import Settings
from fidelity.domains.musicsheet.abc.tokens import factor_of
from fidelity.tree import Inherited, Value

Ratio = tuple[int, int]
#: A duration's node, and its length in quarters.
Duration = tuple[Value, float]

UNSCALED = (1, 1)

#: In the time of how many notes a tuplet is played, where the metre does not decide.
_TUPLET_TIMES = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


class Rhythm:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.known: dict[tuple[str, int, int], Duration] = {}
        #: What a `>` or a `<` leaves for the next note.
        self.broken: Ratio | None = None
        self._last = ("", *UNSCALED)
        self._tuplet = UNSCALED
        self._tuplet_left = 0

    def duration(self, length: str, above: int, below: int) -> Duration:
        """From a note's written length, and the fraction that scales it."""
        written = length, above, below
        if written not in self.known:
            factor = factor_of(length) * Fraction(above, below)
            quarters = factor * self._settings.unit_length()
            value = Value(kinds.DURATION, spelling.duration_name(quarters))
            self.known[written] = Inherited(value, self._settings.unit_at, str(factor)), float(quarters)
        return self.known[written]

    def next_note(self, length: str, times: Ratio) -> Duration:
        above, below = times
        if self._tuplet_left:
            self._tuplet_left -= 1
            above, below = above * self._tuplet[0], below * self._tuplet[1]
        if self.broken:
            above, below = above * self.broken[0], below * self.broken[1]
            self.broken = None
        self._last = length, above, below
        return self.known.get(self._last) or self.duration(*self._last)

    def break_after_last(self, arrows: str) -> Duration:
        """The last note's duration once `>` or `<` follows it."""
        parts = 2 ** len(arrows)
        longer, shorter = (2 * parts - 1, parts), (1, parts)
        first, self.broken = (longer, shorter) if arrows[0] == ">" else (shorter, longer)
        length, above, below = self._last
        return self.duration(length, above * first[0], below * first[1])

    def start_tuplet(self, numbers: str) -> str:
        """Takes the `p:q:r` after a bracket, and gives the tuplet's ratio."""
        notes, time, count = (int(each or 0) for each in f"{numbers}::".split(":")[:3])
        time = time or _TUPLET_TIMES.get(notes) or (3 if self._settings.metre.compound else 2)
        self._tuplet, self._tuplet_left = (time, notes), count or notes
        return f"{notes}:{time}"
