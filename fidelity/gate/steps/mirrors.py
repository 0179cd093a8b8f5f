"""The file system as a guarded command sees it: the working copy, and copies of what the command may need.

Links to the real files would be cheaper, but through them the command could reach the original.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from fidelity.errors import SourceError
from fidelity.gate.steps.snapshots import lay_out, take_snapshot
from fidelity.options import DEFAULTS
from fidelity.sources import is_litter

#: What parts the words of a shell command or a script.
BREAKS = r"\s\"'`=:;,|&<>()"
_WORDS = re.compile(rf"[^{BREAKS}]+")
_QUOTED = re.compile(r"\"([^\"]*)\"|'([^']*)'")
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_SCRIPT_LENGTH = 1 << 18
_NAME_LENGTH = 4096
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
# How much of the working directory is copied without being named, and how many paths are looked at for that.
_NEARBY_FILES, _NEARBY_BYTES, _NEARBY_LOOKS = 1000, 32 << 20, 20_000


class Mirror:
    def __init__(self, room: Path, directory: Path, document: Path, path: str, words: Sequence[str]) -> None:
        """`directory` is the real working directory. `path` is as the user wrote it, and `document` is absolute."""
        self._room, self._directory, self._path, self._words = room, directory, path, words
        self._real = Path(os.path.realpath(document))
        # `..` at the top of the real tree stays there, but from the mirror's it would climb out.
        climb = max(word.count("..") for word in (path, *words)) - len(directory.parents)
        root = room.joinpath(*["_"] * min(climb, 32))
        #: Where the command runs.
        self.inside = root.joinpath(*directory.parts[1:])
        self.copy = root.joinpath(*document.parts[1:]) if os.path.isabs(path) else self.mirrored(path)
        #: The files that came with all that lies beside them, by their names from the working directory.
        self.nearby: set[str] = set()

    def mirrored(self, name: str) -> Path:
        return Path(os.path.normpath(self.inside / name))

    def twin(self, name: str) -> Path | None:
        """The place in the copy of what the name means in the real directory, if that is in the original."""
        real = Path(os.path.realpath(self._directory / name))
        return self.copy / real.relative_to(self._real) if real.is_relative_to(self._real) else None

    def furnish(self) -> None:
        self.inside.mkdir(parents=True, exist_ok=True)
        self._open_way_to(self._path)
        self._bring_named()
        if not self.inside.is_relative_to(self.copy):
            self._bring_nearby()

    def stamps(self) -> dict[str, tuple[int, int]]:
        """Of each file outside the copy, what a write would change."""
        stamps = {}
        for path in _walk(self._room, lambda path: path == self.copy or is_litter(path.name)):
            with suppress(OSError):
                if not path.is_dir():
                    stamps[os.path.relpath(path, self.inside)] = (status := path.lstat()).st_size, status.st_mtime_ns
        return stamps

    def _bring_named(self) -> None:
        """What the arguments name, and in turn what the scripts among those name."""
        program, *arguments = self._words
        whole = {name for word in arguments for name in (word, word.partition("=")[2])}
        waiting = [program, *(name for word in arguments for name in _names_in(word))]
        waiting += _MAKEFILES if "make" in map(os.path.basename, waiting) else ()
        seen, read = set(waiting), set()
        for name in waiting:
            with suppress(OSError, ValueError, SourceError):  # the command says what it misses
                self._bring(name, is_whole=name in whole)
                source = self._directory / name
                if source.is_file() and (real := os.path.realpath(source)) not in read:
                    read.add(real)
                    found = [each for each in _names_in_script(source, os.path.dirname(name)) if each not in seen]
                    seen.update(found)
                    waiting += found

    def _bring_nearby(self) -> None:
        """The working directory's files and then its folders, smallest first, each whole or not at all."""
        files, room = _NEARBY_FILES, _NEARBY_BYTES
        for count, size, paths in sorted(self._groups_nearby()):
            if count <= files and size <= room:
                files, room = files - count, room - size
                for path in paths:
                    with suppress(OSError, ValueError, SourceError):
                        self._bring_one_nearby(str(path.relative_to(self._directory)))

    def _groups_nearby(self) -> Iterator[tuple[int, int, list[Path]]]:
        """For each file or folder, how many paths and bytes it holds, and the paths."""

        def is_left_out(path: Path) -> bool:
            return path == self._real or _is_set_apart(path)

        seen = 0
        with suppress(OSError), os.scandir(self._directory) as entries:
            for path in map(Path, sorted(entries, key=lambda entry: (entry.is_dir(), entry.name))):
                if seen > _NEARBY_LOOKS:
                    return
                with suppress(OSError):
                    if not is_left_out(path):
                        paths = [path, *islice(_walk(path, is_left_out), _NEARBY_FILES)]
                        seen += len(paths)
                        yield len(paths), sum(each.stat().st_size for each in paths if each.is_file()), paths

    def _bring_one_nearby(self, name: str) -> None:
        source = self._directory / name
        if source.is_symlink():
            if source.is_file() or self.twin(name):
                self._bring(name, is_whole=False)
        elif source.is_dir():
            self.mirrored(name).mkdir(exist_ok=True)
        else:
            self._bring(name, is_whole=False)
            self.nearby.add(name)

    def _bring(self, name: str, *, is_whole: bool) -> None:
        """Put a copy of what a relative name means where the command will look for it."""
        source, target = self._directory / name, self.mirrored(name)
        if not target.is_relative_to(self._room) or target.is_relative_to(self.copy) or not source.exists():
            return
        if not Path(os.path.realpath(target.parent)).is_relative_to(self.copy):
            self._open_way_to(name)
        if os.path.lexists(target) or Path(os.path.realpath(target)).is_relative_to(self.copy):
            return
        if twin := self.twin(name):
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
                try:
                    shutil.copyfile(source, target)
                except OSError:
                    target.unlink(missing_ok=True)  # half a file would mislead the command
                    raise
            target.chmod(source.stat().st_mode & 0o777 | 0o600)

    def _open_way_to(self, name: str) -> None:
        """`a/../b` leads nowhere unless there is an `a`."""
        for parent in reversed(Path(name).parents):
            folder = self.mirrored(str(parent))
            if folder.is_relative_to(self._room) and not folder.is_relative_to(self.copy):
                folder.mkdir(parents=True, exist_ok=True)


