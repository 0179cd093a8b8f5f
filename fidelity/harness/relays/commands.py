"""A command as a delegate: it edits the files of a temporary folder."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import IO

from fidelity.errors import HarnessError, LimitError
from fidelity.gate.processes import FEEDBACK_LENGTH, ending_of, environment_in, run_to_end
from fidelity.gate.programs import why_not_found, why_not_started
from fidelity.harness.delegates import Request, Response
from fidelity.harness.digests import digest
from fidelity.harness.folders import laid_out
from fidelity.harness.relays.asking import RequestError
from fidelity.harness.relays.scrubbing import Scrubber, keys_among
from fidelity.harness.required import is_named
from fidelity.options import Options

#: The finish reason, and the flag, of a result that is past the limits of `Options`.
TOO_LARGE = "too-large"
_PLACEHOLDER = "{instruction}"
_BEFORE_A_SCRIPT = re.compile(r"-[a-z]{0,3}c|-e|/[cC]|-Command")
_SCRIPT = re.compile(r"[^\s=]+\.(?:py|sh|bash|[cm]?js|ts|rb|pl|php|R|jl|ps1|jar)")
_SETTING = re.compile(r"([\w.-]+)(?:=|: *)(\S+)")
_OUTPUT_BYTES, _LINES_IN_AN_ERROR = 1 << 16, 10


class Command:
    def __init__(
        self, words: Sequence[str], documents: set[str], timeout: float | None, options: Options, stop: threading.Event
    ) -> None:
        """`documents` has the names and patterns of all files that its folder may hold."""
        self._timeout, self._options, self._stop = timeout, options, stop
        self._directory = Path.cwd()
        if (program := shutil.which(words[0])) is None:
            raise HarnessError(f"cannot run {words[0]}: {why_not_found(words[0])}")
        if any(_BEFORE_A_SCRIPT.fullmatch(flag) and _PLACEHOLDER in word for flag, word in pairwise(words)):
            raise HarnessError(f"{_PLACEHOLDER} in a script would be run as code; read FIDELITY_INSTRUCTION there")
        # Links stay unresolved, or a virtual environment's Python would lose its packages.
        self._words = [str(self._directory / program), *(self._anchored(word, documents) for word in words[1:])]
        self.secrets = keys_among(_settings_among(words))
        # Which files exist must not matter: the command may make one, and would resume under another name.
        self.model = " ".join(Path(word).name for word in (words[0], *filter(_SCRIPT.fullmatch, words[1:])))
        self.settings = {"command": digest(Scrubber.of(self)(words))}

    def _anchored(self, word: str, documents: set[str]) -> str:
        """A file of the user's directory is found from any folder, unless a document has that name."""
        flag, equals, name = word.partition("=") if word.startswith("-") else ("", "", word)
        if not os.path.isfile(name) or any(is_named(os.path.normpath(name), each) for each in documents):
            return word
        return f"{flag}{equals}{self._directory / name}"

    def __call__(self, request: Request) -> Response:
        with laid_out(request.files) as folder:
            output = self._run(request, folder.path)
            if folder.path.is_symlink() or not folder.path.is_dir():
                return Response(text=output, files={})
            try:
                return Response(text=output, files=folder.read(self._options))
            except LimitError:
                return Response(text=output, files={}, finish_reason=TOO_LARGE)

    def _run(self, request: Request, folder: Path) -> str:
        feedback = _passable(request.feedback[:FEEDBACK_LENGTH])
        instruction = _passable(request.instruction) + (f"\n\n{feedback}" if feedback else "")
        told = {
            "FIDELITY_INSTRUCTION": instruction,
            "FIDELITY_FEEDBACK": feedback,
            "FIDELITY_REQUIRED": "\n".join(request.required),
            "FIDELITY_TASK": request.task,
            "FIDELITY_DIRECTION": request.direction,
            "FIDELITY_STEP": str(request.step),
            "FIDELITY_ATTEMPT": str(request.attempt),
        }
        variables = environment_in(folder) | {name: _passable(value) for name, value in told.items()}
        words = [word.replace(_PLACEHOLDER, instruction) for word in self._words]
        program = Path(words[0]).name
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as written:
            given.write(instruction.encode())
            given.seek(0)
            try:
                status = run_to_end(
                    words, folder, self._timeout, written, environment=variables, reads_input=given, stop=self._stop
                )
            except OSError as error:
                message = f"cannot run {program}: {why_not_started(words[0], error)}"
                raise RequestError("command-failed", message) from error
            output = _end_of(written)
        if self._stop.is_set():
            raise KeyboardInterrupt
        if status == 0:
            return output
        # A key of several lines is known only whole.
        lines = Scrubber.of(self)(output).strip().splitlines()[-_LINES_IN_AN_ERROR:]
        code = "timeout" if status is None else "command-failed"
        raise RequestError(code, "\n".join([f"{program} {ending_of(status, self._timeout)}", *lines]))


def _settings_among(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word after its flag, if it has one, and the parts of `name=value` and of a header's `name: value`."""
    for before, word in pairwise(words):
        yield before if before.startswith("-") and "=" not in before else "", word
        if setting := _SETTING.fullmatch(word):
            yield setting[1], setting[2]


def _passable(text: str) -> str:
    return text.replace("\0", " ").encode("utf-8", "replace").decode()


def _end_of(output: IO[bytes]) -> str:
    start = output.seek(max(output.seek(0, os.SEEK_END) - _OUTPUT_BYTES, 0))
    text = output.read().decode("utf-8", "replace")
    # The cut may fall inside a key, whose rest would not be recognised.
    return re.sub(r"\A\S*", "…", text) if start else text
