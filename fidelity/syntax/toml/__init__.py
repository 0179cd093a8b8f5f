"""TOML. A table is an object however it is written: under a header, inline, or by dotted keys.

https://toml.io/en/v1.0.0. What TOML 1.1 adds is read too, but is a problem, since most readers refuse it.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from fidelity.syntax.data import (
    ARRAY,
    HOPELESS,
    ONE_LINE_ARRAY,
    REPEATED_KEY,
    as_documents,
    is_hopeless,
    make_comment,
    make_object,
)
from fidelity.syntax.toml.scalars import BASIC_STRING, SCALAR, make_scalar, string_of
from fidelity.tree import NOWHERE, SYNTAX, Group, Node, Source

_SIMPLE_KEY = rf"[A-Za-z0-9_-]++|{BASIC_STRING}|'[^'\n]*+'"
_KEY = rf"(?:{_SIMPLE_KEY})(?:[ \t]*+\.[ \t]*+(?:{_SIMPLE_KEY}))*+"

_KEY_PART = re.compile(_SIMPLE_KEY)
_ASSIGNMENT = re.compile(rf"({_KEY})[ \t]*+=[ \t]*+")
_HEADER = re.compile(rf"(\[\[?+)[ \t]*+({_KEY})[ \t]*+(\]{{0,2}}+)(?=[ \t]*+(?:[#\n]|\Z))")
_BAD_HEADER = re.compile(r"(\[\[?+)([^\[\]\n=,]++)(\]{1,2}+)(?=[ \t]*+(?:[#\n]|\Z))")
_NEXT_STATEMENT = re.compile(rf"\n(?=[ \t]*+(?:{_KEY}[ \t]*+=|\[\[?+[ \t]*+[A-Za-z_\"'][^\n,]*+$|#))", re.MULTILINE)
_GAP = re.compile(r"[ \t\n]*+(#(.*))?")
_LINE_END = re.compile(r"[ \t]*+(?=[#\n]|\Z)")
_BAD_ITEM = re.compile(r"[^\n][^,\]}\n]*+")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_CACHED = 4096

_MadeBy = Literal["header", "subtable", "dotted key", "array"]


@dataclass(slots=True)
class _Table:
    """A table, or an array of tables, that later statements may add to."""

    name: str | None
    made_by: _MadeBy
    start: int
    end: int
    depth: int
    #: The number of the last statement that added to it.
    statement: int
    #: Other tables stand between its parts, so no one stretch of the text is its own.
    scattered: bool = False
    children: list[Node | _Table] = field(default_factory=list)
    tables: dict[str, _Table] = field(default_factory=dict)


def read_toml(source: Source, start: int = 0, end: int | None = None) -> list[Node]:
    """The table in a range of the text, and then the comments."""
    return _Reader(source, start, len(source.text) if end is None else end).read()


class _Reader:
    def __init__(self, source: Source, start: int, end: int) -> None:
        self._source = source
        self._text = source.text
        self._position = start
        self._end = end
        self._statement = 0
        self._comments: list[Node] = []
        self._leaves: dict[str, Node] = {}

    def read(self) -> list[Node]:
        text, end = self._text, self._end
        if control := _CONTROL.search(text, self._position, end):
            self._error("a control character", *control.span())
        root = _Table(None, "header", self._position, end, 1, 0)
        # The tables that the last header opened, outermost first.
        opened = [root]
        while self._skip():
            start = self._position
            self._statement += 1
            if is_hopeless(self._source):
                opened[-1].children.append(self._source.raw(start, end, HOPELESS))
                self._position = end
            elif assignment := _ASSIGNMENT.match(text, start, end):
                self._assign(opened[-1], assignment, inline=False)
            elif header := _HEADER.match(text, start, end) or _BAD_HEADER.match(text, start, end):
                opened = self._header(root, header)
            else:
                opened[-1].children.append(self._junk(start, "neither a key with a value nor a header"))
            if not _LINE_END.match(text, self._position, end):
                opened[-1].children.append(self._junk(self._position, "text after the value"))
            for table in opened:
                self._extend(table)
        return as_documents([self._frozen(root)] if root.children else []) + self._comments

    def _skip(self) -> bool:
        """Pass white space and comments, and say whether anything follows."""
        while gap := _GAP.match(self._text, self._position, self._end):
            self._position = gap.end()
            if not gap[1]:
                break
            self._comments += make_comment(gap[2], *gap.span(1))
        return self._position < self._end

    def _error(self, message: str, start: int, end: int) -> None:
        self._source.problem(SYNTAX, message, at=(start, end))

    def _junk(self, start: int, message: str) -> Node:
        following = _NEXT_STATEMENT.search(self._text, self._position, self._end)
        self._position = following.start() if following else self._end
        return self._source.raw(start, self._position, message)

    def _extend(self, table: _Table) -> None:
        table.scattered |= table.statement < self._statement - 1
        table.statement, table.end = self._statement, self._position

    def _new_table(self, parent: _Table, name: str | None, made_by: _MadeBy, start: int) -> _Table:
        self._source.check_depth(parent.depth + 1)
        table = _Table(name, made_by, start, start, parent.depth + 1, self._statement)
        parent.children.append(table)
        if name is not None:
            parent.tables[name] = table
        return table

    def _names(self, match: re.Match[str], group: int) -> list[str]:
        if match[group].isidentifier():
            return [match[group]]
        parts = _KEY_PART.finditer(self._text, *match.span(group))
        return [string_of(self._source, part[0], part.start()) if part[0][0] in "\"'" else part[0] for part in parts]

    def _header(self, root: _Table, header: re.Match[str]) -> list[_Table]:
        start, self._position = header.span()
        if header.re is _BAD_HEADER or len(header[1]) != len(header[3]):
            self._error("a header must be a key between matching brackets", *header.span())
        *outer, name = header[2].strip().split(".") if header.re is _BAD_HEADER else self._names(header, 2)
        opened = [root]
        for each in outer:
            opened.append(opened[-1].tables.get(each) or self._new_table(opened[-1], each, "subtable", start))
            if opened[-1].made_by == "array":
                last = opened[-1].children[-1]
                assert isinstance(last, _Table)
                opened.append(last)
        known = opened[-1].tables.get(name)
        if header[1] == "[[":
            array = known if known and known.made_by == "array" else self._new_table(opened[-1], name, "array", start)
            return [*opened, array, self._new_table(array, None, "header", start)]
        if known and known.made_by == "subtable":
            known.made_by = "header"
            return [*opened, known]
        return [*opened, self._new_table(opened[-1], name, "header", start)]

    def _assign(self, table: _Table, assignment: re.Match[str], *, inline: bool) -> None:
        start, self._position = assignment.span()
        *outer, name = self._names(assignment, 1)
        dotted = []
        for each in outer:
            known = table.tables.get(each)
            if known and known.made_by == "header":
                message = f"the table {each[:60]!r} is defined again by a dotted key"
                self._source.problem(REPEATED_KEY, message, at=assignment.span(1))
            table = known if known and known.made_by != "array" else self._new_table(table, each, "dotted key", start)
            if table.made_by == "subtable":
                table.made_by = "dotted key"
            dotted.append(table)
        node = self._value(start, name, table.depth)
        if node is None:
            node = self._bad_item(start) if inline else self._junk(start, "this is no TOML value")
        table.children.append(node)
        for table in dotted:
            self._extend(table)

    def _frozen(self, table: _Table) -> Node:
        children = [self._frozen(child) if isinstance(child, _Table) else child for child in table.children]
        start, end = (NOWHERE, NOWHERE) if table.scattered else (table.start, table.end)
        if table.made_by == "array":
            return Group(ARRAY, children, start, end, table.name)
        return make_object(self._source, children, start, end, table.name)

    def _value(self, start: int, name: str | None, depth: int) -> Node | None:
        if match := SCALAR.match(self._text, self._position, self._end):
            self._position = match.end()
            return make_scalar(self._source, match, start, match.end(), name)
        if self._text.startswith("[", self._position, self._end):
            return self._array(start, name, depth + 1)
        if self._text.startswith("{", self._position, self._end):
            return self._inline_table(start, name, depth + 1)
        return None

    def _bad_item(self, start: int) -> Node:
        if item := _BAD_ITEM.match(self._text, self._position, self._end):
            self._position = item.end()
        return self._source.raw(start, self._position, "this is no TOML value")

    def _array(self, start: int, name: str | None, depth: int) -> Node:
        self._source.check_depth(depth)
        shares_items = ONE_LINE_ARRAY.match(self._text, self._position, self._end)
        items: list[Node] = []
        self._position += 1
        while self._next_element("]", first=not items):
            first = self._position
            if shares_items and (match := SCALAR.match(self._text, first, self._end)):
                if len(self._leaves) > _CACHED:
                    self._leaves.clear()
                if match[0] not in self._leaves:
                    self._leaves[match[0]] = make_scalar(self._source, match, NOWHERE, NOWHERE, None)
                items.append(self._leaves[match[0]])
                self._position = match.end()
            else:
                items.append(self._value(first, None, depth) or self._bad_item(first))
        return Group(ARRAY, items, start, self._position, name)

    def _inline_table(self, start: int, name: str | None, depth: int) -> Node:
        self._source.check_depth(depth)
        table = _Table(name, "header", start, start, depth, self._statement)
        self._position += 1
        while self._next_element("}", first=not table.children):
            if assignment := _ASSIGNMENT.match(self._text, self._position, self._end):
                self._assign(table, assignment, inline=True)
            else:
                table.children.append(self._bad_item(self._position))
        table.end = self._position
        return self._frozen(table)

    def _next_element(self, closer: str, *, first: bool) -> bool:
        """Go on to the next element of an array or an inline table, or else past its end."""
        text, last, comments = self._text, self._position, len(self._comments)
        if is_hopeless(self._source):
            return False
        commas = 0
        after_comma = last
        while self._skip() and text[self._position] == ",":
            commas += 1
            self._position = after_comma = self._position + 1
            comments = len(self._comments)
        here = self._position
        newline = text.rfind("\n", after_comma, here)
        closes = text.startswith(closer, here, self._end)
        if here == self._end or (not closes and newline >= 0 and self._has_left(closer, newline, commas or first)):
            self._error(f"the closing {closer} is missing", last - 1, last)
            self._position = after_comma
            del self._comments[comments:]
            return False
        if commas > (not first):
            self._error("a comma too many", after_comma - 1, after_comma)
        elif not (commas or first or closes):
            self._error("a comma is missing", last - 1, last)
        elif closer == "}" and ((commas and closes) or "\n" in text[last:here]):
            self._error("an inline table has no line break or trailing comma before TOML 1.1", last - 1, last)
        self._position += closes
        return not closes

    def _has_left(self, closer: str, newline: int, expects_element: int) -> bool:
        """Whether the line after `newline` is a statement, and so outside the array or the inline table."""
        text, here = self._text, self._position
        if closer == "}":
            return not (expects_element and _ASSIGNMENT.match(text, here, self._end))
        if _ASSIGNMENT.match(text, here, self._end):
            return True
        header = _HEADER.match(text, here, self._end)
        return header is not None and not SCALAR.match(text, header.start(2), self._end) and here == newline + 1
