"""Plain text, line by line."""

from __future__ import annotations

from fidelity.syntax.stretches import placed_lines
from fidelity.tree import Group, Kind, Source, Verbatim

LINES = Kind("text", ordered=True)
LINE = Kind("line")
BLANK_LINE = Kind("line", "remark")


def read_lines(source: Source) -> Group:
    """Each line as it stands, white space and all."""
    text = source.text
    lines = placed_lines(text, 0, len(text))[:-1]
    nodes = [Verbatim(LINE if line.strip() else BLANK_LINE, line, start, end) for line, start, end in lines]
    return Group(LINES, nodes, 0, text.rfind("\n") + 1)
