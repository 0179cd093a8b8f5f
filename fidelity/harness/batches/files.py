"""Score a file of pairs into a log. Its nth row is that of the nth pair, which is all that resuming needs."""

from __future__ import annotations

import json
import os
import pickle
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from fidelity.errors import HarnessError
from fidelity.harness.batches.executors import shares_files
from fidelity.harness.batches.jobs import failure_of
from fidelity.harness.batches.many import crew_for, warn_once
from fidelity.harness.batches.pairs import PairError, size_of
from fidelity.harness.batches.rows import PairLine, RowJob, files_digest, pair_lines
from fidelity.harness.batches.stream import Entry, outcomes_of
from fidelity.harness.digests import digest_of_content
from fidelity.harness.jsonl import Row
from fidelity.harness.logs import Log, appending, read_log

_MOST_COUNTED_BYTES = 1 << 30


@dataclass
class Tally:
    rows: int = 0
    errors: int = 0
    #: How many of the rows an earlier run wrote.
    kept: int = 0
    first_error: Row | None = None

    def add(self, failed: Row | None) -> None:
        """Takes a row only if it is an error."""
        self.rows += 1
        if failed:
            self.errors += 1
            self.first_error = self.first_error or failed


class _OutOfOrderError(Exception):
    """The log was sorted, or joined with another."""


