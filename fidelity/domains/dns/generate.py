"""BIND's `$GENERATE`, written out where the other side has its records and not the directive."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.dns import kinds
from fidelity.domains.dns.spelling import REST, SINGLE
from fidelity.domains.dns.types import TYPES
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Node, Value

_RANGE = compiled(r"([0-9]{1,10})-([0-9]{1,10})(?:/([1-9][0-9]{0,9}))?")
_COUNTER = compiled(r"\$\$|\$(?:\{([+-]?[0-9]{1,10})(?:,([0-9]{1,2})(?:,([doxXnN]))?)?\})?")


def written_out(own: Sequence[Node], others: Sequence[Node]) -> Sequence[Node]:
    """`own`, with records in place of each such directive."""
    if not any(node.kind is kinds.GENERATE for node in own):
        return own
    digests = {node.digest for node in others}
    records = {_identity(node) for node in others if node.kind is kinds.RECORD}
    records -= {_identity(node) for node in own if node.kind is kinds.RECORD}
    # What is written out stays in proportion to what the other side has.
    room = 4 * len(others)
    nodes: list[Node] = []
    for node in own:
        counts = _counts(node) if node.kind is kinds.GENERATE and node.digest not in digests else range(0)
        if 0 < len(counts) <= room and any(_identity(_record(node, n)) in records for n in (counts[0], counts[-1])):
            room -= len(counts)
            nodes += [_record(node, count) for count in counts]
        else:
            nodes.append(node)
    return nodes


def _identity(record: Node) -> tuple[str, ...]:
    owner, _, _, *rest = record.children
    return owner.meaning, *(node.meaning for node in rest)


def _counts(directive: Node) -> range:
    found = _RANGE.fullmatch(directive.children[-1].meaning)
    return range(int(found[1]), int(found[2]) + 1, int(found[3] or 1)) if found else range(0)


def _record(directive: Node, count: int) -> Node:
    owner, ttl, record_class, record_type, *data, _ = directive.children
    forms = dict(TYPES.get(record_type.meaning, ()))
    fields = [_field(node, forms.get(node.name or "", "words"), count) for node in data]
    parts = [_field(owner, "name", count), ttl, record_class, record_type, *fields]
    title = _filled(str(directive.key).removeprefix("$GENERATE "), count)
    return directive.changed(kind=kinds.RECORD, children=parts, key=title)


def _field(node: Node, form: str, count: int) -> Value:
    shown = meaning = _filled(node.shown, count)
    if node.kind is not kinds.DATA:
        meaning = _filled(node.meaning, count).lower()
    else:
        try:
            meaning = SINGLE[form](shown) if form in SINGLE else REST.get(form, " ".join)(shown.split())
        except ValueError:
            meaning = f"?{shown}"
    return Value(node.kind, shown, node.start, node.end, node.name, meaning)


def _filled(template: str, count: int) -> str:
    def fill(counter: Match) -> str:
        if counter[0] == "$$":
            return "$"
        value, width, base = count + int(counter[1] or 0), int(counter[2] or 0), counter[3] or "d"
        if base not in "nN":
            return format(value, f"0{width}{base}")
        # Nibbles, lowest first, whose width counts the dots too.
        digits = format(value, f"0{(width + 1) // 2}{'x' if base == 'n' else 'X'}")
        return ".".join(reversed(digits))

    return _COUNTER.sub(fill, template)
