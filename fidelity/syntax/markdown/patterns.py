"""The patterns that the readers of blocks and of inlines share."""

import re
from typing import Any

from mistune.helpers import BLOCK_TAGS, PRE_TAGS

#: One of mistune's tokens, with the numbers of its first `line` and of the line at its `end`, exclusive,
#: and its `opening`: the first line, without the marks of the containers around it.
Token = dict[str, Any]

FOOTNOTE_LABEL = r"\[\^([^\s\[\]]{1,200}+)\]"
TAG = (
    r"<[A-Za-z][A-Za-z0-9-]*+"
    r"""(?:\s++[A-Za-z_:][A-Za-z0-9_.:-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?+)*+\s*+/?>"""
    r"|</[A-Za-z][A-Za-z0-9-]*+\s*+>"
)

RULE = r" {0,3}(?:(?:- *+){3,}+|(?:_ *+){3,}+|(?:\* *+){3,}+)$"
MARKER = r" {0,3}(?:[-+*]|[0-9]{1,9}[.)])(?= |$)"
#: The fence of a division in pandoc, Docusaurus and the like, or a slot in Slidev. It must have its line to itself.
DIVISION = r" {0,3}(?::::|::[\w.-]++::)"
HTML = (
    rf" {{0,3}}<(?:!--|\?|![A-Za-z]|!\[CDATA\[|(?i:{'|'.join(PRE_TAGS)})(?=[ >]|$)"
    rf"|/?(?i:{'|'.join(BLOCK_TAGS)}|search)(?=[ >]|/>|$))"
)
INTERRUPTS = re.compile(
    rf" {{0,3}}(?:>|#{{1,6}}(?: |$)|`{{3,}}+[^`]*+$|~~~|{FOOTNOTE_LABEL}:)|{RULE}|{MARKER}|{HTML}|{DIVISION}"
)
_CELL = re.compile(r"(?:[^|\\]++|\\\|?+)*+")


def cells_of(row: str) -> list[tuple[int, str]]:
    """The cells of a table's row, each with its offset."""
    start = len(row) - len(row.lstrip(" \t"))
    start += row.startswith("|", start)
    end = len(row.rstrip(" \t"))
    cells = []
    while start < end:
        cell = _CELL.match(row, start, end)
        assert cell
        cells.append((start, cell[0]))
        start = cell.end() + 1
    return cells
