"""GTFS feeds. A feed is a heap of tables that bear their files' names, so a zip file equals its members."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass
from functools import partial
from typing import cast

from fidelity.domains.transit.reconcile import reconcile
from fidelity.domains.transit.references import check_references
from fidelity.domains.transit.schema import KEYS, SIGNS
from fidelity.domains.transit.tables import FeedTable, read_table
from fidelity.syntax.lines import read_lines
from fidelity.syntax.patterns import compiled
from fidelity.tree import FILE, Domain, Format, Group, Kind, Node, Source
from fidelity.tree.decoding import decode, is_binary

FEED = Kind("feed")
_OTHER_FILE = Kind(FILE, ordered=True, loose=True)
_BYTES = Kind("content")

_TEXT_FORMAT = "gtfs"
_SUFFIX = compiled(r"\.(?:txt|csv)\Z", re.IGNORECASE)
_LITTER = compiled(r"(?:^|/)(?:__MACOSX/|\.DS_Store$|Thumbs\.db$)")
# Names between commas: one of them with an underscore, or several with no blank as prose would have.
_HEADER = compiled(
    r'\s*+(?:```.*+\s*+)?+(?:(?=.*_)[\w ".-]*+(?:,[\w ".-]*+)++|[\w".-]++(?:,[\w".-]*+)++|"?[a-z]++_\w++"?)$', re.M
)


def _is_table(name: str | None, text: str) -> bool:
    if name is not None and not _SUFFIX.search(name):
        return False
    return posixpath.basename(name or "")[:-4].lower() in KEYS or _HEADER.match(text) is not None


def read_file(source: Source) -> Group:
    """The first file to be read reads them all, since references run between them."""
    if _TEXT_FORMAT not in source.shared:
        files = [each for each in source.siblings or [source] if each.format_name == _TEXT_FORMAT and each.text.strip()]
        read = {each: read_table(each, each.name) for each in files}
        check_references([(each, table) for each, table in read.items() if isinstance(table, FeedTable)])
        source.shared[_TEXT_FORMAT] = read
    tables = cast("dict[Source, Node]", source.shared[_TEXT_FORMAT])
    return Group(FEED, [tables[source]], 0, len(source.text))


@dataclass(frozen=True)
class _Member:
    """The reader of one table of a zip file. Equal readers share their records, which partial functions would not."""

    name: str

    def __call__(self, source: Source) -> Node:
        return read_table(source, self.name)


def read_zip(source: Source) -> Group:
    from fidelity.syntax.archives import digest_of, read_archive

    members = {name: data for name, data in sorted(read_archive(source).items()) if not _LITTER.search(name)}
    tables = []
    others: list[Node] = []
    # Each member gets a stretch of offsets of its own.
    end = 0
    for name, data in members.items():
        binary = is_binary(data)
        text, extent = "" if binary else decode(data), partial(_shifted, end)
        if binary:
            others.append(Group(_OTHER_FILE, [digest_of(_BYTES, data)], name=name))
        elif text.strip() and _is_table(name, text):
            tables.append(source._embed(text, _Member(name), extent).moved(end))
        elif text.strip():
            others.append(source._embed(text, read_lines, extent).moved(end).changed(kind=_OTHER_FILE, name=name))
        end += len(text) + 1
    check_references([(source, table) for table in tables if isinstance(table, FeedTable)])
    return Group(FEED, [*tables, *others], 0, end)


def _shifted(distance: int, start: int, end: int) -> tuple[int, int]:
    return start + distance, end + distance


_SIGNS = "|".join("".join(rf"(?=.*\b{field}\b)" for field in fields) for fields in SIGNS.values())

DOMAIN = Domain(
    "transit",
    [
        Format(
            _TEXT_FORMAT,
            read_file,
            (".txt",),
            pattern=rf'\A\s*+(?= *+"?\w++"? *+(?:, *+"?\w*+"? *+)++$)(?:{_SIGNS})',
            sniff=lambda source: _is_table(source.name, source.text),
        ),
        Format(
            "gtfs zip",
            read_zip,
            ("gtfs.zip",),
            pattern=r"\APK\x03\x04(?s:.*?)(?:stop_times|stops|trips|agency)\.txt",
            sniff=lambda source: source.data.startswith((b"PK\3\4", b"PK\5\6")),
            binary=True,
        ),
    ],
    aliases=("gtfs",),
    summary="GTFS feeds: stops, routes, trips and their times",
    files="pooled",
    reconcile=reconcile,
)
