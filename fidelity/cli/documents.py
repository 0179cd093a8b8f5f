"""The documents that a command line names."""

from __future__ import annotations

import os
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


def folder_of(document: Path | bytes) -> str:
    """What to put before the names of the document's files."""
    if isinstance(document, bytes):
        return ""
    folder = document if document.is_dir() else document.parent
    return "" if folder == Path() else os.path.join(folder, "")
