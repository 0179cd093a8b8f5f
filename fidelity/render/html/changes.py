"""The list of changes, with its filters and keys."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fidelity.render import wording
from fidelity.render.html.escaping import isolated, plain, shown
from fidelity.render.html.summary import MOST_LISTED, notice, status_tag
from fidelity.report import Change

_KINDS = ("deleted", "corrupted", "added", "moved")
_MANY = 200


class Entry(NamedTuple):
    """A change on a page."""

    #: Its id in the list. Those of its marks add `-seed` and `-candidate`.
    anchor: str
    change: Change
    #: "violation" or "permitted", or "" where there is no policy.
    status: str = ""


def listed(changes: Sequence[Change], at_fault: Collection[int] = ()) -> list[tuple[int, Change]]:
    """Those that a page has room for, with their numbers. The changes whose `id` is `at_fault` have the first claim."""
    ranked = sorted(wording.worst_first(changes), key=lambda change: id(change) not in at_fault)
    chosen = set(map(id, ranked[:MOST_LISTED]))
    return [(number, change) for number, change in enumerate(changes, 1) if id(change) in chosen]


def review(anchor: str, level: int, title: str, items: Sequence[tuple[Entry, str]], total: int, panes: str = "") -> str:
    """The list, beside the documents if there are `panes`. Each entry comes with the markup that says where it is."""
    parts = [f'<h{level} class="part">{plain(title)}</h{level}>']
    if total > len(items):
        words = f"Only the {len(items):,} gravest of {total:,} changes are listed and marked."
        parts.append(notice(f"{words} The JSON report has them all."))
    entries = [entry for entry, _ in items]
    changes = ""
    if items:
        parts += [_controls(entries), _help(entries, bool(panes))]
        rows = "\n".join(_item(entry, places) for entry, places in items)
        changes = f'<div class="changes"><ol aria-label="Changes">{rows}</ol></div>'
    traits = {"review": True, "with-list": items, "with-panes": panes, "long": len(items) > _MANY}
    layout = " ".join(name for name, holds in traits.items() if holds)
    return (
        f'<div class="{layout}" id="{anchor}" tabindex="-1">{"".join(parts)}'
        f'<div class="desk">{changes}{panes}</div></div>'
    )


def _controls(entries: Sequence[Entry]) -> str:
    facets = {
        "status": Counter(entry.status for entry in entries if entry.status),
        "kind": Counter[str](entry.change.kind for entry in entries),
        "severity": Counter[str](entry.change.severity for entry in entries),
    }
    filters = "".join(
        f'<label>{name.capitalize()} <select name="{name}" autocomplete="off"><option value="">all</option>'
        + "".join(f'<option value="{value}">{value} ({count:,})</option>' for value, count in sorted(counts.items()))
        + "</select></label>"
        for name, counts in facets.items()
        if counts
    )
    return (
        '<div class="controls" hidden><span><button type="button" value="-1">Previous</button> '
        '<button type="button" value="1">Next</button></span><span class="position" role="status"></span>'
        f'{filters}<label>Find <input type="search" autocomplete="off"></label></div>'
    )


def _help(entries: Sequence[Entry], has_panes: bool) -> str:
    keys = {"n": "next", "p": "previous", "/": "find"}
    legend = ""
    if has_panes:
        keys |= {"s": "seed", "c": "candidate", "l": "list"}
        samples = {kind: kind for kind in _KINDS}
        if any(entry.status == "permitted" for entry in entries):
            samples["permitted"] = "✓ permitted"
        marks = " ".join(f'<span class="mark {style}">{words}</span>' for style, words in samples.items())
        legend = f"<span>Marks: {marks}</span>"
    told = " ".join(f"<kbd>{key}</kbd>&nbsp;{action}" for key, action in keys.items())
    return f'<p class="help"><span class="keys" hidden>Keys: {told}</span>{legend}</p>'


def _item(entry: Entry, places: str) -> str:
    change = entry.change
    tag = status_tag(entry.status)
    note = f'<p class="note">{isolated(change.note)}</p>' if change.note else ""
    return (
        f'<li id="{entry.anchor}" data-status="{entry.status}" data-kind="{change.kind}" '
        f'data-severity="{change.severity}"><p class="what">{tag}<span>{change.severity} {change.kind}</span></p>'
        f'<p class="path">{isolated(change.path)}</p>{"".join(_sides(change))}{note}<p class="places">{places}</p></li>'
    )


def _sides(change: Change) -> Iterator[str]:
    for (name, tag), pieces in zip((("before", "del"), ("after", "ins")), wording.sides(change), strict=True):
        if pieces:
            text = "".join(_difference(text, tag) if differs else shown(text) for text, differs in pieces)
            yield f'<p class="quote"><span>{name}</span> <samp>{text}</samp></p>'


def _difference(text: str, tag: str) -> str:
    # A line break that is itself the difference must show.
    visible = text if text.strip("\n") else "↵" * len(text)
    return f"<{tag}>{shown(visible)}</{tag}>"
