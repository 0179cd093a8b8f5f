"""A file and a folder with an edit for each, and ways to cut that edit short."""

import gc
import json
import os
import signal
import sqlite3
import stat
import sys
import tempfile
import traceback
import warnings
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import pytest

import fidelity

MEMORY = "/dev/shm"
ANYTHING = [{"path": "*"}]
#: The calls by which anything on a disk changes, in `os`, on a file and on a database.
WRITING = {"write", "flush", "fsync", "replace", "rename", "link", "symlink", "unlink", "mkdir", "rmdir", "chmod"}
WRITING |= {"execute", "executescript"}


def _json(value, mode):
    return "file", json.dumps({"value": value}).encode().ljust(250), mode


# Each is the old state and the new, by name below the folder that a test is given.
FILE = {"doc.json": _json(1, 0o640)}, {"doc.json": _json(2, 0o640)}
_UNTOUCHED = {"doc": ("folder", b"", 0o750), "doc/same.json": _json(0, 0o444), "doc/sub": ("folder", b"", 0o755)}
FOLDER = (
    {
        **_UNTOUCHED,
        "doc/a.json": _json(1, 0o640),
        "doc/sub/b.json": _json(2, 0o755),
        "doc/removed.json": _json(3, 0o600),
        "doc/old": ("folder", b"", 0o711),
        "doc/old/c.json": _json(4, 0o664),
    },
    {
        **_UNTOUCHED,
        "doc/a.json": _json(5, 0o640),
        "doc/sub/b.json": _json(6, 0o755),
        "doc/added.json": _json(7, 0o604),
        "doc/new": ("folder", b"", 0o751),
        "doc/new/d.json": _json(8, 0o644),
    },
)
SCENES = {"file": FILE, "folder": FOLDER}


def state_of(home):
    """All that is in the folder but for a store, read with none of the library's code."""
    state = {}
    for parent, folders, files in os.walk(home):
        folders[:] = [name for name in folders if name != ".fidelity"]
        for path in (home / parent / name for name in folders + files):
            kind, data = ("folder", b"") if path.is_dir() else ("file", path.read_bytes())
            state[path.relative_to(home).as_posix()] = kind, data, stat.S_IMODE(path.stat().st_mode)
    return state


def turn(home, old, new):
    for name in sorted(old.keys() - new.keys(), reverse=True):
        (os.rmdir if old[name][0] == "folder" else os.unlink)(home / name)
    for name, (kind, data, mode) in sorted(new.items() - old.items()):
        if kind == "folder":
            (home / name).mkdir()
        else:
            (home / name).write_bytes(data)
        (home / name).chmod(mode)


class Scene:
    def __init__(self, home, states):
        self.home, (self.old, self.new) = home, states
        self.path = home / min(self.old)
        home.mkdir()
        turn(home, {}, self.old)
        self.store = (self.path if self.path.is_dir() else home) / ".fidelity"

    def step(self, on_leaving=lambda: None):
        with fidelity.guard(self.path, allow=ANYTHING) as step:
            turn(step.path.parent, self.old, self.new)
            on_leaving()

    def next_command(self):
        """A step that edits nothing. It returns the state that its working copy showed."""
        with fidelity.guard(self.path) as step:
            return contents(state_of(step.path.parent))

    def outcome(self):
        """Which state the next command finds, once it is certain that nothing else is amiss."""
        seen, state = self.next_command(), state_of(self.home)
        assert state in (self.old, self.new), {name: f"{mode:o}" for name, (_, _, mode) in state.items()}
        assert seen == contents(state)
        assert os.listdir(self.home.parent / "temporary") == []
        if (database := self.store / "checkpoints.sqlite").exists():
            assert not list(self.store.rglob("*.part"))
            with closing(sqlite3.connect(database)) as connection:
                assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                assert connection.execute("SELECT * FROM journal").fetchall() == []
        return "new" if state == self.new else "old"

    def kinds(self):
        """Of the checkpoints, the last of which must be what is on disk."""
        try:
            history = fidelity.history(self.path)
        except fidelity.StoreError as error:
            if "no checkpoints" in str(error):
                return []
            raise
        assert not history.modified
        return [step.kind for step in history.checkpoints]

    def step_outcome(self):
        """As `outcome`, after a first step, which is in the history if and only if it was applied."""
        outcome = self.outcome()
        assert self.kinds() in ([["seed", "step"]] if outcome == "new" else [[], ["seed"]])
        return outcome


@pytest.fixture(name="scenes")
def scenes_fixture(tmp_path, monkeypatch):
    """Makes a fresh scene of a shape. Working copies go in a folder of their own, where a leftover shows."""
    # A killed process leaves the same behind in memory as on a disk, whose syncs take a quarter of the time.
    is_in_memory = os.access(MEMORY, os.W_OK) and "FIDELITY_KILLS" not in os.environ
    with tempfile.TemporaryDirectory(dir=MEMORY if is_in_memory else tmp_path) as name:
        root, numbers = Path(name).resolve(), count()
        (root / "temporary").mkdir()
        monkeypatch.setenv("TMPDIR", str(root / "temporary"))
        monkeypatch.setattr(tempfile, "tempdir", None)
        yield lambda shape: Scene(root / f"{shape}-{next(numbers)}", SCENES[shape])


def contents(state):
    return {name: data for name, (_, data, _) in state.items()}


@contextmanager
def at_call(number, action, names=WRITING):
    """Run `action(call)` just before the call of that number, from 0. Gives the list of the calls so far."""
    calls = []

    def watch(_frame, event, call):
        if event == "c_call" and call.__name__ in names and not isinstance(call.__self__, str | bytes):
            calls.append(call.__name__)
            if len(calls) == number + 1:
                action(call)

    sys.setprofile(watch)
    try:
        yield calls
    finally:
        sys.setprofile(None)


def calls_of(work, names=WRITING):
    with at_call(-1, None, names) as calls:
        work()
    return calls


def start(work):
    """Fork, which spares each child the imports. Its exit status is what `work` returns."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of the test runner's threads
        child = os.fork()
    if not child:
        status = 70
        gc.disable()  # a collection would copy all of the parent's memory
        try:
            status = work() or 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    return child


def status_of(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def killed_at(number, work):
    """Whether `work` came as far as that call, where it got SIGKILL."""

    def doomed():
        with at_call(number, lambda _: os.kill(os.getpid(), signal.SIGKILL)):
            work()

    status = status_of(start(doomed))
    assert status in (0, -signal.SIGKILL)
    return status != 0
