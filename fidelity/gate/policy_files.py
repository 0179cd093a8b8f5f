"""Policies in TOML: where they are found, and the patterns of their sections."""

from __future__ import annotations

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from fidelity.errors import PolicyError
from fidelity.tree.decoding import composed, decode

#: The version of the keys that a policy may have. A policy that names none is of the first.
POLICY_VERSION = 1

_LARGEST = 16 << 20
_OWN, _SHARED = "fidelity.toml", "pyproject.toml"
_UNSUPPORTED = {
    r"^!": "there is no negation; list the files that are meant",
    r"\{[^{},]*+,": "there are no {a,b} choices; give a list of patterns",
    r"\\": "part folders with /, and write a special character in brackets, as [*]",
    r"(?:^|/)\.\.(?:/|$)": "it cannot hold ..; leave that out",
}


def read_policy_file(path: Path) -> dict[str, Any]:
    data = _table(path)
    if data is None:
        raise PolicyError(f"{path} has no [tool.fidelity] table")
    return data


def nearest_policy_file(folder: Path) -> Path | None:
    """In the folder or above it, but not above the top of a repository."""
    for parent in (folder, *folder.parents):
        if (parent / _OWN).is_file():
            return parent / _OWN
        # A fault in a file that never names us is not ours to report.
        shared = parent / _SHARED
        if shared.is_file() and "fidelity" in _text(shared) and _table(shared) is not None:
            return shared
        if (parent / ".git").exists():
            break
    return None


def _table(path: Path) -> dict[str, Any] | None:
    import tomllib
    from decimal import Decimal

    try:
        # As a float, a long figure would lose digits.
        data = tomllib.loads(_text(path), parse_float=Decimal)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PolicyError(f"{path} is not valid TOML: {error}") from error
    tool = data.get("tool")
    table = tool.get("fidelity") if isinstance(tool, dict) else None
    if table is None:
        return None if path.name == _SHARED else data
    if not isinstance(table, dict):
        raise PolicyError(f"tool.fidelity in {path} must be a table")
    if path.name == _OWN and len(data) > 1:
        raise PolicyError(f"{path} has keys beside its [tool.fidelity] table, which would be ignored; move them in")
    return table


def _text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            content = stream.read(_LARGEST + 1)
    except OSError as error:
        raise PolicyError(f"cannot read the policy {path}: {error.strerror}") from error
    if len(content) > _LARGEST:
        raise PolicyError(f"the policy {path} is larger than {_LARGEST >> 20} MiB")
    return decode(content)


def check_pattern(pattern: str, where: str) -> None:
    """A pattern that fits no file would switch its section off."""
    for form, advice in _UNSUPPORTED.items():
        if re.search(form, pattern):
            raise PolicyError(f"cannot use the pattern {pattern!r} of {where}: {advice}")


@cache
def file_pattern(pattern: str, anchored: bool) -> Callable[[str], bool]:
    """As in .gitignore: `*` stays within a name, `**` is any folders, and a folder stands for all below it."""
    steps = [step for step in composed(pattern).replace("[^", "[!").split("/") if step not in ("", ".")]
    # `a/**` and `a/` are what lies in a folder, and no file of that name.
    steps += ["*"] * ((steps[-1:] == ["**"]) + pattern.endswith("/"))
    if not (anchored and re.search("/.", pattern)):
        steps.insert(0, "**")

    def fits(path: str) -> bool:
        names = composed(path).split("/")
        reached = {0}
        for step in steps:
            if step == "**":
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], step)}
        return bool(reached)

    return fits
