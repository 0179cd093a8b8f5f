"""The start of a record, and the name of the zone that its SOA gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fidelity.domains.dns import kinds, spelling
from fidelity.domains.dns.fields import Origin, read_name
from fidelity.domains.dns.scanner import Entry
from fidelity.domains.dns.spelling import UNKNOWN_ORIGIN
from fidelity.domains.dns.types import CLASSES, TYPES
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import Token
from fidelity.tree import Value

NUMBERED_TYPE = compiled(r"TYPE[0-9]++")
_MNEMONIC = compiled(r"[A-Z][A-Z0-9_-]*+")


@dataclass(slots=True)
class Head:
    """What stands between a record's owner and its data."""

    ttl: Value | None
    record_class: Token | None
    type: Value
    data: Sequence[Token]


def read_head(tokens: Sequence[Token], first: int) -> Head | None:
    ttl = record_class = None
    for index in range(first, len(tokens)):
        token = tokens[index]
        word = token[0]
        name = word.upper()
        if name in TYPES:
            break
        if name in CLASSES and not record_class:
            record_class = token
        elif word[0].isdigit() and not ttl:
            try:
                ttl = Value(kinds.TTL, word, *token.span(), meaning=spelling.seconds(word))
            except ValueError:
                return None
        elif NUMBERED_TYPE.fullmatch(name) or _may_be_a_type(tokens, index):
            name = spelling.record_type(word)
            break
        else:
            return None
    else:
        return None
    start, end = token.span()
    return Head(ttl, record_class, Value(kinds.TYPE, word, start, end, None, name), tokens[index + 1 :])


def _may_be_a_type(tokens: Sequence[Token], index: int) -> bool:
    """Whether an unknown word is one, rather than prose or a damaged class."""
    following = [token[0].upper() for token in tokens[index + 1 : index + 3]]
    return bool(following and _MNEMONIC.fullmatch(tokens[index][0])) and TYPES.keys().isdisjoint(following)


def apex_of(entries: Sequence[Entry]) -> tuple[str, Origin]:
    """The name of the zone, which paths leave out, and the origin at the top of the file."""
    origin = first = UNKNOWN_ORIGIN
    owner: Value | None = None
    for entry in entries:
        words = [token[0].upper() for token in entry.tokens[:4]]
        if len(words) > 1 and words[0] == "$ORIGIN":
            origin = read_name(kinds.OWNER, entry.tokens[1], Origin(origin)).meaning
            first = origin if first == UNKNOWN_ORIGIN else first
        elif words:
            if not entry.indented:
                owner = read_name(kinds.OWNER, entry.tokens[0], Origin(origin))
            head = read_head(entry.tokens, int(not entry.indented)) if "SOA" in words else None
            if owner and head and head.type.meaning == "SOA":
                # A server starts from the zone's name, and loads it only if the SOA is there.
                known = owner.meaning.endswith(".")
                start = Origin(owner.meaning, (owner.start, owner.end)) if known else Origin(UNKNOWN_ORIGIN)
                return owner.meaning, start
    return first, Origin(UNKNOWN_ORIGIN)
