"""Run a command where the path that it was given names the working copy."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fidelity.errors import FidelityError
from fidelity.gate.processes import FEEDBACK_LENGTH, ending_of, environment_in, run_to_end
from fidelity.gate.programs import why_not_found, why_not_started
from fidelity.gate.steps.guarding import Step
from fidelity.gate.steps.mirrors import BREAKS, Mirror, has_interpreter_line

_STDERR = 2


class CommandError(FidelityError):
    """The command could not be started, or did not succeed."""


class Command:
    def __init__(self, words: Sequence[str], path: str, document: Path, timeout: float | None) -> None:
        """`path` is as the user wrote it, and `document` is that made absolute."""
        self._words, self._path, self._document, self._timeout = list(words), path, document, timeout
        self._real, self._directory = Path(os.path.realpath(document)), Path.cwd()
        found = shutil.which(words[0])
        if found is None:
            raise CommandError(f"cannot run {words[0]}: {why_not_found(words[0])}")
        # Links stay unresolved, or a virtual environment's Python would lose its packages.
        self._program = self._directory / found

    def place_in(self, room: Path) -> Path:
        self._mirror = Mirror(room, self._directory, self._document, self._path, self._words)
        return self._mirror.copy

    def run(self, step: Step) -> list[str]:
        """Returns the names of the files that it wrote outside the copy."""
        self._mirror.furnish()
        environment = environment_in(self._mirror.inside) | {
            "FIDELITY_PATH": str(step.path),
            "FIDELITY_FEEDBACK": step.feedback[:FEEDBACK_LENGTH],
            "FIDELITY_ATTEMPT": str(step.attempt),
            "FIDELITY_DIRECTORY": str(self._directory),
        }
        before = self._mirror.stamps()
        self._wait_for([str(self._program_to_run()), *map(self._turned, self._words[1:])], environment)
        return sorted(name for name, _ in self._mirror.stamps().items() - before.items())

    def _program_to_run(self) -> Path:
        """A script runs from its copy if it has one, for it may edit what lies beside it."""
        copy = self._mirror.twin(str(self._program)) or self._nearby(str(self._program))
        return copy if copy and has_interpreter_line(copy) else self._program

    def _nearby(self, name: str) -> Path | None:
        with suppress(ValueError):  # on another drive
            if (name := os.path.relpath(self._directory / name, self._directory)) in self._mirror.nearby:
                return self._mirror.mirrored(name)
        return None

    def _turned(self, word: str) -> str:
        """The argument, naming the copy wherever it named the original."""
        flag, equals, name = word.partition("=") if word.startswith("-") else ("", "", word)
        if name and os.path.exists(self._directory / name):
            # From its real place, a script would find the original beside it.
            twin = self._mirror.twin(name) or (self._nearby(name) if name.endswith((".py", ".sh")) else None)
            return word if twin is None or twin == self._mirror.mirrored(name) else f"{flag}{equals}{twin}"
        spellings = {str(self._real), str(self._document), os.path.abspath(self._path)}
        if os.path.isabs(self._path):
            spellings.add(self._path.rstrip("/") or "/")
        either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        pattern = rf"(^-\w|^|[{BREAKS}@])(?:{either})(?=\.?(?:$|[{BREAKS}])|/)"
        return re.sub(pattern, lambda match: f"{match[1]}{self._mirror.copy}", word)

    def _wait_for(self, words: list[str], environment: dict[str, str]) -> None:
        name, folder = self._words[0], self._mirror.inside
        sys.stderr.flush()
        try:
            # Standard output is the report's.
            status = run_to_end(words, folder, self._timeout, _STDERR, environment=environment, reads_input=True)
        except OSError as error:
            raise CommandError(f"cannot run {name}: {why_not_started(name, error)}") from error
        if status != 0:
            raise CommandError(f"{name} {ending_of(status, self._timeout)}, so nothing was applied")
