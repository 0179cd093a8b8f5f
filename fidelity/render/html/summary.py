"""The top of a page: the outcome, the shares, and lists of what is wrong."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.render import wording
from fidelity.render.html.escaping import isolated, plain
from fidelity.report import Report
from fidelity.tree import Problem

#: How many changes, problems or violations of one document are listed.
MOST_LISTED = 5_000
_OPENLY_LISTED = 5
_MEANINGS = {
    "score": "retention, lowered by additions",
    "retention": "of the seed is kept",
    "deletion": "of the seed is gone",
    "corruption": "of the seed is altered",
    "addition": "of the seed's weight is new",
}


def badge(outcome: str, good: bool) -> str:
    sign = f'<span aria-hidden="true">{"✓" if good else "✕"}</span>'
    return f'<span class="outcome {"good" if good else "bad"}">{sign} {outcome}</span>'


def status_tag(status: str) -> str:
    words = {"violation": "✕ Violation", "permitted": "✓ Permitted"}.get(status)
    return f'<span class="status {status}">{words}</span> ' if words else ""


def heading(level: int, outcome: str, name: str, sentence: str) -> str:
    """`outcome` is markup."""
    return f'<header><h{level} class="title">{outcome} {isolated(name)}</h{level}><p>{plain(sentence)}</p></header>'


def notice(words: str) -> str:
    return f'<p class="notice">{plain(words)}</p>'


def figures(report: Report, has_shares: bool) -> str:
    """The shares, with what limits their meaning."""
    shares = "".join(
        f'<div><dt>{name.capitalize()}</dt><dd class="share">{plain(share)}</dd><dd>{_MEANINGS[name]}</dd></div>'
        for name, share in wording.shares(report).items()
    )
    caveats = "".join(map(notice, wording.caveats(report)))
    signature = f'<p class="signature">Signature <code>{plain(report.signature)}</code></p>'
    return (f'<dl class="shares">{shares}</dl>' if has_shares else "") + signature + caveats


def listing(level: int, noun: str, items: Sequence[str], total: int) -> str:
    """Items of markup under a heading, all but the first few folded. `total` counts those left out too."""
    if not total:
        return ""
    cut = _OPENLY_LISTED if len(items) > 2 * _OPENLY_LISTED else len(items)
    first, rest = items[:cut], items[cut:]
    parts = [f'<h{level} class="part">{wording.counted(total, noun)}</h{level}><ol>{"".join(first)}</ol>']
    if rest:
        more = f'<ol start="{len(first) + 1}">{"".join(rest)}</ol>'
        parts.append(f"<details><summary>{len(rest):,} more</summary>{more}</details>")
    if total > len(items):
        parts.append(notice(f"Only {len(items):,} are listed. The JSON report has them all."))
    return f'<div class="faults">{"".join(parts)}</div>'


def problem_item(problem: Problem, anchor: str, place: str, target: str | None, status: str = "") -> str:
    """`target` is the id of its mark in the candidate, if it has one."""
    what = f"{isolated(problem.message)} <code>{plain(problem.code)}</code>"
    where = f'<a href="#{target}">{isolated(place)}</a>' if target else isolated(place)
    return f'<li id="{anchor}">{status_tag(status)}{what} {where}</li>'
