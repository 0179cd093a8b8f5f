"""Reports and verdicts as text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from fidelity.render import results, wording
from fidelity.render.results import Failure, Result
from fidelity.render.wording import LISTED, Folders, Piece, printable
from fidelity.report import Change, Report
from fidelity.tree import Problem
from fidelity.verdict import Verdict, Violation

_COLOURS = {"bold": "1", "faint": "2", "critical": "1;31", "major": "33", "minor": "36", "-": "31", "+": "32"}
_BRACKETS = {"-": "[-{}-]", "+": "{{+{}+}}"}
_ALL = " --all lists them."


def to_text(
    report: Report,
    folders: Folders,
    *,
    colour: bool = False,
    listed: int | None = LISTED,
    hint: str = _ALL,
    shares: bool = True,
    headline: str = "",
    leads: Mapping[int, str] | None = None,
) -> str:
    """The verdict and the shares, then the changes, worst first. `listed=None` lists them all.

    `hint` follows the sum of those that are left out. `leads` has words to stand before each change, by its `id`.
    """
    lines = opening(headline or wording.verdict(report), report, shares, colour)
    changes = wording.worst_first(report.changes)
    for change in changes[:listed]:
        first, *rest = change_lines(change, folders, colour)
        lines += ["", f"{painted(leads[id(change)], 'bold', colour)}: {first}" if leads else first, *rest]
    if listed is not None and changes[listed:]:
        lines += ["", wording.summed_up(changes[listed:]) + hint]
    if report.problems:
        lines.append("")
    for problem in report.problems[:listed]:
        lines.append(f"{painted('problem', 'critical', colour)}  {_problem(problem, folders)}")
    if listed is not None and report.problems[listed:]:
        lines.append(wording.summed_up_problems([problem.code for problem in report.problems[listed:]]))
    return "\n".join([*lines, "", painted(printable(report.signature), "faint", colour)])


def text_of(result: Result, *, colour: bool = False, listed: int | None = LISTED, hint: str = _ALL) -> str:
    """Under a policy, the violations and then what was permitted. Otherwise, the report."""
    verdict, folders, shares = result.verdict, result.folders, results.has_shares(result.verdict)
    if not result.gated:
        return to_text(verdict.report, folders, colour=colour, listed=listed, hint=hint, shares=shares)
    lines = opening(results.headline(result), verdict.report, shares, colour)
    for violation in verdict.violations[:listed]:
        lines += ["", *violation_lines(violation, folders, colour)]
    if listed is not None and verdict.violations[listed:]:
        lines += ["", results.summed_up_violations(verdict.violations[listed:]) + hint]
    if permitted := list(permitted_lines(verdict, folders, listed)):
        lines += ["", "Permitted:", *(f"  {line}" for line in permitted)]
    return "\n".join([*lines, "", painted(printable(verdict.report.signature), "faint", colour)])


def text_of_many(many: Sequence[Result | Failure], *, colour: bool = False, listed: int | None = LISTED) -> str:
    # git runs its diff driver once for each file, and a total after each would be noise.
    if len(many) == 1 and (isinstance(many[0], Failure) or not many[0].gated):
        return _section(many[0], colour, listed)
    sections = (_section(each, colour, listed) for each in many if results.needs_telling(each))
    return "\n\n".join([*sections, painted(results.tally(many), "bold", colour)])


def _section(result: Result | Failure, colour: bool, listed: int | None) -> str:
    heading = painted(f"== {results.title(result)} ==", "bold", colour)
    if isinstance(result, Failure):
        return f"{heading}\nCould not be compared: {printable(result.error)}"
    if result.gated and result.verdict.passed:  # briefly, to leave room for those that failed
        permitted = (f"  {line}" for line in permitted_lines(result.verdict, result.folders, listed))
        return "\n".join([heading, results.headline(result), *permitted])
    return f"{heading}\n{text_of(result, colour=colour, listed=listed)}"


def violation_lines(violation: Violation, folders: Folders, colour: bool = False) -> Iterator[str]:
    first, *rest = map(printable, violation.message.split("\n"))
    if change := results.change_at_fault(violation):
        yield from change_lines(change, folders, colour)
        if violation._partial:
            yield f"  at fault: {first}"
    else:
        yield f"{painted(violation.kind, 'critical', colour)}  {first}"
    yield from (f"  | {line}".rstrip(" ") for line in rest)


def permitted_lines(verdict: Verdict, folders: Folders, listed: int | None) -> Iterator[str]:
    changes, problems = results.permitted(verdict)
    for change in changes[:listed]:
        quoted = " → ".join(f'"{side}"' for side in wording.brief_sides(change) if side is not None)
        parts = [change.kind, wording.location(change, folders), change.path, quoted]
        yield printable("  ".join(filter(None, parts)))
    if listed is not None and changes[listed:]:
        yield wording.summed_up(changes[listed:])
    yield from (f"problem  {_problem(problem, folders)}" for problem in problems[:listed])
    if listed is not None and problems[listed:]:
        yield wording.summed_up_problems([problem.code for problem in problems[listed:]])


def opening(headline: str, report: Report, shares: bool, colour: bool = False) -> list[str]:
    figures = [wording.shares_line(report)] if shares else []
    return [painted(headline, "bold", colour), *figures, *map(printable, wording.caveats(report))]


def _problem(problem: Problem, folders: Folders) -> str:
    parts = [wording.place(problem.span, folders.candidate), f"{problem.message} [{problem.code}]"]
    return printable("  ".join(filter(None, parts)))


def change_lines(change: Change, folders: Folders, colour: bool = False) -> Iterator[str]:
    what = painted(f"{change.severity} {change.kind}", change.severity, colour)
    path = painted(printable(change.path), "bold", colour)
    yield f"{what}  {printable(wording.location(change, folders))}  {path}"
    for sign, pieces in zip("-+", wording.sides(change), strict=True):
        for line in _marked(pieces, sign, colour).split("\n") if pieces else ():
            yield f"  {painted(sign, sign, colour)} {line}".rstrip(" ")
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


def painted(text: str, role: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text
