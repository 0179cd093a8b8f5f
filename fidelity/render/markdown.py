"""The report as GitHub-flavoured Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from fidelity.render import wording
from fidelity.render.wording import LISTED, Folders, Piece, printable
from fidelity.report import Change, Report


def to_markdown(report: Report, folders: Folders, *, listed: int | None = LISTED) -> str:
    shares = wording.shares(report)
    blocks = [
        f"## {wording.verdict(report)}",
        "\n".join(f"| {' | '.join(row)} |" for row in (shares, ["--:"] * len(shares), shares.values())),
        *wording.caveats(report),
    ]
    changes = wording.worst_first(report.changes)
    if changes:
        blocks += ["### Changes", "\n".join(line for change in changes[:listed] for line in _change(change, folders))]
    if listed is not None and changes[listed:]:
        blocks.append(wording.summed_up(changes[listed:]))
    if report.problems:
        problems = (
            f"- {_code(each.code)} {_code(wording.place(each.span, folders.candidate))} {_code(each.message)}"
            for each in report.problems[:listed]
        )
        blocks += ["### New problems", "\n".join(problems)]
    if listed is not None and report.problems[listed:]:
        blocks.append(wording.summed_up_problems([problem.code for problem in report.problems[listed:]]))
    return "\n\n".join([*blocks, _code(report.signature)])


def _change(change: Change, folders: Folders) -> Iterator[str]:
    yield f"- **{change.severity} {change.kind}** {_code(wording.location(change, folders))} {_code(change.path)}"
    for side, tag, pieces in zip(("before", "after"), ("del", "ins"), wording.sides(change), strict=True):
        if pieces:
            yield f"  - {side}: {_marked(pieces, tag)}"
    if change.kind == "moved" and change.seed and change.seed.line:
        yield f"  - from {_code(wording.place(change.seed, folders.seed))}"
    if change.note:
        yield f"  - note: {_code(change.note)}"


def _marked(pieces: list[Piece], tag: str) -> str:
    # Two code spans side by side would read as one with backticks in it.
    runs = (
        (differs, "".join(text for text, _ in run)) for differs, run in groupby(pieces, lambda piece: piece.differs)
    )
    return "".join(f"<{tag}>{_code(text)}</{tag}>" if differs else _code(text) for differs, text in runs)


def _code(text: str) -> str:
    """A code span: the one place where no markup, link, mention or formula comes alive."""
    if not (text := printable(text.replace("\n", "↵"))):
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{fence}{pad}{text}{pad}{fence}"
