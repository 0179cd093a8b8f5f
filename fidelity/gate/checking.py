"""Judge a candidate by a policy."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from fidelity.align.severity import WORST_FIRST
from fidelity.gate.copies import LayOut, copier, faults
from fidelity.gate.pairs import Pair
from fidelity.gate.policies import Policy, Settings, make_policy
from fidelity.gate.rules import Rule, violations_of
from fidelity.gate.thresholds import crossed
from fidelity.reading import collector_paused, empty_seed
from fidelity.render.wording import printable
from fidelity.report import Report
from fidelity.sources import Input
from fidelity.tree import Document
from fidelity.verdict import Verdict, Violation


def check(
    seed: Input | Document,
    candidate: Input | Document,
    domain: str | None = None,
    *,
    reply: bool = False,
    **settings: Unpack[Settings],
) -> Verdict:
    """Whether `candidate` is `seed` with the edits that are expected, and none that are not allowed.

    With no rules, any change or new problem fails. With `reply`, the candidate is a model's
    reply, from which the documents are taken first.
    """
    return judge(seed, candidate, make_policy(domain, settings), reply=reply, needs_seed=True)


def judge(
    seed: Input | Document,
    candidate: Input | Document,
    policy: Policy,
    folder: Path | None = None,
    *,
    reply: bool = False,
    needs_seed: bool = False,
    is_folder: bool = False,
    lay_out: LayOut | None = None,
) -> Verdict:
    """`folder` is where the files of a mapping lie, for the policy's patterns.

    `is_folder` and `lay_out` say what a mapping cannot: that one file is a folder's, and with which modes
    to write the candidate for the validators.
    """
    pair = Pair(seed, candidate, policy, folder, reply=reply, is_folder=is_folder)
    with collector_paused():
        report, subjects, documents = pair.compare()
        if needs_seed and not any(old.weight for old, _ in documents):
            raise empty_seed()
        violations = violations_of(report, subjects, list(_rules(pair)))
    for problem in pair.reply_problems:
        where = f" (line {problem.span.line} of the reply)" if problem.span and problem.span.line else ""
        violations.append(Violation(kind="reply", message=printable(problem.message + where), problem=problem))
    violations += _crossed(pair, report)
    on_disk = Path(candidate) if isinstance(candidate, os.PathLike) and not reply else None
    violations += _invalid(pair, lay_out or copier(pair, documents[0][1], on_disk))
    return Verdict(report=report, violations=tuple(sorted(violations, key=_urgency)), _documents=documents)


def _rules(pair: Pair) -> Iterator[Rule]:
    for terms in pair.policy.layers(pair.common):
        yield from terms.rules
    for section, names in pair.partial.items():
        yield from (replace(rule, scope=names.__contains__) for rule in section.rules)


def _crossed(pair: Pair, report: Report) -> Iterator[Violation]:
    """A section's thresholds hold for each of its files, and the others for the whole."""
    yield from crossed(
        {key: bound for terms in pair.terms_of_the_whole for key, bound in terms.thresholds.items()}, report
    )
    for name in pair.changed() if pair.is_folder else ():
        thresholds = {key: bound for section in pair.sections[name] for key, bound in section.thresholds.items()}
        # A new file has no shares.
        if thresholds and name in pair.seed:
            yield from crossed(thresholds, pair.compare_files([name]).report, name)


def _invalid(pair: Pair, lay_out: LayOut) -> Iterator[Violation]:
    """A section's validators see each of its files that changed, and the others the whole."""
    for validator in (validator for terms in pair.terms_of_the_whole for validator in terms.validators):
        if not pair.candidate:
            yield Violation(kind="validator", message="There is no file to validate. Restore the document.")
            return
        yield from faults(validator, lay_out, [""])
    changed = [name for name in pair.changed() if name in pair.candidate] if pair.is_folder else []
    for section in dict.fromkeys(section for name in changed for section in pair.sections[name]):
        for validator in section.validators:
            yield from faults(validator, lay_out, [name for name in changed if section in pair.sections[name]])


def _urgency(violation: Violation) -> tuple[int, float]:
    """What holds for the whole comes first, since feedback tells only the first few."""
    if violation.change:
        return 3 + 2 * WORST_FIRST.index(violation.change.severity), -violation.change.weight
    return {"reply": 0, "missing": 1, "threshold": 2, "validator": 2}.get(violation.kind, 4), 0
