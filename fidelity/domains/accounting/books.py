"""All the files of a document, read in the order that their includes give."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from fidelity.domains.accounting.kinds import BOOKS, DIRECTIVE, TRANSACTION
from fidelity.domains.accounting.remarks import note_subjects
from fidelity.syntax.comments import COMMENT
from fidelity.syntax.patterns import Pattern, compiled
from fidelity.tree import Group, Node, Source

_GLOB = compiled(r"[*?\[]")
# What matching one name against a pattern is charged, in bytes of the document's limit.
_MATCH_COST = 32

_Read = Callable[[Source], None]


class Slot(NamedTuple):
    """Where a record stands."""

    source: Source
    records: list[Node]
    position: int

    @property
    def node(self) -> Node:
        return self.records[self.position]


class Outcome(NamedTuple):
    """Something that the order of the records decides, such as the balance at an assertion.

    basis: a digest of the records that it follows from. Where that differs, they tell the story.
    """

    record: int
    shown: str
    basis: int


class Books:
    """What the files of one document say together, beyond their records."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.records: dict[int, list[Node]] = {source.index: [] for source in sources}
        self.names = {_path(source): source for source in sources}
        #: For the digest of each shorthand directive, those of the records that it changed.
        self.users: dict[int, list[int]] = {}
        #: For the digest of each include, the given files that it names.
        self.includes: dict[int, set[str]] = {}
        self.included: set[str] = set()
        #: The digests of comments and directives, by how often a file repeats them from another.
        self.repeats: Counter[int] = Counter()
        #: By a record's digest and the outcome's name, one for each such record.
        self.outcomes: dict[tuple[int, str], list[Outcome]] = {}
        #: Whether an include names a file that was not given, so that balances are unknown.
        self.partial = False
        #: Stretches of records in reading order, for each file that no other includes.
        self.runs: list[list[tuple[Source, int, int]]] = []
        self.opened: set[int] = set()
        self._in_run: set[int] = set()
        self._done: dict[int, int] = {}

    def targets(self, source: Source, path: str) -> list[Source]:
        """The given files that an include in `source` names. No other file is ever opened."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(_path(source)), path.replace("\\", "/")))
        if path in self.names:
            found = [self.names[path]]
        elif len(path) < 256 and _GLOB.search(path):
            source.unpack(_MATCH_COST * len(self.names))
            found = [self.names[name] for name in sorted(self.names) if _glob_matches(name, path)]
        else:
            found = []
        return [each for each in found if each is not source]

    def read_run(self, source: Source, read: _Read) -> None:
        """Read a file that no other includes."""
        self.runs.append([])
        self._in_run = set()
        self._read(source, read)

    def follow(self, source: Source, include: Node, path: str, read: _Read, repeat: _Read | None = None) -> None:
        """Read the files that an include names, at this point of `source`, or `repeat` those read before."""
        targets = self.targets(source, path)
        self.partial = self.partial or not targets
        for target in targets:
            self.includes.setdefault(include.digest, set()).add(_path(target))
            self.included.add(_path(target))
            if target.index in self._in_run and self.has_transactions(target):
                source.problem("repeated-include", f"{target.name} is included again, so it counts twice", include)
            if repeat and target.index in self.opened:
                repeat(target)
            self._end_stretch(source)
            self._read(target, read)

    def has_transactions(self, source: Source) -> bool:
        records = self.records[source.index]
        source.unpack(len(records))
        return any(record.kind is TRANSACTION for record in records)

    def _read(self, source: Source, read: _Read) -> None:
        self._in_run.add(source.index)
        if source.index not in self.opened:
            self.opened.add(source.index)
            read(source)
            self._end_stretch(source)

    def _end_stretch(self, source: Source) -> None:
        start, end = self._done.get(source.index, 0), len(self.records[source.index])
        self._done[source.index] = end
        if start < end:
            self.runs[-1].append((source, start, end))

    def slots(self, run: Sequence[tuple[Source, int, int]]) -> Iterator[Slot]:
        """Those of all but the comments."""
        for source, start, end in run:
            records = self.records[source.index]
            for position in range(start, end):
                if records[position].kind is not COMMENT:
                    yield Slot(source, records, position)

    def note(self, identity: int, name: str, outcome: Outcome) -> None:
        self.outcomes.setdefault((identity, name), []).append(outcome)

    def close(self) -> None:
        """Note what only all the files together show."""
        if len(self.records) < 2:
            return
        seen: set[int] = set()
        for records in self.records.values():
            digests = [record.digest for record in records if record.kind is COMMENT or record.kind is DIRECTIVE]
            self.repeats.update(seen.intersection(digests))
            seen.update(digests)
        if any(self.has_transactions(self.names[name]) for name in self.included):
            for source, *others in ([stretch[0] for stretch in run] for run in self.runs if run):
                alone = _path(source) not in self.included and all(other is source for other in others)
                if alone and self.has_transactions(source):
                    source.problem("missing-include", "other files of transactions are included, but this one is not")


class Root(Group):
    """The records of one file, with the `Books` that it is part of."""

    __slots__ = ("books",)

    books: Books


def root_of(source: Source, formats: Sequence[str], read: Callable[[Books, Sequence[Source]], None]) -> Group:
    """The tree of one file. The first call for a document reads all its files in these formats."""
    books = source.shared.get(formats[0])
    if not isinstance(books, Books) or source.index not in books.opened:
        sources = [each for each in source.siblings if each.format_name in formats] if books is None else []
        books = source.shared[formats[0]] = Books(sources or [source])
        read(books, sources or [source])
        books.close()
    note_subjects(source, books.records[source.index])
    root = Root(BOOKS, books.records[source.index], 0, len(source.text))
    root.books = books
    return root


def outermost_first(books: Books, sources: Sequence[Source], include: Pattern) -> list[Source]:
    """The files, with those last that seem to be included. `include` finds the paths."""
    if len(sources) == 1:
        return list(sources)
    named = {
        target.index
        for source in sources
        for match in include.finditer(source.text)
        for target in books.targets(source, match[1].strip().strip('"'))
    }
    return sorted(sources, key=lambda source: source.index in named)


def _path(source: Source) -> str:
    return posixpath.normpath((source.name or "").replace("\\", "/"))


def _glob_matches(name: str, pattern: str) -> bool:
    if "**" in pattern:
        return fnmatchcase(name, pattern.replace("**/", "*"))
    return name.count("/") == pattern.count("/") and fnmatchcase(name, pattern)
