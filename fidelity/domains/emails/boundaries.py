"""The lines that divide a multipart."""

from __future__ import annotations

from typing import NamedTuple

from fidelity.syntax.patterns import compiled
from fidelity.syntax.slips import is_slip

DECLARED = compiled(r"""(?i:boundary)\*?[ \t]*+=[ \t]*+"?(?:[\w.-]*+'[\w-]*+')?([^";\n]++)""")
_DASHED = compiled(r"\n--(.++)")
# A shorter one could resemble a line of the text by chance.
_SHORTEST_MISSPELT = 8


class Delimiter(NamedTuple):
    """start: that of the line break before it, which belongs to it. end: that of its line."""

    start: int
    end: int
    closes: bool
    misspelt: bool


def delimiters(text: str, start: int, end: int, boundary: str) -> list[Delimiter]:
    """Those in a multipart's body, up to the closing one.

    A line that is a slip away from the boundary counts too, unless an inner multipart declares it.
    """
    lines = [(line, line[1].rstrip(" \t")) for line in _DASHED.finditer(text, start - 1, end)] if boundary else []
    exact = boundary, f"{boundary}--"
    inner: set[str] | None = None
    found = []
    for line, written in lines:
        stem = written.removesuffix("--")
        if written in exact:
            found.append(Delimiter(*line.span(), written != boundary, False))
        elif len(boundary) >= _SHORTEST_MISSPELT and is_slip(stem, boundary):
            inner = set(DECLARED.findall(text, start, end)) if inner is None else inner
            if stem not in inner:
                found.append(Delimiter(*line.span(), written != stem, True))
        if found and found[-1].closes:
            break
    return found
