"""A file or a folder at one moment, in memory, so that the bytes that are judged are the bytes that are written."""

from __future__ import annotations

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from fidelity.errors import LimitError, SourceError
from fidelity.options import DEFAULTS, Options
from fidelity.sources import as_link, is_litter

_LINK_HOPS = 40
_CHUNK = 1 << 20
# A file may be swapped for a link or a pipe after it was looked at.
_READING = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


@dataclass(frozen=True, slots=True)
class Entry:
    kind: Literal["file", "link", "folder"]
    #: A file's content, or a link's target.
    data: bytes = field(repr=False)
    #: The permission bits. A link's are always 0o777.
    mode: int


#: By relative name, with `/` between the parts. A lone file stands under its own name.
Snapshot: TypeAlias = dict[str, Entry]


class SpecialFileError(OSError):
    """A pipe, a socket or a device, which has no content to hold."""


def read_entry(path: Path, limit: int | None = None) -> Entry | None:
    """What is at the path, with no link followed. Of a file past `limit` bytes, only a little more is read."""
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return Entry("link", os.fsencode(os.readlink(path)), 0o777)
        if stat.S_ISDIR(mode):
            return Entry("folder", b"", stat.S_IMODE(mode))
        if stat.S_ISREG(mode):
            with open(os.open(path, _READING), "rb", buffering=0) as stream:
                mode = os.fstat(stream.fileno()).st_mode
                if stat.S_ISREG(mode):
                    data = bytearray()
                    while (limit is None or len(data) <= limit) and (chunk := stream.read(_CHUNK)):
                        data += chunk
                    return Entry("file", bytes(data), stat.S_IMODE(mode))
    except (FileNotFoundError, NotADirectoryError):
        return None
    raise SpecialFileError(0, "not a file, a folder or a link", str(path))


def take_snapshot(path: Path, options: Options = DEFAULTS, specials: list[str] | None = None) -> Snapshot:
    """The file, or all that is in the folder. Pipes and the like are left out, and named in `specials`."""
    try:
        entry = read_entry(Path(os.path.realpath(path)), options.max_bytes)
        if entry is None:
            raise SourceError(f"no such file or folder: {path}; check the path")
        if len(entry.data) > options.max_bytes:
            raise LimitError("max_bytes", options.max_bytes)
        if entry.kind == "folder":
            return _take_folder(path, options, [] if specials is None else specials)
    except OSError as error:
        raise SourceError(f"cannot read {error.filename or path}: {error.strerror}") from error
    return {path.name: entry}


def _take_folder(root: Path, options: Options, specials: list[str]) -> Snapshot:
    snapshot: Snapshot = {}
    room, folders, waiting = options.max_bytes, 0, [""]
    while waiting:
        prefix = waiting.pop()
        for name in (prefix + each for each in os.listdir(root / prefix) if not is_litter(each)):
            try:
                entry = read_entry(root / name, room)
            except SpecialFileError:
                specials.append(name)
                continue
            if entry is None:
                continue
            snapshot[name] = entry
            room -= len(entry.data)
            if entry.kind == "folder":
                folders += 1
                waiting.append(name + "/")
            if room < 0:
                raise LimitError("max_bytes", options.max_bytes)
            if max(folders, len(snapshot) - folders) > options.max_files:
                raise LimitError("max_files", options.max_files)
    return dict(sorted(snapshot.items()))


def lay_out(snapshot: Snapshot, folder: Path) -> None:
    """Write a copy to work on into an empty folder. Its owner may write to all of it, and no link leads out."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, entry in sorted(harmless(snapshot).items()):
        path = folder / name
        if entry.kind == "link":
            path.symlink_to(os.fsdecode(entry.data))
        elif entry.kind == "folder":
            path.mkdir(exist_ok=True)
            path.chmod(entry.mode & 0o777 | 0o700)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(entry.data)
            path.chmod(entry.mode & 0o777 | 0o600)


def harmless(snapshot: Snapshot) -> Snapshot:
    """With a note in place of each link that leads out."""
    return {
        name: Entry("file", as_link(entry.data), 0o644)
        if entry.kind == "link" and follow(snapshot, name) is None
        else entry
        for name, entry in snapshot.items()
    }


def as_document(snapshot: Snapshot) -> dict[str, bytes]:
    """The files as `score` reads them from a folder: a link is its file if that is inside, and else a note."""
    document = {}
    for name, entry in snapshot.items():
        if entry.kind == "link":
            target = snapshot.get(follow(snapshot, name) or "")
            document[name] = target.data if target and target.kind == "file" else as_link(entry.data)
        elif entry.kind == "file":
            document[name] = entry.data
    return document


def follow(snapshot: Snapshot, name: str) -> str | None:
    """The name that a link comes to. None if it leaves the snapshot on the way, or goes round in a circle."""
    reached: list[str] = []
    ahead, hops = name.split("/")[::-1], 0
    while ahead:
        part = ahead.pop()
        if part == "..":
            if not reached:
                return None
            reached.pop()
        elif part not in ("", "."):
            entry = snapshot.get("/".join([*reached, part]))
            if entry is None or entry.kind != "link":
                reached.append(part)
                continue
            target, hops = Path(os.fsdecode(entry.data)), hops + 1
            if target.anchor or hops > _LINK_HOPS:
                return None
            ahead += target.parts[::-1]
    return "/".join(reached)
