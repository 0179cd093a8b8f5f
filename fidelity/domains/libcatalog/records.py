"""A MARC record, whichever way it is written. https://www.loc.gov/marc/specifications/specrecstruc.html"""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.syntax.xml.builder import leaf
from fidelity.tree import Group, Kind, Node, Source, Value

CATALOGUE = Kind("catalogue")
RECORD = Kind("record", ordered=True, record=True)
LEADER = Kind("leader", loose=True)
CONTROL_FIELD = Kind("control field", "essential")
FIELD = Kind("field", "essential", ordered=True)
INDICATOR = Kind("indicator", "essential", loose=True)
SUBFIELD = Kind("subfield", "essential")

BAD_FIELD = "bad-field"
INDICATORS = ("ind1", "ind2")

_LEADER = re.compile(r"([0-9 ]{5})(.{7})([0-9 ]{5})(.{7})")
# In ISO 2709 the leader is followed by an entry for each field, and a terminator.
_LEADER_SIZE, _ENTRY_SIZE = 24, 12
_LONGEST_RECORD = 99_999
# A character outside ASCII may have been decomposed, set between MARC-8's escapes, or written as `&#x1234;`.
_WIDEST_CHARACTER = 10


class Record(Group):
    """faults: what is wrong with the leader's lengths, and where, counting from the record's start."""

    __slots__ = ("faults",)

    faults: Sequence[tuple[str, int, int]]


def leader(text: str, start: int, end: int) -> Node:
    match = _LEADER.fullmatch(text)
    return Value(LEADER, text, start, end, "leader", f"00000{match[2]}00000{match[4]}" if match else text)


def control_field(tag: str, text: str, start: int, end: int) -> Node:
    return Value(CONTROL_FIELD, text, start, end, tag, text)


def subfield(code: str, text: str, start: int, end: int) -> Node:
    return leaf(SUBFIELD, text, start, end, f"${code}")


def data_field(
    source: Source, tag: str, indicators: Sequence[Node | None], rest: Sequence[Node], start: int, end: int
) -> Node:
    """Readers take an indicator that is missing for a blank."""
    both = [node or Value(INDICATOR, " ", name=name) for name, node in zip(INDICATORS, indicators, strict=True)]
    field = Group(FIELD, [*both, *rest], start, end, tag)
    if None in indicators:
        source.problem(BAD_FIELD, f"the field {tag[:20]} lacks an indicator", field)
    return field


def record(parts: Sequence[Node], start: int, end: int) -> Record:
    number = next((part.meaning.strip() for part in parts if part.name == "001"), "")
    node = Record(RECORD, parts, start, end, key=number or None)
    node.faults = [
        (fault, part.start - start, part.end - start) if part.start >= 0 else (fault, 0, end - start)
        for part in [part for part in parts if part.kind is LEADER][:1]
        for fault in _wrong_lengths(part.shown, parts)
    ]
    return node


def catalogue(source: Source, nodes: Sequence[Node]) -> Group:
    for node in [node for node in nodes if isinstance(node, Record)]:
        node.title = node.key and f"record {node.key}"
        for message, start, end in node.faults:
            # Many catalogues have stale lengths. The seed's excuses one with the same message.
            source.problem("wrong-length", message, node, (node.start + start, node.start + end), about=[message])
    return Group(CATALOGUE, nodes, 0, len(source.text))


def _wrong_lengths(text: str, parts: Sequence[Node]) -> list[str]:
    """Zeros or blanks stand for a length that was not worked out."""
    if not (match := _LEADER.fullmatch(text)):
        return []
    length, address = (int(match[group].replace(" ", "0")) for group in (1, 3))
    fields = [part for part in parts if part.kind is FIELD or part.kind is CONTROL_FIELD]
    base = _LEADER_SIZE + _ENTRY_SIZE * len(fields) + 1
    values = [node for field in fields for node in field.children or (field,)]
    data = "".join([node.meaning for node in values if node.kind in (SUBFIELD, INDICATOR, CONTROL_FIELD)])
    # Each subfield has a delimiter and a code, and each field and the record a terminator.
    least = base + len(data) + 2 * [node.kind for node in values].count(SUBFIELD) + len(fields) + 1
    most = least + (_WIDEST_CHARACTER - 1) * (len(data) - len(data.encode("ascii", "ignore")))
    faults = []
    if length and not min(least, _LONGEST_RECORD) <= length <= most:
        faults.append(f"the leader gives {match[1]} as the record's length, which does not fit its fields")
    if address and address != base:
        faults.append(f"the leader gives {match[3]} as the base address, which does not fit its fields")
    return faults
