"""Lines of fixed columns. The specification counts columns from 1, so its 31-38 are `[30:38]` here."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from fidelity.syntax.patterns import compiled
from fidelity.syntax.serials import out_of_step, whole_number
from fidelity.syntax.stretches import placed_lines
from fidelity.tree import Extent, Kind, Source, Value

#: A line's offset, and its text.
Line = tuple[int, str]

_DERIVED = Kind("derived")
_LINE_NUMBER = r"([ 0-9A-Z][ 0-9]{2}[0-9])(?= *+$)"
_STAMP = compiled(rf".{{72}}([0-9][0-9A-Z]{{3}}){_LINE_NUMBER}")
_SAMPLED = 5


def lines_in(text: str, extents: Sequence[Extent]) -> list[Line]:
    return [(at, line.rstrip()) for start, end in extents for line, at, _ in placed_lines(text, start, end)]


def note(source: Source, code: str, message: str, line: Line) -> None:
    """Note a problem with a line that is no node of its own. The seed has the same one if it has the same line."""
    start, text = line
    note_about(source, code, message, text, (start, start + len(text)))


def note_about(source: Source, code: str, message: str, subject: str, at: Extent) -> None:
    """Note a problem that belongs to no node. The seed has the same one if it has one about this subject."""
    source.problem(code, message, Value(_DERIVED, subject, 0, 0), at)


def check_count(source: Source, lines: Sequence[Line], start: int, end: int) -> None:
    """These columns number the lines from 1, which a first line need not say."""
    written = [line[start:end].strip() or "1" for _, line in lines]
    if written == list(map(str, range(1, len(lines) + 1))):
        return
    for index, due in out_of_step(list(map(whole_number, written)), 1):
        note(source, "wrong-number", f"this {lines[index][1][:6].strip()} line should have number {due}", lines[index])


def without_stamps(source: Source) -> str:
    """The text with columns 73-80 blank, if they hold the entry's id and a line number, as they did until 1996."""
    text = source.text
    stamps = [match[1] for line in text[:1000].split("\n")[:_SAMPLED] if (match := _STAMP.match(line))]
    if not stamps or (commonest := Counter(stamps).most_common(1)[0])[1] < 2:
        return text
    stamp = re.compile(rf"{commonest[0]}(?<=^.{{76}}){_LINE_NUMBER}", re.MULTILINE)
    pieces = stamp.split(text)
    # A line that a correction put in has a letter, and the correction's own count.
    numbers = [whole_number(number) for number in pieces[1::2] if not number[0].isalpha()]
    if breaks := list(out_of_step(numbers)):
        starts = [match.start() - 72 for match in stamp.finditer(text) if not match[1][0].isalpha()]
        for index, due in breaks:
            start = starts[index]
            line = start, text[start : text.index("\n", start)]
            note(source, "wrong-number", f"this line should have number {due}", line)
    return (" " * 8).join(pieces[::2])
