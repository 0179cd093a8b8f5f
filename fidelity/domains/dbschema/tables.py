"""CREATE TABLE, ALTER TABLE and CREATE INDEX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.columns import NULL, Definition, numbered, read_definition
from fidelity.domains.dbschema.constraints import (
    NAME,
    Constraint,
    opens_constraint,
    read_columns,
    read_constraint,
    read_options,
)
from fidelity.domains.dbschema.dialects import Dialect
from fidelity.domains.dbschema.effects import mentions
from fidelity.domains.dbschema.keywords import word_set
from fidelity.domains.dbschema.kinds import Effects, Key, Statement
from fidelity.domains.dbschema.words import Words, declared, folded, items, lookup
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import SYNTAX, Group, Inherited, Node, Source, Value

TABLE_HEAD = re.compile(
    r"(?i)\s*+create\s++((?:(?:or|replace|global|local|temp|temporary|unlogged|foreign)\s++)*+)table\b\s*+"
    rf"(if\s++not\s++exists\b)?\s*+(?:((?:(?:{NAME})\s*+\.\s*+)++))?({NAME})\s*+(?=\()"
)
_NAME = re.compile(NAME)
# Backticks alone do not show that a file is for MySQL.
_ONLY_MYSQL = re.compile(r"(?i)\b(?:auto_increment\b|engine\s*+=)")
_TWO_WORDS = re.compile(rf"\s*+(?:{NAME})\s++\S")
_NEXT_ITEM = re.compile(
    r"(?i)\n[ \t]*+(?!(?:default|collate|as|constraint|references|key|index|unique)\b)(?:\w++|\"\w++\"|`\w++`)[ \t]++"
    r"(?:(?:tiny|small|medium|big)?int(?:eger)?|n?(?:var)?char|character varying|(?:medium|long)?text|bool(?:ean)?"
    r"|numeric|decimal|real|float|double|date(?:time)?|timestamp(?:tz)?|uuid|jsonb?|bytea|blob|enum)\b"
)
_TABLE_OPTIONS = word_set("engine charset collate comment auto_increment row_format tablespace")


class Tables:
    """Reads the tables of one file. Their columns mostly repeat a few definitions, each of which is read once."""

    def __init__(self, source: Source, dialect: Dialect, code: str) -> None:
        self._source = source
        self._dialect = dialect
        self._code = code
        self._definitions: dict[str, Definition] = {}
        self._constraints: dict[str, Constraint] = {}
        self._names: dict[str, tuple[Value, str, bool]] = {}
        self._options: dict[str, list[Node]] = {}
        #: The columns of the current table that are declared NULL.
        self._nullable: set[str] = set()

    def create(self, head: re.Match[str], start: int, end: int) -> Statement:
        dialect, code = self._dialect, self._code
        name = declared(dialect, head[4])
        table = lookup(dialect, name)
        if head[3]:
            name = ".".join([*(declared(dialect, part) for part in _NAME.findall(head[3])), name])
        children: list[Node] = [Value(kinds.NAME, name, *head.span(4), name="table name")]
        for group in (1, 2):
            if head[group]:
                meaning = " ".join(head[group].lower().split()).replace("temporary", "temp")
                children.append(Value(kinds.OPTION, head[group].strip(), *head.span(group), meaning=meaning))
        if head[4].lower() in dialect.reserved and not head[3]:
            self._source.problem("reserved-word", f"{name} is a reserved word, and needs quotes", children[0])
        if head[4][0] == '"' and dialect.name == "mysql" and _ONLY_MYSQL.search(code, head.end(), end):
            self._source.problem("ansi-quotes", "MySQL reads this as a string, unless ANSI_QUOTES is set", children[0])
        keys: list[Key] = []
        columns: dict[str, int] = {}
        parents: list[str] = []
        self._nullable.clear()
        extents, closing = items(dialect, code, head.end(), end)
        for first, last in self._parted(extents):
            written = code[first:last]
            if not (text := written.strip()):
                if len(extents) > 1:
                    self._source.problem(SYNTAX, "a comma has no column after it", at=(first - 1, first))
                continue
            first += written.index(text[0])
            if text[:5].lower() == "like ":
                words = Words(dialect, code, first, last)
                parents += mentions(words)
                children += words.clauses(kinds.CLAUSE)
            elif column := self._element(text, first, children, keys):
                columns[column] = len(children) - 1
        if code[closing:end].strip():
            children += self._table_options(closing, end, parents)
        if dialect.name == "sqlite":
            _keep_rowid_apart(children, keys, columns)
        elif self._nullable:
            # MySQL refuses NULL in a primary key.
            primary = {name for key in keys if key.node.kind is kinds.PRIMARY_KEY for name in key.columns}
            for index in (columns[name] for name in primary & self._nullable):
                children[index] = children[index].changed(children=[*children[index].children, NULL])
        # The types and functions that it uses are looked up only if the order of statements is in doubt.
        effects = Effects(table, name, True, (), None if parents else columns, keys, writes=(table,), parents=parents)
        return Statement(kinds.TABLE, children, start, end, name, effects)

    def _parted(self, extents: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """The items of a table, with those that have lost the comma between them apart again."""
        code = self._code
        for first, last in extents:
            if code.count("\n", first, last) > 1 and (head := _TWO_WORDS.match(code, first, last)):
                line = _NEXT_ITEM.search(code, head.end(), last)
                before = code[first : line.start()] if line else ""
                if line and before.count("(") == before.count(")") and not before.count("'") % 2:
                    end = first + len(before.rstrip())
                    self._source.problem(SYNTAX, "a comma is missing", at=(end - 1, end))
                    yield first, end
                    first = line.start()
            yield first, last

    def _element(self, text: str, start: int, children: list[Node], keys: list[Key]) -> str | None:
        """Add a constraint; or a column, after its own constraints, and give the name to find it by."""
        dialect, end = self._dialect, start + len(text)
        try:
            if opens_constraint(text):
                if (constraint := self._constraints.get(text)) is None:
                    words = Words(dialect, text, 0, len(text))
                    constraint = self._constraints[text] = read_constraint(words)
                constraint.add_to(children, keys, start, end)
                return None
            if not (match := _NAME.match(text)):
                raise UnreadableError(f"expected a column or a constraint, found {text[:40]!r}")
            written, rest = match[0], text[match.end() :].lstrip()
            if (definition := self._definitions.get(rest)) is None:
                definition = self._definitions[rest] = read_definition(dialect, rest)
        except UnreadableError as error:
            children.append(self._source.raw(start, end, str(error)))
            return None
        if (known := self._names.get(written)) is None:
            spelled = declared(dialect, written)
            known = Value(kinds.NAME, spelled), lookup(dialect, spelled), written.lower() in dialect.reserved
            self._names[written] = known
        name, key, is_reserved = known
        for constraint, first, last in definition.constraints:
            if constraint.kind is not kinds.CHECK:
                own = Value(kinds.COLUMNS, name.shown, meaning=folded(dialect, name.shown))
                parts = [Inherited(own, (start, start + len(written))), *constraint.parts]
                constraint = constraint._replace(parts=parts, columns=(key,))
            constraint.add_to(children, keys, end - len(rest) + first, end - len(rest) + last)
        children.append(Group(kinds.COLUMN, (name, *definition.attributes), start, end, key=name.shown))
        if definition.says_null:
            self._nullable.add(key)
        if is_reserved:
            self._source.problem("reserved-word", f"{written} is a reserved word, and needs quotes", children[-1])
        return key

    def _table_options(self, start: int, end: int, parents: list[str]) -> list[Node]:
        text = self._code[start:end]
        if (known := self._options.get(text)) is not None:
            return [option.moved(start) for option in known]
        words = Words(self._dialect, text, 0, len(text))
        options: list[Node] = []
        while words.peek():
            first = words.index = words.index + (words.peek() == "," and bool(options and words.peek(1)))
            words.index += words.peek() == "default"
            word, name = words.peek(), None
            if words.accept("character", "set"):
                name = "charset"
            elif word in _TABLE_OPTIONS or words.peek(1) == "=":
                name = words.words[words.index]
                words.index += 1
            elif not (words.accept("without", "rowid") or words.accept("strict")):
                words.index = first
                break
            elif words.peek() not in ("", ","):
                raise words.fault("','")
            value = first
            if name:
                words.accept("=")
                value = words.index
                words.skip()
            kind = kinds.OPTION if name else kinds.ATTRIBUTE
            meaning = " ".join(words.spelled(value))
            options.append(Value(kind, words.written(value), words.tokens[first].start(), words.end, name, meaning))
        numbered(options)
        if not words.peek():
            self._options[text] = options
        elif {"inherits", "select"}.intersection(words.words):
            parents += mentions(words)
        return [node.moved(start) for node in (*options, *words.clauses(kinds.CLAUSE))]

    def alter(self, words: Words, start: int, end: int) -> Statement:
        children: list[Node] = []
        for flag in (("if", "exists"), ("only",)):
            if words.accept(*flag):
                children.append(words.value(kinds.OPTION, words.index - len(flag)))
        name, table = words.table(kinds.ON_TABLE)
        children.append(name.changed(name="table name"))
        keys: list[Key] = []
        actions: list[Node] = []
        writes: set[str] = set()
        removes = []
        while True:
            first = words.index
            words.skip()
            words.skip_to((",",))
            last, words.index = words.index, first
            if words.accept("rename", "to") or words.accept("rename", "as"):
                removes.append(table)
                writes.add(words.qualified()[1])
                words.index = first
            verb = words.peek()
            if verb in ("drop", "rename", "change") or (verb == "alter" and "type" in words.words[first:last]):
                writes.add(kinds.DEPENDENCIES)
            self._action(words, last, actions, keys)
            if verb != "add" or actions[-1].kind.family != "constraint":
                writes.add(f"owner {table}" if verb == "owner" else table)
            words.index = last
            if not words.accept(","):
                break
        only_adds = not writes
        writes.update(
            f"{part.shown} on {table}" for node in actions for part in node.children if part.kind is kinds.NAME
        )
        effects = Effects(
            table,
            name.meaning,
            removes=removes,
            keys=keys,
            reads=(
                table,
                f"rows {table}",
                *(() if only_adds else (kinds.DEPENDENCIES, *mentions(words, columns=False))),
            ),
            writes=writes,
            constraints=actions if only_adds else (),
            parents=mentions(words, columns=False) if "inherit" in words.words else (),
        )
        hint = str(actions[0].key or actions[0].meaning[:40])
        return Statement(kinds.ALTERATION, children + actions, start, end, f"alter table {name.meaning}", effects, hint)

    def _action(self, words: Words, last: int, actions: list[Node], keys: list[Key]) -> None:
        """A column or a constraint is read as in a table, and any other action as its words."""
        first, verb = words.index, words.peek()
        words.index += 1
        words.accept("column")
        flags = words.index
        if not words.accept("if", "not", "exists"):
            words.accept("if", "exists")
        # CHANGE gives the old name first.
        words.index += verb == "change"
        if verb in ("add", "modify", "change") and words.index < last and words.peek() not in ("(", "partition"):
            text, start = words.written(words.index, last), words.tokens[words.index].start()
            if not opens_constraint(text):
                meaning = " ".join([verb, *words.spelled(flags)])
                actions.append(
                    Value(kinds.CLAUSE, words.written(first), words.tokens[first].start(), words.end, meaning=meaning)
                )
                self._element(text, start, actions, keys)
                return
            if verb == "add" and words.index == first + 1 and "(" in words.words[first:last]:
                self._element(text, start, actions, keys)
                return
        words.index = first
        actions += words.clauses(kinds.PLAIN_CLAUSE if verb == "owner" else kinds.CLAUSE, last)


def _keep_rowid_apart(children: list[Node], keys: list[Key], columns: dict[str, int]) -> None:
    """SQLite numbers a primary key by itself only if its type is spelled INTEGER."""
    for key in keys:
        if key.node.kind is kinds.PRIMARY_KEY and len(key.columns) == 1 and key.columns[0] in columns:
            column = children[index := columns[key.columns[0]]]
            parts = [
                part.changed(meaning=part.shown.lower())
                if part.kind is kinds.TYPE and part.meaning == "integer"
                else part
                for part in column.children
            ]
            if not any(child.meaning == "without rowid" for child in children):
                children[index] = column.changed(children=parts)
            return


def read_index(words: Words, start: int, end: int) -> Statement:
    """The cursor stands after INDEX."""
    sort = words.words[1]
    parts: list[Node] = [Value(kinds.ATTRIBUTE, sort)] if sort in ("fulltext", "spatial") else []
    flags: list[Node] = []
    for flag in (("concurrently",), ("if", "not", "exists")):
        if words.accept(*flag):
            flags.append(words.value(kinds.OPTION, words.index - len(flag)))
    name = key = ""
    if words.peek() != "on":
        first = words.index
        name, key = words.qualified()
        parts.append(Value(kinds.NAME, words.as_name(first, name)))
    parts += read_options(words, until="on")
    words.expect("on")
    if words.accept("only"):
        flags.append(words.value(kinds.OPTION, words.index - 1))
    on, table = words.table(kinds.ON_TABLE)
    parts += read_options(words, until="(")
    columns = read_columns(words, kinds.COLUMNS, parts)
    parts += read_options(words, until="")
    unique = sort == "unique"
    twin = Constraint(kinds.UNIQUE if unique else kinds.INDEX, parts, name, columns, "", ()).node(start, end)
    effects = Effects(
        table,
        on.meaning,
        keys=[Key(twin, columns)] if unique else (),
        reads=(table, f"rows {table}", *mentions(words, columns=False)),
        writes=(key,) if key else (),
        # Only in MySQL is an index the same as a key of the table.
        constraints=[twin] if words.dialect.name == "mysql" and not flags else (),
    )
    kind = kinds.CREATE_UNIQUE_INDEX if unique else kinds.CREATE_INDEX
    return Statement(kind, [on, *flags, *parts], start, end, f"index {name or 'on ' + on.meaning}", effects)
