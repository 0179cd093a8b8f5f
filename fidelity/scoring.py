"""Read both documents, align them, and write the report."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fidelity.align import Finding, align
from fidelity.detection import TEXT, likely_domains
from fidelity.errors import FidelityWarning, LimitError
from fidelity.options import Options
from fidelity.pairing import pair_up
from fidelity.reading import UNKNOWN, collector_paused, empty_seed, read_candidate, read_seed
from fidelity.report import Change, Report, shares, signature
from fidelity.sources import Input
from fidelity.tree import Document, Problem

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
        return _score(read_seed(seed, domain, options, "<seed>"), candidate)


def _score(original: Document, candidate: Input | Document) -> Report:
    if not original.weight:
        raise empty_seed()
    # A README beside a small program is no sign of a wrong domain.
    files = [file for file in original._files if file.format is not UNKNOWN] or original._files
    if 2 * sum(file.source._unparsed for file in files) > sum(file.root.weight for file in files):
        warnings.warn(_mostly_unparsed(original), FidelityWarning, stacklevel=3)
    try:
        return _compare(original, read_candidate(candidate, original), [])
    except LimitError as error:
        refusal = Problem("limit", f"the candidate is {error}", None)
    except RecursionError:
        refusal = Problem("limit", f"the candidate is {LimitError('max_depth', original._options.max_depth)}", None)
    except MemoryError:
        refusal = _OUT_OF_MEMORY
    return _compare(original, read_candidate({}, original), [refusal])


def _compare(seed: Document, candidate: Document, problems: list[Problem]) -> Report:
    pair = pair_up(seed, candidate)
    findings, new_problems = align(pair.seed, pair.candidate, seed, candidate)
    problems = problems + new_problems
    weight = pair.seed.weight or 1.0
    numbers = shares(findings, len(problems), weight)
    return Report(
        domain=seed.domain,
        signature=signature(seed.domain, seed._options),
        **numbers,
        weight=weight,
        unparsed=seed.unparsed,
        changes=tuple(_changes(findings, seed, candidate)),
        problems=tuple(problems),
        not_compared=pair.not_compared,
    )


def _changes(findings: list[Finding], seed: Document, candidate: Document) -> Iterator[Change]:
    """Uses the findings up, so that a report of 100,000 changes is not in memory twice."""
    paths = _unique_paths(findings)
    findings.reverse()
    for path in paths:
        finding = findings.pop()
        yield Change(
            kind=finding.kind,
            path=path,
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


def _mostly_unparsed(seed: Document) -> str:
    file = max(seed._files, key=lambda file: file.source._unparsed)
    content = file.source._content
    guesses = likely_domains(file.source.name, content) + likely_domains(None, content)
    likely = next((name for name in guesses if name not in (seed.domain, TEXT)), TEXT)
    advice = f"; its domain may be {likely}" if likely != seed.domain else ""
    return f"{seed.unparsed:.0%} of the seed could not be read as {seed.domain}, and is compared as plain text{advice}"
