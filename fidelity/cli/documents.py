"""The documents that a command line names."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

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
        from fidelity.gate.steps.checkpoints import recover

        # Comparing needs no store, so a damaged one is left to the commands that do.
        with suppress(StoreError):
            recover(real)
    return Path(argument)
