"""Take many runs to their ends, and write their steps to one log."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from fidelity.errors import HarnessError
from fidelity.gate.processes import signals_as_interrupts
from fidelity.harness.jsonl import Row
from fidelity.harness.logs import Log, appending, read_log
from fidelity.harness.relays.records import Pending, pending_beside
from fidelity.harness.relays.runs import Run, pending_id, slot_of

#: Takes the steps that are done, their total, and the runs that have failed.
Watcher = Callable[[int, int, int], None]
# How many runs in a row may fail alike: before any step has succeeded, and after.
_PATIENCE_AT_FIRST, _PATIENCE_LATER = 3, 10
_POLL_SECONDS = 0.1


def drive(runs: Sequence[Run], path: Path, steps: int, workers: int, stop: threading.Event, watch: Watcher) -> None:
    is_new = not path.exists()
    with appending(path) as log, pending_beside(path, is_new=is_new) as pending:
        _catch_up(runs, path, pending)
        tally = _Tally(sum(min(len(run.rows), steps) for run in runs), len(runs) * steps, watch)
        # Those that failed before go last, so that they cannot keep the others from starting.
        waiting = sorted((run for run in runs if not run.is_done), key=lambda run: run.failure is not None)
        _for_each(lambda run: _finish(run, log, pending, tally, stop), waiting, workers, stop)
    if tally.gave_up_on and (left := sum(not run.is_done and run.failure is None for run in runs)):
        raise HarnessError(
            f"stopped with {left} of {len(runs)} runs to go, since one after another failed alike;"
            f" mend the cause and run it again: {tally.gave_up_on}"
        )


def _catch_up(runs: Sequence[Run], path: Path, pending: Pending) -> None:
    """Logs that were joined may have several runs in one slot. The first goes on."""
    by_slot = {slot_of(run.id): run for run in runs}
    first_ids: dict[str, str] = {}
    for row in read_log(path):
        if not isinstance(name := row.get("run"), str) or first_ids.setdefault(slot_of(name), name) != name:
            continue
        if run := by_slot.get(slot_of(name)):
            run.id = name
            run.take_in(row)
        if "error" not in row:
            pending.release(pending_id(row))


class _Tally:
    def __init__(self, done: int, total: int, watch: Watcher) -> None:
        self._done, self._total, self._watch = done, total, watch
        self._errors = self._streak = 0
        self._cause, self._patience = "", _PATIENCE_AT_FIRST
        self._turn = threading.Lock()
        self.gave_up_on = ""
        watch(done, total, 0)

    def count(self, row: Row, *, failed_before: bool) -> None:
        with self._turn:
            if "error" not in row:
                self._done, self._streak, self._patience = self._done + 1, 0, _PATIENCE_LATER
            else:
                self._errors += 1
                # Ids of requests and names of temporary folders tell nothing apart.
                cause = " ".join(word for word in row["error"].split()[:12] if not re.search(r"[\d/\\]", word))
                self._streak = (self._streak if cause == self._cause else 0) + (not failed_before)
                self._cause = cause
                if self._streak >= self._patience:
                    self.gave_up_on = row["error"]
            self._watch(self._done, self._total, self._errors)


def _finish(run: Run, log: Log, pending: Pending, tally: _Tally, stop: threading.Event) -> None:
    if tally.gave_up_on:
        return
    while not (run.is_done or stop.is_set()):
        row = run.next_row(pending)
        log.append(row)
        tally.count(row, failed_before=run.failure is not None)
        run.take_in(row)
        if run.failure:
            return
        pending.release(pending_id(row))


def _for_each(work: Callable[[Run], None], runs: Sequence[Run], workers: int, stop: threading.Event) -> None:
    if workers == 1:
        for run in runs:
            work(run)
        return
    with signals_as_interrupts() as admit_signals, ThreadPoolExecutor(workers) as pool:
        try:
            admit_signals()
            unfinished = {pool.submit(work, run) for run in runs}
            # A signal that lands on another thread does not end this one's wait, and is handled only after it.
            while unfinished:
                finished, unfinished = wait(unfinished, _POLL_SECONDS, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
        finally:
            stop.set()
