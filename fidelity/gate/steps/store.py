"""The store: a folder with a SQLite database of checkpoints, and the attempts that were kept."""

from __future__ import annotations

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from fidelity.errors import StoreError
from fidelity.gate.steps import system
from fidelity.gate.steps.snapshots import Entry, Snapshot, lay_out
from fidelity.sources import is_litter

STORE_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"Fdly")
_DATABASE = "checkpoints.sqlite"
_FLAG = re.compile(r"writing-[0-9]+")
_SCHEMA = f"""
BEGIN;
CREATE TABLE contents (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE checkpoints (
    document BLOB NOT NULL, number INTEGER NOT NULL, time TEXT NOT NULL, kind TEXT NOT NULL, label TEXT,
    domain TEXT, options TEXT NOT NULL, folder_mode INTEGER, listing TEXT NOT NULL,
    PRIMARY KEY (document, number)
);
CREATE TABLE journal (
    document BLOB PRIMARY KEY, token TEXT NOT NULL, switching INTEGER NOT NULL,
    old_listing TEXT NOT NULL, checkpoint TEXT NOT NULL
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {STORE_VERSION};
COMMIT;
"""


def has_store(folder: Path) -> bool:
    return os.path.isfile(folder / _DATABASE)


def is_interrupted(folder: Path) -> bool:
    """Whether a step may be half written in this very store, which this user can settle. Nothing is opened."""
    with suppress(OSError):
        return _flag(folder).exists() and system.is_mine(folder) and os.access(folder, os.W_OK)
    return False


def _flag(folder: Path) -> Path:
    """A file that is there while the journal has an entry. A copy of the store has another inode, and so no flag."""
    return folder / f"writing-{folder.stat().st_ino}"


@contextmanager
def open_store(folder: Path, *, create: bool = False, patience: float | None = None) -> Iterator[Store]:
    """The store, for this caller alone until the block ends. `patience` is the seconds to wait for that."""
    with ExitStack() as stack:
        try:
            if create:
                _make_folder(folder)
            elif not has_store(folder):
                raise StoreError(f"there is no store in {folder}")
            if not (folder / "lock").exists():
                (folder / "lock").touch(0o600)
            stack.enter_context(system.locked(folder / "lock", patience))
            if not has_store(folder):
                (folder / _DATABASE).touch(0o600)
                system.sync_folder(folder.parent)
        except OSError as error:
            remedy = "try again" if isinstance(error, TimeoutError) else "name another as the store"
            raise StoreError(f"cannot open the store {folder}: {error.strerror}; {remedy}") from error
        try:
            yield Store(folder, stack.enter_context(closing(sqlite3.connect(folder / _DATABASE))))
        except (sqlite3.OperationalError, sqlite3.DataError, OverflowError) as error:
            raise StoreError(f"cannot use the store {folder}: {error}; check its disk and permissions") from error
        except sqlite3.Error as error:
            raise damaged(folder, str(error)) from error


def damaged(folder: Path, cause: str) -> StoreError:
    return StoreError(f"the store {folder} is damaged ({cause}); put back a copy of it, or move it away to start anew")


def _make_folder(folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    # A folder that the user has other things in is not ours to hide.
    if set(os.listdir(folder)) <= {".gitignore"}:
        with suppress(PermissionError):
            folder.chmod(0o700)
        with (folder / ".gitignore").open("ab") as stream:
            if not stream.tell():
                stream.write(b"*\n")


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self.database = folder, database
        database.row_factory = sqlite3.Row
        # The journal must be on the disk before any file changes, even through a power cut.
        database.execute("PRAGMA synchronous = EXTRA")
        application, version = (self.rows(f"PRAGMA {name}")[0][0] for name in ("application_id", "user_version"))
        if not application and not version and not self.rows("SELECT 1 FROM sqlite_master"):
            database.executescript(_SCHEMA)
        elif application != _APPLICATION_ID:
            raise StoreError(f"{folder / _DATABASE} is another program's database; name another folder as the store")
        elif version != STORE_VERSION:
            raise StoreError(
                f"the store {folder} has format version {version}, and this fidelity reads version {STORE_VERSION};"
                " upgrade fidelity"
            )

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.database.execute(query, values).fetchall()

    def raise_flag(self) -> None:
        _flag(self.folder).touch(0o600)

    def lower_flag(self) -> None:
        """Unless another step is still in the journal."""
        with suppress(OSError, sqlite3.OperationalError):
            flags = [name for name in os.listdir(self.folder) if _FLAG.fullmatch(name)]
            for name in flags if flags and not self.rows("SELECT 1 FROM journal") else ():
                (self.folder / name).unlink()

    def put(self, snapshot: Snapshot) -> str:
        """Store a snapshot, and return the digest of its listing."""
        listing = [[name, entry.kind, entry.mode, self._put(entry.data)] for name, entry in sorted(snapshot.items())]
        return self._put(json.dumps(listing, separators=(",", ":")).encode())

    def get(self, listing: str) -> Snapshot:
        snapshot: Snapshot = {}
        for name, kind, mode, digest in json.loads(self._get(listing)):
            parent, slash, last = name.rpartition("/")
            is_placed = not slash or (parent in snapshot and snapshot[parent].kind == "folder")
            if not is_placed or last in ("", ".", "..") or (is_litter(last) and kind == "folder"):
                raise damaged(self.folder, f"it lists {name!r}, which no document holds")
            snapshot[name] = Entry(kind, self._get(digest), mode)
        return snapshot

    def _put(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        # A copy that has rotted is mended, or the new checkpoint would be unreadable from the start.
        if not self.rows("SELECT 1 FROM contents WHERE digest = ? AND data = ?", digest, data):
            self.rows("INSERT OR REPLACE INTO contents VALUES (?, ?)", digest, data)
        return digest

    def _get(self, digest: str) -> bytes:
        for (data,) in self.rows("SELECT data FROM contents WHERE digest = ?", digest):
            if isinstance(data, bytes) and hashlib.sha256(data).hexdigest() == digest:
                return data
        raise damaged(self.folder, f"the content {digest[:12]} is missing or does not match its digest")

    def keep(self, snapshot: Snapshot, below: str, feedback: str, original: Snapshot | None = None) -> Path:
        """Lay out an attempt for inspection, and return its folder. A folder's files go `below` its name."""
        kept = self.folder / "kept"
        kept.mkdir(0o700, exist_ok=True)
        numbers = (name.partition(".")[0] for name in os.listdir(kept))
        number = 1 + max((int(each) for each in numbers if each.isdecimal()), default=0)
        try:
            lay_out(snapshot, self._partial / below)
            if original is not None:
                lay_out(original, kept / f"{number}.original" / below)
            (kept / f"{number}.txt").write_text(feedback + "\n", "utf-8", "backslashreplace")
            return self._partial.rename(kept / str(number))
        finally:
            self.clear_partial()

    @property
    def _partial(self) -> Path:
        return self.folder / "kept" / f"fidelity-{0:016}.part"

    def clear_partial(self) -> None:
        system.remove_tree(self._partial)
