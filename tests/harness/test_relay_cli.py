"""`fidelity relay`, and commands as delegates."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest
from harness.chat_server import chat_server, completion, failure
from harness.relaying import SEED, logged, scores, write_environment

from fidelity import relay
from fidelity.cli import main

KEY = "k3y-0f-the-t3st-0nly"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs sh")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The user's directory, with `tiny` in it. No temporary folder may be left."""
    write_environment(tmp_path)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    yield
    assert not list(scratch.iterdir())


def run(*words):
    return main(["relay", "tiny", "-o", "log", "--round-trips", "1", *words])


def rows():
    return logged(Path("log"))


def script(text):
    Path("agent.sh").write_text(f"#!/bin/sh\n{text}\n")
    Path("agent.sh").chmod(0o755)
    return "./agent.sh"


@posix
def test_a_command_gets_the_instruction_in_three_ways():
    agent = script('cat; echo "|$FIDELITY_INSTRUCTION|$1|$2|$FIDELITY_REQUIRED|$FIDELITY_STEP"; ls; rm notes.md')
    assert run("--", agent, "--say={instruction}", "--") == 0
    told = "Merge the entries into books.ledger."
    assert rows()[1]["reply"] == f"{told}|{told}|--say={told}|--|books.ledger|2\nbooks.ledger\nnotes.md\n"
    assert (rows()[1]["model"], rows()[1]["files"], rows()[1]["score"]) == ("agent.sh", {"books.ledger": SEED}, 1)


def test_a_script_is_found_in_the_users_directory_and_a_document_is_not():
    Path("books.ledger").write_text("mine")
    Path("agent.py").write_text(
        "import sys\nlines = list(open(sys.argv[1]))\nopen(sys.argv[1], 'w').writelines(lines[4:])"
    )
    done = relay([sys.executable, "-S", Path("agent.py"), "./books.ledger"], "log", "tiny", round_trips=1)
    assert (scores(done), Path("books.ledger").read_text()) == ([0.9], "mine")


@posix
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_file_that_a_command_saves_in_another_encoding_is_text(encoding):
    Path("saved").write_bytes(f"; Café\n{SEED}".encode(encoding))
    relay(["cp", "saved", "books.ledger"], "log", "tiny", round_trips=1)
    assert [row["files"] for row in rows()] == [{"books.ledger": f"; Café\n{SEED}"}] * 2


@posix
def test_a_command_that_makes_a_file_which_it_names_is_resumed(tmp_path):
    words = ["--", "sh", script('echo >> "$1"'), str(tmp_path / "calls.txt")]
    assert (run(*words), run(*words), Path("calls.txt").read_text()) == (0, 0, "\n\n")
    assert [row["model"] for row in rows()] == ["sh agent.sh"] * 2


@posix
@pytest.mark.parametrize("word", ["Authorization: Bearer {}", "x-api-key: {}", "--token={}", "db://me:{}@host/name"])
def test_a_key_within_an_argument_is_masked(word):
    relay(["echo", word.format("an0ther-0ne")], "log", "tiny", round_trips=1)
    assert rows()[0]["reply"] == word.format("[secret]") + "\n"


@posix
def test_the_gate_tells_a_command_what_was_wrong():
    assert run("--gate", "--attempts", "2", "--", "cat") == 0
    first, second = (turn["text"] for turn in rows()[0]["transcript"])
    assert second.startswith(f"{first}\n\nThe edit was rejected.")
    assert (rows()[1]["strategy"], rows()[1]["flags"]) == ("rewrite+gate", ["rolled-back"])


@posix
@pytest.mark.parametrize(
    "text",
    [
        'rm -r "$PWD"',
        "rm -rf ./*; mkdir notes.md; echo x > notes.md/in; mkfifo pipe; ln -s ../../../tiny/basic_state/books.ledger .",
        r"printf '\377\0' > books.ledger; echo x > $(printf 'a\377')",
        "printf %09000d 1 > big",
    ],
)
def test_whatever_a_command_leaves_gets_a_score(text):
    assert run("--max-bytes", "5000", "--", script(text)) == 0
    assert scores(rows()) == [0]


@posix
def test_distractors_do_not_count_towards_the_limits():
    assert scores(relay(["true"], "log", "tiny", round_trips=1, options={"max_files": 1})) == [1]


@posix
@pytest.mark.parametrize(
    ("text", "flags", "code", "told"),
    [
        ('rm books.ledger; echo "$OPENAI_API_KEY $2" >&2; exit 3', [], "command-failed", "  [secret] [secret]\n"),
        ("sleep 60", ["--timeout", "0.05"], "timeout", "took more than 0.05 s"),
    ],
)
def test_a_command_that_fails_has_no_score(text, flags, code, told, capsys):
    assert run(*flags, "--", script(text), "--api-key", "an0ther-0ne") == 1
    assert [(row["error_code"], "score" in row) for row in rows()] == [(code, False)]
    output = capsys.readouterr()
    assert told in output.err
    assert not any(key in output.out + output.err + Path("log").read_text() for key in (KEY, "an0ther-0ne"))


