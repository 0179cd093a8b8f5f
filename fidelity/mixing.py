"""A folder that mixes domains: which domain reads each of its files."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence

from fidelity.detection import TEXT, choose_format, likely_domains
from fidelity.registry import get_domain
from fidelity.tree import Document, Domain, Source

#: By folder and suffix, the domains of the files there.
Neighbours = dict[tuple[str, str], dict[str, Domain]]


def own_domains(sources: Sequence[Source], rest: Domain) -> list[Domain]:
    """The domain of each file of a seed. `rest` gets the files of unknown type."""
    shown = [(source, _shown(source)) for source in sources]
    neighbours = _neighbours(shown)
    return [domain or _likely(source, neighbours) or rest for source, domain in shown]


def domains_as_in(seed: Document, sources: Sequence[Source]) -> list[Domain]:
    """The domain of each file of a candidate: that of the seed's file which it is, or replaces; else its own."""
    by_name = {file.source.name: file.domain for file in seed._files}
    names = {source.name for source in sources}
    lost = [file for file in seed._files if file.source.name not in names]
    by_base = {_split(file.source): file.domain for file in lost}
    by_stem, by_suffix = ({_split(file.source)[part]: file.domain for file in lost} for part in (0, 1))
    bereft = {file.domain.name for file in lost}
    neighbours = _neighbours((file.source, file.domain) for file in seed._files)

    def of_new_file(source: Source) -> Domain:
        stem, suffix = _split(source)
        if (stem, suffix) in by_base:
            return by_base[stem, suffix]
        shown = _shown(source)
        if shown and shown.name in bereft:
            return shown
        # `report.docx` saved as `report.md`
        if stem in by_stem and _reads(by_stem[stem], source):
            return by_stem[stem]
        # A part of a split deck need not look like a deck.
        if suffix and suffix in by_suffix:
            return by_suffix[suffix]
        return shown or _likely(source, neighbours) or seed._domain

    return [by_name.get(source.name) or of_new_file(source) for source in sources]


def _shown(source: Source) -> Domain | None:
    names = likely_domains(source.name, source._content)
    return get_domain(names[0]) if len(names) == 1 and names != [TEXT] else None


def _likely(source: Source, neighbours: Neighbours) -> Domain | None:
    """A file that shows no domain may be one more table of the feed beside it, or else prose."""
    for domain in neighbours.get(_place(source), {}).values():
        if _reads(domain, source):
            return domain
    text = get_domain(TEXT)
    format_ = choose_format(text, source, None, alone=False)
    return text if format_ and format_.suffixes else None


def _reads(domain: Domain, source: Source) -> bool:
    return domain.name != TEXT and choose_format(domain, source, None, alone=False) is not None


def _neighbours(files: Iterable[tuple[Source, Domain | None]]) -> Neighbours:
    neighbours: Neighbours = {}
    for source, domain in files:
        if domain:
            neighbours.setdefault(_place(source), {})[domain.name] = domain
    return neighbours


def _place(source: Source) -> tuple[str, str]:
    return posixpath.dirname(source.name or ""), _split(source)[1]


def _split(source: Source) -> tuple[str, str]:
    return posixpath.splitext(posixpath.basename(source.name or ""))
