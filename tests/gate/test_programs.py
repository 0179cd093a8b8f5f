"""A guard, a validator and a relay all say why a script does not start."""

import sys
from pathlib import Path

import pytest

from fidelity.cli import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs modes and #! lines")

SCRIPT = b"#!/bin/sh\ntrue\n"
COMMANDS = {
    "guard": ["guard", "a.txt", "--"],
    "validator": ["check", "a.txt", "a.txt", "--validator"],
    "relay": ["relay", "dns", "-o", "log.jsonl", "-q", "--"],
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("program", "content", "mode", "told"),
    [
        ("./edit.sh", SCRIPT, 0o644, "chmod +x"),
        ("edit.sh", SCRIPT, 0o755, "write ./edit.sh"),
        ("./edits.sh", SCRIPT, 0o755, "check its name"),
        ("'./edit.sh a.txt'", SCRIPT, 0o755, "an argument of its own"),
        ("./edit.sh", SCRIPT.replace(b"\n", b"\r\n"), 0o755, "Windows line ends"),
        ("./edit.sh", b"\xef\xbb\xbf" + SCRIPT, 0o755, "byte order mark"),
        ("./edit.sh", b"#!/no/such/python\n", 0o755, "first line, #!/no/such/python"),
        ("./edit.sh", b"true\n", 0o755, "needs a #! line"),
    ],
)
def test_the_cause_is_named(tmp_path, monkeypatch, capfd, command, program, content, mode, told):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("Pay the rent.\n")
    Path("edit.sh").write_bytes(content)
    Path("edit.sh").chmod(mode)
    assert main([*COMMANDS[command], program]) != 0
    assert told in capfd.readouterr().err
