"""A row as its cells, each read by the datatype of its field."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from fidelity.domains.starcatalog.cells import CELL, DATATYPES, PACKED, SINGLE, TEXT, UNKNOWN, Datatype
from fidelity.domains.starcatalog.streams import BrokenStreamError, Stream, decoded
from fidelity.syntax.patterns import compiled
from fidelity.syntax.sniffing import HEAD
from fidelity.syntax.xml import Element
from fidelity.syntax.xml.vocabulary import form_of
from fidelity.tree import NOWHERE, Group, Kind, Node, Number, Source, Value
from fidelity.tree.decoding import composed

ROW = Kind("row", record=True, step="row")

_ROOT_PREFIX = compiled(r"<([A-Za-z]\w{0,20}+:|)VOTABLE")
_PLAIN_CELL = compiled(r"<[^>]*+(?:(?<=/)>|>(?:<!\[CDATA\[([^\]]*+)\]\]>|([^<]*+))<[^>]*+>)")
_LINE = compiled(r"\S++")
_IDENTIFIERS = ("meta.id;meta.main", "ID_MAIN")

#: A cell's text and its offsets.
Cell = tuple[str, int, int]


@dataclass(slots=True)
class Heading:
    """What a FIELD says about its cells."""

    name: str
    datatype: Datatype
    size: str
    null: str | None
    identifies: bool


def datatype_of(field: Element) -> Datatype:
    known = DATATYPES.get(field.attributes.get("datatype", ""))
    return known or (TEXT if field.get("arraysize").endswith("*") else UNKNOWN)


def headings(fields: list[Element]) -> list[Heading]:
    found = []
    seen: dict[str, int] = {}
    for field in fields:
        get, datatype = field.attributes.get, datatype_of(field)
        name = get("name") or get("ID") or "unnamed"
        seen[name] = count = seen.get(name, 0) + 1
        null = datatype.spell(values.get("null")) if field.children and (values := field.find("VALUES")) else None
        name = f"{name} #{count}" if count > 1 else name
        found.append(Heading(name, datatype, get("arraysize", ""), null, get("ucd") in _IDENTIFIERS))
    return found


def layout_of(fields: list[Heading]) -> int:
    """All that the reading of a row depends on."""
    return hash(tuple([(each.name, each.datatype, each.null, each.identifies) for each in fields]))


def plain_row(text: str) -> str:
    """A pattern for what a TR of this file holds, if that is only cells with no attributes or references."""
    prefix = found[1] if (found := _ROOT_PREFIX.search(text, 0, HEAD)) else ""
    content = r"<!\[CDATA\[[^&\]]*+\]\]>|[^<&]*+"
    return rf"(?<=<{prefix}TR>)(?:\s*+<{prefix}TD(?: ?/>|>(?:{content})</{prefix}TD>))++\s*+"


def plain_cells(text: str, row: Element) -> list[Cell]:
    """Those of a row that fits `plain_row`."""
    matches = _PLAIN_CELL.finditer(text, row.inner_start, row.inner_end)
    return [(match[2] or match[1] or "", match.start(), match.end()) for match in matches]


def row_of(source: Source, fields: list[Heading], cells: list[Cell], nodes: list[Node], start: int, end: int) -> Node:
    """`nodes` are what it holds besides its cells."""
    key = None
    for number, cell in enumerate(cells[len(fields) :], len(fields) + 1):
        nodes.append(Value(CELL, *cell, f"cell {number}"))
    for field, (text, first, last) in zip(fields, cells, strict=False):
        if not (text := text.strip()):
            continue
        form: type[Value]
        datatype = field.datatype
        if datatype.number and (meaning := datatype.number(text)) and meaning[-1] <= "9":
            form = Number
        elif (meaning := datatype.spell(text)) is not None:
            form = Value if datatype.spell is str.strip else form_of(meaning)
        else:
            nodes.append(Value(CELL, text, first, last, field.name))
            source.problem("bad-value", f"{text[:60]!r} is not of the datatype of {field.name}", nodes[-1])
            continue
        if meaning and meaning != field.null:
            nodes.append(form(datatype.kind, text, first, last, field.name, meaning))
            if field.identifies:
                key = key or meaning
    row = Group(ROW, nodes, start, end, key=key, title=key and f"row {key}")
    if len(cells) != len(fields):
        source.problem("ragged-row", f"a row has {len(cells)} cells for {len(fields)} fields", row)
    return row


def binary_rows(source: Source, element: Element, fields: list[Heading], *, masked: bool) -> Iterator[Node]:
    """The rows of a STREAM, and then as raw text what cannot be read."""
    data, rest = decoded(element.own_text)
    if not data and not rest:
        return
    stream = Stream(data, [(field.datatype, field.size) for field in fields], masked=masked)
    fields = [
        replace(each, datatype=replace(each.datatype, kind=PACKED)) if each.datatype.kind is SINGLE else each
        for each in fields
    ]
    lines = [match.span() for match in _LINE.finditer(source.text, element.inner_start, element.inner_end)]
    letters = [0, *accumulate(end - start for start, end in lines)]

    def offset(bit: int) -> int:
        line = min(bisect_right(letters, bit // 6), len(lines)) - 1
        return min(lines[line][0] + bit // 6 - letters[line], element.inner_end - 1)

    done, message = 0, "the stream is not base64"
    try:
        while done < len(data):
            cells = [(composed(text), offset(8 * at), offset(8 * to - 1) + 1) for text, at, to in stream.row()]
            # With no offsets of its own, a report quotes its cells and not its base64.
            yield row_of(source, fields, cells, [], NOWHERE, NOWHERE)
            done = stream.position
    except BrokenStreamError as error:
        message = str(error)
    if lines and (rest or done < len(data)):
        yield source.raw(offset(8 * done), element.inner_end, message)
