"""A report must not be written over a file that the command reads."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fidelity.cli.flags import UsageError


def protect_documents(arguments: Namespace, documents: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Refuses a `--report` that would overwrite another, one of these files, or a file in one of these folders.

    The seed, the candidate, the policy file and the store of `arguments` always count. The reports call it
    before they write; a command calls it too, so as to refuse before its work.
    """
    if not arguments.report:
        return
    named = [each for name in ("seed", "candidate", "policy", "store") if (each := getattr(arguments, name, None))]
    kept = {_identity(0 if each == "-" else each) for each in (*named, *documents)} - {None}
    written = set()
    for format_name, path in arguments.report:
        if path.exists() and not path.is_file():
            continue  # a device or a pipe loses nothing
        real = Path(os.path.realpath(path))
        places = [real, *real.parents] if real.exists() else []
        if not kept.isdisjoint(map(_identity, places)):
            raise UsageError(f"--report {format_name}={path} would overwrite a file that is in use; name another")
        if (target := _identity(real) or real) in written:
            raise UsageError(f"two reports would be written to {path}; give each a file of its own")
        written.add(target)


def _identity(file: str | os.PathLike[str] | int) -> tuple[int, int] | None:
    """The same for every name of a file: through a link, or in another case."""
    with suppress(OSError, ValueError):
        status = os.stat(file)
        return status.st_dev, status.st_ino
    return None
