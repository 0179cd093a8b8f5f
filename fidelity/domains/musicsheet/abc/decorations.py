"""Decorations, under the names that the other formats share."""

from __future__ import annotations

from fidelity.domains.musicsheet import kinds
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Text, Value

#: The one-letter forms, which a U: field may redefine.
SHORTHAND = {
    ".": "staccato",
    "~": "roll",
    "H": "fermata",
    "L": "accent",
    "M": "lowermordent",
    "O": "coda",
    "P": "uppermordent",
    "S": "segno",
    "T": "trill",
    "u": "upbow",
    "v": "downbow",
}

_ARTICULATIONS = {
    ">": "accent",
    "emphasis": "accent",
    "^": "strong accent",
    "marcato": "strong accent",
    "wedge": "staccatissimo",
    "lowermordent": "mordent",
    "uppermordent": "inverted mordent",
    "pralltriller": "inverted mordent",
    "invertedturn": "inverted turn",
    "invertedfermata": "fermata",
    "upbow": "up bow",
    "downbow": "down bow",
    "open": "open string",
    "+": "stopped",
    "plus": "stopped",
    "snap": "snap pizzicato",
    "thumb": "thumb position",
    "breath": "breath mark",
    "slide": "scoop",
}
_HAIRPINS = {
    "<(": "crescendo",
    "crescendo(": "crescendo",
    ">(": "diminuendo",
    "diminuendo(": "diminuendo",
} | dict.fromkeys(("<)", "crescendo)", ">)", "diminuendo)"), "hairpin end")
_WORDS = {"D.C.": "D.C.", "D.S.": "D.S.", "dacapo": "Da Capo", "dacoda": "Da Coda", "fine": "Fine"}
_DYNAMIC = compiled(r"p{1,6}|f{1,6}|m[pf]|s?f[pz]|sf|sffz|rfz?")


def decoration(name: str, start: int, end: int) -> Node:
    if name in _HAIRPINS or _DYNAMIC.fullmatch(name):
        return Value(kinds.DYNAMIC, _HAIRPINS.get(name, name), start, end)
    if name in _WORDS:
        return Text(kinds.WORDS, _WORDS[name], start, end)
    if name in ("segno", "coda"):
        return Value(kinds.DIRECTION, name, start, end)
    if name.isdigit():
        return Value(kinds.FINGERING, name, start, end)
    return Value(kinds.ARTICULATION, _ARTICULATIONS.get(name, name), start, end)
