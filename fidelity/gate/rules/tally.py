"""Count what each rule matches, and name what no rule accounts for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from fidelity.align.subjects import Subject
from fidelity.gate.rules import messages
from fidelity.gate.rules.index import RuleIndex
from fidelity.gate.rules.parts import Part
from fidelity.gate.rules.rule import Rule
from fidelity.gate.rules.words import Edit, edits_within
from fidelity.report import Report
from fidelity.tree import Problem
from fidelity.verdict import Violation

_Match = Part | Edit | Problem


def violations_of(report: Report, subjects: Sequence[Subject], rules: Sequence[Rule]) -> list[Violation]:
    parts = [Part(change, subject) for change, subject in zip(report.changes, subjects, strict=True)]
    return list(_Tally(parts, report.problems, rules).violations())


class _Tally:
    def __init__(self, parts: list[Part], problems: Sequence[Problem], rules: Sequence[Rule]) -> None:
        self._parts, self._problems = parts, problems
        self._matches: dict[Rule, list[_Match]] = {
            rule: [each for each in problems if rule.covers(each)] if rule.code else [] for rule in rules
        }
        index = RuleIndex(rules)
        for part in parts if rules else ():
            for rule, match in _matching(index, part, set()):
                self._matches[rule].append(match)
        self._edits: dict[Part, list[Edit]] = defaultdict(list)
        whole = {(rule, id(match)) for rule, matches in self._matches.items() for match in matches}
        for edit in edits_within(parts, index) if any(rule.has_values for rule in rules) else ():
            for part in edit.parts:
                self._edits[part].append(edit)
            for rule in edit.rules:
                if not any((rule, id(part)) in whole for part in edit.parts):
                    self._matches[rule].append(edit)
        # By identity, since two problems may be equal.
        self._permitted: set[int] = set()
        for rule in sorted(rules, key=lambda rule: rule.count is not None and not rule.expected):
            self._permit(rule)

    def _permit(self, rule: Rule) -> None:
        matches = self._matches[rule]
        if rule.count is not None and not rule.expected:
            matches = [match for match in matches if self._is_open(match)][: rule.count]
        self._permitted.update(map(id, matches))

    def _is_open(self, match: _Match) -> bool:
        if isinstance(match, Part):
            return any(True for _ in self._left_of(match))
        within = match.parts if isinstance(match, Edit) else []
        return id(match) not in self._permitted and not (within and self._permitted.issuperset(map(id, within)))

    def _left_of(self, part: Part) -> Iterator[Part | Edit]:
        """The largest pieces of which nothing is permitted."""
        if id(part) in self._permitted:
            return
        if edits := self._edits.get(part):
            pieces: Sequence[Part | Edit] = edits
            left: list[Part | Edit] = [edit for edit in edits if id(edit) not in self._permitted]
        else:
            pieces = part.members if self._permitted else []
            left = [piece for member in pieces if isinstance(member, Part) for piece in self._left_of(member)]
        yield from [part] if left == pieces else left

    def violations(self) -> Iterator[Violation]:
        for rule, matches in self._matches.items():
            if rule.expected:
                yield from _miscounted(rule, matches)
        for part in self._parts:
            left = list(self._left_of(part))
            for pieces in _neighbours(part, left) if left else ():
                message = messages.unwanted(pieces)
                yield Violation(kind="change", message=message, change=part.change, _partial=pieces != [part])
        for problem in self._problems:
            if id(problem) not in self._permitted:
                yield Violation(kind="problem", message=messages.new_problem(problem), problem=problem)


def _matching(index: RuleIndex, part: Part, done: set[Rule]) -> Iterator[tuple[Rule, Part]]:
    """`done` are the rules that matched what the part lies in."""
    matching = [rule for rule in index.for_parts([part]) if rule not in done and rule.matches(part)]
    yield from ((rule, part) for rule in matching)
    done = done.union(matching) if matching else done
    for member in part.members:
        yield from _matching(index, member, done)


def _neighbours(part: Part, left: list[Part | Edit]) -> Iterator[list[Part | Edit]]:
    """The members of a run that stand together, which one sentence can name."""
    indexes = {id(member): index for index, member in enumerate(part.members)} if left != [part] else {}
    offsets = [indexes[id(each)] - rank if id(each) in indexes else -1 - rank for rank, each in enumerate(left)]
    for _, group in groupby(zip(offsets, left, strict=True), lambda pair: pair[0]):
        yield [each for _, each in group]


def _miscounted(rule: Rule, matches: list[_Match]) -> Iterator[Violation]:
    count = rule.count or 0
    if len(matches) < count:
        yield Violation(kind="missing", message=messages.missing(rule, len(matches)), rule=rule.data)
    elif len(matches) > count:
        for match in matches:
            problem = match if isinstance(match, Problem) else None
            part = match.parts[0] if isinstance(match, Edit) else match
            change = part.change if isinstance(part, Part) else None
            message = messages.surplus(match, len(matches), count)
            yield Violation(kind="surplus", message=message, change=change, problem=problem, rule=rule.data)
