"""Read the entries of a zone file in order, with what each inherits from those above it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.domains.dns import kinds, spelling
from fidelity.domains.dns.fields import Default, read_data, read_name
from fidelity.domains.dns.scanner import Entry, scan, words_in
from fidelity.domains.dns.spelling import UNKNOWN_ORIGIN
from fidelity.domains.dns.types import CLASSES, TELLING, TYPES
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.tokens import Token
from fidelity.tree import NOWHERE, SYNTAX, Group, Inherited, Kind, Node, Source, Value

_NUMBERED_TYPE = re.compile(r"TYPE[0-9]++")
_MNEMONIC = re.compile(r"[A-Z][A-Z0-9_-]*+")
# DNSSEC's records may stand beside an alias (RFC 4035, 2.5).
_BESIDE_ALIAS = {"RRSIG", "NSEC", "KEY", "SIG", "NXT"}
_DIRECTIVES = {"$ORIGIN", "$TTL", "$INCLUDE", "$GENERATE"}
_NO_TTL = Default("none")


class _Head(NamedTuple):
    """What stands between a record's owner and its data."""

    ttl: Value | None
    record_class: Token | None
    type: Value
    data: Sequence[Token]


def read_zone(source: Source) -> Group:
    entries, comments = scan(source.text)
    reader = _Reader(source, *_apex(entries))
    records = [node for entry in entries if (node := reader.read(entry))]
    _check_aliases(source, records)
    return Group(kinds.ZONE, [*records, *place_comments(source, comments, records), *reader.unused(records)])


def _read_head(tokens: Sequence[Token], first: int) -> _Head | None:
    ttl = record_class = None
    for index in range(first, len(tokens)):
        token = tokens[index]
        word = token[0]
        name = word.upper()
        if name in TYPES:
            return _Head(ttl, record_class, Value(kinds.TYPE, word, *token.span(), None, name), tokens[index + 1 :])
        if name in CLASSES and not record_class:
            record_class = token
        elif word[0].isdigit() and not ttl:
            try:
                ttl = Value(kinds.TTL, word, *token.span(), meaning=spelling.seconds(word))
            except ValueError:
                return None
        elif _NUMBERED_TYPE.fullmatch(name) or _may_be_a_type(tokens, index):
            name = spelling.record_type(word)
            return _Head(ttl, record_class, Value(kinds.TYPE, word, *token.span(), meaning=name), tokens[index + 1 :])
        else:
            return None
    return None


def _may_be_a_type(tokens: Sequence[Token], index: int) -> bool:
    """Whether an unknown word is one, rather than prose or a damaged class."""
    following = [token[0].upper() for token in tokens[index + 1 : index + 3]]
    return bool(following and _MNEMONIC.fullmatch(tokens[index][0])) and TYPES.keys().isdisjoint(following)


def _apex(entries: Sequence[Entry]) -> tuple[str, Default]:
    """The name of the zone, which paths leave out, and the origin at the top of the file."""
    origin = first = UNKNOWN_ORIGIN
    owner: Value | None = None
    for entry in entries:
        words = [token[0].upper() for token in entry.tokens[:4]]
        if len(words) > 1 and words[0] == "$ORIGIN":
            origin = read_name(kinds.OWNER, entry.tokens[1], Default(origin)).meaning
            first = origin if first == UNKNOWN_ORIGIN else first
        elif words:
            if not entry.indented:
                owner = read_name(kinds.OWNER, entry.tokens[0], Default(origin))
            head = _read_head(entry.tokens, int(not entry.indented)) if "SOA" in words else None
            if owner and head and head.type.meaning == "SOA":
                # A server starts from the zone's name, and loads it only if the SOA is there.
                known = owner.meaning.endswith(".")
                start = Default(owner.meaning, (owner.start, owner.end)) if known else Default(UNKNOWN_ORIGIN)
                return owner.meaning, start
    return first, Default(UNKNOWN_ORIGIN)


