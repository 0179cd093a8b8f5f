"""The files as a patch leaves them, worked out in memory."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.errors import PatchError
from fidelity.gate.patches.blocks import apply_block, name_above
from fidelity.gate.patches.edits import Edit
from fidelity.gate.patches.folders import File, InMapping, OnDisk, checked, parents_of
from fidelity.gate.patches.placing import apply_hunks
from fidelity.gate.patches.refusals import quoted
from fidelity.gate.patches.strings import apply_replacement
from fidelity.gate.patches.texts import Text


def edit_text(text: Text, edit: Edit) -> None:
    if edit.block:
        apply_block(text, edit.block)
    elif edit.replacement:
        apply_replacement(text, edit.replacement)
    else:
        apply_hunks(text, edit)


def changes_nothing() -> PatchError:
    return PatchError("The patch holds no edit: its new text is the same as the old. Send the lines as they should be.")


def changes_to(files: InMapping | OnDisk, edits: Sequence[Edit]) -> dict[str, File | None]:
    """Each file that differs afterwards; None for one that is gone."""
    draft = _Draft(files)
    previous = None
    for edit in edits:
        name = (name_above(edit.block, draft.may_name) or previous) if edit.block else edit.name
        previous = draft.only_name() if name is None else checked(name)
        draft.apply(previous, edit)
    return draft.changes()


class _Draft:
    def __init__(self, files: InMapping | OnDisk) -> None:
        self._files = files
        self._written: dict[str, File | None] = {}
        #: The files that are being edited, whose content in `_written` is stale.
        self._texts: dict[str, Text] = {}

    def _file(self, name: str) -> File | None:
        return self._written[name] if name in self._written else self._files.read(name)

    def _current(self, name: str) -> File | None:
        file = self._file(name)
        return file._replace(content=self._texts[name].content()) if file and name in self._texts else file

    def _put(self, name: str, file: File | None) -> None:
        self._written[name] = file
        self._texts.pop(name, None)

    def may_name(self, caption: str) -> bool:
        try:
            return self._file(checked(caption)) is not None
        except PatchError:
            return False

    def only_name(self) -> str:
        names = self._files.some_names()
        if len(names) != 1 or names[0].endswith("/"):
            raise PatchError(f"The patch does not name its file. Give each edit a path. {self._listing()}")
        return checked(names[0])

    def _listing(self) -> str:
        names = self._files.some_names()
        return f"Among the names here: {', '.join(map(quoted, names))}." if names else "There are no files yet."

    def apply(self, name: str, edit: Edit) -> None:
        target = checked(edit.target) if edit.target is not None else name
        action = edit.action
        if action == "compare":
            if self._file(name) and self._file(target):
                raise PatchError(f"The diff names both {quoted(name)} and {quoted(target)}. Name one file twice.")
            name = target if self._file(target) else name
            action = "rename" if edit.may_rename else "update"
        if action == "create" or (self._file(name) is None and _only_adds(edit)):
            self._create(name, File(b"" if self._files.holds_bytes else ""))
        # Git gives a copy's hunks against the original as it was before the patch.
        file = self._files.read(name) if action == "copy" else self._file(name)
        if file is None:
            raise PatchError(f"There is no file {quoted(name)}. Correct the path. {self._listing()}")
        if action in ("rename", "copy") and target != name:
            if action == "rename":
                file = self._current(name) or file
                self._put(name, None)
            self._create(target, file)
            name = target
        self._written[name] = file if edit.executable is None else file._replace(executable=edit.executable)
        if edit.hunks or edit.block or edit.replacement:
            if name not in self._texts:
                self._texts[name] = Text(name, file.content)
            edit_text(self._texts[name], edit)
        if action == "delete":
            if not edit.in_envelope and (self._texts[name].lines if name in self._texts else file.content):
                raise PatchError(f"The diff deletes {quoted(name)}, but the file has lines that it does not remove.")
            self._put(name, None)

    def _create(self, name: str, file: File) -> None:
        if self._file(name) or self._files.is_folder(name):
            raise PatchError(f"{quoted(name)} already exists. Edit it, or choose another name.")
        self._put(name, file)

    def changes(self) -> dict[str, File | None]:
        changes = {}
        for name in self._written:
            old, new = self._files.read(name), self._current(name)
            if new and (blocker := next(filter(self._file, parents_of(name)), None)):
                raise PatchError(f"{quoted(name)} cannot be made, since {quoted(blocker)} is a file. Rename one.")
            if _state(old) != _state(new):
                changes[name] = new
        if not changes:
            raise changes_nothing()
        return changes


def _state(file: File | None) -> object:
    if file is None or file.mode is None:
        return file and (file.content,)
    return file.content, file.mode & ~0o111, bool(file.mode & 0o100) if file.executable is None else file.executable


def _only_adds(edit: Edit) -> bool:
    """An empty SEARCH, or a diff from nothing, makes its file."""
    if edit.block:
        return edit.block.dividers[0] == 0
    is_from_nothing = len(edit.hunks) == 1 and edit.hunks[0].starts in ((0, 0), (0, 1)) and not edit.hunks[0].side("-")
    return edit.action == "update" and is_from_nothing
