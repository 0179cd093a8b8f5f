"""The files that a patch may name, in a mapping or on the disk. No name leads out."""

from __future__ import annotations

import errno
import os
import re
import tempfile
from collections.abc import Mapping
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from fidelity.errors import PatchError, SourceError
from fidelity.gate.patches.refusals import quoted
from fidelity.gate.steps.replacing import replace_files
from fidelity.gate.steps.snapshots import Entry, SpecialFileError, read_entry
from fidelity.options import DEFAULTS
from fidelity.sources import TRANSIENT, is_litter

# Windows and macOS take many spellings for one name: `.GIT`, `.git.`, `git~1`, with invisible joiners.
_PRIVATE = re.compile(r"(?i)(?:\.(?:git|hg|svn|fidelity)|git~1|fideli~1)[. ]*+(?::.*)?")
_IGNORED_IN_NAMES = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_LONGEST_NAME = 4096


class File(NamedTuple):
    content: str | bytes
    #: None where there is no disk, or the file is new.
    mode: int | None = None
    #: What the patch says of the mode, if anything.
    executable: bool | None = None


def checked(name: str) -> str:
    """The name in its plain form."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or re.match(r"[A-Za-z]:", name) or (os.name == "nt" and ":" in name):
        why = "is absolute"
    elif any(part.rstrip(" ") == ".." for part in parts):
        why = "has .. in it"
    elif "\\" in name:
        why = "has a backslash"
    elif any(_PRIVATE.fullmatch(_IGNORED_IN_NAMES.sub("", part)) or TRANSIENT.fullmatch(part) for part in parts):
        why = "belongs to version control or to fidelity's store"
    elif (
        not parts
        or name.endswith("/")
        or len(name) > _LONGEST_NAME
        or re.search("[\0\ud800-\udc7f\udd00-\udfff]", name)
    ):
        why = "is no file's name"
    else:
        return "/".join(parts)
    raise PatchError(f"The path {quoted(name)} {why}. Name a file in the folder, relative to it, with / between parts.")


def parents_of(name: str) -> list[str]:
    return list(accumulate(name.split("/")[:-1], lambda above, part: f"{above}/{part}"))


class InMapping:
    def __init__(self, files: Mapping[str, str | bytes]) -> None:
        for name, content in files.items():
            if not isinstance(name, str) or not isinstance(content, str | bytes):
                raise SourceError(f"a mapping holds str or bytes under str names; {name!r} is {type(content).__name__}")
        self._files = files
        self._folders = {parent for name in files for parent in parents_of(name)}
        self.holds_bytes = bool(files) and all(isinstance(content, bytes) for content in files.values())

    def read(self, name: str) -> File | None:
        return File(self._files[name]) if name in self._files else None

    def is_folder(self, name: str) -> bool:
        return name in self._folders

    def some_names(self) -> list[str]:
        return list(islice(self._files, 10))


class OnDisk:
    holds_bytes = True

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entries: dict[str, Entry | None] = {}

    def read(self, name: str) -> File | None:
        entry = self._entry(name)
        return File(entry.data, entry.mode) if entry and entry.kind == "file" else None

    def is_folder(self, name: str) -> bool:
        return (entry := self._entry(name)) is not None and entry.kind == "folder"

    def some_names(self) -> list[str]:
        names = (name for name in sorted(os.listdir(self._folder)) if not is_litter(name))
        return [name + "/" * (self._folder / name).is_dir() for name in islice(names, 10)]

    def _entry(self, name: str) -> Entry | None:
        for step in (*parents_of(name), name):
            if step not in self._entries:
                self._entries[step] = self._read(step)
            entry = self._entries[step]
            if entry and entry.kind == "link":
                raise PatchError(f"{quoted(step)} is a symbolic link, which no patch follows. Name the file itself.")
        return entry

    def _read(self, name: str) -> Entry | None:
        try:
            entry = read_entry(self._folder / name, DEFAULTS.max_bytes)
        except SpecialFileError:
            raise PatchError(f"{quoted(name)} is not a plain file, so a patch cannot change it.") from None
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:
                raise PatchError(f"The path {quoted(name)} is too long. Choose a shorter one.") from None
            raise SourceError(f"cannot read {self._folder / name}: {error.strerror}") from error
        if entry and len(entry.data) > DEFAULTS.max_bytes:
            raise SourceError(f"{self._folder / name} is past the limit of {DEFAULTS.max_bytes:,} bytes for a patch")
        return entry

    def write(self, changes: Mapping[str, File | None]) -> None:
        usual = _usual_mode() if any(file and file.mode is None for file in changes.values()) else 0
        edits = {name: (self._entries[name], _as_entry(file, usual)) for name, file in changes.items()}
        # A deleted file makes way for a folder of its name.
        for parent in {parent for name, file in changes.items() if file for parent in parents_of(name)} & set(edits):
            edits[parent] = edits[parent][0], Entry("folder", b"", self._folder.stat().st_mode & 0o777)
        replace_files(self._folder, edits)


def _as_entry(file: File | None, usual_mode: int) -> Entry | None:
    if file is None:
        return None
    assert isinstance(file.content, bytes)
    mode = usual_mode if file.mode is None else file.mode
    if file.executable is not None:
        mode = mode | (mode & 0o444) >> 2 if file.executable else mode & ~0o111
    return Entry("file", file.content, mode)


def _usual_mode() -> int:
    """A new file's. To read the umask is to set it, which other threads would notice."""
    with tempfile.TemporaryDirectory() as scratch:
        probe = Path(scratch, "probe")
        probe.touch()
        return probe.stat().st_mode & 0o777
