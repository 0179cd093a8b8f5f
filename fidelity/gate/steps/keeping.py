"""Keep the work of an attempt that was not applied."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from fidelity.errors import ConflictError, StoreError
from fidelity.gate.steps.originals import Original
from fidelity.gate.steps.snapshots import Snapshot
from fidelity.gate.steps.store import open_store
from fidelity.gate.steps.working_copies import Work
from fidelity.gate.steps.workrooms import spare_from_clearing


def keep(original: Original, copy: Path, work: Work, reason: str, before: Snapshot | None = None) -> Path:
    """In the store if it can take it, and else in the temporary folder. Returns where."""
    path, folder = original.place.path, original.place.store
    below = path.name if original.is_folder else ""
    # A document that someone has removed is not made again for the sake of its store.
    if work.snapshot is not None and (path.exists() or folder.exists()):
        with suppress(StoreError, OSError), open_store(folder, create=True) as store:
            kept = store.keep(work.snapshot, below, reason, before)
            return kept / path.name if work.snapshot or below else kept
    try:
        return spare_from_clearing(copy)
    except OSError as error:
        raise StoreError(f"the attempt was not applied, and cannot be kept: {error}. {reason}") from error


def keep_through(error: BaseException, original: Original, copy: Path, work: Work) -> Path | None:
    """Keep what an error cut short, if there is anything, and say where in notes on the error."""
    # The agent itself may have written to the original, and then this is the only copy of what it held.
    before = None if original.is_as_it_was() else original.seed
    if before is None and work.snapshot in (original.seed, {}):
        return None
    kept = keep(original, copy, work, f"{type(error).__name__}: {error}", before)
    if isinstance(error, ConflictError | StoreError) and error.kept is None:
        error.kept = kept
    error.add_note(f"The attempt is kept at {kept}")
    if before is not None and (earlier := Path(f"{kept.parent}.original", kept.name)).exists():
        error.add_note(f"The original, as it was when the step began, is kept at {earlier}")
    return kept
