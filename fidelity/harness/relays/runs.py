"""One relay: a chain of round trips in one environment."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from secrets import token_hex
from typing import NamedTuple

from fidelity.errors import HarnessError, LimitError
from fidelity.harness.delegates import Delegate, Files, Request
from fidelity.harness.digests import digest
from fidelity.harness.environments import Environment, Instruction, Task
from fidelity.harness.jsonl import Row
from fidelity.harness.logs import LOG_VERSION, numbers_of
from fidelity.harness.relays.asking import Exchange, RequestError
from fidelity.harness.relays.commands import TOO_LARGE
from fidelity.harness.relays.gating import objection_to
from fidelity.harness.relays.records import Pending, as_logged, packed, unpacked
from fidelity.harness.relays.scrubbing import Scrubber
from fidelity.harness.relays.settings import Settings
from fidelity.harness.required import is_named, missing_from
from fidelity.harness.strategies import Edit, Strategy
from fidelity.scoring import score
from fidelity.sources import files_of
from fidelity.tree import Document

_BULKY = ("files", "reply", "transcript")


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """What all runs of one call share."""

    delegate: Delegate
    model: str
    delegate_settings: Row
    simulated: bool
    strategy: Strategy
    settings: Settings
    scrub: Scrubber


class _Outcome(NamedTuple):
    files: Files
    flags: set[str]
    #: Why the gate rejected the last attempt, if it did.
    objection: str


def slot_of(run: str) -> str:
    """The part of a run's id that is the same whenever the same is asked for. The rest is drawn when it starts."""
    return run.rpartition(".")[0]


def pending_id(row: Row) -> str:
    """Answers to a first step are kept before any row has the run's id."""
    return f"{slot_of(row['run'])}/{row.get('step')}"


