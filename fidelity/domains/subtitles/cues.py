"""The cues of a file, and what stands between them.

A cue is a paragraph with its times as marks at its two ends. So cues that are merged or split keep their words,
and only the times at the break come or go.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from fidelity.domains.subtitles.markup import read_markup, read_time
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.serials import out_of_step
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
_SIGNATURE = compiled(r"WEBVTT(?!\S)")
_BLOCK = compiled(r"\S.*+(?:\n[^\S\n]*+\S.*+)*+")
_KEYWORD = compiled(r"(?:NOTE|STYLE|REGION|Region:)(?!\S)")
_COORDINATES = compiled(r"(?:\s++[XY][12]:\d++)++\s*+")

_ARROW = r"[ \t]*+-?\d[^\s>-]*+[ \t]*+-->"
_TIMING = r"(?P<timing>[ \t]*+(?P<start>-?\d[^\s>-]*+)[ \t]*+-->[ \t]*+(?P<end>\S*+)(?P<settings>.*+))"
_NUMBER = r"[^\S\n]*+(?P<number>[0-9]{1,18}+)[^\S\n]*+\n"
# In SRT, what follows a blank line goes on with the cue, unless it looks like the start of another.
_NEXT_IN_SRT = rf"\n[ \t]*+(?:\d++[ \t]*+$|(?:.*+\n)?\d++:\d\d)|(?:[^\S\n]*+\d{{1,18}}+[^\S\n]*+\n)?{_ARROW}"
_SRT_CUE = compiled(rf"^(?:{_NUMBER})?{_TIMING}(?P<words>(?:\n(?!{_NEXT_IN_SRT}).*+)*+)", re.MULTILINE)
# In WebVTT, only a line below a blank one can be a number or an identifier.
_WEBVTT_CUE = compiled(
    rf"^(?:(?:[ \t]*+\n|\A(?!{_SIGNATURE.pattern}))(?:{_NUMBER}|(?!.*-->)(?P<identifier>[ \t]*+\S.*+)\n))?"
    rf"{_TIMING}(?P<words>(?:\n(?!(?:[ \t]++\n.++\n)?{_ARROW}).++)*+)",
    re.MULTILINE,
)


def read_subtitles(source: Source) -> Group:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._signature = _SIGNATURE.match(self._text)
        self._webvtt = bool(self._signature) or source.format_name == "webvtt"
        self._complaints: dict[str, str] = {}

    def read(self) -> Group:
        text, source, webvtt = self._text, self._source, self._webvtt
        records: list[Node] = []
        cues: list[Node] = []
        numbers: list[int | None] = []
        starts = []
        done = 0
        for match in (_WEBVTT_CUE if webvtt else _SRT_CUE).finditer(text):
            # The number stays out of the record, so that a renumbered cue is not read again.
            start = match.start("identifier" if webvtt and match["identifier"] else "timing")
            number = match["number"]
            top = match.start("number") if number else start
            if not cues:
                records += self._head(top)
            elif not text[done:top].isspace():
                records += self._blocks(done, top)
            done = match.start("words") + len(match["words"].rstrip())
            cue = source.record(start, done, partial(self._cue, match), webvtt)
            records.append(cue)
            cues.append(cue)
            numbers.append(int(number) if number else None)
            starts.append(top)
        records += self._blocks(done, len(text)) if cues else self._head(len(text))
        self._check_numbers(cues, numbers, starts)
        return Group(SUBTITLES, records)

    def _head(self, end: int) -> Iterator[Node]:
        start = 0
        if self._signature and (header := _BLOCK.match(self._text, 0, end)):
            start = header.end()
            if (words := header[0][self._signature.end() :]).strip():
                yield Text(HEADER, words, self._signature.end(), start)
        elif self._webvtt and self._text:
            self._source.problem("missing-header", "the file does not start with WEBVTT", at=(0, 1))
        yield from self._blocks(start, end)

    def _blocks(self, start: int, end: int) -> Iterator[Node]:
        for block in _BLOCK.finditer(self._text, start, end):
            if self._webvtt and (keyword := _KEYWORD.match(block[0])):
                yield Text(_BLOCKS[keyword[0]], block[0][keyword.end() :], *block.span())
            else:
                yield self._source.raw(*block.span(), "this text belongs to no cue")

    def _cue(self, match: Match, start: int, end: int) -> Node:
        webvtt, complain = self._webvtt, self._complain
        below = match.start("words")
        written = self._text[below:end]
        words, marks = read_markup(written, below, complain, webvtt=webvtt)
        first = read_time(match["start"], match.start("start"), "start", complain, webvtt=webvtt)
        last = read_time(match["end"], match.start("end"), "end", complain, webvtt=webvtt)
        fields = [Mark(0, 0, first)]
        if webvtt and match["identifier"]:
            fields.append(Mark(0, 0, Value(IDENTIFIER, match["identifier"].strip(), *match.span("identifier"))))
        if settings := match["settings"].split():
            if not webvtt and not _COORDINATES.fullmatch(match["settings"]):
                complain(SYNTAX, "text follows the times on their line")
            # Of two settings with one name the last holds, so those keep their order.
            meaning = " ".join(sorted(settings, key=lambda setting: setting.partition(":")[0]))
            kind = SETTINGS if webvtt else COORDINATES
            fields.append(Mark(0, 0, Value(kind, " ".join(settings), *match.span("settings"), None, meaning)))
        if first.meaning.isdigit() and last.meaning.isdigit() and int(last.meaning) < int(first.meaning):
            complain("ends-before-start", f"the cue ends at {last.shown}, before it starts at {first.shown}")
        if "\n\n" in written:
            complain("misplaced-blank-line", "a blank line within a cue ends it for some players")
        cue = Text(CUE, words, start, end, marks=[*fields, *marks, Mark(len(words), len(words), last)])
        if self._complaints:
            for code, message in self._complaints.items():
                self._source.problem(code, message, cue, match.span("timing"))
            self._complaints.clear()
        return cue

    def _complain(self, code: str, message: str) -> None:
        self._complaints.setdefault(code, message)

    def _check_numbers(self, cues: list[Node], numbers: list[int | None], starts: list[int]) -> None:
        if all(number is None for number in numbers):
            if cues and not self._webvtt:
                self._source.problem("wrong-number", "the cues have no numbers", cues[0])
            return
        for index, due in out_of_step(numbers):
            number, cue = numbers[index], cues[index]
            if number is None and any(field.kind is IDENTIFIER for field in cue.children):
                continue
            found = "this cue has no number" if number is None else f"this cue is numbered {number}"
            message = f"{found}, where {due} is due"
            self._source.problem("wrong-number", message, cue, (starts[index], starts[index] + 1))
