"""The checkpoints of a document, each against the one before and against the seed."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from fidelity.report import Report

#: The version of the layout that `History.to_dict` writes.
HISTORY_VERSION = 1
#: A step that loses this many points is flagged.
FLAGGED_DROP = 10

CheckpointKind = Literal["seed", "step", "outside", "restore"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkpoint:
    """One stored state of a document."""

    #: 0 for the seed. `restore` takes this number.
    number: int
    #: When it was stored, in UTC.
    time: datetime
    #: How it came about. An edit that was made without the guard is "outside".
    kind: CheckpointKind
    #: What the caller named the step, or "".
    label: str
    #: The seed has no step before it, and is compared with itself.
    against_previous: Report
    against_seed: Report
    #: The points, of 100, by which the score against the seed fell in this step. A repair has a negative drop.
    #: An empty seed gives no score, and there it is what the step did not retain of the one before.
    drop: float
    #: Nothing is a share of an empty document, so the scores against it are not shown.
    empty: bool

    @property
    def flagged(self) -> bool:
        """Whether the step lost 10 points or more."""
        return self.drop >= FLAGGED_DROP

    def __repr__(self) -> str:
        return f"<fidelity.Checkpoint {self.number}: {self.kind}, drop {self.drop:g}>"


@dataclass(frozen=True, slots=True, kw_only=True)
class History:
    """What a run of steps did to a document, and which step did what."""

    name: str
    #: The seed first.
    checkpoints: tuple[Checkpoint, ...]
    #: For each of `report.changes`, the numbers of the steps that made it what it is, the earliest first.
    #: Most changes have one. A run of deletions that grew, or an addition that was edited later, has several.
    origins: tuple[tuple[int, ...], ...]
    #: Whether what is on disk differs from the last checkpoint, or is gone.
    modified: bool

    @property
    def report(self) -> Report:
        """The last step against the seed."""
        return self.checkpoints[-1].against_seed

    def __repr__(self) -> str:
        return f"<fidelity.History {self.name!r}: checkpoints {len(self.checkpoints)}, changes {len(self.origins)}>"

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON."""
        checkpoints = [
            {
                "number": step.number,
                "time": step.time.isoformat(),
                "kind": step.kind,
                "label": step.label,
                "drop": step.drop,
                "flagged": step.flagged,
                "empty": step.empty,
                "against_previous": step.against_previous.to_dict(),
                "against_seed": step.against_seed.to_dict(),
            }
            for step in self.checkpoints
        ]
        return {
            "history_version": HISTORY_VERSION,
            "name": self.name,
            "modified": self.modified,
            "checkpoints": checkpoints,
            "report": self.report.to_dict(),
            "origins": [list(numbers) for numbers in self.origins],
        }
