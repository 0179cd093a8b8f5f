"""What a patch asks for, whatever its notation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Line(NamedTuple):
    #: A space for context, `-` or `+`.
    sign: str
    text: str
    #: Empty unless the patch tells line ends apart.
    end: str = ""


@dataclass(slots=True)
class Hunk:
    """A hunk of a unified diff, or a chunk of an envelope."""

    number: int
    lines: list[Line]
    #: The lines at which it claims to start, in the old file and the new.
    starts: tuple[int, int] | None = None
    #: How many lines it claims to have on each side.
    counts: tuple[int, int] | None = None
    anchors: tuple[str, ...] = ()
    at_end: bool = False
    #: Whether the file is to end in a newline, if the hunk says.
    last_newline: bool | None = None
    #: It has fewer lines than it claims, and the text stops with it.
    stops_short: bool = False

    def side(self, sign: str) -> list[str]:
        return [line.text for line in self.lines if line.sign in (" ", sign)]

    def is_counted_right(self) -> bool:
        return self.counts == (len(self.side("-")), len(self.side("+")))


class Block(NamedTuple):
    """A SEARCH/REPLACE block. Only the file can tell which of several dividers is the real one."""

    number: int
    lines: list[str]
    dividers: list[int]
    #: The lines above the block, nearest first. Each may be a file's name or chatter.
    captions: list[str]


class Replacement(NamedTuple):
    number: int
    old: str
    new: str


@dataclass(slots=True)
class Edit:
    """What to do with one file."""

    name: str | None
    hunks: list[Hunk] = field(default_factory=list)
    block: Block | None = None
    replacement: Replacement | None = None
    #: `compare` comes from a plain diff of two names, either of which may be the file's.
    action: Literal["update", "create", "delete", "rename", "copy", "compare"] = "update"
    target: str | None = None
    #: Whether the two names of a `compare` came after `a/` and `b/`, as a model writes a rename.
    may_rename: bool = False
    executable: bool | None = None
    #: An envelope's chunks follow one another, and it deletes a file without quoting it.
    in_envelope: bool = False
