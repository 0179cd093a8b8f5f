"""Unified diffs, as programs write them and as models do."""

from __future__ import annotations

import re

from fidelity.errors import PatchError
from fidelity.gate.patches.chatter import FENCE, Reader, cut_off, signed
from fidelity.gate.patches.edits import Edit, Hunk
from fidelity.gate.patches.envelopes import CLOSING
from fidelity.gate.patches.headers import GIT, at_names, names_agree, read_git_header, read_names
from fidelity.gate.patches.refusals import quoted

OPENING = re.compile(r"diff --git |@@(?:\s|-|$)")
_OLD_NAME = re.compile("--- ")
_SIGNED = re.compile(r"[-+]|rename to |new mode ")
_FILE_NAME = re.compile(r"(?<![\w./-])(?>[\w./-]*\w\.(?:[A-Za-z]{2,8}|[ch]))\b")
_NUMBERS = re.compile(r"@@ ?-(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? ?@@")
_NOT_SHOWN = re.compile(r"Binary files .* differ$|Only in [^:]++: |File .* while file |Symbolic links .* differ$")
_BETWEEN_FILES = re.compile(r"diff |\*{3} End Patch|Index: |index \w++\.\.|={20}|(?:new|deleted) file mode ")
_LIKE_A_CHANGE = re.compile(r"\+|-(?![->]|\s*+$)|--- \S")


def read_diff(reader: Reader) -> list[Edit]:
    edits: list[Edit] = []
    from_git = False
    # A diff of a CRLF file has CRLF in its hunks and LF in its headers.
    tells_ends = len(set(reader.ends) - {""}) > 1
    bullets_are_chatter = True
    mentioned = ""  # another file that the chatter has named since the last header
    while reader.more():
        reader.align(_OLD_NAME if reader.peek(1).lstrip().startswith("+++ ") else OPENING, _SIGNED)
        line = reader.peek()
        if line.startswith(GIT) or at_names(reader):
            from_git = line.startswith(GIT)
            edits.append(read_git_header(reader) if from_git else read_names(reader))
            mentioned = ""
        elif OPENING.match(line):
            edits = edits or [Edit(None)]
            if mentioned:
                raise reader.malformed(f"may be meant for {quoted(mentioned)}. Put --- and +++ lines above it")
            hunk = _hunk(reader, from_git, tells_ends, edits[-1].action == "create")
            hunk.stops_short = hunk.stops_short and all(each.is_counted_right() for each in edits[-1].hunks)
            edits[-1].hunks.append(hunk)
            bullets_are_chatter = hunk.is_counted_right()
        elif CLOSING.match(line):
            reader.take()  # a habit from envelopes
        else:
            if edits and (name := edits[-1].name):
                mentioned = next((each for each in _FILE_NAME.findall(line[:1000]) if each not in name), mentioned)
            _check_chatter(reader, bool(edits), bullets_are_chatter)
            is_lead_in = line.endswith(":") and not reader.lines[reader.at - 1].strip()
            bullets_are_chatter = bullets_are_chatter or is_lead_in or bool(FENCE.match(line))
            reader.skip_chatter()
    # A program ends its last line, so the rest of this one is lost.
    if from_git and not reader.ends[-1] and reader.lines[-1].startswith("+"):
        raise cut_off("its last line has no newline, which a git diff needs")
    return edits


def _check_chatter(reader: Reader, is_after_edit: bool, bullets_are_chatter: bool) -> None:
    line = reader.peek()
    if _NOT_SHOWN.match(line[:1000]):
        raise reader.malformed("stands for a change that the diff does not hold. Compare only text, with diff -N")
    if not _LIKE_A_CHANGE.match(line) or reader.language not in ("", "diff", "patch", "udiff"):
        return
    is_bullet = line.startswith("- ") and bullets_are_chatter and not reader.fence
    if (is_after_edit or reader.fence or line.startswith("--- ")) and not is_bullet:
        raise reader.malformed(
            "stands outside any hunk. Start each file with --- and +++ lines, each hunk with an @@ line,"
            " and each line of a hunk with a space, - or +"
        )


