"""What a worker does with a chunk of pairs."""

from __future__ import annotations

import gc
import pickle
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple

from fidelity.errors import DomainError, LimitError, MissingExtraError, SourceError
from fidelity.harness.batches.pairs import Pair, PairError, path_as_text
from fidelity.harness.batches.seeds import Seeds, unpickled
from fidelity.harness.jsonl import Row
from fidelity.harness.logs import failure
from fidelity.options import DEFAULTS, Options
from fidelity.reading import collector_paused
from fidelity.report import Report
from fidelity.scoring import compare_within_limits

_CODES = {LimitError: "limit", SourceError: "bad-seed", DomainError: "bad-domain", MissingExtraError: "missing-extra"}


class Overdue(BaseException):
    """Ends a pair that is past its time. No `except Exception` in a parser stops it."""


class Done(NamedTuple):
    #: For the first items of a chunk, each pickled, so that the room that it takes is known.
    outcomes: list[bytes]
    seconds: float


@dataclass(frozen=True)
class Job:
    """Turns a `Pair` into an outcome: its report or its failure, and any warning about it."""

    seeds: Seeds
    timeout: float

    @property
    def options(self) -> Options:
        return self.seeds.options or DEFAULTS

    def run(self, items: Sequence[Any], seconds: float, timed: Callable[[int], AbstractContextManager[None]]) -> Done:
        """Stops early after `seconds`, so that slow pairs which came in one chunk are shared out again."""
        outcomes: list[bytes] = []
        start = time.monotonic()
        for index, item in enumerate(items):
            try:
                with timed(index), collector_paused():
                    outcome = self._tried(item)
            except Overdue:
                outcome = self.failed(item, self.overdue())
            outcomes.append(outcome)
            if time.monotonic() - start > seconds:
                break
        return Done(outcomes, time.monotonic() - start)

    def _tried(self, item: Any) -> bytes:
        try:
            return pickle.dumps(self.outcome(item))
        except MemoryError:
            # Until this block ends, the traceback holds the trees, and there is no room to do anything.
            pass
        except Exception as error:
            return self.failed(item, failure_of(error))
        self.seeds.clear()
        # The sources of a document that is half read refer to each other.
        gc.collect()
        return self.failed(item, failure_of(MemoryError()))

    def outcome(self, item: Any) -> tuple[Any, ...]:
        return self.scored(item.with_files_read(self.options))

    def failed(self, item: Any, why: Row) -> bytes:
        return pickle.dumps((why, None))

    def overdue(self) -> Row:
        return failure("timeout", f"the pair took more than {self.timeout:g} s; raise timeout= or --timeout")

    def scored(self, pair: Pair) -> tuple[Report, str | None]:
        seed = self.seeds.parsed(pair.seed, pair.domain)
        # A model may answer with just a file's name, so such a candidate is scored all the same.
        warning = path_as_text(pair.candidate, "candidate") or seed.warning
        # A lack of memory raises here: it says something of the machine, and nothing of the candidate.
        return compare_within_limits(seed.document, unpickled(pair.candidate), False).report, warning


def failure_of(error: Exception) -> Row:
    if isinstance(error, PairError):
        return failure(*error.args)
    if isinstance(error, MemoryError):
        return failure("out-of-memory", "the worker ran out of memory; use fewer workers, or give them more")
    for kind, code in _CODES.items():
        if isinstance(error, kind):
            return failure(code, f"the seed is {error}" if kind is LimitError else str(error))
    return failure("internal-error", f"{type(error).__name__}: {error}")
