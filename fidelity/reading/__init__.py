"""From what the caller gave to a parsed document."""

from __future__ import annotations

import copyreg
import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from operator import is_
from typing import Any

from fidelity.detection import is_known_file_name
from fidelity.errors import DomainError, SourceError
from fidelity.options import Options, as_options
from fidelity.reading.documents import MIXED_DOMAIN, domain_named, formats_of, read_files
from fidelity.reading.parsing import PARSER_FAILED, UNKNOWN
from fidelity.sources import Files, Input, files_of
from fidelity.tree import Document, Domain

__all__ = [
    "PARSER_FAILED",
    "UNKNOWN",
    "collector_paused",
    "domain_named",
    "empty_seed",
    "files_in",
    "parse",
    "path_as_text",
    "read_candidate",
    "read_pair",
    "read_seed",
]


def parse(
    source: Input | Document, domain: str | None = None, *, options: Options | Mapping[str, Any] | None = None
) -> Document:
    """Read a document to its tree, to look at it or to score it many times.

    A `str` is always text; give a file or a folder as a `pathlib.Path`.
    """
    with collector_paused():
        return read_seed(source, domain, options, "<text>")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Trees have no cycles, yet the garbage collector would spend up to half the time looking for some.

    Only the call that paused it resumes it, so that overlapping threads cannot keep it off for ever.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def read_seed(
    given: Input | Document, domain: str | None, options: Options | Mapping[str, Any] | None, unnamed: str
) -> Document:
    if isinstance(given, Document):
        _check_domain(given, domain_named(domain) if domain is not None else given._domain)
        chosen = given._options if options is None else as_options(options)
        if chosen == given._options:
            return given
        return read_files(files_in(given), given._domain, chosen, unnamed, given._by_file)
    chosen = as_options(options)
    named = None if domain is None else domain_named(domain)
    if advice := path_as_text(given):
        raise SourceError(advice)
    files = files_of(given, chosen)
    if named is None and not any(content.strip() for _, content in files):
        raise empty_seed()
    by_file = named is MIXED_DOMAIN or (named is None and len(files) > 1)
    return read_files(files, named, chosen, unnamed, by_file)


def read_candidate(given: Input | Document, seed: Document) -> Document:
    """Read a document as the seed was read. Of its content, only a limit raises."""
    if isinstance(given, Document) and not (seed._by_file or given._by_file):
        _check_domain(given, seed._domain)
        sources = [file.source for file in given._files]
        formats = formats_of(sources, seed._domain, seed._files, alone=len(sources) == 1)
        if given._options == seed._options and all(map(is_, formats, (file.format for file in given._files))):
            return given
    files = files_in(given) if isinstance(given, Document) else files_of(given, seed._options)
    return read_files(files, seed._domain, seed._options, "<candidate>", seed._by_file, seed)


def read_pair(seed: Document, given: Input | Document) -> tuple[Document, Document]:
    """As `read_candidate`. If that is the seed's folder in one archive, one domain reads all of both."""
    candidate = read_candidate(given, seed)
    if seed._by_file and len(candidate._files) == 1 and not any(file.format.binary for file in seed._files):
        (archive,) = candidate._files
        if archive.format.binary and archive.domain is seed._domain:
            seed = read_files(files_in(seed), seed._domain, seed._options, "<seed>", by_file=False)
            candidate = read_candidate(candidate, seed)
    return seed, candidate


def empty_seed() -> SourceError:
    return SourceError("the seed is empty, so there is nothing to retain; the original goes first, its copy second")


def path_as_text(given: object) -> str | None:
    """What to say of a document whose whole text is the name of a file."""
    if is_known_file_name(given):
        return f"{given!r} was given as the text of a document; to read that file, pass Path({given!r})"
    return None


def _check_domain(document: Document, domain: Domain) -> None:
    if document.domain != domain.name:
        raise DomainError(f"the document was parsed as {document.domain}, not {domain.name}; parse it again")


def files_in(document: Document) -> Files:
    return [(file.source.name, file.source._content) for file in document._files]


def _unpickle(files: Files, domain: str, options: Options, unnamed: str, by_file: bool = False) -> Document:
    return read_files(files, domain_named(domain), options, unnamed, by_file)


def _pickle(document: Document) -> tuple[Any, ...]:
    # Digests are salted, so another process must parse the files for itself.
    unnamed = document._files[0].name if document._files else ""
    return _unpickle, (files_in(document), document.domain, document._options, unnamed, document._by_file)


copyreg.pickle(Document, _pickle)
