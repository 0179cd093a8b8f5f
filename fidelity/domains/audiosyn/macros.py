"""The lines of the preprocessor, which the orchestra and the score share."""

from __future__ import annotations

import re

from fidelity.syntax.expressions import STRING
from fidelity.tree import Group, Kind, Node, Verbatim

DIRECTIVE = Kind("directive", "essential", ordered=True)
TEXT = Kind("text", "essential")

#: A macro's body runs to the next `#`, over any number of lines.
PATTERN = r"#[ \t]*+define\b[^#\n]*+\s*+#(?:[^#\\]++|\\(?s:.))*+#|#.*+"

_LINE = re.compile(r"\S.*+")
_WORD = re.compile(rf"{STRING}|[#,]|[^\s#,]++")


def read_directive(text: str, start: int, end: int) -> Node:
    """Only the amount of white space is ignored, since a macro's text may be pasted anywhere."""
    lines = [
        Verbatim(TEXT, " ".join(_WORD.findall(line[0])), *line.span(), shown=line[0].rstrip())
        for line in _LINE.finditer(text, start, end)
    ]
    return Group(DIRECTIVE, lines, start, end, key="#" + " ".join(lines[0].meaning.split()[1:3]))
