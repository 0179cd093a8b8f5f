"""Samples in the layouts of DELEGATE-52: rows of a dataset, and folders."""

from __future__ import annotations

import base64
import json
import os
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from fidelity.errors import HarnessError
from fidelity.gate.files import leads_out
from fidelity.harness.delegates import Files
from fidelity.harness.jsonl import Row, lines_of
from fidelity.sources import is_litter
from fidelity.tree.decoding import decoded_as_written, is_binary

SHIPPED = Path(__file__).with_name("samples")
_MANIFEST = "sample.json"
PACKED = "base64:"
_KINDS: dict[type, str] = {str: "a text", list: "a list", dict: "an object"}
# A small one of these may have no byte that gives it away.
_BINARY = (".gif", ".jpeg", ".jpg", ".pdf", ".png", ".webp", ".zip")
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Sample:
    """Each part is checked when it is asked for, so that a fault stops only what needs that part."""

    name: str
    #: The keys of sample.json, and a row's `files`.
    data: Row
    where: str
    #: None for a row.
    folder: Path | None = None

    def fault(self, what: str) -> HarnessError:
        return HarnessError(f"sample {self.name} ({self.where}): {what}")

    def value(self, holder: object, key: str, kind: type[_Value], of: str = "") -> _Value:
        value = holder.get(key) if isinstance(holder, dict) else None
        if not isinstance(value, kind) or not (value.strip() if isinstance(value, str) else value):
            raise self.fault(f'"{key}"{of} must be {_KINDS[kind]} that is not empty')
        return value

    @property
    def domain(self) -> str:
        return self.value(self.data, "sample_type", str)

    @property
    def start(self) -> str:
        return self.value(self.data, "start_state", str)

    def state(self, name: str) -> Row:
        states: list[Row] = self.value(self.data, "states", list)
        found = [state for state in states if self.value(state, "state_id", str, " of each state") == name]
        if len(found) != 1:
            raise self.fault(f'"states" must have one state with the "state_id" {name}, and has {len(found)}')
        return found[0]

    def required(self, state: str) -> tuple[str, ...]:
        names = self.value(self.state(state), "context", list, f" of state {state}")
        for name in names:
            if not isinstance(name, str) or not name or leads_out(name):
                raise self.fault(f'"context" of state {state} must list file names inside the folder, not {name!r}')
        return tuple(names)

    def seed(self) -> Files:
        files = _readable_files(self._files_in(self._seed_folder))
        if not any(content.strip() for content in files.values()):
            raise self.fault(f'the seed is empty; put its files directly in the "solution_folder", {self._seed_folder}')
        return files

    def distractors(self) -> Files:
        return _readable_files(self._files_in("distractor_context"))

    def packed_names(self) -> set[str]:
        """The seed's files that DELEGATE-52 shows to a model in base64."""
        return {name for name, content in self._files_in(self._seed_folder).items() if _is_packed(name, content)}

    @property
    def _seed_folder(self) -> str:
        folder = self.value(self.state(self.start), "solution_folder", str, f" of state {self.start}")
        if leads_out(folder):
            raise self.fault(f'"solution_folder" {folder} leads out of the sample; name a folder inside it')
        return folder

    def _files_in(self, folder: str) -> Files:
        found = self._in_row(folder) if self.folder is None else self._on_disk(self.folder, folder)
        return dict(sorted(dict(found).items()))

    def _in_row(self, folder: str) -> Iterator[tuple[str, str | bytes]]:
        for path, content in self.value(self.data, "files", dict).items():
            if leads_out(path):
                raise self.fault(f'{path} in "files" leads out of the sample')
            parent, name = posixpath.split(_normal(path))
            if (parent or ".") == _normal(folder) and not is_litter(name):
                if not isinstance(content, str):
                    raise self.fault(f'{path} in "files" must be a text')
                yield name, content

    def _on_disk(self, root: Path, folder: str) -> Iterator[tuple[str, str | bytes]]:
        inside = root / _normal(folder)
        try:
            for path in inside.iterdir() if inside.is_dir() else ():
                if path.is_file() and not is_litter(path.name) and path != root / _MANIFEST:
                    if not path.resolve().is_relative_to(root.resolve()):
                        raise self.fault(f"{folder}/{path.name} is a link that leads out of the sample; copy it in")
                    yield path.name, path.read_bytes()
        except OSError as error:
            raise self.fault(f"cannot read {error.filename}: {error.strerror}") from error


