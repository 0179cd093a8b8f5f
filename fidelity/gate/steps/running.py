"""Run a command where the path that it was given names the working copy.

The working folder is a mirror of the file system that holds only the copy, and copies of what the command names.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fidelity.errors import FidelityError, SourceError
from fidelity.gate.processes import run_to_end
from fidelity.gate.steps.guarding import Step
from fidelity.gate.steps.snapshots import lay_out, take_snapshot
from fidelity.options import DEFAULTS

# Linux refuses a variable of more than 128 KiB.
_FEEDBACK_LENGTH = 20_000
# Each would lead a program from the copy back to the original.
_WAYS_BACK = ("OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_STDERR = 2
_SCRIPT_LENGTH = 1 << 18
_NAME_LENGTH = 4096
_BREAKS = r"\s\"'`=:;,|&<>()"
_WORDS = re.compile(rf"[^{_BREAKS}]+")
_QUOTED = re.compile(r"\"([^\"]*)\"|'([^']*)'")
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class CommandError(FidelityError):
    """The command could not be started, or did not succeed."""


class Command:
    def __init__(self, words: Sequence[str], path: str, document: Path, timeout: float | None) -> None:
        """`path` is as the user wrote it, and `document` is that made absolute."""
        self._words, self._path, self._document, self._timeout = list(words), path, document, timeout
        self._real, self._directory = Path(os.path.realpath(document)), Path.cwd()
        found = shutil.which(words[0])
        if found is None:
            raise CommandError(f"cannot run {words[0]}: no such executable program; for a shell command, use sh -c")
        # Links stay unresolved, or a virtual environment's Python would lose its packages.
        self._program = self._directory / found

    def place_in(self, room: Path) -> Path:
        # `..` at the top of the real tree stays there, but from the mirror's it would climb out.
        climb = max(word.count("..") for word in (self._path, *self._words)) - len(self._directory.parents)
        self._room = room
        root = room.joinpath(*["_"] * min(climb, 32))
        self._inside = root.joinpath(*self._directory.parts[1:])
        if os.path.isabs(self._path):
            return root.joinpath(*self._document.parts[1:])
        return self._mirrored(self._path)

    def _mirrored(self, name: str) -> Path:
        return Path(os.path.normpath(self._inside / name))

    def run(self, step: Step) -> None:
        self._inside.mkdir(parents=True, exist_ok=True)
        self._open_way_to(self._path, step.path)
        self._bring_all(step.path)
        environment = {name: value for name, value in os.environ.items() if name not in _WAYS_BACK} | {
            "PWD": str(self._inside),
            "FIDELITY_PATH": str(step.path),
            "FIDELITY_FEEDBACK": step.feedback[:_FEEDBACK_LENGTH],
            "FIDELITY_ATTEMPT": str(step.attempt),
            "FIDELITY_DIRECTORY": str(self._directory),
        }
        words = [str(self._program_for(step.path)), *(self._turned(word, step.path) for word in self._words[1:])]
        self._wait_for(words, environment)

    def _program_for(self, copy: Path) -> Path:
        """A script in the guarded folder runs from the copy, for it may edit what lies beside it."""
        twin = self._twin(str(self._program), copy)
        return twin if twin and twin.is_file() and _start_of(twin).startswith(b"#!") else self._program

    def _twin(self, name: str, copy: Path) -> Path | None:
        """The place in the copy of what the name means in the real directory, if that is in the original."""
        real = Path(os.path.realpath(self._directory / name))
        return copy / real.relative_to(self._real) if real.is_relative_to(self._real) else None

    def _turned(self, word: str, copy: Path) -> str:
        """The argument, naming the copy wherever it named the original."""
        flag, equals, name = word.partition("=") if word.startswith("-") else ("", "", word)
        if name and os.path.exists(self._directory / name):
            twin = self._twin(name, copy)
            return word if twin is None or twin == self._mirrored(name) else f"{flag}{equals}{twin}"
        spellings = {str(self._real), str(self._document), os.path.abspath(self._path)}
        if os.path.isabs(self._path):
            spellings.add(self._path.rstrip("/") or "/")
        either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        pattern = rf"(^-\w|^|[{_BREAKS}@])(?:{either})(?=\.?(?:$|[{_BREAKS}])|/)"
        return re.sub(pattern, lambda match: f"{match[1]}{copy}", word)

    def _open_way_to(self, name: str, copy: Path) -> None:
        """`a/../b` leads nowhere unless there is an `a`."""
        for parent in reversed(Path(name).parents):
            folder = self._mirrored(str(parent))
            if folder.is_relative_to(self._room) and not folder.is_relative_to(copy):
                folder.mkdir(parents=True, exist_ok=True)

    def _bring_all(self, copy: Path) -> None:
        """What the arguments name, and in turn what the scripts among those name."""
        whole = {name for word in self._words[1:] for name in (word, word.partition("=")[2])}
        waiting = [*self._words[:1], *(name for word in self._words[1:] for name in _names_in(word))]
        seen, read = set(waiting), set()
        for name in waiting:
            with suppress(OSError, ValueError, SourceError):  # the command says what it misses
                self._bring(name, copy, is_whole=name in whole)
                source = self._directory / name
                if source.is_file() and (real := os.path.realpath(source)) not in read:
                    read.add(real)
                    found = [each for each in _names_in_script(source, os.path.dirname(name)) if each not in seen]
                    seen.update(found)
                    waiting += found

    def _bring(self, name: str, copy: Path, *, is_whole: bool) -> None:
        """Put a copy of what a relative name means where the command will look for it."""
        source, target = self._directory / name, self._mirrored(name)
        if not target.is_relative_to(self._room) or target.is_relative_to(copy) or not source.exists():
            return
        if not Path(os.path.realpath(target.parent)).is_relative_to(copy):
            self._open_way_to(name, copy)
        if os.path.lexists(target) or Path(os.path.realpath(target)).is_relative_to(copy):
            return
        if twin := self._twin(name, copy):
            target.symlink_to(twin)
        elif source.is_dir():
            # A word of a prompt may happen to be the name of a large folder.
            if is_whole or (source / "__init__.py").is_file():
                lay_out(take_snapshot(source), target)
        elif source.is_file() and (is_whole or source.stat().st_size <= DEFAULTS.max_bytes or _is_compiled(source)):
            if _is_compiled(source):
                # A compiled program finds its libraries from where it lies.
                target.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(str(source))} "$@"\n'))
            else:
                shutil.copyfile(source, target)
            target.chmod(source.stat().st_mode & 0o777 | 0o600)

    def _wait_for(self, words: list[str], environment: dict[str, str]) -> None:
        name = self._words[0]
        sys.stderr.flush()
        try:
            # Standard output is the report's.
            status = run_to_end(words, self._inside, self._timeout, _STDERR, environment=environment, reads_input=True)
        except OSError as error:
            raise CommandError(f"cannot run {name}: {error.strerror}; a script needs a #! line") from error
        if status is None:
            raise CommandError(f"{name} took more than {self._timeout:g} s, so nothing was applied")
        if status:
            ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
            raise CommandError(f"{name} {ending}, so nothing was applied")


def _names_in(word: str) -> list[str]:
    """Whatever in an argument may name a file: all of it, a flag's value, or a word of a shell command."""
    names = [word, word.partition("=")[2], *_WORDS.findall(word), *map("".join, _QUOTED.findall(word))]
    names += [name[2:] if name.startswith("-") else name[1:] for name in names if name.startswith(("-", "@"))]
    return [name for name in dict.fromkeys(names) if 0 < len(name) < _NAME_LENGTH]


def _names_in_script(file: Path, folder: str) -> set[str]:
    """Its words as relative names, from the working directory and from its own folder, and as Python modules."""
    is_script = file.suffix in (".py", ".sh") or _start_of(file).startswith(b"#!")
    if not is_script or file.stat().st_size > _SCRIPT_LENGTH:
        return set()
    words = {name for name in _names_in(os.fsdecode(file.read_bytes())) if not os.path.isabs(name)}
    modules = {module for word in words if (module := word.partition(".")[0]).isidentifier()}
    names = words | modules | {f"{module}.py" for module in modules}
    return names | {os.path.join(folder, name) for name in names}


def _is_compiled(file: Path) -> bool:
    return os.access(file, os.X_OK) and _start_of(file) in _COMPILED


def _start_of(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4)
