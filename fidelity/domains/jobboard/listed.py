"""A short way through the usual posting: an id and a title, a field to a line, and a rule."""

from __future__ import annotations

import re
from functools import partial

from fidelity.domains.jobboard.blocks import Block, read_blocks
from fidelity.domains.jobboard.fields import ESSENTIAL, ID, TITLE, read_field, role_of
from fidelity.domains.jobboard.postings import make_posting, posting_of
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Source, Value

_POSTING = compiled(
    r"^(\[JOB-\d{1,9}+\] [^\s|—–][^\n|—–]*+(?:\n(?!Total)[A-Z][a-z]{1,20}+: \S.*+)++)\n++(?:---+$|\Z)", re.MULTILINE
)
_FIELD = compiled(r"\n(\w++): (.*\S)")


def read_listed(source: Source, done: int) -> list[Block]:
    """The blocks from `done` on. Each such posting is one, and is read once for both sides."""
    text = source.text
    read = partial(_read_posting, source)
    blocks = []
    for match in _POSTING.finditer(text, done):
        start, end = match.span(1)
        if text[done:start].strip():
            blocks += read_blocks(source, done, start)
        blocks.append(Block("posting", [source.record(start, end, read)], start, end))
        done = match.end()
    return blocks + read_blocks(source, done, len(text))


def _read_posting(source: Source, start: int, end: int) -> Node:
    text = source.text
    bracket, line_end = text.index("]", start), text.index("\n", start)
    fields: dict[str, Node] = {
        ID: Value(ESSENTIAL, text[start + 1 : bracket], start + 1, bracket, ID),
        TITLE: read_field(text, TITLE, TITLE, bracket + 2, line_end),
    }
    for match in _FIELD.finditer(text, line_end, end):
        name = match[1].lower()
        if name in fields:
            return posting_of(read_blocks(source, start, end))
        fields[name] = field = read_field(text, name, role_of(name), *match.span(2))
        field.start = match.start(1)
    return make_posting([fields[name] for name in sorted(fields)], start, end)
