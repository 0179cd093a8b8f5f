"""The lines of a block as fields, comments and plain lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from fidelity.syntax.patterns import compiled
from fidelity.tree import Extent

#: In place of a field's letter: a line that is only a comment, a comment after something else, and any other line.
COMMENT, END_COMMENT, PLAIN = "comment", "end comment", ""

_LINE = compiled(r"^[ \t]*+(?=\S)((?:[^%\\\n]++|\\.?)*+)(%[^\n]*+)?", re.MULTILINE)
# In the music, `A:|` is a note and a repeat.
_FIELD = compiled(r"(?![A-Ga-gxz]:[|:])[A-Za-z+]:")


def lines_of(text: str, start: int, end: int, in_body: Callable[[], bool]) -> Iterator[tuple[str, list[Extent]]]:
    """Each field's letter with the stretches of its value, which may go on over several lines."""
    letter = ""
    spans: list[Extent] = []
    for line in _LINE.finditer(text, start, end):
        code, comment = line.groups()
        first = line.start(1)
        last = first + len(code.rstrip())
        is_field = _FIELD.match(code) or (code[1:2] == ":" and code[0].isalpha() and not in_body())
        more_lyrics = letter == code[:1] == "w" and text[spans[-1][1] - 1] == "\\"
        if letter and is_field and (code[0] == "+" or more_lyrics):
            spans.append((first + 2, last))
        elif code or comment.startswith("%%"):
            if letter:
                yield letter, spans
            letter, spans = (code[0], [(first + 2, last)]) if is_field else ("", [])
            if code and not is_field:
                yield PLAIN, [(first, last)]
        if comment:
            yield END_COMMENT if code else COMMENT, [line.span(2)]
    if letter:
        yield letter, spans
