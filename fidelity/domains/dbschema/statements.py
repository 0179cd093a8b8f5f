"""Read a script, statement by statement."""

from __future__ import annotations

import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.alterations import read_alteration, read_index
from fidelity.domains.dbschema.checks import check_document
from fidelity.domains.dbschema.dialects import Dialect
from fidelity.domains.dbschema.effects import describe
from fidelity.domains.dbschema.elements import Elements
from fidelity.domains.dbschema.kinds import Effects, Statement
from fidelity.domains.dbschema.rows import INSERT_HEAD, Rows
from fidelity.domains.dbschema.script import Piece, Script
from fidelity.domains.dbschema.tables import TABLE_HEAD, Tables
from fidelity.domains.dbschema.words import Words, dollar_quoted
from fidelity.syntax.comments import COMMENT
from fidelity.syntax.patterns import compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.tokens import UnreadableError, read_or_keep, word_set
from fidelity.tree import Extent, Group, Node, Source, Text, Value, Verbatim

_PLAIN_VERBS = word_set("set pragma comment grant revoke lock unlock begin start commit end analyze vacuum")
_VERBS = _PLAIN_VERBS | word_set(
    "create alter drop insert replace update delete merge truncate select with values table copy rename use call do "
    "rollback abort savepoint release prepare execute deallocate declare fetch move close explain describe desc show "
    "reset refresh reindex cluster attach detach load import flush optimize repair check checksum install uninstall "
    "listen unlisten notify discard reassign security checkpoint source change stop purge kill handler xa ("
)
_FIRST_WORD = compiled(r"\s*+([\w$]{1,40}|\S)")
_SEQUENCE_OPTIONS = word_set("as increment minvalue maxvalue start cache cycle no owned")
_INDEXES = word_set("unique fulltext spatial")
_SESSION_KEY = compiled(r"(\\(?:un)?restrict) \w++")


def read_script(dialect: Dialect, source: Source) -> Group:
    script = Script(source.text, dialect)
    reader = _Reader(source, dialect, script.code)
    records = [reader.record(piece) for piece in script.pieces]
    if len(source.siblings) > 1 and not posixpath.basename(source.name or "").lstrip("Vv")[:1].isdigit():
        records = [node.changed(part=source.index + 1) if isinstance(node, Statement) else node for node in records]
    check_document(source, dialect, records)
    if script.open_delimiter and not any(
        piece.fault and piece.fault[0] == "wrong-delimiter" for piece in script.pieces
    ):
        source.problem("wrong-delimiter", "the delimiter is never set back to ;", at=script.open_delimiter)
    if not script.comments:
        return Group(kinds.SCHEMA, records)
    subjects = list(_subjects(records, script.comments))
    return Group(kinds.SCHEMA, records + place_comments(source, script.comments, subjects))


def _subjects(records: Sequence[Node], comments: Sequence[Extent]) -> Iterator[Node]:
    """A comment in a table speaks of a column, wherever that column's constraints are declared."""
    for record in records:
        if record.kind is kinds.TABLE and bisect_left(comments, (record.start,)) < bisect_left(comments, (record.end,)):
            record = record.changed(children=[child for child in record.children if child.kind is kinds.COLUMN])
        yield record


class _Reader:
    def __init__(self, source: Source, dialect: Dialect, code: str) -> None:
        self._source = source
        self._dialect = dialect
        self._code = code
        self._elements = Elements(source, dialect)
        self._tables = Tables(source, dialect, code, self._elements)
        self._rows = Rows(source, dialect, code)

    def record(self, piece: Piece) -> Node:
        source = self._source
        if piece.form == "broken" and piece.fault:
            return source.raw(piece.start, piece.end, piece.fault[1])
        read = partial(read_or_keep, source, read=partial(self._read, piece))
        node = source.record(piece.start, piece.end, read, piece.form)
        if piece.fault and isinstance(node, Statement):
            source.problem(*piece.fault, node, at=(piece.end - 1, piece.end))
        return node

    def _read(self, piece: Piece, start: int, end: int) -> Node:
        text = self._source.text
        if piece.form == "command":
            return _command(text[start:end].rstrip(), start)
        statement = self._rows.copy(start, piece.rows, end) if piece.form == "copy" else self._statement(start, end)
        if not piece.versions:
            return statement
        versions = [Value(kinds.VERSION, text[first:last], first, last) for first, last in piece.versions]
        effects = statement.effects._replace(constraints=())
        return statement.changed(children=[*statement.children, *versions], effects=effects)

    def _statement(self, start: int, end: int) -> Statement:
        if head := TABLE_HEAD.match(self._code, start, end):
            return self._tables.create(head, start, end)
        if head := INSERT_HEAD.match(self._code, start, end):
            return self._rows.insert(head, start, end)
        verb = _FIRST_WORD.match(self._code, start, end)
        if not verb or verb[1].lower() not in _VERBS:
            raise UnreadableError(f"expected a statement, found {repr(verb[1]) if verb else 'the end'}")
        words = Words(self._dialect, self._code, start, end)
        if words.accept("alter", "table"):
            return read_alteration(words, self._elements, start, end)
        sort = words.peek(1)
        if words.accept("create", "index") or (sort in _INDEXES and words.accept("create", sort, "index")):
            return read_index(words, start, end)
        title, effects = describe(words)
        return Statement(kinds.STATEMENT, list(_parts(words, title)), start, end, title, effects)


