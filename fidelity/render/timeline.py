"""A history as text and as Markdown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fidelity.render import markdown, terminal, wording
from fidelity.render.wording import LISTED, Folders, counted, percent, printable
from fidelity.timeline import FLAGGED_DROP, Checkpoint, History

_MODIFIED = "What is on disk differs from the last checkpoint, and is not shown here."
_KEY = '"vs seed" and "vs previous" are scores; "drop" is the points lost against the seed in that step.'
_LONGEST_LABEL = 60
_MOST_NUMBERS = 8


class _Row(NamedTuple):
    step: str
    time: str
    kind: str
    against_seed: str
    drop: str
    against_previous: str
    edit: str
    label: str


_HEADER = _Row("step", "time (UTC)", "kind", "vs seed", "drop", "vs previous", "what it did", "label")
_IS_NUMBER = (True, False, False, True, True, True, False, False)


def to_text(history: History, folders: Folders, *, colour: bool = False, listed: int | None = LISTED) -> str:
    """A row for each checkpoint, then the last against the seed. `listed=None` lists every change."""
    rows = [_HEADER, *map(_row, history.steps)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *table = (_aligned(row, widths) for row in rows)
    lines = [terminal._painted(f"{printable(history.name)}: {_length(history)}", "bold", colour), "", f"  {header}"]
    for step, line in zip(history.steps, table, strict=True):
        lines.append(terminal._painted(f"! {line}", "critical", colour) if step.flagged else f"  {line}")
    if notes := _notes(history):
        lines += ["", *notes]
    report = history.report
    lines += ["", *terminal._opening(_outcome(history), report, colour)]
    changes, origins = wording.worst_first(report.changes), _origins(history)
    for change in changes[:listed]:
        first, *rest = terminal.change_lines(change, folders, colour)
        lines += ["", f"{terminal._painted(origins[id(change)], 'bold', colour)}: {first}", *rest]
    if listed is not None and changes[listed:]:
        lines += ["", f"{wording.summed_up(changes[listed:])} --all lists them."]
    if report.problems:
        lines.append("")
    for problem in report.problems[:listed]:
        lines.append(f"{terminal._painted('problem', 'critical', colour)}  {terminal._problem(problem, folders)}")
    if listed is not None and report.problems[listed:]:
        lines.append(wording.summed_up_problems([problem.code for problem in report.problems[listed:]]))
    return "\n".join([*lines, "", terminal._painted(printable(report.signature), "faint", colour)])


def to_markdown(history: History, folders: Folders, *, listed: int | None = LISTED) -> str:
    code, report = markdown._code, history.report
    rows: list[Sequence[str]] = [_HEADER, ["--:" if is_number else "---" for is_number in _IS_NUMBER]]
    for step in history.steps:
        row = _row(step)
        # A bar ends a cell even within a code span.
        label = code(row.label).replace("|", "\\|")
        drop = f"**{row.drop} !**" if step.flagged else row.drop
        rows.append([cell.replace("<", "&lt;") for cell in row._replace(drop=drop)[:-1]] + [label])
    blocks = [
        f"## {code(history.name)}: {_length(history)}",
        "\n".join(f"| {' | '.join(cells)} |" for cells in rows),
        _KEY,
        *_notes(history),
        f"### {_outcome(history)}",
        *wording.caveats(report),
    ]
    changes, origins = wording.worst_first(report.changes), _origins(history)
    items = []
    for change in changes[:listed]:
        first, *rest = markdown._change(change, folders)
        items += [f"- {origins[id(change)]}: {first.removeprefix('- ')}", *rest]
    blocks.append("\n".join(items))
    if listed is not None and changes[listed:]:
        blocks.append(wording.summed_up(changes[listed:]))
    blocks += markdown._problems("New problems", report.problems, folders, listed)
    return "\n\n".join(filter(None, [*blocks, code(report.signature)]))


def named_steps(numbers: Sequence[int]) -> str:
    """Such as "step 2", "steps 2 and 4" or "steps 1-30"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] + 1 == number:
            runs[-1].append(number)
        else:
            runs.append([number])
    names = [name for run in runs for name in ([f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run))]
    if len(names) > _MOST_NUMBERS:
        names[_MOST_NUMBERS - 2 : -1] = ["…"]
    listed = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
    return f"step{'s' if len(numbers) > 1 else ''} {listed}"


def _origins(history: History) -> dict[int, str]:
    pairs = zip(history.report.changes, history.origins, strict=True)
    return {id(change): named_steps(numbers) for change, numbers in pairs}


def _length(history: History) -> str:
    return f"the seed and {counted(len(history.steps) - 1, 'step')}"


def _outcome(history: History) -> str:
    verdict = wording.verdict(history.report)
    return f"Step {history.steps[-1].number} against the seed is {verdict[0].lower()}{verdict[1:]}"


def _notes(history: History) -> list[str]:
    flagged = [step.number for step in history.steps if step.flagged]
    notes = [f"! A drop of {FLAGGED_DROP} points or more, in {named_steps(flagged)}."] if flagged else []
    return [*notes, _MODIFIED] if history.modified else notes


def _row(step: Checkpoint) -> _Row:
    label = printable(step.label if len(step.label) <= _LONGEST_LABEL else step.label[: _LONGEST_LABEL - 1] + "…")
    start = str(step.number), f"{step.time:%Y-%m-%d %H:%M:%S}", printable(step.kind), percent(step.against_seed.score)
    if not step.number:
        return _Row(*start, "", "", "", label)
    edit = step.against_previous
    did = "no change" if edit.intact else wording.verdict(edit).partition(": ")[2]
    return _Row(*start, _points(step), percent(edit.score), did, label)


def _points(step: Checkpoint) -> str:
    """Two decimals, but never 10.00 for a drop that is not flagged."""
    drop = step.drop if step.flagged else min(step.drop, FLAGGED_DROP - 0.01)
    return f"{drop:z.2f}"


def _aligned(row: _Row, widths: Sequence[int]) -> str:
    cells = zip(row, widths, _IS_NUMBER, strict=True)
    return "  ".join(cell.rjust(width) if is_number else cell.ljust(width) for cell, width, is_number in cells).rstrip()