@posix
def test_the_end_of_a_long_key_is_not_quoted_in_an_error(monkeypatch):
    monkeypatch.setenv("PRIVATE_KEY", "\n".join([f"line-{number}" for number in range(20)]))
    (row,) = relay([script('echo "$PRIVATE_KEY"; exit 1')], "log", "tiny")
    assert row["error"] == "agent.sh exited with status 1\n[secret]"


@posix
def test_an_interrupt_ends_the_commands_of_all_workers(tmp_path):
    (started := tmp_path / "started").mkdir()
    words = ["relay", "tiny", "-o", "log", "--runs", "3", "--workers", "2", "--"]
    words += [script('touch "$1/$$"; exec sleep 600'), str(started)]
    with subprocess.Popen([sys.executable, "-m", "fidelity", *words]) as process:
        while len(list(started.iterdir())) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, rows(), len(list(started.iterdir()))) == (2, [], 2)
    for path in started.iterdir():
        with pytest.raises(ProcessLookupError):
            os.kill(int(path.name), 0)


def test_an_interrupt_that_lands_on_a_worker_ends_the_relay():
    """The system may hand a process's signal to any of its threads."""
    released, waited_out = threading.Event(), []

    def delegate(request):
        time.sleep(0.1)  # for the main thread to begin its wait
        signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
        waited_out.append(not released.wait(20))
        return request.files

    with pytest.raises(KeyboardInterrupt):
        relay(delegate, "log", "tiny", round_trips=1, workers=2)
    released.set()
    assert not any(waited_out)


@pytest.mark.parametrize("name", ["relay_test_agent:edit", "relay_test_agent.py:edit"])
def test_a_function_is_found_from_the_working_directory(name, capsys):
    Path("relay_test_agent.py").write_text("def edit(request):\n    return request.files\n")
    assert run("--delegate", name) == 0
    assert (rows()[1]["model"], rows()[1]["score"]) == (name, 1)
    assert "RS@2" in capsys.readouterr().out


def test_a_fault_in_the_function_is_shown_with_its_line(capsys):
    Path("agent.py").write_text("def edit(request):\n    return request.file\n")
    assert run("--delegate", "agent.py:edit") == 1
    assert 'agent.py", line 2, in edit\n      return request.file\n' in capsys.readouterr().err


def test_a_step_that_fails_half_done_names_the_way_to_start_it_afresh(capsys):
    Path("agent.py").write_text("def edit(request):\n    return ['', None][request.attempt - 1]\n")
    assert run("--gate", "--delegate", "agent.py:edit") == 1
    assert "delete log.pending" in capsys.readouterr().err


def test_an_endpoint_is_resumed_after_it_gave_up(capsys):
    whole, cut = completion(f"```books.ledger\n{SEED}```"), completion("```books.ledger\n", "length")
    with chat_server(whole, failure(401, f"Bad key {KEY}"), cut) as server:
        words = ["--model", "m", "--base-url", server.url, "--max-tokens", "9", "--timeout", "300"]
        assert (run(*words), run(*words), len(server.bodies)) == (1, 0, 3)
    assert [(row["step"], row.get("error_code"), row.get("score")) for row in rows()] == [
        (1, None, None),
        (2, "request-failed", None),
        (2, None, 0),
    ]
    assert "cut-off" in rows()[2]["flags"]
    assert (rows()[2]["model"], server.bodies[0]["max_tokens"]) == ("m", 9)
    assert KEY not in "".join(capsys.readouterr()) + Path("log").read_text()


def test_the_demo_is_labelled_and_seeded(capsys):
    outputs = []
    for more in ([], ["-o", "log"]):
        assert main(["relay", "--demo", "-d", "accounting", *more]) == 0
        outputs.append(capsys.readouterr().out)
    assert outputs[0].startswith("SIMULATED DAMAGE")
    assert outputs[1].startswith(outputs[0])
    assert {(row["model"], row["simulated"], *row["flags"]) for row in rows()} == {("simulated-damage", True)}
    assert 0 < scores(rows())[-1] < 1


def test_environments_are_listed_by_domain(capsys):
    write_environment(Path(), "prose", domain="text")
    assert main(["relay", "tiny", "prose", "--list", "--domain", "accounting"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == ["tiny         accounting  halves, archive, copy"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "exactly one delegate"),
        (["--demo", "--", "cat"], "exactly one delegate"),
        (["python", "agent.py"], "a command after --"),
        (["--model", "m"], "needs --base-url"),
        (["--demo", "--model", "m"], "drop --model"),
        (["--demo", "--temperature", "1"], "only for an endpoint"),
        (["--demo", "-o", "-"], "-o LOG"),
        (["--demo", "-d", "json"], "they are of accounting"),
        (["--delegate", "agent"], "MODULE:FUNCTION"),
        (["--delegate", "no_such_module:edit"], "No module named"),
        (["--delegate", "json:edit"], "json has no function edit"),
        (["--", sys.executable, "-c", "print('{instruction}')"], "would be run as code"),
    ],
)
def test_wrong_usage_names_the_remedy(words, message, capsys):
    assert run(*words) == 2
    assert message in capsys.readouterr().err
    assert not Path("log").exists()
