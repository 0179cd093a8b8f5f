"""Music as it is written, before octaves, variables and repeats are worked out."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from fidelity.tree import Extent, Node


class Tone(NamedTuple):
    """`octave` counts the marks. `checked` is the octave that `=` insists on."""

    step: int
    alter: float
    octave: int
    checked: int | None = None
    misspelt: str = ""


class Length(NamedTuple):
    """`name` is empty if the length is sound. `at` is where it is written, perhaps on an earlier note."""

    quarters: Fraction
    name: str
    at: Extent


@dataclass(slots=True)
class Note:
    """A note or a chord. Otherwise `sort` is `r`, `R`, `s`, `q`, `again`, `chord symbol` or a drum.

    inner: what is written inside a chord, with the index of its tone.
    """

    start: int
    end: int
    tones: list[Tone]
    length: Length
    sort: str = ""
    inner: list[tuple[int, Music]] | None = None
    quality: str = ""


@dataclass(slots=True)
class Marks:
    """Nodes for the next note, or if `after`, for the last one."""

    nodes: list[Node]
    after: bool = False


@dataclass(slots=True)
class Block:
    items: list[Music]
    simultaneous: bool = False


@dataclass(slots=True)
class Command:
    """Anything that the performer acts on. Each name uses the fields that it needs."""

    name: str
    at: Extent
    music: list[Music] = field(default_factory=list)
    text: str = ""
    label: str = ""
    number: Fraction = Fraction(1)
    tones: list[Tone] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Variable:
    """`notes` and `syllables` count those of its own text; `uses` are the variables that it names."""

    name: str
    at: Extent
    value: Music | None
    notes: int
    syllables: int
    uses: list[Variable]
    used: bool = False


Music = Note | Marks | Block | Command | Variable
