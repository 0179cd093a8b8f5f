"""The logs of DELEGATE-52, scored again into a result log."""

from __future__ import annotations

import sqlite3
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from fidelity import PairResult, score_many
from fidelity.errors import DomainError, FidelityWarning, HarnessError
from fidelity.harness.datasets import refuse_duplicates, samples_in
from fidelity.harness.jsonl import Row
from fidelity.harness.logs import MISMATCHES, Log, appending, failure, read_log
from fidelity.integrations.delegate52.references import Reference, numbers_of_lowest
from fidelity.integrations.delegate52.replies import files_in_reply, mismatch, survives
from fidelity.integrations.delegate52.steps import log_files, steps_in
from fidelity.options import Options
from fidelity.report import signature
from fidelity.tree.decoding import as_bytes

SCORED, FORWARD, FAILED, ADDED = "scored", "forward", "failed", "added"
#: Takes the steps done, their total if that is known, and how many failed.
Progress = Callable[[int, None, int], None]


def rescore(
    logs: Sequence[Path],
    datasets: Sequence[str],
    output: Path,
    *,
    options: Options,
    workers: int | None,
    timeout: float,
    progress: Progress,
) -> Counter[str]:
    """Add what the output lacks. Gives the number of the logs' steps by outcome, and of the rows added."""
    files, references = log_files(logs, output), _References(datasets)
    # Each row that is being scored, with the number of its pairs.
    waiting: deque[tuple[Row, int]] = deque()

    def pairs() -> Iterator[Row]:
        for row, logged in (step for file in files for step in steps_in(file)):
            if results.wants(row["id"]):
                if prepared := _prepare(row, logged, references):
                    waiting.append((row, len(prepared)))
                    yield from prepared
                else:
                    results.add(row)

    # It checks its arguments now, before the output is made, and starts on the pairs later.
    scored = score_many(pairs(), options=options, workers=workers, timeout=timeout)
    # With no name, the database spills to a file that the system removes, even after a kill.
    with appending(output) as log, closing(sqlite3.connect("")) as database, closing(scored):
        results = _Results(log, database, progress)
        for row in read_log(output):
            _refuse_changes(row, output, options, references)
            results.recall(row)
        progress(0, None, 0)
        for first in scored:
            row, count = waiting.popleft()
            results.add(row | _verdict([first, *islice(scored, count - 1)]) | {"domain": row["domain"]})
    return results.counts


class _References:
    """By the name that the harness logs, which is that of the folder where there is one."""

    def __init__(self, datasets: Sequence[str]) -> None:
        samples = [sample for source in datasets for sample in samples_in(source)]
        refuse_duplicates(samples)
        self._samples = {each.name: each for each in samples}
        self._samples |= {each.folder.name: each for each in samples if each.folder}
        self._read: dict[str, Reference | Row] = {}

    def get(self, name: str) -> Reference | Row:
        """The reference, or the failure of the steps that need it."""
        if name not in self._samples:
            return failure("unknown-sample", f"the dataset has no sample {name}; add it with --dataset")
        if name not in self._read:
            self._read[name] = self._reference(name)
        return self._read[name]

    def _reference(self, name: str) -> Reference | Row:
        try:
            reference = Reference(self._samples[name])
        except DomainError as error:
            return failure("bad-domain", str(error))
        except HarnessError as error:
            return failure("bad-sample", str(error))
        for file, content in reference.seed.items():
            if isinstance(content, str) and not survives(file, content):
                message = f"the harness misreads {file} of {name} in a reply, so even a faithful one may lose points"
                warnings.warn(message, FidelityWarning, stacklevel=2)
        return reference


def _refuse_changes(row: Row, output: Path, options: Options, references: _References) -> None:
    """A row of an earlier run must be what this run would write."""
    if isinstance(used := row.get("signature"), str):
        domain = used.partition("|domain:")[2].partition("|")[0]
        if used != signature(domain, options):
            advice = "give the same, or another output"
            raise HarnessError(f"{output} was scored with other options or another release, {used}; {advice}")
    if "sample_digest" in row and "error" not in row:
        name = str(row.get("environment"))
        if isinstance(reference := references.get(name), Reference) and reference.digest != row["sample_digest"]:
            raise HarnessError(
                f"sample {name} has changed since {output} was scored; restore it, or name another output"
            )


