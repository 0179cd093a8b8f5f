"""The molecules of a file: a header of three lines, a connection table, and data items."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from fidelity.domains.molecule.table import Builder, ConnectionTable
from fidelity.domains.molecule.v2000 import read_v2000
from fidelity.domains.molecule.v3000 import read_v3000
from fidelity.tree import Group, Kind, Node, Number, Source, Text, Value, Verbatim
from fidelity.tree.kinds import ScopeKind

MOLECULES = Kind("molecules")
MOLECULE = ScopeKind("molecule")
NAME = Kind("name")
HEADER = Kind("header", "remark")
DATA = Kind("data item")

_RECORD_END = re.compile(r"^\$\$\$\$[ \t]*+\n", re.MULTILINE)
_VERSION = re.compile(r"V([23])000")
_COUNTS = re.compile(r"^[ \d]{4,40}V([23])000[ \t]*+$", re.MULTILINE)
# Before V2000 the counts line named no version.
_OLD_COUNTS = re.compile(r"(?:.*+\n){3}((?:[ \d]{2}\d){2}[ \d]*+)$", re.MULTILINE)
_TABLE_END = re.compile(r"^(?:M  END[ \t]*+\n|(?=>))", re.MULTILINE)
# The user's initials, the program, the time and the number of dimensions.
_STAMP = re.compile(r".{0,12}?(?:[ \d]{10}[23][Dd]|\d{10})")
_ITEM = re.compile(r"^(?:>(.*+)\n((?:.++\n)*+)|(?:(?!>).++\n)++)", re.MULTILINE)
_FIELD_NAME = re.compile(r"([^<]*+)<(.*)>(.*)")
_RECORD_NUMBER = re.compile(r"\(\d++\)")
# An id with zeros in front, or one such as 1E5, is no quantity.
_QUANTITY = re.compile(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++(?:[eE][-+]?[0-9]{1,3})?)?")


def is_v3000(source: Source) -> bool:
    version = _VERSION.search(source.text, 0, 8192)
    return version is not None and version[1] == "3"


def read_molecules(source: Source) -> Group:
    text, read = source.text, partial(_read_molecule, source)
    molecules, start = [], 0
    for mark in _RECORD_END.finditer(text):
        if text[start : mark.start()].strip():
            molecules.append(source.record(start, mark.start(), read))
        else:
            molecules.append(source.raw(*mark.span(), "a record with no molecule"))
        start = mark.end()
    if text[start:].strip():
        molecules.append(source.record(start, len(text), read))
    return Group(MOLECULES, molecules)


def _read_molecule(source: Source, start: int, end: int) -> Node:
    text = source.text
    counts = _COUNTS.search(text, start, end)
    if counts:
        counts_at = counts.span()
    elif old := _OLD_COUNTS.match(text, start, end):
        counts_at = old.span(1)
    else:
        return source.raw(start, end, "a molecule with no counts line")
    closing = _TABLE_END.search(text, counts_at[1], end)
    table_end, data_start = closing.span() if closing else (end, end)
    table = ConnectionTable(source)
    if table_end == data_start and counts:
        table.problem("no-end", "the connection table does not end with `M  END`", at=(table_end - 1, table_end))
    if counts and counts[1] == "3":
        read_v3000(table, counts_at, table_end)
    else:
        read_v2000(table, counts_at, table_end)
    header = list(_header(table, start, counts_at[0]))
    name = header[0].shown if header and header[0].kind is NAME else None
    children = [*header, *Builder(table).nodes(), *_data_items(source, data_start, end)]
    return Group(MOLECULE, children, start, end, key=name)


def _header(table: ConnectionTable, start: int, end: int) -> Iterator[Node]:
    lines = table.source.text[start:end].split("\n")[:-1]
    if len(lines) != 3:
        table.problem("header", f"the header has {len(lines)} lines instead of 3", at=(start, max(end, start + 1)))
    for number, line in enumerate(lines):
        stamp = _STAMP.match(line) if number == 1 else None
        if words := line[stamp.end() if stamp else 0 :].strip():
            at = start, start + len(line)
            yield (
                Text(HEADER, words, *at, "program" if number == 1 else "comment") if number else Value(NAME, words, *at)
            )
        start += len(line) + 1


def _data_items(source: Source, start: int, end: int) -> Iterator[Node]:
    for item in _ITEM.finditer(source.text, start, end):
        heading, body = item.groups()
        if heading is None:
            if item[0].strip():
                yield source.raw(*item.span(), "text that is in no data item")
            continue
        at = item.start(), item.end() - 1
        named = _FIELD_NAME.fullmatch(heading)
        name = named[2] if named else heading.strip()
        if named and (rest := _RECORD_NUMBER.sub("", named[1] + named[3]).strip()):
            yield Text(HEADER, rest, *item.span(1), title=f"{name} > heading")
        value = "\n".join([line.rstrip() for line in body.split("\n")]).strip()
        yield (Number if _QUANTITY.fullmatch(value) else Verbatim)(DATA, value, *at, name)
