"""What a violation says to the model that made the edit."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.align.runs import path_range
from fidelity.align.scans import common_ends
from fidelity.gate.rules.parts import Part
from fidelity.gate.rules.rule import Rule
from fidelity.gate.rules.words import Edit
from fidelity.render.wording import both_ends, printable
from fidelity.tree import Problem, Span

_LONGEST = 240
# The words before a change are the seed's, so more of them might seem to undo an edit that was right.
_CONTEXT = 3
_REMEDIES = {"deleted": "Restore it.", "added": "Remove it.", "corrupted": "Change it back.", "moved": "Move it back."}
_VERBS = {"deleted": "delete", "added": "add", "corrupted": "change", "moved": "move"}


def unwanted(pieces: Sequence[Part | Edit]) -> str:
    """For one change, a part of one, or several neighbours in a run."""
    kind, sentence = _described(pieces)
    return f"{sentence}. {_REMEDIES[kind]}"


def new_problem(problem: Problem) -> str:
    return f"{_problem(problem)}. Mend it."


def missing(rule: Rule, found: int) -> str:
    if rule.code is not None:
        return printable(f"The problem {rule.code} was expected {_times(rule.count or 0)}, and arose {_times(found)}.")
    if rule.count == 1:
        return f"The requested edit was not made: {_request(rule)}."
    return f"The requested edit was made {_times(found)}, not {_times(rule.count or 0)}: {_request(rule)}."


def surplus(match: Part | Edit | Problem, found: int, count: int) -> str:
    sentence = _problem(match) if isinstance(match, Problem) else _described([match])[1]
    if not count:
        return f"{sentence}. That must not happen: undo it."
    return f"{sentence}. This was done {_times(found)}, and was asked for {_times(count)}: undo the surplus."


def _described(pieces: Sequence[Part | Edit]) -> tuple[str, str]:
    first, last = (each.parts[0] if isinstance(each, Edit) else each for each in (pieces[0], pieces[-1]))
    change, (seed, candidate) = first.change, first.spans
    if isinstance(edit := pieces[0], Edit):
        kind = "added" if not edit.before else "deleted" if not edit.after else "corrupted"
        before, after = edit.before, edit.after
    else:
        kind = change.kind
        sides = [each.sides for each in pieces if isinstance(each, Part)]
        before, after = ("\n".join(pair[side].text or "" for pair in sides) for side in (0, 1))
    if kind == "corrupted":
        before, after = _where_they_differ(before, after)
        event = f"{_quoted(before)} was changed to {_quoted(after)}"
    elif kind == "moved":
        event = f"{_quoted(before)} was moved" + (f" from {_place(seed)} of the original" if _place(seed) else "")
    else:
        event = f"{_quoted(before or after)} was {kind}"
    if change.context and (lead := " ".join(change.context[0].split()[-_CONTEXT:])):
        event += f" after {_quoted(lead)}"
    if marks := first.unquoted:
        event += f" with {marks[0].kind.name} {_quoted(marks[0].shown)}"
    if change.note:
        event += f" ({change.note})"
    place = _place(candidate) if candidate else _place(seed) and f"{_place(seed)} of the original"
    path = first.path if first is last else path_range(first.path, last.path)
    return kind, printable(f"{path} ({place}): {event}" if place else f"{path}: {event}")


def _problem(problem: Problem) -> str:
    place = _place(problem.span)
    return printable(f"New problem{place and ' at '}{place}: {both_ends(problem.message, _LONGEST)} [{problem.code}]")


def _place(span: Span | None) -> str:
    """Text with no name has one in angle brackets, which would tell a model nothing."""
    if span is None:
        return ""
    name = "" if span.file.startswith("<") else span.file
    return ", ".join(filter(None, [name, f"line {span.line}" if span.line else ""]))


def _request(rule: Rule) -> str:
    before, after = (wanted.text if wanted else "" for wanted in (rule.before, rule.after))
    if rule.kinds:
        verb = " or ".join(verb for kind, verb in _VERBS.items() if kind in rule.kinds)
    else:
        verb = "add" if rule.before and not before else "delete" if rule.after and not after else "change"
    if before and after:
        request = f"change {_quoted(before)} to {_quoted(after)}" if verb != "move" else f"move {_quoted(before)}"
    elif after and verb == "change":
        request = f"change the value to {_quoted(after)}"
    else:
        request = f"{verb} {_quoted(before or after) if before or after else 'something'}"
    if rule.path not in (None, "*"):
        request += f" at {rule.path}"
    if rule.severities:
        request += f" (a {' or '.join(rule.severities)} change)"
    return printable(request)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count) or f"{count:,} times"


def _quoted(text: str) -> str:
    return f"“{both_ends(text, _LONGEST)}”"


def _where_they_differ(before: str, after: str) -> tuple[str, str]:
    """Clipped in their middles, two long values might read alike."""
    if max(len(before), len(after)) <= _LONGEST:
        return before, after
    lead, trail = (max(length - _LONGEST // 6, 0) for length in common_ends(before, after))
    before, after = ("…" * bool(lead) + text[lead : len(text) - trail] + "…" * bool(trail) for text in (before, after))
    return before, after