class _Reader:
    def __init__(self, source: Source, apex: str, origin: Default) -> None:
        self._source = source
        self._apex = apex
        self._origin = origin
        self._owner: Default | None = None
        self._ttl = _NO_TTL
        #: Until a `$TTL`, a record takes the last TTL that was stated.
        self._ttl_is_fixed = False
        self._class = Default("IN")
        self._unused: dict[tuple[int, int], Node] = {}
        self._heirs: dict[tuple[Kind, Default, str | None], Value] = {}
        self._copies: dict[tuple[Node, tuple[int, int], int], Node] = {}
        self._last_read: Node | None = None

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
            self._origin = Default(meaning := name.meaning, at)
        else:
            try:
                meaning = spelling.seconds(meaning)
            except ValueError:
                self._source.problem("invalid-data", f"{meaning[:40]!r} is not a TTL", at=at)
            self._ttl, self._ttl_is_fixed = Default(meaning, at), True
        self._unused[at] = Value(kinds.UNUSED, token[0], *at, keyword, meaning)

    def _include(self, entry: Entry) -> Node | None:
        if not 2 <= len(entry.tokens) <= 3:
            return None
        _, file, *stated = entry.tokens
        name = file[0].strip('"')
        origin = read_name(kinds.HOST, stated[0], self._origin, "origin") if stated else None
        parts = [
            origin or self._heir(kinds.HOST, self._origin, "origin"),
            self._heir(kinds.TTL, self._ttl),
            Value(kinds.DATA, name, *file.span(), "file"),
        ]
        return Group(kinds.INCLUDE, parts, entry.start, entry.end, key=f"$INCLUDE {name}")

    def _generate(self, entry: Entry) -> Node | None:
        head = _read_head(entry.tokens, 3)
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
        above = (self._owner or self._origin).meaning if entry.indented else None
        context = self._apex, self._origin.meaning, self._ttl.meaning, self._class.meaning, above
        node = self._source.record(entry.start, entry.end, lambda *_: self._read_record(entry), context)
        if not isinstance(node, Group):
            if not entry.indented:
                self._set_owner(read_name(kinds.OWNER, entry.tokens[0], self._origin), 0)
            return node
        if node is not self._last_read:
            node.children = [
                self._traced(child, node) if type(child) is Inherited else child for child in node.children
            ]
        if not entry.indented:
            self._set_owner(node.children[0], node.shift)
        self._pass_on(node)
        return node

    def _set_owner(self, name: Node, shift: int) -> None:
        self._owner = Default(name.meaning, (name.start + shift, name.end + shift))

    def _traced(self, heir: Inherited, record: Node) -> Node:
        """A value of a record that was read elsewhere, pointing to what it follows from here.

        Its `shift` undoes the record's, so that every `origin` is an offset in this file.
        """
        shift = record.shift
        start, end = heir.origin
        if start != NOWHERE and record.start <= start + shift < record.end:
            at = start + shift, end + shift
        elif heir.kind is kinds.TTL:
            at = self._ttl.at
        elif heir.kind is kinds.CLASS:
            at = self._class.at
        else:
            at = (self._origin if heir.written else self._owner or self._origin).at
        if at == heir.origin and not shift:
            return heir
        # The heirs that have no text are shared by many records.
        key = heir, at, shift
        if key not in self._copies:
            self._copies[key] = copy = Inherited(heir, at, heir.written)
            copy.shift = -shift
        return self._copies[key]

    def _read_record(self, entry: Entry) -> Node:
        head = _read_head(entry.tokens, 0 if entry.indented else 1)
        if head is None:
            return self._raw(entry)
        if entry.indented:
            owner = self._heir(kinds.OWNER, self._owner or self._origin)
        else:
            owner = read_name(kinds.OWNER, entry.tokens[0], self._origin)
        record_type = head.type.meaning
        data, fault = read_data(record_type, head.data, self._origin)
        title = f"{self._relative(owner.meaning)} {record_type}"
        if record_type in TELLING and TELLING[record_type] < len(data):
            title += f" {data[TELLING[record_type]].meaning}"
        parts = [owner, head.ttl or self._default_ttl(head, data), self._read_class(head), head.type, *data]
        self._last_read = record = Group(kinds.RECORD, parts, entry.start, entry.end, key=title)
        if entry.fault:
            self._source.problem(SYNTAX, entry.fault, record)
        elif fault:
            self._source.problem("invalid-data", f"the {record_type} record {fault}", record)
        if record_type not in TYPES and not _NUMBERED_TYPE.fullmatch(record_type):
            self._source.problem("unknown-type", f"{record_type[:40]} is not a type of record", record)
        return record

    def _default_ttl(self, head: _Head, data: Sequence[Node]) -> Value:
        if self._ttl is _NO_TTL and head.type.meaning == "SOA" and len(data) >= 7:
            # As before RFC 2308, and in BIND still: the SOA's minimum serves as the `$TTL`.
            return self._heir(kinds.TTL, Default(data[6].meaning, (data[6].start, data[6].end)))
        return self._heir(kinds.TTL, self._ttl)

    def _read_class(self, head: _Head) -> Value:
        """It weighs nothing even where it is stated, since nearly every record has the same."""
        if (token := head.record_class) and (name := CLASSES[token[0].upper()]) != self._class.meaning:
            return self._heir(kinds.CLASS, Default(name, token.span()))
        return self._heir(kinds.CLASS, self._class)

    def _heir(self, kind: Kind, default: Default, field: str | None = None) -> Value:
        key = kind, default, field
        if key not in self._heirs:
            self._heirs[key] = Inherited(Value(kind, default.meaning, name=field), default.at)
        return self._heirs[key]

    def _pass_on(self, record: Node) -> None:
        """Keep the TTL and the class for the records below."""
        ttl, record_class = record.children[1:3]
        if record_class.meaning != self._class.meaning and isinstance(record_class, Inherited):
            self._class = Default(record_class.meaning, record_class.origin)
        if self._ttl_is_fixed:
            return
        if not isinstance(ttl, Inherited):
            self._ttl = Default(ttl.meaning, (ttl.start + record.shift, ttl.end + record.shift))
        elif ttl.origin != self._ttl.at:
            self._ttl, self._ttl_is_fixed = Default(ttl.meaning, ttl.origin), True

    def _relative(self, name: str) -> str:
        return "@" if name == self._apex else name.removesuffix(f".{self._apex}")


def _check_aliases(source: Source, nodes: Sequence[Node]) -> None:
    """A name with a CNAME has no other data (RFC 1034, 3.6.2)."""
    records = [node for node in nodes if node.kind is kinds.RECORD]
    aliases = {record.children[0].meaning: record for record in records if record.children[3].meaning == "CNAME"}
    for record in records:
        alias = aliases.get(record.children[0].meaning)
        if alias is None or alias is record or record.children[3].meaning in _BESIDE_ALIAS:
            continue
        owner, _, _, record_type, *data = record.children
        if record_type.meaning != "CNAME" or [node.digest for node in data] != [n.digest for n in alias.children[4:]]:
            name = str(alias.key).removesuffix(" CNAME")
            source.problem("cname-conflict", f"{name} has a CNAME and other data ({record_type.meaning})", alias)
            del aliases[owner.meaning]
