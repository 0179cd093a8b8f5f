"""The elements of a VOTable, and a TABLE as columns and rows."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, zip_longest
from typing import NamedTuple

from fidelity.domains.starcatalog.cells import (
    CELL,
    DATATYPES,
    PACKED,
    SINGLE,
    TEXT,
    UNKNOWN,
    WIDE_TEXT,
    Datatype,
    spell_unit,
)
from fidelity.domains.starcatalog.streams import BrokenStreamError, Stream, decoded
from fidelity.syntax.xml import Element, XmlDocument, read_xml
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import NAME, PROSE, REMARK, Field, Rule, Vocabulary, form_of, numbers_or_words
from fidelity.syntax.xml.whitespace import Piece
from fidelity.tree import NOWHERE, Column, Group, Kind, Node, Source, Table, Value
from fidelity.tree.decoding import composed

ROWS = Kind("rows")
COLUMN = Kind("column", loose=True)
ROW = Kind("row", record=True, step="row")

# Each field that a table takes from another counts as so many bytes, lest a small file make a huge tree.
_BORROWED_SIZE = 200
_ROOT_PREFIX = re.compile(r"<([A-Za-z]\w{0,20}+:)VOTABLE")
_PLAIN_CELL = re.compile(r"<[^>]*+(?:(?<=/)>|>([^<]*+)<[^>]*+>)")
_LINE = re.compile(r"\S++")
_NOT_IN_AN_ID = re.compile(r"[^A-Za-z0-9_.-]|^(?=[0-9.-])")
_IDENTIFIER = re.compile(r"meta\.id;meta\.main|ID_MAIN")

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_SCHEMA = dict.fromkeys(("version", f"{_XSI}schemaLocation", f"{_XSI}noNamespaceSchemaLocation"), REMARK)
_UNIT = Field("essential", spell_unit, "")
_NULL = Field("ordinary", numbers_or_words, optional=True)
_WRAPPERS = ("DATA", "TABLEDATA", "BINARY", "BINARY2")
_KEY = ("name", "ID")
_TYPED = {"name": NAME, "unit": _UNIT, "datatype": NAME, "arraysize": Field(default="1"), "value": NAME}
_FIELD = Rule(
    _TYPED | {"ucd": Field(default=""), "width": REMARK, "precision": REMARK}, order="by name", key=_KEY, loose=True
)
_LIMIT = Rule({"value": Field("ordinary", numbers_or_words, numeric=True), "inclusive": Field(default="yes")})
_VOTABLE = Vocabulary(
    {
        "VOTABLE": Rule(_SCHEMA, order="by name", title=False),
        "RESOURCE": Rule({"type": Field(default="results")}, order="by name", key=_KEY),
        "TABLE": Rule(order="free", key=_KEY),
        "FIELD": _FIELD,
        "PARAM": _FIELD,
        "FIELDref": Rule(key=("ref",)),
        "PARAMref": Rule(key=("ref",)),
        "GROUP": Rule(order="by name", key=_KEY),
        "DESCRIPTION": Rule(text=PROSE),
        "INFO": Rule({"unit": _UNIT}, text=PROSE, key=_KEY),
        "COOSYS": Rule(dict.fromkeys(("system", "equinox", "epoch"), NAME), key=_KEY),
        "TIMESYS": Rule(dict.fromkeys(("timeorigin", "timescale", "refposition"), NAME), key=_KEY),
        # The stand-in for null belongs to the encoding. The cells show what it does.
        "VALUES": Rule({"null": _NULL, "type": Field(default="legal")}, order="by name", implied=True),
        "MIN": _LIMIT,
        "MAX": _LIMIT,
    },
    namespace=REMARK,
)


class _Field(NamedTuple):
    name: str
    datatype: Datatype
    size: str
    null: str | None
    identifies: bool
    kind: Kind


#: A cell's text and its offsets.
_Cell = tuple[str, int, int]


def read_votable(source: Source) -> Group:
    prefix = found[1] if (found := _ROOT_PREFIX.search(source.text, 0, 8192)) else ""
    cells = rf"(?<=<{prefix}TR>)(?:\s*+<{prefix}TD(?: ?/>|>[^<&]*+</{prefix}TD>))++\s*+"
    builder = _Builder(source, read_xml(source, plain=cells))
    builder.check()
    return builder.build()


def _datatype(field: Element) -> Datatype:
    return DATATYPES.get(field.get("datatype")) or (TEXT if field.get("arraysize").endswith("*") else UNKNOWN)


def _is_field(element: Element) -> bool:
    """One whose tag is misspelt still heads its column."""
    attributes = element.attributes
    return element.name == "FIELD" or (
        element.name != "PARAM" and "datatype" in attributes and "value" not in attributes
    )


def _fields(elements: list[Element]) -> list[_Field]:
    fields = []
    seen: Counter[str] = Counter()
    for element in elements:
        name = element.get("name") or element.get("ID") or "unnamed"
        seen[name] += 1
        datatype, values = _datatype(element), element.find("VALUES")
        null = datatype.spell(values.get("null")) if values else None
        identifies = _IDENTIFIER.fullmatch(element.get("ucd")) is not None
        name += f" #{seen[name]}" if seen[name] > 1 else ""
        fields.append(_Field(name, datatype, element.get("arraysize"), null, identifies, datatype.kind))
    return fields


@cache
def _parameter(datatype: Datatype) -> Rule:
    def spell(text: str) -> str:
        return text.strip() if (spelled := datatype.spell(text)) is None else spelled

    return replace(_FIELD, attributes={**_FIELD.attributes, "value": Field("essential", spell, numeric=True)})


class _Builder(TypedBuilder):
    def __init__(self, source: Source, document: XmlDocument) -> None:
        super().__init__(source, document, _VOTABLE)
        self._tables: dict[str, list[_Field]] = {}

    def check(self) -> None:
        elements = [each for each in self.root.walk() if each.attributes] if self.root else []
        ids = {each.get("ID") for each in elements}
        for each in elements:
            if (target := each.get("ref")) and target not in ids and each.name in _VOTABLE.rules:
                self.note("undefined-id", f"no element has the ID {target[:60]}", each)

    def rule_of(self, element: Element, parent: Element | None) -> Rule:
        if element.name == "PARAM" and (datatype := _datatype(element)) not in (TEXT, WIDE_TEXT):
            return _parameter(datatype)
        return super().rule_of(element, parent)

    def is_reusable(self, element: Element) -> bool:
        # A table may take its fields from an earlier one.
        return not element.children or element.name in ("FIELD", "PARAM", "GROUP")

    def attributes(self, element: Element, rule: Rule, inherited: Hashable) -> tuple[list[Node], Hashable]:
        nodes, inherited = super().attributes(element, rule, inherited)
        # Readers make such an ID up where there is none, and write it back.
        if (name := element.get("ID")) and name == _NOT_IN_AN_ID.sub("_", element.get("name")):
            nodes = [node for node in nodes if node.name != "@ID"]
        return nodes, inherited

    def element(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        if not element.children or (element.name != "TABLE" and not element.find("FIELD")):
            return super().element(element, rule, inherited)
        rule = _VOTABLE.rules["TABLE"]
        heads = list(filter(_is_field, element.children))
        fields = _fields(heads)
        if not fields and element.get("ref"):
            fields = self._tables.get(element.get("ref"), [])
            self.source.unpack(_BORROWED_SIZE * len(fields))
        self._tables[element.get("ID")] = fields
        context = hash((*fields, self.document.context))
        columns = []
        for field, header in zip_longest(fields, self.content(heads, element, rule, None)):
            if header:
                header.title = ""
            columns.append(Column(COLUMN, field.name, header, key=field.name, title=f"FIELD {field.name}"))

        rows: list[Node] = []
        rest = []
        for piece in self.pieces(element, rule):
            if not isinstance(piece, Element) or not _is_field(piece):
                rest += self._unpacked(piece, fields, context, rows)
        nodes = [node for node in self.attributes(element, rule, None)[0] if node.name != "@nrows"]
        # Rows that are elsewhere, or in a broken stream, cannot be counted.
        counted = rows and rows[-1].kind is ROW
        if counted and (claimed := element.get("nrows")) and numbers_or_words(claimed) != str(len(rows)):
            self.note("row-count", f"nrows is {claimed[:20]}, but the table has {len(rows)} rows", element)
        nodes += self.content(rest, element, rule, None)
        return self.group(element, rule, [*nodes, Table(ROWS, columns, rows, title="")])

    def _unpacked(self, piece: Piece, fields: list[_Field], context: int, rows: list[Node]) -> list[Piece]:
        """Add the rows in a piece of a table to `rows`, and give all else that it holds."""
        if not isinstance(piece, Element):
            return [piece]
        if piece.name in ("BINARY", "BINARY2") and (stream := piece.find("STREAM")):
            if stream.attributes != {"encoding": "base64"} or rows:
                return [piece]
            rows += self._binary_rows(stream, fields, masked=piece.name == "BINARY2")
            others = [each for each in self.pieces(piece, _FIELD) if each is not stream]
            return [*others, *stream.children, *_misnamed(piece)]
        if piece.name not in ("DATA", "TABLEDATA") and not (piece.find("TR") or piece.find("TABLEDATA")):
            return [piece]
        rest: list[Piece] = [*_misnamed(piece)]
        for each in self.pieces(piece, _FIELD):
            if not isinstance(each, Element) or each.name != "TR":
                rest += self._unpacked(each, fields, context, rows)
            elif self.document.mended:
                rows.append(self._text_row(each, fields))
            else:
                rows.append(self.source.record(each.start, each.end, partial(self._text_row, each, fields), context))
        return rest

    def _text_row(self, row: Element, fields: list[_Field], *_: int) -> Node:
        others: list[Piece] = []
        cells: list[_Cell] = []
        if not row.children and "<" in row.text and self.document.text.startswith(row.text, row.inner_start):
            matches = _PLAIN_CELL.finditer(self.document.text, row.inner_start, row.inner_end)
            cells = [(match[1] or "", *match.span()) for match in matches]
        else:
            for piece in self.pieces(row, _FIELD):
                if isinstance(piece, Element) and piece.name == "TD":
                    cells.append((piece.own_text, piece.start, piece.end))
                    others += [_start_tag(piece), *piece.children] if piece.attributes else piece.children
                else:
                    others.append(piece)
        extras = self.content(others, row, _FIELD, None) if others else []
        extras += self.attributes(row, _FIELD, None)[0] if row.attributes else ()
        extras += [
            Value(CELL, *cell, f"cell {number}") for number, cell in enumerate(cells[len(fields) :], len(fields) + 1)
        ]
        node = self._row(zip(fields, cells, strict=False), extras, row.start, row.end)
        if len(cells) != len(fields):
            self.source.problem("ragged-row", f"a row has {len(cells)} cells for {len(fields)} fields", node)
        return node

    def _row(self, cells: Iterable[tuple[_Field, _Cell]], nodes: list[Node], start: int, end: int) -> Node:
        key = None
        for (name, datatype, _, null, identifies, kind), (text, first, last) in cells:
            if not (text := text.strip()):
                continue
            meaning = datatype.spell(text)
            if meaning is None:
                nodes.append(Value(CELL, text, first, last, name))
                self.source.problem("bad-value", f"{text[:60]!r} is not of the datatype of {name}", nodes[-1])
            elif meaning and meaning != null:
                form = Value if datatype.spell is str.strip else form_of(meaning)
                nodes.append(form(kind, text, first, last, name, meaning))
                key = key or (meaning if identifies else None)
        return Group(ROW, nodes, start, end, key=key, title=key and f"row {key}")

    def _binary_rows(self, element: Element, fields: list[_Field], *, masked: bool) -> Iterator[Node]:
        data, rest = decoded(element.own_text)
        if not data and not rest:
            return
        stream = Stream(data, [(field.datatype, field.size) for field in fields], masked=masked)
        fields = [each._replace(kind=PACKED) if each.kind is SINGLE else each for each in fields]
        lines = [match.span() for match in _LINE.finditer(self.document.text, element.inner_start, element.inner_end)]
        letters = [0, *accumulate(end - start for start, end in lines)]

        def offset(bit: int) -> int:
            line = min(bisect_right(letters, bit // 6), len(lines)) - 1
            return min(lines[line][0] + bit // 6 - letters[line], element.inner_end - 1)

        done, message = 0, "the stream is not base64"
        try:
            while done < len(data):
                cells = [(composed(text), offset(8 * at), offset(8 * to - 1) + 1) for text, at, to in stream.row()]
                # With no offsets of its own, a report quotes its cells and not its base64.
                yield self._row(zip(fields, cells, strict=True), [], NOWHERE, NOWHERE)
                done = stream.position
        except BrokenStreamError as error:
            message = str(error)
        if lines and (rest or done < len(data)):
            yield self.source.raw(offset(8 * done), element.inner_end, message)


def _start_tag(element: Element) -> Element:
    """It with its attributes, and nothing in it."""
    tag = copy(element)
    tag.children, tag.text, tag.end = (), "", element.inner_start
    return tag


def _misnamed(wrapper: Element) -> list[Element]:
    """The wrapper's start tag, if it says more than that the rows are in it."""
    return [_start_tag(wrapper)] if wrapper.attributes or wrapper.name not in _WRAPPERS else []
