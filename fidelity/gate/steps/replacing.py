"""Change several files, all or none.

Each new file is staged beside its place as `.fidelity-TOKEN-N.new`, and what it displaces stays as `….old` until
all is done. So undoing takes no room on the disk, and another process can do it, given the same edits and token.
"""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeAlias

from fidelity.errors import ConflictError, SourceError
from fidelity.gate.steps import system
from fidelity.gate.steps.snapshots import Entry, Snapshot, SpecialFileError, read_entry

#: By relative name, what is there and what is to be. None is for nothing.
Edits: TypeAlias = Mapping[str, tuple[Entry | None, Entry | None]]
# The mode of a folder that is made only because a file needs it.
_AS_UMASK = -1


def replace_files(folder: Path, edits: Edits) -> None:
    """Make all the edits or none, with any folder that a new file needs.

    Raises `ConflictError` if a file is no longer as it was, and `OSError` if a write fails.
    """
    replacement = Replacement(folder, _with_parents(folder, edits), new_token())
    try:
        replacement.stage()
        replacement.switch()
    except BaseException:
        # Should this fail too, the displaced files are the only copies, and stay.
        replacement.undo()
        replacement.clear()
        raise
    replacement.clear()


def edits_between(old: Snapshot, new: Snapshot) -> Edits:
    return {name: (old.get(name), new.get(name)) for name in old | new if old.get(name) != new.get(name)}


def new_token() -> str:
    return secrets.token_hex(8)


def conflict(path: Path) -> ConflictError:
    return ConflictError(f"{path} was changed by someone else meanwhile, so nothing was written; make the edit again")


def _with_parents(folder: Path, edits: Edits) -> Edits:
    parents = {str(parent) for name, (_, new) in edits.items() if new for parent in PurePosixPath(name).parents[:-1]}
    missing = (name for name in parents if not os.path.lexists(folder / name))
    return {**dict.fromkeys(missing, (None, Entry("folder", b"", _AS_UMASK))), **edits}


class _Move(NamedTuple):
    """One atomic change: to a folder, or else to a file or a link."""

    path: Path
    old: Entry | None
    new: Entry | None
    staged: Path
    displaced: Path
    partial: Path

    @property
    def of_folder(self) -> bool:
        return _is_folder(self.old or self.new)

    @property
    def spare_folder(self) -> Path:
        """Beside its place, since a read-only folder cannot move to another parent."""
        return self.path.with_name(self.partial.name)


class Replacement:
    def __init__(self, folder: Path, edits: Edits, token: str) -> None:
        self._folder = Path(os.path.realpath(folder))
        self._edits = {name: pair for name, pair in sorted(edits.items()) if pair[0] != pair[1]}
        self._moves = []
        for index, (name, old, new) in enumerate(_in_order(self._edits)):
            if Path(name).anchor or ".." in Path(name).parts or not Path(name).parts:
                raise SourceError(f"{name!r} is not the name of a file inside {folder}")
            stem = self._lasting_parent(name) / f".fidelity-{token}-{index}"
            spares = (Path(f"{stem}.{end}") for end in ("new", "old", "part"))
            self._moves.append(_Move(self._folder / name, old, new, *spares))
        #: The moves that may have been made: for all that another process knows, any.
        self._begun = self._moves

    def _lasting_parent(self, name: str) -> Path:
        """The nearest folder above the name that is there before and after."""
        lasting = self._folder
        for parent in reversed(PurePosixPath(name).parents[:-1]):
            if not all(map(_is_folder, self._edits.get(str(parent), ()))):
                break
            lasting = self._folder / parent
        return lasting

    def _is_inside(self, move: _Move) -> bool:
        return Path(os.path.realpath(move.path.parent)).is_relative_to(self._folder)

    def stage(self) -> None:
        """Do all that needs room on the disk. No file changes yet."""
        self._begun = []
        for move in self._moves:
            if move.old and not move.of_folder and not (self._is_inside(move) and _is(move.path, move.old)):
                raise conflict(move.path)
        for move in self._moves:
            if not move.of_folder:
                try:
                    # An empty file stands for a removal, so that a move is still to come while its file is staged.
                    _write(move.staged, move.new or Entry("file", b"", 0o600), move.path if move.old else None)
                except OSError as error:
                    raise OSError(error.errno, error.strerror, str(move.path)) from error
        self._sync()

    def switch(self) -> None:
        for move in self._moves:
            if not self._is_inside(move):
                raise conflict(move.path)
            self._begun.append(move)
            try:
                (_switch_folder if move.of_folder else _switch_file)(move)
            except (FileExistsError, FileNotFoundError, NotADirectoryError) as error:
                self._begun = self._begun[:-1] if move.of_folder else self._begun
                raise conflict(move.path) from error
        # A writer that had a file open has written to the one that was displaced.
        for move in self._moves:
            if move.old and not move.of_folder and not _is(move.displaced, move.old):
                raise conflict(move.path)
        self._sync()

    def is_complete(self) -> bool:
        """Whether every edit is made, and displaced only what it was meant to."""
        displaced = (move for move in self._moves if move.old and os.path.lexists(move.displaced))
        return all(_is(self._folder / name, new) for name, (_, new) in self._edits.items()) and all(
            _is(move.displaced, move.old) or _is(move.displaced, move.new) for move in displaced
        )

    def undo(self) -> None:
        """Take back the moves that were made, but leave whatever someone has changed since. It can be repeated."""
        for move in reversed(self._begun):
            if self._is_inside(move) and move.path.parent.is_dir():
                (_undo_folder if move.of_folder else _undo_file)(move)
        self._sync()

    def clear(self) -> None:
        for move in self._moves:
            if move.of_folder:
                with suppress(OSError):
                    move.spare_folder.rmdir()
                continue
            for path in (move.displaced, move.staged, move.partial):
                with suppress(OSError):
                    path.unlink()

    def _sync(self) -> None:
        for folder in {move.path.parent for move in self._moves}:
            system.sync_folder(folder)


