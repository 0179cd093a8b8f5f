"""The documents that a command line names."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from fidelity.cli.progress import say
from fidelity.errors import SourceError, StoreError
from fidelity.options import Options
from fidelity.sources import STORE_NAME

DOCUMENT = "a file, a folder, or - for standard input"


def document_at(argument: str, options: Options) -> Path | bytes:
    if not argument:
        raise SourceError("a document's path is empty")
    if argument == "-":
        # One byte past the limit is enough to be refused.
        return sys.stdin.buffer.read(options.max_bytes + 1)
    # A guard that was killed may have left a folder half switched.
    real = Path(os.path.realpath(argument))
    if any(os.path.isdir(folder / STORE_NAME) for folder in (real, *real.parents)):
        _recover(real)
    return Path(argument)


def _recover(path: Path) -> None:
    from fidelity.gate.steps.checkpoints import recover

    try:
        for document in recover(path):
            say(f"a guarded step on {document} was interrupted, and is now finished or taken back")
    except StoreError as error:
        # Comparing needs no store, so this is left to the commands that do.
        say(f"{path} is read as it is, though a guarded step may be half written: {error}")
