"""A record of MARCXML read straight from its text, where that holds nothing but fields in their usual form."""

from __future__ import annotations

import re
from functools import lru_cache
from html import unescape

from fidelity.domains.libcatalog import records
from fidelity.domains.libcatalog.records import FIELD, INDICATOR, INDICATORS, SUBFIELD
from fidelity.syntax.xml import Element
from fidelity.syntax.xml.builder import leaf
from fidelity.tree import Group, Node, Source, Value

_GAP = r"[ \t\n]*+"
_TEXT = r"[^<&]*+(?:&(?:amp|lt|gt|quot|apos);[^<&]*+)*+"
_MARKS = " 0123456789"
# They have no position, so one node serves every field.
_FIRST, _SECOND = ({mark: Value(INDICATOR, mark, name=name) for mark in _MARKS} for name in INDICATORS)
_SUBFIELD = re.compile(r'<[^ /]++ code="(.)">([^<]*+)<[^>]++>')


@lru_cache(maxsize=16)
def _field_pattern(prefix: str) -> re.Pattern[str]:
    own = re.escape(prefix)
    attribute = rf' (?:tag="(\w++)"|ind1="([{_MARKS}])"|ind2="([{_MARKS}])")'
    subfield = rf'<{own}subfield code="\w">{_TEXT}</{own}subfield>'
    return re.compile(
        rf"{_GAP}(<{own}(?:datafield(?:{attribute}){{3}}>(?:{_GAP}{subfield})*+{_GAP}</{own}datafield"
        rf'|controlfield tag="(\w++)">([^<&]*+)</{own}controlfield|leader>([^<&]*+)</{own}leader)>){_GAP}'
    )


def plain_fields(source: Source, record: Element) -> list[Node] | None:
    """None if it takes more care than this."""

    def data_field(start: int, end: int) -> Node:
        parts: list[Node] = [_FIRST[first], _SECOND[second]]
        for each in _SUBFIELD.finditer(text, start, end):
            code, value = each.groups()
            parts.append(leaf(SUBFIELD, unescape(value) if "&" in value else value, *each.span(), "$" + code))
        return Group(FIELD, parts, start, end, tag)

    text, position, last = source.text, record.inner_start, record.inner_end
    next_field = _field_pattern(record.tag.removesuffix(record.name)).match
    fields: list[Node] = []
    while match := next_field(text, position, last):
        _, tag, first, second, control, value, leader = match.groups()
        start, end = match.span(1)
        if tag and first and second:
            fields.append(source.record(start, end, data_field, FIELD))
        elif control:
            fields.append(records.control_field(control, value, start, end))
        elif leader:
            fields.append(records.leader(leader, start, end))
        else:
            return None
        position = match.end()
    return fields if position == last else None
