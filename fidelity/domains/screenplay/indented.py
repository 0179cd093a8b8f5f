"""A script as it is printed, where the indent of a line says what it is. Only the order of the indents counts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fidelity.domains.screenplay import elements
from fidelity.domains.screenplay.elements import SETTING, is_name, words
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Node, Source, Value

# Lines with lower case and one indent are taken together, since none but the first can open anything.
_PROSE = r"(?=[^\n(a-z]*+[a-z])(?![\d(]|(?i:int|ext|est|i/e)[./ ])\S.*+"
_LINE = compiled(rf"^\f*+([^\S\n]*+)({_PROSE}(?:\n\1{_PROSE})*+|\S.*+)", re.MULTILINE)
_GUTTER = compiled(r"(?<=\S)(?: {3}| *+\t)\s*+")
_PAGE_MARK = compiled(r"\d{1,3}[A-Z]?\.|\((?:MORE|CONTINUED)\)|(?:\d++[A-Z]?\s++)?CONTINUED:[\s\d()A-Z]{0,80}+")
_NUMBERED = compiled(r"(\d{1,4}[A-Z]{0,2})\.?\s++")
#: What a heading or a page mark may begin with.
_RARE_OPENINGS = "0123456789(CEIei"
_MOST_WORDS_IN_A_NAME = 4


@dataclass(slots=True)
class _Line:
    start: int
    end: int
    indent: int
    text: str
    after_blank: bool


def read_indented(source: Source) -> Group:
    lines, done = [], -2
    for line in _LINE.finditer(source.text):
        text, start = line[2].rstrip(), line.start(2)
        lines.append(_Line(start, start + len(text), len(line[1].expandtabs()), text, line.start() > done + 1))
        done = line.end()
    return Group(elements.SCRIPT, list(_Reader(source, lines).read()), 0, len(source.text))


def _heading(line: str) -> tuple[str, str | None] | None:
    """The words and the number of a scene heading. The number stands in either margin, or in both."""
    numbered = _NUMBERED.match(line) if line[0].isdigit() else None
    text = line[numbered.end() :] if numbered else line
    if not SETTING.match(text) or not (text[:3].isupper() or text[3] == "."):
        return None
    rest, last = text.rsplit(None, 1) if " " in text else (text, "")
    if numbered:
        return rest if last.removesuffix(".") == numbered[1] else text, numbered[1]
    return (rest, last) if last.isdigit() and text.endswith(f"    {last}") else (text, None)


class _Reader:
    def __init__(self, source: Source, lines: Sequence[_Line]) -> None:
        self._source = source
        self._lines = lines
        texts = [(index, line.text) for index, line in enumerate(lines) if line.text[0] in _RARE_OPENINGS]
        self._headings = {index: found for index, text in texts if (found := _heading(text))}
        self._page_marks = {index for index, text in texts if _PAGE_MARK.fullmatch(text) and self._is_apart(index)}
        margins = Counter(map(self._margin_at, self._headings))
        self._margin = max(margins, key=margins.__getitem__, default=min((line.indent for line in lines), default=0))

    def _margin_at(self, heading: int) -> int:
        """The indent of the action under a heading, whose own words may stand to either side of that."""
        line = self._lines[heading]
        following = self._lines[min(heading + 1, len(self._lines) - 1)]
        # With few scenes, one lost name would pass its speech off as the action.
        if len(self._headings) > 2 and not is_name(following.text):
            return following.indent
        return min(following.indent, line.indent + line.text.find(self._headings[heading][0]))

    def read(self) -> Iterator[Node]:
        lines, index = self._lines, 0
        while index < len(lines):
            first = lines[index]
            if index in self._page_marks:
                stop = index + 1
                yield Value(elements.PAGE_MARK, " ".join(first.text.split()), first.start, first.end)
            elif index in self._headings:
                stop = self._end_of_paragraph(index)
                if not all(line.text.isupper() for line in lines[index + 1 : stop]):
                    stop = index + 1
                text, number = self._headings[index]
                text = " ".join([text, *(line.text for line in lines[index + 1 : stop])])
                yield elements.scene(text, number, first.start, lines[stop - 1].end)
            elif first.after_blank and ("   " in first.text or "\t" in first.text) and (dual := self._dual(index)):
                stop = self._end_of_block(index)
                yield from dual
            elif self._is_cue(index):
                stop = self._end_of_speech(index)
                yield self._source.record(first.start, lines[stop - 1].end, self._speech, "indented speech")
            else:
                stop = self._end_of_paragraph(index)
                yield self._paragraph(first, lines[stop - 1])
            index = stop

    def _is_apart(self, mark: int) -> bool:
        # A sentence may end in a number that is wrapped onto a line of its own.
        line = self._lines[mark]
        return line.after_blank or not line.text[0].isdigit() or line.indent > self._lines[mark - 1].indent

    def _dual(self, cue: int) -> list[Node]:
        """The two speeches under two names that stand side by side."""
        line, text = self._lines[cue], self._source.text
        names = _GUTTER.split(line.text)
        if len(names) != 2 or not all(map(is_name, names)):
            return []
        start, end = line.end, self._lines[self._end_of_block(cue) - 1].end
        columns: tuple[list[str], list[str]] = ([], [])
        for row in text[start:end].split("\n"):
            indent = len(row[: len(row) - len(row.lstrip())].expandtabs())
            gutter = _GUTTER.search(row.rstrip())
            cut = 0 if indent > line.indent + len(names[0]) else gutter.end() if gutter else len(row)
            # Each column is blanked in the other, which keeps the offsets.
            columns[0].append(row[:cut].ljust(len(row)))
            columns[1].append(row[cut:].rjust(len(row)))
        left, right = (elements.spoken("\n".join(each), 0, end - start) for each in columns)
        if not left or not right:
            return []
        first, second = (line.start, line.start + len(names[0])), (line.end - len(names[1]), line.end)
        dual = Value(elements.DUAL, "^", *second)
        return [
            elements.speech(names[0], first, [each.moved(start) for each in left], end),
            elements.speech(names[1], second, [dual, *(each.moved(start) for each in right)], end),
        ]

    def _end_of_block(self, index: int) -> int:
        index += 1
        while index < len(self._lines) and not self._lines[index].after_blank:
            index += 1
        return index

    def _is_cue(self, index: int) -> bool:
        line = self._lines[index]
        if index + 1 == len(self._lines) or index + 1 in self._headings or "\n" in line.text:
            return False
        following = self._lines[index + 1]
        if following.indent <= self._margin or line.text[0] == "(" or line.text.endswith("TO:"):
            return False
        if line.after_blank and not following.after_blank and is_name(line.text):
            # Titles are lines in capitals too.
            return line.indent != following.indent or not is_name(following.text) or following.text[-1] in ".!?-)"
        # Without a blank line before it and none after, or without capitals, only its indent tells a name.
        if line.indent <= following.indent or index + 1 in self._page_marks:
            return False
        if following.after_blank and is_name(following.text) and following.text[-1] not in ".!?-":
            return False
        if is_name(line.text):
            return line.after_blank or line.indent > self._lines[index - 1].indent
        is_short = len(line.text.partition("(")[0].split()) <= _MOST_WORDS_IN_A_NAME
        return is_short and line.after_blank and not following.after_blank

    def _opens(self, index: int) -> bool:
        """Whether a line starts an element, with or without a blank line before it."""
        if index in self._headings:
            return self._lines[index].after_blank or self._lines[index].text.isupper()
        return index in self._page_marks or self._is_cue(index)

    def _end_of_paragraph(self, index: int) -> int:
        index += 1
        while index < len(self._lines) and not (self._lines[index].after_blank or self._opens(index)):
            index += 1
        return index

    def _end_of_speech(self, cue: int) -> int:
        lines = self._lines
        indents = {lines[cue + 1].indent}
        for index in range(cue + 2, len(lines)):
            line, before = lines[index], lines[index - 1]
            after_aside = before.text[-1] == ")"
            # The margin drifts from page to page in a script that was scanned.
            edge = self._margin if after_aside else (self._margin + before.indent - 1) // 2
            goes_on = after_aside or line.indent in indents
            if line.indent <= edge or (line.after_blank and not goes_on) or self._opens(index):
                return index
            if line.after_blank and (line.indent > lines[cue].indent or line.text.endswith("TO:")):
                return index
            indents.add(line.indent)
        return len(lines)

    def _speech(self, start: int, end: int) -> Node:
        text = self._source.text
        cue = text[start : text.index("\n", start)].rstrip()
        return elements.speech(cue, (start, start + len(cue)), elements.spoken(text, start + len(cue), end), end)

    def _paragraph(self, first: _Line, last: _Line) -> Node:
        text = self._source.text
        is_set_off = first.indent > self._margin and first.text[-1] in ":."
        is_transition = first is last and first.text.isupper() and (is_set_off or first.text.endswith("TO:"))
        kind = elements.TRANSITION if is_transition else elements.ACTION
        return self._source.record(
            first.start, last.end, lambda start, end: words(kind, text[start:end], start, end), kind.name
        )
