"""The lines of the preprocessor, which the orchestra and the score share."""

from __future__ import annotations

from collections.abc import Collection

from fidelity.syntax.expressions import STRING
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Verbatim

DIRECTIVE = Kind("directive", "essential", ordered=True)
TEXT = Kind("text", "essential")

#: A macro's body runs to the next `#`, over any number of lines.
PATTERN = r"#[ \t]*+define\b[^#\n]*+\s*+#(?:[^#\\]++|\\(?s:.))*+#|#.*+"
#: A macro is pasted as text, so its arguments and whatever touches it stay as they are written.
USE = r"(?<![\w.])(?:[\w.]*+\$\w++(?:\([^()]*+\))?+)++[\w.]*+"

_LINE = compiled(r"\S.*+")
_WORD = compiled(rf"{STRING}|[#,]|[^\s#,]++")
_SPACED_WORD = compiled(rf"{_WORD.pattern}|(?<=#)\s|\s(?=#)")
_PASTED = compiled(r"\$(?:(?<=\w\$)|(?=\w++(?:\.\w|\$)))(\w++)")


def pasted_names(text: str, start: int, end: int) -> set[str]:
    """The macros that are used as a part of a word."""
    return set(_PASTED.findall(text, start, end))


def read_directive(text: str, start: int, end: int, pasted: Collection[str]) -> Node:
    """The amount of white space is ignored, but a space at the edge of a `pasted` macro would break the word."""
    key = _WORD.findall(text[start:end].partition("\n")[0])[1:3]
    word = _SPACED_WORD if key[1:] and key[1] in pasted else _WORD
    lines = [
        Verbatim(TEXT, " ".join(word.findall(written := line[0].rstrip())), *line.span(), shown=written)
        for line in _LINE.finditer(text, start, end)
    ]
    return Group(DIRECTIVE, lines, start, end, key="#" + " ".join(key))
