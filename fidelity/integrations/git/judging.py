"""A verdict for each changed file."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from fidelity.detection import MIXED, TEXT
from fidelity.errors import DomainError, FidelityError, FidelityWarning, PolicyError, SourceError
from fidelity.gate.checking import judge
from fidelity.gate.policies import Policy, Terms
from fidelity.integrations.git.contents import Contents, contents_of
from fidelity.integrations.git.edits import LINK, SUBMODULE, Comparison, Edit, Side
from fidelity.integrations.git.renames import with_renames
from fidelity.render.results import Failure, Result
from fidelity.render.wording import Folders
from fidelity.verdict import Verdict

_KINDS = {LINK: "a link", SUBMODULE: "a submodule"}


def judge_edits(
    found: Comparison, policy: Policy, wanted: Callable[[Edit], bool] | None = None
) -> list[Result | Failure]:
    """The results of the edits that are `wanted`, by default those of the chosen files, in the order of their names."""
    repository = found.repository
    # A policy is kept outside the repository to be out of an edit's reach, and is still written for its files.
    if policy.root and not policy.root.is_relative_to(top := Path(os.path.realpath(repository.top))):
        policy = replace(policy, root=top)
    sides = [side for edit in found.edits for side in edit.sides]
    results: list[Result | Failure] = [Failure(*each) for each in found.troubles.items() if each[0] in found.chosen]
    with contents_of(repository, sides, policy.options.max_bytes) as contents:
        edits = with_renames(found.edits, contents)
        edits = list(filter(wanted or (lambda edit: any(side.name in found.chosen for side in edit.sides)), edits))
        names = [edit.sides[0].name for edit in edits] + [each.name for each in results]
        unmet = list(_unmet_expectations(names, policy, repository.top)) if policy.expects else []
        results += [_result(edit, contents, policy, repository.top) for edit in edits]
    results.sort(key=lambda result: result.name)
    return [*unmet, *(_seen_from_here(each, repository.top) for each in results)]


def judge_files(old: dict[str, bytes], new: dict[str, bytes], policy: Policy, top: Path | None) -> Verdict:
    try:
        return judge(old, new, policy, top)
    except DomainError:
        if policy.domain is not None:
            raise
        # No domain was chosen, so none can be the wrong one.
        with warnings.catch_warnings(action="ignore", category=FidelityWarning):
            return judge(old, new, replace(policy, domain=MIXED), top)


def for_sides(edit: Edit, policy: Policy) -> Policy:
    """A link or a submodule is one line of text, whatever its name."""
    return policy if edit.sides[0].is_file else replace(policy, domain=TEXT)


def note_on(edit: Edit) -> str:
    """What happened to the file, apart from its content."""
    old, new = edit
    if not old or not new:
        kind = _KINDS.get(edit.sides[0].mode)
        return ("new" if new else "deleted") + (f", {kind}" if kind else "")
    notes = [f"renamed from {old.name}"] if old.name != new.name else []
    if old.mode != new.mode and old.is_file and new.is_file:
        notes.append(f"mode {old.mode[-3:]} to {new.mode[-3:]}")
    elif old.mode != new.mode:
        notes.append(f"was {_KINDS.get(old.mode, 'a file')}, now {_KINDS.get(new.mode, 'a file')}")
    return ", ".join(notes)


def _unmet_expectations(names: list[str], policy: Policy, top: Path) -> Iterator[Result]:
    """An expect rule needs one changed file. With none it would go unchecked, and with several be asked of each."""
    for terms in policy.layers(policy.sections):
        if not terms.expects:
            continue
        count = sum(not terms.patterns or terms in policy.sections_for(name, top) for name in names)
        among = f" among {', '.join(terms.patterns)}" if terms.patterns else ""
        if count > 1:
            raise PolicyError(
                f"an expect rule describes the edit to one file, but {count:,} have changed{among};"
                " name that one, as in `fidelity git -- PATH`, or use allow"
            )
        if not count:
            yield Result(f"no file has changed{among}", judge({}, {}, Policy(TEXT, Terms(rules=terms.rules))))


def _seen_from_here(result: Result | Failure, top: Path) -> Result | Failure:
    """With paths that lead to the file from the working directory."""
    if (way := os.path.relpath(top)) == os.curdir:
        return result
    name, folder = os.path.relpath(top / result.name), os.path.join(way, "")
    if isinstance(result, Failure):
        return result._replace(name=name)
    return result._replace(name=name, folders=Folders(folder, folder))


def _result(edit: Edit, contents: Contents, policy: Policy, top: Path) -> Result | Failure:
    try:
        verdict = _verdict(edit, contents, policy, top)
    except (FidelityError, OSError) as error:
        return Failure(edit.name, str(error))
    # A new file has nothing to retain, and a link or a deleted file nothing to validate.
    waived = [] if edit.old else ["change", "threshold"]
    waived += [] if edit.new and any(side.is_file for side in edit.sides) else ["validator"]
    verdict = replace(verdict, violations=tuple(each for each in verdict.violations if each.kind not in waived))
    return Result(edit.name, verdict, note=note_on(edit))


def _verdict(edit: Edit, contents: Contents, policy: Policy, top: Path) -> Verdict:
    def files(side: Side | None) -> dict[str, bytes]:
        return {side.name: contents.of(side)} if side else {}

    old, new = edit
    try:
        return judge_files(files(old), files(new), for_sides(edit, policy), top)
    except SourceError:
        if policy.expects or not (old and new and old.object_id == new.object_id and old.is_file == new.is_file):
            raise
        # However large or unreadable it is, a file that only moved is intact.
        return judge({}, {}, Policy(TEXT, Terms()))
