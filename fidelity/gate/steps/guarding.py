"""Let an agent edit a working copy, which replaces the original only if it passes."""

from __future__ import annotations

import inspect
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from fidelity.errors import ConflictError, OptionError, PatchError, RejectedError, SourceError, StoreError
from fidelity.gate.checking import judge
from fidelity.gate.policies import Policy, Settings, make_policy
from fidelity.gate.steps.checkpoints import AnyPath, describe, place_of, record, settled
from fidelity.gate.steps.replacing import conflict
from fidelity.gate.steps.snapshots import Snapshot, as_document, lay_out, take_snapshot
from fidelity.gate.steps.store import open_store
from fidelity.gate.steps.working_copies import Work, WorkingCopy, with_occupied_folders
from fidelity.gate.steps.workrooms import spare_from_clearing, workroom
from fidelity.options import Options
from fidelity.verdict import Verdict, Violation


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Step:
    """One attempt at an edit."""

    #: The working copy, which has the original's name. It is gone once the attempt is over.
    path: Path
    #: Counted from 1.
    attempt: int = 1
    #: Why the attempt before was rejected. It is empty in the first.
    feedback: str = ""
    #: None until the copy has been judged.
    verdict: Verdict | None = None


def guard(
    path: AnyPath,
    domain: str | None = None,
    *,
    label: str | None = None,
    store: AnyPath | None = None,
    **settings: Unpack[Settings],
) -> AbstractContextManager[Step]:
    """Give the block a working copy of a file or a folder. It replaces the original if it passes the policy.

    On leaving the block, raises `RejectedError` if it does not pass, and `ConflictError` if someone else has
    changed the original.
    """
    return Guarded(path, make_policy(domain, settings), label, store).attempt()


def retry(
    path: AnyPath,
    edit: Callable[[Step], object],
    domain: str | None = None,
    *,
    attempts: int = 3,
    label: str | None = None,
    store: AnyPath | None = None,
    **settings: Unpack[Settings],
) -> Verdict:
    """Call `edit(step)` on a fresh working copy until one passes, and return the last verdict."""
    return Guarded(path, make_policy(domain, settings), label, store).retry(edit, attempts)


