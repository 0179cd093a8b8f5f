"""NOTAMs: the ICAO form (Annex 15, Doc 8126), as briefings print it too, and the FAA's domestic form (Order 7930.2).

Content: each notice's number and items, with the Q line field by field; headings and other text, as prose.
Ignored: the order of the notices under a heading and of items before E, wrapping, the brackets around a message,
how a date is laid out, and ruled lines.
https://www.faa.gov/air_traffic/publications/atpubs/notam_html/ describes both forms.
"""

from __future__ import annotations

from fidelity.domains.aviation.extents import DOMESTIC, NUMBER, Q_MARKER
from fidelity.domains.aviation.notices import read_notices
from fidelity.syntax.bulletins import opening_with, reconcile_headings
from fidelity.syntax.prose import reconcile_wrapping
from fidelity.syntax.reconciling import in_turn
from fidelity.tree import Domain, Format

DOMAIN = Domain(
    "aviation",
    [
        Format(
            "notam",
            read_notices,
            (".notam", ".txt"),
            pattern=opening_with(
                rf"[ \t]*+(?:{DOMESTIC} ++[A-Z\d]|{Q_MARKER}\s*+Q[A-Z]{{4}}|\(?{NUMBER}\s++(?:NOTAM[NRC]\b|DU: ))"
            ),
        )
    ],
    aliases=("notam",),
    summary="NOTAMs",
    reconcile=in_turn(reconcile_wrapping, reconcile_headings),
)
