"""Verdicts for GitHub Actions: annotations, a job summary, and text that a log will not obey."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fidelity.align.severity import WORST_FIRST
from fidelity.render import results
from fidelity.render.counterparts import Counterparts
from fidelity.render.results import Failure, Result
from fidelity.render.terminal import violation_lines
from fidelity.render.wording import counted, printable
from fidelity.tree import Span
from fidelity.tree.document import File
from fidelity.verdict import Verdict, Violation

#: GitHub rejects a step's summary that has more bytes than this.
SUMMARY_BYTES = 1 << 20

_SHOWN = 10  # annotations of one level in one step
_LEVELS = {"critical": "error", "major": "warning", "minor": "notice"}
_LONGEST_TITLE = 200
_CUT = "\n\n… The rest is left out, to stay within the limit of a job summary.\n\n".encode()

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
# The runner obeys "::" where it starts a line, and the older "##[" anywhere.
_COMMAND = re.compile(r"(?:\A|(?<=[\r\n]))[^\S\r\n]*+:(?=:)|##\[")
_PAGES_OWN = re.compile(r"(<style\b.*?</style>)", re.DOTALL)
_SPELLINGS = {"json": "\\u{:04x}", "junit": "&#{};", "html": "&#{};"}


def defused(text: str, format_name: str = "text") -> str:
    """The text with one character of each would-be workflow command spelled out, in the format's own way."""
    spelling = _SPELLINGS.get(format_name, "\\x{:02x}")
    # A style sheet holds none of the document, and its selectors may start with "::".
    parts = _PAGES_OWN.split(text) if format_name == "html" else [text]
    parts[::2] = [
        _COMMAND.sub(lambda match: match[0][:-1] + spelling.format(ord(match[0][-1])), part) for part in parts[::2]
    ]
    return "".join(parts)


def fitted(markdown: str, room: int) -> bytes:
    """As many whole lines of a summary as fit in so many bytes."""
    data = f"\n{markdown}\n".encode(errors="backslashreplace")
    if len(data) <= room:
        return data
    return data[: room - len(_CUT)].rpartition(b"\n")[0] + _CUT if room >= len(_CUT) else b""


class _Fault(NamedTuple):
    rank: tuple[int, int]
    level: str
    #: The index of its document.
    document: int
    violation: Violation | None


def to_annotations(many: Sequence[Result | Failure]) -> list[str]:
    """The worst that GitHub will show, and a count of the rest."""
    faults = sorted(_faults(many), key=lambda fault: fault.rank)
    room = Counter(dict.fromkeys(_LEVELS.values(), _SHOWN))
    if Counter(fault.level for fault in faults) - room:
        room["notice"] -= 1  # for the count
    locators = {index: _Locator(each.verdict) for index, each in enumerate(many) if isinstance(each, Result)}
    lines = []
    for _, level, index, violation in faults:
        if room[level]:
            room[level] -= 1
            each = many[index]
            if isinstance(each, Failure):
                message = printable(f"{each.name}: {each.error}")
                lines.append(_command(level, "could not be compared", message, Span(each.name)))
            elif violation:
                lines.append(_annotation(level, each, violation, locators[index].span_of(violation)))
    if rest := len(faults) - len(lines):
        message = f"{counted(rest, 'more finding')} not annotated: GitHub shows {_SHOWN} of each level for a step."
        lines.append(_command("notice", "and more", message, None))
    return lines


def _faults(many: Sequence[Result | Failure]) -> Iterator[_Fault]:
    """Among equally bad ones the documents take turns, so that one cannot crowd out the others."""
    for index, each in enumerate(many):
        if isinstance(each, Failure):
            yield _Fault((-1, 0), "error", index, None)
            continue
        turns: Counter[str] = Counter()
        for violation in each.verdict.violations:
            change = results.change_at_fault(violation)
            severity = change.severity if change else "critical"
            turns[severity] += 1
            level = "error" if each.gated else _LEVELS[severity]
            yield _Fault((WORST_FIRST.index(severity), turns[severity]), level, index, violation)


def _annotation(level: str, result: Result, violation: Violation, span: Span | None) -> str:
    change = results.change_at_fault(violation)
    title = f"{results.label(violation)}: {change.path if change else result.name}"
    # A document from standard input has no file, only a name in angle brackets.
    if span and not (span.file.startswith("<") and span.file.endswith(">")):
        span = Span(result.folders.candidate + span.file, span.line, span.end_line)
    else:
        span = None
    return _command(level, title, "\n".join(violation_lines(violation, result.folders)), span)


def _command(level: str, title: str, message: str, span: Span | None) -> str:
    properties = {"file": _in_repository(span.file), "line": span.line, "endLine": span.end_line} if span else {}
    properties["title"] = printable(title)[:_LONGEST_TITLE]
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items() if value)
    command = f"{level} {listed}::{message.translate(_IN_MESSAGE)}"
    return "::" + defused(_CONTROL.sub(lambda match: printable(match[0]), command))


def _in_repository(name: str) -> str:
    """The path from the top of the nearest repository, else of the workspace, else as it was given."""
    path = Path(os.path.realpath(os.path.dirname(name)), os.path.basename(name))
    tops = [folder for folder in path.parents if os.path.exists(folder / ".git")]
    tops += [Path(os.path.realpath(each)) for each in (os.environ.get("GITHUB_WORKSPACE"), os.curdir) if each]
    return next((path.relative_to(top) for top in tops if path.is_relative_to(top)), Path(name)).as_posix()


class _Locator:
    """Finds the place in the candidate for each of a verdict's violations."""

    def __init__(self, verdict: Verdict) -> None:
        self._seed, self._candidate = (
            {file.name: file for pair in verdict._documents for file in pair[side]._files} for side in (0, 1)
        )
        self._counterparts = Counterparts(_texts(self._seed), _texts(self._candidate))

    def span_of(self, violation: Violation) -> Span | None:
        if change := violation.change:
            if span := change.candidate or (change.seed and self._gap(change.seed)):
                return span
        elif violation.problem and violation.problem.span:
            return violation.problem.span
        return Span(next(iter(self._candidate))) if len(self._candidate) == 1 else None

    def _gap(self, gone: Span) -> Span:
        """The line that now stands about where a deleted part of the seed stood."""
        if gone.file not in self._seed:
            return Span(gone.file)
        start = self._seed[gone.file].source.line_starts[gone.line - 1] + (gone.column or 1) - 1 if gone.line else 0
        name, offset = self._counterparts.place_of(gone.file, start)
        file = self._candidate.get(name)
        if not (gone.line and file and file.has_lines):
            return Span(name)
        line = file.source.text.count("\n", 0, min(offset, len(file.source.text) - 1)) + 1
        return Span(name, line, line)


def _texts(files: Mapping[str, File]) -> dict[str, str]:
    return {name: file.source.text if file.has_lines else "\n" for name, file in files.items()}
