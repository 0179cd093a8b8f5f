"""Plain text.

Prose is paragraphs of words, however they are wrapped. Any other file is compared line by line,
white space included. In both, a changed number is critical.
"""

from fidelity.syntax.lines import read_lines
from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import read_paragraphs, reconcile_wrapping
from fidelity.tree import Domain, Format, Source

_READ_BY_PROGRAMS = compiled(r"(?i)(?:requirements|constraints)[\w./-]*\.txt$|\b(?:cmake(?:lists|cache)|robots)\.txt$")


def _may_be_prose(source: Source) -> bool:
    return not _READ_BY_PROGRAMS.search(source.name or "")


DOMAIN = Domain(
    "text",
    [
        Format("lines", read_lines, sniff=lambda source: source.name is not None),
        Format("prose", read_paragraphs, (".txt", ".text"), sniff=_may_be_prose),
    ],
    aliases=("txt", "prose", "plain"),
    summary="prose, and any other text by lines",
    reconcile=reconcile_wrapping,
)
