"""`score_many`."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fidelity.errors import FidelityWarning, HarnessError
from fidelity.harness.batches.jobs import Job, failure_of
from fidelity.harness.batches.pairs import pair_of, size_of
from fidelity.harness.batches.seeds import Seeds
from fidelity.harness.batches.stream import Crew, Entry, outcomes_of
from fidelity.harness.checks import require_count
from fidelity.harness.logs import LOG_VERSION, failure, numbers_of
from fidelity.options import Options, as_options
from fidelity.reading import domain_named
from fidelity.report import Report

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from pathlib import Path


@dataclass(frozen=True, slots=True, kw_only=True)
class PairResult:
    """What became of one pair: it has a report, or else an error."""

    id: Any
    report: Report | None
    error: str | None = None
    error_code: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """A row of the result log. One with an error has no `score`."""
        said = numbers_of(self.report) if self.report else failure(self.error_code or "", self.error or "")
        return {"log_version": LOG_VERSION, "id": self.id, **said}


def score_many(
    pairs: Iterable[Any],
    domain: str | None = None,
    *,
    options: Options | Mapping[str, Any] | None = None,
    workers: int | None = None,
    timeout: float | None = 120.0,
    executor: Executor | None = None,
) -> Generator[PairResult, None, None]:
    """Score pairs on all cores, and give a result for each, in their order.

    A pair is `(seed, candidate)`, `(seed, candidate, domain)`, or a mapping with those keys and an `id`.
    One that is bad, takes more than `timeout` seconds or kills its worker gets an error in place of a report.
    """
    if isinstance(pairs, str | bytes | os.PathLike | Mapping) or not isinstance(pairs, Iterable):
        raise HarnessError(f"pairs must be an iterable of pairs, such as a list, not {type(pairs).__name__}")
    if domain is not None:
        domain_named(domain)
    job = Job(Seeds(None if options is None else as_options(options)), checked_timeout(timeout))
    crew = crew_for(job, workers, executor)
    source = iter(pairs) if isinstance(pairs, Sized) else _while_working(iter(pairs), crew)
    return _results(_entries(source, domain, job, executor), crew, job)


def checked_timeout(timeout: object) -> float:
    if timeout is None:
        return math.inf
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
        raise HarnessError(f"timeout must be a number of seconds above 0, not {timeout!r}")
    return timeout


def crew_for(job: Job, workers: int | None, executor: Executor | None, locked: Sequence[Path] = ()) -> Crew:
    from fidelity.harness.batches.executors import Borrowed
    from fidelity.harness.batches.pool import Pool, usable_cores

    if workers is not None:
        require_count("workers", workers)
    if executor is None:
        return Pool(job, workers or usable_cores(), locked)
    from concurrent.futures import Executor

    if not isinstance(executor, Executor):
        advice = "; pass client.get_executor()" if hasattr(executor, "get_executor") else ""
        raise HarnessError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}{advice}")
    return Borrowed(job, executor, workers)


def _while_working(pairs: Iterator[Any], crew: Crew) -> Iterator[Any]:
    """These may be endless, or dear to make, so none is read only to become an error."""
    for pair in pairs:
        yield pair
        if crew.broken:
            advice = "without executor=, a worker that dies is replaced"
            raise HarnessError(f"the executor is broken, so no more pairs are read ({crew.broken}); {advice}")


def _entries(pairs: Iterator[Any], domain: str | None, job: Job, executor: Executor | None) -> Iterator[Entry]:
    from fidelity.harness.batches.executors import shares_files

    sends_files = not shares_files(executor)
    for index, given in enumerate(pairs):
        own_id = given.get("id") if isinstance(given, Mapping) else None
        entry = Entry(None, tag=index if own_id is None else own_id)
        try:
            pair = pair_of(given, domain)
            pair = pair.with_files_read(job.options) if sends_files else pair
            entry.item, entry.size = pair, size_of(pair.seed) + size_of(pair.candidate)
        except Exception as error:
            entry.outcome = job.failed(None, failure_of(error))
        yield entry


def _results(entries: Iterator[Entry], crew: Crew, job: Job) -> Generator[PairResult, None, None]:
    warned: set[str] = set()
    with closing(outcomes_of(entries, crew)) as stream:
        try:
            for ready in stream:
                for id_, (result, warning) in ready:
                    if not isinstance(result, Report):
                        yield PairResult(id=id_, report=None, **result)
                        continue
                    if warning:
                        warn_once(warned, result.domain, id_, warning)
                    yield PairResult(id=id_, report=result)
        finally:
            job.seeds.clear()


def warn_once(warned: set[str], domain: str, id_: object, warning: str) -> None:
    """Once for each domain, since a wrong one is usually wrong for many seeds."""
    if domain not in warned:
        warned.add(domain)
        warnings.warn(f"pair {id_!r}, and perhaps later ones: {warning}", FidelityWarning, stacklevel=3)
