"""The plugin on the page "Add a domain" is built, installed and used as that page says."""

import os
import subprocess
import sys
import zipfile

import pytest
from docs.pages import files_shown

FILES = files_shown("docs/add-a-domain.md")
PLUGIN, PROJECT = FILES["fidelity_hosts.py"], FILES["pyproject.toml"]
FIXTURE, TEST = FILES["fixtures/office.hosts"], FILES["test_hosts.py"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs Python with the plugin installed, and beside it one that is broken."""
    project, site, home = (tmp_path_factory.mktemp(name) for name in ("project", "site", "home"))
    (project / "fidelity_hosts.py").write_text(PLUGIN)
    (project / "pyproject.toml").write_text(PROJECT)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=project, check=True)
    zipfile.ZipFile(next(project.glob("dist/*.whl"))).extractall(site)
    broken = site / "broken-1.dist-info"
    broken.mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (broken / "entry_points.txt").write_text("[fidelity.domains]\nbroken = no_such_module:DOMAIN\n")
    (home / "fixtures").mkdir()
    (home / "fixtures" / "office.hosts").write_text(FIXTURE)

    def python(*arguments, given=""):
        options = {"cwd": home, "env": {**os.environ, "PYTHONPATH": str(site)}, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, *arguments], input=given, **options)

    return python


def test_it_is_short():
    assert len(PLUGIN.splitlines()) < 60


def test_it_conforms(run):
    result = run("-c", f"{TEST}\ntest_hosts()\nprint('conforms')")
    assert result.stdout == "conforms\n", result.stderr


def test_the_command_line_finds_it(run):
    command = ("-m", "fidelity", "score", "fixtures/office.hosts", "-")
    assert run(*command, given=FIXTURE.replace("db8::25", "DB8:0:0::25")).returncode == 0
    result = run(*command, given=FIXTURE.replace("2.15", "2.51"))
    assert "critical corrupted  <candidate>:5  scanner.office.example > address" in result.stdout
    assert "hosts files" in run("-m", "fidelity", "domains").stdout


def test_a_broken_plugin_says_why(run):
    result = run("-m", "fidelity", "parse", "-d", "broken", "fixtures/office.hosts")
    assert result.returncode == 2
    assert "does not load: ModuleNotFoundError" in result.stderr