class Run:
    def __init__(self, plan: Plan, environment: Environment, parsed_seed: Document, number: int) -> None:
        self._plan, self._environment, self._settings = plan, environment, plan.settings
        self._seed = parsed_seed
        settings, seed = plan.settings, environment.seed
        self._place = settings.random_seed, environment.name, number
        self._distractors = environment.distractors if settings.distractors else {}
        tasks = [asdict(task) for task in environment.tasks]
        self._scrub = plan.scrub.sparing([*seed, *seed.values(), repr(tasks)])
        labels = {"model": plan.model, "strategy": plan.strategy.name, "distractors": settings.distractors}
        #: A run that goes on from a log takes the id that it has there.
        self.id = f"{environment.name}-{number}-{digest(labels, self._place)}.{token_hex(6)}"
        self._labels = {**labels, "environment": environment.name, "domain": environment.domain}
        self._labels |= {"simulated": True} if plan.simulated else {}
        #: What must be the same for the run to go on.
        self._terms = {
            "environment": digest(packed(seed), packed(self._distractors), tasks),
            "signature": score(parsed_seed, {}).signature,
            "random_seed": settings.random_seed,
            "run_number": number,
            **({"attempts": settings.attempts} if settings.gate else {}),
            **({"delegate": plan.delegate_settings} if plan.delegate_settings else {}),
        }
        self._files = self._start = unpacked(packed(seed))
        #: Of the steps that are done, without the bulky keys.
        self.rows: list[Row] = []
        #: The row of the next step, if that failed.
        self.failure: Row | None = None

    @property
    def is_done(self) -> bool:
        return len(self.rows) >= 2 * self._settings.round_trips

    def take_in(self, row: Row) -> None:
        """Go on from a row of this run, whether it is new or from the log."""
        if row.get("step") != len(self.rows) + 1 or not ("error" in row or "files" in row):
            raise HarnessError(f"the log lacks or repeats a step of the run {self.id}; name another log")
        brief = {name: value for name, value in row.items() if name not in _BULKY}
        self.failure = brief if "error" in row else None
        if self.failure is None:
            self._require_same(row.get("settings", {}))
            self.rows.append(brief)
            self._files = unpacked(row["files"])
            if row["direction"] == "backward":
                self._start = self._files

    def _require_same(self, terms: Row) -> None:
        if other := sorted(name for name in terms | self._terms if terms.get(name) != self._terms.get(name)):
            differences = (f"{name} was {terms.get(name)} and is {self._terms.get(name)}" for name in other)
            raise HarnessError(
                f"the log has a run of {self._plan.model} in {self._environment.name} under other settings"
                f" ({'; '.join(differences)}); go back to those, or name another log or another model"
            )

    def next_row(self, pending: Pending) -> Row:
        step = len(self.rows) + 1
        task = self._task((step - 1) // 2)
        row: Row = {"log_version": LOG_VERSION, "id": f"{self.id}/{step}", "run": self.id, **self._labels}
        row |= {"step": step, "steps": 2 * self._settings.round_trips}
        row |= {"direction": "forward" if step % 2 else "backward", "task": task.name, "flags": []}
        exchange = Exchange(self._plan.delegate, pending_id(row), pending, self._scrub, self._terms)
        try:
            row |= self._result(task, row, exchange)
        except Exception as error:  # one run's trouble must not end the others
            row |= self._plan.scrub(RequestError.of(error, "internal-error").row)
        return as_logged(row | {"settings": self._terms} | exchange.record())

    def _task(self, round_trip: int) -> Task:
        tasks = {task.name: task for task in self._environment.tasks}
        sweep, index = divmod(round_trip, len(tasks))
        return tasks[self._shuffled(tasks, "tasks", sweep)[index]]

    def _shuffled(self, names: Iterable[str], *occasion: object) -> list[str]:
        return sorted(names, key=lambda name: digest(self._place, occasion, name))

    def _result(self, task: Task, row: Row, exchange: Exchange) -> Row:
        is_forward = row["direction"] == "forward"
        result: Row
        if not is_forward and "rejected" in self.rows[-1]:
            files, flags, result = self._start, {"rolled-back"}, {}
        else:
            files, flags, objection = self._attempts(task.forward if is_forward else task.backward, row, exchange)
            result = {"rejected": self._scrub(objection)} if objection else {}
            if objection:
                files = self._start
                flags |= set() if is_forward else {"rolled-back"}
        if not is_forward:
            result |= numbers_of(score(self._seed, files)) | {"domain": self._environment.domain}
        return result | {"flags": sorted(flags), "files": packed(files)}

    def _attempts(self, instruction: Instruction, row: Row, exchange: Exchange) -> _Outcome:
        files = self._files | self._distractors
        request = Request(
            instruction=instruction.text,
            files={},
            required=instruction.required,
            **{name: row[name] for name in ("environment", "domain", "task", "direction", "step")},
        )
        order = self._shuffled(files, "files", request.step)
        objection = ""
        for attempt in range(1, (self._settings.attempts if self._settings.gate else 1) + 1):
            request = replace(request, files={name: files[name] for name in order}, attempt=attempt, feedback=objection)
            edit = self._edit(request, exchange)
            if not (objection := self._objection(instruction, request.direction, edit)):
                break
        is_task = request.direction == "forward" and not self._plan.simulated
        holds = {
            "cut-off": any(turn["finish_reason"] == "length" for turn in exchange.turns),
            "retried": attempt > 1,
            "unchanged": is_task and edit.files == self._files,
            "leftover": is_task and "missing-files" not in edit.faults and self._has_leftover(edit, request),
        }
        return _Outcome(edit.files, {*edit.faults, *(flag for flag in holds if holds[flag])}, objection)

    def _has_leftover(self, edit: Edit, request: Request) -> bool:
        """Whether a text of the input is left beside the required files, under its name or as a copy."""
        texts = {name: text for name, text in self._files.items() if isinstance(text, str) and text}
        copies = set(texts.values())
        extra = (name for name in edit.files if not any(is_named(name, each) for each in request.required))
        return any(name in texts or edit.files[name] in copies for name in extra)

    def _edit(self, request: Request, exchange: Exchange) -> Edit:
        """The document that one attempt left, with all of its faults."""
        edit = self._plan.strategy.edit(request, exchange)
        files = {name: content for name, content in edit.files.items() if name not in self._distractors}
        files, faults = self._scrub(files), dict(edit.faults)
        if exchange.turns[-1]["finish_reason"] == TOO_LARGE or not self._is_within_limits(files):
            files, faults[TOO_LARGE] = {}, "The files are too large or too many to be read."
        missing = missing_from(files, request.required)
        # A simulation does no task, so it cannot leave what a task requires.
        if missing and not self._plan.simulated:
            faults["missing-files"] = f"The edit must leave these files, and did not: {', '.join(missing)}."
        return Edit(files, faults)

    def _is_within_limits(self, files: Files) -> bool:
        try:
            files_of(files, self._settings.options)
        except LimitError:
            return False
        return True

    def _objection(self, instruction: Instruction, direction: str, edit: Edit) -> str:
        if not self._settings.gate:
            return ""
        if edit.faults:
            return "\n- ".join(["The edit was rejected. Put these right:", *edit.faults.values()])
        start = self._start if direction == "backward" else None
        return objection_to(
            edit.files, self._files, start, instruction, self._environment.domain, self._settings.options
        )
