"""Subtitles, as SubRip (SRT) or as WebVTT: https://www.w3.org/TR/webvtt1/

Content: cues with their times, words, voices, styles and placement; WebVTT's header, notes, styles and regions.
Ignored: cue numbers, which are checked; the spelling of times; and line breaks within a cue.
"""

from __future__ import annotations

from fidelity.domains.subtitles import cues, markup
from fidelity.tree import Domain, Format

_SRT_ONLY = (cues.COORDINATES, markup.FONT, markup.STRIKE, markup.OVERRIDE)
_WEBVTT_ONLY = (cues.HEADER, cues.STYLE, cues.REGION, cues.IDENTIFIER, cues.SETTINGS, markup.CLASS, markup.LANGUAGE)

DOMAIN = Domain(
    "subtitles",
    [
        Format(
            "srt",
            cues.read_subtitles,
            (".srt",),
            pattern=r"\A\s*+(?:\d++[ \t]*+\n)?\d++:\d\d:\d\d,\d++ *+-->",
            presentation=[kind.name for kind in _SRT_ONLY],
        ),
        Format(
            "webvtt",
            cues.read_subtitles,
            (".vtt", ".webvtt"),
            pattern=r"\AWEBVTT(?!\S)",
            presentation=[kind.name for kind in _WEBVTT_ONLY],
        ),
    ],
    aliases=("srt", "vtt", "webvtt", "captions"),
    summary="subtitles and captions",
)
