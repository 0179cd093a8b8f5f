"""Policies and checkpoint stores of version 1 still mean what they did."""

import json
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from stored.samples import SEED, VERSION_1

import fidelity

POLICIES = VERSION_1 / "policies"
CONFIG = SEED["config.json"]
RIGHT = CONFIG.replace("80", "81").replace("1.5", '1.55, "mode": "fast"')


@pytest.fixture(params=["fidelity.toml", "pyproject.toml", "policy.json"])
def policy(request):
    path = POLICIES / request.param
    return json.loads(path.read_bytes()) if path.suffix == ".json" else path


@pytest.mark.parametrize(
    ("name", "candidate", "faults"),
    [
        ("config", RIGHT, []),
        ("config", CONFIG, ["missing"]),
        ("config", '{"port": 81, "load": 1.5}', ["change", "threshold", "threshold", "threshold", "validator"]),
        ("strict.json", RIGHT, ["change", "threshold", "threshold", "threshold", "validator"]),
    ],
)
def test_a_policy_judges_as_it_did(policy, name, candidate, faults):
    verdict = fidelity.check({name: CONFIG}, {name: candidate}, policy=policy)
    assert sorted(each.kind for each in verdict.violations) == faults


def test_a_later_policy_is_refused():
    with pytest.raises(fidelity.PolicyError, match=r"version 99.*upgrade fidelity"):
        fidelity.check(CONFIG, CONFIG, policy={"version": 99, "later": True})


def lay_out_store(more=""):
    Path(".fidelity").mkdir()
    with closing(sqlite3.connect(".fidelity/checkpoints.sqlite")) as database:
        database.executescript((VERSION_1 / "store.sql").read_text("ascii") + more)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_file_is_restored_and_guarded_further():
    lay_out_store()
    note = Path("note.txt")
    fidelity.restore(note, 0)
    assert (note.read_bytes(), stat.S_IMODE(note.stat().st_mode)) == (b"Zero.\n", 0o640)
    with fidelity.guard(note, allow=[{"path": "*"}], label="later") as step:
        step.path.write_text("Two.\n")
    found = [(each.kind, each.label) for each in fidelity.history(note).checkpoints]
    assert found == [("seed", ""), ("step", "first"), ("restore", "step 0"), ("step", "later")]


def test_a_folder_has_its_history_as_its_policy_read_it():
    """The step moved a level by less than its section's tolerance."""
    lay_out_store()
    found = [(each.kind, each.against_seed.intact) for each in fidelity.history("site", store=".fidelity").checkpoints]
    assert found == [("seed", True), ("step", True), ("outside", False), ("restore", True)]
    fidelity.restore("site", 2, store=".fidelity")
    files = {path.name: path.read_text() for path in Path("site").iterdir()}
    assert files == {"levels.dat": "site,level\nweir,1.55\nlock,2.25\n", "notes.txt": "Read at dusk.\n"}


def test_a_later_store_is_refused():
    lay_out_store("PRAGMA user_version = 99;")
    with pytest.raises(fidelity.StoreError, match=r"version 99.*upgrade fidelity"):
        fidelity.history("note.txt")
