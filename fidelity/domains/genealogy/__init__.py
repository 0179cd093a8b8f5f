"""GEDCOM 5.5, 5.5.1 and 7. Labels are arbitrary, so records go by their names and links by whom they lead to."""

from fidelity.domains.genealogy.records import read_gedcom
from fidelity.tree import Domain, Format

_OPENING = r"\A\s*+0 HEAD[ \t]*+\n\s*+1 \w|^0 @[^@\n]++@ (?:INDI|FAM)[ \t]*+\n\s*+1 \w"

DOMAIN = Domain(
    "genealogy",
    # Its text speaks of labels, so a report lists values instead.
    [Format("gedcom", read_gedcom, (".ged", ".gedcom"), pattern=_OPENING, verbose=True)],
    aliases=("gedcom", "ged"),
    summary="GEDCOM family trees",
    files="pooled",
)
