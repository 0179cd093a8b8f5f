"""The diff driver. Its arguments are those of GIT_EXTERNAL_DIFF in git(1)."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from fidelity.errors import FidelityError
from fidelity.gate.policies import Policy
from fidelity.integrations.git.contents import as_submodule
from fidelity.integrations.git.edits import LINK, Edit, Side
from fidelity.integrations.git.judging import for_sides, judge_files, note_on
from fidelity.options import Options
from fidelity.render.results import Failure, Result
from fidelity.sources import as_link, files_of

_MODE = re.compile(r"[0-7]{6}|\.")


def count_from_git(words: Sequence[str]) -> int:
    """How many of the last words are git's. A path may look like a flag, so only the modes can tell."""
    for count in (9, 7):
        if len(words) >= count and all(_MODE.fullmatch(words[index - count]) for index in (3, 6)):
            return count
    return 1


def compare_for_git(words: Sequence[str], policy: Policy) -> Result | Failure:
    if len(words) == 1:
        return Failure(words[0], "unmerged; see each side with `git diff --ours` and `git diff --theirs`")
    old_name, old_file, old_id, old_mode, new_file, new_id, new_mode, *renamed = words
    new_name = renamed[0] if renamed else old_name
    old = None if old_file in ("/dev/null", os.devnull) else Side(old_name, old_mode, old_id)
    new = None if new_file in ("/dev/null", os.devnull) else Side(new_name, new_mode, new_id)
    if not (old or new):
        return Failure(new_name, "it is on neither side")
    edit = Edit(old, new)
    try:
        seed, candidate = _files(old, old_file, policy.options), _files(new, new_file, policy.options)
        verdict = judge_files(seed, candidate, for_sides(edit, policy), None)
    except FidelityError as error:
        return Failure(new_name, str(error))
    except Exception as error:  # any status but 0 would end the whole diff
        return Failure(new_name, f"internal error: {type(error).__name__}: {error}")
    note = note_on(edit)
    if renamed and "\ncopy from " in renamed[1]:
        note = note.replace("renamed", "copied", 1)
    return Result(new_name, verdict, gated=False, note=note)


def _files(side: Side | None, file: str, options: Options) -> dict[str, bytes]:
    """The content of git's temporary file, under the real name."""
    if not side:
        return {}
    if os.path.isdir(file):  # a submodule's checkout
        return {side.name: as_submodule(side)}
    ((_, content),) = files_of(Path(file), options)
    assert isinstance(content, bytes)
    return {side.name: as_link(content) if side.mode == LINK else content}
