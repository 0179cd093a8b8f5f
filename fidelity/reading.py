"""From what the caller gave to a parsed document."""

from __future__ import annotations

import copyreg
import gc
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import is_
from typing import Any

from fidelity.detection import MIXED, choose_format, detect_domain, is_known_file_name, likely_domains
from fidelity.errors import DomainError, FidelityError, LimitError, SourceError
from fidelity.mixing import domains_as_in, own_domains
from fidelity.options import Options, as_options
from fidelity.registry import get_domain
from fidelity.sources import Files, Input, files_of
from fidelity.syntax.lines import LINES, read_lines
from fidelity.tree import SYNTAX, Document, Domain, Format, Group, Kind, Node, Source
from fidelity.tree.document import File
from fidelity.tree.source import Budget

#: The code of the problem that stands for a fault in a parser.
PARSER_FAILED = "parser-failed"

_BYTES = Kind("content")


def _read_bytes(source: Source) -> Group:
    from fidelity.syntax.archives import digest_of

    return Group(LINES, [digest_of(_BYTES, source.data)])


def _read_unknown(source: Source) -> Group:
    root = _read_bytes(source) if source._binary else read_lines(source)
    source._weight_as_plain_text = root.weight
    return root


#: The format of a file that is in none of its domain's.
UNKNOWN = Format("unknown", _read_unknown)
# Of the files of a mixed folder, it reads those that no domain does.
_MIXED = Domain(MIXED, [UNKNOWN])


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
        return _read(files_in(given), given._domain, chosen, unnamed, given._by_file)
    chosen = as_options(options)
    named = None if domain is None else domain_named(domain)
    if isinstance(given, str) and is_known_file_name(given[:300].strip()):
        raise SourceError(f"{given!r} was given as the text of a document; to read that file, pass Path({given!r})")
    files = files_of(given, chosen)
    if named is None and not any(content.strip() for _, content in files):
        raise empty_seed()
    by_file = named is _MIXED or (named is None and len(files) > 1)
    return _read(files, named, chosen, unnamed, by_file)


def read_candidate(given: Input | Document, seed: Document) -> Document:
    """Read a document as the seed was read. Of its content, only a limit raises."""
    if isinstance(given, Document) and not (seed._by_file or given._by_file):
        _check_domain(given, seed._domain)
        sources = [file.source for file in given._files]
        formats = _formats(sources, seed._domain, seed._files, len(sources) == 1)
        if given._options == seed._options and all(map(is_, formats, (file.format for file in given._files))):
            return given
    files = files_in(given) if isinstance(given, Document) else files_of(given, seed._options)
    return _read(files, seed._domain, seed._options, "<candidate>", seed._by_file, seed)


def read_pair(seed: Document, given: Input | Document) -> tuple[Document, Document]:
    """As `read_candidate`. If that is the seed's folder in one archive, one domain reads all of both."""
    candidate = read_candidate(given, seed)
    if seed._by_file and len(candidate._files) == 1 and not any(file.format.binary for file in seed._files):
        (archive,) = candidate._files
        if archive.format.binary and archive.domain is seed._domain:
            seed = _read(files_in(seed), seed._domain, seed._options, "<seed>", by_file=False)
            candidate = read_candidate(candidate, seed)
    return seed, candidate


def empty_seed() -> SourceError:
    return SourceError("the seed is empty, so there is nothing to retain; the original goes first, its copy second")


def domain_named(domain: str) -> Domain:
    try:
        return get_domain(domain)
    except DomainError:
        if domain != MIXED:
            raise
        return _MIXED


def _check_domain(document: Document, domain: Domain) -> None:
    if document.domain != domain.name:
        raise DomainError(f"the document was parsed as {document.domain}, not {domain.name}; parse it again")


def files_in(document: Document) -> Files:
    return [(file.source.name, file.source._content) for file in document._files]


