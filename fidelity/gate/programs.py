"""Why a program does not start, and what to do about it."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress

_FIRST_LINE_BYTES = 256


def why_not_found(program: str) -> str:
    """For a program that `shutil.which` does not find."""
    if os.path.isfile(program) and not os.path.dirname(program):
        mending = "" if os.access(program, os.X_OK) else ", and make it executable with chmod +x"
        return f"it is not on the PATH; write ./{program}{mending}"
    if os.path.isfile(program):
        return "it is not executable; make it so with chmod +x"
    if " " in program:
        return "no such executable program; give each word as an argument of its own, or use sh -c"
    return "no such executable program; check its name and the PATH"


def why_not_started(program: str, error: OSError) -> str:
    """The system says "No such file" of a script that is there, when it is the interpreter that is missing."""
    if (found := shutil.which(program)) is None:
        return why_not_found(program)
    line = b""
    with suppress(OSError), open(found, "rb") as file:
        line = file.readline(_FIRST_LINE_BYTES)
    if line.startswith(b"\xef\xbb\xbf#!") or (line.startswith(b"#!") and line.endswith(b"\r\n")):
        return "it has Windows line ends or a byte order mark; save it with LF and without the mark"
    if line.startswith(b"#!"):
        return f"{error.strerror}; check its first line, {line.decode(errors='replace').strip()}"
    return f"{error.strerror}; a script needs a #! line"
