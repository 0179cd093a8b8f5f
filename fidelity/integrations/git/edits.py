"""Which files differ between a tree and the index, the working tree or another tree.

The new side is always an index. For the last two it is a scratch one, so that git itself applies line ends and
filters, and finds renames to untracked files, while the repository stays as it was.
"""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from fidelity.errors import LimitError, SourceError
from fidelity.integrations.git.repository import Repository
from fidelity.options import Options

LINK, SUBMODULE = "120000", "160000"
_ABSENT = "000000"


class Side(NamedTuple):
    """One version of a file."""

    name: str
    mode: str
    object_id: str

    @property
    def is_file(self) -> bool:
        return self.mode not in (LINK, SUBMODULE)


class Edit(NamedTuple):
    """What became of one file. A new file has no `old` side, and a deleted one no `new`."""

    old: Side | None
    new: Side | None

    @property
    def sides(self) -> list[Side]:
        return [side for side in self if side]

    @property
    def name(self) -> str:
        return self.sides[-1].name


@dataclass
class Comparison:
    #: It holds the objects of both sides.
    repository: Repository
    edits: list[Edit] = field(default_factory=list)
    #: By name, why a file's new side cannot be had.
    troubles: dict[str, str] = field(default_factory=dict)
    #: The changed files that the paths ask for. `edits` has the others too, as either may be half of a rename.
    chosen: set[str] = field(default_factory=set)


@contextmanager
def compared(
    repository: Repository, revision: str | None, paths: Sequence[str], options: Options, *, staged: bool
) -> Iterator[Comparison]:
    old, new = repository.ends(revision)
    if new and staged:
        raise SourceError("--staged compares the index with one revision, and not with a range")
    with tempfile.TemporaryDirectory(prefix="fidelity-") as scratch:
        found = Comparison(repository if staged else _with_scratch_index(repository, Path(scratch)))
        if new:
            found.repository.run("read-tree", new)
        elif not staged and repository.index.exists():
            # By the time of the index, git knows which files it must look at again.
            shutil.copy2(repository.index, found.repository.index)
        if paths:  # a mistyped path must not pass for an unchanged one
            listed = ["--cached"] if new or staged else ["--cached", "--others", "--exclude-standard"]
            found.repository.run("ls-files", *listed, "--error-unmatch", f"--with-tree={old}", "--", *paths, here=True)
        if not (new or staged):
            _stage_working_tree(found, paths, options)
        _list_edits(found, old, paths)
        yield found


def _with_scratch_index(repository: Repository, scratch: Path) -> Repository:
    index, objects = scratch / "index", scratch / "objects"
    (objects / "info").mkdir(parents=True)
    quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(repository.objects))
    (objects / "info" / "alternates").write_bytes(f'"{quoted}"\n'.encode())
    settings = ("splitIndex=false", "safecrlf=false", "looseCompression=0", f"hooksPath={scratch / 'no-hooks'}")
    return replace(
        repository,
        index=index,
        environment={**repository.environment, "GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(objects)},
        flags=tuple(word for setting in settings for word in ("-c", f"core.{setting}")),
    )


def _stage_working_tree(found: Comparison, paths: Sequence[str], options: Options) -> None:
    repository = found.repository
    untracked = repository.fields(
        "ls-files", "-z", "--full-name", "--others", "--exclude-standard", "--", *paths, here=bool(paths)
    )
    if len(untracked) > options.max_files:
        raise SourceError(f"the untracked files are {LimitError('max_files', options.max_files)}, or ignore some")
    present: list[str] = []
    gone: list[str] = []
    # A name that ends in a slash is a repository of its own.
    for name in dict.fromkeys(repository.fields("ls-files", "-z", "--modified") + untracked):
        try:
            if not name.endswith("/"):
                (present if _is_present(repository.top, name, options) else gone).append(name)
        except (SourceError, OSError) as error:
            found.troubles[name] = f"cannot be read: {error.strerror}" if isinstance(error, OSError) else str(error)
    repository.run("update-index", "--force-remove", "-z", "--stdin", names=gone)
    repository.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", names=present)


def _is_present(top: Path, name: str, options: Options) -> bool:
    """Whether git would find a file there. It raises for one that git must not be asked to read."""
    path = top / name
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    if any((top / folder).is_symlink() for folder in Path(name).parents[:-1]):
        return False
    if stat.S_ISDIR(status.st_mode):
        return (path / ".git").exists()
    if stat.S_ISREG(status.st_mode):
        if status.st_size > options.max_bytes:
            raise LimitError("max_bytes", options.max_bytes)
        path.open("rb").close()
    elif not stat.S_ISLNK(status.st_mode):
        raise SourceError("not a regular file")
    return True


def _list_edits(found: Comparison, old: str, paths: Sequence[str]) -> None:
    repository = found.repository
    command = ("diff-index", "--cached", "-z", "--ita-invisible-in-index", "--ignore-submodules=none")
    fields = iter(repository.fields(*command, "--raw", "--no-abbrev", "--find-renames", old, "--"))
    for header in fields:
        old_mode, new_mode, old_id, new_id, status = header.removeprefix(":").split()
        old_name = next(fields)
        new_name = next(fields) if status.startswith("R") else old_name
        if status == "U":
            found.troubles[new_name] = "unmerged; resolve the conflict, and stage the file"
        elif new_name not in found.troubles:
            sides = Side(old_name, old_mode, old_id), Side(new_name, new_mode, new_id)
            found.edits.append(Edit(*(None if side.mode == _ABSENT else side for side in sides)))
        elif old_name != new_name:
            found.edits.append(Edit(Side(old_name, old_mode, old_id), None))
    if not paths:
        found.chosen = {side.name for edit in found.edits for side in edit.sides} | set(found.troubles)
        return
    found.chosen = set(repository.fields(*command, "--name-only", "--no-renames", old, "--", *paths, here=True))
    if found.troubles:
        listing = ("ls-files", "-z", "--full-name", "--cached", "--others", "--exclude-standard", "--", *paths)
        found.chosen |= found.troubles.keys() & set(repository.fields(*listing, here=True))
