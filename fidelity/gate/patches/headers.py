"""The lines that name a file in a unified diff, with git's additions (git-diff(1), "Generating patch text")."""

from __future__ import annotations

import codecs
import re

from fidelity.errors import PatchError
from fidelity.gate.patches.chatter import Reader, cut_off
from fidelity.gate.patches.edits import Edit
from fidelity.gate.patches.refusals import quoted

GIT = "diff --git "
_QUOTED = re.compile(r'"((?:[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*+)"')
_EXTENDED = re.compile(
    r"((?:old|new|deleted file|new file) mode|(?:copy|rename) (?:from|to)|(?:dis)?similarity index|index) (.*)"
)
_DATE = re.compile(r" \d{4}-\d\d-\d\d[ T]\d\d:\d\d:[\d.]++(?: ?[-+]\d{4})?$")
# How `diff -N` marks a missing file, in any time zone.
_EPOCH = re.compile(r"\t(?:1970-01-01|1969-12-31) \d\d:\d\d:00(?:\.0++)? (?:[-+]\d{4})$")
_FILE_MODES = {"100644": False, "100664": False, "100755": True}


def at_names(reader: Reader) -> bool:
    return reader.peek().startswith("--- ") and reader.peek(1).startswith("+++ ") and reader.peek(2).startswith("@@")


def names_agree(reader: Reader) -> bool:
    """Whether the two lines at the cursor read as one file's names, rather than as a hunk's `-- x` and `++ y`."""
    old, new = _unprefixed(_name(reader.peek()), _name(reader.peek(1)))
    return old is None or new is None or old == new


def read_names(reader: Reader) -> Edit:
    marked = [reader.take(), reader.take()]
    given = [_name(line) for line in marked]
    old, new = _unprefixed(*given)
    # Some builds date every file at the epoch, so the hunk has to agree.
    if old is None or (_EPOCH.search(marked[0]) and reader.peek().startswith("@@ -0,0 ")):
        return Edit(new, action="create")
    if new is None or (_EPOCH.search(marked[1]) and " +0,0 @@" in reader.peek()):
        return Edit(old, action="delete")
    if old == new:
        return Edit(old or None)
    return Edit(old, action="compare", target=new, may_rename=[old, new] != given)


def read_git_header(reader: Reader) -> Edit:
    start = reader.at
    both = reader.take().removeprefix(GIT)
    fields = {}
    while field := _EXTENDED.match(reader.peek()):
        mode = field[2].partition(" ")[2] if field[1] == "index" else field[2] if "mode" in field[1] else ""
        if mode and mode.strip() not in _FILE_MODES:
            raise reader.malformed("is the mode of a link or a submodule. A patch can change only files")
        fields[field[1]] = field[2]
        reader.take()
    if reader.peek().startswith(("Binary files ", "GIT binary patch")):
        raise reader.malformed("stands for a change to a binary file. A patch can change only text")
    # Without a rename the two names are equally long, which parts them even if they hold spaces.
    halves = _unquoted(both[: len(both) // 2]), _unquoted(both[len(both) // 2 + 1 :])
    old, new = _unprefixed(*halves)
    has_hunks = at_names(reader) or reader.peek().startswith("@@")
    edit = read_names(reader) if at_names(reader) else Edit(old)
    if old == new and (halves[0] == halves[1] or not halves[0].startswith("a/")):
        edit.name = old
    for action in ("rename", "copy"):
        if f"{action} from" in fields or f"{action} to" in fields:
            if f"{action} from" not in fields or f"{action} to" not in fields:
                raise cut_off(f"a {action} has only one of its names")
            edit.name, edit.target = _unquoted(fields[f"{action} from"]), _unquoted(fields[f"{action} to"])
            edit.action = "rename" if action == "rename" else "copy"
    if "new file mode" in fields or "deleted file mode" in fields:
        edit.action = "create" if "new file mode" in fields else "delete"
    if mode := fields.get("new mode") or fields.get("new file mode", ""):
        edit.executable = _FILE_MODES[mode.strip()]
    if not has_hunks and not _needs_no_hunk(edit, fields):
        if edit.action == "delete":
            raise PatchError(f"The diff deletes {quoted(edit.name or '')} without a hunk. Give all its lines after -.")
        raise cut_off(f"the header at line {start + 1} has no hunk")
    return edit


def _needs_no_hunk(edit: Edit, fields: dict[str, str]) -> bool:
    if edit.action in ("create", "delete"):
        # The ids of an empty file, in SHA-1 and SHA-256.
        return any(empty in fields.get("index", "") for empty in ("e69de29", "473a0f4"))
    is_whole = fields.get("similarity index", "100%") == "100%" and "index" not in fields
    return is_whole and (edit.target is not None or edit.executable is not None)


def _name(line: str) -> str | None:
    name = line[4:].partition("\t")[0].strip()
    name = _unquoted(_DATE.sub("", name).rstrip())
    return None if name in ("/dev/null", "a/dev/null", "b/dev/null") else name


def _unquoted(name: str) -> str:
    if not (found := _QUOTED.fullmatch(name)):
        return name
    escaped = found[1].encode("utf-8", "backslashreplace")
    return codecs.decode(escaped, "unicode_escape").encode("latin-1", "replace").decode("utf-8", "surrogateescape")


def _unprefixed(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """Without `a/` and `b/`, or the two folders that `diff -r` compared."""
    if old is None or new is None:
        return old and old.removeprefix("a/"), new and new.removeprefix("b/")
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    are_folders = old_rest == new_rest and old_top != new_top and not {old_top, new_top} & {"", ".."}
    if old_rest and new_rest and ((old_top, new_top) == ("a", "b") or are_folders):
        return old_rest, new_rest
    return old, new
