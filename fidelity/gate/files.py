"""Paths, and the names of files on their way to a disk."""

from __future__ import annotations

import os
from pathlib import PureWindowsPath
from typing import TypeAlias

AnyPath: TypeAlias = str | os.PathLike[str]


def leads_out(name: str) -> bool:
    """Whether the name is not that of something inside a folder. Windows knows the most ways out."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or ".." in path.parts or "\0" in name
