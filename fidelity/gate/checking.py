"""Judge a candidate by a policy."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from fidelity.gate.policies import Policy, Settings, make_policy
from fidelity.reading import read_pair, read_seed
from fidelity.scoring import _compare
from fidelity.sources import Input
from fidelity.tree import Document
from fidelity.verdict import Verdict, Violation


def check(
    seed: Input | Document, candidate: Input | Document, domain: str | None = None, **settings: Unpack[Settings]
) -> Verdict:
    return judge(seed, candidate, make_policy(domain, settings))


def judge(seed: Input | Document, candidate: Input | Document, policy: Policy, folder: Path | None = None) -> Verdict:
    """As `check`, but the seed may be empty. `folder` is where its files lie, for the policy's patterns."""
    pair = read_pair(read_seed(seed, policy.domain, policy.options, "<seed>"), candidate)
    report = _compare(*pair, [])
    rules = [*policy.settings.get("allow", ()), *policy.settings.get("expect", ())]
    violations = [
        Violation(kind="change", message=f"{change.path} was {change.kind}. Restore it.", change=change)
        for change in report.changes
        if not any(all(value in ("*", getattr(change, key)) for key, value in rule.items()) for rule in rules)
    ]
    violations += [Violation(kind="problem", message=problem.message, problem=problem) for problem in report.problems]
    return Verdict(report=report, violations=tuple(violations), _documents=(pair,))
