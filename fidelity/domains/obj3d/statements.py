"""The lines of OBJ and MTL: a keyword and its arguments."""

from __future__ import annotations

from typing import NamedTuple

from fidelity.syntax.patterns import compiled
from fidelity.tree import canonical_number

# 3ds Max calls its materials `Material #25`, so in a name only a `#` that stands alone starts a comment.
_NAMING = (
    r"(?:usemtl|newmtl|mtllib|[og]|map_\w++|bump|disp|decal|refl|norm)[ \t](?:[^\n#\\]++|\\\n?|(?<!\s)#|#(?=\S))*+"
)
_STATEMENT = compiled(rf"[ \t]*+({_NAMING}|(?:[^\n#\\]++|\\\n?)*+)(#.*+)?\n?")


class Statement(NamedTuple):
    words: list[str]
    start: int
    end: int


def read_statement(text: str, start: int, comments: list[tuple[int, int]]) -> tuple[Statement, int]:
    """The statement at `start`, which may have no words, and where the next starts. Notes its comment."""
    line = _STATEMENT.match(text, start)
    assert line is not None
    if line[2]:
        comments.append(line.span(2))
    start, written = line.start(1), line[1]
    return Statement(written.replace("\\\n", " ").split(), start, start + len(written.rstrip())), line.end()


def spelled_plainly(words: list[str]) -> str:
    return " ".join([canonical_number(word) or word for word in words])
