"""`fidelity guard` runs a command where the path names the copy, and `fidelity restore` takes its step back."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile

import pytest

from fidelity.cli import main

OLD = "Revenue was 1200 in the spring.\n"
NEW = OLD.replace("1200", "1350")
ALLOW = ["--allow", '{"before": "1200", "after": "1350"}']
SCRIPT = "import sys, pathlib\np = pathlib.Path((sys.argv[1:] or ['docs/a.md'])[-1].removeprefix('--file='))\n"
SCRIPT += "p.write_text(p.read_text().replace('1200', '1350'))\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    for each in (folder / "docs", folder / "work", folder / "bin", tmp_path / "scratch"):
        each.mkdir(parents=True)
    (folder / "docs" / "a.md").write_text(OLD)
    (folder / "edit.py").write_text(SCRIPT)
    (folder / "agent.sh").write_text(f"#!/bin/sh\necho '{NEW.strip()}' > docs/a.md\n")
    (folder / "agent.sh").chmod(0o755)
    (folder / "bin" / "python").symlink_to(sys.executable)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    monkeypatch.chdir(folder)
    return folder


def guard(path, *command, flags=()):
    return main(["guard", str(path), *flags, "--", *map(str, command)])


def writing(name):
    return ["sh", "-c", f"echo '{NEW.strip()}' > {name}"]


def assert_guarded(project, path, *command):
    """The edit shows in the verdict, so it went to the copy; and it reaches the original only if allowed."""
    assert guard(path, *command) == 1
    assert (project / "docs" / "a.md").read_text() == OLD
    assert guard(path, *command, flags=ALLOW) == 0
    assert (project / "docs" / "a.md").read_text() == NEW


@pytest.mark.parametrize(
    ("directory", "path", "name"),
    [
        (".", "docs/a.md", "docs/a.md"),
        (".", "./docs/", "docs/a.md"),
        (".", "docs/a.md", '"$PWD/docs/a.md"'),
        (".", "docs/a.md", '"$FIDELITY_PATH"'),
        (".", "work/../docs/a.md", "work/../docs/a.md"),
        ("docs", ".", "a.md"),
        ("docs", "a.md", "../docs/a.md"),
        ("work", "../docs/a.md", "../docs/a.md"),
        ("work", "..", "../docs/a.md"),
        (".", "{}/docs/a.md", "{}/docs/a.md"),
        (".", "{}/docs", "'{}/docs/a.md'"),
        (".", "{}/docs/a.md", "docs/a.md"),
        (".", "docs/a.md", "{}/docs/a.md"),
        (".", "../" * 20 + "{}/docs/a.md", "../" * 20 + "{}/docs/a.md"),
    ],
)
def test_the_path_names_the_copy(project, monkeypatch, directory, path, name):
    monkeypatch.chdir(directory)
    assert_guarded(project, path.format(project), *writing(name.format(project)))


@pytest.mark.parametrize(
    "command",
    [
        ["./agent.sh"],
        ["sh", "agent.sh"],
        ["bin/python", "-S", "edit.py", "docs/a.md"],
        ["bin/python", "-S", "edit.py", "--file={}/docs/a.md"],
        ["bin/python", "-S", "edit.py", "{}/alias/a.md"],
        ["bin/python", "-S", "edit.py", "alias/a.md"],
        ["sh", "-c", "bin/python -S 'edit.py' && true"],
    ],
)
def test_the_command_finds_what_it_names(project, command):
    (project / "alias").symlink_to("docs")
    assert_guarded(project, "docs/a.md", *(word.format(project) for word in command))


def test_a_script_in_the_guarded_folder_edits_the_copy_beside_it(project):
    (project / "agent.sh").write_text(f'#!/bin/sh\ncd "$(dirname "$0")"\necho \'{NEW.strip()}\' > docs/a.md\n')
    assert_guarded(project, ".", "./agent.sh")


def test_a_script_finds_what_it_names(project):
    (project / "work" / "main.py").write_text("import helper\n")
    (project / "edit.py").rename(project / "work" / "helper.py")
    (project / "agent.sh").write_text("#!/bin/sh\nbin/python -S work/main.py\n")
    assert_guarded(project, "docs/a.md", "./agent.sh")


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (["bin/python", "-S", "-m", "edit"], {}),
        (["bin/python", "-S", "-m", "work.run"], {"work/run.py": "import edit"}),
        (["bin/python", "-S", "run.py"], {"run.py": "open('work/' + 'p.txt'); import edit", "work/p.txt": ""}),
        (["bin/python", "-S", "{}/run.py"], {"run.py": "import os; os.chdir(os.path.dirname(__file__)); import edit"}),
        (["work/run.sh"], {"work/run.sh": '#!/bin/sh\ncd "$(dirname "$0")/.." && sh agent.sh'}),
        (["./run.sh"], {"run.sh": '#!/bin/sh\n"$(dirname "$0")/.tools/edit"', ".tools/edit": "sh agent.sh"}),
        (["make"], {"Makefile": "edit:\n\t.tools/edit\n", ".tools/edit": "#!/bin/sh\n./agent.sh"}),
    ],
)
def test_the_command_finds_its_project(project, command, files):
    if not shutil.which("make") and command == ["make"]:
        pytest.skip("needs make")
    for name, text in files.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)
        (project / name).chmod(0o755)
    assert_guarded(project, "docs/a.md", *(word.format(project) for word in command))


def test_large_and_hidden_folders_are_left_out_whole(project, capfd):
    for name in (".private/a", "env/pyvenv.cfg", "data/small", ".env", "docs/b.md"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).touch()
    with (project / "data" / "large").open("wb") as stream:
        stream.truncate(33 << 20)
    assert guard("docs/a.md", "sh", "-c", "find . -type f") == 0
    found = sorted(capfd.readouterr().err.split())
    assert found == ["./.env", "./agent.sh", "./bin/python", "./docs/a.md", "./docs/b.md", "./edit.py"]


def test_a_named_file_is_only_a_copy(project, capfd):
    assert guard("docs/a.md", "sh", "-c", "test -s edit.py && echo spoilt > edit.py") == 0
    assert (project / "edit.py").read_text() == SCRIPT
    assert capfd.readouterr().err == "fidelity: what the command wrote outside docs/a.md is discarded: edit.py\n"


def test_a_command_that_reaches_the_original_is_told_and_nothing_is_lost(project, capfd):
    assert guard("docs/a.md", *writing('"$FIDELITY_DIRECTORY/docs/a.md"'), flags=ALLOW) == 2
    assert (project / "docs" / ".fidelity" / "kept" / "1.original" / "a.md").read_text() == OLD
    assert "that edit is unchecked" in capfd.readouterr().err


def test_the_commands_words_and_output_stay_its_own(capfd):
    assert guard("docs/a.md", "echo", "--", "--format", "$HOME", "a.md.bak", flags=["--format", "json"]) == 0
    output = capfd.readouterr()
    assert json.loads(output.out)["passed"]
    assert output.err == "-- --format $HOME a.md.bak\n"


def test_another_attempt_gets_the_feedback(project):
    script = """echo "$FIDELITY_ATTEMPT $FIDELITY_FEEDBACK" >> "$FIDELITY_DIRECTORY/log"
        if [ "$FIDELITY_FEEDBACK" ]; then figure=1350; else figure=9; fi
        echo "Revenue was $figure in the spring." > docs/a.md"""
    assert guard("docs/a.md", "sh", "-c", script, flags=[*ALLOW, "--attempts", "3"]) == 0
    assert (project / "docs" / "a.md").read_text() == NEW
    assert (project / "log").read_text().startswith("1 \n2 The edit was rejected")


@pytest.mark.parametrize(("ending", "told"), [("exit 3", "exited with status 3"), ("kill -9 $$", "killed by signal 9")])
def test_a_command_that_fails_applies_nothing(project, capfd, ending, told):
    assert guard("docs/a.md", *writing(f"docs/a.md; {ending}"), flags=ALLOW) == 2
    kept = project / "docs" / ".fidelity" / "kept" / "1" / "a.md"
    assert ((project / "docs" / "a.md").read_text(), kept.read_text()) == (OLD, NEW)
    error = capfd.readouterr().err
    assert told in error
    assert str(kept) in error


def test_a_command_that_takes_too_long_applies_nothing(project, capfd):
    assert guard("docs/a.md", *writing("docs/a.md; sleep 600"), flags=[*ALLOW, "--timeout", "0.2"]) == 2
    assert (project / "docs" / "a.md").read_text() == OLD
    assert "more than 0.2 s" in capfd.readouterr().err


@pytest.mark.parametrize(("ending", "status"), [("true", 0), ("wait", 2)])
def test_nothing_outlives_the_step(project, ending, status):
    """A pipe closes only when every process that holds it has gone."""
    script = f"sleep 600 & echo started; {ending}"
    command = [sys.executable, "-m", "fidelity", "guard", "docs/a.md", "--", "sh", "-c", script]
    environment = os.environ | {"TMPDIR": tempfile.tempdir}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment) as process:
        assert process.stderr.readline() == b"started\n"
        if status:
            process.send_signal(signal.SIGTERM)
        assert process.wait(120) == status
        while select.select([process.stderr], [], [], 120)[0] or pytest.fail("a process lives on"):
            if not os.read(process.stderr.fileno(), 4096):
                break
    assert os.listdir(tempfile.tempdir) == []


def test_a_signal_while_the_command_starts_ends_it_too(monkeypatch):
    started, start = [], subprocess.Popen

    def start_and_signal(*arguments, **keywords):
        started.append(start(*arguments, **keywords))
        signal.raise_signal(signal.SIGTERM)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", start_and_signal)
    assert guard("docs/a.md", "sleep", "60") == 2
    assert started[0].poll() == -signal.SIGKILL


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["docs/a.md"], "required"),
        (["docs/a.md", "--", "no-such-program"], "cannot run no-such-program"),
        (["docs/b.md", "--", "true"], "no such file"),
        (["", "--", "true"], "by its path"),
        (["docs/a.md", "--timeout", "nan", "--", "true"], "--timeout"),
        (["docs/a.md", "--report", "json=docs/a.md", "--", "true"], "would overwrite"),
    ],
)
def test_a_mistake_is_trouble(capfd, arguments, told):
    assert main(["guard", *arguments]) == 2
    assert told in capfd.readouterr().err


def test_restore_takes_a_step_back(project, capfd):
    assert guard("docs/a.md", "./agent.sh", flags=[*ALLOW, "--store", "steps"]) == 0
    assert main(["restore", "docs/a.md", "0"]) == 2
    assert main(["restore", "docs/a.md", "0", "--store", "steps"]) == 0
    assert (project / "docs" / "a.md").read_text() == OLD
    assert capfd.readouterr().out.endswith("docs/a.md is as it was at step 0; this is step 2\n")
