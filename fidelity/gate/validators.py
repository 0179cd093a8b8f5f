"""Checks of the candidate by itself: a function, or a command with a time limit."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TypeAlias

from fidelity.errors import PolicyError
from fidelity.gate.keys import refuse_unknown
from fidelity.render.wording import printable
from fidelity.syntax.stretches import clipped

_PLACEHOLDER = "{path}"
_SECONDS = 60.0
_LINES, _WIDTH = 20, 300
_TAIL = 64 << 10
_QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:\\.|[^"\\])*+\"""", re.DOTALL)
_FOR_A_SHELL = re.compile(r"[|&;<>`\n]|\$\(")


@dataclass(frozen=True)
class _Function:
    function: Callable[[Path], object]

    def fault(self, path: Path) -> str | None:
        """Only None and True pass, so that a list of errors that was returned cannot."""
        try:
            outcome = self.function(path)
        except (Exception, SystemExit) as error:
            outcome = f"{type(error).__name__}: {error}"
        if outcome is None or outcome is True:
            return None
        if not isinstance(outcome, str) or not outcome:
            outcome = "" if outcome is False else f"it returned {outcome!r}, and only None or True passes"
        return _told(f"The check {getattr(self.function, '__name__', type(self.function).__name__)} failed", outcome)


@dataclass(frozen=True)
class _Command:
    words: tuple[str, ...]
    seconds: float
    #: Where the policy's own relative paths start. None is the working directory.
    root: Path | None

    def fault(self, path: Path) -> str | None:
        """A command that is not told the path, as a test suite is not, runs in the candidate's folder."""
        import tempfile

        from fidelity.gate.processes import run_to_end
        from fidelity.gate.programs import why_not_started

        words = [word.replace(_PLACEHOLDER, str(path)) for word in self.words]
        is_told = words != list(self.words)
        # The program is the policy's, and never one that the candidate brought.
        if os.path.dirname(words[0]):
            words[0] = os.path.abspath(os.path.join(self.root or "", words[0]))
        folder = self.root if is_told else path if path.is_dir() else path.parent
        name = shlex.join(self.words)
        with tempfile.TemporaryFile() as output:
            try:
                status = run_to_end(words, folder, self.seconds, output)
            except (OSError, ValueError) as error:  # the latter for a NUL, or a character that the locale lacks
                cause = why_not_started(words[0], error) if isinstance(error, OSError) else error
                raise PolicyError(f"cannot start the validator {name}: {cause}") from error
            if status == 0:
                return None
            output.seek(max(output.seek(0, os.SEEK_END) - _TAIL, 0))
            text = output.read().decode(errors="replace")
        outcome = f"did not end within {self.seconds:g} s" if status is None else f"failed with status {status}"
        return _told(f"The check `{name}` {outcome}", text)


Validator: TypeAlias = _Function | _Command


def read_validator(given: object, where: str, root: Path | None) -> Validator:
    if callable(given):
        return _Function(given)
    seconds = _SECONDS
    if isinstance(given, Mapping):
        refuse_unknown(given, ("command", "timeout"), where)
        seconds, given = given.get("timeout", _SECONDS), given.get("command")
        if isinstance(seconds, bool) or not isinstance(seconds, int | float | Decimal) or not 0 < float(seconds) < 1e7:
            raise PolicyError(
                f"timeout in {where} must be a number of seconds, more than 0 and under 1e7; not {seconds}"
            )
    try:
        words = shlex.split(given) if isinstance(given, str) else given
    except ValueError as error:
        raise PolicyError(f"cannot read the command of {where}: {error}") from error
    # As mere arguments, the words after `&&` would never run, and the check would pass without them.
    if isinstance(given, str) and (found := _FOR_A_SHELL.search(_QUOTED.sub("_", given.strip()))):
        raise PolicyError(f"{where} has {found[0]!r}, and runs with no shell; quote that, or write sh -c '…'")
    if not (isinstance(words, list | tuple) and words and all(isinstance(word, str | os.PathLike) for word in words)):
        raise PolicyError(f"{where} must be a function, or a command as text or a list of words; not {given!r}")
    return _Command(tuple(map(os.fsdecode, words)), float(seconds), root)


def _told(heading: str, output: str) -> str:
    """The end of the output, where programs sum up."""
    lines = [line.expandtabs(4) for line in output.splitlines() if line.strip()]
    shown = [printable(clipped(line, _WIDTH)) for line in lines[-_LINES:]]
    if len(lines) < 2:
        return printable(heading) + (f": {shown[0]}" if shown else ".")
    return "\n".join([f"{printable(heading)}:", *["…"] * (len(lines) > _LINES), *shown])
