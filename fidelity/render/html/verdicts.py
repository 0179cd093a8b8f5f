"""The page of one verdict, or of several."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.reading import collector_paused
from fidelity.render import wording
from fidelity.render.html import summary
from fidelity.render.html.changes import Entry, listed, review
from fidelity.render.html.escaping import isolated, plain, shown
from fidelity.render.html.locating import Side, marked_sides
from fidelity.render.html.panes import Room, pane
from fidelity.render.html.shell import page
from fidelity.render.html.summary import MOST_LISTED
from fidelity.render.results import Failure, Result, has_passed, has_shares, ids_at_fault, tally, title
from fidelity.report import Change
from fidelity.verdict import Violation

_UNREAD = "Not compared"


def verdicts_page(results: Sequence[Result | Failure]) -> str:
    rooms = Room(), Room()
    with collector_paused():
        if len(results) == 1:
            (result,) = results
            name = ": ".join(filter(None, (_outcome(result), title(result))))
            skip = ("changes", "Skip to the changes") if isinstance(result, Result) else None
            return page(name, _section(result, "", 1, rooms), skip)
        name, head = _overview(results)
        sections = (
            f'<section id="document-{number}">{"".join(_section(result, f"document-{number}-", 2, rooms))}</section>'
            for number, result in enumerate(results, 1)
        )
        first = next((number for number, result in enumerate(results, 1) if not has_passed(result)), 1)
        return page(name, [head, *sections], (f"document-{first}", "Skip to the documents") if results else None)


def _words(gated: bool, good: bool) -> str:
    return ("Passed" if good else "Failed") if gated else ("Intact" if good else "Not intact")


def _outcome(result: Result | Failure) -> str:
    return _words(result.gated, has_passed(result)) if isinstance(result, Result) else _UNREAD


def _overview(results: Sequence[Result | Failure]) -> tuple[str, str]:
    """The title, and a table of the documents."""
    if not results:
        return "Nothing to compare", summary.heading(1, "", "Nothing to compare", f"{tally(results)}.")
    gated = any(isinstance(result, Result) and result.gated for result in results)
    good = sum(map(has_passed, results))
    outcome, name = _words(gated, good == len(results)), wording.counted(len(results), "document")
    rows = []
    for number, result in enumerate(results, 1):
        figures = ["–"] * 3
        if isinstance(result, Result):
            report = result.verdict.report
            score = wording.percent(report.score) if has_shares(result.verdict) else "–"
            figures = [score, f"{len(report.changes):,}", f"{len(report.problems):,}"]
        cells = "".join(f'<td class="number">{plain(figure)}</td>' for figure in figures)
        rows.append(
            f'<tr><th scope="row" class="name"><a href="#document-{number}">{isolated(title(result))}</a></th>'
            f"<td>{summary.badge(_outcome(result), has_passed(result))}</td>{cells}</tr>"
        )
    columns = "".join(f'<th scope="col" class="number">{each}</th>' for each in ("Score", "Changes", "New problems"))
    table = (
        '<div class="wide" tabindex="0" role="region" aria-label="Documents"><table class="plain"><thead><tr>'
        f'<th scope="col">Document</th><th scope="col">Outcome</th>{columns}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )
    sentence = tally(results).removeprefix(f"{name}: ") + "."
    head = summary.heading(1, summary.badge(outcome, good == len(results)), name, sentence)
    return f"{outcome}: {name}", head + table


def _section(result: Result | Failure, prefix: str, level: int, rooms: tuple[Room, Room]) -> Iterator[str]:
    """`prefix` keeps its ids apart from those of other documents."""
    outcome = summary.badge(_outcome(result), has_passed(result))
    if isinstance(result, Failure):
        yield summary.heading(level, outcome, title(result), result.error)
        return
    verdict, report = result.verdict, result.verdict.report
    at_fault = ids_at_fault(verdict)
    statuses = ("permitted", "violation") if result.gated else ("", "")
    entries = [
        Entry(f"{prefix}change-{number}", change, statuses[id(change) in at_fault])
        for number, change in listed(report.changes, at_fault)
    ]
    problems = {f"{prefix}problem-{number}": each for number, each in enumerate(report.problems[:MOST_LISTED], 1)}
    seed, candidate = sides = marked_sides(verdict._documents, entries, problems)

    yield summary.heading(level, outcome, title(result), _sentence(result, at_fault))
    yield summary.figures(report, has_shares(verdict))
    anchors = {id(entry.change): entry.anchor for entry in entries}
    anchors |= {id(problem): anchor for anchor, problem in problems.items()}
    # With no policy, a violation that only repeats a change or a problem says nothing.
    violations = [each for each in verdict.violations if result.gated or not (each.change or each.problem)]
    items = [_violation(violation, anchors) for violation in _within_limit(violations)]
    yield summary.listing(level + 1, "violation" if result.gated else "other fault", items, len(violations))
    items = [
        summary.problem_item(
            problem,
            anchor,
            wording.place(problem.span, result.folders.candidate),
            candidate.target(anchor),
            statuses[id(problem) in at_fault],
        )
        for anchor, problem in problems.items()
    ]
    yield summary.listing(level + 1, "new problem", items, len(report.problems))
    panes = "".join(map(pane, sides, rooms)) if seed.views or candidate.views else ""
    count = wording.counted(len(report.changes), "change") if report.changes else "No changes"
    places = [(entry, " ".join(_place(entry, side) for side in sides)) for entry in entries]
    yield review(f"{prefix}changes", level + 1, count, places, len(report.changes), panes)


def _sentence(result: Result, at_fault: set[int]) -> str:
    report = result.verdict.report
    changes = wording.counted(len(report.changes), "change") if report.changes else "no change"
    if result.gated and report.changes:
        permitted = sum(id(change) not in at_fault for change in report.changes)
        changes += f" ({permitted:,} permitted)" if permitted else " (none permitted)"
    problems = wording.counted(len(report.problems), "new problem") if report.problems else "no new problem"
    return f"Compared as {report.domain}: {changes} and {problems}."


def _within_limit(violations: Sequence[Violation]) -> list[Violation]:
    """Those that are told nowhere else on the page have the first claim."""
    kept = sorted(range(len(violations)), key=lambda index: violations[index].change is not None)[:MOST_LISTED]
    return [violations[index] for index in sorted(kept)]


def _violation(violation: Violation, anchors: dict[int, str]) -> str:
    sentence, _, output = violation.message.partition("\n")
    anchor = anchors.get(id(violation.change or violation.problem))
    link = f' <a href="#{anchor}">Show</a>' if anchor else ""
    if violation.change and not _has_backslash(violation.change):
        sentence = sentence.replace("\\n", " ↵ ")
    return f"<li>{shown(sentence)}{link}{f'<pre>{shown(output)}</pre>' if output else ''}</li>"


def _has_backslash(change: Change) -> bool:
    """If so, a line break that a message spells out cannot be told from the document's own text."""
    files = (span.file for span in (change.seed, change.candidate) if span)
    texts = (change.path, change.before, change.after, change.note, *(change.context or ()), *files)
    return any("\\" in text for text in texts if text)


def _place(entry: Entry, side: Side) -> str:
    span = side.span_of(entry.change)
    if span is None:
        words = f"place in the {side.name}"
    elif len(side.views) != 1:
        words = f"{side.name} {isolated(str(span))}"
    else:
        words = f"{side.name} line {span.line}" if span.line else side.name
    if target := side.target(entry.anchor):
        return f'<a href="#{target}">{words}</a>'
    return f"<span>{words}</span>" if span else ""
