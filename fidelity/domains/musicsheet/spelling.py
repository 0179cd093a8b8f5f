"""One spelling for each pitch, duration, key and chord: a musician's."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from fidelity.syntax.patterns import compiled

SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
#: How many fifths a mode's tonic lies above that of the major key with its signature.
MODES = {"major": 0, "minor": 3, "dorian": 2, "phrygian": 4, "lydian": -1, "mixolydian": 1, "locrian": 5}
#: The length of each note value, in quarters.
NOTE_VALUES = {
    name: Fraction(32, 2**halvings)
    for halvings, name in enumerate(
        ["maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th"]
    )
} | {"512th": Fraction(1, 128), "1024th": Fraction(1, 256)}

_FIFTHS = "FCGDAEB"
_ACCIDENTALS: dict[float, str] = {0: "", 1: "#", 2: "##", -1: "b", -2: "bb"}
_DURATIONS = {
    length * factor: prefix + name
    for prefix, factor in (
        ("", 1),
        ("dotted ", Fraction(3, 2)),
        ("double-dotted ", Fraction(7, 4)),
        ("triplet ", Fraction(2, 3)),
        ("quintuplet ", Fraction(4, 5)),
    )
    for name, length in NOTE_VALUES.items()
}
LENGTHS = {name: length for length, name in _DURATIONS.items()}
_CLEFS = {"G2": "treble", "F4": "bass", "F3": "baritone", "C1": "soprano", "C2": "mezzo", "C3": "alto", "C4": "tenor"}
_CHORD = compiled(r"([A-G][#b]?)([^/]*+(?:/[0-9][^/]*+)?)(?:/([A-Ga-g][#b]?))?")
_LONGEST_CHORD = 39
# A chord in brackets is an alternative, and so no part of the one before it.
_ALTERNATIVE = compiled(r"\([A-G]")
_QUALITY = compiled(r"(?:minor|min|mi|-)(?![a-z])|(?:Maj|MAJ|ma|M|Δ)(?=[0-9])")
_QUALITIES = {"major": "", "maj": "", "M": "", "+": "aug", "°": "dim", "o": "dim"}
_SUFFIXES = {"sus": "sus4", "7sus": "7sus4", "o7": "dim7", "°7": "dim7", "+7": "aug7", "7+": "aug7", "ø7": "m7b5"}
_PLAIN_SIGNS = str.maketrans({"♯": "#", "♭": "b", "(": "", ")": ""})


def accidental(alter: float) -> str:
    return _ACCIDENTALS.get(alter, f"({alter:+g})")


def pitch_name(step: str, alter: float, octave: int) -> str:
    return f"{step}{accidental(alter)}{octave}"


def height(step: str, alter: float, octave: int) -> float:
    """The pitch as MIDI numbers it."""
    return 12 * (octave + 1) + SEMITONES[step] + alter


def duration_name(quarters: Fraction) -> str:
    return _DURATIONS.get(quarters) or f"{quarters} quarters"


def dotted(quarters: Fraction, dots: int) -> Fraction:
    return quarters * (2 - Fraction(1, 2**dots))


def length_name(quarters: float) -> str:
    """The name of the duration that a sum of lengths stands for."""
    return duration_name(Fraction(quarters).limit_denominator(20_000))


def mode_name(mode: str) -> str:
    return {"": "major", "none": "major", "ionian": "major", "aeolian": "minor"}.get(mode, mode)


def fifths_of(tonic: str, alter: int, mode: str) -> int:
    return _FIFTHS.index(tonic) - 1 + 7 * alter - MODES[mode]


def signature(fifths: int) -> dict[str, float]:
    """What a key signature does to each letter."""
    return {step: (fifths + 6 - index) // 7 for index, step in enumerate(_FIFTHS)}


def key_name(fifths: int, mode: str = "major", alters: Mapping[str, float] | None = None) -> str:
    """`D major`, and after it any `alters` that depart from its signature."""
    mode = mode_name(mode)
    alter, index = divmod(fifths + 1 + MODES.get(mode, 0), 7)
    usual = signature(fifths)
    others = [step + (accidental(alters[step]) or "♮") for step in _FIFTHS if alters and alters[step] != usual[step]]
    return f"{_FIFTHS[index]}{accidental(alter)} {mode}" + (f" with {' '.join(others)}" if others else "")


def clef_name(sign: str, line: int | None = None, octaves: int = 0) -> str:
    if sign in ("G", "F", "C"):
        sign += str(line or {"G": 2, "F": 4, "C": 3}[sign])
    return _CLEFS.get(sign, sign) + (f"{7 * octaves + (1 if octaves > 0 else -1):+}" if octaves else "")


def tempo_name(beat: Fraction, per_minute: str) -> str:
    return f"{duration_name(beat)} = {per_minute}"


def chord_name(text: str) -> str:
    """`Amin7` and `A-7` as `Am7`. What is no chord stays as it is."""
    if len(text) > _LONGEST_CHORD or _ALTERNATIVE.search(text):
        return text
    match = _CHORD.fullmatch(text.translate(_PLAIN_SIGNS))
    if match is None:
        return text
    root, suffix, bass = match.groups("")
    if suffix in _QUALITIES:
        suffix = _QUALITIES[suffix]
    elif quality := _QUALITY.match(suffix):
        suffix = ("m" if quality[0] in ("minor", "min", "mi", "-") else "maj") + suffix[quality.end() :]
    return root + _SUFFIXES.get(suffix, suffix) + (f"/{bass.capitalize()}" if bass else "")
