"""What pre-commit asks its hook to judge."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fidelity.integrations.git.edits import Edit
from fidelity.integrations.git.repository import Repository

_CONFIGURATION = ".pre-commit-config.yaml"
_ID = "fidelity"


def range_of_run(repository: Repository) -> str | None:
    """The commits whose files pre-commit has listed, or None if it has listed what is staged."""
    old, new = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    return f"{repository.merge_base(old, new) or old}..{new}" if old and new else None


def wanted_by_hook(top: Path, names: set[str], flags: Sequence[str]) -> Callable[[Edit], bool]:
    """Whether an edit is the hook's to judge.

    pre-commit names only regular files that exist. For a file that was deleted, renamed or made a link, the hook
    must apply `files:` and `exclude:` itself.
    """
    filters = _filters(top / _CONFIGURATION, flags)

    def wanted(edit: Edit) -> bool:
        old, new = edit
        if new and new.name in names:
            return True
        if not old or (new and new.name == old.name and new.is_file and _is_regular(top / new.name)):
            return False
        return old.is_file and any(all(_admits(each, old.name) for each in both) for both in filters)

    return wanted


def _is_regular(path: Path) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def _admits(section: Mapping[str, Any], name: str) -> bool:
    return bool(re.search(section.get("files", ""), name)) and not re.search(section.get("exclude", "^$"), name)


def _filters(path: Path, flags: Sequence[str]) -> list[list[Mapping[str, Any]]]:
    """The sections that filter each use of the hook with these `args:`. If none is found, nothing is filtered out."""
    import yaml

    try:
        whole = yaml.safe_load(path.read_bytes())
        hooks = [hook for repo in whole["repos"] for hook in repo["hooks"] if _is_this_hook(hook)]
    except (OSError, yaml.YAMLError, LookupError, TypeError, AttributeError):
        return [[]]
    running = [hook for hook in hooks if hook.get("args", []) == list(flags)]
    return [[whole, hook] for hook in running or hooks] or [[]]


def _is_this_hook(hook: Mapping[str, Any]) -> bool:
    return hook["id"] == _ID or "fidelity pre-commit" in hook.get("entry", "")
