"""Sheet music: MusicXML, ABC and LilyPond, and through music21 Humdrum, MEI and MIDI.

Every format is read to the same model: tunes that hold voices, each a run of signs, notes and bar
lines. Pitches, durations, keys and metres are essential. Lyrics, ties, slurs, chord symbols,
repeats, dynamics, articulations, tempos, titles and credits are content too. Page layout, stems,
beams, and the numbers of bars, voices and tunes are ignored.

https://www.w3.org/2021/06/musicxml40/ and https://abcnotation.com/wiki/abc:standard:v2.1
"""

import re
from collections.abc import Callable
from importlib import import_module

from fidelity.domains.musicsheet.reconcile import reconcile
from fidelity.syntax.sniffing import HEAD
from fidelity.tree import Domain, Format, Group, Source

_LILYPOND = (
    r'^[ \t]*\\(?:version *"[12]\.|score *\{|new (?:Piano)?Staff\b)'
    r"|^(?:\w+ *= *)?\\relative(?: [a-z]+[\',]*)?\s*\{"
)
# Too little to tell LilyPond from any text, but enough to tell it from other music.
_LILYPOND_OPENING = (
    r"\A(?:\s++|%.*+)*+(?:\w++ *+=\s*+)?(?:(?:<<|\{)\s*+(?:[{<]|\\[a-z]|[a-z]++[',]*+[0-9]*+\s)"
    r"|\\(?:header|paper|layout|book|language|new|context|relative|fixed|absolute|transpose|chords|(?:chord|drum)mode)\b)"
)


def _reader(module: str, function: str) -> Callable[[Source], Group]:
    """A reader that is imported when a file needs it."""

    def read(source: Source) -> Group:
        root: Group = getattr(import_module(f"{__name__}.{module}"), function)(source)
        return root

    return read


def _is_lilypond(source: Source) -> bool:
    head = source.text[:HEAD]
    return bool(re.match(_LILYPOND_OPENING, head) or re.search(_LILYPOND, head, re.MULTILINE))


DOMAIN = Domain(
    "musicsheet",
    [
        Format(
            "abc",
            _reader("abc.book", "read_abc"),
            (".abc",),
            pattern=r"\A%abc|^X: ?[0-9]+ *\n(?:%.*\n){0,9}[A-Z]:|^[TML]:.*\nK: ?[A-G]",
        ),
        Format(
            "musicxml",
            _reader("musicxml.scores", "read_musicxml"),
            (".musicxml", ".xml"),
            pattern=r"<(?:!DOCTYPE )?score-(?:part|time)wise[\s>]",
            verbose=True,
        ),
        Format(
            "mxl",
            _reader("musicxml.scores", "read_mxl"),
            (".mxl",),
            pattern=r"\APK\x03\x04(?s:.{26}META-INF/container\.xml|.*(?:recordare\.musicxml|\.musicxml))",
            binary=True,
            verbose=True,
        ),
        Format(
            "lilypond",
            _reader("lilypond.book", "read_lilypond"),
            (".ly", ".ily"),
            pattern=_LILYPOND,
            sniff=_is_lilypond,
        ),
        Format(
            "humdrum",
            _reader("extra.humdrum", "read_humdrum"),
            (".krn", ".kern"),
            pattern=r"^(?:\*\*\w+\t)*\*\*kern(?:\t|$)",
            verbose=True,
        ),
        Format("mei", _reader("extra.mei", "read_mei"), (".mei", ".xml"), pattern=r"<mei[\s>]", verbose=True),
        Format(
            "midi",
            _reader("extra.midi", "read_midi"),
            (".mid", ".midi"),
            pattern=r"\AMThd\0",
            binary=True,
            verbose=True,
        ),
    ],
    aliases=("music", "abc", "musicxml", "lilypond"),
    summary="sheet music: notes, lyrics and markings, by part, bar and beat",
    files="pooled",
    reconcile=reconcile,
)
