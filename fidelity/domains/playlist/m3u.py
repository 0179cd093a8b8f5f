"""M3U, plain or extended, read to the tree that XSPF has. A directive belongs to the location below it."""

from __future__ import annotations

import re

from fidelity.domains.playlist import xspf
from fidelity.domains.playlist.locations import path_or_uri
from fidelity.syntax.xml.builder import DOCUMENT, REMARK
from fidelity.syntax.xml.vocabulary import PROSE, Field, kind_of_element, kind_of_value
from fidelity.tree import Group, Node, Source, Text, canonical_number

_PLAYLIST, _TRACKS, _TRACK = (kind_of_element(rule, "") for rule in (xspf.PLAYLIST, xspf.TRACKS, xspf.TRACK))
_LOCATION = Field("essential", path_or_uri)
_SECONDS = Field("essential", canonical_number, numeric=True, otherwise=Field("essential"))
_SETTING = Field()
_WORDS = kind_of_value("text", "ordinary")
_FIELDS = {"#EXTALB": PROSE, "#EXTART": PROSE, "#EXTGENRE": PROSE, "#EXTGRP": PROSE, "#EXTIMG": xspf.ADDRESS}

_LINE = re.compile(r"[ \t]*+((#(?:EXT[\w-]*+|[A-Z][A-Z_-]++(?=:)))?+:?+[^\n]*+)")
# These speak of the whole list. The tags of HLS are in RFC 8216, sections 4.3.3 and 4.3.5.
_OF_THE_LIST = re.compile(
    r"#(?:EXTM3U|PLAYLIST|EXTENC|EXT-X-(?:VERSION|TARGETDURATION|(?:MEDIA|DISCONTINUITY)-SEQUENCE|ENDLIST"
    r"|PLAYLIST-TYPE|I-FRAMES-ONLY|INDEPENDENT-SEGMENTS|START))"
).fullmatch
_FIRST_LINE = re.compile(r"\s*+(?:#|\w++://|[^<\n]*\.\w{2,4}+[ \t]*+\n)")
_DURATION = re.compile(r"[ \t]*+([^\s,=]*+)(?!=)")
_ATTRIBUTE = re.compile(r"""[ \t]*+(([\w.:-]++)=(?:"([^"]*+)"|'([^']*+)'|([^\s,"]*+)))""")
_BEFORE_TITLE = re.compile(r"[ \t]*+(?:,[ \t]*+|\Z)")


def is_m3u(source: Source) -> bool:
    """Whether it begins with a directive, a comment, an address or a file's name."""
    return _FIRST_LINE.match(source.text) is not None


def read_m3u(source: Source) -> Group:
    header: list[Node] = []
    comments: list[Node] = []
    tracks: list[Node] = []
    waiting: list[re.Match[str]] = []
    first_entry: re.Match[str] | None = None
    is_declared = is_described = False
    for line in _LINE.finditer(source.text):
        text, directive = line[1].rstrip(), line[2]
        if not text:
            continue
        if directive and _OF_THE_LIST(directive):
            is_declared |= directive == "#EXTM3U"
            header += _directive(source, line)
        elif directive:
            if directive == "#EXTINF":
                if is_described:
                    tracks.append(_track(source, waiting))
                    waiting = []
                first_entry, is_described = first_entry or line, True
            waiting.append(line)
        elif text[0] != "#":
            tracks.append(_track(source, [*waiting, line]))
            waiting, is_described = [], False
        elif text.strip("# \t"):
            comments.append(Text(REMARK, text[1:], *line.span(1)))
    if is_described:
        tracks.append(_track(source, waiting))
    else:
        header += [node for line in waiting for node in _directive(source, line)]
    if first_entry and not is_declared:
        source.problem("no-header", "#EXTINF needs #EXTM3U at the top", at=first_entry.span(1))
    if comments or tracks:
        header.append(Group(_TRACKS, comments + tracks, name="trackList", title=""))
    end = len(source.text)
    return Group(DOCUMENT, [Group(_PLAYLIST, header, 0, end, "playlist", title="")] if header else [], 0, end)


def _group(fields: list[Node], start: int, end: int) -> Group:
    fields.sort(key=lambda node: node.name or "")
    shown = {node.name: node.shown for node in reversed(fields)}
    key = shown.get("title") or shown.get("location")
    return Group(_TRACK, fields, start, end, "track", key=key, title=f"track {key}" if key else "track")


def _track(source: Source, lines: list[re.Match[str]]) -> Node:
    def read(start: int, end: int) -> Node:
        fields = [node for line in lines if line[2] for node in _directive(source, line)]
        if not last[2]:
            fields += _field(_LOCATION, last[1], last.start(1), "location")
        track = _group(fields, start, end)
        if last[2]:
            source.problem("no-location", "no location follows this #EXTINF", track)
        return track

    last = lines[-1]
    return source.record(lines[0].start(1), last.end(), read, _TRACK)


def _directive(source: Source, line: re.Match[str]) -> list[Node]:
    name, text, end = line[2], source.text, line.end()
    start = line.end(2) + text.startswith(":", line.end(2))
    if name == "#EXTINF":
        return _entry(source, start, end)
    if name == "#EXTM3U":
        nodes, start = _attributes(text, start, end)
        return nodes + _field(_SETTING, text[start:end], start, name)
    if name == "#PLAYLIST":
        return _field(PROSE, text[start:end], start, "title")
    return _field(_FIELDS.get(name, _SETTING), text[start:end], start, name) or _field(
        _SETTING, name, line.start(1), name
    )


def _entry(source: Source, start: int, end: int) -> list[Node]:
    """`215 tvg-id="a",Title`. A duration of -1 is none."""
    text = source.text
    nodes: list[Node] = []
    if duration := _DURATION.match(text, start, end):
        start, seconds = duration.end(), canonical_number(duration[1])
        if seconds != "-1":
            nodes += _field(_SECONDS, duration[1], duration.start(1), "duration")
        if nodes and seconds is None:
            source.problem("bad-value", f"{duration[1][:60]!r} is not allowed as duration", nodes[0])
    attributes, start = _attributes(text, start, end)
    nodes += attributes
    if gap := _BEFORE_TITLE.match(text, start, end):
        return nodes + _field(xspf.TITLE, text[gap.end() : end], gap.end(), "title")
    comma = text.rfind(",", start, end)
    nodes.append(source.raw(start, end if comma < 0 else comma, "expected an attribute, or a comma and a title"))
    return nodes + (_field(xspf.TITLE, text[comma + 1 : end], comma + 1, "title") if comma >= 0 else [])


def _attributes(text: str, start: int, end: int) -> tuple[list[Node], int]:
    """Each is as XSPF's `meta`. Also gives where they end."""
    nodes: list[Node] = []
    while match := _ATTRIBUTE.match(text, start, end):
        value, start = match[3] or match[4] or match[5] or "", match.end()
        nodes.append(Text(_WORDS, value, *match.span(1), f"meta {match[2]}", title=match[2]))
    return nodes, start


def _field(field: Field, text: str, start: int, name: str) -> list[Node]:
    """Its node, unless it is blank."""
    ink = text.strip(" \t")
    start += text.index(ink)
    return [node] if ink and (node := field.node(ink, start, start + len(ink), name)) else []