class Guarded:
    """A document, and the policy that its edits are held to."""

    def __init__(self, path: AnyPath, policy: Policy, label: str | None, store: AnyPath | None) -> None:
        if not isinstance(label, str | None):
            raise OptionError(f"label must be text, not {label!r}")
        self._place, self._policy, self._label = place_of(path, store), policy, label
        self._is_folder = os.path.isdir(self._place.path)
        #: The path by the name that the caller gave it, which tells a file's format even if it is a link.
        self.given = self._place.path if self._is_folder else Path(os.path.realpath(Path(path).parent), Path(path).name)
        self._folder = self.given if self._is_folder else self.given.parent
        #: Where the last attempt that was not applied lies.
        self.kept: Path | None = None
        self._seed: Snapshot = {}

    def retry(
        self, edit: Callable[[Step], object], attempts: int, place_in: Callable[[Path], Path] | None = None
    ) -> Verdict:
        if type(attempts) is not int or attempts < 1:
            raise OptionError(f"attempts must be a whole number, 1 or more, not {attempts!r}")
        if not callable(edit):
            raise OptionError(f"edit must be a function that takes the step, not {type(edit).__name__}")
        feedback = ""
        for number in range(1, attempts + 1):
            try:
                with self.attempt(number, feedback, place_in) as step:
                    # Never run, it would change nothing, and so pass.
                    if inspect.iscoroutine(result := edit(step)):
                        result.close()
                        raise OptionError("edit must not be async; await it inside `with fidelity.guard(...)` instead")
            except RejectedError as error:
                verdict: Verdict = error.verdict
                if step.verdict is None:  # it came from a guard inside `edit`
                    raise
                feedback = verdict.feedback()
            except PatchError as error:
                feedback = str(error)
                verdict = replace(self._compared(self._seed), violations=(Violation(kind="reply", message=feedback),))
            else:
                assert step.verdict is not None
                return step.verdict
        return verdict

    @contextmanager
    def attempt(
        self, number: int = 1, feedback: str = "", place_in: Callable[[Path], Path] | None = None
    ) -> Iterator[Step]:
        """`place_in` takes an empty folder, and says where in it the copy is to be."""
        if number == 1:
            self._begin()
        with workroom() as room:
            path = place_in(room) if place_in else room / self.given.name
            copy = WorkingCopy(path, self._place.path, self._seed, self._is_folder)
            try:
                copy.lay_out()
            except OSError as error:
                raise StoreError(f"cannot make a working copy in {room}: {error.strerror}; set TMPDIR") from error
            step, work = Step(path=path, attempt=number, feedback=feedback), None
            try:
                yield step
                work = copy.read_back(self._policy.options)
                verdict = self._judge(work)
                object.__setattr__(step, "verdict", verdict)
                self._apply(work.snapshot if verdict.passed else None, verdict)
            except BaseException as error:
                self._keep_through(error, copy, work or copy.read_back(self._policy.options), room)
                raise
            if not verdict.passed:
                raise RejectedError(verdict, self._keep(copy, work, room, verdict.feedback()))

    def _begin(self) -> None:
        """Read the original, and refuse all that can be refused before the agent has spent anything."""
        if not os.path.exists(self.given):
            raise SourceError(f"no such file or folder: {self.given}; check the path, or create it empty first")
        with settled(self._place):
            self._seed = take_snapshot(self._place.path, self._policy.options)
        nearest = next(each for each in (self._place.store, *self._place.store.parents) if os.path.exists(each))
        if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK | os.X_OK):
            raise StoreError(f"cannot write to {nearest}, so no step can be stored; make it a writable folder")
        # An ambiguous domain or an unreadable seed shows here.
        self._compared({})

    def _document(self, snapshot: Snapshot) -> dict[str, bytes]:
        if self._is_folder:
            return as_document(snapshot)
        return {self.given.name: snapshot[self._place.path.name].data} if snapshot else {}

    def _judge(self, work: Work) -> Verdict:
        faults = tuple(Violation(kind="change", message=fault) for fault in work.faults)
        if faults and not work.snapshot:
            return replace(self._compared({}), violations=faults)
        new = work.snapshot or {}

        def for_validators(scratch: Path) -> Path:
            lay_out(new if self._is_folder else {self.given.name: new[self._place.path.name]}, scratch)
            return scratch if self._is_folder else scratch / self.given.name

        seed, candidate = self._document(self._seed), self._document(new)
        verdict = judge(seed, candidate, self._policy, self._folder, is_folder=self._is_folder, lay_out=for_validators)
        return replace(verdict, violations=faults + verdict.violations)

    def _compared(self, snapshot: Snapshot) -> Verdict:
        """For its report alone: no rule is applied, and no validator run."""
        seed, candidate = self._document(self._seed), self._document(snapshot)
        return judge(seed, candidate, self._policy.for_reading(), self._folder, is_folder=self._is_folder)

    def _apply(self, new: Snapshot | None, verdict: Verdict) -> None:
        """Write the snapshot, if there is one. Either way, the verdict must be about the original as it is now."""
        path = self._place.path
        is_edit = new is not None and new != self._seed
        with settled(self._place, create=is_edit and path.exists()) as store:
            if not self._is_as_it_was() or (is_edit and store is None):
                raise conflict(self.given)
            if new is None or store is None or not is_edit:
                return
            try:
                mode = stat.S_IMODE(path.stat().st_mode) if self._is_folder else None
                row = describe("step", self._label, *self._reading(verdict), mode)
                record(store, self._place, self._seed, with_occupied_folders(new, self._seed, path), row)
            except OSError as error:
                raise StoreError(f"cannot write {error.filename or path}: {error.strerror}; it is unchanged") from error

    def _reading(self, verdict: Verdict) -> tuple[str | None, Options]:
        """The domain and the options with which `score` would read the document as the verdict did."""
        (seed, _), *others = verdict._documents
        if others:
            return None, self._policy.options
        return None if seed._by_file else seed.domain, seed._options

    def _is_as_it_was(self) -> bool:
        path = self._place.path
        try:
            is_same_place = Path(os.path.realpath(self.given)) == path and os.path.isdir(path) == self._is_folder
            return is_same_place and take_snapshot(path, self._policy.options) == self._seed
        except SourceError:
            return False

    def _keep_through(self, error: BaseException, copy: WorkingCopy, work: Work, room: Path) -> None:
        """Keep what an error cut short, and say where."""
        # The agent itself may have written to the original, and then this is the only copy of what it held.
        original = None if self._is_as_it_was() else self._seed
        if original is None and (work.snapshot == self._seed or work.snapshot == {}):
            self.kept = None
            return
        kept = self._keep(copy, work, room, f"{type(error).__name__}: {error}", original)
        if isinstance(error, ConflictError | StoreError) and error.kept is None:
            error.kept = kept
        error.add_note(f"The attempt is kept at {kept}")
        if original is not None and (before := Path(f"{kept.parent}.original", kept.name)).exists():
            error.add_note(f"The original, as it was when the step began, is kept at {before}")

    def _keep(self, copy: WorkingCopy, work: Work, room: Path, feedback: str, original: Snapshot | None = None) -> Path:
        below = self._place.path.name if self._is_folder else ""
        # A document that someone has removed is not made again for the sake of its store.
        if work.snapshot is not None and (self._place.path.exists() or self._place.store.exists()):
            with suppress(StoreError, OSError), open_store(self._place.store, create=True) as store:
                folder = store.keep(work.snapshot, below, feedback, original)
                self.kept = folder / self._place.path.name if work.snapshot or below else folder
                return self.kept
        try:
            self.kept = spare_from_clearing(room) / copy.path.relative_to(room)
        except OSError as error:
            raise StoreError(f"the attempt was not applied, and cannot be kept: {error}. {feedback}") from error
        return self.kept
