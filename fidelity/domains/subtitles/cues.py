"""The cues of a file, and what stands between them.

A cue is a paragraph with its times as marks at its two ends. So cues that are merged or split keep their words,
and only the times at the break come or go.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.domains.subtitles.markup import read_markup, read_time
from fidelity.syntax.serials import out_of_step, whole_number
from fidelity.tree import SYNTAX, Group, Kind, Mark, Node, Source, Text, Value

SUBTITLES = Kind("subtitles", ordered=True)
CUE = Kind("cue", "essential", flows=True, step="cue")
IDENTIFIER = Kind("identifier", "remark")
SETTINGS = Kind("settings", "remark")
COORDINATES = Kind("coordinates", "remark")
HEADER = Kind("header", "remark")
NOTE = Kind("note", "remark")
STYLE = Kind("style", "remark")
REGION = Kind("region", "remark")

_BLOCKS = {"NOTE": NOTE, "STYLE": STYLE, "REGION": REGION, "Region:": REGION}
_SIGNATURE = re.compile(r"WEBVTT(?!\S)")
_TIMING = re.compile(r"^[ \t]*+(-?\d[^\s>-]*+)[ \t]*+-->[ \t]*+(\S*+)(.*+)", re.MULTILINE)
_BLOCK = re.compile(r"\S.*+(?:\n[^\S\n]*+\S.*+)*+")
_KEYWORD = re.compile(r"(?:NOTE|STYLE|REGION|Region:)(?!\S)")
# In SRT, what follows a blank line goes on with the cue, unless it looks like the start of another.
_BROKEN_CUE = re.compile(r"\n\n[ \t]*+(?:\d++[ \t]*+(?:\n|\Z)|(?:.*+\n)?\d++:\d\d)")
_COORDINATES = re.compile(r"(?:\s++[XY][12]:\d++)++\s*+")


def read_subtitles(source: Source) -> Group:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._signature = _SIGNATURE.match(self._text)
        self._webvtt = bool(self._signature) or source.format_name == "webvtt"
        self._complaints: list[tuple[str, str]] = []

    def read(self) -> Group:
        text, source = self._text, self._source
        timings = list(_TIMING.finditer(text))
        labels = [self._label(timing.start()) for timing in timings]
        limits = [*labels, len(text)]
        records = list(self._head(limits[0]))
        cues, numbers = [], []
        for timing, start, limit in zip(timings, labels, limits[1:], strict=True):
            number = whole_number(text[start : timing.start()])
            end = self._end_of_cue(timing.end(), limit)
            # The number stays out of the record, so that a renumbered cue is not read again.
            cue = source.record(start if number is None else timing.start(), end, self._cue, self._webvtt)
            records.append(cue)
            if limit - end > 2 or not text[end:limit].isspace():
                records += self._blocks(end, limit)
            cues.append(cue)
            numbers.append(number)
        self._check_numbers(cues, numbers, labels)
        return Group(SUBTITLES, records)

    def _label(self, timing: int) -> int:
        """Where a cue starts: at its number or identifier, if the line above its times is one."""
        text = self._text
        start = text.rfind("\n", 0, max(timing - 1, 0)) + 1
        line = text[start:timing].strip()
        if not self._webvtt:
            return start if whole_number(line) is not None else timing
        above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
        is_header = start == 0 and self._signature
        return start if line and "-->" not in line and not above.strip() and not is_header else timing

    def _end_of_cue(self, start: int, limit: int) -> int:
        text = self._text
        end = start + len(text[start:limit].rstrip())
        blank = text.find("\n\n", start, end)
        if blank >= 0 and not self._webvtt:
            broken = _BROKEN_CUE.search(text, blank, end)
            blank = broken.start() if broken else -1
        return end if blank < 0 else blank

    def _head(self, end: int) -> Iterator[Node]:
        start = 0
        if self._signature and (header := _BLOCK.match(self._text, 0, end)):
            start = header.end()
            if (words := header[0][self._signature.end() :]).strip():
                yield Text(HEADER, words, self._signature.end(), start)
        elif self._webvtt and self._text:
            self._source.problem("no-header", "the file does not start with WEBVTT", at=(0, 1))
        yield from self._blocks(start, end)

    def _blocks(self, start: int, end: int) -> Iterator[Node]:
        for block in _BLOCK.finditer(self._text, start, end):
            if self._webvtt and (keyword := _KEYWORD.match(block[0])):
                yield Text(_BLOCKS[keyword[0]], block[0][keyword.end() :], *block.span())
            else:
                yield self._source.raw(*block.span(), "this text belongs to no cue")

    def _cue(self, start: int, end: int) -> Node:
        text, webvtt, complain = self._text, self._webvtt, self._complain
        timing = _TIMING.search(text, start)
        assert timing
        written = text[timing.end() : end]
        words, marks = read_markup(written, timing.end(), complain, webvtt=webvtt)
        first = read_time(timing[1], timing.start(1), "start", complain, webvtt=webvtt)
        last = read_time(timing[2], timing.start(2), "end", complain, webvtt=webvtt)
        fields = [first]
        if start < timing.start():
            fields.append(Value(IDENTIFIER, text[start : timing.start()].strip(), start, timing.start() - 1))
        if settings := timing[3].split():
            if not webvtt and not _COORDINATES.fullmatch(timing[3]):
                complain(SYNTAX, "text follows the times on their line")
            # Of two settings with one name the last holds, so those keep their order.
            meaning = " ".join(sorted(settings, key=lambda setting: setting.partition(":")[0]))
            fields.append(
                Value(SETTINGS if webvtt else COORDINATES, " ".join(settings), *timing.span(3), None, meaning)
            )
        if first.meaning.isdigit() and last.meaning.isdigit() and int(last.meaning) < int(first.meaning):
            complain("ends-before-start", f"the cue ends at {last.shown}, before it starts at {first.shown}")
        if "\n\n" in written:
            complain("blank-line", "a blank line within a cue ends it for some players")
        marks = [*(Mark(0, 0, field) for field in fields), *marks, Mark(len(words), len(words), last)]
        cue = Text(CUE, words, start, end, marks=marks)
        for code, message in dict(reversed(self._complaints)).items():
            self._source.problem(code, message, cue, timing.span())
        self._complaints.clear()
        return cue

    def _complain(self, code: str, message: str) -> None:
        self._complaints.append((code, message))

    def _check_numbers(self, cues: list[Node], numbers: list[int | None], starts: list[int]) -> None:
        if all(number is None for number in numbers):
            if cues and not self._webvtt:
                self._source.problem("cue-number", "the cues have no numbers", cues[0])
            return
        for index, due in out_of_step(numbers):
            number, cue = numbers[index], cues[index]
            if number is None and any(field.kind is IDENTIFIER for field in cue.children):
                continue
            found = "this cue has no number" if number is None else f"this cue is numbered {number}"
            self._source.problem("cue-number", f"{found}, where {due} is due", cue, (starts[index], starts[index] + 1))
