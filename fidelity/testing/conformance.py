"""The conformance kit: `check_domain` holds a domain to the laws that every score relies on."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

import fidelity
from fidelity.registry import get_domain
from fidelity.testing.laws import Fixture, equivalence_failures
from fidelity.testing.replay import IN_REPLAY, hash_seed_failures, is_registered


class ConformanceError(fidelity.FidelityError, AssertionError):
    """A domain breaks a law. The message lists each failure, with the law's name first."""


def check_domain(
    domain: fidelity.Domain | str,
    fixtures: Iterable[os.PathLike[str] | str],
    *,
    ignored: str | None = None,
    edits: int = 2000,
) -> None:
    """Raise `ConformanceError` unless the domain keeps the laws on these files.

    fixtures: paths of sound documents. Those with one stem (`a.json`, `a.yaml`) must be equivalent.
    ignored: a regular expression, with `^` at each line, for the text that is ignored on purpose.
    edits: how many changes to each file's words and numbers to try, at most; one at a time.
    """
    __tracebackhide__ = True
    if os.environ.get(IN_REPLAY):
        return  # the replay had to run the script that defines the domain, and with it this call
    if isinstance(domain, fidelity.Domain) and not is_registered(domain):
        fidelity.register(domain)
    name = domain.name if isinstance(domain, fidelity.Domain) else get_domain(domain).name
    paths = sorted(map(Path, fixtures))
    if not paths:
        raise ConformanceError("fixtures: none were given, so nothing could be checked")
    failures: list[str] = []
    pairs = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", fidelity.FidelityWarning)
        for path in paths:
            fixture = Fixture(name, path, ignored, edits)
            failures += fixture.failures()
            pairs += fixture.replayed
        failures += equivalence_failures(name, paths)
        failures += hash_seed_failures(name, pairs)
    if failures:
        raise ConformanceError("\n".join([f"the domain {name} does not conform:", *failures]))
