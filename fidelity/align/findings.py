"""The differences that the aligner finds, each with its place and its weight."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fidelity.align import severity
from fidelity.align.places import Place, extent_over, path_of
from fidelity.align.runs import (
    path_of_run,
    quote_of_run,
)
from fidelity.align.severity import Severity
from fidelity.align.subjects import Subject
from fidelity.tree import Ambiguous, Extent, Group, Node, Number, Value, walk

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


def deletion_of(run: Sequence[Place]) -> Finding:
    finding = _of_run("deleted", run)
    finding.before, finding.seed = quote_of_run(run), extent_over(run)
    finding.deletion = sum(place.weight for place in run)
    return finding


def addition_of(run: Sequence[Place]) -> Finding:
    finding = _of_run("added", run)
    finding.after, finding.candidate = quote_of_run(run), extent_over(run)
    finding.addition = sum(place.weight for place in run)
    return finding


def corruption_of(seed: Place, candidate: Place, how_bad: Severity) -> Finding:
    """It quotes both nodes whole, and has no weight yet."""
    return Finding("corrupted", path_of(seed), how_bad, seed.quote, candidate.quote, seed.extent, candidate.extent)


def replacement_of(seed: Place, candidate: Place) -> Finding:
    """A node that is wrong as a whole. Much more or less in its place is a surplus."""
    old, new = seed.node, candidate.node
    finding = corruption_of(seed, candidate, severity.of_nodes([old, new]))
    if old.name != new.name:
        finding.before, finding.after = _with_name(seed), _with_name(candidate)
    ratio = _count(new) / _count(old)
    if isinstance(old, Group) and isinstance(new, Group) and 0.5 <= ratio <= 2:
        ratio = 1
    # An inherited value weighs nothing until it is the one that is wrong.
    weight = seed.weight or old.kind.unit
    finding.corruption = weight * min(ratio, 1)
    finding.deletion = weight - finding.corruption
    finding.addition = candidate.weight * max(1 - 1 / ratio, 0)
    finding.note = (finding.before == finding.after and _unseen_difference(old, new)) or _doubt(old) or _doubt(new)
    return finding


def renaming_of(seed: Place, candidate: Place) -> Finding:
    """A node whose name or kind is another, apart from what it holds. It has no weight yet."""
    old, new = seed.node, candidate.node
    if old.name == new.name:
        before, after = old.kind.name, new.kind.name
    else:
        before, after = old.name or old.kind.name, new.name or new.kind.name
    how_bad = severity.worst(map(severity.of_kind, (old.kind, new.kind)))
    return Finding("corrupted", path_of(seed), how_bad, before, after, _opening(seed), _opening(candidate))


def move_of(seeds: Sequence[Place], candidates: Sequence[Place]) -> Finding:
    """A run that stands elsewhere. It has no weight yet."""
    finding = _of_run("moved", seeds)
    finding.before, finding.after = quote_of_run(seeds), quote_of_run(candidates)
    finding.seed, finding.candidate = extent_over(seeds), extent_over(candidates)
    origin, destination = seeds[0].parent, candidates[0].parent
    if finding.severity != "minor":
        essential = any(parent and parent.node.kind.importance == "essential" for parent in (origin, destination))
        finding.severity = "critical" if essential else "major"
    if destination and destination.twin is not origin and destination.path != (origin and origin.path):
        finding.note = f"now in {destination.path or 'the top level'}"
    else:
        finding.note = next(filter(None, (place.node.kind._why_ordered for place in seeds)), None)
    return finding


def _of_run(kind: ChangeKind, run: Sequence[Place]) -> Finding:
    return Finding(kind, path_of_run(run), severity.of_nodes(place.node for place in run))


def _unseen_difference(old: Node, new: Node) -> str | None:
    """Why two nodes that are quoted alike differ."""
    if old.linked:
        return "it is written the same, but points to something else now"
    if isinstance(old, Number) and isinstance(new, Number):
        return f"it is written the same, but read as {old.meaning} before and as {new.meaning} now"
    return None


def _doubt(root: Node) -> str | None:
    for node in walk(root):
        if isinstance(node, Ambiguous):
            return node.doubt
    return None


def _with_name(place: Place) -> str:
    name, quote = place.node.name, place.quote
    return quote if name is None or (isinstance(place.node, Group) and name in quote) else f"{place.label}: {quote}"


def _count(root: Node) -> float:
    """How many values and words the node holds, whatever they weigh."""
    if isinstance(root, Value):
        return 1
    leaves = (node for node in walk(root) if node.weight and not (isinstance(node, Group) and node.children))
    return sum(node.weight / (node.kind.unit or 1) for node in leaves) or 1


def _opening(place: Place) -> Extent:
    """The first line of a node, where its name stands."""
    start, end = place.extent
    head = place.document._text(start, min(end, start + 200)) or ""
    return start, start + len(head.partition("\n")[0]) if head else end