def _walk(folder: Path, is_left_out: Callable[[Path], bool]) -> Iterator[Path]:
    """All below a folder, parents first, with no link followed."""
    waiting = [folder]
    while waiting:
        with suppress(OSError):
            if (parent := waiting.pop()).is_dir() and not parent.is_symlink():
                for path in filterfalse(is_left_out, parent.iterdir()):
                    yield path
                    waiting.append(path)


def _is_set_apart(path: Path) -> bool:
    """Hidden folders are the private state of other programs, and a virtual environment cannot be moved."""
    is_hidden = path.name.startswith(".") and os.path.isdir(path)
    return is_hidden or is_litter(path.name) or os.path.isfile(path / "pyvenv.cfg")


def _names_in(word: str) -> list[str]:
    """Whatever in an argument may name a file: all of it, a flag's value, or a word of a shell command."""
    names = [word, word.partition("=")[2], *_WORDS.findall(word), *map("".join, _QUOTED.findall(word))]
    names += [name[2:] if name.startswith("-") else name[1:] for name in names if name.startswith(("-", "@"))]
    return [name for name in dict.fromkeys(names) if 0 < len(name) < _NAME_LENGTH]


def _names_in_script(file: Path, folder: str) -> set[str]:
    """Its words as relative names, from the working directory and from its own folder, and as Python modules."""
    is_script = file.suffix in (".py", ".sh") or file.name in _MAKEFILES or has_interpreter_line(file)
    if not is_script or file.stat().st_size > _SCRIPT_LENGTH:
        return set()
    # In `$HERE/a` and `$(dirname $0)/a`, what stands before the slash is most often the script's folder.
    written = _names_in(os.fsdecode(file.read_bytes()))
    words = {name.partition("/")[2].lstrip("/") if name.startswith(("/", "$")) else name for name in written} - {""}
    modules = {module for word in words if (module := word.partition(".")[0]).isidentifier()}
    names = words | modules | {f"{module}.py" for module in modules}
    return names | {os.path.join(folder, name) for name in names}


def has_interpreter_line(file: Path) -> bool:
    return file.is_file() and _start_of(file).startswith(b"#!")


def _is_compiled(file: Path) -> bool:
    return os.access(file, os.X_OK) and _start_of(file) in _COMPILED


def _start_of(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4)
