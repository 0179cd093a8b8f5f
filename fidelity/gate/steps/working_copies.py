"""A working copy: laid out so that no write reaches the original, and read back with what a report cannot see."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fidelity.errors import SourceError
from fidelity.gate.steps.snapshots import Entry, Snapshot, follow, harmless, lay_out, take_snapshot
from fidelity.options import Options
from fidelity.render.wording import printable


class Work(NamedTuple):
    """What became of a working copy."""

    #: What the original would become. None if the copy is there but cannot be read.
    snapshot: Snapshot | None
    #: Why that must not be, whatever the policy.
    faults: list[str]


class WorkingCopy:
    def __init__(self, path: Path, original: Path, seed: Snapshot, is_folder: bool) -> None:
        self.path, self._original, self._seed, self._is_folder = path, original, seed, is_folder
        self._laid = harmless({name: self._turned_inward(name, entry) for name, entry in seed.items()})

    def _turned_inward(self, name: str, entry: Entry) -> Entry:
        """A link that comes to the original by a way outside it must come to the copy instead."""
        if entry.kind != "link" or follow(self._seed, name) is not None:
            return entry
        link = self._original / name
        target = Path(os.path.realpath(link))
        if not target.is_relative_to(self._original):
            return entry
        return replace(entry, data=os.fsencode(os.path.relpath(target, link.parent)))

    def lay_out(self) -> None:
        if self._is_folder:
            lay_out(self._laid, self.path)
        else:
            lay_out({self.path.name: self._laid[self._original.name]}, self.path.parent)

    def read_back(self, options: Options) -> Work:
        title = printable(self.path.name)
        specials: list[str] = []
        try:
            if self.path.is_symlink() or not (self.path.is_dir() if self._is_folder else self.path.is_file()):
                what = "folder" if self._is_folder else "file"
                if os.path.lexists(self.path):
                    return Work(None, [f"{title} is no longer a {what}. Edit it where it is."])
                return Work({}, [f"{title} was deleted or renamed. Edit it where it is."])
            found = take_snapshot(self.path, options, specials)
        except (SourceError, OSError) as error:
            return Work(None, [f"{title} cannot be judged: {printable(str(error))}."])
        if not self._is_folder:
            found = {self._original.name: found[self.path.name]}
        faults = [f"{printable(name)} is a pipe, a socket or a device. Remove it." for name in sorted(specials)]
        faults += [f"{printable(name)} {fault}" for name in found if (fault := self._fault(name, found[name]))]
        return Work({name: self._as_written(name, entry) for name, entry in found.items()}, faults)

    def _is_untouched(self, name: str, entry: Entry) -> bool:
        laid = self._laid.get(name)
        return laid is not None and (laid.kind, laid.data) == (entry.kind, entry.data)

    def _fault(self, name: str, entry: Entry) -> str | None:
        old = self._seed.get(name)
        if self._is_untouched(name, entry):
            return None
        if old is None:
            return "is a new link. Remove it, or make it a file." if entry.kind == "link" else None
        if old.kind == "link":
            return f"is a link to {printable(os.fsdecode(old.data))}, and was altered. Leave it as it was."
        if old.kind != entry.kind:
            return f"was a {old.kind} and is now a {entry.kind}. Leave it a {old.kind}."
        return None

    def _as_written(self, name: str, entry: Entry) -> Entry:
        """No report shows a mode, so what exists keeps its own, and what is new gets no special bit."""
        old = self._seed.get(name)
        if old and self._is_untouched(name, entry):
            return old
        if old and old.kind == entry.kind:
            return replace(entry, mode=old.mode)
        return replace(entry, mode=entry.mode & 0o777 | (0o700 if entry.kind == "folder" else 0))


def with_occupied_folders(new: Snapshot, old: Snapshot, root: Path) -> Snapshot:
    """A folder that is to go stays if it holds what no snapshot does, such as a `.git` or a pipe."""
    new = dict(new)
    for name in sorted(old.keys() - new.keys(), reverse=True):
        if old[name].kind == "folder":
            inside = (f"{name}/{each}" for each in os.listdir(root / name))
            if any(each in new or each not in old for each in inside):
                new[name] = old[name]
    return new