def _in_order(edits: Edits) -> Iterator[tuple[str, Entry | None, Entry | None]]:
    """The edits, sorted by name, as moves that can be made one by one. A file becomes a folder in two."""
    items = [(name, old, new) for name, (old, new) in edits.items()]
    for name, old, new in reversed(items):
        if old and (new is None or _is_folder(old) != _is_folder(new)):
            yield name, old, None
    for name, old, new in items:
        before = old if _is_folder(old) == _is_folder(new) else None
        if new and before != _opened(new):
            yield name, before, _opened(new)
    for name, _, new in reversed(items):
        if new and new != _opened(new):
            yield name, _opened(new), new


def _opened(entry: Entry) -> Entry:
    """A read-only folder is writable until its files are in it."""
    return Entry("folder", b"", entry.mode | 0o700) if _is_folder(entry) else entry


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "folder"


def _is(path: Path, entry: Entry | None, *, any_mode: bool = False) -> bool:
    try:
        found = read_entry(path, len(entry.data) if entry else 0)
    except SpecialFileError:
        return False
    if found is None or entry is None:
        return found is entry
    return (found.kind, found.data) == (entry.kind, entry.data) and (any_mode or found.mode == entry.mode)


def _write(path: Path, entry: Entry, like: Path | None) -> None:
    if entry.kind == "link":
        path.symlink_to(os.fsdecode(entry.data))
        return
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        stream.write(entry.data)
        stream.flush()
        if like:
            system.copy_ownership(like, path)
        path.chmod(entry.mode)
        os.fsync(stream.fileno())


def _switch_file(move: _Move) -> None:
    if move.old is None:
        system.move_to_free_name(move.staged, move.path)
        return
    if not _is(move.path, move.old):
        raise conflict(move.path)
    if move.new is None:
        os.replace(move.path, move.displaced)
        move.staged.unlink()
        return
    os.replace(move.staged, move.displaced)
    # An exchange leaves no moment in which another writer's file could be replaced unseen.
    if not system.exchange(move.displaced, move.path):
        os.replace(move.displaced, move.staged)
        if not system.hard_link(move.path, move.displaced):
            _put_aside(move, move.old)
        os.replace(move.staged, move.path)


def _put_aside(move: _Move, old: Entry) -> None:
    """Write the old file anew, such that a displaced file is never seen half written."""
    move.partial.unlink(missing_ok=True)
    _write(move.partial, old, move.path)
    os.replace(move.partial, move.displaced)


def _undo_file(move: _Move) -> None:
    has_displaced = os.path.lexists(move.displaced)
    if os.path.lexists(move.staged) and not has_displaced:
        # Only a new file can be in place and still staged, as two names of one file.
        if move.old is None and os.path.lexists(move.path) and os.path.samestat(move.path.lstat(), move.staged.lstat()):
            move.path.unlink()
        return
    is_mode_alone = move.old and move.new and move.old.data == move.new.data
    if not _is(move.path, move.new, any_mode=not is_mode_alone):
        return
    if move.old is None:
        move.path.unlink()
        return
    if not has_displaced:
        _put_aside(move, move.old)
    os.replace(move.displaced, move.path)


def _switch_folder(move: _Move) -> None:
    if move.new is None:
        if os.listdir(move.path):
            raise conflict(move.path)
        move.path.rmdir()
        return
    if move.old is None:
        move.path.mkdir()
    if move.new.mode != _AS_UMASK:
        move.path.chmod(move.new.mode)


def _undo_folder(move: _Move) -> None:
    if move.old is None:
        with suppress(OSError):  # someone has put a file in it, or it was never made
            move.path.rmdir()
    elif _is(move.path, move.new):
        if move.new is None:
            system.make_folder(move.path, move.old.mode, move.spare_folder)
        else:
            move.path.chmod(move.old.mode)
