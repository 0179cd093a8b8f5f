"""A score as its readers hand it over: parts, made of bars, that hold the events of each voice.

A reader resolves its own shorthand (keys, unit lengths, divisions) and fills these in; `building`
makes the tree. Times and lengths are in quarter notes, and times count from the start of the bar.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.spelling import length_name
from fidelity.tree import NOWHERE, Extent, Node, Text, Value

#: Times are sums of floats, which are equal if they are this close.
INSTANT = 1e-6
#: What a node that the text does not spell out is charged against the document's size.
NODE_BYTES = 256
OVERFULL_BAR = "overfull-bar"


SLUR_START = Value(kinds.SLUR, "slur start")
SLUR_END = Value(kinds.SLUR, "slur end")
GRACE_NOTE = Value(kinds.GRACE, "grace note")
SLASHED_GRACE_NOTE = Value(kinds.GRACE, "slashed grace note")


class Pitch(NamedTuple):
    """`height` is a MIDI number, by which a chord is sorted.

    marks: what belongs to this pitch and not to its whole chord, such as a fingering.
    """

    height: float
    node: Value
    tied: bool = False
    marks: tuple[Node, ...] = ()


#: The height of a rest.
SILENT = -1
REST = Pitch(SILENT, Value(kinds.PITCH, "rest"))
#: Time that passes with nothing printed.
SPACE = Pitch(SILENT, Value(kinds.PITCH, "space"))
#: A space that is not written, and only fills up a bar.
PADDING = Pitch(SILENT, Value(kinds.PITCH, "space"))


@dataclass(slots=True)
class Event:
    """A note, a chord or a rest. With no pitches it is only its marks, which then stand on their own.

    duration: None for a grace note.
    """

    start: int
    end: int
    pitches: list[Pitch]
    duration: Value | None
    length: float
    marks: list[Node]


class Sign(NamedTuple):
    """A key, a metre, a clef or a transposition, in force from `time` on.

    staff: None for every staff of the part.
    bar_length, beat: of a metre; 0 for a free one.
    symbol: how it is printed, where that is a choice (C for 4/4).
    """

    node: Value
    time: float = 0.0
    staff: int | None = None
    bar_length: float = 0.0
    beat: float = 0.0
    symbol: str = ""


class Direction(NamedTuple):
    """A mark that is written at a time on a staff, rather than on a note."""

    node: Node
    time: float
    staff: int


@dataclass(slots=True)
class BarLine:
    """All that stands between two bars. `plays` is 2 at the end of a plain repeat."""

    start: int = NOWHERE
    end: int = NOWHERE
    style: str = ""
    plays: int = 0
    opens_repeat: bool = False
    ending: str = ""

    def __str__(self) -> str:
        words = [
            self.style,
            "" if not self.plays else "repeat end" if self.plays == 2 else f"repeat end ({self.plays} times)",
            "repeat start" if self.opens_repeat else "",
            self.ending and f"ending {self.ending}",
        ]
        return ", ".join(filter(None, words))


@dataclass(slots=True)
class Bar:
    """`number` is only for paths; bars with none are counted."""

    number: str | None = None
    voices: dict[str, list[Event]] = field(default_factory=dict)
    signs: list[Sign] = field(default_factory=list)
    directions: list[Direction] = field(default_factory=list)
    closing: BarLine = field(default_factory=BarLine)


@dataclass(slots=True)
class Part:
    """What one player reads.

    title: how paths call it.
    details: its name, its instrument and the like.
    staves: the staff of each voice that is not on the first.
    bar_lines_written: if not, they follow from the metre, and a note may cross one.
    """

    title: str = ""
    details: list[Node] = field(default_factory=list)
    opening: BarLine = field(default_factory=BarLine)
    bars: list[Bar] = field(default_factory=list)
    staves: dict[str, int] = field(default_factory=dict)
    bar_lines_written: bool = True


def duration_of(quarters: float) -> Value:
    return Value(kinds.DURATION, length_name(quarters))


def metre(count: int, unit: int, at: Extent, time: float = 0.0) -> Sign:
    return Sign(Value(kinds.METRE, f"{count}/{unit}", *at), time, None, 4 * count / unit, 4 / unit)


def lyric(words: str, verse: str, start: int, end: int, *, hyphen: bool, held: bool = False) -> Node:
    """A syllable, with a hyphen if its word goes on, or else a line if it is held over more notes."""
    text = words.strip() + ("-" if hyphen else "_" if held else "")
    return Text(kinds.LYRIC, text, start, end, "lyric" if verse == "1" else f"lyric of verse {verse}")
