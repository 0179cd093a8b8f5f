"""A first look at a file, to tell how it is written."""

from __future__ import annotations

import re

from fidelity.tree import Source

#: How many characters at a file's start are searched, as for a format's `pattern`.
HEAD = 8192


def holds(pattern: str, source: Source, reach: int = HEAD) -> bool:
    """Whether the file's start has the pattern, in which `^` and `$` are the ends of a line."""
    return re.compile(pattern, re.MULTILINE).search(source.text, 0, reach) is not None


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
