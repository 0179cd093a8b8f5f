"""Walk down two trees, entering only what differs."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from fidelity.align.collector import Findings
from fidelity.align.features import ALIKE, containment, features_of
from fidelity.align.findings import Finding
from fidelity.align.flow import take_reflowed, text_of
from fidelity.align.kinship import are_other_fields, are_other_records, edited_in_place, is_edited
from fidelity.align.leftovers import Leftovers
from fidelity.align.matching import Matching
from fidelity.align.places import Place
from fidelity.align.position import facing
from fidelity.align.problems import ProblemMatcher
from fidelity.align.references import resolve_references
from fidelity.align.regions import compare_as_text, has_swallowed
from fidelity.align.relocation import relocate
from fidelity.align.siblings import match, match_ends
from fidelity.align.tables import align_columns
from fidelity.align.text import compare_texts
from fidelity.align.values import agree, agree_throughout, both_inherited
from fidelity.tree import Document, Group, Node, Problem, Table, Text, Verbatim


def align(
    seed_root: Node, candidate_root: Node, seed: Document, candidate: Document, with_subjects: bool
) -> tuple[list[Finding], list[Problem]]:
    """The differences between two trees, in the seed's order, and the candidate's new problems."""
    seed_root, candidate_root = resolve_references(seed_root, candidate_root)
    return _Aligner(seed, candidate, with_subjects).run(Place(seed_root, seed), Place(candidate_root, candidate))


class _Aligner:
    def __init__(self, seed: Document, candidate: Document, with_subjects: bool) -> None:
        self._options = seed._options
        self._findings = Findings(with_subjects)
        self._problems = ProblemMatcher(seed, candidate)
        self._pending: list[tuple[Place, Place]] = []
        self._gaps: list[Leftovers] = []

    def run(self, seed: Place, candidate: Place) -> tuple[list[Finding], list[Problem]]:
        self._pending.append((seed, candidate))
        while self._pending:
            while self._pending:
                pair = self._pending.pop()
                waiting = len(self._pending)
                self._compare(*pair)
                # Depth first, and the first child first.
                if len(self._pending) > waiting + 1:
                    self._pending[waiting:] = self._pending[waiting:][::-1]
            if self._gaps:
                self._settle_gaps()
        return self._findings.finish(), self._problems.new_problems(seed.node, candidate.node)

    def _settle_gaps(self) -> None:
        """With the whole document seen, account for every leftover. The pairs that this makes are pending."""
        gaps, self._gaps = self._gaps, []
        self._pending += relocate(gaps, self._findings)
        for gap in gaps:
            compare_as_text(gap, self._findings, self._problems.broken)
            self._close(gap)

    def _compare(self, seed: Place, candidate: Place) -> None:
        candidate.twin = seed
        if self._problems.watched:
            self._problems.note_pair(seed, candidate)
        old, new = seed.node, candidate.node
        if old.digest == new.digest:
            return
        renamed = old.name != new.name or old.kind.name != new.kind.name
        if isinstance(old, Group) and isinstance(new, Group):
            if old.label != new.label:
                self._findings.relinked(seed, candidate)
            if renamed and seed.parent:
                self._findings.renamed(seed, candidate)
            self._compare_groups(seed, candidate)
        elif isinstance(old, (Text, Verbatim)) and type(old) is type(new):
            if renamed and containment(features_of(old), features_of(new)) < ALIKE:
                self._findings.replaced(seed, candidate)
                return
            if renamed:
                self._findings.renamed(seed, candidate)
            self._pending += compare_texts([seed], [candidate], self._findings)
        elif agree(old, new, self._options):
            if renamed:
                self._findings.renamed(seed, candidate)
        elif both_inherited(old, new) and not renamed:
            self._findings.inherited(seed, candidate)
        else:
            self._findings.wrong_value(seed, candidate)

    def _compare_groups(self, seed: Place, candidate: Place) -> None:
        if isinstance(seed.node, Table) and isinstance(candidate.node, Table):
            seed, candidate, headers = align_columns(seed, candidate, self._findings)
            self._pending += headers
        old, new = seed.node.children, candidate.node.children
        watched = self._problems.watched_children(candidate)
        if not self._problems.broken and (edited := edited_in_place(old, new)) is not None:
            for index in sorted({*edited, *watched}) if watched else edited:
                self._pending.append((seed.child(index), candidate.child(index)))
        else:
            self._match_children(seed, candidate, watched)

    def _match_children(self, seed: Place, candidate: Place, watched: Collection[int]) -> None:
        old, new = seed.node.children, candidate.node.children
        matching = Matching(old, new, seed.node.kind.ordered)
        if self._options.tolerance or self._options.relative_tolerance:
            match_ends(matching, partial(agree_throughout, options=self._options))
        match(matching)
        if self._problems.broken:
            for i, j in matching.pairs():
                if self._is_misread(old[i], new[j]):
                    matching.unpair(i)
        reflowed = take_reflowed(matching)
        moved = matching.moved()
        places = {i: (seed.child(i), candidate.child(matching.forward[i])) for i in moved}
        self._findings.moved(list(places.values()))
        for group in reflowed:
            seeds = [text_of(seed.child(i)) for i in group.seed]
            candidates = [text_of(candidate.child(j)) for j in group.candidate]
            for place in candidates:
                place.twin = seeds[0]
            self._pending += compare_texts(seeds, candidates, self._findings)
        differing = {*matching.edited(), *(matching.backward[j] for j in watched if matching.backward[j] >= 0)}
        for i in sorted(differing.difference(group.seed[0] for group in reflowed)):
            self._pending.append(places.get(i) or (seed.child(i), candidate.child(matching.forward[i])))
        for gap in matching.gaps(moved):
            self._open(Leftovers(seed, list(map(seed.child, gap.seed)), list(map(candidate.child, gap.candidate))))

    def _open(self, gap: Leftovers) -> None:
        """Pair at once what was edited in place. The rest may yet turn up elsewhere."""
        sure = [
            (seed, candidate)
            for seed, candidate in _facing(gap)
            if not self._is_misread(seed.node, candidate.node) and is_edited(seed.node, candidate.node)
        ]
        if sure:
            self._pending += sure
            gap.drop({place for pair in sure for place in pair})
        if gap.seed or gap.candidate:
            self._gaps.append(gap)

    def _close(self, gap: Leftovers) -> None:
        """What stands in another's place replaced it, and the rest was deleted or added."""
        pairs = [pair for pair in _facing(gap) if not are_other_fields(*pair, self._options)]
        for seed, candidate in pairs:
            if are_other_records(seed, candidate, self._options):
                self._problems.note_pair(seed, candidate)
                self._findings.replaced(seed, candidate)
            else:
                self._pending.append((seed, candidate))
        gap.drop({place for pair in pairs for place in pair})
        self._findings.deleted(gap.seed)
        self._findings.added(gap.candidate)

    def _is_misread(self, seed: Node, candidate: Node) -> bool:
        broken = self._problems.broken
        return has_swallowed(seed, candidate, broken) or has_swallowed(candidate, seed, broken)


def _facing(gap: Leftovers) -> list[tuple[Place, Place]]:
    if not gap.seed or not gap.candidate:
        return []
    pairs = facing([place.node for place in gap.seed], [place.node for place in gap.candidate])
    return [(gap.seed[i], gap.candidate[j]) for i, j in pairs]
