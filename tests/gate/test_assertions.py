"""`assert_intact` and `assert_passes`, alone and as test runners show them."""

import os
import subprocess
import sys

import pytest
from support import ROOT

import fidelity
from fidelity.testing import assert_intact, assert_passes

SEED = "The fee is $40 a year.\n\nIt is due in May.\n"
EDITED = "The fee is $45 a year.\n\nIt is due in June.\n"
FEE = {"before": "$40", "after": "$45"}

EXAMPLE = f"""
import unittest
from fidelity.testing import assert_intact, assert_passes

SEED, EDITED = {SEED!r}, {EDITED!r}

class Edits(unittest.TestCase):
    def test_same(self):
        assert_intact(SEED, SEED, "text")

    def test_intact(self):
        assert_intact(SEED, EDITED, "text")

    def test_passes(self):
        assert_passes(SEED, EDITED, "text", allow=[{FEE!r}])
"""


def test_options_and_rules_apply():
    assert_intact('{"a": 1.0}', '{"a": 1.01}', "json", options={"tolerance": 0.1})
    assert_passes(SEED, SEED.replace("40", "45"), "text", expect=[FEE])
    with pytest.raises(AssertionError, match=r"^Not intact: 1 change\n"):
        assert_intact('{"a": 1.0}', '{"a": 1.01}', "json")
    with pytest.raises(AssertionError, match=r"^Failed: 1 violation, 1 permitted change\n"):
        assert_passes(SEED, EDITED, "text", expect=[FEE])


@pytest.mark.parametrize("assertion", [assert_intact, assert_passes])
def test_a_failure_gives_whole_paths_and_no_flag(assertion, tmp_path):
    for name, more in (("a.txt", 100), ("b.txt", 500)):
        (tmp_path / name).write_text("".join(f"Item {n} costs {n + more} euros.\n\n" for n in range(25)), "utf-8")
    with pytest.raises(AssertionError, match="… and 5 more") as caught:
        assertion(tmp_path / "a.txt", tmp_path / "b.txt")
    assert f"{tmp_path / 'b.txt'}:1 " in str(caught.value)
    assert "--all" not in str(caught.value)


@pytest.mark.parametrize("assertion", [assert_intact, assert_passes])
def test_a_mistake_in_the_test_is_no_failed_assertion(assertion, tmp_path):
    with pytest.raises(fidelity.SourceError):
        assertion(tmp_path / "missing.txt", SEED)


@pytest.mark.parametrize(("runner", "total"), [("pytest", "2 failed, 1 passed"), ("unittest", "failures=2")])
def test_a_runner_shows_the_report_and_none_of_the_library(runner, total, tmp_path):
    source = EXAMPLE if runner == "unittest" else EXAMPLE.replace("Edits(unittest.TestCase)", "TestEdits")
    (tmp_path / "test_edits.py").write_text(source, "utf-8")
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-O", "-m", runner, "test_edits.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    output = done.stdout + done.stderr
    for part in (total, "AssertionError: Not intact: 2 changes", "AssertionError: Failed: 1 violation", "{+June+}"):
        assert part in output
    assert "assertions.py" not in output


def test_no_test_framework_is_imported():
    code = "import sys, fidelity.testing; sys.exit(bool({'pytest', 'unittest'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
