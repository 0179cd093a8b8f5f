"""The elements of a VOTable, and a TABLE as columns and rows."""

from __future__ import annotations

from collections.abc import Hashable
from copy import copy
from dataclasses import replace
from functools import cache, partial
from itertools import zip_longest

from fidelity.domains.starcatalog.cells import TEXT, WIDE_TEXT, Datatype, spell_unit
from fidelity.domains.starcatalog.rows import (
    ROW,
    Cell,
    Heading,
    binary_rows,
    datatype_of,
    headings,
    layout_of,
    plain_cells,
    plain_row,
    row_of,
)
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml import Element, Folded, XmlDocument, read_xml
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import NAME, PROSE, REMARK, Field, Rule, Vocabulary, numbers_or_words
from fidelity.syntax.xml.whitespace import Piece
from fidelity.tree import Column, Group, Kind, Node, Source, Table

ROWS = Kind("rows")
COLUMN = Kind("column", loose=True)

# Each field that a table takes from another counts as so many bytes, lest a small file make a huge tree.
_BORROWED_SIZE = 200
_LINKS_OR_VALUES = compiled(r"<(?!/|DESCRIPTION>)[^<>]*?(?:VALUES|ID|ref)")
_NOT_IN_AN_ID = compiled(r"^(?=[^A-Za-z_])|[^A-Za-z0-9_.-]")

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_SCHEMA = dict.fromkeys(("version", f"{_XSI}schemaLocation", f"{_XSI}noNamespaceSchemaLocation"), REMARK)
_UNIT = Field("essential", spell_unit, "")
_OPTIONAL = Field("ordinary", lambda text: numbers_or_words(text.replace("nan", "NaN")), optional=True)
#: Where readers look for rows, by the parent that each must have.
_WRAPPERS = {"DATA": "TABLE", "TABLEDATA": "DATA", "BINARY": "DATA", "BINARY2": "DATA"}
_PARENTS = _WRAPPERS | {"TR": "TABLEDATA"}
_KEY = ("name", "ID")
_TYPED = {"name": NAME, "unit": _UNIT, "datatype": NAME, "arraysize": Field(default="1"), "value": NAME}
_FIELD = Rule(
    _TYPED | {"ucd": Field(default=""), "width": REMARK, "precision": REMARK}, order="by name", key=_KEY, loose=True
)
# The stand-in for null belongs to the encoding. The cells show what it does.
_VALUES = Rule({"null": _OPTIONAL, "type": Field(default="legal")}, order="by name", implied=True)
_LIMIT = Rule({"value": Field("ordinary", numbers_or_words, numeric=True), "inclusive": Field(default="yes")})
_VOTABLE = Vocabulary(
    {
        "VOTABLE": Rule(_SCHEMA, order="by name", title=False),
        "RESOURCE": Rule({"type": Field(default="results")}, order="by name", key=_KEY),
        "TABLE": Rule({"nrows": _OPTIONAL}, order="free", key=_KEY),
        "FIELD": _FIELD,
        "PARAM": _FIELD,
        "FIELDref": Rule(key=("ref",)),
        "PARAMref": Rule(key=("ref",)),
        "GROUP": Rule(order="by name", key=_KEY),
        "DESCRIPTION": Rule(text=PROSE),
        "INFO": Rule({"unit": _UNIT}, text=PROSE, key=_KEY),
        "COOSYS": Rule(dict.fromkeys(("system", "equinox", "epoch"), NAME), key=_KEY),
        "TIMESYS": Rule(dict.fromkeys(("timeorigin", "timescale", "refposition"), NAME), key=_KEY),
        "FIELD/VALUES": _VALUES,
        "PARAM/VALUES": _VALUES,
        "MIN": _LIMIT,
        "MAX": _LIMIT,
    },
    namespace=REMARK,
)


def read_votable(source: Source) -> Group:
    document = read_xml(source, plain=plain_row(source.text), folded=("FIELD", "PARAM", "INFO"))
    builder = _Builder(source, document)
    builder.check()
    return builder.build()


def _is_misspelt_field(element: Element) -> bool:
    return element.name != "PARAM" and "datatype" in element.attributes and "value" not in element.attributes


@cache
def _parameter(datatype: Datatype) -> Rule:
    def spell(text: str) -> str:
        return text.strip() if (spelled := datatype.spell(text)) is None else spelled

    return replace(_FIELD, attributes={**_FIELD.attributes, "value": Field("essential", spell, numeric=True)})


