"""A MARC record, whichever way it is written. https://www.loc.gov/marc/specifications/specrecstruc.html"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fidelity.options import Options
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.builder import leaf
from fidelity.tree import Group, Kind, Node, Side, Source, Value
from fidelity.tree.domain import FILE

CATALOGUE = Kind("catalogue")
RECORD = Kind("record", ordered=True, record=True)
LEADER = Kind("leader", loose=True)
CONTROL_FIELD = Kind("control field", "essential")
FIELD = Kind("field", "essential", ordered=True)
INDICATOR = Kind("indicator", "essential", loose=True)
SUBFIELD = Kind("subfield", "essential")

BAD_FIELD = "bad-field"
INDICATORS = ("ind1", "ind2")

_LEADER = compiled(r"([0-9 ]{5})(.{7})([0-9 ]{5})(.{7})")
# In ISO 2709 the leader is followed by an entry for each field, and a terminator.
_LEADER_SIZE, _ENTRY_SIZE = 24, 12
_LONGEST_RECORD = 99_999
# A character outside ASCII may have been decomposed, set between MARC-8's escapes, or written as `&#x1234;`.
_WIDEST_CHARACTER = 10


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


def record(parts: Sequence[Node], start: int, end: int) -> Node:
    number = next((part.meaning.strip() for part in parts if part.name == "001"), "")
    return Group(RECORD, parts, start, end, key=number or None)


def catalogue(source: Source, nodes: Sequence[Node]) -> Group:
    for node in nodes:
        if node.kind is RECORD:
            node.title = node.key and f"record {node.key}"
    return Group(CATALOGUE, nodes, 0, len(source.text))


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, tuple[()]]:
    """A leader's lengths may be the seed's, however stale, or be worked out anew. Any others are a change."""
    known = {part.shown for each in _records(seed.root) for part in each.children if part.kind is LEADER}

    def checked(node: Node) -> Node:
        children = list(node.children)
        is_only = [child.kind for child in children].count(LEADER) == 1
        for index, child in enumerate(children):
            if child.kind is RECORD or child.kind.name == FILE:
                children[index] = checked(child)
            elif child.kind is LEADER and child.shown not in known and not (is_only and _fits(child.shown, children)):
                children[index] = child.changed(meaning=child.shown)
        return node.with_children(children)

    return seed.root, checked(candidate.root), ()


def _records(root: Node) -> Iterator[Node]:
    for child in root.children:
        if child.kind is RECORD:
            yield child
        elif child.kind.name == FILE:
            yield from _records(child)


def _fits(text: str, parts: Sequence[Node]) -> bool:
    """Zeros or blanks stand for a length that was not worked out."""
    if not (match := _LEADER.fullmatch(text)):
        return True
    length, address = (int(match[group].replace(" ", "0")) for group in (1, 3))
    fields = [part for part in parts if part.kind is FIELD or part.kind is CONTROL_FIELD]
    base = _LEADER_SIZE + _ENTRY_SIZE * len(fields) + 1
    values = [node for field in fields for node in field.children or (field,)]
    data = "".join([node.meaning for node in values if node.kind in (SUBFIELD, INDICATOR, CONTROL_FIELD)])
    # Each subfield has a delimiter and a code, and each field and the record a terminator.
    least = base + len(data) + 2 * [node.kind for node in values].count(SUBFIELD) + len(fields) + 1
    most = least + (_WIDEST_CHARACTER - 1) * (len(data) - len(data.encode("ascii", "ignore")))
    return address in (0, base) and (not length or min(least, _LONGEST_RECORD) <= length <= most)