def _command(line: str, start: int) -> Statement:
    """A line for psql, the sqlite3 shell or a migration tool."""
    end = start + len(line)
    # pg_dump draws this key anew for each dump.
    meaning = match[1] if (match := _SESSION_KEY.fullmatch(line)) else line
    title = line.split()[0]
    if line[0] in "-#":
        meaning = title = " ".join(line.lstrip("-# ").split())
    words = Verbatim(kinds.PLAIN_CLAUSE, meaning, start, end, shown=line)
    return Statement(kinds.STATEMENT, [words], start, end, title, Effects(barrier=True))


def _parts(words: Words, title: str) -> Iterator[Node]:
    """The cursor stands after the name of the statement's object, if it has one."""
    after_name, words.index = words.index, 0
    verb, sort = words.peek(), title.partition(" ")[0]
    if sort == "sequence":
        yield from words.clauses(kinds.CLAUSE, after_name)
        yield from _sequence_options(words)
    elif sort == "type" and words.words[after_name : after_name + 3] == ["as", "enum", "("]:
        yield from words.clauses(kinds.CLAUSE, after_name + 2)
        yield from _labels(words)
    elif sort in ("function", "procedure", "do") and "dollar" in words.sorts:
        yield from _routine(words)
    is_plain = verb in _PLAIN_VERBS or words.words[-3:-1] == ["owner", "to"]
    yield from words.clauses(kinds.PLAIN_CLAUSE if is_plain else kinds.CLAUSE)


def _sequence_options(words: Words) -> Iterator[Node]:
    while words.peek():
        first = words.index
        words.accept("no")
        words.skip()
        words.skip_to(_SEQUENCE_OPTIONS)
        option, *rest = words.spelled(first)
        meaning = " ".join([option, *(rest[1:] if rest[:1] in (["by"], ["with"]) else rest)])
        name = rest[0] if option == "no" else option
        yield Value(kinds.ATTRIBUTE, words.written(first), words.tokens[first].start(), words.end, name, meaning)


def _labels(words: Words) -> Iterator[Node]:
    words.expect("(")
    while not words.accept(")"):
        if words.peek(-1) != "(":
            words.expect(",")
        token = words.take("a value", ("string", "dollar"))
        yield Value(kinds.LABEL, token[0], *token.span(), meaning=words.spelled(words.index - 1)[0])


def _routine(words: Words) -> Iterator[Node]:
    """A body in dollar quotes is code if it is SQL, and otherwise text. LANGUAGE may stand before or after it."""
    index = max(index for index, sort in enumerate(words.sorts) if sort == "dollar")
    if "as" not in words.words[:index] and words.words[0] != "do":
        return
    start, end = dollar_quoted(words.tokens[index])
    skipped = [(index - (words.words[index - 1] == "as"), index + 1)]
    language = "plpgsql"
    if "language" in words.words[:-1]:
        at = len(words.words) - 2 - words.words[-2::-1].index("language")
        if not skipped[0][0] <= at + 1 <= index:
            language = words.words[at + 1].strip("'\"")
            skipped.append((at, at + 2))
            extent = words.tokens[at].start(), words.tokens[at + 1].end()
            yield Value(kinds.ATTRIBUTE, words.written(at + 1, at + 2), *extent, "language", language)
    for first, last in sorted(skipped):
        yield from words.clauses(kinds.CLAUSE, first)
        words.index = last
    yield from words.clauses(kinds.CLAUSE)
    if language.lower() not in ("sql", "plpgsql"):
        yield Verbatim(kinds.BODY, words.code[start:end], start, end)
        return
    body = Words(words.dialect, words.code, start, end)
    if body.tokens and body.tokens[-1].end() == end and body.words[-1].count("'") % 2:
        raise UnreadableError("a quote in the body is never closed")
    yield from body.clauses(kinds.CLAUSE, strict=False)
    yield from (Text(COMMENT, remark[0], *remark.span()) for remark in body.remarks)
