"""Stretches of a text: cut into lines or words, trimmed, blanked out, or cut short for a title."""

from __future__ import annotations

from collections.abc import Iterable

from fidelity.syntax.patterns import compiled
from fidelity.tree import Extent
from fidelity.tree.twins import twinned

#: A text and its offsets.
Placed = tuple[str, int, int]

_WORD = compiled(r"\S++")


@twinned
def placed_lines(text: str, start: int, end: int) -> list[Placed]:
    """As `text[start:end].split("\\n")`."""
    lines = []
    for line in text[start:end].split("\n"):
        end = start + len(line)
        lines.append((line, start, end))
        start = end + 1
    return lines


@twinned
def placed_words(text: str, start: int, end: int) -> list[Placed]:
    """As `text[start:end].split()`."""
    return [(word[0], word.start(), word.end()) for word in _WORD.finditer(text, start, end)]


@twinned
def squeezed(text: str) -> str:
    """With one space for each run of white space of any sort, and none at the ends."""
    return text if text.isalnum() else " ".join(text.split())


@twinned
def trimmed(text: str, start: int, end: int) -> tuple[str, int]:
    """A stretch without the white space around it, and where it then starts."""
    rest = text[start:end].lstrip()
    return rest.rstrip(), end - len(rest)


@twinned
def trimmed_end(text: str, start: int, end: int) -> int:
    """Where a stretch ends without the white space at its end."""
    return start + len(text[start:end].rstrip())


def blanked(text: str, extents: Iterable[Extent]) -> str:
    """The text with spaces in place of these stretches, so that all else keeps its offset and its line."""
    pieces: list[str] = []
    done = 0
    for start, end in extents:
        if text.find("\n", start, end) < 0:
            pieces += text[done:start], " " * (end - start)
        else:
            pieces += text[done:start], "\n".join([" " * len(line) for line in text[start:end].split("\n")])
        done = end
    return "".join([*pieces, text[done:]])


def clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
