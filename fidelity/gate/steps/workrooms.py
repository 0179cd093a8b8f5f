"""Temporary folders for working copies. Each is locked while its process lives, so that dead ones can be told.

They are not in the store: from there a program would find the repository of the original, and edit that.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fidelity.gate.steps import system
from fidelity.gate.steps.replacing import new_token
from fidelity.sources import TRANSIENT


@contextmanager
def workroom() -> Iterator[Path]:
    """An empty folder that only this user can enter."""
    with ExitStack() as stack:
        while True:
            home = Path(os.path.realpath(tempfile.gettempdir()), f"fidelity-{new_token()}.work")
            home.mkdir(0o700)
            stack.callback(system.remove_tree, home)
            # Until it is locked, another process may take it for dead.
            with suppress(FileNotFoundError):
                (home / "lock").touch()
                stack.enter_context(system.locked(home / "lock"))
                if (home / "lock").exists():
                    (home / "room").mkdir()
                    break
        yield home / "room"


def spare_from_clearing(copy: Path) -> Path:
    """Move a working copy to where nothing clears it away. That takes no room on the disk."""
    folder = Path(tempfile.mkdtemp(prefix="fidelity-kept-"))
    return copy.rename(folder / copy.name) if os.path.lexists(copy) else folder


def clear_dead_workrooms() -> None:
    with suppress(OSError):
        parent = Path(tempfile.gettempdir())
        for name in os.listdir(parent):
            if name.endswith(".work") and TRANSIENT.fullmatch(name):
                with suppress(OSError):
                    _clear_if_dead(parent / name)


def _clear_if_dead(home: Path) -> None:
    if home.is_symlink() or not system.is_mine(home):
        return
    # The room is made after the lock. Without either, the folder may be just coming to be, and is left if not empty.
    has_room = (home / "room").exists()
    if (home / "lock").exists():
        with system.locked(home / "lock", 0):
            system.remove_tree(home)
    elif has_room:
        system.remove_tree(home)
    else:
        home.rmdir()
