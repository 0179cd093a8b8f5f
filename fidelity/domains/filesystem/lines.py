"""The layouts with an entry on each line: by its whole path, or as `ls -R` has it, below its directory's."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from fidelity.domains.filesystem import kinds
from fidelity.domains.filesystem.attributes import (
    DIRECTORY,
    MODE,
    SIZE,
    TIME,
    columns_of,
    read_attributes,
    unquoted,
    without_mark,
)
from fidelity.domains.filesystem.entries import Entry, recorded
from fidelity.domains.filesystem.listing import LINE, Item, Listing
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.tree import SYNTAX, Group, Node, Source, Value

_LONG = (
    rf"{MODE}\s++(?P<links>\d++)\s++(?P<owner>\S++)\s++(?:(?P<group>\S++)\s++)?"
    rf"(?P<size>\d++,\s++\d++|{SIZE})\s++(?P<modified>{TIME})\s++(?P<path>.++)"
)
MANIFEST = compiled(rf"(?P<mode>[0-9]{{6}}|40000)\s++(?:(?:-|(?P<size>{SIZE}))\s++)?(?P<path>.++)")
GIT = compiled(
    r"(?P<mode>[0-9]{6}) (?P<sort>[a-z]++) (?P<object>\w{4,64}+)(?: ++(?:-|(?P<size>\d++)))?\s++(?P<path>.++)"
)
FIND_LS = compiled(rf"(?P<inode>\d++)\s++(?P<blocks>\d++)\s++{_LONG}")
LS_LONG = compiled(rf"(?:(?P<inode>\d++)\s++)?{_LONG}")
DU = compiled(rf"(?P<usage>{SIZE})(?:\t|  )\s*+(?![-\d]++\t)(?P<path>.++)")
PATH = compiled(r"(?P<path>.++)")

_TOTAL = compiled(rf"total (?P<blocks>{SIZE})")
_IN_COLUMNS = compiled(r"""(?P<path>(?:'[^']{1,255}+'|"[^"]{1,255}+")/?(?!\S)|\S++(?: (?!['"])\S++)*+)""")
# What ends a quoted or a marked name, `.` or `..`.
_NOT_PLAIN = "/.'\"*@|="
_GIT_SORTS = {"04": "tree", "16": "commit"}


def read_paths(source: Source, pattern: Pattern, spell: Callable[[str], str] = str) -> Group:
    listing = Listing(source)
    reader = LineReader(listing, pattern, spell)
    for line in LINE.finditer(source.text, *listing.body):
        reader.read(*line.span())
    return listing.finish()


class LineReader:
    """`spell` undoes the layout's quoting of a path. `marked`: the path may end in a mark of `-F`."""

    def __init__(
        self, listing: Listing, pattern: Pattern, spell: Callable[[str], str] = str, *, marked: bool = False
    ) -> None:
        self._listing = listing
        self._pattern = pattern
        self._columns = columns_of(pattern)
        self._spell = spell
        self._marked = marked
        self._line: Match

    def read(self, start: int, end: int) -> None:
        """A line that gives a whole path."""
        listing, pattern, source = self._listing, self._pattern, self._listing.source
        if pattern is PATH and listing.set_aside(start, end):
            return
        if found := pattern.match(source.text, start, end):
            self.add(listing.root, found)
            if pattern is GIT and found["sort"] != _GIT_SORTS.get(found["mode"][:2], "blob"):
                message = f"the mode {found['mode']} is not that of a {found['sort'][:20]}"
                source.problem(SYNTAX, message, at=(start, end))
        elif source.text[start] == "#":
            listing.comment(start, end)
        else:
            listing.unreadable(start, end)

    def add(self, parent: Item, line: Match) -> None:
        listing, path = self._listing, line["path"]
        if path[-1] not in _NOT_PLAIN and "\\" not in path and ">" not in path and not listing.waiting:
            # The usual line makes a finished node at once, or takes the seed's.
            name = path.rpartition("/")[2]
            above = path[: -len(name)]
            directory = parent.below.get(above) or listing.directory_of(parent, above, line.start("path"))
            if name not in directory.index:
                self._line = line
                directory.append(name, recorded(listing.source, line.start(), line.end(), self._read_plain))
                return
        self._add_any(parent, line)

    def _read_plain(self, start: int, end: int) -> Entry:
        name = self._line["path"].rpartition("/")[2]
        attributes, entry_type = read_attributes(self._line, self._columns)
        children = [Value(kinds.NAME, name, end - len(name), end, None, name), *attributes]
        return Entry(children, start, end, True, entry_type)

    def _add_any(self, parent: Item, line: Match) -> None:
        attributes, entry_type = read_attributes(line, self._columns)
        path, (start, end), spell = line["path"], line.span("path"), self._spell
        if entry_type == "link" and " -> " in path:
            path, _, target = path.partition(" -> ")
            attributes.append(link_target(target, end, spell))
            end = start + len(path)
        if self._marked:
            path, entry_type = without_mark(path, entry_type)
        path = f"{spell(path[:-1])}/" if path[-1] == "/" else spell(path)
        item = self._listing.add(parent, path, (start, end), line.span(), attributes)
        if item is not parent:
            item.settle_type(entry_type)


def link_target(written: str, end: int, spell: Callable[[str], str]) -> Node:
    # `-F` marks the target instead of the link.
    meaning = spell(written[:-1] if len(written) > 1 and written[-1] in "/*" else written)
    return Value(kinds.TARGET, written, end - len(written), end, meaning=meaning)


def read_ls(source: Source, pattern: Pattern) -> Group:
    """Blocks that a blank line parts, each headed by a directory and a colon."""
    listing, text = Listing(source), source.text
    reader = LineReader(listing, pattern, unquoted, marked=True)
    lines = list(LINE.finditer(text, *listing.body))
    in_columns = pattern is PATH and _is_in_columns([line[0] for line in lines])
    directory, done = listing.root, -1
    headed = []
    for line in lines:
        start, end = line.span()
        if listing.set_aside(start, end):
            continue
        opens_block = done < 0 or text.count("\n", done, start) > 1 or "/" in line[0]
        found = pattern.match(text, start, end)
        if text[end - 1] == ":" and (opens_block if pattern is PATH else not found):
            directory = listing.directory(listing.root, unquoted(line[0][:-1]), start, end - 1)
            headed.append(directory)
        elif total := _TOTAL.fullmatch(text, start, end):
            directory.attributes.append(Value(kinds.BLOCKS, total[1], *total.span(1)))
        elif found:
            for each in _IN_COLUMNS.finditer(text, start, end) if in_columns else (found,):
                # `ls -a` has these in each directory.
                if pattern is not PATH or each[0] not in (".", "..", "./", "../"):
                    reader.add(directory, each)
        else:
            listing.unreadable(start, end)
        done = end
    for directory in headed:
        if not directory.contents:
            directory.type = DIRECTORY
    return listing.finish()


def _is_in_columns(lines: list[str]) -> bool:
    """With a name on each line, few hold a wide gap. Directories of one entry say nothing either way."""
    gapped = telling = 0
    for is_header, block in groupby(lines, lambda line: line.endswith(":")):
        rows = list(block)
        wide = sum("  " in row or "\t" in row for row in rows)
        if not is_header and (wide or len(rows) > 1):
            gapped, telling = gapped + wide, telling + len(rows)
    return 4 * gapped > telling
