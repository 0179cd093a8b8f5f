"""A document's checkpoints, and the journal that keeps them in agreement with its files through a crash."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

from fidelity.errors import OptionError, SourceError, StoreError
from fidelity.gate.files import AnyPath
from fidelity.gate.steps.readings import Reading
from fidelity.gate.steps.replacing import Replacement, edits_between, new_token
from fidelity.gate.steps.snapshots import Snapshot
from fidelity.gate.steps.store import Store, damaged, has_store, is_interrupted, open_store
from fidelity.gate.steps.workrooms import clear_dead_workrooms
from fidelity.sources import STORE_NAME, is_litter
from fidelity.timeline import CheckpointKind

#: A checkpoint as the database holds it, less its document.
Row: TypeAlias = dict[str, Any]

_COLUMNS = ("number", "time", "kind", "label", "domain", "options", "folder_mode", "listing")
# The seconds to wait for a step that is being written. Its process may have been stopped.
_PATIENCE = 5.0


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredCheckpoint:
    #: 0 is the seed.
    number: int
    #: In UTC.
    time: datetime
    kind: CheckpointKind
    label: str | None
    reading: Reading
    #: The mode of a guarded folder itself. None for a file.
    folder_mode: int | None
    #: Equal for checkpoints with equal snapshots.
    digest: str
    _store: Path = field(repr=False, compare=False)

    def snapshot(self) -> Snapshot:
        with open_store(self._store) as store:
            return store.get(self.digest)


@dataclass(frozen=True, slots=True)
class Place:
    """Where a document and its store are, with all links resolved."""

    path: Path
    store: Path

    @property
    def key(self) -> bytes:
        """The document's name in the store. It is relative, so that the two can be moved together."""
        try:
            return os.fsencode(Path(os.path.relpath(self.path, self.store.parent)).as_posix())
        except ValueError:  # on another drive
            return os.fsencode(self.path)


def place_of(path: AnyPath, store: AnyPath | None = None) -> Place:
    for what, given in (("document", path), ("store", "." if store is None else store)):
        if not isinstance(given, str | os.PathLike) or not os.fspath(given) or "\0" in str(given):
            raise SourceError(f"the {what} must be given by its path, not as {repr(given)[:60]}")
    real = Path(os.path.realpath(path))
    if store is None:
        return Place(real, (real if os.path.isdir(real) else real.parent) / STORE_NAME)
    folder = Path(os.path.realpath(store))
    if folder.is_relative_to(real) and not any(map(is_litter, folder.relative_to(real).parts)):
        raise StoreError(f"the store {store} would be part of the document; put it outside {path}")
    return Place(real, folder)


def read_checkpoints(path: AnyPath, store: AnyPath | None = None) -> list[StoredCheckpoint]:
    """The document's checkpoints in order, after any interrupted step is settled. Empty if it has none."""
    place = place_of(path, store)
    with settled(place) as opened:
        return checkpoints_in(opened, place) if opened else []


def recover(path: AnyPath) -> list[Path]:
    """Settle what this user's own steps left half written at the path or in a folder above it, and say where.

    It is for those who only read, so any other store is not even opened.
    """
    real = Path(os.path.realpath(path))
    return [done for folder in (real, *real.parents) for done in _recover_in(folder / STORE_NAME, real)]


def _recover_in(folder: Path, path: Path) -> list[Path]:
    if not is_interrupted(folder):
        return []
    with open_store(folder, patience=_PATIENCE) as store:
        return _settle(store, Place(path, folder))


@contextmanager
def settled(place: Place, *, create: bool = False) -> Iterator[Store | None]:
    """The document's store, locked, with nothing left of an interrupted step. None if there is none."""
    clear_dead_workrooms()
    for other in (folder / STORE_NAME for folder in (place.path, *place.path.parents)):
        # A store that cannot be read is the trouble of its own documents.
        with suppress(StoreError):
            if other != place.store:
                _recover_in(other, place.path)
    if os.path.isdir(place.store) and not os.access(place.store, os.X_OK):
        raise StoreError(f"the store {place.store} is closed to this user; change its owner, or name another store")
    if create or has_store(place.store):
        with open_store(place.store, create=create) as store:
            _settle(store, place)
            yield store
    else:
        yield None


def checkpoints_in(store: Store, place: Place) -> list[StoredCheckpoint]:
    try:
        return [
            StoredCheckpoint(
                **{name: row[name] for name in ("number", "kind", "label", "folder_mode")},
                time=datetime.fromisoformat(row["time"]),
                reading=Reading.from_columns(row["domain"], row["options"]),
                digest=row["listing"],
                _store=store.folder,
            )
            for row in store.rows("SELECT * FROM checkpoints WHERE document = ? ORDER BY number", place.key)
        ]
    except (ValueError, TypeError, OptionError) as error:
        raise damaged(store.folder, str(error)) from error


