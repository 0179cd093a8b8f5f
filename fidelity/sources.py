"""Text, bytes, paths and mappings, as named files within the limits."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from fidelity.errors import LimitError, SourceError
from fidelity.options import Options

Content: TypeAlias = str | bytes
Input: TypeAlias = "str | bytes | os.PathLike[str] | Mapping[str, str | bytes]"
#: Each file's name and content. Bare text or bytes has no name.
Files: TypeAlias = list[tuple[str | None, Content]]

#: The folder in which a guard keeps its checkpoints.
STORE_NAME = ".fidelity"
# What tools leave in a folder, which is no part of the document.
_LITTER = frozenset(
    {".git", ".hg", ".svn", STORE_NAME, ".DS_Store", "Thumbs.db"}
    | {"__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)
#: The names of a guard's staged files and working folders.
TRANSIENT = re.compile(r"\.?fidelity-[0-9a-f]{16}(-[0-9]+)?\.(new|old|part|work)")
_CHUNK = 1 << 20


def is_litter(name: str) -> bool:
    return name in _LITTER or TRANSIENT.fullmatch(name) is not None


def as_link(target: bytes) -> bytes:
    """What stands for a symbolic link that is not followed."""
    return b"a link to " + target


def files_of(given: Input, options: Options) -> Files:
    """The files of a document, in the natural order of their names."""
    if isinstance(given, (str, bytes, bytearray, memoryview)):
        files: Files = [(None, _content(given, "the document"))]
    elif isinstance(given, (dict, Mapping)):
        if len(given) > options.max_files:
            raise LimitError("max_files", options.max_files)
        files = [(str(name), _content(content, str(name))) for name, content in given.items()]
    elif isinstance(given, os.PathLike):
        files = _read_path(Path(given), options)
    else:
        raise SourceError(
            "a document is text, bytes, a pathlib.Path, a mapping from file names to contents,"
            f" or a Document; not {type(given).__name__}"
        )
    if sum(_size(content, options.max_bytes) for _, content in files) > options.max_bytes:
        raise LimitError("max_bytes", options.max_bytes)
    return sorted(files, key=lambda file: _natural(file[0] or "")) if len(files) > 1 else files


def _content(content: object, name: str) -> Content:
    if isinstance(content, str):
        return content
    if isinstance(content, (bytes, bytearray, memoryview)):
        return bytes(content)
    raise SourceError(
        f"the content of {name} must be str or bytes, not {type(content).__name__};"
        " a mapping goes from file names to contents, so pass data as text, such as json.dumps(data)"
    )


def _size(content: Content, limit: int) -> int:
    if isinstance(content, bytes) or len(content) > limit or content.isascii():
        return len(content)
    return len(content.encode("utf-8", "surrogatepass"))


def _natural(name: str) -> tuple[list[tuple[int, str]], str]:
    """Sorts part2 before part10."""
    pieces = enumerate(re.split(r"0*([0-9]+)", name))
    return [(len(piece) if index % 2 else 0, piece) for index, piece in pieces], name


def _read_path(path: Path, options: Options) -> Files:
    try:
        if not path.is_dir():
            # The name of a pipe, such as /dev/fd/63, says nothing.
            return [(path.name if path.is_file() else None, _read_file(path, options.max_bytes, options))]
        files: Files = []
        room = options.max_bytes
        inside = path.resolve()
        for file in _files_below(path):
            if len(files) == options.max_files:
                raise LimitError("max_files", options.max_files)
            target = Path(os.path.realpath(file))
            if file.is_symlink() and not (target.is_relative_to(inside) and target.is_file()):
                content = as_link(os.fsencode(os.readlink(file)))
            else:
                content = _read_file(file, room, options)
            room -= len(content)
            files.append((file.relative_to(path).as_posix(), content))
    except FileNotFoundError as error:
        raise SourceError(f"no such file or folder: {error.filename}; check the path, or pass the text") from error
    except OSError as error:
        raise SourceError(f"cannot read {error.filename or path}: {error.strerror}") from error
    return files


def _files_below(folder: Path) -> Iterator[Path]:
    folders = [folder]
    while folders:
        with os.scandir(folders.pop()) as entries:
            for entry in entries:
                if is_litter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(Path(entry))
                elif entry.is_symlink() or entry.is_file():
                    yield Path(entry)


def _read_file(path: Path, room: int, options: Options) -> bytes:
    # Read in chunks, since a pipe does not know its size.
    chunks = []
    with path.open("rb") as stream:
        if os.fstat(stream.fileno()).st_size > room:
            raise LimitError("max_bytes", options.max_bytes)
        while chunk := stream.read(_CHUNK):
            chunks.append(chunk)
            room -= len(chunk)
            if room < 0:
                raise LimitError("max_bytes", options.max_bytes)
    return b"".join(chunks)
