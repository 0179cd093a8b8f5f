"""What each checkpoint did, and which step made each change."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fidelity.errors import SourceError, StoreError
from fidelity.gate.files import AnyPath
from fidelity.gate.histories.comparing import Compared, Files, common_reading, compared_in_turn
from fidelity.gate.histories.edits import Edit
from fidelity.gate.histories.origins import Trace, follow
from fidelity.gate.steps.checkpoints import StoredCheckpoint, place_of, read_checkpoints
from fidelity.gate.steps.snapshots import Snapshot, as_document, take_snapshot
from fidelity.options import Options
from fidelity.reading import collector_paused
from fidelity.report import Report
from fidelity.timeline import Checkpoint, History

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
    reading = common_reading([each.reading for each in stored])
    modified = _differs(Path(path), stored[-1].snapshot(), reading.options)
    with collector_paused():
        contents = (_files(each, Path(path).name) for each in stored)
        steps, traces = _walk(stored, compared_in_turn(contents, reading))
    origins = tuple(trace.origins for trace in traces)
    return History(name=os.fspath(path), checkpoints=tuple(steps), origins=origins, modified=modified)


def _differs(path: Path, last: Snapshot, options: Options) -> bool:
    try:
        return take_snapshot(Path(os.path.realpath(path)), options) != last
    except SourceError:  # it is gone, or has grown past a limit
        return True


def _files(stored: StoredCheckpoint, name: str) -> Files:
    files = as_document(stored.snapshot())
    # A file is stored under its real name, but a link to it may have the name that tells its format.
    return files if stored.folder_mode is not None else {name: b"".join(files.values())}


def _walk(stored: Sequence[StoredCheckpoint], reports: Iterator[Compared]) -> tuple[list[Checkpoint], list[Trace]]:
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
            lost = 1 - against_previous.retention if steps[0].empty else before.score - against_seed.score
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
                empty=is_empty,
            )
        )
    return steps, traces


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
