"""Fields of MARCXML read straight from their text, where they are in their usual form."""

from __future__ import annotations

import re
from functools import lru_cache
from html import unescape

from fidelity.domains.libcatalog import records
from fidelity.domains.libcatalog.records import FIELD, INDICATOR, INDICATORS, SUBFIELD
from fidelity.syntax.patterns import Pattern, compiled
from fidelity.syntax.xml.builder import leaf
from fidelity.tree import Group, Node, Source, Value

_GAP = r"[ \t\n]*+"
_OTHER_REFERENCE = compiled("&(?!(?:amp|lt|gt|quot|apos);)")
_MARKS = " 0123456789"
# They have no position, so one node serves every field.
_FIRST, _SECOND = ({mark: Value(INDICATOR, mark, name=name) for mark in _MARKS} for name in INDICATORS)
_INDICATORS_AND_TAG = rf'(?: (?:tag="(\w++)"|ind1="([{_MARKS}])"|ind2="([{_MARKS}])")){{3}}'


class _NotPlainError(Exception):
    pass


@lru_cache(maxsize=16)
def _patterns(prefix: str) -> tuple[Pattern, ...]:
    """For a leaf of a record or the opening of a data field, for that field's start tag, and for what it holds."""
    own = re.escape(prefix)
    leaves = rf'controlfield tag="(\w++)">([^<&]*+)</{own}controlfield>|leader>([^<&]*+)</{own}leader>'
    return (
        compiled(rf"{_GAP}(<{own}(?:datafield |{leaves}))|{_GAP}\Z"),
        compiled(rf"<{own}datafield{_INDICATORS_AND_TAG}>"),
        compiled(rf'{_GAP}(?:(<{own}subfield code="(\w)">([^<]*+)</{own}subfield>)|</{own}datafield>\Z)'),
    )


class PlainReader:
    """For the elements that have this prefix. It gives None for what takes more care."""

    def __init__(self, source: Source, prefix: str) -> None:
        self._source = source
        self._text = source.text
        self._end_tag = f"</{prefix}datafield>"
        self._field, self._start_tag, self._subfield = _patterns(prefix)

    def fields(self, start: int, end: int) -> list[Node] | None:
        """All that a record holds."""
        text = self._text
        fields: list[Node] = []
        while match := self._field.match(text, start, end):
            written, tag, value, leader = match.groups()
            if not written:
                return fields
            first, start = match.span(1)
            if tag:
                fields.append(records.control_field(tag, value, first, start))
            elif leader:
                fields.append(records.leader(leader, first, start))
            else:
                closing = text.find(self._end_tag, start, end)
                start = closing + len(self._end_tag)
                if closing < 0 or not (field := self.data_field(first, start)):
                    break
                fields.append(field)
        return None

    def data_field(self, start: int, end: int) -> Node | None:
        try:
            return self._source.record(start, end, self._read, FIELD)
        except _NotPlainError:
            return None

    def _read(self, start: int, end: int) -> Node:
        text, next_part = self._text, self._subfield.match
        match = self._start_tag.match(text, start, end)
        if not match or None in match.groups():
            raise _NotPlainError
        tag, first, second = match.groups()
        parts: list[Node] = [_FIRST[first], _SECOND[second]]
        while match := next_part(text, match.end(), end):
            written, code, value = match.groups()
            if not written:
                return Group(FIELD, parts, start, end, tag)
            if "&" in value:
                if _OTHER_REFERENCE.search(value):
                    break
                value = unescape(value)
            parts.append(leaf(SUBFIELD, value, match.start(1), match.end(), "$" + code))
        raise _NotPlainError
