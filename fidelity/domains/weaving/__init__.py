"""Weaving drafts in WIF 1.1, the Weaving Information File: http://www.mhsoft.com/wif/wif.html

Content: the loom, threading, tie-up, treadling, liftplan, colours, spacing, notes, private sections and comments.
Ignored: the order and case of sections and keys, the spelling of booleans and numbers, the numbers of colours,
and entries that say what holds anyway. `[CONTENTS]` and the size of a palette are checked.
"""

from __future__ import annotations

import re
from functools import partial

from fidelity.domains.weaving.checks import (
    check_listings,
    check_ranges,
    take_contents,
    take_palette_size,
    with_defaults,
)
from fidelity.domains.weaving.colours import with_seed_numbers
from fidelity.domains.weaving.gaps import by_number_where_lines_are_lost
from fidelity.domains.weaving.sections import LINE, read_comment, read_section
from fidelity.domains.weaving.vocabulary import KNOWN
from fidelity.syntax.patterns import compiled
from fidelity.syntax.reconciling import per_file
from fidelity.syntax.stretches import trimmed_end
from fidelity.tree import Domain, Format, Group, Kind, Node, Source

DRAFT = Kind("draft")

# It is sought in the text after a line break, which is found far sooner than the start of a line.
_HEADER = compiled(r"\n[ \t]*+\[([^\]\n]*+)\][ \t]*+(?=;|$)", re.MULTILINE)


def read_wif(source: Source) -> Group:
    text = source.text
    headers = list(_HEADER.finditer(f"\n{text}"))
    limits = [*(header.start() for header in headers), len(text)]
    records: list[Node] = []
    for line in LINE.finditer(text, 0, limits[0]):
        if line["comment"]:
            records += read_comment(source, *line.span())
        else:
            records.append(source.raw(*line.span(), "this is in no section"))
    sections: dict[str, Node] = {}
    for header, limit in zip(headers, limits[1:], strict=True):
        name = " ".join(header[1].upper().split())
        end = trimmed_end(text, header.start(), limit)
        section = source.record(header.start(), end, partial(read_section, source, name, header.end() - 1))
        if name in sections:
            source.problem("repeated-section", f"[{name}] stands twice", section, (header.start(), header.end() - 1))
            # Readers differ in which of the two they take, so their order counts.
            records.append(section.changed(name=f"{name} again"))
        else:
            sections[name] = section
    check_ranges(source, sections)
    check_listings(source, sections)
    take_palette_size(source, sections)
    take_contents(source, sections)
    records += [section for name, section in sections.items() if section.children or name not in KNOWN]
    return Group(DRAFT, records)


def _in_common_terms(seed: Node, candidate: Node) -> tuple[Node, Node]:
    seed, candidate = by_number_where_lines_are_lost(seed, with_seed_numbers(seed, candidate))
    return with_defaults(seed, candidate), with_defaults(candidate, seed)


DOMAIN = Domain(
    "weaving",
    [Format("wif", read_wif, (".wif",), pattern=r"\A(?:\s++|;.*+)*+\[(?i:wif)\][ \t]*+$")],
    aliases=("wif",),
    summary="weaving drafts",
    reconcile=per_file(_in_common_terms),
)
