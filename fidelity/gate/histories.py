"""Compare each checkpoint with the one before and with the seed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fidelity.detection import MIXED
from fidelity.errors import LimitError, SourceError, StoreError
from fidelity.gate import checkpoints
from fidelity.gate.checkpoints import AnyPath, place_of, read_checkpoints
from fidelity.gate.edits import Edit
from fidelity.gate.origins import Trace, follow
from fidelity.gate.snapshots import Snapshot, as_document, take_snapshot
from fidelity.options import Options
from fidelity.reading import collector_paused, read_pair, read_seed
from fidelity.report import Report
from fidelity.scoring import Comparison, _compare, compare
from fidelity.timeline import Checkpoint, History
from fidelity.tree import Document

# Far finer than one word in the largest document, and far coarser than the error of a subtraction.
_DECIMALS = 10


def history(path: AnyPath, *, store: AnyPath | None = None) -> History:
    """What each checkpoint of a guarded file or folder did, and which step made each change that survives.

    `store` is needed only if the steps were given one.
    """
    stored = read_checkpoints(path, store)
    if not stored:
        raise StoreError(
            f"there are no checkpoints of {os.fspath(path)} in {place_of(path, store).store};"
            " a guarded step makes the first, and if the steps named a store, name it here too"
        )
    options = _options(stored)
    modified = _differs(Path(path), stored[-1].snapshot(), options)
    with collector_paused():
        seed = _read_seed(stored[0], options)
        steps, traces = _walk(seed, stored)
    origins = tuple(trace.origins for trace in traces)
    return History(name=os.fspath(path), steps=tuple(steps), origins=origins, modified=modified)


def _options(stored: Sequence[checkpoints.Checkpoint]) -> Options:
    """The first step's, so that all scores are on one scale, with the widest limits that any step had."""
    limits = ("max_bytes", "max_files", "max_depth")
    return replace(stored[0].options, **{name: max(getattr(each.options, name) for each in stored) for name in limits})


def _differs(path: Path, last: Snapshot, options: Options) -> bool:
    try:
        return take_snapshot(Path(os.path.realpath(path)), options) != last
    except SourceError:  # it is gone, or has grown past a limit
        return True


def _read_seed(first: checkpoints.Checkpoint, options: Options) -> Document:
    files = as_document(first.snapshot())
    domain = first.domain or (None if any(content.strip() for content in files.values()) else MIXED)
    return read_seed(files, domain, options, "<seed>")


def _walk(seed: Document, stored: Sequence[checkpoints.Checkpoint]) -> tuple[list[Checkpoint], list[Trace]]:
    """Only the seed and two neighbouring steps are parsed at any time."""
    restored = {each.digest for each in stored if each.kind == "restore"}
    traces: list[Trace] = []
    remembered = {stored[0].digest: traces}
    steps: list[Checkpoint] = []
    for each, against_previous, against_seed in _reports(seed, stored):
        drop = 0.0
        if steps:
            before = steps[-1].against_seed
            against_seed = _sharing(against_seed, before)
            # An empty seed has nothing to lose, though any addition to it scores next to nothing.
            drop = round(100 * (before.score - against_seed.score), _DECIMALS) + 0.0 if seed.weight else 0.0
        if each.kind == "restore" and each.digest in remembered:
            traces = remembered[each.digest]
        else:
            traces = follow(traces, against_seed.changes, Edit(against_previous.changes), each.number)
        if each.digest in restored:
            remembered[each.digest] = traces
        steps.append(
            Checkpoint(
                number=each.number,
                time=each.time,
                kind=each.kind,
                label=each.label or "",
                against_previous=against_previous,
                against_seed=against_seed,
                drop=drop,
            )
        )
    return steps, traces


def _reports(
    seed: Document, stored: Sequence[checkpoints.Checkpoint]
) -> Iterator[tuple[checkpoints.Checkpoint, Report, Report]]:
    """Each checkpoint, with its reports against the one before and against the seed."""
    unchanged = _compared(seed, seed).report
    yield stored[0], unchanged, unchanged
    previous = seed
    for each in stored[1:]:
        against_seed = _compared(seed, as_document(each.snapshot()))
        current = against_seed.candidate
        against_previous = against_seed if previous is seed else _compared(previous, current)
        yield each, against_previous.report, against_seed.report
        previous = current


def _compared(old: Document, new: Document | dict[str, bytes]) -> Comparison:
    """As `compare`, which would warn of the seed at every step, and parse a mixed folder again."""
    try:
        if isinstance(new, Document) and old._by_file == new._by_file:
            return _compare(old, new, [], False)
        return _compare(*read_pair(old, new), [], False)
    except (LimitError, RecursionError):
        return compare(old, new)


def _sharing(report: Report, earlier: Report) -> Report:
    """The report with the earlier one's objects, so that a lost chapter is not in memory once for every step."""
    changes = {change: change for change in earlier.changes}
    texts = {text: text for change in earlier.changes for text in (change.before, change.after)}
    shared = (
        changes.get(each)
        or replace(each, before=texts.get(each.before, each.before), after=texts.get(each.after, each.after))
        for each in report.changes
    )
    return replace(report, changes=tuple(shared))
