"""Plain text.

Prose is paragraphs of words, however they are wrapped. Any other file is compared line by line,
white space included. In both, a changed number is critical.
"""

from fidelity.syntax.lines import read_lines, read_paragraphs
from fidelity.tree import Domain, Format

DOMAIN = Domain(
    "text",
    [
        Format("prose", read_paragraphs, (".txt", ".text")),
        Format("lines", read_lines, sniff=lambda source: source.name is not None),
    ],
    aliases=("txt", "prose", "plain"),
    summary="prose, and any other text by lines",
)
