"""A history as text and as Markdown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.render import markdown, terminal, wording
from fidelity.render.markdown import code_span
from fidelity.render.terminal import painted
from fidelity.render.wording import LISTED, Folders, counted, percent, printable
from fidelity.syntax.stretches import clipped
from fidelity.timeline import FLAGGED_DROP, Checkpoint, History

_EMPTY = "The seed is empty, so it gives no score. A drop is what a step lost or altered of the one before."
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
    rows = [_HEADER, *_rows(history)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *table = (_aligned(row, widths) for row in rows)
    lines = [painted(f"{printable(history.name)}: {_length(history)}", "bold", colour), "", f"  {header}"]
    for step, line in zip(history.checkpoints, table, strict=True):
        lines.append(painted(f"! {line}", "critical", colour) if step.flagged else f"  {line}")
    if notes := _notes(history):
        lines += ["", *notes]
    last = terminal.to_text(
        history.report,
        folders,
        colour=colour,
        listed=listed,
        shares=has_shares(history),
        headline=_outcome(history),
        leads=_origins(history),
    )
    return "\n".join([*lines, "", last])


def to_markdown(history: History, folders: Folders, *, listed: int | None = LISTED) -> str:
    rows: list[Sequence[str]] = [_HEADER, ["--:" if is_number else "---" for is_number in _IS_NUMBER]]
    for step, row in zip(history.checkpoints, _rows(history), strict=True):
        # A bar ends a cell even within a code span.
        label = code_span(row.label).replace("|", "\\|")
        drop = f"**{row.drop} !**" if step.flagged else row.drop
        rows.append([cell.replace("<", "&lt;") for cell in row._replace(drop=drop)[:-1]] + [label])
    table = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
    last = markdown.to_markdown(
        history.report,
        folders,
        listed=listed,
        shares=has_shares(history),
        headline=_outcome(history),
        leads=_origins(history),
    )
    key = [_KEY] if has_shares(history) else []
    return "\n\n".join([f"## {code_span(history.name)}: {_length(history)}", table, *key, *_notes(history), last])


def has_shares(history: History) -> bool:
    return not history.checkpoints[0].empty


def scores(history: History) -> Iterator[tuple[Checkpoint, float | None, float | None]]:
    """Each checkpoint with its scores against the seed and the one before, or None where that is empty."""
    for before, step in zip((None, *history.checkpoints), history.checkpoints, strict=False):
        against_previous = step.against_previous.score if before and not before.empty else None
        yield step, step.against_seed.score if has_shares(history) else None, against_previous


def caveats(history: History) -> list[str]:
    return [_EMPTY] * (not has_shares(history)) + [_MODIFIED] * history.modified


def deeds(step: Checkpoint) -> str:
    """Such as "2 changes, 1 new problem"."""
    return wording.verdict(step.against_previous).partition(": ")[2] or "no change"


def points(drop: float) -> str:
    """Two decimals, but never 0.00 for what is not quite that, nor 10.00 for a drop that is not flagged."""
    size = max(abs(drop), 0.01) if drop else 0.0
    return f"{'-' * (drop < 0)}{min(size, FLAGGED_DROP - 0.01) if size < FLAGGED_DROP else size:.2f}"


def _named_steps(numbers: Sequence[int]) -> str:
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
    return {id(change): _named_steps(numbers) for change, numbers in pairs}


def _length(history: History) -> str:
    return f"the seed and {counted(len(history.checkpoints) - 1, 'step')}"


def _outcome(history: History) -> str:
    verdict = wording.verdict(history.report)
    return f"Step {history.checkpoints[-1].number} against the seed is {verdict[0].lower()}{verdict[1:]}"


def _notes(history: History) -> list[str]:
    flagged = [step.number for step in history.checkpoints if step.flagged]
    notes = [f"! A drop of {FLAGGED_DROP} points or more, in {_named_steps(flagged)}."] if flagged else []
    return notes + caveats(history)


def _rows(history: History) -> Iterator[_Row]:
    for step, *shares in scores(history):
        label = printable(clipped(step.label, _LONGEST_LABEL))
        against_seed, against_previous = ("" if share is None else percent(share) for share in shares)
        start = str(step.number), f"{step.time:%Y-%m-%d %H:%M:%S}", printable(step.kind), against_seed
        if step.number:
            yield _Row(*start, points(step.drop), against_previous, deeds(step), label)
        else:
            yield _Row(*start, "", "", "", label)


def _aligned(row: _Row, widths: Sequence[int]) -> str:
    cells = zip(row, widths, _IS_NUMBER, strict=True)
    return "  ".join(cell.rjust(width) if is_number else cell.ljust(width) for cell, width, is_number in cells).rstrip()
