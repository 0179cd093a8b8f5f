"""What the operating system offers for safe writing, each with a fallback where it does not."""

from __future__ import annotations

import errno
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def exchange(first: Path, second: Path) -> bool:
    """Swap two files in one atomic move. False if that was not done, as where the system has no such move."""
    rename = _renameat2()
    return bool(rename and rename(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE) == 0)


@cache
def _renameat2() -> Callable[..., int] | None:
    if sys.platform != "linux":
        return None
    try:
        import ctypes

        return ctypes.CDLL(None).renameat2
    except (ImportError, OSError, AttributeError):
        return None


def move_to_free_name(source: Path, target: Path) -> None:
    """Rename, but raise `FileExistsError` rather than replace anything."""
    if hard_link(source, target):
        source.unlink()
    elif os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
    else:
        os.rename(source, target)


def make_folder(path: Path, mode: int, spare: Path) -> None:
    """Make it under a spare name first, so that no crash leaves it in place with another mode."""
    spare.mkdir(0o700, exist_ok=True)
    spare.chmod(mode)
    spare.rename(path)


def hard_link(source: Path, target: Path) -> bool:
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):
        return False
    return True


def copy_ownership(source: Path, target: Path) -> None:
    """The owner, the group and extended attributes such as an ACL, as far as this user may set them."""
    if sys.platform != "win32":
        with suppress(OSError):
            status = source.lstat()
            os.chown(target, -1, status.st_gid, follow_symlinks=False)
            os.chown(target, status.st_uid, -1, follow_symlinks=False)
    if sys.platform == "linux":
        with suppress(OSError):
            # Capabilities and signatures are granted to a content, not to a name.
            for name in set(os.listxattr(source, follow_symlinks=False)) - {"security.capability", "security.ima"}:
                with suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name, follow_symlinks=False), follow_symlinks=False)


def sync_folder(folder: Path) -> None:
    """Make the folder's names outlast a power cut. Not every file system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_mine(path: Path) -> bool:
    return sys.platform == "win32" or path.lstat().st_uid == os.geteuid()


def remove_tree(folder: Path) -> None:
    """Remove what can be removed, read-only folders too. No link is followed."""
    with suppress(OSError, RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
        if folder.is_dir() and not folder.is_symlink():
            folder.chmod(0o700)
            for parent, names, _ in os.walk(folder):
                for child in (Path(parent, name) for name in names):
                    if not child.is_symlink():
                        child.chmod(0o700)
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def locked(path: Path, seconds: float | None = None) -> Iterator[None]:
    """Hold a lock on a file, which dies with the process. If it is still taken after `seconds`, raises `OSError`."""
    descriptor = os.open(path, os.O_RDWR if os.access(path, os.W_OK) else os.O_RDONLY)
    try:
        end = time.monotonic() + (seconds or 0)
        while not _lock(descriptor, wait=seconds is None):
            if time.monotonic() >= end:
                raise TimeoutError(errno.ETIMEDOUT, "another process is using it")
            time.sleep(0.02)
        try:
            yield
        finally:
            if sys.platform != "win32":
                # Closing is not enough: a process that was forked meanwhile shares the lock.
                fcntl.flock(descriptor, fcntl.LOCK_UN)
    finally:
        os.close(descriptor)


def _lock(descriptor: int, *, wait: bool) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except (BlockingIOError, PermissionError):
        return False
    return True
