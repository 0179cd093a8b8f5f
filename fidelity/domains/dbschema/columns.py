"""What follows a column's name: its type, its attributes and its constraints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.constraints import ATTRIBUTES, Constraint, read_constraint
from fidelity.domains.dbschema.dialects import Dialect
from fidelity.domains.dbschema.keywords import MYSQL_WIDTHS
from fidelity.domains.dbschema.words import Words
from fidelity.syntax.tokens import word_set
from fidelity.tree import Kind, Node, Value, canonical_number

NULL = Value(kinds.NULLABILITY, "NULL", meaning="null")

_CONSTRAINTS = word_set("primary unique check references key")
_SUFFIXES = word_set("unsigned signed zerofill array [ binary")
_NUMBERS = word_set("integer tinyint smallint mediumint bigint numeric float double real")
_PLAIN_TYPES = _NUMBERS | word_set(
    "char varchar text boolean date time timestamp timestamptz datetime uuid json jsonb bytea blob"
)
_NOW = (["now", "(", ")"], ["current_timestamp", "(", ")"])
# Keywords that go on an attribute, and do not start the next.
_JOINED = (("by", "default"), ("always", "as"), ("default", "as"), ("is", "not"), ("is", "null"), ("else", "null"))


class Definition(NamedTuple):
    """Its constraints come with their offsets from the start of its text.

    says_null: it holds NULL or DEFAULT NULL, which is left out since it says nothing outside a primary key.
    """

    attributes: Sequence[Node]
    constraints: Sequence[tuple[Constraint, int, int]]
    says_null: bool


def read_definition(dialect: Dialect, text: str) -> Definition:
    words = Words(dialect, text, 0, len(text))
    _skip_attribute(words)
    type_ = _type_name(dialect, words.spelled(0))
    attributes: list[Node] = [Value(kinds.TYPE, words.written(0), meaning=type_)] if type_ else []
    base = type_.partition("(")[0].partition(" ")[0]
    constraints = []
    defaults = []
    nullable, says_null = True, False
    while word := words.peek():
        first = words.index
        if word in _CONSTRAINTS or (word == "constraint" and words.peek(2) in _CONSTRAINTS):
            constraints.append((read_constraint(words, inline=True), words.tokens[first].start(), words.end))
        elif words.accept("not", "null"):
            nullable = False
            attributes.append(Value(kinds.NULLABILITY, words.written(first), meaning="not null"))
        elif words.accept("null"):
            # Older servers make a TIMESTAMP column NOT NULL unless it says otherwise.
            if base == "timestamp" and dialect.name == "mysql":
                attributes.append(NULL)
            else:
                says_null = True
        elif words.accept("default"):
            words.skip()
            _skip_attribute(words)
            meaning = _default(words, first + 1, type_, base)
            defaults.append(meaning)
            attributes.append(Value(kinds.DEFAULT, words.written(first + 1), meaning=meaning))
        else:
            attributes.append(_attribute(words, type_, base))
    if says_null and not nullable:
        attributes.append(NULL)
    # DEFAULT NULL says nothing, unless it overrides the default of a domain.
    if defaults == ["null"] and nullable and (base in _PLAIN_TYPES or not dialect.has_dollar_quotes):
        attributes = [node for node in attributes if node.kind is not kinds.DEFAULT]
        says_null |= dialect.name == "mysql"
    return Definition(numbered(attributes), constraints, says_null and nullable)


def numbered(nodes: list[Node]) -> list[Node]:
    """Of two values for one attribute the last holds, so the later ones are told apart."""
    if len({(node.kind, node.name) for node in nodes}) == len(nodes):
        return nodes
    seen: Counter[tuple[Kind, str | None]] = Counter()
    for index, node in enumerate(nodes):
        seen[node.kind, node.name] += 1
        if (count := seen[node.kind, node.name]) > 1 and (node.name or node.kind is not kinds.ATTRIBUTE):
            nodes[index] = node.changed(name=f"{node.name or node.kind.name} {count}")
    return nodes


def _skip_attribute(words: Words) -> None:
    while word := words.peek():
        starts = word in ATTRIBUTES or (word == "character" and words.peek(1) == "set")
        if starts and not (words.index and (words.peek(-1), word) in _JOINED):
            return
        words.skip()


def _type_name(dialect: Dialect, words: Sequence[str]) -> str:
    arguments = ""
    if "(" in words:
        opening, closing = words.index("("), len(words) - words[::-1].index(")")
        arguments = f"({' '.join(words[opening + 1 : closing - 1])})"
        words = [*words[:opening], *words[closing:]]
    count = next((index for index, word in enumerate(words) if index and word in _SUFFIXES), len(words))
    name = " ".join(words[:count])
    if not (name == "float" and arguments):
        name = dialect.types.get(name, name)
    name = " ".join([name + arguments, *words[count:]])
    return MYSQL_WIDTHS.get(name, name) if dialect.name == "mysql" else name


def _default(words: Words, first: int, type_: str, base: str) -> str:
    """The value in one spelling, where the column's type makes several the same."""
    dialect, value = words.dialect, words.expression(first)
    # MySQL and SQLite take an expression only in brackets, and MySQL a text's default too.
    if words.words[first] == "(" and dialect.name != "postgresql" and (len(value) > 2 or dialect.name == "mysql"):
        return " ".join(["(", *value, ")"])
    if value[1:2] == ["::"] and _type_name(dialect, value[2:]) in (type_, type_.partition("(")[0]):
        # Without a length, these two cut the value down to one character.
        value = value if value[2:] in (["char"], ["character"], ['"bit"'], ["bit"]) else value[:1]
    if value in _NOW and dialect.name != "sqlite":
        return "current_timestamp"
    if base in _NUMBERS and "[" not in type_ and len(value) == 1 + (value[:1] in (["-"], ["+"])):
        digits = "".join(value).removeprefix("'").removesuffix("'")
        if dialect.name == "mysql":
            digits = {"true": "1", "false": "0"}.get("".join(value), digits)
        # With no scale of its own, a numeric keeps that of its value.
        return (type_ != "numeric" and canonical_number(digits)) or " ".join(value)
    return " ".join(value)


def _attribute(words: Words, type_: str, base: str) -> Node:
    first, word = words.index, words.peek()
    name = None
    if words.accept("character", "set") or words.accept("charset"):
        name = "character set"
    elif words.accept("on", "update"):
        name = "on update"
    elif words.accept("generated", "always", "as") or words.accept("as"):
        name = "generated"
    elif word in ("collate", "comment"):
        name = words.take()[0].lower()
    value = words.index
    words.skip()
    if name == "generated" and words.words[value] == "(":
        expression, rest = words.expression(value), words.index
        _skip_attribute(words)
        meaning = " ".join(["(", *expression, ")", *words.spelled(rest)])
        return Value(kinds.ATTRIBUTE, words.written(value), name=name, meaning=meaning)
    if word not in ("auto_increment", "autoincrement"):
        _skip_attribute(words)
    if name is None:
        return words.value(kinds.ATTRIBUTE, first)
    if name == "on update":
        return Value(kinds.ATTRIBUTE, words.written(value), name=name, meaning=_default(words, value, type_, base))
    return words.value(kinds.DESCRIPTION if name == "comment" else kinds.ATTRIBUTE, value, name)
