"""Read the entries of a zone file in order, with what each inherits from those above it."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.dns import kinds, spelling
from fidelity.domains.dns.aliases import check_aliases
from fidelity.domains.dns.fields import Origin, read_data, read_name
from fidelity.domains.dns.heads import NUMBERED_TYPE, Head, apex_of, read_head
from fidelity.domains.dns.scanner import Entry, scan, words_in
from fidelity.domains.dns.types import CLASSES, TELLING, TYPES
from fidelity.syntax.remarks import place_comments
from fidelity.tree import NOWHERE, SYNTAX, Group, Inherited, Kind, Node, Source, Value

_DIRECTIVES = {"$ORIGIN", "$TTL", "$INCLUDE", "$GENERATE"}


def read_zone(source: Source) -> Group:
    entries, comments = scan(source.text)
    reader = _Reader(source, *apex_of(entries))
    records = [node for entry in entries if (node := reader.read(entry))]
    check_aliases(source, records)
    return Group(kinds.ZONE, [*records, *place_comments(source, comments, records), *reader.unused(records)])


def _heir(kind: Kind, meaning: str, at: tuple[int, int] = (NOWHERE, NOWHERE), field: str | None = None) -> Inherited:
    """A value that a record leaves out. One node serves all the records that take it from the same place."""
    return Inherited(Value(kind, meaning, NOWHERE, NOWHERE, field, meaning), at)


class _Reader:
    def __init__(self, source: Source, apex: str, origin: Origin) -> None:
        self._source = source
        self._apex = apex
        self._under_apex = f".{apex}"
        self._origin = origin
        #: The last owner that was stated, and the shift of its record.
        self._stated: tuple[Node, int] | None = None
        #: What the entry at hand takes for its owner, if it is indented.
        self._owner = _heir(kinds.OWNER, origin.meaning, origin.at)
        self._ttl = self._no_ttl = _heir(kinds.TTL, "none")
        #: Until a `$TTL`, a record takes the last TTL that was stated.
        self._ttl_is_fixed = False
        self._class = _heir(kinds.CLASS, "IN")
        self._unused: dict[tuple[int, int], Node] = {}
        self._copies: dict[tuple[Node, tuple[int, int], int], Node] = {}
        self._last_read: Node | None = None
        self._entry: Entry

    def read(self, entry: Entry) -> Node | None:
        if self._source.text[entry.start] not in "$()":
            return self._record(entry)
        keyword = entry.tokens[0][0].upper() if entry.tokens else "$"
        if keyword[0] != "$":
            return self._record(entry)
        if entry.indented and keyword in _DIRECTIVES:
            self._source.problem(SYNTAX, f"{keyword} is not at the start of its line", at=(entry.start, entry.end))
        node: Node | None = None
        if keyword in ("$ORIGIN", "$TTL") and len(entry.tokens) > 1:
            self._set_default(keyword, entry)
            if len(entry.tokens) == 2 and not entry.fault:
                return None
        elif keyword == "$INCLUDE" and not entry.fault:
            node = self._include(entry)
        elif keyword == "$GENERATE" and not entry.fault:
            node = self._generate(entry)
        return node or self._raw(entry)

    def unused(self, records: Sequence[Node]) -> list[Node]:
        """The `$TTL` and `$ORIGIN` directives that none of the records depends on."""
        for record in records:
            if not self._unused:
                break
            for child in record.children:
                if isinstance(child, Inherited):
                    self._unused.pop(child.origin, None)
        return list(self._unused.values())

    def _raw(self, entry: Entry) -> Node:
        return self._source.raw(entry.start, entry.end, entry.fault or "this is no record and no directive")

    def _set_default(self, keyword: str, entry: Entry) -> None:
        token, at = entry.tokens[1], (entry.start, entry.end)
        meaning = token[0]
        if keyword == "$ORIGIN":
            name = read_name(kinds.OWNER, token, self._origin)
            if isinstance(name, Inherited):
                self._unused.pop(name.origin, None)
            self._origin = Origin(meaning := name.meaning, at)
        else:
            try:
                meaning = spelling.seconds(meaning)
            except ValueError:
                self._source.problem("bad-data", f"{meaning[:40]!r} is not a TTL", at=at)
            self._ttl, self._ttl_is_fixed = _heir(kinds.TTL, meaning, at), True
        self._unused[at] = Value(kinds.UNUSED, token[0], *at, keyword, meaning)

    def _include(self, entry: Entry) -> Node | None:
        if not 2 <= len(entry.tokens) <= 3:
            return None
        _, file, *stated = entry.tokens
        name = file[0].strip('"')
        origin = read_name(kinds.HOST, stated[0], self._origin, "origin") if stated else None
        parts = [
            origin or _heir(kinds.HOST, *self._origin, "origin"),
            self._ttl,
            Value(kinds.DATA, name, *file.span(), "file"),
        ]
        return Group(kinds.INCLUDE, parts, entry.start, entry.end, key=f"$INCLUDE {name}")

    def _generate(self, entry: Entry) -> Node | None:
        head = read_head(entry.tokens, 3)
        if head is None:
            return None
        _, span, template, *_ = entry.tokens
        owner = read_name(kinds.OWNER, template, self._origin)
        tokens = head.data
        if len(tokens) == 1 and tokens[0][0].startswith('"'):
            tokens = words_in(tokens[0])
        # The data is not of its form until the counter is put in.
        data, _ = read_data(head.type.meaning, tokens, self._origin)
        counter = Value(kinds.RANGE, span[0], *span.span(), meaning=span[0].removesuffix("/1"))
        parts = [owner, head.ttl or self._default_ttl(head, data), self._read_class(head), head.type, *data, counter]
        title = f"$GENERATE {self._relative(owner.meaning)} {head.type.meaning}"
        return Group(kinds.GENERATE, parts, entry.start, entry.end, key=title)

    def _record(self, entry: Entry) -> Node:
        above = None
        if entry.indented:
            self._owner = self._owner_above()
            above = self._owner.meaning
        context = self._apex, self._origin.meaning, self._ttl.meaning, self._class.meaning, above
        self._entry = entry
        node = self._source.record(entry.start, entry.end, self._read_record, context)
        if not isinstance(node, Group):
            if not entry.indented:
                self._stated = read_name(kinds.OWNER, entry.tokens[0], self._origin), 0
            return node
        if node is not self._last_read:
            node.children = [
                self._traced(child, node) if type(child) is Inherited else child for child in node.children
            ]
        if not entry.indented:
            self._stated = node.children[0], node.shift
        self._pass_on(node)
        return node

    def _owner_above(self) -> Inherited:
        meaning, at = self._origin
        if self._stated:
            name, shift = self._stated
            meaning, at = name.meaning, (name.start + shift, name.end + shift)
        known = self._owner
        return known if known.origin == at and known.meaning == meaning else _heir(kinds.OWNER, meaning, at)

    def _traced(self, heir: Inherited, record: Node) -> Node:
        """A value of a record that was read elsewhere, pointing to what it follows from here.

        Its `shift` undoes the record's, so that every `origin` is an offset in this file.
        """
        shift = record.shift
        start, end = heir.origin
        if start != NOWHERE and record.start <= start + shift < record.end:
            at = start + shift, end + shift
        elif heir.kind is kinds.TTL:
            at = self._ttl.origin
        elif heir.kind is kinds.CLASS:
            at = self._class.origin
        else:
            at = self._origin.at if heir.written else self._owner.origin
        if at == heir.origin and not shift:
            return heir
        # The heirs that have no text are shared by many records.
        if (copy := self._copies.get(key := (heir, at, shift))) is None:
            copy = self._copies[key] = Inherited(heir, at, heir.written)
            copy.shift = -shift
        return copy

    def _read_record(self, start: int, end: int) -> Node:
        entry = self._entry
        head = read_head(entry.tokens, 0 if entry.indented else 1)
        if head is None:
            return self._raw(entry)
        owner = self._owner if entry.indented else read_name(kinds.OWNER, entry.tokens[0], self._origin)
        record_type = head.type.meaning
        data, fault = read_data(record_type, head.data, self._origin)
        title = f"{self._relative(owner.meaning)} {record_type}"
        if record_type in TELLING and TELLING[record_type] < len(data):
            title += f" {data[TELLING[record_type]].meaning}"
        parts = [owner, head.ttl or self._default_ttl(head, data), self._read_class(head), head.type, *data]
        self._last_read = record = Group(kinds.RECORD, parts, start, end, key=title)
        if entry.fault:
            self._source.problem(SYNTAX, entry.fault, record)
        elif fault:
            self._source.problem("bad-data", f"the {record_type} record {fault}", record)
        if record_type not in TYPES and not NUMBERED_TYPE.fullmatch(record_type):
            self._source.problem("bad-type", f"{record_type[:40]} is not a type of record", record)
        return record

    def _default_ttl(self, head: Head, data: Sequence[Node]) -> Value:
        if self._ttl is self._no_ttl and head.type.meaning == "SOA" and len(data) >= 7:
            # As before RFC 2308, and in BIND still: the SOA's minimum serves as the `$TTL`.
            return _heir(kinds.TTL, data[6].meaning, (data[6].start, data[6].end))
        return self._ttl

    def _read_class(self, head: Head) -> Value:
        """It weighs nothing even where it is stated, since nearly every record has the same."""
        if (token := head.record_class) and (name := CLASSES[token[0].upper()]) != self._class.meaning:
            return _heir(kinds.CLASS, name, token.span())
        return self._class

    def _pass_on(self, record: Node) -> None:
        """Keep the TTL and the class for the records below."""
        ttl, record_class = record.children[1], record.children[2]
        if record_class.meaning != self._class.meaning and isinstance(record_class, Inherited):
            self._class = _heir(kinds.CLASS, record_class.meaning, record_class.origin)
        if self._ttl_is_fixed:
            return
        if not isinstance(ttl, Inherited):
            self._ttl = _heir(kinds.TTL, ttl.meaning, (ttl.start + record.shift, ttl.end + record.shift))
        elif ttl.origin != self._ttl.origin:
            self._ttl, self._ttl_is_fixed = _heir(kinds.TTL, ttl.meaning, ttl.origin), True

    def _relative(self, name: str) -> str:
        return "@" if name == self._apex else name.removesuffix(self._under_apex)
