"""What a letter sounds as, under the key and the accidentals before it."""

from __future__ import annotations

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.abc import fields
from fidelity.domains.musicsheet.abc.settings import Settings
from fidelity.domains.musicsheet.model import Pitch
from fidelity.tree import Extent, Inherited, Value


class Pitches:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        #: Those written so far in the bar, each with its place.
        self.accidentals: dict[str, tuple[float, Extent]] = {}
        #: By letter, what a tie carries to the next note, even over a bar line.
        self.held: dict[str, Pitch] = {}
        #: By letter, what the settings alone give.
        self.known: dict[str, Pitch] = {}

    def read(self, accidental: str | None, letter: str, at: Extent) -> Pitch:
        if letter in self.known and not (accidental or self.accidentals or self.held):
            return self.known[letter]
        settings = self._settings
        step = letter[0].upper()
        octave = 4 + letter[0].islower() + letter.count("'") - letter.count(",")
        written = f"{step}{octave}"
        octave += settings.octaves + settings.clef_octaves
        scope = step if settings.propagation == "pitch" else written
        if accidental:
            alter, origin = fields.alter_of(accidental), settings.key_at
            written = accidental + written
            if settings.propagation != "not":
                self.accidentals[scope] = alter, at
        elif letter in self.held:
            return self.held[letter]
        else:
            alter, origin = self.accidentals.get(scope) or (settings.key.alters[step], settings.key_at)
        if settings.octaves_at and (accidental or not alter):
            origin = settings.octaves_at
        node = Inherited(Value(kinds.PITCH, spelling.pitch_name(step, alter, octave)), origin, written)
        pitch = Pitch(spelling.height(step, alter, octave), node)
        if not accidental and scope not in self.accidentals:
            self.known[letter] = pitch
        return pitch
