"""Assertions whose failure is the readable report. They need no test framework."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

import fidelity
from fidelity.render.results import Result
from fidelity.render.terminal import text_of, to_text
from fidelity.render.wording import Folders, folder_of
from fidelity.sources import Input

if TYPE_CHECKING:
    from fidelity.gate.policies import Settings

# unittest leaves the frames of a module with this name out of a failure, as pytest does for `__tracebackhide__`.
__unittest = True


def assert_intact(
    seed: Input | fidelity.Document,
    candidate: Input | fidelity.Document,
    domain: str | None = None,
    *,
    options: fidelity.Options | Mapping[str, Any] | None = None,
) -> None:
    """Raise `AssertionError` if the candidate has any change or new problem. The arguments are `score`'s."""
    __tracebackhide__ = True
    report = fidelity.score(seed, candidate, domain, options=options)
    if not report.intact:
        raise AssertionError(to_text(report, Folders(folder_of(seed), folder_of(candidate)), hint=""))


def assert_passes(
    seed: Input | fidelity.Document,
    candidate: Input | fidelity.Document,
    domain: str | None = None,
    *,
    reply: bool = False,
    **settings: Unpack[Settings],
) -> None:
    """Raise `AssertionError` unless the edit passes the policy. The arguments are `check`'s."""
    __tracebackhide__ = True
    verdict = fidelity.check(seed, candidate, domain, reply=reply, **settings)
    if not verdict.passed:
        raise AssertionError(text_of(Result("", verdict, Folders(folder_of(seed), folder_of(candidate))), hint=""))
