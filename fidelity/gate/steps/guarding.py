"""Let an agent edit a working copy, which replaces the original only if it passes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from fidelity.errors import OptionError, PatchError, RejectedError, StoreError
from fidelity.gate.files import AnyPath
from fidelity.gate.policies import Settings, make_policy
from fidelity.gate.steps.keeping import keep, keep_through
from fidelity.gate.steps.originals import Original
from fidelity.gate.steps.working_copies import WorkingCopy
from fidelity.gate.steps.workrooms import workroom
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
    return Attempts(Original(path, make_policy(domain, settings), label, store)).attempt()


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
    return Attempts(Original(path, make_policy(domain, settings), label, store)).retry(edit, attempts)


class Attempts:
    """The attempts at one edit, which all start from the same original."""

    def __init__(self, original: Original, place_in: Callable[[Path], Path] | None = None) -> None:
        """`place_in` takes an empty folder, and says where in it a copy is to be."""
        self._original = original
        self._place_in = place_in or (lambda room: room / original.given.name)
        #: Where the last attempt that was not applied lies.
        self.kept: Path | None = None

    def retry(self, edit: Callable[[Step], object], attempts: int) -> Verdict:
        if type(attempts) is not int or attempts < 1:
            raise OptionError(f"attempts must be a whole number, 1 or more, not {attempts!r}")
        if not callable(edit):
            raise OptionError(f"edit must be a function that takes the step, not {type(edit).__name__}")
        feedback = ""
        for number in range(1, attempts + 1):
            try:
                with self.attempt(number, feedback) as step:
                    _refuse_unfinished(edit(step))
            except RejectedError as error:
                verdict: Verdict = error.verdict
                if step.verdict is None:  # it came from a guard inside `edit`
                    raise
                feedback = verdict.feedback()
            except PatchError as error:
                feedback = str(error)
                unchanged = self._original.compared(self._original.seed)
                verdict = replace(unchanged, violations=(Violation(kind="reply", message=feedback),))
            else:
                assert step.verdict is not None
                return step.verdict
        return verdict

    @contextmanager
    def attempt(self, number: int = 1, feedback: str = "") -> Iterator[Step]:
        original, options = self._original, self._original.policy.options
        if number == 1:
            original.read()
        with workroom() as room:
            copy = WorkingCopy(self._place_in(room), original.place.path, original.seed, original.is_folder)
            try:
                copy.lay_out()
            except OSError as error:
                raise StoreError(f"cannot make a working copy in {room}: {error.strerror}; set TMPDIR") from error
            step, work = Step(path=copy.path, attempt=number, feedback=feedback), None
            try:
                yield step
                work = copy.read_back(options)
                verdict = original.judge(work)
                object.__setattr__(step, "verdict", verdict)
                original.apply(work.snapshot if verdict.passed else None, verdict)
            except BaseException as error:
                self.kept = keep_through(error, original, copy.path, work or copy.read_back(options))
                raise
            if not verdict.passed:
                self.kept = keep(original, copy.path, work, verdict.feedback())
                raise RejectedError(verdict, self.kept)


def _refuse_unfinished(result: object) -> None:
    """A function whose body has not run has changed nothing, and so would pass."""
    if inspect.iscoroutine(result):
        result.close()
    if inspect.isawaitable(result) or inspect.isasyncgen(result):
        raise OptionError("edit must not be async; await it inside `with fidelity.guard(...)` instead")
    if inspect.isgenerator(result):
        raise OptionError("edit must not be a generator; it must have written to step.path when it returns")
