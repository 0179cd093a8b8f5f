"""The bytes of a file's version, as a checkout would have them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from subprocess import Popen

from fidelity.errors import LimitError, SourceError
from fidelity.integrations.git.edits import LINK, SUBMODULE, Side
from fidelity.integrations.git.repository import Repository
from fidelity.sources import as_link

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-[^\n]*\n)*"
    rb"oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,20})\b"
)


class Contents:
    def __init__(self, repository: Repository, sides: Iterable[Side], limit: int, processes: list[Popen[bytes]]):
        self._repository = repository
        self._limit = limit
        self._sizes, self._blobs = processes
        names = {side.name for side in sides if side.is_file}
        answers = repository.fields("check-attr", "-z", "--stdin", "filter", names=names)
        unfiltered = ("unspecified", "unset", "set", "lfs")
        self._filtered = {
            name for name, value in zip(answers[::3], answers[2::3], strict=True) if value not in unfiltered
        }

    def of(self, side: Side) -> bytes:
        if side.mode == SUBMODULE:
            return as_submodule(side)
        if _size_from(self._sizes, side) > self._limit:
            raise LimitError("max_bytes", self._limit)
        if side.is_file and side.name in self._filtered:
            return self._smudged(side)
        size = _size_from(self._blobs, side)
        assert self._blobs.stdout
        content = self._blobs.stdout.read(size + 1)
        if len(content) <= size:
            raise _missing(side)
        return as_link(content[:size]) if side.mode == LINK else self._behind_pointer(content[:size])

    def _smudged(self, side: Side) -> bytes:
        # In a batch, git gives the size from before the filter, so the end of the content could not be found.
        with self._repository.start("cat-file", "--filters", f"--path={side.name}", side.object_id) as process:
            assert process.stdout
            content = process.stdout.read(self._limit + 1)
        if len(content) > self._limit:
            raise LimitError("max_bytes", self._limit)
        if process.returncode:
            raise SourceError("its smudge filter failed; see whether git can check the file out")
        return content

    def _behind_pointer(self, content: bytes) -> bytes:
        """Git LFS's own filter would download what is missing, so its store is read instead."""
        if not (pointer := _POINTER.match(content[:1024])):
            return content
        digest, size = pointer[1].decode(), int(pointer[2])
        if size > self._limit:
            raise LimitError("max_bytes", self._limit)
        store = self._repository.run("config", "--default", "lfs", "--get", "lfs.storage").decode().removesuffix("\n")
        path = self._repository.objects.parent / store / "objects" / digest[:2] / digest[2:4] / digest
        if not path.is_file() or path.stat().st_size != size:
            raise SourceError("only its Git LFS pointer is here; get both versions with `git lfs fetch`")
        return path.read_bytes()


@contextmanager
def contents_of(repository: Repository, sides: Iterable[Side], limit: int) -> Iterator[Contents]:
    processes = [repository.start("cat-file", flag) for flag in ("--batch-check", "--batch")]
    try:
        yield Contents(repository, sides, limit, processes)
    finally:
        for process in processes:
            with suppress(BrokenPipeError), process:
                process.kill()


def as_submodule(side: Side) -> bytes:
    return f"Subproject commit {side.object_id}\n".encode()


def _size_from(batch: Popen[bytes], side: Side) -> int:
    assert batch.stdin and batch.stdout
    with suppress(BrokenPipeError):
        batch.stdin.write(f"{side.object_id}\n".encode())
        batch.stdin.flush()
    match batch.stdout.readline().split():
        case [_, b"blob", size]:
            return int(size)
    raise _missing(side)


def _missing(side: Side) -> SourceError:
    return SourceError(f"git cannot read its object {side.object_id}; fetch it, or run `git fsck`")
