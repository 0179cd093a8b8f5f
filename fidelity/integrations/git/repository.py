"""Run git in one repository, and resolve its revisions."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from fidelity.errors import SourceError


@dataclass(frozen=True)
class Repository:
    top: Path
    index: Path
    objects: Path
    environment: Mapping[str, str]
    #: What goes between `git` and its command.
    flags: tuple[str, ...] = ()

    def run(self, *words: str, names: Iterable[str] = (), here: bool = False) -> bytes:
        """`names` go to standard input. With `here`, paths start from the working directory and not the top."""
        given = b"".join(os.fsencode(name) + b"\0" for name in names)
        return _run([*self.flags, *words], given, None if here else self.top, self.environment)

    def fields(self, *words: str, names: Iterable[str] = (), here: bool = False) -> list[str]:
        """The output of a command that was given `-z`."""
        return [os.fsdecode(field) for field in self.run(*words, names=names, here=here).split(b"\0")[:-1]]

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        command = ["git", *self.flags, *words]
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=self.top, env=self.environment
        )

    def ends(self, revision: str | None) -> tuple[str, str | None]:
        """The old tree and, for a range, the new one."""
        if revision is None:
            return self._head(), None
        # In `HEAD^{/wait...}`, the dots are part of one revision.
        if ".." not in revision or self._resolved(revision):
            return self._tree(revision), None
        old, dots, new = revision.partition("..." if "..." in revision else "..")
        old, new = old or "HEAD", new or "HEAD"
        if dots == "..":
            return self._tree(old), self._tree(new)
        if not (base := self.merge_base(old, new)):
            raise SourceError(f"{old} and {new} have no common ancestor here; fetch more history, or use {old}..{new}")
        return self._tree(base), self._tree(new)

    def merge_base(self, old: str, new: str) -> str | None:
        commits = [self._peeled(each, "commit") for each in (old, new)]
        try:
            return self.run("merge-base", *commits).decode().strip()
        except SourceError:
            return None

    def _head(self) -> str:
        """Before the first commit, that is the empty tree."""
        if self._resolved("HEAD"):
            return self._tree("HEAD")
        self.run("symbolic-ref", "HEAD")  # fails if the branch is broken, rather than unborn
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def _tree(self, revision: str) -> str:
        return self._peeled(revision, "tree")

    def _peeled(self, revision: str, kind: str) -> str:
        if (found := self._resolved(revision)) and (peeled := self._resolved(f"{found}^{{{kind}}}")):
            return peeled
        remedy = "put -- before a path" if os.path.lexists(revision) else "check its spelling, or fetch it"
        raise SourceError(f"unknown revision {revision!r}; {remedy}")

    def _resolved(self, revision: str) -> str | None:
        if revision.startswith(("-", "^")):
            return None
        try:
            found = self.run("rev-parse", "--verify", "--quiet", revision).decode().strip()
        except SourceError:
            return None
        return found if found.isalnum() else None


def find_repository() -> Repository:
    """The repository that the working directory is in."""

    def path(*question: str) -> Path:
        answer = _run(["rev-parse", *question], b"", None, os.environ)
        return Path(os.fsdecode(answer.removesuffix(b"\n"))).absolute()

    try:
        top = path("--show-toplevel")
    except SourceError as error:
        raise SourceError(f"{error}; run this in a working tree, or compare two files with `fidelity check`") from None
    index, objects = path("--git-path", "index"), path("--git-path", "objects")
    # A hook may be given these as relative paths, which would not hold from another folder.
    places = {"GIT_DIR": path("--absolute-git-dir"), "GIT_WORK_TREE": top, "GIT_INDEX_FILE": index}
    return Repository(top, index, objects, {**os.environ, **{name: str(each) for name, each in places.items()}})


def _run(words: list[str], given: bytes, folder: Path | None, environment: Mapping[str, str]) -> bytes:
    try:
        done = subprocess.run(["git", *words], input=given, capture_output=True, cwd=folder, env=environment)
    except FileNotFoundError:
        raise OSError("cannot find git; install it, or put it on the PATH") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        causes = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
        raise SourceError(f"git: {'; '.join(causes[:3] or lines[-1:]) or f'exit status {done.returncode}'}")
    return done.stdout
