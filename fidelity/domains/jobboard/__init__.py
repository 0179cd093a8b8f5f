"""Job postings: a board of `[JOB-0001]` entries, `Key: value` postings, and Markdown.

Content: each posting's fields, headings, lists, tables and prose; front matter; and the text around the postings.
Ignored: the order of postings, of fields and of skills; wrapping; ruled lines; the style of keys and bullets.
"""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.jobboard.blocks import firm_breaks
from fidelity.domains.jobboard.listed import read_listed
from fidelity.domains.jobboard.postings import POSTING, gather
from fidelity.options import Options
from fidelity.syntax.bulletins import BULLETIN, opening_with, reconcile_headings
from fidelity.syntax.outline import front_matter
from fidelity.syntax.prose import emphasised_alike, reconcile_wrapping
from fidelity.syntax.reconciling import file_by_file
from fidelity.syntax.wrapping import Page, is_page, wrapped_alike
from fidelity.tree import Domain, Format, Group, Node, Side, Source, placed_children

_SAME_LENGTH = 1.1


def read_board(source: Source) -> Group:
    problems = source.problem_count
    front = front_matter(source)
    # A board may open with a rule, too.
    if not front or _opens_with_rule(source.text, front[0].end):
        source.forget_problems(problems)
        front = []
    body = front[0].end if front else 0
    return Page(BULLETIN, source, gather(source.text, read_listed(source, body), front), body)


def _opens_with_rule(text: str, end: int) -> bool:
    """Whether what looks like front matter has the capitalised keys of a posting."""
    return text[3:end].lstrip()[:1].isupper()


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = wrapped_alike(
        seed.root,
        candidate.root,
        options,
        read_board,
        lambda page: firm_breaks(Source(None, page.text, options), page.body),
    )
    old, new = file_by_file(old, new, _divided_alike)
    old, new, _ = reconcile_wrapping(seed._replace(root=old), candidate._replace(root=new), options)
    old, new = emphasised_alike(old, new)
    return reconcile_headings(seed._replace(root=old), candidate._replace(root=new), options)


def _divided_alike(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Where an edit makes one posting look like several, or the reverse, compare both without their division."""
    one, several = sorted((seed.children, candidate.children), key=len)
    if len(one) != 1 or len(several) == 1 or one[0].kind.name != POSTING.name:
        return seed, candidate
    whole, *parts = (node.end - node.start for node in (*one, *several))
    if max(parts) >= whole or sum(parts) > _SAME_LENGTH * whole:
        return seed, candidate  # postings were lost or added
    return _undivided(seed), _undivided(candidate)


def _undivided(root: Node) -> Node:
    parts = (placed_children(node) if node.kind.name == POSTING.name else [node] for node in root.children)
    return root.changed(children=[node for part in parts for node in part])


_LINES = r"(?:.++\n){0,8}?"
_EMPLOYER = r"(?:Company|Employer): "
_PAY = r"(?:Salary|Pay|Compensation)(?: [Rr]ange)?: "

DOMAIN = Domain(
    "jobboard",
    [
        Format(
            "postings",
            read_board,
            (".txt",),
            pattern=opening_with(
                rf"\[?JOB-\d++\]? (?:.*+\n{_LINES}(?:{_EMPLOYER}|{_PAY})|.*?[—|] \$\d[\d,.]*+/(?:year|hour))"
                rf"|(?={_LINES}(?:Job [Tt]itle|Title|Position|Role|Location): )"
                rf"(?={_LINES}(?:{_EMPLOYER}|Job [Tt]itle: )){_LINES}{_PAY}"
            ),
            sniff=is_page,
        )
    ],
    aliases=("jobs", "postings"),
    summary="job postings and boards of them",
    reconcile=_reconcile,
)
