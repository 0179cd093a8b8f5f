"""Writing a hunk into the place that was found for it."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.align.sequence import hunks
from fidelity.errors import PatchError
from fidelity.gate.patches.edits import Hunk, Line
from fidelity.gate.patches.matching import Match
from fidelity.gate.patches.refusals import hunk_of, quoted
from fidelity.gate.patches.texts import BOM, Text
from fidelity.tree.decoding import composed


def between(number: int, old: Sequence[str], new: Sequence[str]) -> Hunk:
    """The lines that both sides have become context, and so keep their bytes."""
    lines: list[Line] = []
    at = 0
    for start, stop, new_start, new_stop in hunks(old, new):
        for sign, texts in ((" ", old[at:start]), ("-", old[start:stop]), ("+", new[new_start:new_stop])):
            lines += [Line(sign, text) for text in texts]
        at = stop
    return Hunk(number, lines + [Line(" ", text) for text in old[at:]])


def splice(text: Text, hunk: Hunk, match: Match) -> None:
    if match.lacking and _have(match.lacking, hunk.side("+")) and not _have(match.lacking, hunk.side("-")):
        raise PatchError(
            f"{hunk_of(hunk.number, text)} is indented less than the file, but its new lines may not be."
            " Indent all its lines as the file does."
        )
    start = at = match.start
    old_ends = [line.end for line in hunk.lines if line.sign != "+"]
    stop = start + len(old_ends)
    # A diff that has the file's line ends right knows what it wants for the new lines too.
    knows_ends = all(ours == theirs or not theirs for ours, theirs in zip(old_ends, text.ends[start:stop], strict=True))
    lines, ends, numbers = [], [], []
    replaced = start  # the line whose end the next new line takes
    for line in hunk.lines:
        if line.sign == "+":
            lines.append(_new_line(text, hunk.number, line.text, match))
            ends.append((knows_ends and line.end) or _end_near(text, min(replaced, at - 1)))
            numbers.append(0)
            replaced += 1
            continue
        if line.sign == " ":
            lines.append(text.lines[at])
            ends.append(text.ends[at] or _end_near(text, at))
            numbers.append(text.numbers[at])
            replaced = at + 1
        at += 1
    if text.bom and start == 0 and lines and not numbers[0]:
        lines[0] = lines[0].removeprefix(BOM)
    if stop == len(text.lines) and lines:
        was_open = bool(text.ends) and not text.ends[-1]
        if was_open and start == stop:
            text.ends[-1] = _end_near(text, stop)
        ends_in_context = hunk.lines[-1].sign == "-" and numbers[-1]
        if hunk.last_newline is False or (hunk.last_newline is None and was_open and not ends_in_context):
            ends[-1] = ""
    text.splice(start, stop, lines, ends, numbers)


def _have(indent: str, lines: Sequence[str]) -> bool:
    return {line.startswith(indent) for line in lines if line.strip()} == {True}


def _end_near(text: Text, index: int) -> str:
    index = min(max(index, 0), len(text.ends) - 1)
    return next((end for end in reversed(text.ends[max(index - 1, 0) : index + 1]) if end), text.usual_end)


def _new_line(text: Text, number: int, line: str, match: Match) -> str:
    if line.strip():
        if not line.startswith(match.excess):
            raise PatchError(
                f"{hunk_of(number, text)} is indented more than the file, but its new line {quoted(line)} is not."
                " Indent all its lines as the file does."
            )
        line = match.lacking + line.removeprefix(match.excess)
    if text.encoding is None or line.isascii():
        return line
    for form in (line, composed(line)):
        try:
            text.encoding.write(form)
            return form
        except UnicodeEncodeError as error:
            character = error.object[error.start]
    raise PatchError(
        f"{hunk_of(number, text)} writes {quoted(character)} (U+{ord(character):04X}), which cannot be saved in"
        f" the file's encoding, {text.encoding.name}. Write it another way."
    )
