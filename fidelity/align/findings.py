"""The differences that the aligner finds, each with its place and its weight."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from fidelity.align import severity
from fidelity.align.inheritance import explains, unexplained
from fidelity.align.places import Extent, Place, extent_over, path_of
from fidelity.align.runs import (
    Wrong,
    path_of_run,
    path_range,
    quote_of_run,
    runs_of_moves,
    runs_of_siblings,
    runs_of_values,
    share_of_move,
)
from fidelity.align.severity import Severity
from fidelity.align.subjects import Nodes, Subject
from fidelity.tree import Ambiguous, Group, Node, Number, Value, walk

ChangeKind = Literal["deleted", "corrupted", "added", "moved"]

#: The least that any change weighs.
LEAST = 0.25


@dataclass(slots=True)
class Finding:
    kind: ChangeKind
    path: str
    severity: Severity
    before: str | None = None
    after: str | None = None
    seed: Extent | None = None
    candidate: Extent | None = None
    deletion: float = 0.0
    corruption: float = 0.0
    addition: float = 0.0
    context: tuple[str, str] | None = None
    note: str | None = None
    order: tuple[int, ...] = ()
    subject: Subject = None

    @property
    def weight(self) -> float:
        return self.deletion + self.corruption + self.addition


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
            finding = _whole("deleted", run)
            finding.before, finding.seed = quote_of_run(run), extent_over(run)
            finding.deletion = sum(place.weight for place in run)
            self.add(finding, run[0], Nodes(run, ()))

    def added(self, places: Sequence[Place]) -> None:
        for run in runs_of_siblings(places):
            finding = _whole("added", run)
            finding.after, finding.candidate = quote_of_run(run), extent_over(run)
            finding.addition = sum(place.weight for place in run)
            self.add(finding, run[0], Nodes((), run))

    def replaced(self, seed: Place, candidate: Place) -> Finding:
        """Report a node that is wrong as a whole. Much more or less in its place is a surplus."""
        old, new = seed.node, candidate.node
        ratio = _count(new) / _count(old)
        if isinstance(old, Group) and isinstance(new, Group) and 0.5 <= ratio <= 2:
            ratio = 1
        # An inherited value weighs nothing until it is the one that is wrong.
        weight = seed.weight or old.kind.unit
        finding = _between(seed, candidate, severity.of_nodes([old, new]), seed.quote, candidate.quote)
        if old.name != new.name:
            finding.before, finding.after = _with_name(seed), _with_name(candidate)
        finding.corruption = weight * min(ratio, 1)
        finding.deletion = weight - finding.corruption
        finding.addition = candidate.weight * max(1 - 1 / ratio, 0)
        finding.note = next(
            (node.doubt for side in (old, new) for node in walk(side) if isinstance(node, Ambiguous)), None
        )
        if old.linked and finding.before == finding.after:
            finding.note = "it is written the same, but points to something else now"
        elif finding.before == finding.after and isinstance(old, Number) and isinstance(new, Number):
            finding.note = f"it is written the same, but read as {old.meaning} before and as {new.meaning} now"
        self.add(finding, seed, Nodes((seed,), (candidate,)))
        return finding

    def wrong_value(self, seed: Place, candidate: Place) -> None:
        """As `replaced`, for a leaf that may be one of a run."""
        if seed.node.kind.runs and seed.node.kind is candidate.node.kind:
            self._wrong.append(Wrong(seed, candidate, len(self._found)))
        self.replaced(seed, candidate)

    def renamed(self, seed: Place, candidate: Place) -> None:
        """Report a node whose name or kind is another, apart from what it holds."""
        old, new = seed.node, candidate.node
        if old.name == new.name:
            names = old.kind.name, new.kind.name
        else:
            names = old.name or old.kind.name, new.name or new.kind.name
        finding = _between(seed, candidate, severity.worst(map(severity.of_kind, (old.kind, new.kind))), *names)
        finding.seed, finding.candidate = _opening(seed), _opening(candidate)
        self.add(finding, seed)
        self.weigh_later(finding, [seed], lambda left: min(left, old.kind.unit))

    def moved(self, pairs: Sequence[tuple[Place, Place]]) -> None:
        """Report nodes that stand elsewhere, those that moved together as one."""
        for seeds, candidates in runs_of_moves(pairs):
            self._moved_run(seeds, candidates)

    def _moved_run(self, seeds: Sequence[Place], candidates: Sequence[Place]) -> None:
        finding = _whole("moved", seeds)
        finding.note = next((place.node.kind.why_ordered for place in seeds if place.node.kind.why_ordered), None)
        parents = seeds[0].parent, candidates[0].parent
        if finding.severity != "minor":
            essential = any(parent and parent.node.kind.importance == "essential" for parent in parents)
            finding.severity = "critical" if essential else "major"
        if parents[1] and parents[1].twin is not parents[0] and parents[1].path != (parents[0] and parents[0].path):
            finding.note = f"now in {parents[1].path or 'the top level'}"
        finding.before, finding.after = quote_of_run(seeds), quote_of_run(candidates)
        finding.seed, finding.candidate = extent_over(seeds), extent_over(candidates)
        self.add(finding, seeds[0], Nodes(seeds, candidates))
        share = share_of_move(seeds, candidates)
        self.weigh_later(finding, seeds, lambda left: left * share)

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
                finding = _between(seed, candidate, "major", seed.quote, candidate.quote)
                finding.note = "other references lead here now"
                self.add(finding, seed)


def _with_name(place: Place) -> str:
    name, quote = place.node.name, place.quote
    return quote if name is None or (isinstance(place.node, Group) and name in quote) else f"{place.label}: {quote}"


def _count(root: Node) -> float:
    """How many values and words the node holds, whatever they weigh."""
    if isinstance(root, Value):
        return 1
    leaves = (node for node in walk(root) if node.weight and not (isinstance(node, Group) and node.children))
    return sum(node.weight / (node.kind.unit or 1) for node in leaves) or 1


def _charge(place: Place | None, weight: float) -> None:
    while place and weight:
        place.lost += weight
        place = place.parent


def _between(seed: Place, candidate: Place, how_bad: Severity, before: str, after: str) -> Finding:
    return Finding("corrupted", path_of(seed), how_bad, before, after, seed.extent, candidate.extent)


def _opening(place: Place) -> Extent:
    """The first line of a node, where its name stands."""
    start, end = place.extent
    head = place.document._text(start, min(end, start + 200)) or ""
    return start, start + len(head.partition("\n")[0]) if head else end


def _whole(kind: ChangeKind, run: Sequence[Place]) -> Finding:
    return Finding(kind, path_of_run(run), severity.of_nodes(place.node for place in run))
