"""The page of a history."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.render import timeline, wording
from fidelity.render.html import summary
from fidelity.render.html.changes import Entry, listed, review
from fidelity.render.html.chart import Curve, line_chart
from fidelity.render.html.escaping import isolated, plain
from fidelity.render.html.shell import page
from fidelity.timeline import FLAGGED_DROP, Checkpoint, History

_COLUMNS = ("Step", "Label", "Kind", "Time (UTC)")
_FIGURES = ("Against the seed", "Against the step before", "What it did", "Drop in points")


def history_page(history: History) -> str:
    skip = ("changes", "Skip to the changes") if history.report.changes else None
    return page(f"History of {history.name}", _body(history), skip)


def _body(history: History) -> Iterator[str]:
    report, steps = history.report, history.checkpoints
    flagged = sum(step.flagged for step in steps)
    drops = f"{flagged:,} of which" if flagged else "none of which"
    sentence = (
        f"{wording.counted(len(steps) - 1, 'step')}, {drops} lost {FLAGGED_DROP} points or more. "
        f"The last checkpoint against the seed: {wording.verdict(report).lower().replace(':', ', with')}."
    )
    yield summary.heading(1, '<span class="outcome">History</span>', history.name, sentence)
    yield from map(summary.notice, timeline.caveats(history))
    yield summary.figures(report, timeline.has_shares(history))
    yield _chart(history, sentence)
    yield '<h2 class="part" id="steps">Steps</h2>'
    yield _table(history)
    problems = [
        summary.problem_item(problem, f"problem-{number}", wording.place(problem.span, ""), None)
        for number, problem in enumerate(report.problems[: summary.MOST_LISTED], 1)
    ]
    yield summary.listing(2, "new problem", problems, len(report.problems))
    if report.changes:
        labels = {step.number: step.label for step in steps}
        items = []
        for number, change in listed(report.changes):
            links = [_link(step, labels.get(step, "")) for step in history.origins[number - 1]]
            place = isolated(wording.location(change, wording.Folders()))
            items.append((Entry(f"change-{number}", change), " ".join([*links, place])))
        title = wording.counted(len(report.changes), "surviving change")
        yield review("changes", 2, title, items, len(report.changes))


def _link(number: int, label: str) -> str:
    return f'<a href="#step-{number}">step {number}{f" ({isolated(label)})" if label else ""}</a>'


def _chart(history: History, description: str) -> str:
    flags = {step.number: f"−{step.drop:.1f}" for step in history.checkpoints if step.flagged}
    scores = list(timeline.scores(history))
    against_seed = [(step.number, score) for step, score, _ in scores if score is not None]
    against_previous = [(step.number, score) for step, _, score in scores if score is not None]
    if not (against_seed or against_previous):
        return ""
    curves = [
        Curve("Against the seed", against_seed, flags),
        Curve("Against the step before", against_previous, {} if against_seed else flags),
    ]
    chart = line_chart(curves, f"The score by step, as in the table below. {description}", "Step")
    return f'<h2 class="part">Score by step</h2>{chart}'


def _table(history: History) -> str:
    head = "".join(f'<th scope="col">{name}</th>' for name in _COLUMNS)
    head += "".join(f'<th scope="col" class="number">{name}</th>' for name in _FIGURES)
    rows = "\n".join(_row(*each) for each in timeline.scores(history))
    return (
        '<div class="wide" tabindex="0" role="region" aria-labelledby="steps">'
        f'<table class="plain"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>'
    )


def _row(step: Checkpoint, *scores: float | None) -> str:
    flag = '<span class="status violation">▼ Flagged</span> ' if step.flagged else ""
    figures = ["–" if score is None else plain(wording.percent(score)) for score in scores]
    drop = timeline.points(abs(step.drop)) + " regained" * (step.drop < 0)
    figures += [timeline.deeds(step), flag + drop] if step.number else "––"
    cells = "".join(f'<td class="number">{figure}</td>' for figure in figures)
    return (
        f'<tr id="step-{step.number}"><th scope="row">{step.number}</th><td class="name">{isolated(step.label)}</td>'
        f"<td>{plain(step.kind)}</td><td>{step.time:%Y-%m-%d %H:%M:%S}</td>{cells}</tr>"
    )
