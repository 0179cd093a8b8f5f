"""`MODE SIZE PATH`, the layout of DELEGATE-52.

Where a directory's contents stand right below it, the whole is one record, which the candidate can
take from the seed. Any other line is read as in the other layouts.
"""

from __future__ import annotations

from functools import partial

from fidelity.domains.filesystem import kinds
from fidelity.domains.filesystem.attributes import type_of
from fidelity.domains.filesystem.entries import Entry, recorded
from fidelity.domains.filesystem.lines import MANIFEST, LineReader
from fidelity.domains.filesystem.listing import LINE, Listing
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.tokens import skip
from fidelity.tree import Group, Node, Number, Source, Value

# A mode, a size or `-`, the directories, and a name that needs no second look.
_PLAIN = compiled(
    r"([0-9]{6}) ++(?:-|(0|[1-9][0-9]*+)) ++(?!\s|[kKMGTPEB]i?B?\s)((?:[^/\n]++/)*+)([^/\n>]++)(?<![.\s])(?=\n)"
)
_DIRECTORY = compiled(r"[0-9]{6} ++- ++(.++)(?:\n[0-9]{6} ++\S++ ++\1/.*+)*+")
# Each level goes through its lines again.
_DEEPEST = 12


class _IrregularError(Exception):
    """A line of a directory is not plain, is a repeat, or is out of its place."""


def read_manifest(source: Source) -> Group:
    listing, text = Listing(source), source.text
    lines, root = LineReader(listing, MANIFEST), listing.root
    done, last = listing.body
    irregular_until = 0
    while found := LINE.search(text, done, last):
        start, done = found.span()
        if text[start] == "#":
            listing.comment(start, done)
            continue
        line = _PLAIN.match(text, start) if start >= irregular_until else None
        if not line or line[3] or line[4] in root.index:
            lines.read(start, done)
            continue
        try:
            entry = _file(line) if line[2] else _directory(source, line)
        except _IrregularError:
            irregular_until = skip(_DIRECTORY, text, start)
            lines.read(start, done)
            continue
        root.append(line[4], entry)
        if listing.waiting:
            listing.place_comments((line[4],), start)
        done = entry.end
    return listing.finish()


def _directory(source: Source, line: Match) -> Entry:
    start = line.start()
    return recorded(source, start, skip(_DIRECTORY, source.text, start), partial(_read_directory, source, line))


def _read_directory(source: Source, own: Match, start: int, end: int) -> Entry:
    text, done, path = source.text, own.end(), f"{own[3]}{own[4]}/"
    if path.count("/") >= min(_DEEPEST, source.options.max_depth):
        raise _IrregularError
    children, names, shapes = _values(own), set(), 0
    while done < end:
        line = _PLAIN.match(text, done + 1)
        if not line or line[3] != path:
            raise _IrregularError
        entry = _file(line) if line[2] else _directory(source, line)
        if entry.key in names:
            raise _IrregularError
        names.add(entry.key)
        children.append(entry)
        shapes += entry.shape
        done = entry.end
    return Entry(children, start, end, True, type_of(own[1]), shapes)


def _file(line: Match) -> Entry:
    return Entry(_values(line), line.start(), line.end(), True, type_of(line[1]))


def _values(line: Match) -> list[Node]:
    mode, size, _, name = line.groups()
    values: list[Node] = [
        Value(kinds.NAME, name, line.start(4), line.end(), None, name),
        Value(kinds.MODE, mode, line.start(), line.end(1), None, mode),
    ]
    if size:
        values.append(Number(kinds.SIZE, size, *line.span(2), None, size))
    return values
