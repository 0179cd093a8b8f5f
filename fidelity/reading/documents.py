"""From named files to a `Document`: each file's domain, its format and its tree."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from fidelity.detection import MIXED, choose_format, detect_domain, likely_domains
from fidelity.errors import DomainError
from fidelity.mixing import domains_as_in, own_domains
from fidelity.options import Options
from fidelity.reading.parsing import UNKNOWN, parse_file
from fidelity.registry import get_domain
from fidelity.sources import Files
from fidelity.tree import Document, Domain, Format, Node, Source
from fidelity.tree.document import File
from fidelity.tree.source import Budget

#: Of the files of a mixed folder, it reads those that no domain does.
MIXED_DOMAIN = Domain(MIXED, [UNKNOWN])


def domain_named(domain: str) -> Domain:
    try:
        return get_domain(domain)
    except DomainError:
        if domain != MIXED:
            raise
        return MIXED_DOMAIN


def read_files(
    files: Files, domain: Domain | None, options: Options, unnamed: str, by_file: bool, seed: Document | None = None
) -> Document:
    """Read a seed or, given its `seed`, a candidate.

    unnamed: what reports call a file that has no name.
    by_file: each file may be in a domain of its own.
    """
    choices = [likely_domains(*file) for file in files] if domain is None or (by_file and not seed) else []
    domain = domain or domain_named(detect_domain(files, choices))
    budget = Budget(options.max_bytes)
    sources = [Source(name, content, options, index, budget) for index, (name, content) in enumerate(files)]
    if by_file:
        for source in sources:
            source.siblings = sources
        domains = domains_as_in(seed, sources) if seed else own_domains(sources, choices, domain)
        formats = _prepare_by_domain(sources, domains, domain, seed._files if seed else ())
        by_file = seed is not None or domain is MIXED_DOMAIN or any(each is not domain for each in domains)
    else:
        domains = [domain] * len(sources)
        formats = _prepare(sources, domain, seed._files if seed else (), alone=len(sources) == 1)
    parsed = []
    for source in sources:
        name, format_ = source.name or unnamed, formats[source]
        root = parse_file(source, format_, name, forgiving=seed is not None)
        has_lines = not format_.binary and not source._binary
        parsed.append(File(name, source, domains[source.index], format_, root, has_lines))
    # Only a seed's records are of use later, to its candidates.
    for source in sources:
        source.siblings, source.shared, source._seed_records = (), {}, {}
        if seed:
            source._records = {}
    return Document(domain, options, parsed, by_file)


def _prepare_by_domain(
    sources: Sequence[Source], domains: Sequence[Domain], whole: Domain, seed_files: Sequence[File]
) -> dict[Source, Format]:
    formats: dict[Source, Format] = {}
    for domain in {each.name: each for each in domains}.values():
        part = [source for source in sources if domains[source.index] is domain]
        # Files of unknown type go with the whole, and one of them does not stand alone there.
        alone = len(sources if domain is whole else part) == 1
        formats |= _prepare(part, domain, [file for file in seed_files if file.domain is domain], alone=alone)
    return formats


def _prepare(
    sources: Sequence[Source], domain: Domain, seed_files: Sequence[File], *, alone: bool
) -> dict[Source, Format]:
    """Choose the formats of one domain's files, and let each know the others and the seed's records."""
    shared: dict[str, object] = {}
    for source in sources:
        source.siblings, source.shared = sources, shared
    formats = dict(zip(sources, formats_of(sources, domain, seed_files, alone=alone), strict=True))
    records = _records_by_format(seed_files)
    for source, format_ in formats.items():
        readable = format_ is not UNKNOWN and (format_.binary or not source._binary)
        source.format_name = format_.name if readable else None
        source._seed_records = records.get(format_.name, {})
    return formats


def formats_of(sources: Sequence[Source], domain: Domain, seed_files: Sequence[File], *, alone: bool) -> list[Format]:
    """Each file's format. Where its name and content leave a doubt, that of its counterpart in the seed."""
    by_name = {file.source.name: file for file in seed_files}
    formats = []
    for source in sources:
        counterpart = by_name.get(source.name)
        if alone and seed_files and not counterpart:
            counterpart = max(seed_files, key=lambda file: (file.format is not UNKNOWN, file.root.weight))
        preferred = counterpart.format if counterpart else None
        if counterpart and preferred is UNKNOWN and counterpart.name == source.name:
            formats.append(UNKNOWN)
        else:
            formats.append(choose_format(domain, source, preferred, alone=alone) or UNKNOWN)
    return formats


def _records_by_format(files: Sequence[File]) -> dict[str, dict[Hashable, Node]]:
    if len(files) == 1:
        return {files[0].format.name: files[0].source._records}
    records: dict[str, dict[Hashable, Node]] = {}
    for file in files:
        records.setdefault(file.format.name, {}).update(file.source._records)
    return records