def _read(
    files: Files, domain: Domain | None, options: Options, unnamed: str, by_file: bool, seed: Document | None = None
) -> Document:
    choices = [likely_domains(*file) for file in files] if domain is None or (by_file and not seed) else []
    domain = domain or domain_named(detect_domain(files, choices))
    budget = Budget(options.max_bytes)
    sources = [Source(name, content, options, index, budget) for index, (name, content) in enumerate(files)]
    domains = [domain] * len(sources)
    if by_file:
        for source in sources:
            source.siblings = sources
        domains = domains_as_in(seed, sources) if seed else own_domains(sources, choices, domain)
    formats: dict[Source, Format] = {}
    for each in {each.name: each for each in domains}.values():
        part = [source for source in sources if domains[source.index] is each]
        seed_files = [file for file in seed._files if file.domain is each] if seed else []
        # Files of unknown type go with the whole, and one of them does not stand alone there.
        formats |= _prepare(part, each, seed_files, alone=len(sources if each is domain else part) == 1)
    parsed = []
    for source in sources:
        name, format_ = source.name or unnamed, formats[source]
        root = _parse(source, format_, name, forgiving=seed is not None)
        has_lines = not format_.binary and not source._binary
        parsed.append(File(name, source, domains[source.index], format_, root, has_lines))
    for source in sources:
        source.siblings, source.shared, source._seed_records = (), {}, {}
        if seed:
            source._records = {}
    by_file = by_file and (seed is not None or domain is _MIXED or any(each is not domain for each in domains))
    return Document(domain, options, parsed, by_file)


def _prepare(
    sources: Sequence[Source], domain: Domain, seed_files: Sequence[File], *, alone: bool
) -> dict[Source, Format]:
    """Choose the formats of one domain's files, and let each know the others and the seed's records."""
    shared: dict[str, object] = {}
    for source in sources:
        source.siblings, source.shared = sources, shared
    formats = dict(zip(sources, _formats(sources, domain, seed_files, alone), strict=True))
    records = _records_by_format(seed_files)
    for source, format_ in formats.items():
        readable = format_ is not UNKNOWN and (format_.binary or not source._binary)
        source.format_name = format_.name if readable else None
        source._seed_records = records.get(format_.name, {})
    return formats


def _formats(sources: Sequence[Source], domain: Domain, seed_files: Sequence[File], alone: bool) -> Iterator[Format]:
    """Each file's format. Where its name and content leave a doubt, that of its counterpart in the seed."""
    by_name = {file.source.name: file for file in seed_files}
    main = max(seed_files, key=lambda file: (file.format is not UNKNOWN, file.root.weight), default=None)
    for source in sources:
        counterpart = by_name.get(source.name) or (main if alone else None)
        if counterpart and counterpart.format is UNKNOWN and counterpart.name == source.name:
            yield UNKNOWN
        else:
            yield choose_format(domain, source, counterpart.format if counterpart else None, alone=alone) or UNKNOWN


def _records_by_format(files: Sequence[File]) -> dict[str, dict[Hashable, Node]]:
    if len(files) == 1:
        return {files[0].format.name: files[0].source._records}
    records: dict[str, dict[Hashable, Node]] = {}
    for file in files:
        records.setdefault(file.format.name, {}).update(file.source._records)
    return records


def _parse(source: Source, format_: Format, name: str, *, forgiving: bool) -> Group:
    binary = source._binary
    if not source._content or not (binary or format_.binary or source.text.strip()):
        return Group(LINES, ())
    try:
        if binary and not format_.binary and format_ is not UNKNOWN:
            source.problem(SYNTAX, f"not text, so it cannot be read as {format_.name}")
            return _read_unknown(source)
        return format_.parse(source)
    except RecursionError:
        raise LimitError("max_depth", source.options.max_depth) from None
    except (LimitError, MemoryError):
        raise
    except SourceError as error:
        if not forgiving:
            raise SourceError(f"cannot read {name} as {format_.name}: {error}") from error
        source.forget_problems(0)
        source.problem(SYNTAX, f"cannot be read as {format_.name}: {error}")
        return Group(LINES, ())
    except FidelityError:
        raise
    except Exception as error:  # a fault in a parser must not stop a pipeline, nor pass unseen
        source.forget_problems(0)
        source.problem(PARSER_FAILED, f"the {format_.name} parser failed ({type(error).__name__}: {error})")
        return _read_unknown(source)


def _unpickle(files: Files, domain: str, options: Options, unnamed: str, by_file: bool = False) -> Document:
    return _read(files, domain_named(domain), options, unnamed, by_file)


def _pickle(document: Document) -> tuple[Any, ...]:
    # Digests are salted, so another process must parse the files for itself.
    unnamed = document._files[0].name if document._files else ""
    return _unpickle, (files_in(document), document.domain, document._options, unnamed, document._by_file)


copyreg.pickle(Document, _pickle)
