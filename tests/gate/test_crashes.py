"""After `kill -9` at any moment, the next command finds the old content or the new, and a store that agrees.

FIDELITY_KILLS multiplies the number of random moments. When it is set, the files are on a disk, and not in memory.
"""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
from gate.crash_scenes import SCENES, calls_of, killed_at, scenes_fixture, start, state_of, status_of  # noqa: F401

import fidelity
from fidelity.cli import main

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
both = pytest.mark.parametrize("shape", SCENES)
TIMES = int(os.environ.get("FIDELITY_KILLS", "1"))


def moments(calls, count, seed):
    """Mostly from the first use of the store to the last, where the harm could be done."""
    chance = random.Random(seed)
    first, last = calls.index("execute"), len(calls) - calls[::-1].index("execute")
    return [chance.randrange(first, last + 1) if index % 5 else chance.randrange(len(calls)) for index in range(count)]


@pytest.mark.parametrize(("shape", "count"), [("file", 70), ("folder", 70)])
def test_a_step_killed_at_a_random_call(scenes, shape, count):
    scenes(shape).step()
    outcomes, torn = Counter(), 0
    for moment in moments(calls_of(scenes(shape).step), count * TIMES, shape):
        scene = scenes(shape)
        assert killed_at(moment, scene.step)
        torn += is_torn(scene)
        outcomes[scene.step_outcome()] += 1
    assert min(outcomes["old"], outcomes["new"]) >= 5
    # One file is whole even before any recovery. That a folder was not shows that the kills fell in the switch.
    assert torn >= 5 if shape == "folder" else not torn


def is_torn(scene):
    visible = {name: entry for name, entry in state_of(scene.home).items() if ".fidelity-" not in name}
    return visible not in (scene.old, scene.new)


@both
def test_a_step_killed_at_a_random_time(scenes, shape):
    """Unlike a count of calls, a clock also stops SQLite in the middle of a transaction."""
    scenes(shape).step()
    scene = scenes(shape)
    child, left = left_the_block(scene)
    assert status_of(child) == 0
    duration, chance = time.monotonic() - left, random.Random(shape)
    for _ in range(30 * TIMES):
        scene = scenes(shape)
        child, _ = left_the_block(scene)
        time.sleep(chance.uniform(0, duration))
        os.kill(child, signal.SIGKILL)
        assert status_of(child) in (0, -signal.SIGKILL)
        assert shape == "folder" or not is_torn(scene)
        scene.step_outcome()


def left_the_block(scene):
    reader, writer = os.pipe()
    child = start(lambda: scene.step(lambda: os.write(writer, b".")))
    os.close(writer)
    with open(reader, "rb", buffering=0) as pipe:
        assert pipe.read(1)
    return child, time.monotonic()


@both
def test_a_killed_restore_loses_nothing(scenes, shape):
    def stepped():
        scene = scenes(shape)
        scene.step()
        return scene, lambda: fidelity.restore(scene.path, 0)

    outcomes = Counter()
    calls = calls_of(stepped()[1])
    for moment in [0, len(calls) - 1, *moments(calls, 6 * TIMES, shape)]:
        scene, restore = stepped()
        killed_at(moment, restore)
        outcomes[outcome := scene.outcome()] += 1
        assert scene.kinds() == ["seed", "step", "restore"][: 3 if outcome == "old" else 2]
        fidelity.restore(scene.path, 1)
        assert state_of(scene.home) == scene.new
    assert outcomes.keys() == {"old", "new"}


def torn_scene(scenes):
    """A folder whose step was killed as it made a new subfolder, with some files switched and some not."""
    scenes("folder").step()
    calls = calls_of(scenes("folder").step)
    moment = len(calls) - 1 - calls[::-1].index("mkdir")

    def make():
        scene = scenes("folder")
        assert killed_at(moment, scene.step)
        assert is_torn(scene)
        return scene

    return make


def test_the_recovery_is_killed_as_it_takes_back_each_move(scenes):
    torn = torn_scene(scenes)
    calls = calls_of(torn().next_command)
    undoing = [index for index in range(calls.index("fsync")) if calls[index] != "execute"]
    assert {"replace", "mkdir", "chmod", "rename"} <= {calls[index] for index in undoing}
    for moment in undoing:
        scene = torn()
        assert killed_at(moment, scene.next_command)
        assert scene.step_outcome() == "old"


def test_the_recovery_itself_is_killed_twice(scenes):
    torn, chance = torn_scene(scenes), random.Random(0)
    calls = calls_of(torn().next_command)
    for moment in moments(calls, 5 * TIMES, 0):
        scene = torn()
        for each in (moment, chance.randrange(len(calls))):
            killed_at(each, lambda scene=scene: scene.next_command())
        assert scene.step_outcome() == "old"


@pytest.mark.parametrize(
    "words", [["history", "{}"], ["restore", "{}", "0"], ["check", "{}", "{}"], ["score", "{}", "{}"]]
)
def test_any_command_that_reads_the_folder_recovers_it(scenes, words, capsys):
    scene = torn_scene(scenes)()
    assert main([word.format(scene.path) for word in words]) == 0, capsys.readouterr()
    assert state_of(scene.home) == scene.old


def test_an_edit_made_after_the_crash_outlives_the_recovery(scenes):
    scene = torn_scene(scenes)()
    for name in ("a.json", "removed.json", "sub/b.json"):
        (scene.path / name).write_text('{"mine": true}')
    scene.next_command()
    state = state_of(scene.home)
    assert {state[f"doc/{name}"][1] for name in ("a.json", "removed.json", "sub/b.json")} == {b'{"mine": true}'}
    assert state["doc/old/c.json"] == scene.old["doc/old/c.json"]


@pytest.mark.parametrize(("shape", "stages"), [("file", [0, 2]), ("folder", [1, 2])])
def test_the_real_command_is_killed(scenes, shape, stages, tmp_path):
    """It is killed while its agent runs (0), once its store is there (1), or at a random time after that (2)."""
    wanted, chance = scenes(shape), random.Random(shape)
    wanted.step()
    script = 'rm -r "$1" && cp -Rp "$2" "$1" && rm -rf "$1/.fidelity" && : > "$3"'
    for index, stage in enumerate(stages * TIMES):
        scene, edited = scenes(shape), tmp_path / f"edited-{index}"
        agent = ["sh", "-c", script + (" && kill -9 $PPID" if stage == 0 else ""), "sh", scene.path.name]
        words = ["guard", scene.path.name, "--allow", '{"path": "*"}', "--", *agent, wanted.path, edited]
        with subprocess.Popen([sys.executable, "-m", "fidelity", *words], cwd=scene.home) as process:
            while process.poll() is None and not scene.store.exists():
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.02) if stage == 2 else 0)
            process.kill()
        assert edited.exists()
        assert process.returncode in (0, -signal.SIGKILL)
        assert scene.step_outcome() == "old" or stage
