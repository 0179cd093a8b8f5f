"""Files in a temporary folder, for a program to edit."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from fidelity.gate.steps.system import remove_tree
from fidelity.harness.delegates import Files
from fidelity.options import Options
from fidelity.sources import files_of
from fidelity.tree.decoding import decoded_as_written, is_binary


class Folder:
    def __init__(self, path: Path, files: Files) -> None:
        path.mkdir()
        self.path, self._given = path, files
        # The program cannot touch these, so it cannot have lost them.
        self._unwritten = {name: content for name, content in files.items() if not _write(path, name, content)}

    def read(self, options: Options) -> Files:
        """The files as they are now. Raises `LimitError` if they have grown by more than `options` allows."""
        limits = Options(
            max_bytes=options.max_bytes + sum(len(_as_written(content)) for content in self._given.values()),
            max_files=options.max_files + len(self._given),
        )
        found = {str(name): content for name, content in files_of(self.path, limits)}
        return self._unwritten | with_text_decoded(found, self._given)


@contextmanager
def laid_out(files: Files) -> Iterator[Folder]:
    """The folder's parent is temporary too, and has room for what is no part of the files."""
    room = Path(tempfile.mkdtemp(prefix="fidelity-"))
    try:
        yield Folder(room / "files", files)
    finally:
        remove_tree(room)


def with_text_decoded(files: Mapping[str, str | bytes], given: Files) -> Files:
    """Text in any encoding becomes `str`. What was `given` as bytes stays so, since a PDF may well look like text."""

    def decoded(content: str | bytes, before: str | bytes) -> str | bytes:
        if isinstance(content, str) or isinstance(before, bytes):
            return content
        if content == _as_written(before):
            return before
        return content if is_binary(content) else decoded_as_written(content)

    return {name: decoded(content, given.get(name, "")) for name, content in files.items()}


def _write(folder: Path, name: str, content: str | bytes) -> bool:
    """False if the name leads out of the folder, or cannot be that of a file there."""
    path = Path(os.path.normpath(folder / name))
    if not path.is_relative_to(folder):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_as_written(content))
    except (FileExistsError, IsADirectoryError, NotADirectoryError, ValueError):
        return False
    return True


def _as_written(content: str | bytes) -> bytes:
    """Valid UTF-8, which any program can read, even if a model wrote half a surrogate pair."""
    return content if isinstance(content, bytes) else content.encode("utf-8", "replace")
