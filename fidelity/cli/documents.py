"""The documents that a command line names."""

from __future__ import annotations

import sys
from pathlib import Path

from fidelity.errors import SourceError
from fidelity.options import Options

DOCUMENT = "a file, a folder, or - for standard input"


def document_at(argument: str, options: Options) -> Path | bytes:
    if not argument:
        raise SourceError("a document's path is empty")
    # One byte past the limit is enough to be refused.
    return sys.stdin.buffer.read(options.max_bytes + 1) if argument == "-" else Path(argument)
