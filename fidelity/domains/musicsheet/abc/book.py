"""A file as its header, its tunes and the text between them."""

from __future__ import annotations

import re
from dataclasses import replace

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.abc.settings import Settings
from fidelity.domains.musicsheet.abc.tunes import Tune
from fidelity.domains.musicsheet.building import titled
from fidelity.domains.musicsheet.model import NODE_BYTES
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Node, Source

# Lines up to a blank one or the next X: field.
_BLOCK = compiled(r"^[ \t]*+\S[^\n]*+(?:\n(?![ \t]*+X:)[ \t]*+\S[^\n]*+)*+", re.MULTILINE)
_TUNE = compiled(r"^[ \t]*+[XK]:", re.MULTILINE)
_NUMBER_LINE = compiled(r"[ \t]*+X:")
_HEADER_LINE = compiled(r"[ \t]*+(?:%|[A-Za-z]:)")


def read_abc(source: Source) -> Group:
    text = source.text
    blocks = [block.span() for block in _BLOCK.finditer(text)]
    is_tune = [bool(_TUNE.search(text, *block)) for block in blocks]
    first_tune = is_tune.index(True) if True in is_tune else len(blocks)
    head = Tune(source, Settings(), [])
    records: list[Node] = []
    context: object = None

    def read(start: int, end: int) -> Node:
        source.unpack(len(head.signs) * NODE_BYTES)
        return Tune(source, replace(head.settings), head.signs).read(start, end)

    for index, (start, end) in enumerate(blocks):
        if is_tune[index]:
            if not _NUMBER_LINE.match(text, start):
                source.problem(SYNTAX, "the tune does not begin with X:", at=(start, text.index("\n", start)))
            records.append(source.record(start, end, read, None if context is None else (context, start)))
        elif index < first_tune and _HEADER_LINE.match(text, start):
            head.read_text(start, end, file_header=True)
            # A tune that points into the file header cannot be reused at another place.
            context = None if head.settings == Settings() else hash((context, text[start:end]))
        elif first_tune < len(blocks):
            between = Tune(source, Settings(), [])
            between.read_text(start, end, file_header=False)
            records += between.header
        else:
            records.append(source.raw(start, end, "no tune: one begins with X: and has a K: field"))
    signs = [sign.node for sign in head.signs] if first_tune == len(blocks) else []
    return Group(kinds.BOOK, [*head.header, *signs, *titled(records)], 0, len(text))
