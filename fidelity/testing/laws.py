"""The laws that a domain keeps on each of its fixtures, and between those of one stem."""

from __future__ import annotations

import random
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from pathlib import Path
from typing import TypeVar

import fidelity
from fidelity.reading import PARSER_FAILED

T = TypeVar("T")

_TOKEN = re.compile(r"[^\W\d_]+|[0-9]+")
_SHOWN = 5  # failures listed for each law and document
_WIDEST = 30  # lines that a span may cover and still point somewhere
_CUTS = 150
_REPLAYED = 12


class Fixture:
    def __init__(self, domain: str, path: Path, ignored: str | None, edits: int) -> None:
        self._domain = domain
        self._name = path.name
        self._data = path.read_bytes()
        self._seed = fidelity.parse({self._name: self._data}, domain)
        file = self._seed._files[0]
        self._text = file.source.text if file.has_lines else ""
        self._lines = self._text.split("\n")
        kept = re.sub(ignored, lambda match: " " * len(match[0]), self._text, flags=re.M) if ignored else self._text
        self._tokens = list(_TOKEN.finditer(kept))
        self._edits = edits
        #: Pairs to score again in other processes.
        self.replayed: list[tuple[dict[str, bytes], dict[str, str | bytes]]] = []

    def failures(self) -> Iterator[str]:
        laws = (self._identity, self._empty, self._saved, self._edited, self._truncated)
        for law in laws:
            found = list(islice(law(), _SHOWN))
            yield from (f"{name}: {self._name}: {detail}" for name, detail in found)
            if found and law == self._identity:
                return  # the other laws mean nothing for a document that is not read

    def _score(self, candidate: str | bytes) -> fidelity.Report:
        return fidelity.score(self._seed, {self._name: candidate})

    def _identity(self) -> Iterator[tuple[str, str]]:
        for problem in self._seed.problems:
            yield "sound", f"the fixture has a problem at {problem.span}: {problem.message}"
        if not self._seed.weight:
            yield "identity", "nothing was read"
        elif not fidelity.score(self._seed, fidelity.parse({self._name: self._data}, self._domain)).intact:
            yield "identity", "it differs from itself"

    def _empty(self) -> Iterator[tuple[str, str]]:
        report = self._score(b"")
        if (report.deletion, report.score) != (1, 0):
            yield "empty", f"an empty candidate has deletion {report.deletion} and score {report.score}"
        yield from self._spans(report, "")

    def _saved(self) -> Iterator[tuple[str, str]]:
        text = self._text
        variants = {
            "CRLF": text.replace("\n", "\r\n").encode(),
            "a BOM": text.encode("utf-8-sig"),
            "UTF-16": text.encode("utf-16"),
            "NFD": unicodedata.normalize("NFD", text).encode(),
            "no last newline": text[:-1].encode(),
        }
        yield from (
            ("saved", f"not intact with {how}")
            for how, data in variants.items()
            if text and not self._score(data).intact
        )

    def _edited(self) -> Iterator[tuple[str, str]]:
        edits = _some([(token, other) for token in self._tokens for other in _others(token[0])], self._edits)
        for number, (token, other) in enumerate(edits):
            candidate = self._text[: token.start()] + other + self._text[token.end() :]
            report = self._score(candidate)
            line = self._text.count("\n", 0, token.start()) + 1
            what = f"{token[0]!r} changed to {other!r} on line {line}"
            if report.intact:
                yield "noticed", f"{what} is not noticed, nor declared ignored"
            elif not report.problems and not self._points_at(report, line, token[0]):
                yield (
                    "located",
                    f"{what} is reported at {[str(change.candidate or change.seed) for change in report.changes]}",
                )
            yield from self._soundness(report, candidate, what)
            if number % (len(edits) // _REPLAYED + 1) == 0:
                self.replayed.append(({self._name: self._data}, {self._name: candidate}))

    def _points_at(self, report: fidelity.Report, line: int, token: str) -> bool:
        """A changed label may be reported where it is used, so any line with the same token will do."""
        for span in (span for change in report.changes for span in (change.seed, change.candidate)):
            if span and span.line and span.end_line and (span.end_line - span.line < _WIDEST or span.line == line):
                covered = "\n".join(self._lines[span.line - 1 : span.end_line])
                if span.line <= line <= span.end_line or (not token.isdigit() and token in _TOKEN.findall(covered)):
                    return True
        return False

    def _truncated(self) -> Iterator[tuple[str, str]]:
        whole: str | bytes = self._text or self._data
        last_line = self._text.rfind("\n", 0, self._tokens[-1].start()) if self._tokens else 0
        for length in _some(range(1, len(whole)), _CUTS):
            report = self._score(whole[:length])
            what = f"cut after {length} of {len(whole)} characters"
            # What the last line loses may be implied anyway, as a last posting's amount is.
            if report.intact and (not self._text or length < last_line):
                yield "truncated", f"{what}, it is intact"
            # The record at the cut may be corrupted, which near the end is all that is lost.
            elif report.corruption > max(report.deletion, 0.1):
                yield "truncated", f"{what}, corruption {report.corruption:.2f} exceeds deletion {report.deletion:.2f}"
            yield from self._soundness(report, self._text[:length], what)
        self.replayed.append(({self._name: self._data}, {self._name: whole[: len(whole) // 2]}))
        self.replayed.append(({self._name: self._data}, {self._name: "\n".join(reversed(self._lines))}))

    def _soundness(self, report: fidelity.Report, candidate: str, what: str) -> Iterator[tuple[str, str]]:
        yield from (("parsed", f"{what}: {each.message}") for each in report.problems if each.code == PARSER_FAILED)
        yield from ((law, f"{what}: {detail}") for law, detail in self._spans(report, candidate))

    def _spans(self, report: fidelity.Report, candidate: str) -> Iterator[tuple[str, str]]:
        seed_spans = [change.seed for change in report.changes]
        spans = [change.candidate for change in report.changes] + [problem.span for problem in report.problems]
        for lines, side in ((self._lines, seed_spans), (candidate.split("\n"), spans)):
            yield from (
                ("spans", f"{span!r} is not in the file") for span in side if span and not self._holds(lines, span)
            )
        for change in report.changes:
            span = change.candidate if change.kind == "added" else change.seed or change.candidate
            if span is None or (self._text and span.line is None):
                yield "spans", f"the change at {change.path} has no line"

    def _holds(self, lines: list[str], span: fidelity.Span) -> bool:
        if span.line is None or span.end_line is None or span.column is None:
            return span.file == self._name
        in_lines = 1 <= span.line <= span.end_line <= len(lines)
        return span.file == self._name and in_lines and 1 <= span.column <= len(lines[span.line - 1]) + 1


def _some(items: Sequence[T], count: int) -> Sequence[T]:
    return (
        items if len(items) <= count else [items[i] for i in sorted(random.Random(0).sample(range(len(items)), count))]
    )


def _others(token: str) -> list[str]:
    """The token with one character changed, and with its last, which a parser that rounds or cuts would lose."""
    indexes = sorted({0 if token.isdigit() else len(token) // 2, len(token) - 1})
    return [token[:index] + _another(token[index]) + token[index + 1 :] for index in indexes]


def _another(character: str) -> str:
    """One that differs in more than its case."""
    if character.isdecimal():
        return str(int(character) % 8 + 1)
    letter = "x" if character.lower() == "q" else "q"
    return letter.upper() if character.isupper() else letter


def equivalence_failures(domain: str, paths: Sequence[Path]) -> Iterator[str]:
    for pair in combinations(paths, 2):
        if pair[0].stem == pair[1].stem:
            for seed, candidate in (pair, pair[::-1]):
                report = fidelity.score(seed, candidate, domain)
                if not report.intact:
                    first = report.changes[0].path if report.changes else report.problems[0].message
                    yield f"equivalent: {seed.name} against {candidate.name} is not intact: {first}"
