"""`apply_patch`, for each kind of document."""

from __future__ import annotations

import copy
import os
from collections import ChainMap, UserDict
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias, TypeVar, cast

from fidelity.errors import PatchError, SourceError
from fidelity.gate.patches.blocks import name_above
from fidelity.gate.patches.drafts import changes_nothing, changes_to, edit_text
from fidelity.gate.patches.edits import Edit
from fidelity.gate.patches.folders import File, InMapping, OnDisk, checked
from fidelity.gate.patches.notations import read_patch
from fidelity.gate.patches.refusals import quoted
from fidelity.gate.patches.texts import Text
from fidelity.gate.steps.checkpoints import recover

Patch: TypeAlias = str | bytes | Mapping[str, str] | Sequence[Mapping[str, str]]
Patched = TypeVar("Patched", bound="str | bytes | os.PathLike[str] | Mapping[str, str | bytes]")


def apply_patch(document: Patched, patch: Patch) -> Patched:
    """Apply all of a model's edits, or raise `PatchError` and apply none.

    Text, bytes or a mapping is left as it is, and the patched one is returned. A path is patched in place.
    The patch is SEARCH/REPLACE blocks, a unified diff, an `apply_patch` envelope, or string replacements.
    """
    result: object = document
    if isinstance(document, str | bytes):
        result = _patched(document, read_patch(patch), None)
    elif isinstance(document, Mapping):
        result = _updated(document, changes_to(InMapping(document), read_patch(patch)))
    elif isinstance(document, os.PathLike):
        patch_in_place(Path(document), patch)
    else:
        raise SourceError(
            "a document is text, bytes, a pathlib.Path, or a mapping from file names to contents;"
            f" not {type(document).__name__}"
        )
    return cast(Patched, result)


def patch_in_place(path: Path, patch: Patch) -> dict[str, str]:
    """Gives what became of each file: changed, created or deleted."""
    real = Path(os.path.realpath(path))
    # A guarded step that was killed may have left the folder half old and half new.
    recover(path)
    changes: dict[str, File | None]
    if real.is_dir():
        files = OnDisk(real)
        changes = changes_to(files, read_patch(patch))
    else:
        files = OnDisk(real.parent)
        if not real.is_file() or not (file := files.read(real.name)):
            raise SourceError(f"no such file or folder: {path}; check the path")
        edits = read_patch(patch)
        executable = next((edit.executable for edit in reversed(edits) if edit.executable is not None), None)
        changes = {real.name: File(_patched(file.content, edits, path), file.mode, executable)}
    files.write(changes)
    return {
        name: "changed" if file and files.read(name) else "created" if file else "deleted"
        for name, file in changes.items()
    }


def _patched(content: str | bytes, edits: Sequence[Edit], path: Path | None) -> str | bytes:
    names = set()
    own_names = [path.name] if path else []
    for edit in edits:
        if edit.action in ("delete", "rename", "copy"):
            raise PatchError(f"The patch would {edit.action} {quoted(edit.name or '')}, but only its text may change.")
        if edit.action == "create" and content:
            raise PatchError(f"{quoted(edit.name or '')} already exists. Edit it rather than create it.")
        name = name_above(edit.block, own_names.__contains__) if edit.block else edit.name
        if name is not None:
            names.add(name.removeprefix("./"))
            # The labels of `diff old new` say nothing of the file that is to be patched.
            if path and edit.action != "compare":
                _check_name(name, path)
    if len(names) > 1:
        first, second = map(quoted, sorted(names)[:2])
        raise PatchError(f"The patch names both {first} and {second}, but there is only one document. Edit only that.")
    text = Text(path.name if path else None, content)
    for edit in edits:
        edit_text(text, edit)
    patched = text.content()
    if patched == content and not (path and any(edit.executable is not None for edit in edits)):
        raise changes_nothing()
    return patched


def _check_name(name: str, path: Path) -> None:
    wholes = (os.path.abspath(path), os.path.realpath(path))
    if name not in (*wholes, path.name) and checked(name).rpartition("/")[2] not in map(os.path.basename, wholes):
        raise PatchError(f"The patch names {quoted(name)}, but the file is {quoted(path.name)}. Edit only that.")


def _updated(document: Mapping[str, Any], changes: Mapping[str, File | None]) -> Mapping[str, Any]:
    # A copy of any other mapping might share its store with the original.
    files = copy.copy(document) if isinstance(document, dict) else dict(document)
    for name, file in changes.items():
        if file is None:
            del files[name]
        else:
            files[name] = file.content
    if isinstance(document, MappingProxyType | UserDict | ChainMap):
        return type(document)(files)
    return files
