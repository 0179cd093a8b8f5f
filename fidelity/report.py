"""The report, and the formula behind its numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from fidelity.align import ChangeKind, Finding, Severity
from fidelity.options import Options, changed_options
from fidelity.tree import Problem, Span

#: Rises whenever the same pair would get other numbers.
METRIC_VERSION = 1
#: The version of the layout that `to_dict` writes and `report.schema.json` describes.
SCHEMA_VERSION = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """One difference between the seed and the candidate."""

    kind: ChangeKind
    path: str
    severity: Severity
    before: str | None
    after: str | None
    weight: float
    seed: Span | None
    candidate: Span | None
    #: For a change inside a text, the words that stand before it and after it.
    context: tuple[str, str] | None = None
    #: What the change needs in explanation, such as why a date is ambiguous.
    note: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """What an edit did to a document."""

    domain: str
    signature: str
    score: float
    retention: float
    deletion: float
    corruption: float
    addition: float
    #: The seed's weight, of which the shares are shares.
    weight: float
    unparsed: float
    changes: tuple[Change, ...]
    problems: tuple[Problem, ...]
    not_compared: tuple[str, ...]

    @property
    def intact(self) -> bool:
        """No change, and no new problem."""
        return not self.changes and not self.problems

    def __repr__(self) -> str:
        verdict = "intact" if self.intact else f"changes {len(self.changes)}, problems {len(self.problems)}"
        return f"<fidelity.Report {self.domain}: score {math.floor(self.score * 1e4) / 1e4:.4f}, {verdict}>"

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, as `report.schema.json` describes it."""
        data = asdict(self)
        for change in data["changes"]:
            change["context"] = change["context"] and list(change["context"])
        lists = {name: list(data[name]) for name in ("changes", "problems", "not_compared")}
        return {"schema_version": SCHEMA_VERSION, "intact": self.intact, **data, **lists}


def combined(reports: Sequence[Report], weight: float) -> Report:
    """One report of a folder whose files were compared apart."""

    def total(name: str) -> float:
        return math.fsum(getattr(report, name) * report.weight for report in reports) / weight

    domains = {report.domain for report in reports}
    return Report(
        domain=domains.pop() if len(domains) == 1 else "mixed",
        signature=";".join(sorted({report.signature for report in reports})),
        **_with_score(total("deletion"), total("corruption"), total("addition")),
        weight=weight,
        unparsed=total("unparsed"),
        changes=tuple(change for report in reports for change in report.changes),
        problems=tuple(problem for report in reports for problem in report.problems),
        not_compared=tuple(sorted({name for report in reports for name in report.not_compared})),
    )


def signature(domain: str, options: Options) -> str:
    settings = (f"{name}:{str(value).lower()}" for name, value in changed_options(options).items())
    return "|".join([f"fidelity:{METRIC_VERSION}", f"domain:{domain}", *settings])


def shares(findings: Sequence[Finding], problems: int, weight: float) -> dict[str, float]:
    """Retention, deletion, corruption, addition and the score."""
    deletion = math.fsum(finding.deletion for finding in findings) / weight
    corruption = math.fsum(finding.corruption for finding in findings) / weight
    addition = (math.fsum(finding.addition for finding in findings) + problems) / weight
    return _with_score(deletion, corruption, addition)


def _with_score(deletion: float, corruption: float, addition: float) -> dict[str, float]:
    # The least weight of a change can take the loss past the whole, and rounding can leave it just short.
    if (loss := deletion + corruption) > 1 - 1e-12:
        deletion, retention = deletion / loss, 0.0
        corruption = 1 - deletion
    else:
        retention = 1 - loss
    return {
        "score": retention / (1 + addition),
        "retention": retention,
        "deletion": deletion,
        "corruption": corruption,
        "addition": addition,
    }
