"""Collect the findings, and settle what depends on all of them: runs, heirs, and the weight of moves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from operator import mul

from fidelity.align.findings import (
    LEAST,
    Finding,
    addition_of,
    corruption_of,
    deletion_of,
    move_of,
    renaming_of,
    replacement_of,
)
from fidelity.align.inheritance import explains, unexplained
from fidelity.align.places import Place, extent_over
from fidelity.align.runs import (
    Wrong,
    path_range,
    runs_of_moves,
    runs_of_siblings,
    runs_of_values,
    share_of_move,
)
from fidelity.align.subjects import Nodes, Subject


class Findings:
    def __init__(self, with_subjects: bool) -> None:
        # They keep every changed text's words in memory.
        self._with_subjects = with_subjects
        self._found: list[Finding] = []
        self._inherited: list[tuple[Place, Place]] = []
        self._wrong: list[Wrong] = []
        self._relinked: list[tuple[Place, Place]] = []
        self._late: list[tuple[Finding, Sequence[Place], Callable[[float], float]]] = []

    def add(self, finding: Finding, place: Place, subject: Subject = None) -> None:
        """Record a finding at `place`, which is the seed's unless the seed has none."""
        finding.order = place.order
        if self._with_subjects:
            finding.subject = subject
        self._found.append(finding)
        _charge(place, finding.deletion + finding.corruption)

    def deleted(self, places: Sequence[Place]) -> None:
        """Report siblings that are gone, neighbours as one run."""
        for run in runs_of_siblings(places):
            self.add(deletion_of(run), run[0], Nodes(run, ()))

    def added(self, places: Sequence[Place]) -> None:
        for run in runs_of_siblings(places):
            self.add(addition_of(run), run[0], Nodes((), run))

    def replaced(self, seed: Place, candidate: Place) -> Finding:
        finding = replacement_of(seed, candidate)
        self.add(finding, seed, Nodes((seed,), (candidate,)))
        return finding

    def wrong_value(self, seed: Place, candidate: Place) -> None:
        """As `replaced`, for a leaf that may be one of a run."""
        if seed.node.kind.runs and seed.node.kind is candidate.node.kind:
            self._wrong.append(Wrong(seed, candidate, len(self._found)))
        self.replaced(seed, candidate)

    def renamed(self, seed: Place, candidate: Place) -> None:
        finding = renaming_of(seed, candidate)
        self.add(finding, seed)
        self.weigh_later(finding, [seed], partial(min, seed.node.kind.unit))

    def moved(self, pairs: Sequence[tuple[Place, Place]]) -> None:
        """Report nodes that stand elsewhere, those that moved together as one."""
        for seeds, candidates in runs_of_moves(pairs):
            finding = move_of(seeds, candidates)
            self.add(finding, seeds[0], Nodes(seeds, candidates))
            self.weigh_later(finding, seeds, partial(mul, share_of_move(seeds, candidates)))

    def weigh_later(self, finding: Finding, places: Sequence[Place], share: Callable[[float], float]) -> None:
        """Give a finding, as corruption, a share of the weight that the changes inside the places leave."""
        self._late.append((finding, places, share))

    def inherited(self, seed: Place, candidate: Place) -> None:
        """Report a value that both sides inherit, unless the change where it is written is reported."""
        # Most follow from the change just before them, and need not be kept until the end.
        last = self._found[-1] if self._found else None
        if not (last and explains((last.seed, last.candidate), (seed, candidate))):
            self._inherited.append((seed, candidate))

    def relinked(self, seed: Place, candidate: Place) -> None:
        """Report a pair of which only one has the references, unless it has changed anyway."""
        self._relinked.append((seed, candidate))

    def finish(self) -> list[Finding]:
        self._settle_inherited()
        self._settle_relinked()
        for finding, places, share in sorted(self._late, key=lambda late: -len(late[0].order)):
            for place in places:
                weight = share(max(place.weight - place.lost, 0.0))
                finding.corruption += weight
                _charge(place, weight)
        self._join_runs()
        for finding in self._found:
            if (lacking := LEAST - finding.weight) > 0:
                if finding.kind == "added":
                    finding.addition += lacking
                elif finding.kind == "deleted":
                    finding.deletion += lacking
                else:
                    finding.corruption += lacking
        return sorted(self._found, key=lambda finding: finding.order)

    def _join_runs(self) -> None:
        if not self._wrong:
            return
        joined = set()
        for run in runs_of_values(self._wrong):
            first, *others = parts = [self._found[each.finding] for each in run]
            seeds, candidates = [each.seed for each in run], [each.candidate for each in run]
            first.path = path_range(first.path, others[-1].path)
            first.before, first.after = (" ".join(place.quote for place in side) for side in (seeds, candidates))
            first.seed, first.candidate = extent_over(seeds), extent_over(candidates)
            first.subject = first.subject and Nodes(seeds, candidates)
            first.corruption = sum(part.corruption for part in parts)
            joined |= {each.finding for each in run[1:]}
        self._found = [finding for index, finding in enumerate(self._found) if index not in joined]

    def _settle_inherited(self) -> None:
        if not self._inherited:
            return
        reported = [(finding.seed, finding.candidate) for finding in self._found]
        for pair, origins, note in unexplained(self._inherited, reported):
            finding = self.replaced(*pair)
            finding.note = note
            if origins:
                # A default was written nowhere.
                sides = zip(origins, (finding.seed, finding.candidate), strict=True)
                finding.seed, finding.candidate = (origin if origin[0] >= 0 else own for origin, own in sides)

    def _settle_relinked(self) -> None:
        if not self._relinked:
            return
        changed = {finding.order[:depth] for finding in self._found for depth in range(1, len(finding.order) + 1)}
        for seed, candidate in self._relinked:
            if seed.order not in changed:
                finding = corruption_of(seed, candidate, "major")
                finding.note = "other references lead here now"
                self.add(finding, seed)


def _charge(place: Place | None, weight: float) -> None:
    while place and weight:
        place.lost += weight
        place = place.parent
