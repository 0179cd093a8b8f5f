"""METAR, SPECI and TAF: WMO codes FM 15, 16 and 51, with the remarks of the US Federal Meteorological Handbook 1.

Content: every group of every report as it is written, a feed's time stamps, a bulletin's header, and other text.
Ignored: the order of the reports under a heading, wrapping, the closing `=`, and ruled lines.
The codes are defined in WMO-No. 306, volume I.1: https://library.wmo.int/idurl/4/35713
"""

from __future__ import annotations

from fidelity.domains.weather.reports import read_reports
from fidelity.syntax.bulletins import opening_with, reconcile_headings
from fidelity.tree import Domain, Format

_REPORT = (
    r"[ \t]*+(?:\d{12} )?(?:(?:METAR|SPECI|TAF|AMD|COR) ++){0,4}+[A-Z][A-Z\d]{2,3}+ ++"
    r"(?:AMD )?(?:\d{6}Z?|\d{4}/\d{4}) ++"
    r"(?:NIL|AUTO|COR|\d{4}/\d{4}|(?:\d{6} )?[\dVRB/]{5}[\dG]*+(?:KT|MPS))\b"
)

DOMAIN = Domain(
    "weather",
    [
        Format(
            "metar",
            read_reports,
            (".metar", ".taf", ".txt"),
            pattern=opening_with(rf"AVIATION WEATHER BULLETIN\b|{_REPORT}"),
        )
    ],
    aliases=("metar", "taf", "speci"),
    summary="aviation weather reports and forecasts",
    reconcile=reconcile_headings,
)
