"""What a policy makes of a report."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from fidelity.report import Change, Report
from fidelity.tree import Document, Problem

#: The version of the layout that `Verdict.to_dict` writes.
VERDICT_VERSION = 1

#: The bounds that a policy may set on a report.
THRESHOLDS = ("min_score", "min_retention", "max_deletion", "max_corruption", "max_addition")

ViolationKind = Literal["change", "problem", "missing", "surplus", "threshold", "validator", "reply"]

_TOLD = 12


@dataclass(frozen=True, slots=True, kw_only=True)
class Violation:
    """One reason why a candidate did not pass."""

    kind: ViolationKind
    #: What is wrong, where, and what to do. It is printable, and has several lines only for a validator's output.
    message: str
    #: The very object in the report, where one is at fault.
    change: Change | None = None
    problem: Problem | None = None
    #: The rule whose count was missed, as it was given.
    rule: dict[str, Any] | None = field(default=None, hash=False)
    #: Whether a rule permitted the rest of the change.
    _partial: bool = field(default=False, repr=False, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """Whether an edit did what its policy asks, and nothing else. It is true only if it passed."""

    report: Report
    #: The worst first.
    violations: tuple[Violation, ...]
    #: Each seed with its candidate, for a page that shows them. Files with policies of their own are a pair.
    _documents: tuple[tuple[Document, Document], ...] = field(default=(), repr=False, compare=False)

    @property
    def passed(self) -> bool:
        return not self.violations

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        outcome = "passed" if self.passed else f"failed, violations {len(self.violations)}"
        return f"<fidelity.Verdict {self.report.domain}: {outcome}>"

    def feedback(self) -> str:
        """A short text that tells a model what to restore, and where. It is empty if the edit passed."""
        if self.passed:
            return ""
        lines = ["The edit was rejected. Put these right, and change nothing else:"]
        lines += ["- " + violation.message.replace("\n", "\n    ") for violation in self.violations[:_TOLD]]
        if untold := len(self.violations[_TOLD:]):
            lines.append(f"- … and {untold:,} more. Start again from the original, and make only the edit asked for.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON. A violation gives its change or problem by its index in the report, if it is there."""
        indexes = {
            id(each): index for items in (self.report.changes, self.report.problems) for index, each in enumerate(items)
        }
        violations = [
            {
                "kind": each.kind,
                "message": each.message,
                "change": indexes.get(id(each.change)),
                "problem": indexes.get(id(each.problem)),
                "rule": each.rule,
                "reply_problem": asdict(each.problem) if each.problem and id(each.problem) not in indexes else None,
            }
            for each in self.violations
        ]
        return {
            "verdict_version": VERDICT_VERSION,
            "passed": self.passed,
            "violations": violations,
            "feedback": self.feedback(),
            "report": self.report.to_dict(),
        }
