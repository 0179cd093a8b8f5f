"""SEARCH/REPLACE blocks. Each works on the result of those before it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import count

from fidelity.errors import PatchError
from fidelity.gate.patches.chatter import FENCE, Reader, cut_off
from fidelity.gate.patches.edits import Block, Edit
from fidelity.gate.patches.matching import Match, matches, only
from fidelity.gate.patches.refusals import hunk_of, quoted, unmatched
from fidelity.gate.patches.splicing import between, splice
from fidelity.gate.patches.texts import Text

OPENING = re.compile(r"(<{5,9}|-{5,9}) ?SEARCH>?\s*+$")
_DIVIDER = re.compile(r"={5,9}\s*+$")
_CLOSING = re.compile(r"(?:>{5,9}|\+{5,9}) ?REPLACE\s*+$")
_ANY_MARKER = re.compile(r"\s*+(?:<{3,}+\s*+SEARCH|>{3,}+\s*+REPLACE|-{5,9} SEARCH$|\+{5,9} REPLACE$)\b")
_LINE_HINT = re.compile(r":(?:start|end)_line: ?\d++\s*+$")
_TITLE = re.compile(r"[^\W\d_][^=(){};]{0,60}(?<![.,:])")
_UNDERLINE = re.compile(r"\s*+=++\s*+$")
_LABEL = re.compile(r"(?i)^(?://|--) |^(?:file(?: ?name)?|path):[ *]++")
_IN_TAG = re.compile(
    r"""<(?:file_?)?(?:path|file|name)>([^<>]++)</|<\w++ (?:file_?)?(?:path|file|name)=["']([^"']++)"""
)
_PATH = re.compile(
    r"""(?!<)(?=[^/\\]*+[/\\]|[A-Za-z]:)\S++(?<![.!?,:])  # one word, with a folder or a drive
    | (?:\S++\ ){0,3}\S*\.\d?[^\W\d][\w-]{0,15}  # a few words, with a suffix""",
    re.VERBOSE,
)
_LONGEST_CAPTION = 1000
# How many lines above a block may name a new or misspelt file, and how many one that exists.
_NEAR, _FAR = 3, 30


def read_blocks(reader: Reader) -> list[Edit]:
    edits = []
    above = 0
    while reader.more():
        reader.align(OPENING, _CLOSING)
        if opening := OPENING.match(reader.peek()):
            captions = _captions(reader.lines[above : reader.at])
            edits.append(Edit(None, block=_block(reader, len(opening[1]), captions)))
            above = reader.at
        elif reader.fence and _DIVIDER.match(reader.peek()) and len(reader.peek().rstrip()) == 7:
            raise reader.malformed("divides a block that has no <<<<<<< SEARCH line. Write the block in full")
        else:
            reader.skip_chatter()
    return edits


def starts_within_block(text: str) -> bool:
    return bool(_CLOSING.match(next(filter(_ANY_MARKER.match, text.splitlines()), "").strip()))


def _block(reader: Reader, width: int, captions: list[str]) -> Block:
    number = reader.next_number()
    reader.take()
    # Roo Code's blocks begin with line numbers, above a rule.
    hints = next(ahead for ahead in count() if not _LINE_HINT.match(reader.peek(ahead)))
    if hints and reader.peek(hints).rstrip() == "-------":
        reader.at += hints + 1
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
    return Block(number, lines, [at for at in dividers if len(lines[at].rstrip()) == width] or dividers, captions)


def _captions(above: list[str]) -> list[str]:
    captions = []
    for line in reversed([line[:_LONGEST_CAPTION] for line in above if line.strip()][-_FAR:]):
        if fence := FENCE.match(line):
            # A word after the marks is a language, unless it has a dot: ```python:src/app.py
            line = re.split(r"[\s:=]", fence[2].strip())[-1]
            line = line if "." in line else ""
        elif tag := _IN_TAG.search(line):
            line = tag[1] or tag[2]
        captions.append(line.strip())
    return captions


def name_above(block: Block, exists: Callable[[str], bool]) -> str | None:
    """The file that the lines above a block name, if they do."""
    adds = block.dividers[0] == 0
    nearest = next(filter(None, block.captions), "")
    for distance, caption in enumerate(block.captions):
        bare = _LABEL.sub("", caption.lstrip("#* ")).strip("*`\"': ")
        for name in (caption, bare):
            if name and exists(name):
                return name
        if distance >= _NEAR:
            continue
        words = {word.strip("*`\"'():,").rstrip(".`") for word in caption.split()}
        paths = [word for word in words if _PATH.fullmatch(word)]
        named = [path for path in paths if exists(path)]
        is_sentence = " " in bare and ("`" in bare or caption.endswith(":") or (named and len(words) > 2))
        if _PATH.fullmatch(bare) and not is_sentence:
            return bare
        if adds and caption == nearest and re.fullmatch(r"[\w-]+", caption):
            return caption
        # An empty SEARCH fits any file, so a wrong guess would go unnoticed.
        if len(named) > 1 or (adds and paths):
            raise PatchError(f"Hunk {block.number} stands below {quoted(caption)}. Put its path alone above it.")
        if named:
            return named[0]
    return None


def apply_block(text: Text, block: Block) -> None:
    divider = _divider(text, block)
    old, new = block.lines[:divider], block.lines[divider + 1 :]
    match = only(block.number, text, old, matches(text, old)) if old else Match(len(text.lines))
    stop = match.start + len(old)
    if old and new and text.keys[stop : stop + 1] == [block.lines[divider]]:
        has_other = divider == block.dividers[-1] and any(map(_DIVIDER.match, new))
        if has_other or matches(text, block.lines, match.start, match.start + 1):
            raise PatchError(
                f"{hunk_of(block.number, text)} seems to quote a line of = signs, and to lack its divider."
                " Make the divider as long as the block's other two markers."
            )
    if old != new and tuple(block.lines) in text.blocks_applied:
        raise PatchError(f"{hunk_of(block.number, text)} repeats an earlier block. Send each edit once.")
    text.blocks_applied.add(tuple(block.lines))
    if later := [at for at in block.dividers if at > divider]:
        # If the file goes on with an underline, the block may quote it, and be wrong further down.
        after = text.keys[stop : stop + 1] if old else text.keys
        if any(map(_UNDERLINE.match, after)):
            raise unmatched(block.number, text, block.lines[: later[0]])
        if not _are_text(old, new, [at - divider - 1 for at in later]):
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


def _are_text(old: list[str], new: list[str], dividers: list[int]) -> bool:
    """Whether the dividers among the new lines are underlines or conflict markers, rather than a model's second try."""

    def underlines(at: int) -> bool:
        is_title = at + 1 < len(new) and _TITLE.fullmatch(new[at - 1]) and not (at > 1 and new[at - 2].strip())
        return at > 0 and bool(is_title or len(new[at - 1]) == len(new[at]))

    if sum(map(bool, map(_UNDERLINE.match, old))) >= len(dividers) or any(line.startswith("<<<<<<< ") for line in new):
        return True
    return all(map(underlines, dividers))
