"""A parsed document."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from posixpath import commonprefix
from typing import NamedTuple
from unicodedata import normalize

from fidelity.options import Options
from fidelity.tree.domain import Domain, Format
from fidelity.tree.nodes import NOWHERE, Group
from fidelity.tree.source import Noted, Source, Span


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong within one document, such as a syntax error or an unbalanced transaction."""

    code: str
    message: str
    span: Span | None


class File(NamedTuple):
    """One parsed file. The offsets of a document run on through its files, this one's from `base`."""

    name: str
    source: Source
    domain: Domain
    format: Format
    root: Group
    has_lines: bool
    base: int = 0


def common_folder(names: Iterable[str]) -> str:
    """The folder that holds all these files, with its closing slash."""
    common = commonprefix([normalize("NFC", name) for name in names])
    return common[: common.rfind("/") + 1]


class Document:
    """What `fidelity.parse` returns. It never changes, so it may be scored many times, from any thread."""

    def __init__(self, domain: Domain, options: Options, files: Sequence[File], by_file: bool = False) -> None:
        self._domain = domain
        #: Whether each file is read in its own domain, as in a folder that mixes them.
        self._by_file = by_file
        self._options = options
        lengths = (len(file.source.text) if file.has_lines else max(file.root.end, 0) for file in files[:-1])
        self._bases = list(accumulate((length + 1 for length in lengths), initial=0))
        self._files = [
            file._replace(base=base) if base or file.base else file
            for file, base in zip(files, self._bases, strict=False)
        ]

    def __repr__(self) -> str:
        return f"<fidelity.Document {self.domain}: {', '.join(self.formats)}>"

    @property
    def domain(self) -> str:
        return self._domain.name

    @property
    def formats(self) -> dict[str, str]:
        """The format of each file, by the file's name."""
        return {file.name: file.format.name for file in self._files}

    @property
    def roots(self) -> dict[str, Group]:
        """The tree of each file, by the file's name."""
        return {file.name: file.root for file in self._files}

    @property
    def weight(self) -> float:
        return sum(file.root.weight for file in self._files if file.root.children)

    @property
    def unparsed(self) -> float:
        """The share of the weight that was read as plain text."""
        unparsed = sum(file.source._unparsed for file in self._files)
        return min(1.0, unparsed / self.weight) if unparsed else 0.0

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(self._problem(file, noted) for file, noted in self._noted())

    @cached_property
    def _folder(self) -> str:
        return common_folder(file.name for file in self._files)

    def _part(self, domain: Domain, folder: str) -> Document:
        """The files that are in one domain. `folder` is what their names leave out."""
        part = Document(domain, self._options, [file for file in self._files if file.domain is domain], self._by_file)
        part._folder = folder
        return part

    def _noted(self) -> list[tuple[File, Noted]]:
        return [(file, noted) for file in self._files for noted in file.source._problems]

    def _problem(self, file: File, noted: Noted) -> Problem:
        start, end = noted.at
        span = Span(file.name) if start == NOWHERE else self._span(file.base + start, file.base + end)
        return Problem(noted.code, noted.message, span)

    def _file_at(self, offset: int) -> File:
        return self._files[max(bisect_right(self._bases, offset) - 1, 0)]

    def _span(self, start: int, end: int) -> Span:
        file = self._file_at(start)
        if not file.has_lines or start == NOWHERE:
            return Span(file.name)
        return file.source._span(file.name, start - file.base, end - file.base)

    def _text(self, start: int, end: int) -> str | None:
        """The text between two offsets, as far as the first one's file goes; None if that has no text."""
        file = self._file_at(start)
        if not file.has_lines or start == NOWHERE:
            return None
        return file.source.text[start - file.base : end - file.base]
