"""What LilyPond calls notes, marks and chords."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cache
from operator import eq

from fidelity.domains.musicsheet import kinds
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind

STEPS = "CDEFGAB"
DEFAULT_LANGUAGE = "nederlands"

_LETTERS, _SYLLABLES = "c d e f g a b", "do re mi fa sol la si"
_NORDIC = "c d e f g a h"
#: The seven names, then the suffixes that raise and that lower by a semitone, and by a quarter tone.
_LANGUAGES = {
    "nederlands": (_LETTERS, "is", "es", "ih", "eh"),
    "english": (_LETTERS, "s sharp -sharp", "f flat -flat", "qs", "qf"),
    "deutsch": (_NORDIC, "is", "es", "ih", "eh"),
    "italiano": (_SYLLABLES, "d", "b", "sd", "sb"),
    "espanol": (_SYLLABLES, "s", "b", "cs", "cb"),
    "catalan": (_SYLLABLES, "d s", "b", "qd", "qb"),
    "portugues": (_SYLLABLES, "s", "b", "sqt", "bqt"),
    "vlaams": (_SYLLABLES, "k", "b", "hk", "hb"),
    "svenska": (_NORDIC, "iss", "ess", "ih", "eh"),
    "norsk": (_NORDIC, "is iss", "es ess", "ih", "eh"),
}
_ALIASES = {
    "español": "espanol",
    "français": "italiano",
    "català": "catalan",
    "português": "portugues",
    "suomi": "deutsch",
}
_TIMED_WORD = compiled(r"(?<![\w\\#'-])[a-z]{1,8}+(?=[',]|[0-9])")

SCRIPTS = {
    ".": "staccato",
    ">": "accent",
    "-": "tenuto",
    "^": "marcato",
    "!": "staccatissimo",
    "|": "staccatissimo",
    "_": "portato",
    "+": "stopped",
}
_ARTICULATIONS = {
    "marcato": "strong accent",
    "portato": "detached legato",
    "prall": "inverted mordent",
    "reverseturn": "inverted turn",
    "upbow": "up bow",
    "downbow": "down bow",
    "open": "open string",
    "flageolet": "harmonic",
    "snappizzicato": "snap pizzicato",
    "thumb": "thumb position",
    "breathe": "breath mark",
    "fermataMarkup": "fermata",
}
_SAME_NAME = """staccato accent tenuto staccatissimo stopped fermata trill turn mordent arpeggio glissando espressivo
    prallprall prallmordent upprall downprall upmordent downmordent pralldown prallup lineprall shortfermata
    longfermata verylongfermata lheel rheel ltoe rtoe laissezVibrer repeatTie startTrillSpan stopTrillSpan"""
_DYNAMICS = "ppppp pppp ppp pp p mp mf f ff fff ffff fffff fp sf sff sfp sp spp sfz fz rfz"
_DIRECTIONS = "segno coda varcoda sustainOn sustainOff sostenutoOn sostenutoOff unaCorda treCorde cresc decresc dim"
#: The commands that mark the note before them.
MARKS: dict[str, tuple[Kind, str]] = {
    **{name: (kinds.ARTICULATION, name) for name in _SAME_NAME.split()},
    **{name: (kinds.ARTICULATION, meaning) for name, meaning in _ARTICULATIONS.items()},
    **{name: (kinds.DYNAMIC, name) for name in _DYNAMICS.split()},
    **{name: (kinds.DIRECTION, name) for name in _DIRECTIONS.split()},
    **dict.fromkeys(("<", "cr"), (kinds.DYNAMIC, "crescendo")),
    **dict.fromkeys((">", "decr"), (kinds.DYNAMIC, "diminuendo")),
    **dict.fromkeys(("!", "endcr", "enddecr"), (kinds.DYNAMIC, "hairpin end")),
}
_CHORDS = {"maj": "maj7", "7+": "maj7", "m7.5-": "m7b5", "m7+": "mmaj7", "1.5": "5", "5+": "aug", "7.5+": "aug7"}


def language_of(name: str) -> str | None:
    name = _ALIASES.get(name, name)
    return name if name in _LANGUAGES else None


@cache
def note_names(language: str) -> dict[str, tuple[int, float]]:
    """The step and the alteration of each name."""
    letters, sharps, flats, half_sharp, half_flat = _LANGUAGES[language]
    suffixes: dict[str, float] = {"": 0, "x": 2, "-natural": 0} if language == "english" else {"": 0}
    for sign, whole, half in ((1, sharps, half_sharp), (-1, flats, half_flat)):
        for each in whole.split():
            suffixes |= {each: sign, each + each.lstrip("-"): 2 * sign, half: sign / 2, each + half: sign * 1.5}
    names = {
        letter + end: (step, alter) for step, letter in enumerate(letters.split()) for end, alter in suffixes.items()
    }
    names |= {name[0] + name[2:]: pitch for name, pitch in names.items() if name.startswith(("ees", "aes"))}
    names |= {"ré" + name[2:]: pitch for name, pitch in names.items() if name.startswith("re")}
    if letters == _NORDIC:
        names |= {"b": (6, -1), "bes": (6, -2), "asas": (5, -2)}
    return names


def likely_language(text: str) -> str:
    """The default, unless another fits far better, as where an include sets it."""
    words = Counter(_TIMED_WORD.findall(text))

    def known(language: str) -> int:
        return sum(words[word] for word in words.keys() & note_names(language).keys())

    usual = known(DEFAULT_LANGUAGE)
    if sum(words.values()) - usual - words["r"] - words["s"] < 4:
        return DEFAULT_LANGUAGE
    best = max(_LANGUAGES, key=known)
    return best if known(best) > usual * 1.02 + 3 else DEFAULT_LANGUAGE


def nearest_name(word: str, names: Mapping[str, tuple[int, float]]) -> str:
    """The note that a misspelt one was probably meant to be, so that the next keeps its octave."""
    return max(names, key=lambda name: (name[0] == word[0], sum(map(eq, name, word)), len(name) == len(word)))


def chord_quality(modifiers: str) -> str:
    return _CHORDS.get(modifiers, modifiers)
