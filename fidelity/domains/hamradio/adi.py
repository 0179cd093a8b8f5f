"""ADI: fields as `<NAME:length>value`, with `<EOH>` after the header and `<EOR>` after each contact."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from fidelity.domains.hamradio.fields import CONTACT, LOG, by_name, comment, contact, header, key_of, rule_of, type_of
from fidelity.domains.hamradio.lengths import TAG, end_of_quoting_value, measure
from fidelity.syntax.fields import Heads, headed_fields
from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import trimmed
from fidelity.tree import SYNTAX, Group, Node, Source

# The second group is there if neither a field nor the end of the line follows, so that a value may be quoting it.
_END = compiled(r"<[Ee][Oo]([RrHh])>(?=([ \t]*+[^<\s]|\s*+<[Ee][Oo][Rr]>))?")
_SIZED = compiled(r"<[A-Za-z_][\w. -]*+:[0-9]")
_OF_A_CONTACT = compiled(r"<(?:CALL|QSO_DATE):", re.IGNORECASE)
_PLAIN_TAG = compiled(r"(<([A-Za-z_]\w*+):([1-9][0-9]{0,11}+))>([^<]*+)")
_BROKEN_TAG = compiled(r"<[\w:]*+(?:[:>]|\Z)")
_LOOSE_TAG = compiled(r":[ \t>]")

#: A field whose length is wrong: the message, and its offsets.
_Fault = tuple[str, int, int]


def read_adi(source: Source) -> Group:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        #: The plain tags so far.
        self._tags: Heads = {}
        #: Most fields recur in contact after contact.
        self._known: dict[str, Node] = {}
        self._rule_of = cache(rule_of)

    def read(self) -> Group:
        source, text = self._source, self._text
        nodes: list[Node] = []
        in_headers: set[int] = set()
        read_closed, read_open = partial(self._contacts, True), partial(self._contacts, False)
        for start, end, closer in self._stretches():
            if closer == "H" and _OF_A_CONTACT.search(text, start, end):
                source.problem(SYNTAX, "<EOH> stands after a contact's fields", at=(end - len("<EOH>"), end))
                end, closer = end - len("<EOH>"), ""
            first = (TAG if closer == "R" else _SIZED).search(text, start, end)
            left = first.start() if first else end
            if closer == "H":
                if start and not in_headers and nodes:
                    source.problem(SYNTAX, "the header stands after contacts", at=(start, end))
                # Logs that were joined as they are repeat their header.
                own = [node for node in self._header(start, left, end - len("<EOH>")) if node.digest not in in_headers]
                in_headers.update(node.digest for node in own)
                nodes += own
                continue
            if left > start and not text[start:left].isspace():
                nodes.append(self._aside(start, left, None))
                if not start and closer:
                    source.problem(SYNTAX, "the header has no <EOH>", nodes[-1])
            if first:
                node = source.record(left, end, read_closed if closer else read_open)
                nodes += node.children if node.kind is LOG else (node,)
        return Group(LOG, nodes, 0, len(text))

    def _stretches(self) -> Iterator[tuple[int, int, str]]:
        """The text up to each `<EOH>` and `<EOR>`, with its last letter, and then the rest."""
        text = self._text
        start = done = 0
        while end := _END.search(text, done):
            reach = self._quoted_until(done, end.start()) if end[2] else None
            done = reach or end.end()
            if not reach:
                yield start, done, end[1].upper()
                start = done
        yield start, max(start, len(text) - 1), ""

    def _quoted_until(self, start: int, position: int) -> int | None:
        for tag in TAG.finditer(self._text, start, position):
            if tag[2] and tag.end() + int(tag[2]) > position:
                end = end_of_quoting_value(self._text, tag, len(self._text))
                if end and end > position:
                    return end
        return None

    def _header(self, start: int, left: int, end: int) -> list[Node]:
        left = min(left, end)
        fields, faults = self._fields(left, end)
        if self._text[start:left].strip():
            fields.insert(0, comment(self._text[start:left], start, left))
        for message, *at in faults:
            self._source.problem("wrong-length", message, at=(at[0], at[1]))
        return header(fields)

    def _contacts(self, closed: bool, start: int, end: int) -> Node:
        """One contact, or a log of them where `<EOR>` is missing."""
        source = self._source
        stop = end - len("<EOR>") if closed else end
        fields = self._plain_fields(start, stop)
        faults: list[_Fault] = []
        if fields is None:
            fields, faults = self._fields(start, stop)
        if closed and not faults and len(named := by_name(fields)) == len(fields):
            return Group(CONTACT, fields, start, end, key=key_of(named))
        parts = _parted(fields)
        if closed and not faults and len(parts) == 1:
            return contact(source, fields, start, end)
        bounds = [start, *(part[0].start for part in parts[1:]), end]
        nodes = [contact(source, part, *bounds[index : index + 2]) for index, part in enumerate(parts)]
        for node in nodes[:-1] if closed else nodes:
            source.problem(SYNTAX, "the contact has no <EOR>", node)
        index = 0
        for message, left, right in faults:
            while left >= nodes[index].end:
                index += 1
            source.problem("wrong-length", message, nodes[index], (left, right))
        return Group(LOG, nodes)

    def _plain_fields(self, start: int, end: int) -> list[Node] | None:
        """As `_fields`, where every tag is a name and a length, and that is right."""
        fields: list[Node] = []
        while (start := headed_fields(self._text, start, end, self._tags, ">", fields, self._known)) < end:
            if not (match := _PLAIN_TAG.match(self._text, start, end)):
                return None
            tag, name, digits, run = match.groups()
            if tag not in self._tags:
                self._tags[tag] = self._rule_of(name.upper()), int(digits)
                continue
            rule, length = self._tags[tag]
            if len(run.rstrip()) < length or measure(run, length) != (length, True):
                return None
            right = match.start(4) + length
            if node := rule.node(run[:length], start, right):
                fields.append(node)
            start = match.end()
            fields.append(self._aside(right, start, f"{rule.name} comment"))
        return fields

    def _fields(self, start: int, end: int) -> tuple[list[Node], list[_Fault]]:
        text = self._text
        fields: list[Node] = []
        faults: list[_Fault] = []
        tag = TAG.search(text, start, end)
        if (left := tag.start() if tag else end) > start:
            fields.append(self._source.raw(start, left, "this is not a field"))
        while tag:
            name, left = tag[1].upper(), tag.end()
            length = int(tag[2]) if tag[2] else None
            following = TAG.search(text, left, end)
            stop = following.start() if following else end
            size, is_right = measure(text[left:stop], length or 0)
            if length is None:
                size, is_right = len(text[left:stop].rstrip()), False
            elif left + length > stop and not is_right and (reach := end_of_quoting_value(text, tag, end)):
                size, is_right = reach - left, True
                following = TAG.search(text, reach, end)
                stop = following.start() if following else end
            right = left + size
            if not is_right:
                said = "has no length" if length is None else f"has the length {length}"
                faults.append((f"{name} {said}, but {size} characters", tag.start(), right))
            elif _LOOSE_TAG.search(tag[0]):
                faults.append((f"the length of {name} is badly written", tag.start(), left))
            if size and (node := self._rule_of(name).node(text[left:right], tag.start(), right)):
                fields.append(node)
                if tag[3]:
                    fields.append(type_of(name, tag[3], tag.start(), left))
            if right < stop and not text[right:stop].isspace():
                fields.append(self._aside(right, stop, f"{name} comment"))
            tag = following
        return fields, faults

    def _aside(self, start: int, end: int, name: str | None) -> Node:
        """Text outside the fields, which readers pass over."""
        written, start = trimmed(self._text, start, end)
        if _BROKEN_TAG.match(written) and not TAG.fullmatch(written):
            return self._source.raw(start, end, "this is not a field")
        return comment(written, start, start + len(written), name)


def _parted(fields: list[Node]) -> list[list[Node]]:
    """The fields of each contact. Where most of them occur again, another contact has begun."""
    counts = Counter(field.name for field in fields if field.kind.name == "field")
    if 2 * sum(count for count in counts.values() if count > 1) <= counts.total() or len(counts) < 2:
        return [fields]
    parts: list[list[Node]] = [[]]
    seen: set[str | None] = set()
    for field in fields:
        if field.name in seen and field.kind.name == "field":
            parts.append([])
            seen.clear()
        parts[-1].append(field)
        seen.add(field.name)
    return parts
