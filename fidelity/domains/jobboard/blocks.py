"""A board as a flat row of blocks. What each one is follows from its own lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fidelity.domains.jobboard.fields import (
    EMPLOYER,
    ESSENTIAL,
    FIELD,
    ID,
    KNOWN_KEY,
    PAY,
    PLACE,
    TITLE,
    name_of,
    read_field,
    role_of,
)
from fidelity.syntax.outline import UNRANKED
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.prose import PARAGRAPH, paragraph_spans, prose_of
from fidelity.syntax.stretches import trimmed_end
from fidelity.tree import Column, Group, Heading, Kind, Node, Source, Table, Value

HEADING = Kind("heading")
LEVEL = Kind("level", "remark")
ITEMS = [Kind(f"{'sub-' * depth}item", flows=True, family=PARAGRAPH.family) for depth in range(6)]
TABLE = Kind("table", ordered=True)
LISTING = Kind("table")
COLUMN = Kind("column", loose=True)
ROW = Kind("row")

_BOLD = r"(?:\*\*|__)"
_BULLET = r"[-*+•·▪◦●]"
_END = r"[ \t]*+$"
_KEY = r"[^\W\d_a-z](?:_?[^\W_]|['’/&-]){0,30}+(?: (?:[^\W_]|['’/&()-]){1,30}+){0,3}+"
_ID = r"\[(?P<id>[A-Z]{2,8}+-?\d[\w-]{0,20}+)\](?![(:\[])|(?P<bare_id>JOB-\d++)\b"
_OPENER = compiled(
    rf"^(?P<indent>[ \t]*+)(?:(?P<rule>[-=_*─═]{{3,}}+){_END}"
    rf"|(?P<table>\|.*+(?:\n[ \t]*+\|.*+)++)"
    rf"|(?:(?P<hashes>#{{1,6}}+) ++)?(?:(?:{_ID})[ \t]*+|(?(hashes)(?P<heading>\S.*+)|(?!)))"
    rf"|(?:{_BULLET} ++(?={_BOLD}|(?i:{KNOWN_KEY}):))?(?P<bold>{_BOLD})?"
    rf"(?P<key>{_KEY}|(?:{KNOWN_KEY})(?=:))(?(bold)(?::{_BOLD}|{_BOLD}:)| ?:(?!\S))[ \t]*+"
    rf"|(?P<lone_key>Location|Salary|Compensation|Company|Employer|Job [Tt]itle){_END}(?=\n[ \t]*+\S)"
    rf"|{_BOLD}(?P<strong>[^*_\n]{{1,100}}+){_BOLD}{_END}"
    rf"|(?P<bullet>{_BULLET})[ \t]++(?=\S)|(?=\d{{1,2}}+[.)] )(?P<number>))",
    re.MULTILINE,
)
_BLANK_LINE = compiled(r"\n[ \t]*+\n")
# After a short line that could end a value, a line in the margin that starts like a sentence.
_NEW_SENTENCE = compiled(r"(?<![,:;/&(*_–—-])(?<!\bof)(?<!\band)\n(?=[A-Z]\S*+ \S++ \S)")
_FULL_LINE = 60
_NARROWEST = 30
_KNOWN_KEY = compiled(KNOWN_KEY, re.IGNORECASE)
_UNKNOWN_KEY = compiled(rf"(?!(?i:{KNOWN_KEY}):){_KEY}:")
_PART = compiled(r"\s*+\|\s*+|\s++[—–]\s++(?![$€£]?\d[\d,.]*+[kK]?\s*+/)|(?<![\dkK])\s++[—–]\s++")
_LABELLED = compiled(rf"({_KEY}):\s++")
_PLACED = compiled(r"([^()]*[^()\s])\s*+\(([^()]++)\)")
_ROW = compiled(r"\|.*+")
_CELL = compiled(r"\|((?:[^|\\\n]++|\\.?)*+)")
_DELIMITERS = compiled(r"[-:| \t]++")

#: A row's extent and its cells.
_Row = tuple[tuple[int, int], list[Node]]


@dataclass(slots=True)
class Block:
    """sort: a `posting` is whole, a `head` has a posting's id, and a `line` is a paragraph of one line.

    role: that of a field's key, or of a heading's words.
    level: that of a heading or a head.
    apart: a blank line stands above it.
    """

    sort: Literal["rule", "posting", "head", "heading", "field", "line", "other"]
    nodes: list[Node]
    start: int
    end: int
    role: str | None = None
    level: int = UNRANKED
    apart: bool = False


def firm_breaks(source: Source, body: int) -> Iterator[int]:
    """Around all but prose. Only a key that is unknown, below a full line of prose, may be there by wrapping."""
    text = source.text
    in_prose = False
    for block in read_blocks(source, body, len(text)):
        is_prose = block.sort == "line" or (block.sort == "other" and block.nodes[0].kind.flows)
        if not (is_prose and block.nodes[0].kind is PARAGRAPH):
            above = block.start - text.rfind("\n", 0, max(block.start - 1, 0))
            if not (in_prose and above > _NARROWEST and _UNKNOWN_KEY.match(text, block.start)):
                yield block.start
                if block.role or block.sort != "field":
                    yield block.end
        if isinstance(table := block.nodes and block.nodes[0], Table):
            yield from (row.start() for row in _ROW.finditer(text, table.start, table.end))
        in_prose = is_prose


def read_blocks(source: Source, start: int, end: int) -> list[Block]:
    text = source.text
    matches = list(_OPENER.finditer(text, start, end))
    stops = [*(found.start() for found in matches), end]
    blocks = list(_paragraphs(text, start, stops[0]))
    indents: list[int] = []
    for match, stop in zip(matches, stops[1:], strict=True):
        start, end = match.end("indent"), match.end()
        sort = match.lastgroup
        if sort == "rule":
            blocks.append(Block("rule", [], start, end))
        elif sort == "table":
            blocks += _table(text, start, end)
        elif sort in ("heading", "strong"):
            blocks.append(_heading(text, start, end, match.span(sort), len(match["hashes"] or "") or UNRANKED))
        elif sort in ("bullet", "number"):
            indent = len(match["indent"].expandtabs(4))
            # One blank more or less nests nothing.
            indents = [*(each for each in indents if each < indent - 1), indent][: len(ITEMS)]
            left, end = end, _paragraph_end(text, end, stop)
            item = prose_of(ITEMS[len(indents) - 1], text, left, end)
            blocks.append(Block("other", [item], start, end))
        else:
            block = _field_or_head(source, match, stop)
            blocks.append(block)
            end = block.end
        if stop - end > 2 or text[end:stop].strip():
            blocks += _paragraphs(text, end, stop)
        if sort not in ("bullet", "number") and not match["indent"]:
            indents = []
    return blocks


def _paragraph_end(text: str, start: int, stop: int) -> int:
    blank = _BLANK_LINE.search(text, start, stop)
    return trimmed_end(text, start, blank.start() if blank else stop)


def _paragraphs(text: str, start: int, stop: int) -> Iterator[Block]:
    for left, right in paragraph_spans(text[start:stop]):
        node = prose_of(PARAGRAPH, text, start + left, start + right)
        yield Block("other" if "\n" in text[node.start : node.end] else "line", [node], node.start, node.end)


def _heading(text: str, start: int, end: int, inside: tuple[int, int], level: int) -> Block:
    words = prose_of(HEADING, text, *inside, title="")
    children = [words] if level == UNRANKED else [words, Value(LEVEL, str(level), start, end)]
    node = Heading(HEADING, children, start, end, title=words.shown, level=level)
    return Block("heading", [node], start, end, role_of(name_of(words.shown.strip("*_:"))), level)


def _field_or_head(source: Source, match: Match, stop: int) -> Block:
    text = source.text
    start, left = match.end("indent"), match.end()
    end = _paragraph_end(text, left, stop)
    if text.find("\n", left, end) >= 0 and (stop > end + 1 or stop == len(text)):
        # Lines between two fields belong to the first, but those after the last may be a description.
        sentence = _NEW_SENTENCE.search(text, left + 1, end)
        if sentence and sentence.start() - text.rfind("\n", 0, sentence.start()) < _FULL_LINE:
            end = sentence.start()
    key = "key" if match["key"] else "lone_key"
    if not match[key]:
        if level := len(match["hashes"] or ""):
            end = min(end, text.index("\n", left))
        return Block("head", list(_head(text, match, end)), start, end, ID, level or UNRANKED)
    if end == left and not _is_left_blank(text, match):
        return _heading(text, start, end, match.span(key), UNRANKED)
    name = name_of(match[key])
    role = role_of(name)
    if end > left and text[left].isspace():
        left = end - len(text[left:end].lstrip())
    above = text[max(match.start() - 2, 0) : match.start()]

    def read(start: int, end: int) -> Node:
        field = read_field(text, name, role, left, end)
        field.start = start
        return field

    return Block("field", [source.record(start, end, read)], start, end, role, UNRANKED, above.isspace())


def _is_left_blank(text: str, match: Match) -> bool:
    """Whether a usual key with no value stands between two fields, and so heads no section."""
    above = text.rfind("\n", 0, max(match.start() - 1, 0)) + 1
    neighbours = (_OPENER.match(text, start) for start in (above, match.end() + 1))
    return (
        match.start() > 0
        and _KNOWN_KEY.fullmatch(match["key"] or "") is not None
        and all(each and (each["key"] or each["id"]) for each in neighbours)
    )


def _head(text: str, match: Match, end: int) -> Iterator[Node]:
    """An id and a title, or a whole posting in one line: `[JOB-7] Title — Employer (Place) — Pay — Key: value`."""
    group = "id" if match["id"] else "bare_id"
    yield Value(ESSENTIAL, match[group], *match.span(group), ID)
    edges = [match.end(), *(edge for mark in _PART.finditer(text, match.end(), end) for edge in mark.span()), end]
    parts = [(left, right) for left, right in zip(edges[::2], edges[1::2], strict=True) if left < right]
    if len(parts) < 3:
        parts = [(parts[0][0], end)] if parts else []
    names = ["location", "company", TITLE]
    for left, right in parts:
        if len(parts) > 1 and (labelled := _LABELLED.match(text, left, right)):
            name = name_of(labelled[1])
            yield read_field(text, name, role_of(name), labelled.end(), right)
        elif len(names) < 3 and text[left] in "$€£":
            yield read_field(text, "salary", PAY, left, right)
        elif len(names) == 2 and (placed := _PLACED.fullmatch(text, left, right)):
            yield read_field(text, "company", EMPLOYER, *placed.span(1))
            yield read_field(text, "location", PLACE, *placed.span(2))
            names.clear()
        else:
            name = names.pop() if names else "detail"
            yield read_field(text, name, role_of(name), left, right)


def _table(text: str, start: int, end: int) -> Iterator[Block]:
    """The fields of a table of keys and values, or any other table whole."""
    rows: list[_Row] = []
    for index, line in enumerate(_ROW.finditer(text, start, end)):
        if not ((index < 2 or "---" in line[0]) and _DELIMITERS.fullmatch(line[0])):
            cells = _CELL.finditer(text, line.start(), line.start() + len(line[0].rstrip().removesuffix("|")))
            rows.append((line.span(), [prose_of(FIELD, text, *cell.span(1)) for cell in cells]))
    keys = [name_of(cells[0].shown.strip("*_: ")) if cells else "" for _, cells in rows]
    if all(len(cells) == 2 for _, cells in rows) and any(map(role_of, keys[1:])):
        for name, (span, (_, value)) in zip(keys, rows, strict=True):
            role = role_of(name)
            yield Block("field", [read_field(text, name, role, value.start, value.end)], *span, role)
    elif rows:
        yield Block("other", [_grid(rows, start, end)], start, end)


def _grid(rows: list[_Row], start: int, end: int) -> Node:
    columns: dict[str, Column] = {}
    for index, header in enumerate(rows[0][1], 1):
        name = name_of(header.shown.strip("*_: "))
        name = name if name and name not in columns else f"{name} ({index})".lstrip()
        columns[name] = Column(COLUMN, name, header if header.shown else None)
    names = [*columns, *(f"surplus cell {index}" for index in range(1, max(len(cells) for _, cells in rows)))]
    roles = list(map(role_of, names))
    records = []
    for span, cells in rows[1:]:
        filled = [(cell, name, role) for cell, name, role in zip(cells, names, roles, strict=False) if cell.shown]
        key = ", ".join(cell.shown for cell, _, role in filled if role in (ID, TITLE, EMPLOYER))
        children = [cell.changed(name=name, kind=ESSENTIAL if role else FIELD) for cell, name, role in filled]
        records.append(Group(ROW, children, *span, key=key or None))
    return Table(LISTING if TITLE in roles or EMPLOYER in roles else TABLE, list(columns.values()), records, start, end)
