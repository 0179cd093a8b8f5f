"""SEARCH/REPLACE blocks. Each works on the result of those before it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

from fidelity.errors import PatchError
from fidelity.gate.patches.chatter import FENCE, Reader, cut_off
from fidelity.gate.patches.edits import Block, Edit
from fidelity.gate.patches.matching import Match, matches, only
from fidelity.gate.patches.refusals import hunk_of, quoted, unmatched
from fidelity.gate.patches.splicing import between, splice
from fidelity.gate.patches.texts import Text

OPENING = re.compile(r"(<{5,9}) ?SEARCH>?\s*+$")
_DIVIDER = re.compile(r"={5,9}\s*+$")
_CLOSING = re.compile(r">{5,9} ?REPLACE\s*+$")
_ANY_MARKER = re.compile(r"\s*+(?:<{3,}+\s*+SEARCH|>{3,}+\s*+REPLACE)\b")
_UNDERLINE = re.compile(r"\s*+=++\s*+$")
_LABEL = re.compile(r"(?i)^(?:file(?: ?name)?|path):[ *]++")
_PATH = re.compile(r"\S*[./\\]\S*[^\s.!?,]|(?:\S+ ){1,3}\S*\.\w{1,12}")
_LONGEST_CAPTION = 1000


def read_blocks(reader: Reader) -> list[Edit]:
    edits = []
    above = 0
    while reader.more():
        if opening := OPENING.match(reader.peek()):
            caption = _caption(reader.lines[max(above, reader.at - 3) : reader.at])
            edits.append(Edit(None, block=_block(reader, len(opening[1]), caption)))
            above = reader.at
        elif reader.fence and _DIVIDER.match(reader.peek()) and len(reader.peek().rstrip()) == 7:
            raise reader.malformed("divides a block that has no <<<<<<< SEARCH line. Write the block in full")
        else:
            reader.skip_chatter()
    return edits


def _block(reader: Reader, width: int, caption: str) -> Block:
    number = reader.next_number()
    reader.take()
    lines: list[str] = []
    while not _CLOSING.match(reader.peek()):
        if not reader.more():
            raise cut_off(f"hunk {number} has no >>>>>>> REPLACE line")
        if _ANY_MARKER.match(reader.peek()):
            raise reader.malformed(f"stands inside hunk {number}. End each block with a >>>>>>> REPLACE line")
        lines += reader.take().split("\r")
    dividers = [index for index, line in enumerate(lines) if _DIVIDER.match(line)]
    if not dividers:
        raise reader.malformed(f"ends hunk {number}, which has no ======= line. Put one before the new lines")
    reader.take()
    return Block(number, lines, [at for at in dividers if len(lines[at].rstrip()) == width] or dividers, caption)


def _caption(above: list[str]) -> str:
    for line in reversed(above):
        if fence := FENCE.match(line):
            # A word after the marks is a language, unless it has a dot: ```python:src/app.py
            line = re.split(r"[\s:=]", fence[2].strip())[-1]
            line = line if "." in line else ""
        if line.strip():
            return line.strip()[:_LONGEST_CAPTION]
    return ""


def name_above(block: Block, previous: str | None, exists: Callable[[str], bool]) -> str | None:
    """The file that a block's caption names; for chatter, the file of the block before."""
    caption = block.caption
    bare = _LABEL.sub("", caption.lstrip("#* ")).strip("*`\"': ")
    for name in (caption, bare):
        if name and exists(name):
            return name
    is_sentence = " " in bare and ("`" in bare or caption.endswith(":")) and not caption.startswith(("`", "*"))
    if (_PATH.fullmatch(bare) and not is_sentence) or (block.dividers[0] == 0 and re.fullmatch(r"[\w-]+", caption)):
        return bare
    words = {word.strip("*`\"'():,").rstrip(".`") for word in caption.split()}
    named = sorted(word for word in words if "." in word and exists(word))
    if len(named) > 1 or (named and block.dividers[0] == 0):
        raise PatchError(
            f"Hunk {block.number} stands below {quoted(caption)}. Put its path alone on the line above it."
        )
    return named[0] if named else previous


def apply_block(text: Text, block: Block) -> None:
    divider = _divider(text, block)
    old, new = block.lines[:divider], block.lines[divider + 1 :]
    match = only(block.number, text, old, matches(text, old)) if old else Match(len(text.lines))
    if later := [at for at in block.dividers if at > divider]:
        # If the file goes on with an underline, the block may quote it, and be wrong further down.
        after = text.keys[match.start + len(old) : match.start + len(old) + 1] if old else text.keys
        if any(map(_UNDERLINE.match, after)):
            raise unmatched(block.number, text, block.lines[: later[0]])
        if later[-1] == len(block.lines) - 1 and not _ends_in_heading(old, new):
            raise PatchError(
                f"{hunk_of(block.number, text)} has a second divider before >>>>>>> REPLACE. Remove it; if it is"
                " part of the new text, make the block's three markers of another length, from 5 to 9."
            )
    splice(text, between(block.number, old, new), match)


def _divider(text: Text, block: Block) -> int:
    """The last divider up to which the block quotes the file: those before it are underlines or conflict markers."""
    first, *rest = block.dividers
    quoting = bisect_left(rest, True, key=lambda at: not matches(text, block.lines[:at]))
    return rest[quoting - 1] if quoting else first


def _ends_in_heading(old: list[str], new: list[str]) -> bool:
    return bool(old and _UNDERLINE.match(old[-1])) or (len(new) > 1 and len(new[-2]) == len(new[-1]))
