"""UN/EDIFACT interchanges (ISO 9735), whole or as bare messages and segments.

Content: every segment and element, in order, grouped as interchanges, messages, line items and parties.
Ignored: the choice of separators, white space between segments, empty elements at the end, how a number is spelt,
and the order of interchanges. The counts and references in trailers are checked, not compared.
"""

from __future__ import annotations

from collections import Counter

from fidelity.domains.edifact.copies import reconcile
from fidelity.domains.edifact.envelopes import read_interchanges
from fidelity.domains.edifact.segments import stretches
from fidelity.syntax.bulletins import opening_with
from fidelity.syntax.embedded import Excerpt, read_embedded
from fidelity.syntax.patterns import compiled
from fidelity.tree import Domain, Format, Group, Kind, Source

INTERCHANGES = Kind("interchanges")

_LINE = compiled(".+")
_NARROWEST_BLOCK = 40


def read_edifact(source: Source) -> Group:
    if not _is_cut_in_blocks(source.text):
        return _read_stream(source)
    joined = Excerpt((line[0], *line.span()) for line in _LINE.finditer(source.text))
    return Group(INTERCHANGES, read_embedded(source, joined, _read_stream), 0, len(source.text))


def _read_stream(source: Source) -> Group:
    nodes = [node for stretch in stretches(source) for node in read_interchanges(stretch)]
    return Group(INTERCHANGES, nodes, 0, len(source.text))


def _is_cut_in_blocks(text: str) -> bool:
    """Whether the lines have one width wherever the segments end, as on a network that carries 80 columns."""
    lines = text.split("\n")[:-2]
    if len(lines) < 2 or len({line[-1:] for line in lines}) < 2:
        return False
    ((width, count),) = Counter(map(len, lines)).most_common(1)
    return width >= _NARROWEST_BLOCK and 3 * count >= 2 * len(lines)


DOMAIN = Domain(
    "edifact",
    [
        Format(
            "edifact",
            read_edifact,
            (".edi", ".edifact", ".txt"),
            pattern=opening_with(
                r"[ \t]*+(?:UNA[^\w\s]{2}[.,][^\w\n]{2}\W\s*+UN[BH]|UNB[+\x1d][A-Z]{4}[:\x1f]\d"
                r"|UNH\+[^+\n]++\+[A-Z]{6}:|BGM\+[^'\n]*+'\s*+[A-Z]{3}\+)"
            ),
        )
    ],
    aliases=("edi", "eancom"),
    summary="UN/EDIFACT interchanges",
    files="pooled",
    reconcile=reconcile,
)
