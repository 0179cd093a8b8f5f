"""CREATE TABLE."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.columns import NULL, numbered
from fidelity.domains.dbschema.dialects import Dialect
from fidelity.domains.dbschema.effects import mentions
from fidelity.domains.dbschema.elements import Elements
from fidelity.domains.dbschema.kinds import Effects, Key, Statement
from fidelity.domains.dbschema.spelling import NAME, declared, lookup
from fidelity.domains.dbschema.words import Words, items
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.tokens import word_set
from fidelity.tree import SYNTAX, Node, Source, Value

TABLE_HEAD = compiled(
    r"(?i)\s*+create\s++((?:(?:or|replace|global|local|temp|temporary|unlogged|foreign)\s++)*+)table\b\s*+"
    rf"(if\s++not\s++exists\b)?\s*+(?:((?:(?:{NAME})\s*+\.\s*+)++))?({NAME})\s*+(?=\()"
)
_NAME = compiled(NAME)
# Backticks alone do not show that a file is for MySQL.
_ONLY_MYSQL = compiled(r"(?i)\b(?:auto_increment\b|engine\s*+=)")
_TWO_WORDS = compiled(rf"\s*+(?:{NAME})\s++\S")
_NEXT_ITEM = compiled(
    r"(?i)\n[ \t]*+(?!(?:default|collate|as|constraint|references|key|index|unique)\b)(?:\w++|\"\w++\"|`\w++`)[ \t]++"
    r"(?:(?:tiny|small|medium|big)?int(?:eger)?|n?(?:var)?char|character varying|(?:medium|long)?text|bool(?:ean)?"
    r"|numeric|decimal|real|float|double|date(?:time)?|timestamp(?:tz)?|uuid|jsonb?|bytea|blob|enum)\b"
)
_TABLE_OPTIONS = word_set("engine charset collate comment auto_increment row_format tablespace")


class Tables:
    def __init__(self, source: Source, dialect: Dialect, code: str, elements: Elements) -> None:
        self._source = source
        self._dialect = dialect
        self._code = code
        self._elements = elements
        self._options: dict[str, list[Node]] = {}

    def create(self, head: Match, start: int, end: int) -> Statement:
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
            self._elements.note_reserved(name, children[0])
        if head[4][0] == '"' and dialect.name == "mysql" and _ONLY_MYSQL.search(code, head.end(), end):
            self._source.problem("bad-quotes", "MySQL reads this as a string, unless ANSI_QUOTES is set", children[0])
        keys: list[Key] = []
        columns: dict[str, int] = {}
        parents: list[str] = []
        self._elements.nullable.clear()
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
            elif column := self._elements.add(text, first, children, keys):
                columns[column] = len(children) - 1
        if code[closing:end].strip():
            children += self._table_options(closing, end, parents)
        if dialect.name == "sqlite":
            _keep_rowid_apart(children, keys, columns)
        elif self._elements.nullable:
            # MySQL refuses NULL in a primary key.
            primary = {name for key in keys if key.node.kind is kinds.PRIMARY_KEY for name in key.columns}
            for index in (columns[name] for name in primary & self._elements.nullable):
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
