"""M3U, plain or extended, read to the tree that XSPF has. A directive belongs to the location below it."""

from __future__ import annotations

from fidelity.domains.playlist import hls, xspf
from fidelity.domains.playlist.locations import path_or_uri
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.xml.builder import DOCUMENT, REMARK
from fidelity.syntax.xml.vocabulary import PROSE, Field, kind_of_element, kind_of_value
from fidelity.tree import RAW, Group, Node, Source, Text, canonical_number

_PLAYLIST, _TRACKS, _TRACK = (kind_of_element(rule, "") for rule in (xspf.PLAYLIST, xspf.TRACKS, xspf.TRACK))
_LOCATION = Field("essential", path_or_uri)
_SECONDS = Field("essential", canonical_number, numeric=True, otherwise=Field("essential"))
_SETTING = Field()
_SPELLING = Field("essential")
_WORDS = kind_of_value("text", "ordinary")
_FIELDS = {"#EXTALB": PROSE, "#EXTART": PROSE, "#EXTGENRE": PROSE, "#EXTGRP": PROSE, "#EXTIMG": xspf.ADDRESS}

_ENTRY = r"-?+[0-9.]++(?:,| ++[\w-]++=)"
_LINE = compiled(rf"[ \t]*+((#(?:EXT[\w-]*+|[A-Z][A-Z_-]++(?=:))|(?:#\w++|EXTINF)(?=:{_ENTRY}))?+[^\n]*+)\n?+")
_LIKE_AN_ENTRY = compiled(rf"(?:#?+\w++:|#EXTINF)(?={_ENTRY})").match
_OF_THE_LIST = {"#EXTM3U", "#PLAYLIST", "#EXTENC", *hls.OF_THE_LIST}
_HAS_HEADER = compiled(r"\s*+(?:```.*+\s*+)?+#EXTM3U\b").match
_HEADER_ANYWHERE = compiled(r"#EXTM3U\b").search
# A code fence, or `... and so on`.
_NO_LOCATIONS = ("```", "... ", "…")
# Lines that end as a sentence does, and do not begin as a path or an address does.
_SENTENCES = compiled(r"(?:\s*+(?![#`])[^\s/\\]++(?: [^\n]*)?(?<=[.:!?])[ \t]*+\n)++").match
_FIRST_WORD = compiled(r"\s*+(#?+\w++)(?=\s)([ \t]++[\w.:-]++=)?+").match
_FIRST_LINE = compiled(r"\s*+(?:#|\w++://|[^<\n]*\.\w{2,4}+[ \t]*+\n)")
_DURATION = compiled(r"[ \t]*+([^\s,=]*+)(?!=)")
_ATTRIBUTE = compiled(r"""[ \t]*+(([\w.:-]++)=(?:"([^"]*+)"|'([^']*+)'|([^\s,"]*+)))""")
_BEFORE_TITLE = compiled(r"[ \t]*+(?:,[ \t]*+|\Z)")


def is_m3u(source: Source) -> bool:
    """Whether it begins with a directive, a comment, an address or a file's name."""
    return _FIRST_LINE.match(source.text) is not None


