"""What the reports are made from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from fidelity.render import wording
from fidelity.render.wording import Folders, counted
from fidelity.report import Change
from fidelity.tree import Problem
from fidelity.verdict import Verdict, Violation

#: The version of the layout that `to_data` writes.
RESULTS_VERSION = 1


class Result(NamedTuple):
    """One document, compared with its seed."""

    #: What the user calls the document, such as its path.
    name: str
    verdict: Verdict
    folders: Folders = Folders()
    #: False where no policy was asked for: the verdict is that of no rules, and the words are "intact" or not.
    gated: bool = True
    #: What else befell it, such as "new" or "renamed from a.ledger".
    note: str = ""


class Failure(NamedTuple):
    """One of several documents, which could not be compared."""

    name: str
    error: str


def title(result: Result | Failure) -> str:
    """The name with its note, printable."""
    note = result.note if isinstance(result, Result) else ""
    return wording.printable(f"{result.name} ({note})" if note else result.name)


def has_passed(result: Result | Failure) -> bool:
    return isinstance(result, Result) and result.verdict.passed


def has_shares(verdict: Verdict) -> bool:
    """The shares are of the seed, so they mean nothing for a file that is new or was empty."""
    return not verdict._documents or any(seed.weight for seed, _ in verdict._documents)


def needs_telling(result: Result | Failure) -> bool:
    """Whether a document has a section of its own among many. An intact one fails if an edit was expected."""
    return isinstance(result, Failure) or not (result.verdict.passed and result.verdict.report.intact)


def ids_at_fault(verdict: Verdict) -> set[int]:
    """Of the changes and problems that are in some violation."""
    return {id(each) for violation in verdict.violations for each in (violation.change, violation.problem)}


def permitted(verdict: Verdict) -> tuple[list[Change], list[Problem]]:
    """The changes, worst first, and the new problems that are in no violation."""
    at_fault = ids_at_fault(verdict)
    changes = [change for change in verdict.report.changes if id(change) not in at_fault]
    return wording.worst_first(changes), [each for each in verdict.report.problems if id(each) not in at_fault]


def change_at_fault(violation: Violation) -> Change | None:
    """The change to show for a violation, unless its message says all."""
    return violation.change if violation.kind == "change" else None


def label(violation: Violation) -> str:
    """What sort of violation it is, in a word or two."""
    change = change_at_fault(violation)
    return f"{change.severity} {change.kind}" if change else violation.kind


def headline(result: Result) -> str:
    verdict = result.verdict
    if not result.gated:
        return wording.verdict(verdict.report)
    changes, problems = permitted(verdict)
    counts = (verdict.violations, "violation"), (changes, "permitted change"), (problems, "permitted problem")
    found = ", ".join(counted(len(items), noun) for items, noun in counts if items)
    return f"{'Passed' if verdict.passed else 'Failed'}: {found or 'no changes'}"


def summed_up_violations(violations: Sequence[Violation]) -> str:
    parts = ", ".join(f"{count:,} {name}" for name, count in Counter(map(label, violations)).items())
    return f"… and {counted(len(violations), 'more violation')} ({parts})."


def tally(results: Sequence[Result | Failure]) -> str:
    """The one line that sums up many documents."""
    if not results:
        return "No documents to compare"
    counts = Counter(map(_outcome, results))
    order = ("failed", "not intact", "could not be compared", "passed", "intact")
    parts = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in order if counts[outcome])
    return f"{counted(len(results), 'document')}: {parts}"


def _outcome(result: Result | Failure) -> str:
    if isinstance(result, Failure):
        return "could not be compared"
    if result.gated:
        return "passed" if result.verdict.passed else "failed"
    return "intact" if result.verdict.passed else "not intact"


def to_data(results: Sequence[Result | Failure]) -> dict[str, Any]:
    """Plain JSON, as `results` in `verdict.schema.json` describes it."""
    entries = [
        {"name": each.name, "note": each.note or None, "verdict": each.verdict.to_dict(), "error": None}
        if isinstance(each, Result)
        else {"name": each.name, "note": None, "verdict": None, "error": each.error}
        for each in results
    ]
    return {"results_version": RESULTS_VERSION, "passed": all(map(has_passed, results)), "results": entries}
