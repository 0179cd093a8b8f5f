"""Reports and verdicts as GitHub-flavoured Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from fidelity.render import results, wording
from fidelity.render.results import Failure, Result
from fidelity.render.wording import LISTED, Folders, Piece, printable
from fidelity.report import Change, Report
from fidelity.tree import Problem
from fidelity.verdict import Verdict, Violation


def to_markdown(
    report: Report,
    folders: Folders,
    *,
    listed: int | None = LISTED,
    shares: bool = True,
    headline: str = "",
    leads: Mapping[int, str] | None = None,
) -> str:
    """`leads` has words to stand before each change, by its `id`."""
    return _section(headline or wording.verdict(report), report, _found(report, folders, listed, leads), shares)


def markdown_of(result: Result, *, listed: int | None = LISTED, named: bool = False) -> str:
    """Under a policy, the violations and then what was permitted. Otherwise, the report."""
    verdict, folders = result.verdict, result.folders
    name = f"{code_span(results.title(result))} — " if named else ""
    body = _judged(verdict, folders, listed) if result.gated else _found(verdict.report, folders, listed)
    return _section(name + results.headline(result), verdict.report, body, results.has_shares(verdict))


def markdown_of_many(many: Sequence[Result | Failure], *, listed: int | None = LISTED) -> str:
    """The summary comes first, where it survives a cut."""
    sections = (
        markdown_of(each, listed=listed, named=True)
        if isinstance(each, Result)
        else f"## {code_span(each.name)} — Could not be compared\n\n{code_span(each.error)}"
        for each in filter(results.needs_telling, many)
    )
    return "\n\n".join([f"**{results.tally(many)}**", *sections])


def _section(title: str, report: Report, body: Iterator[str], has_shares: bool) -> str:
    shares = wording.shares(report)
    table = "\n".join(f"| {' | '.join(row)} |" for row in (shares, ["--:"] * len(shares), shares.values()))
    return "\n\n".join(
        [f"## {title}", *[table] * has_shares, *wording.caveats(report), *body, code_span(report.signature)]
    )


def _found(
    report: Report, folders: Folders, listed: int | None, leads: Mapping[int, str] | None = None
) -> Iterator[str]:
    if changes := wording.worst_first(report.changes):
        yield "### Changes"
        yield "\n".join(line for change in changes[:listed] for line in _change(change, folders, leads))
    if listed is not None and changes[listed:]:
        yield wording.summed_up(changes[listed:])
    yield from _problems("New problems", report.problems, folders, listed)


def _judged(verdict: Verdict, folders: Folders, listed: int | None) -> Iterator[str]:
    if violations := verdict.violations:
        yield "### Violations"
        yield "\n".join(line for violation in violations[:listed] for line in _violation(violation, folders))
    if listed is not None and violations[listed:]:
        yield results.summed_up_violations(violations[listed:])
    changes, problems = results.permitted(verdict)
    if changes:
        yield "### Permitted changes"
        yield "\n".join(_permitted(change, folders) for change in changes[:listed])
    if listed is not None and changes[listed:]:
        yield wording.summed_up(changes[listed:])
    yield from _problems("Permitted problems", problems, folders, listed)


def _problems(title: str, problems: Sequence[Problem], folders: Folders, listed: int | None) -> Iterator[str]:
    if problems:
        yield f"### {title}"
        rows = ((each.code, wording.place(each.span, folders.candidate), each.message) for each in problems[:listed])
        yield "\n".join(f"- {' '.join(map(code_span, row))}" for row in rows)
    if listed is not None and problems[listed:]:
        yield wording.summed_up_problems([problem.code for problem in problems[listed:]])


def _violation(violation: Violation, folders: Folders) -> Iterator[str]:
    first, *rest = violation.message.split("\n")
    if change := results.change_at_fault(violation):
        yield from _change(change, folders)
        if violation._partial:
            yield f"  - at fault: {code_span(first)}"
    else:
        yield f"- **{violation.kind}** {code_span(first)}"
    if rest:
        # An indented block, unlike a fenced one, cannot be closed from within, nor left open by a cut.
        yield from ("", *(f"      {printable(line)}".rstrip(" ") for line in rest))


def _permitted(change: Change, folders: Folders) -> str:
    quoted = " → ".join(code_span(side) or "(empty)" for side in wording.brief_sides(change) if side is not None)
    return f"- {change.kind} {_where(change, folders)}{quoted and ': '}{quoted}"


def _change(change: Change, folders: Folders, leads: Mapping[int, str] | None = None) -> Iterator[str]:
    lead = f"{leads[id(change)]}: " if leads else ""
    yield f"- {lead}**{change.severity} {change.kind}** {_where(change, folders)}"
    for side, tag, pieces in zip(("before", "after"), ("del", "ins"), wording.sides(change), strict=True):
        if pieces:
            yield f"  - {side}: {_marked(pieces, tag)}"
    if change.kind == "moved" and change.seed and change.seed.line:
        yield f"  - from {code_span(wording.place(change.seed, folders.seed))}"
    if change.note:
        yield f"  - note: {code_span(change.note)}"


def _where(change: Change, folders: Folders) -> str:
    return f"{code_span(wording.location(change, folders))} {code_span(change.path)}"


def _marked(pieces: list[Piece], tag: str) -> str:
    # Two code spans side by side would read as one with backticks in it.
    runs = (
        (differs, "".join(text for text, _ in run)) for differs, run in groupby(pieces, lambda piece: piece.differs)
    )
    return "".join(f"<{tag}>{code_span(text)}</{tag}>" if differs else code_span(text) for differs, text in runs)


def code_span(text: str) -> str:
    """A code span: the one place where no markup, link, mention or formula comes alive."""
    if not (text := printable(text.replace("\n", "↵"))):
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{fence}{pad}{text}{pad}{fence}"