def _prepare(row: Row, logged: Row, references: _References) -> list[Row]:
    """Fill in the row as far as needs no scoring, and give the pairs that are left to score."""
    if "error" in row:
        return []
    reply, reference = logged.get("raw_llm_response"), references.get(row["environment"])
    if isinstance(reference, Reference):
        row["domain"] = reference.domain
    if not isinstance(reply, str):
        row |= failure("no-response", 'the row has no text as its "raw_llm_response"')
    elif row["direction"] == "forward":
        pass
    elif not isinstance(reference, Reference):
        row |= reference
    elif (target := logged.get("target_state_id", reference.start)) != reference.start:
        row |= failure("bad-sample", f"the step leads to {target}, but the dataset's seed is {reference.start}")
    else:
        return _pairs_in(reply, row, reference)
    return []


def _pairs_in(reply: str, row: Row, reference: Reference) -> list[Row]:
    files = files_in_reply(reply)
    try:
        candidates, notes = reference.candidates_in(files, had_distractors=row["distractors"])
    except HarnessError as error:
        row |= failure("bad-sample", str(error))
        return []
    row["sample_digest"] = reference.digest
    if flag := mismatch(files, reference.required):
        row |= {"score": 0.0, "flags": [flag]}
        return []
    row |= notes
    pair = {"id": row["id"], "seed": reference.seed, "domain": reference.domain}
    return [pair | {"candidate": candidate} for candidate in candidates]


def _verdict(results: Sequence[PairResult]) -> Row:
    for result in results:
        if result.report is None:
            return failure(str(result.error_code), str(result.error))
    return numbers_of_lowest(result.report for result in results if result.report is not None)


class _Results:
    """The output, and which steps it has. Their ids are kept on disk, since there may be millions."""

    def __init__(self, log: Log, database: sqlite3.Connection, progress: Progress) -> None:
        self.counts: Counter[str] = Counter()
        self._log, self._run, self._progress = log, database.execute, progress
        self._done = 0
        self._run("CREATE TABLE written (id BLOB PRIMARY KEY, outcome TEXT, error TEXT) WITHOUT ROWID")
        self._run("CREATE TABLE met (id BLOB PRIMARY KEY) WITHOUT ROWID")

    def recall(self, row: Row) -> None:
        entry = _key(row.get("id")), _outcome(row), ascii(row.get("error"))
        self._run("INSERT OR REPLACE INTO written VALUES (?, ?, ?)", entry)

    def wants(self, step: str) -> bool:
        """Whether the step is met for the first time, and has no row yet, or only an error."""
        if not self._run("INSERT OR IGNORE INTO met VALUES (?)", (_key(step),)).rowcount:
            return False
        outcome, _ = self._written(step)
        if outcome != FAILED:
            self._count(outcome)
        return outcome == FAILED

    def add(self, row: Row) -> None:
        if "error" not in row or ascii(row["error"]) != self._written(row["id"])[1]:
            self._log.append(row)
            self.counts[ADDED] += 1
        self._count(_outcome(row))

    def _written(self, step: str) -> tuple[str, str]:
        return self._run("SELECT outcome, error FROM written WHERE id = ?", (_key(step),)).fetchone() or (FAILED, "")

    def _count(self, outcome: str) -> None:
        self.counts[outcome] += 1
        self._done += 1
        self._progress(self._done, None, self.counts[FAILED])


def _key(step: object) -> bytes:
    return as_bytes(str(step))


def _outcome(row: Row) -> str:
    if "error" in row:
        return FAILED
    flags = [flag for flag in MISMATCHES if flag in row.get("flags", ())]
    return flags[0] if flags else SCORED if "score" in row else FORWARD
