"""The document that a step guards: read at the start, and replaced at the end if it is still as it was."""

from __future__ import annotations

import os
import stat
from dataclasses import replace
from pathlib import Path

from fidelity.errors import OptionError, SourceError, StoreError
from fidelity.gate.checking import judge
from fidelity.gate.files import AnyPath
from fidelity.gate.policies import Policy
from fidelity.gate.steps.checkpoints import describe, place_of, record, settled
from fidelity.gate.steps.readings import Reading
from fidelity.gate.steps.replacing import conflict
from fidelity.gate.steps.snapshots import Snapshot, as_document, lay_out, take_snapshot
from fidelity.gate.steps.working_copies import Work, with_occupied_folders
from fidelity.options import DEFAULTS
from fidelity.tree import Document
from fidelity.verdict import Verdict, Violation


class Original:
    """A document, and the policy that its edits are held to."""

    def __init__(self, path: AnyPath, policy: Policy, label: str | None, store: AnyPath | None) -> None:
        if not isinstance(label, str | None):
            raise OptionError(f"label must be text, not {label!r}")
        self.place, self.policy, self._label = place_of(path, store), policy, label
        self.is_folder = os.path.isdir(self.place.path)
        #: The path by the name that the caller gave it, which tells a file's format even if it is a link.
        self.given = self.place.path if self.is_folder else Path(os.path.realpath(Path(path).parent), Path(path).name)
        self._folder = self.given if self.is_folder else self.given.parent
        self.seed: Snapshot = {}
        self._parsed: Document | None = None

    def read(self) -> None:
        """Read the original, and refuse all that can be refused before the agent has spent anything."""
        if not os.path.exists(self.given):
            raise SourceError(f"no such file or folder: {self.given}; check the path, or create it empty first")
        with settled(self.place):
            self.seed = take_snapshot(self.place.path, self.policy.options)
        nearest = next(each for each in (self.place.store, *self.place.store.parents) if os.path.exists(each))
        if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK | os.X_OK):
            raise StoreError(f"cannot write to {nearest}, so no step can be stored; make it a writable folder")
        # An ambiguous domain or an unreadable seed shows here.
        (seed, _), *others = self.compared({})._documents
        # An empty seed takes its domain from each candidate.
        self._parsed = seed if seed.weight and not others else None

    def _document(self, snapshot: Snapshot) -> dict[str, bytes]:
        if self.is_folder:
            return as_document(snapshot)
        return {self.given.name: snapshot[self.place.path.name].data} if snapshot else {}

    def judge(self, work: Work) -> Verdict:
        faults = tuple(Violation(kind="change", message=fault) for fault in work.faults)
        if faults and not work.snapshot:
            return replace(self.compared({}), violations=faults)
        new = work.snapshot or {}

        def for_validators(scratch: Path) -> Path:
            lay_out(new if self.is_folder else {self.given.name: new[self.place.path.name]}, scratch)
            return scratch if self.is_folder else scratch / self.given.name

        seed, candidate = self._parsed or self._document(self.seed), self._document(new)
        verdict = judge(seed, candidate, self.policy, self._folder, is_folder=self.is_folder, lay_out=for_validators)
        return replace(verdict, violations=faults + verdict.violations)

    def compared(self, snapshot: Snapshot) -> Verdict:
        """For its report alone: no rule is applied, and no validator run."""
        seed, candidate = self._parsed or self._document(self.seed), self._document(snapshot)
        return judge(seed, candidate, self.policy.for_reading(), self._folder, is_folder=self.is_folder)

    def apply(self, new: Snapshot | None, verdict: Verdict) -> None:
        """Write the snapshot, if there is one. Either way, the verdict must be about the original as it is now."""
        path = self.place.path
        is_edit = new is not None and new != self.seed
        with settled(self.place, create=is_edit and path.exists()) as store:
            if not self.is_as_it_was() or (is_edit and store is None):
                raise conflict(self.given)
            if new is None or store is None or not is_edit:
                return
            try:
                mode = stat.S_IMODE(path.stat().st_mode) if self.is_folder else None
                row = describe("step", self._label, self._reading(verdict), mode)
                record(store, self.place, self.seed, with_occupied_folders(new, self.seed, path), row)
            except OSError as error:
                raise StoreError(f"cannot write {error.filename or path}: {error.strerror}; it is unchanged") from error

    def _reading(self, verdict: Verdict) -> Reading:
        (seed, _), *others = verdict._documents
        if not others:
            return Reading(None if seed._by_file else seed.domain, seed._options, {})
        files = {}
        for name in sorted({name for pair in verdict._documents for side in pair for name in side.formats}):
            sections = self.policy.sections_for(name, self._folder)
            if any(section.domain or section.options for section in sections):
                domain, options = self.policy.reading(sections)
                files[name] = Reading(domain, options or DEFAULTS, {})
        return Reading(self.policy.reading(())[0], self.policy.options, files)

    def is_as_it_was(self) -> bool:
        path = self.place.path
        try:
            is_same_place = Path(os.path.realpath(self.given)) == path and os.path.isdir(path) == self.is_folder
            return is_same_place and take_snapshot(path, self.policy.options) == self.seed
        except SourceError:
            return False
