"""The names in a zone, and the data of its records."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from fidelity.domains.dns import kinds, spelling
from fidelity.domains.dns.spelling import REST, SINGLE, UNKNOWN_ORIGIN
from fidelity.domains.dns.types import TYPES
from fidelity.syntax.slips import is_slip
from fidelity.syntax.tokens import Token
from fidelity.tree import NOWHERE, Inherited, Kind, Node, Value

_MAY_BE_EMPTY = {"types", "set", "prefixes", "names", "parameters"}
# Older servers write newer keys by number. For these, the value is spelt the same both ways.
_KEYS = {"key7": "dohpath", "key8": "ohttp"}


class Origin(NamedTuple):
    """The name that relative names lie under, and the extent of the text that says so."""

    meaning: str
    at: tuple[int, int] = (NOWHERE, NOWHERE)


def read_name(kind: Kind, token: Token, origin: Origin, field: str | None = None) -> Value:
    written, (start, end) = token[0], token.span()
    name = spelling.domain_name(written)
    if name[-1] == ".":
        return Value(kind, written, start, end, field, name)
    full = spelling.under(name, origin.meaning)
    # Shown in full, so that a report says what a lost dot made of it.
    shown = written if full[-1] == UNKNOWN_ORIGIN else full
    return Inherited(Value(kind, shown, start, end, field, full), origin.at, name)


def read_data(record_type: str, tokens: Sequence[Token], origin: Origin) -> tuple[list[Node], str | None]:
    """The fields, and what is wrong with them. One that is not of its form is kept as it is written."""
    if tokens and tokens[0][0] == "\\#":
        return _read_octets(record_type, tokens)
    if record_type not in TYPES:
        # A misspelt type keeps its fields, so that the slip is one change.
        near = [known for known in TYPES if is_slip(record_type, known)]
        for known in sorted(near, key=lambda known: len(known) != len(record_type)):
            if not (found := read_data(known, tokens, origin))[1]:
                return found
    nodes: list[Node] = []
    fault = None
    fields = TYPES.get(record_type) or [("data", "words")]
    for index, (field, form) in enumerate(fields):
        if index >= len(tokens):
            # A key that says it has no algorithm has no key either.
            complete = form in _MAY_BE_EMPTY or (form == "base64" and record_type in ("KEY", "IPSECKEY"))
            return nodes, fault if complete else f"lacks its {field}"
        token = tokens[index]
        if form == "gateway":
            form = "ipv6" if ":" in token[0] else "ipv4" if token[0][-1].isdigit() and "." in token[0] else "name"
        if form == "name":
            nodes.append(read_name(kinds.HOST, token, origin, field))
            continue
        if form == "names":
            servers = enumerate(tokens[index:], 1)
            return nodes + [read_name(kinds.HOST, each, origin, f"server {count}") for count, each in servers], fault
        if form == "parameters":
            return nodes + _read_parameters(tokens[index:]), fault
        single = SINGLE.get(form)
        words = () if single else [each[0] for each in tokens[index:]]
        shown = token[0] if single else " ".join(words)
        try:
            meaning = single(shown) if single else REST[form](words)
        except ValueError:
            meaning, fault = f"?{shown}", fault or f"has {shown[:40]!r} for its {field}"
        nodes.append(Value(kinds.DATA, shown, token.start(), (token if single else tokens[-1]).end(), field, meaning))
        if not single:
            return nodes, fault
    if surplus := tokens[len(fields) :]:
        nodes.append(_as_written(surplus, "surplus"))
        fault = fault or f"goes on after its {fields[-1][0]}"
    return nodes, fault


def _as_written(tokens: Sequence[Token], field: str, meaning: str | None = None) -> Value:
    shown = " ".join(token[0] for token in tokens)
    return Value(kinds.DATA, shown, tokens[0].start(), tokens[-1].end(), field, meaning)


def _read_octets(record_type: str, tokens: Sequence[Token]) -> tuple[list[Node], str | None]:
    """The form that any type may take: `\\#`, a length, and hexadecimal (RFC 3597)."""
    digits = "".join(token[0] for token in tokens[2:]).lower()
    if len(tokens) < 2 or tokens[1][0] != str(len(digits) // 2):
        return [_as_written(tokens, "data")], "does not have the length that it states"
    if (record_type, len(digits)) in (("A", 8), ("AAAA", 32)):
        with suppress(ValueError):
            ((field, form),) = TYPES[record_type]
            return [_as_written(tokens, field, SINGLE[form](spelling.packed_address(digits)))], None
    return [_as_written(tokens, "data", f"\\# {digits}")], None


def _read_parameters(tokens: Sequence[Token]) -> list[Node]:
    """The `key=value` pairs of SVCB and HTTPS, whose order means nothing (RFC 9460)."""
    pairs: list[list[Token]] = []
    for token in tokens:
        if pairs and pairs[-1][-1][0].endswith("=") and pairs[-1][-1].end() == token.start():
            pairs[-1].append(token)
        else:
            pairs.append([token])
    nodes: list[Node] = []
    for pair in pairs:
        shown = "".join(token[0] for token in pair)
        key, _, value = shown.partition("=")
        meaning = spelling.string(value)
        with suppress(ValueError):
            meaning = spelling.service_parameter(key, meaning)
        nodes.append(Value(kinds.DATA, shown, pair[0].start(), pair[-1].end(), _KEYS.get(key, key), meaning))
    return nodes
