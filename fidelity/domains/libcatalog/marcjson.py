"""MARC-in-JSON: a record, an array of records, or one record after another. Any other shape stays as JSON.

{"leader": "...", "fields": [{"001": "..."}, {"245": {"ind1": "1", "ind2": "0", "subfields": [{"a": "..."}]}}]}
"""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.domains.libcatalog import records
from fidelity.domains.libcatalog.records import INDICATOR, INDICATORS
from fidelity.syntax.data import ARRAY, OBJECT, STRING
from fidelity.syntax.json import end_of_value, read_json
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Node, Source, Value, placed_children

_INK = compiled(r"[^ \t\n]")


def read_marc_json(source: Source) -> Group:
    nodes: list[Node] = []
    for start, end in _extents(source.text):
        for value in read_json(source, start, end):
            nodes += _items(source, value)
    return records.catalogue(source, nodes)


def _extents(text: str) -> list[tuple[int, int]]:
    """Those of the valid objects that follow one another, as in JSON Lines, and then that of the rest."""
    extents, position = [], 0
    while ink := _INK.search(text, position):
        end = end_of_value(text, ink.start()) if ink[0] == "{" else None
        position = end or len(text)
        extents.append((ink.start(), position))
    return extents


def _items(source: Source, value: Node) -> list[Node]:
    if _is_record(value):
        return [_record(source, value)]
    children = placed_children(value)
    if value.kind is ARRAY:
        return [_record(source, child) if _is_record(child) else child for child in children]
    lists = [child.kind is ARRAY and any(map(_is_record, child.children)) for child in children]
    if lists.count(True) != 1:
        return [value]
    # As in {"count": 2, "records": [...]}.
    index = lists.index(True)
    return [*children[:index], *_items(source, children[index]), *children[index + 1 :]]


def _is_record(node: Node) -> bool:
    return node.kind is OBJECT and any(member.name in ("leader", "fields") for member in node.children)


def _record(source: Source, node: Node) -> Node:
    leaders, fields, others = [], [], []
    for member in placed_children(node):
        if member.name == "leader" and member.kind is STRING:
            leaders.append(records.leader(member.meaning, member.start, member.end))
        elif member.name == "fields" and member.kind is ARRAY:
            fields += [_field(source, entry) for entry in _entries(member)]
        else:
            others.append(member)
    return records.record([*leaders, *fields, *_by_name(others)], node.start, node.end)


def _field(source: Source, node: Node) -> Node:
    if node.name is not None and node.kind is STRING:
        return records.control_field(node.name, node.meaning, node.start, node.end)
    if node.name is None or node.kind is not OBJECT:
        return node
    indicators: dict[str | None, Node] = {}
    subfields, others = [], []
    for member in placed_children(node):
        if member.name in INDICATORS and member.kind is STRING:
            indicators[member.name] = Value(INDICATOR, member.meaning, member.start, member.end, member.name)
        elif member.name == "subfields" and member.kind is ARRAY:
            subfields += [_subfield(entry) for entry in _entries(member)]
        else:
            others.append(member)
    both = [indicators.get(name) for name in INDICATORS]
    return records.data_field(source, node.name, both, subfields + _by_name(others), node.start, node.end)


def _subfield(node: Node) -> Node:
    if node.name is None or node.kind is not STRING:
        return node
    return records.subfield(node.name, node.meaning, node.start, node.end)


def _entries(array: Node) -> Iterator[Node]:
    """The one member of each object in it. Any other item stays whole."""
    for item in placed_children(array):
        if item.kind is not OBJECT or len(item.children) != 1:
            yield item
        elif (member := placed_children(item)[0]).start < 0:
            yield member.changed(start=item.start, end=item.end)
        else:
            yield member


def _by_name(members: list[Node]) -> list[Node]:
    return sorted(members, key=lambda member: member.name or "")
