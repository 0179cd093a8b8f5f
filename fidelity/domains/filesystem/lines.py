"""The layouts with an entry on each line: by its whole path, or as `ls -R` has it, below its directory's."""

from __future__ import annotations

import re
from collections.abc import Callable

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
from fidelity.domains.filesystem.entries import LINE, Item, Listing
from fidelity.tree import SYNTAX, Group, Node, Source, Value

_LONG = (
    rf"{MODE}\s++(?P<links>\d++)\s++(?P<owner>\S++)\s++(?:(?P<group>\S++)\s++)?"
    rf"(?P<size>\d++,\s++\d++|{SIZE})\s++(?P<modified>{TIME})\s++(?P<path>.++)"
)
MANIFEST = re.compile(rf"(?P<mode>[0-9]{{6}}|40000)\s++(?:(?:-|(?P<size>{SIZE}))\s++)?(?P<path>.++)")
GIT = re.compile(
    r"(?P<mode>[0-9]{6}) (?P<sort>[a-z]++) (?P<object>\w{4,64}+)(?: ++(?:-|(?P<size>\d++)))?\s++(?P<path>.++)"
)
FIND_LS = re.compile(rf"(?P<inode>\d++)\s++(?P<blocks>\d++)\s++{_LONG}")
LS_LONG = re.compile(rf"(?:(?P<inode>\d++)\s++)?{_LONG}")
DU = re.compile(rf"(?P<usage>{SIZE})(?:\t|  )\s*+(?P<path>.++)")
PATH = re.compile(r"(?P<path>.++)")

_TOTAL = re.compile(rf"total (?P<blocks>{SIZE})")
_IN_COLUMNS = re.compile(r"""(?P<path>(?:'[^']{1,255}+'|"[^"]{1,255}+")/?(?!\S)|\S++(?: (?!['"])\S++)*+)""")
_GIT_SORTS = {"04": "tree", "16": "commit"}


def read_paths(source: Source, pattern: re.Pattern[str], spell: Callable[[str], str] = str) -> Group:
    """`spell` undoes the layout's quoting of a path."""
    listing, columns, text = Listing(source), columns_of(pattern), source.text
    for line in LINE.finditer(text):
        start, end = line.span()
        if pattern is PATH and listing.set_aside(start, end):
            continue
        if found := pattern.match(text, start, end):
            attributes, entry_type = read_attributes(found, columns)
            _add(listing, listing.root, found, attributes, entry_type, spell)
            if pattern is GIT and found["sort"] != _GIT_SORTS.get(found["mode"][:2], "blob"):
                source.problem(
                    SYNTAX, f"the mode {found['mode']} is not that of a {found['sort'][:20]}", at=line.span()
                )
        elif text[start] == "#":
            listing.comment(start, end)
        else:
            listing.unreadable(start, end)
    return listing.finish()


def _add(
    listing: Listing,
    parent: Item,
    line: re.Match[str],
    attributes: list[Node],
    entry_type: str,
    spell: Callable[[str], str],
    *,
    marked: bool = False,
) -> None:
    path, (start, end) = line["path"], line.span("path")
    if entry_type == "link" and " -> " in path:
        path, _, target = path.partition(" -> ")
        attributes.append(link_target(target, end, spell))
        end = start + len(path)
    if marked:
        path, entry_type = without_mark(path, entry_type)
    path = f"{spell(path[:-1])}/" if path[-1] == "/" else spell(path)
    item = listing.add(parent, path, (start, end), line.span(), attributes)
    if entry_type and item is not parent:
        item.type = entry_type


def link_target(written: str, end: int, spell: Callable[[str], str]) -> Node:
    # `-F` marks the target instead of the link.
    meaning = spell(written[:-1] if len(written) > 1 and written[-1] in "/*" else written)
    return Value(kinds.TARGET, written, end - len(written), end, meaning=meaning)


def read_ls(source: Source, pattern: re.Pattern[str]) -> Group:
    """Blocks that a blank line parts, each headed by a directory and a colon."""
    listing, columns, text = Listing(source), columns_of(pattern), source.text
    lines = list(LINE.finditer(text))
    in_columns = pattern is PATH and 4 * sum("  " in line[0] or "\t" in line[0] for line in lines) > len(lines)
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
                _add(listing, directory, each, *read_attributes(each, columns), unquoted, marked=True)
        else:
            listing.unreadable(start, end)
        done = end
    for directory in headed:
        if not directory.contents:
            directory.type = DIRECTORY
    return listing.finish()
