"""Bulletins: coded records in any order, among headings and notes that are compared as prose."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from operator import attrgetter

from fidelity.syntax.prose import read_paragraph
from fidelity.tree import Group, Kind, Node, Source

#: The order of its paragraphs counts, so the kinds of its records are `loose`.
BULLETIN = Kind("bulletin", ordered=True)

#: The rest of a line that only divides what is above it from what is below.
RULE = r"[-=_*]{4,}+[ \t]*+$"

_LINE = rf"(?!{RULE})\S.*+"
_PARAGRAPH = re.compile(rf"{RULE}|({_LINE}(?:\n[ \t]*+{_LINE})*+)", re.MULTILINE)


def opening_with(record: str) -> str:
    """A pattern for files in which a line near the top starts with `record`, and is not quoted in code or markup."""
    return rf'\A(?:[^\n`"{{<|]*+\n(?:[ \t]*+\n)*+){{0,40}}?(?:{record})'


def bulletin(source: Source, records: Sequence[Node], syntax: Iterable[tuple[int, int]] = ()) -> Group:
    """The records, and paragraphs for all the text that neither they nor the spans of `syntax` cover."""
    text = source.text
    paragraphs: list[Node] = []
    done = 0
    for start, end in sorted([*((node.start, node.end) for node in records), *syntax, (len(text), len(text))]):
        if start > done and not text[done:start].isspace():
            found = _PARAGRAPH.finditer(text, done, start)
            paragraphs += [read_paragraph(source, *match.span()) for match in found if match[1]]
        done = max(done, end)
    return Group(BULLETIN, sorted([*records, *paragraphs], key=attrgetter("start")), 0, len(text))
