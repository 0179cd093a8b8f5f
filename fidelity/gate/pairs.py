"""A seed and its candidate, read once, and compared as the sections of a policy ask."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fidelity.align.places import SEPARATOR, joined
from fidelity.align.subjects import Subject
from fidelity.detection import MIXED, detect_domain, likely_domains
from fidelity.errors import DomainError, LimitError, SourceError
from fidelity.gate.policies import Policy, Terms
from fidelity.options import Options
from fidelity.reading import domain_named, files_in, read_seed
from fidelity.report import Change, Report, combined
from fidelity.scoring import Comparison, compare
from fidelity.sources import Content, Input, files_of
from fidelity.tree import Document, Problem

#: By name. Bare text has an empty one.
_Files = dict[str, Content]


class Pair:
    def __init__(
        self,
        seed: Input | Document,
        candidate: Input | Document,
        policy: Policy,
        folder: Path | None,
        *,
        reply: bool,
        is_folder: bool,
    ) -> None:
        self.policy = policy
        self.reply_problems: Sequence[Problem] = ()
        options = seed._options if isinstance(seed, Document) and not policy.reading(())[1] else policy.options
        self.seed = _files(seed, options)
        self._seed = seed if isinstance(seed, Document) else _as_input(self.seed)
        self._candidate = candidate
        try:
            self.candidate = _files(candidate, options)
            if reply:
                self._read_reply(options)
            elif not isinstance(candidate, Document):
                self._candidate = _as_input(self.candidate)
        except LimitError:
            # The comparison meets the limit too, and reports it.
            self.candidate = {}
        on_disk = [Path(side) for side in (seed, candidate) if isinstance(side, os.PathLike)]
        self.is_folder = is_folder or max(len(self.seed), len(self.candidate)) > 1 or any(map(Path.is_dir, on_disk))
        self.sections = self._sections(folder or _folder_of(seed), None if reply else _folder_of(candidate))
        first = next(iter(self.sections.values()), ())
        #: The sections that hold for every file, and for each of the others its files.
        self.common = [each for each in first if all(each in own for own in self.sections.values())]
        self.partial: dict[Terms, set[str]] = {}
        for name, sections in self.sections.items():
            for section in sections:
                if section not in self.common:
                    self.partial.setdefault(section, set()).add(name)

    def _read_reply(self, options: Options) -> None:
        from fidelity.gate.replies import read_reply

        if len(self.candidate) != 1:
            raise SourceError("a reply is one text or one file, and this is a folder of them")
        reply = read_reply(next(iter(self.candidate.values())), self._seed)
        self._candidate, self.reply_problems = reply.document, reply.problems
        self.candidate = _files(reply.document, options)

    def _sections(self, folder: Path | None, elsewhere: Path | None) -> dict[str, tuple[Terms, ...]]:
        root = self.policy.root
        if self.is_folder and folder and elsewhere and not (root and elsewhere.resolve().is_relative_to(root)):
            elsewhere = None  # a copy outside the policy's folder would fit patterns at any depth

        def of(old: str, new: str) -> tuple[Terms, ...]:
            """A file keeps its seed's sections under any name, and must also be valid where it now lies."""
            own = self.policy.sections_for(old, folder or elsewhere) if old else ()
            there = self.policy.sections_for(new, elsewhere or folder) if new else ()
            if elsewhere and not own:  # the seed may be a backup, or come from a pipe
                return there
            return own + tuple(section.validating for section in there if section not in own)

        names = self.seed | self.candidate
        if self.is_folder or not (self.seed and self.candidate):
            return {name: of(name, name) for name in names}
        return dict.fromkeys(names, of(*self.seed, *self.candidate))

    @property
    def terms_of_the_whole(self) -> list[Terms]:
        """For thresholds and validators. In a folder, those of a section are for each of its files instead."""
        return self.policy.layers(() if self.is_folder else self.common)

    def changed(self) -> list[str]:
        """Of the files that are in some section."""
        return [name for name, own in self.sections.items() if own and self.seed.get(name) != self.candidate.get(name)]

    def compare(self) -> tuple[Report, list[Subject], tuple[tuple[Document, Document], ...]]:
        """Files that the policy gives a domain or options of their own are compared apart."""
        groups: dict[object, list[str]] = {}
        for name, sections in self.sections.items():
            key = self.policy.reading(sections), self._stands_alone(name) and name
            groups.setdefault(key, []).append(name)
        if len(groups) > 1:
            parts = [self.compare_files(names) for names in groups.values()]
            reports = [replace(part.report, changes=tuple(_named(part.report))) for part in parts]
            report = combined(reports, sum(part.report.weight for part in parts if part.seed.weight) or 1.0)
        else:
            parts = [self._compare_all()]
            report = parts[0].report
        subjects = [subject for part in parts for subject in part.subjects]
        return report, subjects, tuple((part.seed, part.candidate) for part in parts)

    def _stands_alone(self, name: str) -> bool:
        """Among others, a file that does not show the domain of its section would be read as plain text."""
        if not self.is_folder or not any(section.domain for section in self.sections[name]):
            return False
        domain = domain_named(self.policy.reading(self.sections[name])[0] or MIXED).name
        return domain not in (MIXED, *likely_domains(name, self.seed.get(name, self.candidate.get(name, ""))))

    def compare_files(self, names: Sequence[str]) -> Comparison:
        old, new = ({name: side[name] for name in names if name in side} for side in (self.seed, self.candidate))
        domain, options = self.policy.reading(self.sections[names[0]])
        return compare(read_or_mixed(old, domain or _domain_if_new(old, new), options), new, with_subjects=True)

    def _compare_all(self) -> Comparison:
        domain, options = self.policy.reading(next(iter(self.sections.values()), ()))
        if isinstance(self._seed, dict):
            domain = domain or _domain_if_new(self.seed, self.candidate)
        return compare(read_seed(self._seed, domain, options, "<seed>"), self._candidate, with_subjects=True)


def read_or_mixed(files: Mapping[str, Content], domain: str | None, options: Options | None) -> Document:
    """For files that nobody can be asked about: where they do not decide their domain, each is read as it can be."""
    if domain is None and _has_content(files):
        with suppress(DomainError):
            return read_seed(files, None, options, "<seed>")
    return read_seed(files, domain or MIXED, options, "<seed>")


def _has_content(files: Mapping[str, Content]) -> bool:
    return any(content.strip() for content in files.values())


def _files(given: Input | Document, options: Options) -> _Files:
    files = files_in(given) if isinstance(given, Document) else files_of(given, options)
    return {name or "": content for name, content in files}


def _as_input(files: _Files) -> Input:
    return files[""] if files.keys() == {""} else files


def _folder_of(given: Input | Document) -> Path | None:
    if not isinstance(given, os.PathLike):
        return None
    path = Path(given)
    return path if path.is_dir() else path.parent


def _domain_if_new(seed: _Files, candidate: _Files) -> str | None:
    """The domain of a new document, which has no seed to show it."""
    if _has_content(seed):
        return None
    listed = [(name or None, content) for name, content in candidate.items()]
    try:
        return detect_domain(listed, [likely_domains(*file) for file in listed])
    except DomainError:
        return MIXED


def _named(report: Report) -> Iterator[Change]:
    """As in a mixed folder, each path begins with its file."""
    for change in report.changes:
        span = change.seed or change.candidate
        file = span.file if span else ""
        is_named = f"/{file}".endswith("/" + change.path.partition(SEPARATOR)[0])
        yield change if is_named else replace(change, path=joined(file, change.path))
