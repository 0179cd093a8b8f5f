"""Compare each checkpoint with the one before and with the seed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fidelity.detection import MIXED
from fidelity.errors import DomainError, LimitError, SourceError, StoreError
from fidelity.gate.histories.edits import Edit
from fidelity.gate.histories.origins import Trace, follow
from fidelity.gate.steps.checkpoints import AnyPath, StoredCheckpoint, place_of, read_checkpoints
from fidelity.gate.steps.snapshots import Snapshot, as_document, take_snapshot
from fidelity.options import Options
from fidelity.reading import collector_paused, read_pair, read_seed
from fidelity.report import Report
from fidelity.scoring import Comparison, compare, compare_as_read
from fidelity.timeline import Checkpoint, History
from fidelity.tree import Document

Files = dict[str, bytes]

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
            " a guarded step that changes it makes the first. If the steps guarded a folder above it, name that;"
            " if they named a store, name it here too"
        )
    options = _options(stored)
    modified = _differs(Path(path), stored[-1].snapshot(), options)
    with collector_paused():
        contents = (_files(each, Path(path).name) for each in stored)
        seed = _read_seed(next(contents), stored[0].domain, options)
        steps, traces = _walk(stored, _reports(seed, contents))
    origins = tuple(trace.origins for trace in traces)
    return History(name=os.fspath(path), steps=tuple(steps), origins=origins, modified=modified)


def _options(stored: Sequence[StoredCheckpoint]) -> Options:
    """The first step's, so that all scores are on one scale, with the widest limits that any step had."""
    limits = ("max_bytes", "max_files", "max_depth")
    return replace(stored[0].options, **{name: max(getattr(each.options, name) for each in stored) for name in limits})


def _differs(path: Path, last: Snapshot, options: Options) -> bool:
    try:
        return take_snapshot(Path(os.path.realpath(path)), options) != last
    except SourceError:  # it is gone, or has grown past a limit
        return True


def _files(stored: StoredCheckpoint, name: str) -> Files:
    files = as_document(stored.snapshot())
    # A file is stored under its real name, but a link to it may have the name that tells its format.
    return files if stored.folder_mode is not None else {name: b"".join(files.values())}


def _read_seed(files: Files, domain: str | None, options: Options) -> Document:
    if domain is None and any(content.strip() for content in files.values()):
        # Only a policy's sections may have told how to read a folder's files.
        with suppress(DomainError):
            return read_seed(files, None, options, "<seed>")
    return read_seed(files, domain or MIXED, options, "<seed>")


def _walk(
    stored: Sequence[StoredCheckpoint], reports: Iterator[tuple[Report, Report, bool]]
) -> tuple[list[Checkpoint], list[Trace]]:
    """The steps, and the traces of the last one's changes."""
    restored = {each.digest for each in stored if each.kind == "restore"}
    traces: list[Trace] = []
    remembered = {stored[0].digest: traces}
    steps: list[Checkpoint] = []
    for each, (against_previous, against_seed, is_empty) in zip(stored, reports, strict=True):
        drop = 0.0
        if steps:
            before = steps[-1].against_seed
            against_seed = _sharing(against_seed, before)
            lost = 1 - against_previous.retention if steps[0]._is_empty else before.score - against_seed.score
            drop = round(100 * lost, _DECIMALS) + 0.0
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
                _is_empty=is_empty,
            )
        )
    return steps, traces


def _reports(seed: Document, contents: Iterator[Files]) -> Iterator[tuple[Report, Report, bool]]:
    """Each checkpoint against the one before and the seed, and whether it is empty. Three trees are held at a time."""
    unchanged = _compared(seed, seed).report
    yield unchanged, unchanged, not seed.weight
    previous = seed
    for files in contents:
        against_seed = _compared(seed, files)
        current = against_seed.candidate
        against_previous = against_seed if previous is seed else _compared(previous, current)
        yield against_previous.report, against_seed.report, not current.weight
        previous = current


def _compared(old: Document, new: Document | Files) -> Comparison:
    """As `compare`, which would warn of the seed at every step, and parse a mixed folder again."""
    try:
        if isinstance(new, Document) and old._by_file == new._by_file:
            return compare_as_read(old, new, [], False)
        return compare_as_read(*read_pair(old, new), [], False)
    except (LimitError, RecursionError, MemoryError):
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
