"""A folder that mixes domains: which domain reads each of its files."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence

from fidelity.detection import TEXT, choose_format, likely_domains
from fidelity.registry import get_domain
from fidelity.tree import Document, Domain, Source
from fidelity.tree.document import common_folder


def own_domains(sources: Sequence[Source], choices: Sequence[list[str]], whole: Domain) -> list[Domain]:
    """The domain of each file of a seed, by its `likely_domains`. That of the `whole` gets those of unknown type."""
    shown = list(zip(sources, map(_shown, choices), strict=True))
    company = _Company(shown, whole)
    return [domain or company.likely(source) for source, domain in shown]


def domains_as_in(seed: Document, sources: Sequence[Source]) -> list[Domain]:
    """The domain of each file of a candidate: that of the seed's file which it is or replaces, or else its own.

    A file of a domain that the seed lacks can only be an addition, so it is of unknown type.
    """
    by_name = {file.source.name: file.domain for file in seed._files}
    names = {source.name for source in sources}
    folder = common_folder(name or "" for name in names)
    lost = [file for file in seed._files if file.source.name not in names]
    by_path = {file.name.removeprefix(seed._folder): file.domain for file in lost}
    by_stem, by_suffix = ({_split(file.source)[part]: file.domain for file in lost} for part in (0, 1))
    bereft = {file.domain.name for file in lost}
    company = _Company(((file.source, file.domain) for file in seed._files), seed._domain)

    def of_new_file(source: Source) -> Domain:
        if source.name is None:
            return seed._domain
        if same := by_path.get(source.name.removeprefix(folder)):
            return same
        stem, suffix = _split(source)
        shown = _shown(likely_domains(source.name, source._content))
        if shown and shown.name in bereft:
            return shown
        # `report.docx` saved as `report.md`
        if stem in by_stem and _reads(by_stem[stem], source):
            return by_stem[stem]
        # A part of a split deck need not look like a deck.
        if suffix and suffix in by_suffix:
            return by_suffix[suffix]
        return company.domains.get((shown or company.likely(source)).name, seed._domain)

    return [by_name.get(source.name) or of_new_file(source) for source in sources]


class _Company:
    """The files whose domains are known, which tell of those that show none."""

    def __init__(self, files: Iterable[tuple[Source, Domain | None]], whole: Domain) -> None:
        self.domains: dict[str, Domain] = {}
        self._whole = whole
        self._by_place: dict[tuple[str, str], dict[str, Domain]] = {}
        for source, domain in files:
            if domain:
                self.domains[domain.name] = self._by_place.setdefault(_place(source), {})[domain.name] = domain

    def likely(self, source: Source) -> Domain:
        """`notes.txt` may be one more table of the feed beside it, or one more ledger, or else prose."""
        for domain in (self._whole, *self._by_place.get(_place(source), {}).values()):
            if _reads(domain, source):
                return domain
        # Detection tries the patterns of all domains, so it comes last.
        if readers := {name: domain for name, domain in self.domains.items() if _reads(domain, source)}:
            for name in likely_domains(None, source._content):
                if name in readers:
                    return readers[name]
        text = get_domain(TEXT)
        format_ = choose_format(text, source, None, alone=False)
        return text if format_ and format_.suffixes else self._whole


def _shown(names: list[str]) -> Domain | None:
    return get_domain(names[0]) if len(names) == 1 and names != [TEXT] else None


def _reads(domain: Domain, source: Source) -> bool:
    return domain.name != TEXT and choose_format(domain, source, None, alone=False) is not None


def _place(source: Source) -> tuple[str, str]:
    return posixpath.dirname(source.name or ""), _split(source)[1]


def _split(source: Source) -> tuple[str, str]:
    return posixpath.splitext(posixpath.basename(source.name or ""))
