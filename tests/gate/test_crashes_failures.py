"""A write that fails, and a second writer, cost nobody their content."""

import errno
import json
import os
import sqlite3
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from gate.crash_scenes import ANYTHING, SCENES, at_call, calls_of, scenes_fixture, start, state_of, status_of  # noqa: F401

import fidelity

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
both = pytest.mark.parametrize("shape", SCENES)
FAILED = 3


def attempted(scene, on_leaving=lambda: None):
    try:
        scene.step(on_leaving)
    except fidelity.FidelityError:
        return FAILED
    return 0


@both
def test_the_system_refuses_files_past_a_size(scenes, shape):
    """The limit strikes the store as it is made, as it takes the contents, and as it takes the checkpoint."""
    resource = pytest.importorskip("resource")
    outcomes = Counter()
    for size in (0, 100, 600, 5000, *range(20_000, 50_000, 8192), 1 << 20):
        scene = scenes(shape)

        def limited(scene=scene, size=size):
            return attempted(scene, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))

        status = status_of(start(limited))
        assert state_of(scene.home) == {0: scene.new, FAILED: scene.old}[status]
        for kept in (scene.home.parent / "temporary").glob("fidelity-kept-*"):
            kept.rename(scene.home.with_name(kept.name))
        outcomes[scene.step_outcome()] += 1
    assert outcomes["old"] >= 4
    assert outcomes["new"] >= 1


def fail(call):
    if isinstance(call.__self__, sqlite3.Connection):
        raise sqlite3.OperationalError("database or disk is full")
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_each_write_fails_in_turn(scenes):
    """test_store.py does the same to the moves of a folder."""
    shape, names = "file", {"write", "flush", "fsync", "replace", "rename", "link", "execute", "executescript"}
    scenes(shape).step()
    failures = 0
    for number in range(len(calls_of(scenes(shape).step, names))):
        scene = scenes(shape)
        with at_call(number, fail, names):
            try:
                status = attempted(scene)
            except OSError:
                # The agent's own write, within the block.
                status = FAILED
        failures += bool(status)
        assert scene.step_outcome() == ("old" if status else "new"), number
        if status:
            scene.step()
            assert scene.step_outcome() == "new"
    assert failures >= 10


@both
def test_renaming_stays_broken_so_that_nothing_can_be_taken_back(scenes, shape, monkeypatch):
    replace, failures = os.replace, 0
    for working in range(calls_of(scenes(shape).step).count("replace")):
        scene, left = scenes(shape), [replace] * working
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", lambda *names, left=left: left.pop()(*names) if left else fail(replace))
            failures += attempted(scene) == FAILED
        assert scene.step_outcome() == "old"
    assert failures


def write_in_place(path):
    with path.open("ab") as stream:
        stream.write(b"\n\n")


def write_by_renaming(path):
    path.with_name("saving").write_bytes(path.read_bytes() + b"\n\n")
    path.with_name("saving").replace(path)


@pytest.mark.parametrize(
    ("shape", "name", "write"),
    [
        ("file", "doc.json", write_in_place),
        ("file", "doc.json", write_by_renaming),
        ("folder", "doc/sub/b.json", write_by_renaming),
    ],
)
def test_someone_else_writes_at_each_moment_and_is_never_overwritten(scenes, shape, name, write):
    names = {"fsync", "replace", "link"} | ({"unlink", "lstat", "stat", "read"} if shape == "file" else set())
    scenes(shape).step()
    calls, outcomes = calls_of(scenes(shape).step, names), Counter()
    # Before the first write to the disk, all moments are alike.
    for number in range(calls.index("fsync"), len(calls), 1 + len(calls) // 100):
        scene = scenes(shape)
        with at_call(number, lambda _, path=scene.home / name: write(path), names) as made:
            outcomes[status := attempted(scene)] += 1
        scene.next_command()
        state, expected = state_of(scene.home), dict(scene.old if status else scene.new)
        assert state.pop(name)[1].endswith(b"\n\n") or len(made) <= number
        del expected[name]
        assert state == expected
    assert outcomes.keys() == {0, FAILED}


def add_word(path, word, in_block=lambda: None):
    """Whether the word went into each of the document's lists."""
    try:
        with fidelity.guard(path, allow=ANYTHING, label=word) as step:
            for file in lists_in(step.path):
                file.write_text(json.dumps([*json.loads(file.read_text()), word]))
            in_block()
    except fidelity.ConflictError:
        return False
    return True


def lists_in(path):
    return sorted(path.glob("*.json")) if path.is_dir() else [path]


@pytest.fixture(params=["file", "folder"])
def lists(request, tmp_path):
    for name in ("a.json", "b.json")[: 1 + (request.param == "folder")]:
        (tmp_path / name).write_text('["seed"]')
    return tmp_path if request.param == "folder" else tmp_path / "a.json"


def assert_history_of(path, winners):
    history = fidelity.history(path)
    labels = [step.label for step in history.checkpoints[1:]]
    assert sorted(labels) == sorted(winners)
    assert not history.modified
    for file in lists_in(path):
        assert json.loads(file.read_text()) == ["seed", *labels]


def test_of_two_threads_that_start_from_one_original_exactly_one_wins(lists):
    winners = []
    with ThreadPoolExecutor(2) as pool:
        for round_ in range(5):
            both_in, words = threading.Barrier(2, timeout=60), [f"left{round_}", f"right{round_}"]
            won = list(pool.map(add_word, [lists] * 2, words, [both_in.wait] * 2))
            assert sorted(won) == [False, True]
            winners.append(words[won.index(True)])
    assert_history_of(lists, winners)


def test_processes_that_try_until_they_win_lose_no_update(lists):
    def write(words):
        for word in words:
            while not add_word(lists, word):
                pass

    shares = [[f"{writer}{round_}" for round_ in range(3)] for writer in "abc"]
    children = [start(lambda words=words: write(words)) for words in shares]
    assert [status_of(child) for child in children] == [0, 0, 0]
    assert_history_of(lists, [word for words in shares for word in words])
