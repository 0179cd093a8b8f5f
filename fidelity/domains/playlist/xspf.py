"""XSPF, whose tree is that of any playlist. https://www.xspf.org/spec"""

from __future__ import annotations

from dataclasses import replace

from fidelity.domains.playlist.locations import uri
from fidelity.syntax.xml import read_xml
from fidelity.syntax.xml.datatypes import date_time, decimal
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import GENERIC, PROSE, SCHEMA_LOCATION, Field, Rule, Vocabulary, leaf_rule
from fidelity.tree import Group, Source, canonical_number
from fidelity.tree.words import folded


def _seconds(milliseconds: str) -> str | None:
    number = canonical_number(milliseconds.strip())
    return number and canonical_number(f"{number}e-3")


TITLE = Field("essential", folded)
LOCATION = Field("essential", uri)
DURATION = Field("essential", _seconds, numeric=True)
ADDRESS = Field("ordinary", uri)

PLAYLIST = Rule(SCHEMA_LOCATION, order="free", title=False, joins=True)
TRACKS = Rule(order="by name", importance="essential", title=False, joins=True)
# The first of several locations is the one to try first.
TRACK = Rule(order="by name", key=("title", "location"), record=True)
_META = Rule(text=PROSE, leaf=True, qualifier="rel", key=("rel",))
_UNKNOWN = replace(GENERIC, leaf=True)

_XSPF = Vocabulary(
    {
        "playlist": PLAYLIST,
        "trackList": TRACKS,
        "track": TRACK,
        "track/title": leaf_rule(TITLE),
        "track/location": leaf_rule(LOCATION),
        "duration": leaf_rule(DURATION),
        "trackNum": leaf_rule(Field("ordinary", decimal, numeric=True)),
        "date": leaf_rule(Field("ordinary", date_time)),
        **dict.fromkeys(("title", "creator", "album", "annotation"), leaf_rule(PROSE)),
        **dict.fromkeys(("location", "identifier", "info", "image", "license"), leaf_rule(ADDRESS)),
        "attribution": Rule(),
        "meta": _META,
        "link": replace(_META, text=ADDRESS),
        "extension": Rule({"application": Field("remark", str.strip)}, text=PROSE, loose=True, within=_UNKNOWN),
    },
    unknown=_UNKNOWN,
    foreign=_UNKNOWN,
)


def read_xspf(source: Source) -> Group:
    return TypedBuilder(source, read_xml(source, folded=("track",)), _XSPF).build()