def read_m3u(source: Source) -> Group:
    header, done = _misspelt_header(source)
    comments: list[Node] = []
    tracks: list[Node] = []
    waiting: list[Match] = []
    first_extension: Match | None = None
    is_described = False
    for line in _LINE.finditer(source.text, done):
        if line.start() < done:
            continue
        text, directive = line[1].rstrip(), line[2]
        if directive:
            if not first_extension and directive.startswith("#EXT"):
                first_extension = line
            if directive in _OF_THE_LIST or (directive in hls.BEFORE_SEGMENTS and not tracks):
                header += _directive(source, line)
                continue
            if directive == "#EXTINF":
                if is_described:
                    tracks.append(_track(source, waiting))
                    waiting = []
                is_described = True
            waiting.append(line)
        elif text.startswith("#"):
            if text.strip("# \t"):
                comments.append(Text(REMARK, text[1:], *line.span(1)))
        elif text.startswith(_NO_LOCATIONS):
            header.append(source.raw(*line.span(1), "expected a location"))
        elif text.endswith((".", ":", "!", "?")) and not waiting and (prose := _SENTENCES(source.text, line.start())):
            done = prose.end()
            tracks.append(source.raw(line.start(), done, "expected a location"))
        elif text:
            tracks.append(_track(source, [*waiting, line]))
            waiting, is_described = [], False
    if waiting:  # in a live stream, the parts of a segment that is still being written
        tracks.append(_track(source, waiting))
    if first_extension and not _HAS_HEADER(source.text):
        faults = ["not first"] if "#EXTM3U" in source.text else ["not first", "missing"]
        source.problem("missing-header", "#EXTM3U must be the first line", at=first_extension.span(1), about=faults)
    end = len(source.text)
    if not (first_extension or header or comments) and all(node.kind is RAW for node in tracks):
        return Group(DOCUMENT, tracks, 0, end)
    header.append(Group(_TRACKS, comments + tracks, name="trackList", title=""))
    return Group(DOCUMENT, [Group(_PLAYLIST, header, 0, end, "playlist", title="")], 0, end)


def _misspelt_header(source: Source) -> tuple[list[Node], int]:
    """A first line that is an `#EXTM3U` in all but its name keeps its attributes. Also gives where it ends."""
    text = source.text
    word = _FIRST_WORD(text)
    if not word or word[1] in (*_OF_THE_LIST, *_FIELDS, "#EXTINF") or _HEADER_ANYWHERE(text):
        return [], 0
    if not (word[1].upper().startswith(("#EXTM", "EXTM3", "#M3U")) or (word[2] and "#EXT" in text)):
        return [], 0
    end = text.index("\n", word.end(1))
    return _field(_SPELLING, word[1], word.start(1), "directive") + _header(text, word.end(1), end), end


def _header(text: str, start: int, end: int) -> list[Node]:
    nodes, start = _attributes(text, start, end)
    return nodes + _field(_SETTING, text[start:end], start, "#EXTM3U")


def _group(fields: list[Node], start: int, end: int) -> Group:
    fields = hls.in_order(fields)
    shown = {node.name: node.shown for node in reversed(fields)}
    key = shown.get("title") or shown.get("location")
    return Group(_TRACK, fields, start, end, "track", key=key, title=f"track {key}" if key else "track")


def _track(source: Source, lines: list[Match]) -> Node:
    def read(start: int, end: int) -> Node:
        is_described = "#EXTINF" in [line[2] for line in lines]
        read_line = _directive if is_described else _misspelt_entry
        fields = [node for line in lines if line[2] for node in read_line(source, line)]
        if not last[2]:
            fields += _field(_LOCATION, last[1], last.start(1), "location")
        track = _group(fields, start, end)
        if last[2] and is_described:
            source.problem("missing-location", "no location follows this #EXTINF", track)
        return track

    last = lines[-1]
    return source.record(lines[0].start(1), last.end(1), read, _TRACK)


def _misspelt_entry(source: Source, line: Match) -> list[Node]:
    """A line that is an `#EXTINF` in all but its name keeps its fields. Any other is a directive."""
    if line[2] in _FIELDS or not (head := _LIKE_AN_ENTRY(source.text, *line.span(1))):
        return _directive(source, line)
    return _field(_SPELLING, head[0], head.start(), "directive") + _entry(source, head.end(), line.end(1))


def _directive(source: Source, line: Match) -> list[Node]:
    name, text, start, end = line[2], source.text, line.end(2), line.end(1)
    if name == "#EXTM3U":
        return _header(text, start, end)
    has_colon = text.startswith(":", start)
    if name == "#EXTINF":
        spelling = [] if has_colon else _field(_SPELLING, name, line.start(1), "directive")
        return spelling + _entry(source, start + has_colon, end)
    value = text[start + 1 : end] if has_colon else ""
    if name == "#PLAYLIST" and has_colon:
        return _field(PROSE, value, start + 1, "title")
    field = hls.TAGS.get(name, hls.TAG) if name.startswith("#EXT-X-") else _FIELDS.get(name, _SETTING)
    return _field(field, value, start + 1, name) or _field(_SETTING, line[1], line.start(1), name)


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
