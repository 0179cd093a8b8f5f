"""Runs the commands of a page. Bash expands their words, and `fidelity` runs in this process, which is quicker."""

import io
import os
import re
import shlex
import subprocess
import tomllib
from contextlib import redirect_stdout
from pathlib import Path

from docs.exceptions import is_run
from support import ROOT

from fidelity.cli import main
from fidelity.cli.arguments import parsed

_ASSIGNMENT = re.compile(r"(export )?(\w+=(\"[^\"]*\"|\S*) ?)+")
#: With no pipe, and no redirection but that of its output.
_PLAIN_FIDELITY = re.compile(r"fidelity (?P<words>(?:'[^']*'|[^'|<>;&])*?)(?: > (?P<output>\S+))?")
#: Any other program must be added here, or else to the exceptions.
_PROGRAMS = re.compile(r"(fidelity|git (commit|config|diff|difftool)|cat|chmod|cp|echo|mkdir|printf|sed) ")
#: For these, status 1 is an answer about the document.
_JUDGES = re.compile(r"\bfidelity (score|check|git|pre-commit)\b")


class Terminal:
    def __init__(self):
        self._assignments = []

    def run(self, command, shown=None):
        """It must succeed, or else print what is `shown`, in which a line of `...` stands for any lines."""
        command = command.replace(".venv/bin/fidelity", "fidelity")
        if not is_run(command):
            self._check_names(command)
            return
        # One round trip shows as much as ten, where no figures are compared.
        if shown is None and "--round-trips" not in command:
            command = re.sub(r"^fidelity relay\b", r"\g<0> --round-trips 1", command)
        status, printed = self._outcome(command)
        assert status in ((0, 1) if shown or _JUDGES.search(command) else (0,)), f"{command}\n{printed}"
        if shown is not None:
            pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", _timeless(shown))))
            assert re.fullmatch(pattern, _timeless(printed)), f"{command}\n{printed}"

    def _outcome(self, command):
        if _ASSIGNMENT.fullmatch(command):
            self._assignments.append(command)
        elif command.startswith("cd "):
            os.chdir(*self._words(command.removeprefix("cd ")))
        elif plain := _PLAIN_FIDELITY.fullmatch(command):
            with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)) as output:
                status = main(self._words(plain["words"]))
            printed = output.buffer.getvalue()
            if plain["output"]:
                Path(plain["output"]).write_bytes(printed)
            return status, "" if plain["output"] else printed.decode()
        else:
            assert _PROGRAMS.match(command), f"nothing runs {command}"
            return self._bash(command)
        return 0, ""

    def _bash(self, command):
        words = ["bash", "-euc", "\n".join([*self._assignments, command])]
        done = subprocess.run(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8", check=False)
        return done.returncode, done.stdout

    def _words(self, text):
        status, printed = self._bash(rf"printf '%s\0' {text}")
        assert status == 0, text
        return printed.split("\0")[:-1]

    def _check_names(self, command):
        """Of a command that cannot run here, our flags, extras and files must still exist."""
        if command.startswith("fidelity "):
            parsed(shlex.split(command)[1:])
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
        for names in re.findall(r"\[([\w,]+)\]", command) if "pip install" in command else ():
            assert set(names.split(",")) <= set(extras), command
        for path in re.findall(r"\btests/[\w/.]+|\brequirements\.lock", command):
            assert (ROOT / path).exists(), command


def _timeless(text):
    return re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", "TIME", text)
