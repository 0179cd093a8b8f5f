"""A pair as a caller or a row gives it, checked and made fit to send to a worker."""

from __future__ import annotations

import os
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from fidelity.detection.domains import is_known_file_name
from fidelity.errors import HarnessError, LimitError, SourceError
from fidelity.options import Options
from fidelity.sources import files_of
from fidelity.tree import Document

SIDE_KEYS = ("seed", "candidate", "seed_path", "candidate_path")


class PairError(HarnessError):
    """Takes the error's code and its message."""


@dataclass(frozen=True, slots=True)
class Pickled:
    """A `Document`. Sent as it is, it would be parsed again on every arrival."""

    data: bytes


@dataclass(frozen=True, slots=True)
class Unread:
    """A path that could not be read. It raises where `score` would have met the error."""

    error: SourceError

    def __fspath__(self) -> str:
        raise self.error


Content: TypeAlias = str | bytes | dict[str, str | bytes] | Pickled | Unread
Side: TypeAlias = Content | Path


class Pair(NamedTuple):
    seed: Side
    candidate: Side
    domain: str | None

    def with_files_read(self, options: Options) -> Pair:
        return Pair(_read(self.seed, options), _read(self.candidate, options), self.domain)


def pair_of(given: object, domain: str | None, folder: Path | None = None) -> Pair:
    """`domain` is for a pair that names none. A row's paths start from `folder`, or else the working directory."""
    if isinstance(given, Mapping):
        seed, candidate = _in_row(given, "seed", folder), _in_row(given, "candidate", folder)
        own = given.get("domain")
    elif isinstance(given, tuple | list) and len(given) in (2, 3):
        seed, candidate, own = (*given, None)[:3]
    else:
        shapes = "(seed, candidate), (seed, candidate, domain) or a mapping with those keys"
        length = f" of {len(given)}" if isinstance(given, tuple | list) else ""
        raise PairError("bad-pair", f"a pair is {shapes}, not a {type(given).__name__}{length}")
    if not isinstance(own, str | None):
        raise PairError("bad-domain", f"domain must be a name, not {type(own).__name__}")
    return Pair(_side(seed, "seed"), _side(candidate, "candidate"), own or domain)


def _in_row(row: Mapping[Any, Any], name: str, folder: Path | None) -> object:
    # A table that is written out as rows has null in the column that it does not use.
    content, path = row.get(name), row.get(f"{name}_path")
    if path is None:
        if name not in row:
            raise PairError("bad-pair", f"the pair has no {name}; give `{name}` as text, or `{name}_path`")
        if name == "seed" and (mistake := path_as_text(content, name)):
            raise PairError("bad-seed", mistake)
        return content
    if content is not None:
        raise PairError("bad-pair", f"the pair has both `{name}` and `{name}_path`; give only one")
    if not isinstance(path, str | os.PathLike) or not path or "\0" in str(path):
        raise PairError("bad-pair", f"`{name}_path` must be the path of a file or a folder")
    if folder is None:
        return Path(path)
    if not os.path.lexists(folder / path) and os.path.lexists(path):
        advice = "the paths of this batch do not start from the working directory, so make this one absolute"
        raise PairError("unreadable-file", f"no such file or folder: {folder / path}; {advice}")
    return folder / path


def path_as_text(side: object, name: str) -> str | None:
    """What to say of a side whose whole text is the name of a file."""
    if is_known_file_name(side):
        return f"{side!r} was given as the text of the {name}; to read that file, give it as `{name}_path`"
    return None


def _side(given: object, name: str) -> Side:
    if isinstance(given, os.PathLike):
        return Path(os.fsdecode(given)).absolute()
    if isinstance(given, Document):
        return Pickled(pickle.dumps(given))
    if isinstance(given, Mapping):
        return {str(file): _text(content, f"the {name}'s file {file}") for file, content in given.items()}
    return _text(given, f"the {name}")


def _text(given: object, what: str) -> str | bytes:
    if isinstance(given, str):
        # A subclass may be unknown to the worker.
        return str.__str__(given)
    if isinstance(given, bytes | bytearray | memoryview):
        return bytes(given)
    if given is None:
        raise PairError("bad-pair", f'{what} is null; if it really is empty, give ""')
    raise PairError("bad-pair", f"{what} must be text, not {type(given).__name__}")


def _read(side: Side, options: Options) -> Content:
    if not isinstance(side, Path):
        return side
    try:
        files = files_of(side, options)
    except LimitError as error:
        return Unread(error)
    except SourceError as error:
        raise PairError("unreadable-file", str(error)) from error
    if files and files[0][0] is None:
        return files[0][1]
    return {str(name): content for name, content in files}


def size_of(side: Side) -> int:
    """About the bytes that it holds in memory."""
    if isinstance(side, dict):
        return sum(len(name) + len(content) for name, content in side.items())
    if isinstance(side, Pickled):
        return len(side.data)
    return len(side) if isinstance(side, str | bytes) else 0
