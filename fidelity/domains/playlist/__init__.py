"""Playlists, as XSPF or as M3U.

Content: the tracks in their order, each with its fields; the list's own fields; extensions and comments.
Ignored: the order of a track's fields, and the spelling of durations and of escapes in addresses.
"""

from __future__ import annotations

from fidelity.domains.playlist.conversion import reconcile
from fidelity.domains.playlist.m3u import is_m3u, read_m3u
from fidelity.domains.playlist.xspf import read_xspf
from fidelity.syntax.xml.vocabulary import root_pattern
from fidelity.tree import Domain, Format

# Other programs have a root of this name too.
_XSPF = root_pattern("playlist") + r"(?:[^>]*?xspf\.org/ns/|(?s:.*?)<trackList[\s/>])"

DOMAIN = Domain(
    "playlist",
    [
        Format(
            "xspf",
            read_xspf,
            (".xspf", ".xml"),
            pattern=_XSPF,
            sniff=lambda source: source.text.lstrip().startswith("<"),
        ),
        Format("m3u", read_m3u, (".m3u", ".m3u8"), pattern=r"\A\s*+#EXT(?:M3U\b|INF:)", sniff=is_m3u),
    ],
    aliases=("xspf", "m3u", "m3u8"),
    summary="playlists of tracks or streams",
    reconcile=reconcile,
)
