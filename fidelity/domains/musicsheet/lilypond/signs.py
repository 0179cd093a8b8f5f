"""Keys, metres, clefs, transpositions and written bar lines."""

from __future__ import annotations

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.lilypond.expressions import Command
from fidelity.domains.musicsheet.lilypond.pitches import Register
from fidelity.domains.musicsheet.model import BarLine, Sign, metre
from fidelity.syntax.patterns import compiled
from fidelity.tree import Extent, Value

_BAR_STYLES = {"|": "", "||": "double", "|.": "final", ".|": "heavy-light", "": "invisible"}
_REPEAT = compiled(r":[|.]++:?|[|.]++:")
_CLEF = compiled(r"([a-zA-Z]+)(?:([_^])(8|15))?")
_CLEFS = {"violin": "treble", "G": "treble", "F": "bass", "C": "alto", "mezzosoprano": "mezzo", "french": "G1"}
_MIDDLE_C = 60


def sign_of(command: Command, register: Register, time: float, staff: int) -> Sign:
    if command.name == "time":
        count, unit = map(int, command.text.split("/"))
        return metre(count, unit, command.at, time)
    if command.name == "key":
        kind, name = kinds.KEY, register.key(command.tones[0], command.text)
    elif command.name == "clef":
        kind, name = kinds.CLEF, _clef_name(command.text)
    else:
        semitones = Register().pitches(command.tones)[0].height - _MIDDLE_C
        kind, name = kinds.TRANSPOSITION, f"{semitones:+g} semitones"
    return Sign(Value(kind, name, *command.at), time, staff)


def _clef_name(written: str) -> str:
    if not (match := _CLEF.fullmatch(written)):
        return written
    octaves = int(match[3] or 0) // 7 * (-1 if match[2] == "_" else 1)
    return spelling.clef_name(_CLEFS.get(match[1], match[1]), None, octaves)


def bar_line(written: str, at: Extent) -> BarLine:
    if _REPEAT.fullmatch(written):
        return BarLine(*at, plays=2 * (written[0] == ":"), opens_repeat=written[-1] == ":")
    return BarLine(*at, style=_BAR_STYLES.get(written, written))