class Batch:
    def __init__(self, pairs: Path, log: Path, job: RowJob, workers: int | None) -> None:
        if log.exists() and pairs.exists() and log.samefile(pairs):
            raise HarnessError(f"{log} is the file of pairs itself; name another file for the results")
        if str(log) == "-" or (log.exists() and not log.is_file()) or _is_printed_to(log):
            raise HarnessError(f"the results need a file of their own, from which a run can resume, and {log} is none")
        self._pairs, self._log, self._job, self._workers = pairs, log, job, workers
        self._draft = Path(f"{log.resolve()}.retrying")
        self._warned: set[str] = set()
        # Pairs that cannot be read must fail before a log is made.
        lines = pair_lines(pairs)
        self._lines: Iterator[PairLine] = chain(list(islice(lines, 1)), lines)

    def total(self) -> int | None:
        """None where counting would use the pairs up, or keep the work waiting."""
        is_quick = self._pairs.is_file() and self._pairs.stat().st_size <= _MOST_COUNTED_BYTES
        return sum(1 for _ in pair_lines(self._pairs)) if is_quick else None

    def run(self, executor: Executor | None, show: Callable[[Tally], None], *, retries: bool) -> Tally:
        with ExitStack() as stack:
            log = stack.enter_context(appending(self._log))
            is_in_order = True
            try:
                tally, has_gaps = _tallied(self._logged(self._lines, is_in_order, retries))
            except _OutOfOrderError:
                is_in_order = False
                tally, has_gaps = _tallied(self._logged(self._lines_again(), is_in_order, retries))
            if is_in_order and not has_gaps:
                self._score((self._entry(line, executor) for line in self._lines), log, executor, tally, show)
                return tally
            logged = self._logged(self._lines_again(), is_in_order, retries)
            entries = (_kept(row) if row else self._entry(line, executor) for line, row in logged)
            with self._replacing(stack) as draft:
                self._score(entries, draft, executor, Tally(), show)
        self._lines = pair_lines(self._pairs)
        return replace(self.run(executor, show, retries=False), kept=tally.kept)

    def _lines_again(self) -> Iterator[PairLine]:
        if not self._pairs.is_file():
            raise HarnessError(f"to score rows of {self._log} again, save {self._pairs} in a file: it is read twice")
        return pair_lines(self._pairs)

    def _logged(
        self, lines: Iterator[PairLine], is_in_order: bool, retries: bool
    ) -> Iterator[tuple[PairLine, Row | None]]:
        """Each pair up to the last that has a row, with its row, or None if it is to be scored again."""
        rows: Iterable[Row] = read_log(self._log)
        place = -1
        for row in rows if is_in_order else sorted(rows, key=self._place):
            previous, place = place, self._place(row)
            if is_in_order and place <= previous:
                raise _OutOfOrderError
            while (line := next(lines, None)) and line.place < place:
                yield line, None
            if line is None:
                raise self._refusal(f"it has more rows than {self._pairs} has pairs")
            if line.place > place:
                raise self._refusal(f"it has two rows for line {row.get('line')}")
            if (fault := self._mismatch(line, row)) and not _is_error(row):
                raise self._refusal(fault)
            yield line, None if fault or (retries and _is_error(row)) else row

    def _place(self, row: Row) -> int:
        place, *digests = str(row.get("digest")).split("-")
        if not place.isdecimal() or len(digests) < 2:
            raise self._refusal("it is not the log of a batch")
        return int(place)

    def _mismatch(self, line: PairLine, row: Row) -> str:
        _, settings, text, *files = row["digest"].split("-")
        if text != digest_of_content(line.text):
            return f"it belongs to other pairs, from {self._pairs}:{line.number} on"
        if settings != self._job.settings_digest:
            return "it was written with other options, another --domain or --changes, or another version of the metric"
        # Files that were cleared away since leave their scores as true as they were.
        with suppress(PairError):
            if files and files[0] != files_digest(self._job.pair_in(line)):
                return f"the files that {self._pairs}:{line.number} names are not those that were scored"
        return ""

    def _refusal(self, fault: str) -> HarnessError:
        return HarnessError(f"cannot resume {self._log}: {fault}; name another file, or delete it to start again")

    @contextmanager
    def _replacing(self, lock: ExitStack) -> Iterator[Log]:
        """A new log beside the old one, which stays whole until the new one is."""
        # This refuses a file that is no log. One that is was left by a run that was killed.
        with appending(self._draft):
            pass
        try:
            self._draft.unlink()
            with appending(self._draft) as log:
                shutil.copymode(self._log, self._draft)
                yield log
            if sys.platform == "win32":
                # It replaces no file that is open.
                lock.close()
            self._draft.replace(self._log.resolve())
        finally:
            self._draft.unlink(missing_ok=True)

    def _entry(self, line: PairLine, executor: Executor | None) -> Entry:
        if "_path" not in line.text or shares_files(executor):
            return Entry(line, len(line.text))
        try:
            pair = self._job.pair_in(line)
        except Exception as error:
            return Entry(None, outcome=self._job.failed(line, failure_of(error)))
        return Entry(line._replace(pair=pair), len(line.text) + size_of(pair.seed) + size_of(pair.candidate))

    def _score(
        self, entries: Iterator[Entry], log: Log, executor: Executor | None, tally: Tally, show: Callable[[Tally], None]
    ) -> None:
        show(tally)
        crew = crew_for(self._job, self._workers, executor, (self._log, self._draft))
        with closing(outcomes_of(entries, crew)) as stream:
            for ready in stream:
                log.write(b"".join(line for _, (line, _, _) in ready))
                for _, (line, is_error, warning) in ready:
                    tally.add(json.loads(line) if is_error else None)
                    if warning:
                        row = json.loads(line)
                        warn_once(self._warned, row["domain"], row["id"], warning)
                show(tally)


def _tallied(logged: Iterator[tuple[PairLine, Row | None]]) -> tuple[Tally, bool]:
    """The rows that are kept, and whether a pair among them has none."""
    tally, has_gaps = Tally(), False
    for _, row in logged:
        has_gaps |= row is None
        if row:
            tally.add(row if _is_error(row) else None)
    tally.kept = tally.rows
    return tally, has_gaps


def _is_printed_to(path: Path) -> bool:
    """As with `-o /dev/stdout > FILE`, where the closing summary would overwrite the first rows."""
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(descriptor)) for descriptor in (1, 2))
    return False


def _is_error(row: Row) -> bool:
    # A log that went through a table has `error` in every row, as null or NaN.
    return isinstance(row.get("error"), str)


def _kept(row: Row) -> Entry:
    outcome = pickle.dumps((json.dumps(row).encode("ascii") + b"\n", _is_error(row), None))
    return Entry(None, len(outcome), outcome=outcome)