class _Builder(TypedBuilder):
    def __init__(self, source: Source, document: XmlDocument) -> None:
        super().__init__(source, document, _VOTABLE)
        self._tables: dict[str, list[Heading]] = {}

    def check(self) -> None:
        ids, pointers = set(), []
        for each in self.root.walk() if self.root else ():
            if type(each) is Folded and _LINKS_OR_VALUES.search(self.document.text, each.inner_start, each.inner_end):
                each.unfold()
            if attributes := each.attributes:
                ids.add(attributes.get("ID"))
                if attributes.get("ref") and each.name in _VOTABLE.rules:
                    pointers.append(each)
        for each in pointers:
            if (target := each.get("ref")) not in ids:
                self.note("undefined-id", f"no element has the ID {target[:60]}", each)

    def rule_of(self, element: Element, parent: Element | None) -> Rule:
        if element.name == "FIELD" and element.namespace == self.namespace:
            return _FIELD
        if element.name == "PARAM" and (datatype := datatype_of(element)) not in (TEXT, WIDE_TEXT):
            return _parameter(datatype)
        return super().rule_of(element, parent)

    def is_reusable(self, element: Element) -> bool:
        # A table may take its fields from an earlier one.
        return not element.children or element.name in ("FIELD", "PARAM", "GROUP")

    def element(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        if element.children and (element.name == "TABLE" or element.find("FIELD")):
            node = self._table(element)
        else:
            node = super().element(element, rule, inherited)
        # Readers make such an ID up where there is none, and write it back.
        if (name := element.attributes.get("ID")) and name == _NOT_IN_AN_ID.sub("_", element.get("name")):
            return node.changed(children=[child for child in node.children if child.name != "@ID"])
        return node

    def _table(self, element: Element) -> Node:
        rule = _VOTABLE.rules["TABLE"]
        heads: list[Element] = []
        others: list[Piece] = []
        for piece in self.pieces(element, rule):
            if isinstance(piece, Element) and (piece.name == "FIELD" or _is_misspelt_field(piece)):
                heads.append(piece)
            else:
                others.append(piece)
        fields = headings(heads)
        if not self.document.mended:
            self._check_places(element)
        if not fields and element.get("ref"):
            fields = self._tables.get(element.get("ref"), [])
            self.source.unpack(_BORROWED_SIZE * len(fields))
        self._tables[element.get("ID")] = fields
        context = hash((layout_of(fields), self.document.context))
        columns = []
        for field, header in zip_longest(fields, self.content(heads, element, rule, None)):
            if header:
                header.title = ""
            columns.append(Column(COLUMN, field.name, header, key=field.name, title=f"FIELD {field.name}"))

        rows: list[Node] = []
        rest = [each for piece in others for each in self._unpacked(piece, fields, context, rows)]
        nodes = self.attributes(element, rule, None)[0]
        # Rows that are elsewhere, or in a broken stream, cannot be counted.
        data = element.find("DATA")
        if rows[-1].kind is ROW if rows else data and data.find("TABLEDATA"):
            nodes = [node for node in nodes if node.name != "@nrows"]
            if (claimed := element.get("nrows")) and numbers_or_words(claimed) != str(len(rows)):
                self.note("wrong-count", f"nrows is {claimed[:20]}, but the table has {len(rows)} rows", element)
        nodes += self.content(rest, element, rule, None)
        return self.group(element, rule, [*nodes, Table(ROWS, columns, rows, title="")])

    def _check_places(self, parent: Element) -> None:
        """The tree does not show the tags round the rows, but readers miss a row that is not within them."""
        wrapper = None
        is_noted = False
        for child in parent.children:
            name = child.name
            if _PARENTS.get(name, parent.name) != parent.name and not is_noted:
                is_noted = True
                self.note("misplaced-element", f"<{name}> stands in <{parent.name}>, not in <{_PARENTS[name]}>", child)
            elif wrapper and (name in _WRAPPERS or name == "FIELD"):
                self.note("misplaced-element", f"<{name}> stands after <{wrapper}>", child)
            if name in _WRAPPERS:
                wrapper = name
                self._check_places(child)

    def _unpacked(self, piece: Piece, fields: list[Heading], context: int, rows: list[Node]) -> list[Piece]:
        """Add the rows in a piece of a table to `rows`, and give all else that it holds."""
        if not isinstance(piece, Element):
            return [piece]
        if piece.name in ("BINARY", "BINARY2") and (stream := piece.find("STREAM")):
            if stream.attributes != {"encoding": "base64"} or rows:
                return [piece]
            rows += binary_rows(self.source, stream, fields, masked=piece.name == "BINARY2")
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

    def _text_row(self, row: Element, fields: list[Heading], *_: int) -> Node:
        others: list[Piece] = []
        cells: list[Cell] = []
        if not row.children and "<" in row.text and self.document.text.startswith(row.text, row.inner_start):
            cells = plain_cells(self.document.text, row)
        else:
            for piece in self.pieces(row, _FIELD):
                if isinstance(piece, Element) and piece.name == "TD":
                    cells.append((piece.own_text, piece.start, piece.end))
                    others += [_start_tag(piece), *piece.children] if piece.attributes else piece.children
                else:
                    others.append(piece)
        extras = self.content(others, row, _FIELD, None) if others else []
        extras += self.attributes(row, _FIELD, None)[0] if row.attributes else ()
        return row_of(self.source, fields, cells, extras, row.start, row.end)


def _start_tag(element: Element) -> Element:
    """It with its attributes, and nothing in it."""
    tag = copy(element)
    tag.children, tag.text, tag.end = (), "", element.inner_start
    return tag


def _misnamed(wrapper: Element) -> list[Element]:
    """The wrapper's start tag, if it says more than that the rows are in it."""
    return [_start_tag(wrapper)] if wrapper.attributes or wrapper.name not in _WRAPPERS else []
