"""Plain text, line by line."""

from __future__ import annotations

from fidelity.tree import Group, Kind, Node, Source, Verbatim

LINES = Kind("text", ordered=True)
LINE = Kind("line")
BLANK_LINE = Kind("line", "remark")


def read_lines(source: Source) -> Group:
    """Each line as it stands, white space and all."""
    lines: list[Node] = []
    start = 0
    for line in source.text.split("\n")[:-1]:
        end = start + len(line)
        lines.append(Verbatim(LINE if line.strip() else BLANK_LINE, line, start, end))
        start = end + 1
    return Group(LINES, lines, 0, start)