def _hunk(reader: Reader, from_git: bool, tells_ends: bool, is_new: bool) -> Hunk:
    hunk = Hunk(reader.next_number(), [])
    header_end = reader.ends[reader.at]
    if numbers := _NUMBERS.match(reader.take()):
        hunk.starts, hunk.counts = (int(numbers[1]), int(numbers[3])), (int(numbers[2] or 1), int(numbers[4] or 1))
    start = reader.at
    old_left, new_left = hunk.counts or (-1, -1)
    stop = start
    blank = "+" if is_new else " "  # the sign that an empty line has lost
    while reader.more() and (line := reader.peek())[:1] in " -+\\":
        is_complete = (old_left, new_left) == (0, 0)
        is_last_change = (old_left, new_left) == (1, 1) and (from_git or not names_agree(reader))
        if (at_names(reader) and not is_last_change) or (is_complete and _at_signature(reader)):
            break
        reader.take()
        sign = line[:1] or blank
        old_left -= sign in " -"
        new_left -= sign in " +"
        # Empty lines at the end only set the diff apart, unless the counts call for them.
        if line or ((old_left, new_left) == (0, 0) and not is_new):
            stop = reader.at
    body = range(start, stop)
    keeps_ends = tells_ends and header_end == "\n"
    _fill(hunk, [(reader.lines[at] or blank, reader.ends[at] if keeps_ends else "") for at in body])
    if not hunk.is_counted_right() or not hunk.lines:
        _check_end(reader, hunk, stop)
    return hunk


def _at_signature(reader: Reader) -> bool:
    """`git format-patch` signs with its version."""
    return reader.peek() == "-- " and reader.peek(1)[:1].isdigit()


def _fill(hunk: Hunk, body: list[tuple[str, str]]) -> None:
    open_sides = ""
    for line, end in body:
        if line.startswith("\\"):
            if not hunk.lines or not line.startswith("\\ "):
                raise PatchError(f"Hunk {hunk.number} has a line that starts with \\. Put a space, - or + before it.")
            last = hunk.lines[-1]
            open_sides += "-+" if last.sign == " " else last.sign
            if not last.text and len(hunk.lines) > 1 and hunk.lines[-2].end == "\r":
                hunk.lines.pop()
                open_sides = open_sides.rstrip(last.sign)
        elif open_sides and (line[:1] in open_sides or line.startswith(" ")):
            raise PatchError(f'Hunk {hunk.number} goes on after "\\ No newline at end of file". Remove that line.')
        else:
            hunk.lines += signed([(line, end)])
    if open_sides:
        hunk.at_end, hunk.last_newline = True, "+" not in open_sides


def _check_end(reader: Reader, hunk: Hunk, stop: int) -> None:
    """With no counts to show that the hunk is whole, what follows it has to."""
    line = reader.peek()
    if reader.more():
        is_boundary = FENCE.match(line) or _BETWEEN_FILES.match(line) or line.startswith(("@@", "--- ", "EOF"))
        if not is_boundary and (reader.fence or reader.at == stop):
            raise reader.malformed(f"breaks hunk {hunk.number}. Start each line of a hunk with a space, - or +")
        if not hunk.lines:
            raise PatchError(f"Hunk {hunk.number} is empty. Give its lines, or remove its @@ line.")
        return
    if all(each.sign == " " for each in hunk.lines):
        raise cut_off(f"hunk {hunk.number} holds no edit")
    if hunk.counts:
        old_left, new_left = hunk.counts[0] - len(hunk.side("-")), hunk.counts[1] - len(hunk.side("+"))
        hunk.stops_short = min(old_left, new_left) >= 0
        if hunk.stops_short and not reader.ends[-1] and hunk.lines[-1].sign != " ":
            raise cut_off(f"hunk {hunk.number} stops within a line, short of its counts")
