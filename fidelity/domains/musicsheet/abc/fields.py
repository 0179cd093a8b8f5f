"""What the value of a field means: keys, metres, clefs, tempos and text."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import NamedTuple

from fidelity.domains.musicsheet import spelling
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import canonical_number
from fidelity.tree.decoding import composed

NAMES = {
    "A": "area",
    "B": "book",
    "C": "composer",
    "D": "discography",
    "F": "file",
    "G": "group",
    "H": "history",
    "N": "notes",
    "O": "origin",
    "P": "order of sections",
    "R": "rhythm",
    "S": "source",
    "T": "title",
    "Z": "transcription",
    "m": "macro",
}
ACCIDENTAL = r"(?:\^\^|__|=|[_^](?:[0-9]{0,3}/[0-9]{0,3})?)"

_MODES = {name[:3]: name for name in spelling.MODES} | {"": "major", "ion": "major", "m": "minor", "aeo": "minor"}
_KEY = compiled(r"([A-G])([#b♯♭]?)(?:(?! m=) *+((?i:(?:maj|min|ion|aeo|mix|dor|phr|lyd|loc)[a-z]*+|m(?![a-z]))))?")
_MODE_NAMES = " major minor ionian aeolian mixolydian dorian phrygian lydian locrian"
_KEY_ACCIDENTAL = compiled(rf" *+({ACCIDENTAL})([A-Ga-g])")
_METRE = compiled(r"\(?([0-9]{1,3}(?:\+[0-9]{1,3}){0,15})\)?/([1-9][0-9]{0,2})")
_FRACTION = r"[1-9][0-9]{0,3}(?:/[1-9][0-9]{0,3})?"
_TEMPO = compiled(rf"(?:(?:({_FRACTION}(?: +{_FRACTION}){{0,3}})|[CL]([1-9]?)) *= *)?([0-9]{{1,5}}(?:\.[0-9]+)?)")
_CLEF = compiled(r"(treble|alto|tenor|bass|baritone|soprano|mezzo|perc|none|[GFC])([1-5])?([-+]8)?")
_CLEF_SIGNS = {
    "treble": ("G", 2),
    "alto": ("C", 3),
    "tenor": ("C", 4),
    "bass": ("F", 4),
    "baritone": ("F", 3),
    "soprano": ("C", 1),
    "mezzo": ("C", 2),
    "perc": ("percussion", None),
}
_PROPERTY = compiled(r'([^\s="]++)(?:\s*+=\s*+(?:"([^"]*+)"?|(\S*+)))?|\S++')
_ESCAPE = compiled(
    r"\\(?:u([0-9a-fA-F]{4})|([`'^~\",ocvuH=.;])([A-Za-z])|(ss|AE|ae|OE|oe|AA|aa|/[Oo])|([\\%&]))|&#?\w+;"
)
_ACCENTS = dict(
    zip(
        "`'^~\",ocvuH=.;",
        "\u0300\u0301\u0302\u0303\u0308\u0327\u030a\u0327\u030c\u0306\u030b\u0304\u0307\u0328",
        strict=True,
    )
)
_LETTERS = {"ss": "ß", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "AA": "Å", "aa": "å", "/O": "Ø", "/o": "ø"}


class Key(NamedTuple):
    name: str
    alters: dict[str, float]


class Metre(NamedTuple):
    """The lengths are in quarters, and 0 in a free metre."""

    name: str
    length: Fraction
    beat: float
    compound: bool
    symbol: str = ""


NO_KEY = Key(spelling.key_name(0), spelling.signature(0))
FREE_METRE = Metre("free", Fraction(0), 0.0, False)


def alter_of(accidental: str) -> float:
    if "/" not in accidental:
        return accidental.count("^") - accidental.count("_")
    above, _, below = accidental[1:].partition("/")
    return (1 if accidental[0] == "^" else -1) * int(above or 1) / (int(below or 2) or 2)


def read_key(text: str) -> tuple[Key | None, str]:
    """The key that a K: field names, if it names one, and the rest of the field."""
    if text[:4].lower() == "none" or not text:
        return NO_KEY, text[4:]
    if text[:2] in ("HP", "Hp"):
        return Key(f"Highland pipes ({text[:2]})", spelling.signature(2)), text[2:]
    match = _KEY.match(text)
    if match is None:
        return None, text
    written_mode = (match[3] or "").lower()
    mode, end = _MODES[written_mode[:3]], match.end()
    alter = 1 if match[2] in ("#", "♯") else -1 if match[2] else 0
    fifths = spelling.fifths_of(match[1], alter, mode)
    alters = spelling.signature(fifths)
    if text[end:].lstrip().startswith("exp"):
        alters, end = spelling.signature(0), text.index("exp", end) + 3
    while extra := _KEY_ACCIDENTAL.match(text, end):
        alters[extra[2].upper()], end = alter_of(extra[1]), extra.end()
    # Only three letters of a mode count, but a misspelt rest is still something that was written.
    misspelt = "" if f" {written_mode}" in _MODE_NAMES else written_mode
    return Key(spelling.key_name(fifths, mode, alters), alters), f"{misspelt} {text[end:]}"


def read_metre(text: str) -> Metre | None:
    text = text.replace(" ", "")
    if text.lower() in ("none", ""):
        return FREE_METRE
    symbol = {"C": "common", "C|": "cut"}.get(text, "")
    match = _METRE.fullmatch({"common": "4/4", "cut": "2/2"}.get(symbol, text))
    if match is None:
        return None
    beats, unit = sum(map(int, match[1].split("+"))), int(match[2])
    return Metre(f"{match[1]}/{unit}", Fraction(4 * beats, unit), 4 / unit, beats > 3 and beats % 3 == 0, symbol)


def read_unit(text: str) -> Fraction | None:
    """An L: field, in quarters."""
    text = text.replace(" ", "")
    return 4 * Fraction(text) if re.fullmatch(_FRACTION, text) else None


def read_tempo(text: str, unit: Fraction) -> str | None:
    """A Q: field without its quoted words. A bare number counts unit lengths."""
    match = _TEMPO.fullmatch(text)
    if match is None:
        return None
    beat = 4 * sum(map(Fraction, match[1].split()), Fraction(0)) if match[1] else unit * int(match[2] or 1)
    return spelling.tempo_name(beat, canonical_number(match[3]) or match[3])


def read_clef(text: str) -> tuple[str, int] | None:
    """A clef's name, and the octaves by which it moves the notes."""
    match = _CLEF.fullmatch(text)
    if match is None:
        return None
    sign, line = _CLEF_SIGNS.get(match[1], (match[1], None))
    octaves = int(match[3] or 0) // 8
    return spelling.clef_name(sign, int(match[2]) if match[2] else line, octaves), octaves


def properties(text: str) -> list[tuple[str, str | None]]:
    """The `name=value` pairs and bare words of a K: or V: field."""
    return [(each[1] or each[0], each[3] if each[2] is None else each[2]) for each in _PROPERTY.finditer(text)]


def unescaped(text: str) -> str:
    return composed(_ESCAPE.sub(_character, text)) if "\\" in text or "&" in text else text


def _character(escape: Match) -> str:
    code, accent, letter, ligature, plain = escape.groups()
    if code:
        return escape[0] if 0xD800 <= int(code, 16) <= 0xDFFF else chr(int(code, 16))
    if accent:
        return letter + _ACCENTS[accent]
    if ligature or plain:
        return _LETTERS.get(ligature, plain)
    from html import unescape

    return unescape(escape[0]) if len(escape[0]) < 40 else escape[0]
