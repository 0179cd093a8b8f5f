"""The molecules of a file: a header of three lines, a connection table, and data items."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from fidelity.domains.molecule.builder import Builder
from fidelity.domains.molecule.skeleton import References
from fidelity.domains.molecule.table import ConnectionTable
from fidelity.domains.molecule.v2000 import read_v2000
from fidelity.domains.molecule.v3000 import read_v3000
from fidelity.syntax.patterns import compiled
from fidelity.syntax.runs import read_run
from fidelity.syntax.sniffing import HEAD
from fidelity.tree import Group, Kind, Node, Number, Source, Text, Value, Verbatim
from fidelity.tree.kinds import ScopeKind

MOLECULES = Kind("molecules")
MOLECULE = ScopeKind("molecule")
NAME = Kind("name")
HEADER = Kind("header", "remark")
DATA = Kind("data item")

# A pattern that starts with a literal is found many times faster than one that starts with `^`.
_RECORD_END = compiled(r"\$\$\$\$(?<!.\$\$\$\$)[ \t]*+\n")
_TABLE_END = compiled(r"\n(?:M  END[ \t]*+\n|(?=>))")
_VERSION = compiled(r"V([23])000")
_COUNTS = compiled(r"^[ \d]{4,40}V([23])000[ \t]*+$", re.MULTILINE)
_VERSION_AT = 35
# Before V2000 the counts line named no version.
_OLD_COUNTS = compiled(r"(?:.*+\n){3}((?:[ \d]{2}\d){2}[ \d]*+)$", re.MULTILINE)
# The user's initials, the program, the time and the number of dimensions.
_STAMP = compiled(r".{0,12}?(?:[ \d]{10}[23][Dd]|\d{10})")
_ITEM = compiled(r"^(?:>(.*+)\n((?:(?![ \t]++\n>).++\n)*+)|(?:(?!>).++\n)++)", re.MULTILINE)
_FIELD_NAME = compiled(r"([^<]*+)<(.*)>(.*)")
_RECORD_NUMBER = compiled(r"\(\d++\)")
# The tolerances apply to these. An id with zeros in front, or one such as 1E5, is no quantity.
_QUANTITY = compiled(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++(?:[eE][-+]?[0-9]{1,3})?)?")


def is_v3000(source: Source) -> bool:
    version = _VERSION.search(source.text, 0, HEAD)
    return version is not None and version[1] == "3"


def read_molecules(source: Source) -> Group:
    text, read = source.text, partial(_read_molecule, source, References())
    molecules, start = [], 0
    for mark in _RECORD_END.finditer(text):
        if text[start : mark.start()].strip():
            molecules.append(source.record(start, mark.start(), read))
        else:
            molecules.append(source.raw(*mark.span(), "a record with no molecule"))
        start = mark.end()
    if text[start:].strip():
        molecules.append(source.record(start, len(text), read, "unended"))
    return Group(MOLECULES, molecules)


def _read_molecule(source: Source, references: References, start: int, end: int) -> Node:
    text = source.text
    counts = _COUNTS.search(text, start, end)
    if counts:
        counts_at = counts.span()
    elif old := _OLD_COUNTS.match(text, start, end):
        counts_at = old.span(1)
    else:
        return source.raw(start, end, "a molecule with no counts line")
    closing = _TABLE_END.search(text, counts_at[1], end)
    table_end, data_start = (closing.start() + 1, closing.end()) if closing else (end, end)
    table = ConnectionTable(source, references)
    if table_end == data_start and counts:
        table.problem("missing-end", "the connection table does not end with `M  END`", at=(table_end - 1, table_end))
    if counts and counts.start(1) - counts.start() != _VERSION_AT:
        table.problem("bad-columns", "the version is not in its columns", at=counts_at)
    # Readers take the `$$$$` for more of the value, and so lose the next molecule.
    if data_start < end < len(text) and text[text.rfind("\n", 0, end - 1) : end].strip():
        table.problem("missing-end", "the last data item does not end with a blank line", at=(end - 1, end))
    if counts and counts[1] == "3":
        read_v3000(table, counts_at, table_end)
    else:
        read_v2000(table, counts_at, table_end)
    header = list(_header(table, start, counts_at[0]))
    name = header[0].shown if header and header[0].kind is NAME else None
    children = [*header, *Builder(table).nodes()]
    if data_start < end:
        children += read_run(source, data_start, end, lambda *at: list(_data_items(table, *at)), "data")
    return Group(MOLECULE, children, start, end, key=name)


def _header(table: ConnectionTable, start: int, end: int) -> Iterator[Node]:
    lines = table.source.text[start:end].split("\n")[:-1]
    if len(lines) != 3:
        table.problem("bad-header", f"the header has {len(lines)} lines instead of 3", at=(start, max(end, start + 1)))
    for number, line in enumerate(lines):
        stamp = _STAMP.match(line) if number == 1 else None
        if words := line[stamp.end() if stamp else 0 :].strip():
            at = start, start + len(line)
            yield (
                Text(HEADER, words, *at, "program" if number == 1 else "comment") if number else Value(NAME, words, *at)
            )
        start += len(line) + 1


def _data_items(table: ConnectionTable, start: int, end: int) -> Iterator[Node]:
    source = table.source
    numbers: set[str] = set()
    for item in _ITEM.finditer(source.text, start, end):
        heading, body = item.groups()
        if heading is None:
            if item[0].strip():
                yield source.raw(*item.span(), "text that is in no data item")
            continue
        at = item.start(), item.end() - 1
        named = _FIELD_NAME.fullmatch(heading)
        name = named[2] if named else heading.strip()
        if named and (rest := (named[1] + named[3]).strip()):
            if (number := _RECORD_NUMBER.search(rest)) and number[0] not in numbers:
                if numbers:
                    table.problem("number-mismatch", "the data items give different record numbers", item.span(1))
                numbers.add(number[0])
            if rest := _RECORD_NUMBER.sub("", rest, 1).strip():
                yield Text(HEADER, rest, *item.span(1), title=f"{name} > heading")
        value = "\n".join([line.rstrip() for line in body.split("\n")]).strip()
        # Readers give a value as text, and 1.10 may be a version or a code, so a number keeps its spelling.
        yield Number(DATA, value, *at, name, value) if _QUANTITY.fullmatch(value) else Verbatim(DATA, value, *at, name)
