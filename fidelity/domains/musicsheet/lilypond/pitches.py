"""Octaves and transposition. A note's place counts lines and spaces up from C0."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.lilypond.expressions import Command, Tone
from fidelity.domains.musicsheet.lilypond.names import STEPS
from fidelity.domains.musicsheet.model import Pitch
from fidelity.tree import Extent, Inherited, Value

#: With no pitch after `\relative`, the first note is absolute, as it is when measured from this F.
_UNMARKED_F = 24


@dataclass(slots=True)
class Register:
    """reference: the place of the last note, in relative mode. octaves: what `\\fixed` adds."""

    reference: int | None = None
    octaves: int = 0
    steps: int = 0
    semitones: float = 0
    transposed_at: Extent | None = None
    #: One node for each pitch, which the registers within this one share.
    pitch: Callable[[int, float], Pitch] = field(default_factory=lambda: cache(_pitch))

    def within(self, command: Command) -> Register:
        """The register inside `\\relative`, `\\fixed`, `\\absolute` or `\\transpose`."""
        inner, tones = replace(self, reference=None, octaves=0), command.tones
        if command.name == "relative":
            inner.reference = _place(tones[0]) if tones else _UNMARKED_F
        elif command.name == "fixed":
            inner.octaves = tones[0].octave
        elif command.name == "transpose":
            old, new = tones
            inner.octaves, inner.transposed_at = self.octaves, command.at
            inner.steps += _place(new) - _place(old)
            inner.semitones += _height(_place(new), new.alter) - _height(_place(old), old.alter)
        return inner

    def pitches(self, tones: Sequence[Tone]) -> list[Pitch]:
        """In a chord each note follows the one before, and the next note follows the first."""
        pitches: list[Pitch] = []
        previous = self.reference
        for step, alter, octave, checked, misspelt in tones:
            if previous is None:
                place = 7 * (3 + octave + self.octaves) + step
            else:
                nearest = previous + (step - previous + 3) % 7 - 3
                previous = place = nearest + 7 * octave if checked is None else 7 * (3 + checked) + step
                if not pitches:
                    self.reference = place
            pitch = self.pitch(place, alter)
            if misspelt:
                pitch = Pitch(pitch.height, Value(kinds.PITCH, misspelt))
            elif self.transposed_at:
                moved = self.pitch(*self._transposed(place, alter))
                pitch = Pitch(moved.height, Inherited(moved.node, self.transposed_at, pitch.node.meaning))
            pitches.append(pitch)
        return pitches

    def check(self, tone: Tone) -> None:
        """Bring the reference within a fourth of the tone."""
        if self.reference is not None:
            self.reference = _place(tone) + (self.reference - _place(tone) + 3) % 7 - 3

    def key(self, tonic: Tone, mode: str) -> str:
        return f"{self._letter(tonic)} {spelling.mode_name(mode)}"

    def chord(self, tones: Sequence[Tone], quality: str) -> str:
        if not tones:
            return "N.C."
        root, *bass = map(self._letter, tones)
        return spelling.chord_name("/".join([root + quality, *bass]))

    def _letter(self, tone: Tone) -> str:
        if tone.misspelt:
            return tone.misspelt
        place, alter = self._transposed(tone.step, tone.alter)
        return STEPS[place % 7] + spelling.accidental(alter)

    def _transposed(self, place: int, alter: float) -> tuple[int, float]:
        moved = place + self.steps
        return moved, _height(place, alter) + self.semitones - _height(moved, 0)


def _place(tone: Tone) -> int:
    return 7 * (3 + tone.octave) + tone.step


def _height(place: int, alter: float) -> float:
    return spelling.height(STEPS[place % 7], alter, place // 7)


def _pitch(place: int, alter: float) -> Pitch:
    name = spelling.pitch_name(STEPS[place % 7], alter, place // 7)
    return Pitch(_height(place, alter), Value(kinds.PITCH, name))
