"""Bring back a checkpoint."""

from __future__ import annotations

import os
from pathlib import Path

from fidelity.errors import LimitError, StoreError
from fidelity.gate.files import AnyPath
from fidelity.gate.steps import system
from fidelity.gate.steps.checkpoints import (
    Place,
    StoredCheckpoint,
    checkpoints_in,
    describe,
    place_of,
    record,
    settled,
)
from fidelity.gate.steps.replacing import new_token
from fidelity.gate.steps.snapshots import Snapshot, take_snapshot
from fidelity.gate.steps.working_copies import with_occupied_folders
from fidelity.options import DEFAULTS, Options


def restore(path: AnyPath, step: int, *, store: AnyPath | None = None) -> int:
    """Save the present state, and bring back that of a step, byte for byte and with its modes. Step 0 is the seed.

    Returns the number of the checkpoint that the document is at now.
    """
    place = place_of(path, store)
    with settled(place) as opened:
        checkpoints = checkpoints_in(opened, place) if opened else []
        if not opened or not checkpoints:
            gone = "" if os.path.exists(place.path) else ", and a deleted folder takes its own store along"
            raise StoreError(f"{path} has no checkpoints in {place.store}{gone}; if it has another store, name that")
        last = checkpoints[-1]
        wanted = next((each for each in checkpoints if type(step) is int and each.number == step), None)
        if wanted is None:
            raise StoreError(f"{os.fspath(path)} has no step {step!r}; its steps are 0 to {last.number}")
        new = opened.get(wanted.digest)
        is_there = os.path.exists(place.path)
        old = _present(place, wanted, checkpoints) if is_there else {}
        if is_there and old == new and wanted.digest == last.digest:
            return last.number
        row = describe("restore", f"step {step}", wanted.reading, wanted.folder_mode)
        try:
            if not is_there:
                _make_room(place.path, wanted.folder_mode)
            return record(opened, place, old, with_occupied_folders(new, old, place.path), row, save_old=is_there)
        except OSError as error:
            raise StoreError(f"cannot write {error.filename or path}: {error.strerror}; it is unchanged") from error


def _present(place: Place, wanted: StoredCheckpoint, checkpoints: list[StoredCheckpoint]) -> Snapshot:
    if place.path.is_dir() == (wanted.folder_mode is None):
        what = "file" if wanted.folder_mode is None else "folder"
        raise StoreError(f"{place.path} was a {what} at step {wanted.number}, and is not now; move it away first")
    limits = [DEFAULTS, *(each.reading.options for each in checkpoints)]
    widest = Options(max_bytes=max(each.max_bytes for each in limits), max_files=max(each.max_files for each in limits))
    try:
        return take_snapshot(place.path, widest)
    except LimitError as error:
        raise StoreError(
            f"{place.path} is past {error.limit}={error.value}, too large to save first; move the surplus away"
        ) from error


def _make_room(path: Path, folder_mode: int | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if folder_mode is not None:
        system.make_folder(path, folder_mode | 0o700, path.with_name(f".fidelity-{new_token()}.part"))