def samples_in(source: str | os.PathLike[str]) -> list[Sample]:
    """The source is a dataset, a sample's folder, a folder of those, or the name of a shipped one."""
    path = Path(source)
    if not path.exists():
        shipped = [folder.name for folder in _sample_folders(SHIPPED)]
        if os.fspath(source) not in shipped:
            raise HarnessError(f"{source} is no file or folder, nor a shipped environment: {', '.join(shipped)}")
        path = SHIPPED / path
    if path.name == _MANIFEST and path.is_file():
        path = path.parent
    if not path.is_dir():
        samples = list(_from_rows(path))
    else:
        samples = [sample_at(folder) for folder in ([path] if (path / _MANIFEST).exists() else _sample_folders(path))]
    if not samples:
        raise HarnessError(f"{path} holds no sample: name a dataset of JSON lines, or a folder with a {_MANIFEST}")
    return samples


def sample_at(folder: Path) -> Sample:
    path = folder / _MANIFEST
    try:
        data = json.loads(decoded_as_written(path.read_bytes()).lstrip("\ufeff"))
    except OSError as error:
        raise HarnessError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise HarnessError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(data, dict):
        raise HarnessError(f"{path} is not a JSON object")
    folder = Path(os.path.abspath(folder))
    return Sample(_name(data.get("sample_id", folder.name), str(path)), data, str(path), folder)


def refuse_duplicates(samples: list[Sample]) -> None:
    first: dict[str, Sample] = {}
    for sample in samples:
        if (other := first.setdefault(sample.name, sample)) is not sample:
            raise sample.fault(f'{other.where} has the same "sample_id"; give each its own, and name it once')


def _sample_folders(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"*/{_MANIFEST}"))


def _from_rows(path: Path) -> Iterator[Sample]:
    advice = f"; to relay a document of your own, put it in a folder with a {_MANIFEST} that has its tasks"
    for line in lines_of(path):
        where = f"{path}:{line.number}"
        if line.row is None:
            raise HarnessError(f"{where} {line.fault}; a dataset has one sample on each line{advice}")
        if "states" not in line.row:
            raise HarnessError(f'{where} has no "states", so it is not a row of a dataset{advice}')
        advice = ""
        metadata = line.row.get("metadata")
        data = (metadata if isinstance(metadata, dict) else {}) | line.row
        yield Sample(_name(data.get("sample_id"), where), data, where)


def _name(given: Any, where: str) -> str:
    if not isinstance(given, str) or not given.strip():
        raise HarnessError(f'{where}: "sample_id" must be a text that is not empty')
    return given


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _is_packed(name: str, content: str | bytes) -> bool:
    try:
        text = content if isinstance(content, str) else content.decode()
    except UnicodeDecodeError:
        return True
    return text.startswith(PACKED) or name.lower().endswith(_BINARY)


def _readable_files(files: Files) -> Files:
    return {name: readable(name, content) for name, content in files.items()}


def readable(name: str, content: str | bytes) -> str | bytes:
    """A stored file as text with plain line ends, or as bytes if it is no text."""
    # The harness imports a row to a folder with this mark left in its files.
    if content[: len(PACKED)] in (PACKED, PACKED.encode()):
        with suppress(ValueError):
            content = base64.b64decode(content[len(PACKED) :].strip(), validate=True)
    if isinstance(content, bytes):
        if is_binary(content) or name.lower().endswith(_BINARY):
            return content
        content = decoded_as_written(content)
    return content.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