def describe(kind: CheckpointKind, label: str | None, reading: Reading, folder_mode: int | None) -> Row:
    """What `record` is to say of a checkpoint."""
    return {
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "kind": kind,
        "label": label and label.encode("utf-8", "backslashreplace").decode(),
        **reading.to_columns(),
        "folder_mode": folder_mode,
    }


def record(store: Store, place: Place, old: Snapshot, new: Snapshot, row: Row, *, save_old: bool = True) -> int:
    """Turn the files from `old` to `new` and add a checkpoint, both or neither. Returns its number.

    Unless `old` is the last checkpoint, it is stored first.
    """
    key, token = place.key, new_token()
    store.raise_flag()
    with store.database:
        last = store.rows("SELECT number, listing FROM checkpoints WHERE document = ? ORDER BY 1 DESC LIMIT 1", key)
        number, old_listing = last[0]["number"] + 1 if last else 0, store.put(old)
        if save_old and not (last and last[0]["listing"] == old_listing):
            kind = "outside" if last else "seed"
            _insert(store, key, row | {"number": number, "kind": kind, "label": None, "listing": old_listing})
            number += 1
        row = row | {"number": number, "listing": store.put(new)}
        store.rows("INSERT INTO journal VALUES (?, ?, 0, ?, ?)", key, token, old_listing, json.dumps(row))
    replacement = Replacement(_folder_of(place.path, row), edits_between(old, new), token)
    try:
        replacement.stage()
        _mark(store, key, switching=True)
        replacement.switch()
        _mark(store, key, switching=False, adding=row)
    except BaseException:
        # An interrupt may come just after the checkpoint was added.
        if not store.rows("SELECT 1 FROM checkpoints WHERE document = ? AND number = ?", key, number):
            try:
                replacement.undo()
            except OSError as error:
                remedy = "put that right, and the next guard, history or restore takes the step back"
                raise StoreError(f"{place.path} may be half written ({error.strerror}); {remedy}") from error
        _close(store, key, replacement)
        raise
    _close(store, key, replacement)
    return number


def _folder_of(path: Path, row: Row) -> Path:
    return path.parent if row["folder_mode"] is None else path


def _insert(store: Store, key: bytes, row: Row) -> None:
    store.rows("INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", key, *(row[name] for name in _COLUMNS))


def _mark(store: Store, key: bytes, *, switching: bool, adding: Row | None = None) -> None:
    """Note whether files may be half switched. While they are not, a crash leaves only staged files to clear."""
    with store.database:
        store.rows("UPDATE journal SET switching = ? WHERE document = ? AND switching != ?", switching, key, switching)
        if adding:
            _insert(store, key, adding)


def _close(store: Store, key: bytes, replacement: Replacement) -> None:
    # The files are whole by now. What a full disk prevents here, the next command does.
    with suppress(sqlite3.OperationalError):
        _mark(store, key, switching=False)
    replacement.clear()
    with suppress(sqlite3.OperationalError), store.database:
        store.rows("DELETE FROM journal WHERE document = ?", key)
    store.lower_flag()


def _settle(store: Store, asked: Place) -> list[Path]:
    """Settle the interrupted steps on the document, above it and in it. Returns the paths of their documents."""
    store.clear_partial()
    done = []
    for key, token, switching, old_listing, checkpoint in store.rows("SELECT * FROM journal"):
        try:
            path = Path(os.path.normpath(store.folder.parent / os.fsdecode(key)))
            # A store may have come from anywhere, and gets no say over files far from it that were not asked for.
            is_near = store.folder.parent in (path, path.parent)
            if path != asked.path and not (is_near and (path in asked.path.parents or asked.path in path.parents)):
                continue
            row = json.loads(checkpoint)
            row = {name: row[name] for name in _COLUMNS}
            old, new = store.get(old_listing), store.get(row["listing"])
        except (ValueError, TypeError, KeyError) as error:
            raise damaged(store.folder, "its journal cannot be read") from error
        if not token.isalnum() or (row["folder_mode"] is None and {*old, *new} != {path.name}):
            raise damaged(store.folder, "its journal names other files than the document's")
        if path.is_symlink() and row["folder_mode"] is not None:
            continue
        replacement = Replacement(_folder_of(path, row), edits_between(old, new), token)
        try:
            if switching and replacement.is_complete():
                _mark(store, key, switching=False, adding=row)
            elif switching:
                replacement.undo()
                below = "" if row["folder_mode"] is None else path.name
                with suppress(OSError):
                    store.keep(new, below, "The step was interrupted while it was written, and was taken back.")
        except OSError as error:
            raise StoreError(f"cannot take back an interrupted step on {path}: {error}; put that right") from error
        _close(store, key, replacement)
        done.append(path)
    store.lower_flag()
    return done
