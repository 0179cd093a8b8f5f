"""Follow each change against the seed from step to step, to know which steps made it.

Changes merge, split and turn into other kinds, so what is followed is their words: those that are missing
from the seed, and those that stand there instead. A change comes from the steps of its words.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from fidelity.gate.histories.blame import Line, blame, inherit, inherit_lines, lost_and_gained, words_in
from fidelity.gate.histories.edits import Edit, Side, ends
from fidelity.report import Change
from fidelity.scoring import plain_path

# The last step of a path into a text.
_WITHIN_TEXT = re.compile(r" > (?:(?:after )?(?:word|line)s? \d+(?:-\d+)?|start|break)$")


class Trace(NamedTuple):
    """A change, and where its parts come from."""

    change: Change
    #: The step of a word that was overwritten, and not deleted, is negative.
    lost: list[Line]
    gained: list[Line]
    #: The steps that no word bears witness to, such as one that moved a paragraph a second time.
    others: tuple[int, ...] = ()

    @property
    def origins(self) -> tuple[int, ...]:
        steps = set(self.others).union(*(line.steps for line in (*self.lost, *self.gained)))
        return tuple(sorted({abs(step) for step in steps if step}))


def follow(earlier: Sequence[Trace], changes: Sequence[Change], edit: Edit, step: int) -> list[Trace]:
    """The traces of a step's changes against the seed, from those of the step before."""
    kept = dict(_same_changes(earlier, changes, edit))
    continued = set(kept.values())
    old = [trace for index, trace in enumerate(earlier) if index not in continued]
    new = {index: Trace(change, *lost_and_gained(change)) for index, change in enumerate(changes) if index not in kept}
    _follow_lost(old, list(new.values()), edit, step)
    _follow_gained(old, list(new.values()), edit, step)
    traces = dict(zip(new, _completed(old, list(new.values()), edit, step), strict=True))
    traces |= {index: _carried(earlier[before], changes[index], edit, step) for index, before in kept.items()}
    return [traces[index] for index in range(len(changes))]


def _same_changes(earlier: Sequence[Trace], changes: Sequence[Change], edit: Edit) -> Iterator[tuple[int, int]]:
    """The changes that the step left as they were: each one's index now, and before."""
    groups: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for index, trace in enumerate(earlier):
        groups[_identity(trace.change)][0].append(index)
    for index, change in enumerate(changes):
        groups[_identity(change)][1].append(index)
    for old, new in groups.values():
        if old and new and changes[new[0]].kind == "added":
            # The same text may have been taken out at one place, and put in at another.
            gained = earlier[old[0]].gained
            old = _left_alone({i: earlier[i].change for i in old}, gained, edit.removed)
            new = _left_alone({j: changes[j] for j in new}, gained, edit.written)
            if sorted(earlier[i].change.path for i in old) == sorted(changes[j].path for j in new):
                old.sort(key=lambda i: earlier[i].change.path)
                new.sort(key=lambda j: changes[j].path)
        yield from zip(new, old, strict=False)


def _left_alone(twins: dict[int, Change], text: Sequence[Line], side: Side) -> list[int]:
    """Of the additions with one text, those that are not the step's doing."""
    met = {index: change for index, change in twins.items() if side.meets(change.candidate)}
    # A value with no span of its own has its parent's, and so meets whatever was done to its siblings.
    named = [index for index, change in met.items() if _path(change) in side.paths]
    located = [index for index, change in met.items() if change.candidate and change.candidate.line]
    touched = set(list(dict.fromkeys(named + located))[: side.copies(text)])
    return [index for index in twins if index not in touched]


def _identity(change: Change) -> Hashable:
    # Paths and spans in the seed stay as they are. Those of an added node shift with what stands before it.
    if change.kind == "added" and not _WITHIN_TEXT.search(_path(change)):
        return change.candidate and change.candidate.file, change.after
    return change.kind, _path(change), change.seed, change.before, change.after


def _path(change: Change) -> str:
    return plain_path(change.path)


def _carried(trace: Trace, change: Change, edit: Edit, step: int) -> Trace:
    moved_again = change.kind == "moved" and edit.moved(change)
    renamed = change.path != trace.change.path and _path(trace.change) in edit.corrupted
    if moved_again or (renamed and change.kind == "added" and edit.written.meets(change.candidate)):
        return Trace(change, trace.lost, trace.gained, (*trace.others, step))
    return Trace(change, trace.lost, trace.gained, trace.others)


