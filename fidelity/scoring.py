"""Read both documents, align them, and write the report."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fidelity.align import Finding, align
from fidelity.align.places import joined
from fidelity.align.subjects import Subject
from fidelity.detection import MIXED, TEXT, likely_domains
from fidelity.errors import FidelityWarning, LimitError
from fidelity.options import Options
from fidelity.pairing import pair_up, parts_of
from fidelity.reading import UNKNOWN, collector_paused, empty_seed, path_as_text, read_candidate, read_pair, read_seed
from fidelity.report import Change, Report, shares, signature
from fidelity.sources import Input
from fidelity.tree import FILES, Document, Problem

_UNIQUE_ENDING = re.compile(r" \((?:deleted|corrupted|added|moved)\)(?: #\d+)?$")
# Made beforehand, since there is no room for it when it is needed.
_OUT_OF_MEMORY = Problem("limit", "the comparison needs more memory than this process may have", None)


def score(
    seed: Input | Document,
    candidate: Input | Document,
    domain: str | None = None,
    *,
    options: Options | Mapping[str, Any] | None = None,
) -> Report:
    """Report what was retained, deleted, corrupted and added on the way from `seed` to `candidate`.

    Each is text, bytes, a `pathlib.Path` to a file or a folder, a mapping from file names to
    contents, or a `Document`. `domain` may be left out where the seed decides it.
    """
    with collector_paused():
        original = read_seed(seed, domain, options, "<seed>")
        if not original.weight:
            raise empty_seed()
        report = compare(original, candidate).report
        del original  # or the collector would walk its whole tree on resuming
        return report


class Comparison(NamedTuple):
    report: Report
    seed: Document
    candidate: Document
    #: What each change is about, if that was asked for.
    subjects: list[Subject]


def compare(original: Document, candidate: Input | Document, *, with_subjects: bool = False) -> Comparison:
    """Against an empty seed, all is addition."""
    # A seed's name may have spaces in it, but `See notes.txt` is a likely reply.
    is_one_word = isinstance(candidate, str) and " " not in candidate
    if warning := warning_of(original) or (is_one_word and path_as_text(candidate)):
        warnings.warn(warning, FidelityWarning, stacklevel=3)
    with suppress(MemoryError):
        return compare_within_limits(original, candidate, with_subjects)
    return _refused(original, _OUT_OF_MEMORY, with_subjects)


def compare_within_limits(original: Document, candidate: Input | Document, with_subjects: bool) -> Comparison:
    """As `compare`, but it does not warn, and a lack of memory raises."""
    try:
        return compare_as_read(*read_pair(original, candidate), [], with_subjects)
    except LimitError as error:
        message = f"the candidate is {error}"
    except RecursionError:
        message = f"the candidate is {LimitError('max_depth', original._options.max_depth)}"
    return _refused(original, Problem("limit", message, None), with_subjects)


def _refused(original: Document, refusal: Problem, with_subjects: bool) -> Comparison:
    return compare_as_read(original, read_candidate({}, original), [refusal], with_subjects)


class Aligned(NamedTuple):
    """What the aligner found in two documents, or in their files of one domain."""

    seed: Document
    candidate: Document
    findings: list[Finding]
    problems: list[Problem]
    weight: float
    not_compared: tuple[str, ...]


def compare_as_read(seed: Document, candidate: Document, problems: list[Problem], with_subjects: bool) -> Comparison:
    """As `compare`, for a pair that `read_pair` gave. It does not warn, and a limit raises."""
    parts = [align_part(old, new, seed, with_subjects) for old, new in parts_of(seed, candidate)]
    subjects = [finding.subject for part in parts for finding in part.findings] if with_subjects else []
    problems = problems + [problem for part in parts for problem in part.problems]
    weight = sum(part.weight for part in parts) or 1.0
    numbers = shares([finding for part in parts for finding in part.findings], len(problems), weight)
    paths = iter(_unique_paths([finding for part in parts for finding in part.findings]))
    domains = sorted({file.domain.name for file in seed._files} - {MIXED}) or [seed.domain]
    report = Report(
        domain=seed.domain,
        signature=signature("+".join(domains), seed._options),
        **numbers,
        weight=weight,
        unparsed=seed.unparsed,
        changes=tuple(change for part in parts for change in _changes(part, paths)),
        problems=tuple(problems),
        not_compared=tuple(sorted({name for part in parts for name in part.not_compared})),
    )
    return Comparison(report, seed, candidate, subjects)


def align_part(seed: Document, candidate: Document, whole: Document, with_subjects: bool) -> Aligned:
    """Align one of the `parts_of` two documents. `whole` is the seed of which it is a part."""
    pair = pair_up(seed, candidate)
    findings, problems = align(pair.seed, pair.candidate, seed, candidate, with_subjects)
    # A README beside a ledger leaves the ledger's paths as they are.
    is_the_pool = seed._domain is whole._domain and seed._domain.files == "pooled"
    if whole._by_file and pair.seed.kind is not FILES and not is_the_pool:
        for finding in findings:
            document, extent = (seed, finding.seed) if finding.seed else (candidate, finding.candidate)
            finding.path = joined(document._file_at(extent[0] if extent else 0).name, finding.path)
    return Aligned(seed, candidate, findings, problems, pair.seed.weight if seed._files else 0.0, pair.not_compared)


def _changes(part: Aligned, paths: Iterator[str]) -> Iterator[Change]:
    """Uses the findings up, so that a report of 100,000 changes is not in memory twice."""
    seed, candidate, findings = part.seed, part.candidate, part.findings
    findings.reverse()
    while findings:
        finding = findings.pop()
        yield Change(
            kind=finding.kind,
            path=next(paths),
            severity=finding.severity,
            before=finding.before,
            after=finding.after,
            weight=finding.weight,
            seed=finding.seed and seed._span(*finding.seed),
            candidate=finding.candidate and candidate._span(*finding.candidate),
            context=finding.context,
            note=finding.note,
        )


def _unique_paths(findings: Sequence[Finding]) -> list[str]:
    """Where changes share a path, one to the seed's own node keeps it, and the others say what they are."""
    paths = [finding.path for finding in findings]
    if len(set(paths)) == len(paths):
        return paths
    used: Counter[str] = Counter()
    for index in sorted(range(len(paths)), key=lambda index: findings[index].kind in ("added", "moved")):
        path = paths[index]
        if path in used:
            stem = f"{path} ({findings[index].kind})"
            path = stem
            while path in used:
                used[stem] += 1
                path = f"{stem} #{used[stem]}"
        used[path] += 1
        paths[index] = path
    return paths


def plain_path(path: str) -> str:
    """Without what was added to make it unique."""
    return _UNIQUE_ENDING.sub("", path)


def warning_of(seed: Document) -> str | None:
    """What to say of a seed that is mostly unparsed."""
    # A README beside a small program is no sign of a wrong domain.
    files = [file for file in seed._files if file.format is not UNKNOWN] or seed._files
    if 2 * sum(file.source._unparsed for file in files) <= sum(file.root.weight for file in files):
        return None
    file = max(seed._files, key=lambda file: file.source._unparsed)
    content = file.source._content
    guesses = likely_domains(file.source.name, content) + likely_domains(None, content)
    domain = file.domain.name
    likely = next((name for name in guesses if name not in (domain, TEXT)), TEXT)
    advice = f"; its domain may be {likely}" if likely != domain else ""
    return f"{seed.unparsed:.0%} of the seed could not be read as {domain}, and is compared as plain text{advice}"
