"""The report as text."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.render import wording
from fidelity.render.wording import LISTED, Folders, Piece, printable
from fidelity.report import Change, Report

_COLOURS = {"bold": "1", "faint": "2", "critical": "1;31", "major": "33", "minor": "36", "-": "31", "+": "32"}
_BRACKETS = {"-": "[-{}-]", "+": "{{+{}+}}"}


def to_text(report: Report, folders: Folders, *, colour: bool = False, listed: int | None = LISTED) -> str:
    """The verdict and the shares, then the changes, worst first. `listed=None` lists them all."""
    shares = ", ".join(f"{name} {share}" for name, share in wording.shares(report).items())
    lines = [_painted(wording.verdict(report), "bold", colour), shares, *map(printable, wording.caveats(report))]
    changes = wording.worst_first(report.changes)
    for change in changes[:listed]:
        lines += ["", *_change(change, folders, colour)]
    if listed is not None and changes[listed:]:
        lines += ["", f"{wording.summed_up(changes[listed:])} --all lists them."]
    if report.problems:
        lines.append("")
    for problem in report.problems[:listed]:
        parts = [wording.place(problem.span, folders.candidate), f"{problem.message} [{problem.code}]"]
        lines.append(f"{_painted('problem', 'critical', colour)}  {printable('  '.join(filter(None, parts)))}")
    if listed is not None and report.problems[listed:]:
        lines.append(wording.summed_up_problems([problem.code for problem in report.problems[listed:]]))
    return "\n".join([*lines, "", _painted(printable(report.signature), "faint", colour)])


def _change(change: Change, folders: Folders, colour: bool) -> Iterator[str]:
    what = _painted(f"{change.severity} {change.kind}", change.severity, colour)
    path = _painted(printable(change.path), "bold", colour)
    yield f"{what}  {printable(wording.location(change, folders))}  {path}"
    for sign, pieces in zip("-+", wording.sides(change), strict=True):
        for line in _marked(pieces, sign, colour).split("\n") if pieces else ():
            yield f"  {_painted(sign, sign, colour)} {line}".rstrip(" ")
    if change.kind == "moved" and change.seed and change.seed.line:
        yield f"  from {printable(wording.place(change.seed, folders.seed))}"
    if change.note:
        yield f"  ({printable(change.note)})"


def _marked(pieces: list[Piece], sign: str, colour: bool) -> str:
    if len(pieces) == 1 and pieces[0].text.strip():
        return pieces[0].text
    mark = f"\x1b[{_COLOURS[sign]};4m{{}}\x1b[0m" if colour else _BRACKETS[sign]
    marked = []
    for text, differs in pieces:
        # A line break that is itself the difference must show.
        lines = text.split("\n") if text.strip("\n") else [text.replace("\n", "↵")]
        marked.append("\n".join(line and mark.format(line) for line in lines) if differs else text)
    return "".join(marked)


def _painted(text: str, role: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text