def _follow_lost(old: Sequence[Trace], new: Sequence[Trace], edit: Edit, step: int) -> None:
    # What the step took out of an earlier addition, it did not take from the seed.
    withdrawn = words_in(trace.change.after for trace in old) - words_in(trace.change.after for trace in new)
    for moves, edited in ((False, edit.removed.words - withdrawn), (True, edit.moved_words)):
        before, after = ([t for t in side if t.lost and (t.change.kind == "moved") == moves] for side in (old, new))
        for was, now in _by_place_in_seed(before, after):
            inherit([line for t in was for line in t.lost], [line for t in now for line in t.lost], edited)
        # Where there are no lines, only its text shows that a run of rows holds a row that was gone before.
        inherit_lines(
            [line for t in before if _is_unplaced(t) for line in t.lost if line.words not in edit.written.lines],
            [line for t in after if _is_unplaced(t) for line in t.lost if not any(line.steps)],
        )
        for trace in after:
            for line in trace.lost:
                is_overwritten = trace.change.kind == "corrupted" and not edit.deleted_words.keys() >= set(line.words)
                blame([line], edited, -step if is_overwritten else step)
                if trace.change.kind == "deleted":
                    # Whoever deletes a record answers for all of it, even if one of its values was wrong by then.
                    line.steps[:] = [step if known < 0 else known for known in line.steps]


def _is_unplaced(trace: Trace) -> bool:
    return trace.change.kind != "corrupted" and not (trace.change.seed and trace.change.seed.line)


def _by_place_in_seed(old: Sequence[Trace], new: Sequence[Trace]) -> list[tuple[list[Trace], list[Trace]]]:
    """Groups of changes that overlap in the seed or, in a file with no lines, lie in one node."""
    groups: defaultdict[Hashable, tuple[list[Trace], list[Trace]]] = defaultdict(lambda: ([], []))
    located = []
    for side, traces in enumerate((old, new)):
        for trace in traces:
            span = trace.change.seed
            if span and span.line:
                located.append((ends(span), side, trace))
            else:
                groups[span, _WITHIN_TEXT.sub("", _path(trace.change))][side].append(trace)
    first = reach = ("", -1, -1)
    for (start, end), side, trace in sorted(located, key=lambda each: each[0]):
        first, reach = start if start > reach else first, max(reach, end)
        groups[first][side].append(trace)
    return list(groups.values())


def _follow_gained(old: Sequence[Trace], new: Sequence[Trace], edit: Edit, step: int) -> None:
    before, after = (
        [line for t in _in_order(traces) if not side.holds(t.gained, t.change.candidate) for line in t.gained]
        for traces, side in ((old, edit.removed), (new, edit.written))
    )
    inherit(before, after, edit.written.words)
    for trace in new:
        if edit.written.meets(trace.change.candidate):
            blame(trace.gained, edit.written.words, step)


def _in_order(traces: Sequence[Trace]) -> list[Trace]:
    spans = ((trace.change.candidate, trace) for trace in traces)
    return [trace for _, trace in sorted(((ends(span)[0], t) for span, t in spans if span), key=lambda each: each[0])]


def _completed(old: Sequence[Trace], new: Sequence[Trace], edit: Edit, step: int) -> Iterator[Trace]:
    """The traces, with the steps that their words do not show."""
    by_path = {(trace.change.kind, _path(trace.change)): trace for trace in old}
    # Of two neighbours that were swapped, either may be the one that a report calls moved.
    moves = {number for trace in old if trace.change.kind == "moved" for number in trace.origins}
    for trace in new:
        change, origins, path = trace.change, trace.origins, _path(trace.change)
        former = by_path.get((change.kind, path))
        others = former.others if former and origins != (step,) else ()
        if change.kind == "moved" and edit.moved(change):
            others = (*others, step)
        elif former and change.kind == "added" and origins == (step,) and path in edit.corrupted:
            others = former.origins[:1]
        elif former and not origins:
            others = (*former.origins[:1], step) if path in edit.corrupted else former.origins
        elif not origins:
            others = (*moves,) if change.kind == "moved" and moves else (step,)
        yield trace._replace(others=others)
