"""The tags of HTTP Live Streaming. https://www.rfc-editor.org/rfc/rfc8216#section-4"""

from __future__ import annotations

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.datatypes import date_time
from fidelity.syntax.xml.vocabulary import Field
from fidelity.tree import Node, canonical_number

_PREFIX = "#EXT-X-"
_WHOLE = """VERSION TARGETDURATION ENDLIST PLAYLIST-TYPE I-FRAMES-ONLY INDEPENDENT-SEGMENTS START ALLOW-CACHE PART-INF
SERVER-CONTROL RENDITION-REPORT MEDIA I-FRAME-STREAM-INF SESSION-DATA SESSION-KEY CONTENT-STEERING"""
_SEQUENCES = ("#EXT-X-MEDIA-SEQUENCE", "#EXT-X-DISCONTINUITY-SEQUENCE")
#: These speak of the whole list, wherever they stand.
OF_THE_LIST = {_PREFIX + name for name in _WHOLE.split()}
#: These do so only before the first segment.
BEFORE_SEGMENTS = {*_SEQUENCES, "#EXT-X-DEFINE", "#EXT-X-SKIP"}

_ATTRIBUTE = compiled(r'([A-Z0-9-]++)=("[^"]*+"|[^\s",]++)')
_is_attribute_list = compiled(rf"{_ATTRIBUTE.pattern}(?:, ?+{_ATTRIBUTE.pattern})*+").fullmatch
_is_fraction = compiled(r"[0-9]++\.[0-9]++").fullmatch


def _spelled(text: str) -> str:
    if not _is_attribute_list(text):
        return text
    pairs = sorted(_ATTRIBUTE.findall(text), key=lambda pair: pair[0])
    return ",".join([f"{name}={canonical_number(value) if _is_fraction(value) else value}" for name, value in pairs])


TAG = Field("ordinary", _spelled)
TAGS = {
    **dict.fromkeys(_SEQUENCES, Field(default="0")),
    "#EXT-X-PROGRAM-DATE-TIME": Field("ordinary", date_time, otherwise=TAG),
}


def in_order(fields: list[Node]) -> list[Node]:
    """A track's fields by name. But a key holds for the maps after it, and any tag for the parts after it."""
    names = [node.name or "" for node in fields]
    if "#EXT-X-PART" in names:
        names = [_PREFIX if name.startswith(_PREFIX) else name for name in names]
    elif "#EXT-X-MAP" in names:
        names = ["#EXT-X-KEY" if name == "#EXT-X-MAP" else name for name in names]
    return [fields[index] for index in sorted(range(len(names)), key=names.__getitem__)]
