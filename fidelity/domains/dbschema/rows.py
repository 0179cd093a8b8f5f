"""The rows of INSERT and COPY."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from fidelity.domains.dbschema import kinds
from fidelity.domains.dbschema.dialects import Dialect
from fidelity.domains.dbschema.effects import QUERYING, describe, mentions
from fidelity.domains.dbschema.kinds import Statement
from fidelity.domains.dbschema.spelling import declared, folded
from fidelity.domains.dbschema.words import NAMES, Words, items
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Group, Node, Source, Value

INSERT_HEAD = compiled(
    r"(?i)\s*+(?:insert|replace)\b(?:(?!(?:values?|select|set)\b)(?:\w++|\"[^\"]*+\"|`[^`]*+`|\([^()]*+\)|[\s.\[\]$]))*+"
    r"(?=values?\s*+\()"
)
_NEXT_ROW = compiled(r"\s*+,\s*+(?=\()")
# A row of literals, whose strings end at the same place in every dialect.
_PLAIN_ROW = compiled(r"\((?:[\w\s,.+-]++|'(?:[^'\\]++|\\[^'])*+')*+\)")
_is_spelled = compiled(r"\d++(?:\.\d++)?|'[^'\\]*+'").fullmatch
_LINE = compiled(r"\n(.*+)")


class Rows:
    def __init__(self, source: Source, dialect: Dialect, code: str) -> None:
        self._source = source
        self._dialect = dialect
        self._code = code

    def insert(self, head: Match, start: int, end: int) -> Statement:
        dialect, code = self._dialect, self._code
        words = Words(dialect, code, start, head.end())
        children, columns, title, effects = _heading(words, "insert into")
        reads = {effects.table, kinds.ANY_ROWS}
        read = partial(self._row, columns)
        position = code.index("(", head.end())
        while True:
            if plain := _PLAIN_ROW.match(code, position, end):
                last = plain.end()
            else:
                last = items(dialect, code, position, end)[1]
                reads |= mentions(Words(dialect, code, position, last))
            children.append(self._source.record(position, last, read, columns))
            if not (comma := _NEXT_ROW.match(code, last, end)):
                break
            position = comma.end()
        if last < end:
            words = Words(dialect, code, last, end)
            reads |= mentions(words)
            children += words.clauses(kinds.CLAUSE)
        writes = [*effects.writes, kinds.ANY_ROWS] if reads & QUERYING else effects.writes
        return Statement(kinds.DATA, children, start, end, title, effects._replace(reads=reads, writes=writes))

    def _row(self, columns: Sequence[str], start: int, end: int) -> Node:
        dialect, code = self._dialect, self._code
        cells = []
        for index, (first, last) in enumerate(items(dialect, code, start, end)[0]):
            written = code[first:last]
            meaning = text = written.strip()
            if text == "NULL":
                meaning = "null"
            elif not _is_spelled(text):
                words = Words(dialect, code, first, last)
                meaning = " ".join(words.spelled(0, len(words.words)))
            first += written.find(text[:1])
            cells.append(_cell(text, first, index, columns, meaning))
        return Group(kinds.ROW, cells, start, end, key=(cells[0].meaning,))

    def copy(self, start: int, rows: int, end: int) -> Statement:
        words = Words(self._dialect, self._code, start, rows)
        last = words.words.index(";") if ";" in words.words else len(words.words)
        words = Words(self._dialect, self._code, start, words.tokens[last - 1].end())
        children, columns, title, effects = _heading(words, "copy")
        read = partial(self._line, columns)
        lines = _LINE.finditer(self._source.text, rows, end)
        children += [self._source.record(*line.span(1), read, ("copy", columns)) for line in lines]
        if beside := self._source.text[rows:end].partition("\n")[0]:
            children.append(self._source.raw(rows, rows + len(beside), "the rows must start on the next line"))
        return Statement(
            kinds.DATA, children, start, end, title, effects._replace(reads=[effects.table, kinds.ANY_ROWS])
        )

    def _line(self, columns: Sequence[str], start: int, end: int) -> Node:
        cells, position = [], start
        for index, text in enumerate(self._source.text[start:end].split("\t")):
            cells.append(_cell(text, position, index, columns, text))
            position += len(text) + 1
        return Group(kinds.ROW, cells, start, end, key=(cells[0].meaning,))


def _cell(text: str, start: int, index: int, columns: Sequence[str], meaning: str) -> Value:
    title = columns[index] if index < len(columns) else f"value {index + 1}"
    return Value(kinds.CELL, text, start, start + len(text), str(index), meaning, title)


def _heading(words: Words, verb: str) -> tuple[list[Node], tuple[str, ...], str, kinds.Effects]:
    """What stands before the rows, as nodes; the names of the columns; the title; and the effects."""
    dialect = words.dialect
    effects = describe(words)[1]
    after = words.index
    first = after - 1
    while first > 2 and words.words[first - 1] == ".":
        first -= 2
    words.index = first
    table = words.table(kinds.ON_TABLE)[0].changed(name="table name")
    nodes: list[Node] = [table.changed(start=words.tokens[first].start(), end=words.end)]
    manner = " ".join(word for word in words.words[:first] if word != "into" or dialect.name != "mysql")
    nodes.append(Value(kinds.ATTRIBUTE, words.written(0, first), words.tokens[0].start(), words.end, "verb", manner))
    columns: list[str] = []
    if words.accept("("):
        while not columns or words.accept(","):
            token = words.take("a column", NAMES)
            columns.append(name := declared(dialect, token[0]))
            meaning = words.as_name(words.index - 1, folded(dialect, name))
            nodes.append(Value(kinds.COLUMNS, token[0], *token.span(), meaning=meaning, title=f"column {name}"))
        words.expect(")")
    return [*nodes, *words.clauses(kinds.CLAUSE)], tuple(columns), f"{verb} {table.meaning}", effects
