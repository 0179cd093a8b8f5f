"""Humdrum: https://www.humdrum.org/rep/kern/"""

from __future__ import annotations

import re
from typing import Any

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.building import build_tune
from fidelity.domains.musicsheet.extra.library import check_metre, music21_for
from fidelity.domains.musicsheet.extra.streams import nowhere, parts_of
from fidelity.errors import SourceError
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Extent, Group, Node, Source, Text, Value

_FIELDS = {"OTL": "title", "COM": "composer", "LYR": "lyricist", "YEC": "rights"}
_LINE = compiled(r"^[^\n]*\S", re.MULTILINE)
_REFERENCE = compiled(r"!!!([^\s:!]+):(.*)")
_NOTE = compiled(r"[^\w!*=]{0,9}[0-9]{1,9}[.%0-9]{0,9}[A-Ga-gr]")
_BEAMS_AND_STEMS = str.maketrans("", "", "LJKk/\\")
_METRE = compiled(r"\*M([0-9]++)/([0-9]++)")
# music21 takes quadratic time over a token.
_LONGEST_TOKEN = 1000
_BAR_NUMBER = compiled(r"(?<==)[0-9]+[a-z]?")


def read_humdrum(source: Source) -> Group:
    header: list[Node] = []
    records: list[Node] = []
    for line in _LINE.finditer(source.text):
        if reference := _REFERENCE.match(line[0]):
            header.append(Text(kinds.FIELD, reference[2], *line.span(), _FIELDS.get(reference[1], reference[1])))
        elif line[0].startswith("!!"):
            header.append(Text(kinds.COMMENT, line[0].lstrip("!"), *line.span()))
        else:
            meaning = "\t".join(map(_without_layout, line[0].split("\t")))
            records.append(Value(kinds.TRANSCRIPT, line[0], *line.span(), None, meaning))
    if records and set(records[-1].shown.split("\t")) != {"*-"}:
        source.problem(SYNTAX, "the spines do not end with *-", at=(records[-1].start, records[-1].end))
    for metre in _METRE.findall(source.text):
        check_metre(*metre)
    lines = [record for record in records if not record.shown.startswith("!")]
    if any(len(token) > _LONGEST_TOKEN for line in lines for token in line.shown.split("\t")):
        raise SourceError(f"a token has more than {_LONGEST_TOKEN} characters")

    def locate(element: Any) -> Extent:
        # music21 keeps the number of an object's line as its priority.
        index = element.priority - 1
        return (lines[index].start, lines[index].end) if 0 <= index < len(lines) else nowhere(element)

    with music21_for("Humdrum") as music21:
        collection = music21.humdrum.spineParser.HumdrumDataCollection([line.shown for line in lines])
        parts = parts_of(collection.parse() or collection.stream, locate)
    tune = build_tune(source, header, parts, 0, len(source.text))
    return Group(kinds.BOOK, [tune, Group(kinds.TRANSCRIPT, records, name="humdrum")], 0, len(source.text))


def _without_layout(token: str) -> str:
    if token.startswith("="):
        return _BAR_NUMBER.sub("", token)
    return token.translate(_BEAMS_AND_STEMS) if _NOTE.match(token) else token
