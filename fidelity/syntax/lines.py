"""Plain text, as lines or as paragraphs."""

from __future__ import annotations

import re

from fidelity.tree import Group, Kind, Node, Source, Text, Verbatim

LINES = Kind("text", ordered=True)
LINE = Kind("line")
BLANK_LINE = Kind("line", "remark")
PARAGRAPH = Kind("paragraph", flows=True)

_PARAGRAPH = re.compile(r"[^ \t\n\f][^\n]*(?:\n[ \t\f]*+[^ \t\n\f][^\n]*)*+")


def read_lines(source: Source) -> Group:
    """Each line as it stands, white space and all."""
    lines: list[Node] = []
    start = 0
    for line in source.text.split("\n")[:-1]:
        end = start + len(line)
        lines.append(Verbatim(LINE if line.strip() else BLANK_LINE, line, start, end))
        start = end + 1
    return Group(LINES, lines, 0, start)


def read_paragraphs(source: Source) -> Group:
    """Paragraphs between blank lines, however they are wrapped and indented."""
    text = source.text

    def paragraph(start: int, end: int) -> Node:
        return Text(PARAGRAPH, text[start:end], start, end)

    paragraphs = [source.record(*match.span(), paragraph) for match in _PARAGRAPH.finditer(text)]
    return Group(LINES, paragraphs, 0, len(text))
