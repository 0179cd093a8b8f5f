"""What pandoc's own Markdown has beyond GitHub's, respelled as GitHub's: tables, lettered lists, spans, attributes.

https://pandoc.org/MANUAL.html#pandocs-markdown
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate

from fidelity.domains.word.numbering import spelled
from fidelity.domains.word.ruled import BORDER, RULE, Line, Row, grid_rows, pipe_table, ruled_rows, simple_rows
from fidelity.syntax.embedded import Excerpt, Piece, read_embedded
from fidelity.syntax.markdown import kinds, read_markdown
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Group, Source

_FENCE = compiled(r" *+(```++|~~~++)([^`]*+)")
_CAPTION = compiled(r" *+(?:Table)?: ++")
_LETTERED = compiled(r"( *+)\(?([a-z]|[ivx]++|[A-Z]|[IVX]++)[.)]( ++)(?=\S)")
_ROMAN = {spelled(number, "lowerRoman"): number for number in range(1, 40)}

_ATTRIBUTE = r"""(?:\#[^\s{}]++|\.[A-Za-z][\w-]*+|(?:width|height|dir|lang|custom-style)=(?:"[^"\n]*+"|[\w.%]++))"""
_INLINE = compiled(
    rf"""\\.|^\ *+(?P<fence>```++|~~~++)[^`\n]*+\n(?s:.*?)(?:^\ *+(?P=fence)|\Z)|`++[^`]*+`++
    |\$\$[^$]*+\$\$|\$(?!\s)[^$\n]++(?<!\s)\$|~~|\[\^[^\s\[\]]++\]|https?://[^\s\[\]{{}}]++
    |(?P<blank>(?<![^\s|>])\*\*\xa0++\*\*(?![^\s|<]))|(?P<opening>\[)
    |(?P<closing>\](?P<target>\([^()]*+\))?|\ (?=\{{[\#.]))(?P<attributes>\{{(?:\s*+{_ATTRIBUTE})++\}})?
    |(?P<sign>[~^])(?P<raised>(?:\\.|[^\s~^\\\[\]])++)(?P=sign)""",
    re.VERBOSE | re.MULTILINE,
)


def read_conversion(source: Source) -> Group:
    return _read(source, _Blocks(source.text).pieces(), _read_inlines)


def _read_inlines(source: Source) -> Group:
    return _read(source, _inlines(source.text), read_markdown)


def _read(source: Source, pieces: Iterator[Piece], read: Callable[[Source], Group]) -> Group:
    excerpt = Excerpt(pieces)
    if excerpt.text == source.text:
        return read(source)
    return Group(kinds.DOCUMENT, read_embedded(source, excerpt, read), 0, len(source.text))


def _inlines(text: str) -> Iterator[Piece]:
    edits: list[tuple[int, int, str]] = []
    brackets: list[int] = []
    for found in _INLINE.finditer(text):
        start, end = found.span()
        if found["opening"]:
            brackets.append(start)
        elif found["blank"]:
            edits.append((start, end, ""))
        elif found["sign"]:
            tag = "sub" if found["sign"] == "~" else "sup"
            edits += (start, start + 1, f"<{tag}>"), (end - 1, end, f"</{tag}>")
        elif found["closing"] == " ":
            if found["attributes"] and text[end] == "\n":
                edits.append((start, end, ""))
        elif found["closing"] and brackets:
            opening = brackets.pop()
            # The page number in a table of contents is a link within a link.
            if brackets and found["target"] and text.startswith(found["closing"], end):
                edits += (opening, opening + 1, ""), (start, end, "")
            elif found["attributes"] and found["target"]:
                edits.append((*found.span("attributes"), ""))
            elif found["attributes"]:
                edits += (opening, opening + 1, ""), (start, end, "")
    done = 0
    for start, end, new in sorted(edits):
        yield from ((text[done:start], done, start), (new, start, end))
        done = end
    yield text[done:], done, len(text)


class _Blocks:
    def __init__(self, text: str) -> None:
        texts = text.split("\n")[:-1]
        self._lines = list(map(Line, texts, accumulate((len(each) + 1 for each in texts), initial=0)))
        #: The rules that can close a table.
        self._closers = [at for at, each in enumerate(texts) if RULE.fullmatch(each) and self._is_blank(at + 1)]
        #: By indentation, the last number in a lettered list.
        self._letters: dict[int, int] = {}

    def pieces(self) -> Iterator[Piece]:
        index, fence, is_raw = 0, "", False
        while index < len(self._lines):
            line = self._lines[index]
            marker = _FENCE.fullmatch(line.text)
            end = index + 1
            if marker and (not fence or (marker[1].startswith(fence) and not marker[2].strip())):
                is_raw = is_raw if fence else marker[2].strip() == "{=html}"
                fence = "" if fence else marker[1]
                yield from (line.after("\n"),) if is_raw else (line.piece, line.after("\n"))
            elif fence:
                yield from (line.piece, line.after("\n"))
            elif self._is_blank(index - 1) and (found := self._table(index)):
                rows, end = found
                # Word has the caption above its table.
                if self._is_blank(end) and (caption := _CAPTION.match(self._text(end + 1))):
                    first, end = end + 1, self._next_blank(end + 1)
                    words = [self._lines[first].part(caption.end()), *self._lines[first + 1 : end]]
                    yield from (piece for each in words for piece in (each.part().piece, each.after("\n")))
                yield from pipe_table(rows, line)
            else:
                yield from self._plain(line)
            index = end

    def _text(self, index: int) -> str:
        return self._lines[index].text if 0 <= index < len(self._lines) else ""

    def _is_blank(self, index: int) -> bool:
        return not self._text(index).strip(" ")

    def _next_blank(self, index: int) -> int:
        while not self._is_blank(index):
            index += 1
        return index

    def _plain(self, line: Line) -> Iterator[Piece]:
        if line.text.startswith(":   "):
            line = line.part(1)
        elif (found := _LETTERED.match(line.text)) and (number := self._number(found)):
            yield f"{found[1]}{number}. ".ljust(found.end()), line.start, line.start + found.end()
            line = Line(line.text[found.end() :], line.start + found.end())
        yield from (line.piece, line.after("\n"))

    def _number(self, item: Match) -> int:
        """That of an item such as `b.` or `(iv)`. The first must be indented, or have two spaces after it."""
        indent, sign = len(item[1]), item[2].lower()
        readings = ord(sign) - ord("a") + 1 if len(sign) == 1 else 0, _ROMAN.get(sign)
        if 1 in readings and (indent or len(item[3]) > 1) and self._letters.get(indent) != ord(sign) - ord("a"):
            self._letters[indent] = 0
        if indent not in self._letters or self._letters[indent] + 1 not in readings:
            return 0
        self._letters[indent] += 1
        return self._letters[indent]

    def _table(self, index: int) -> tuple[list[Row], int] | None:
        """The rows of a table that starts here, and the index of the line after it."""
        lines = self._lines
        if self._is_blank(index) or self._is_blank(index + 1):
            return None
        if BORDER.fullmatch(lines[index].text):
            end = self._next_blank(index)
            if all(each.part().text[0] in "+|" for each in lines[index:end]):
                return list(grid_rows(lines[index:end])), end
        elif RULE.fullmatch(lines[index].text):
            closer = bisect_left(self._closers, index)
            # A table that is all header has a blank line between its last two rules.
            if closer + 1 < len(self._closers) and self._closers[closer + 1] == self._closers[closer] + 2:
                closer += 1
            if closer < len(self._closers):
                return ruled_rows(lines[index : self._closers[closer]]), self._closers[closer] + 1
        elif lines[index].text.startswith("  ") and RULE.fullmatch(lines[index + 1].text):
            end = self._next_blank(index)
            return simple_rows(lines[index:end]), end
        return None
