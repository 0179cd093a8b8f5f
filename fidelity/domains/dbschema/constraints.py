"""Keys, checks and indexes, which read alike in a column, in a table and in ALTER TABLE."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.spelling import NAME, declared, folded, lookup
from fidelity.domains.dbschema.words import NAMES, Words
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import UnreadableError, word_set
from fidelity.tree import Group, Kind, Node, Value, Verbatim

#: The words that start an attribute of a column, and so end what stands before.
ATTRIBUTES = word_set(
    "not null default primary unique check references constraint collate generated as auto_increment autoincrement "
    "comment on charset key first after"
)

# KEY and INDEX are names in some dialects: `key varchar(10)` is a column, and `KEY name (id)` is not.
opens_constraint = compiled(
    r"(?i)(?:constraint|primary|unique|foreign|check)(?![\w$])|exclude\s*+(?:using\b|\()"
    rf"|(?:(?:fulltext|spatial)(?:\s++(?:key|index)\b)?|key|index)(?![\w$])\s*+(?:(?!using\b)(?:{NAME})\s*+)?"
    r"(?:using\s++\w++\s*+)?\(\s*+[^\d\s']"
).match

_KINDS = {
    "primary": kinds.PRIMARY_KEY,
    "unique": kinds.UNIQUE,
    "foreign": kinds.FOREIGN_KEY,
    "references": kinds.FOREIGN_KEY,
    "check": kinds.CHECK,
    "exclude": kinds.EXCLUSION,
} | dict.fromkeys(("key", "index", "fulltext", "spatial"), kinds.INDEX)
_OPTIONS = word_set("on match deferrable initially not using include with where comment nulls")
_AFTER_KEY = ATTRIBUTES | _OPTIONS
_OWN_OPTIONS = (("on", "conflict"), ("not", "deferrable"), ("not", "enforced"))
_DEFAULTS = ("match simple", "not deferrable", "initially immediate", "nulls distinct", "asc")


class Constraint(NamedTuple):
    """All but its place, and if it stands in a column, all but that column."""

    kind: Kind
    parts: Sequence[Node]
    name: str
    columns: Sequence[str]
    target: str
    target_columns: Sequence[str]

    def node(self, start: int, end: int) -> Group:
        title = self.kind.name
        if self.name:
            title += f" {self.name}"
        elif self.columns and self.kind is not kinds.PRIMARY_KEY:
            title += f" ({', '.join(self.columns)})"
        return Group(self.kind, self.parts, start, end, key=title)

    def add_to(self, children: list[Node], keys: list[kinds.Key], start: int, end: int) -> None:
        children.append(node := self.node(start, end))
        if self.kind in (kinds.PRIMARY_KEY, kinds.UNIQUE, kinds.FOREIGN_KEY):
            keys.append(kinds.Key(node, self.columns, self.target, self.target_columns))


def read_constraint(words: Words, *, inline: bool = False) -> Constraint:
    parts: list[Node] = []
    names = []
    if words.accept("constraint") and words.peek() not in _KINDS:
        names.append(words.as_name(words.index, words.name()))
    opening = words.peek()
    # Only MySQL has KEY for PRIMARY KEY.
    if opening not in _KINDS or (inline and opening == "key" and words.dialect.name != "mysql"):
        raise words.fault("a constraint")
    words.index += 1
    kind = kinds.PRIMARY_KEY if inline and opening == "key" else _KINDS[opening]
    if opening in ("primary", "foreign"):
        words.expect("key")
    elif opening in ("unique", "fulltext", "spatial") and words.peek() in (("key",) if inline else ("key", "index")):
        if not words.dialect.may_be_mysql:
            raise UnreadableError(f"only MySQL has {opening.upper()} {words.peek().upper()}")
        words.index += 1
    if opening in ("fulltext", "spatial"):
        parts.append(Value(kinds.ATTRIBUTE, opening))
    columns: Sequence[str] = ()
    if kind is kinds.CHECK:
        parts.append(_condition(words))
    elif not inline:
        if words.peek() not in ("(", "using", "nulls"):
            names.append(words.as_name(words.index, words.name()))
        parts += read_options(words, until="(")
        columns = read_columns(words, kinds.COLUMNS, parts)
    elif kind is not kinds.FOREIGN_KEY and "(" in (words.peek(), words.peek(1)) and words.peek() not in _AFTER_KEY:
        # This is a constraint of the table whose first word is damaged, and no column.
        raise words.fault("the end of the column's key")
    target = ""
    target_columns: Sequence[str] = ()
    if kind is kinds.FOREIGN_KEY:
        if opening == "foreign":
            words.expect("references")
        elif words.dialect.name == "mysql":
            # Before version 9, MySQL reads this form and then makes no key.
            parts.append(Value(kinds.ATTRIBUTE, "REFERENCES in a column"))
        table, target = words.table(kinds.REFERENCES)
        parts.append(table)
        if words.peek() == "(":
            target_columns = read_columns(words, kinds.REFERENCED_COLUMNS, parts)
    parts += read_options(words, inline=inline)
    for role, name in zip((None, "index name"), dict.fromkeys(names), strict=False):
        parts.append(Value(kinds.NAME, name, name=role))
    return Constraint(kind, parts, names[0] if names else "", columns, target, target_columns)


def _condition(words: Words) -> Node:
    first = words.index
    if words.peek() != "(":
        raise words.fault("'('")
    words.skip()
    return Verbatim(kinds.CONDITION, " ".join(words.expression(first)), shown=words.written(first))


def read_columns(words: Words, kind: Kind, parts: list[Node]) -> list[str]:
    """Add a bracket of columns or expressions to the parts, and give the names to find them by."""
    dialect, opening = words.dialect, words.index
    words.expect("(")
    meanings, names = [], []
    while True:
        first = words.index
        words.skip()
        words.skip_to((",", ")"))
        token = words.tokens[first]
        last = words.index
        if words.words[last - 1] == "autoincrement" and last > first + 1:
            parts.append(words.value(kinds.ATTRIBUTE, last := last - 1))
        last -= words.words[last - 1] == "asc"
        is_call = words.words[first + 1 : first + 2] == ["("] and not words.words[first + 2].isdigit()
        if token.lastgroup in NAMES and not is_call:
            names.append(lookup(dialect, name := declared(dialect, token[0])))
            rest = words.spelled(first + 1, last) if last > first + 1 else ()
            meanings.append(" ".join([words.as_name(first, folded(dialect, name)), *rest]))
        else:
            meanings.append(" ".join(words.spelled(first, last)))
        if words.take("')'")[0] == ")":
            parts.append(Value(kind, words.written(opening), meaning=", ".join(meanings)))
            return names


def read_options(words: Words, *, inline: bool = False, until: str = ",") -> list[Node]:
    """What qualifies a constraint or an index, less what only says the default."""
    options: list[Node] = []
    stops = _OPTIONS | ATTRIBUTES if inline else _OPTIONS
    events = set()
    while (word := words.peek()) and word != until:
        first, pair = words.index, (word, words.peek(1))
        is_action = pair in (("on", "delete"), ("on", "update"))
        if is_action and words.peek(2) in ("cascade", "restrict", "set", "no"):
            if pair in events:
                raise UnreadableError(f"{' '.join(pair).upper()} is given twice")
            events.add(pair)
            words.index += 3
            if words.peek(-1) in ("set", "no"):
                words.take("an action")
            if words.peek() == "(":
                words.skip()
            if words.words[first + 2 : words.index] != ["no", "action"]:
                options.append(words.value(kinds.ATTRIBUTE, first + 2, " ".join(pair)))
            continue
        if word == "autoincrement":
            words.index += 1
            options.append(words.value(kinds.ATTRIBUTE, first))
            continue
        if inline and (word in ATTRIBUTES or pair == ("character", "set")) and pair not in _OWN_OPTIONS:
            break
        words.skip()
        if word == "where":
            words.skip_to((until, "deferrable", "initially"))
            shown, meaning = words.written(first), " ".join(words.expression(first + 1))
            options.append(Verbatim(kinds.CONDITION, meaning, name=word, shown=shown))
            continue
        if word in ("not", "nulls", "on") and words.peek():
            words.skip()
        while words.peek() and words.peek() not in stops and words.peek() != until:
            words.skip()
        option = words.value(kinds.DESCRIPTION if word == "comment" else kinds.ATTRIBUTE, first)
        is_usual_method = option.meaning == "using btree" and words.dialect.has_dollar_quotes
        if option.meaning not in _DEFAULTS and not is_usual_method:
            options.append(option)
    return options
