"""The lines of a patch, and the talk and fences around its edits."""

from __future__ import annotations

import re
from collections.abc import Iterable

from fidelity.errors import PatchError
from fidelity.gate.patches.edits import Line
from fidelity.gate.patches.refusals import quoted

FORMS = (
    "<<<<<<< SEARCH, ======= and >>>>>>> REPLACE blocks; a unified diff with an @@ line above each hunk;"
    ' an envelope from *** Begin Patch to *** End Patch; or JSON with "old_str" and "new_str"'
)
FENCE = re.compile(r"[ \t]*+(`{3,}+(?=[^`]*+$)|~{3,}+)(.*)")
REASONING = re.compile(r"(?i)<(think|thinking|thoughts?|reasoning|scratchpad)>")
_PART_OF_AN_EDIT = re.compile(
    r"""\s*+(?:
        <{4} | >{4} | [-<>+]{3,}+\s*+(?:SEARCH|REPLACE)\b | [<>]{2,}+\s*+(?i:search|replace)\s*+$
        | @@(?:\s|-|$) | diff\ --(?:git|cc|combined)\ | \+\+\+\ \S
        | \*{2,}+\s*+(?i:(?:begin|end)\ patch|(?:add|update|delete)\ file:|move\ to:)(?![^*]*+\*\*)
    )""",
    re.VERBOSE,
)
_JSON_KEY = re.compile(r"""["'](?:old|new)(?:_str|_string|Text)["']\s*+:""")
_HALF_A_MARKER = re.compile(r"<++|`{1,2}|@|\*{3} [A-Z][a-z]*+(?: \w*+)?|d(?:i(?:ff?)?)?|diff -.*")


class Reader:
    """A cursor over the lines. A piece of an edit among the chatter is refused, or it would be dropped in silence."""

    def __init__(self, text: str) -> None:
        pieces = re.split(r"(\r?\n)" if "\n" in text else r"(\r)", text)
        self.lines, self.ends = pieces[::2], [*pieces[1::2], ""]
        if not self.lines[-1]:
            del self.lines[-1], self.ends[-1]
        self.at = 0
        #: The marks that opened the fence around the cursor, and the words after them.
        self.fence = self.language = ""
        self._hunks = 0

    def more(self) -> bool:
        return self.at < len(self.lines)

    def peek(self, ahead: int = 0) -> str:
        return self.lines[self.at + ahead] if self.at + ahead < len(self.lines) else ""

    def take(self) -> str:
        self.at += 1
        return self.lines[self.at - 1]

    def align(self, opening: re.Pattern[str], follower: re.Pattern[str]) -> None:
        """Take the indent off an edit that opens at the cursor, as in a list.

        Unless a later part of the edit has that indent too, it is the first line's alone.
        """
        bare = self.peek().lstrip(" \t")
        if not (indent := self.peek().removesuffix(bare)) or not opening.match(bare):
            return
        stop = self.at + 1
        while stop < len(self.lines) and (self.lines[stop].startswith(indent) or not self.lines[stop].strip()):
            stop += 1
        rest = [line.removeprefix(indent) for line in self.lines[self.at + 1 : stop]]
        self.lines[self.at] = bare
        if any(map(follower.match, rest)):
            self.lines[self.at + 1 : stop] = rest

    def next_number(self) -> int:
        self._hunks += 1
        return self._hunks

    def skip_chatter(self) -> None:
        line = self.peek()
        if _PART_OF_AN_EDIT.match(line) or _JSON_KEY.search(line):
            raise self.malformed(f"belongs to no well-formed edit. Write every edit in full, in one notation: {FORMS}")
        if self._hunks and line.startswith("</think>"):
            raise self.malformed("ends reasoning that may hold drafts. Send the edits alone")
        if not self.ends[self.at] and _HALF_A_MARKER.fullmatch(line.strip()):
            raise cut_off("it ends in half a marker")
        if fence := FENCE.match(line):
            if not self.fence:
                self.fence, self.language = fence[1], fence[2].strip()
            elif fence[1].startswith(self.fence) and not fence[2].strip():
                self.fence = self.language = ""
        self.at += 1

    def finish(self) -> None:
        if self.fence:
            raise cut_off("its last fence is not closed")

    def malformed(self, why: str) -> PatchError:
        return PatchError(f"Line {self.at + 1} of the patch, {quoted(self.peek())}, {why}.")


def cut_off(why: str) -> PatchError:
    return PatchError(f"The patch is cut off: {why}. Send all of it again.")


def signed(lines: Iterable[tuple[str, str]]) -> list[Line]:
    """A hunk's lines, from their texts and ends. A lone CR parts lines in a document, though not in a diff."""
    found = []
    for line, end in lines:
        *parted, last = line[1:].split("\r")
        sign = line[:1] or " "
        found += [*(Line(sign, text, "\r") for text in parted), Line(sign, last, end)]
    return found
