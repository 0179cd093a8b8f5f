"""What a file's name and its first characters say."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.sources import Content
from fidelity.syntax.sniffing import HEAD
from fidelity.tree.decoding import decode, is_binary

_FIRST_MEMBER = 128
# `dockerfile.go` and `Makefile.PL` are programs about such files.
_OTHER_CODE = re.compile(r"\.(?:go|js|ts|rs|rb|pl|pm|sh|c|h|el|vim|lua|dockerignore)\Z")
_BACKUP = re.compile(r"(?:\.(?:bak|orig|old)|~)$")


def plain_name(name: str | None) -> str:
    """A file's name as suffixes are written, and without the ending of a backup."""
    return _BACKUP.sub("", (name or "").lower())


def has_prefix(name: str, suffixes: Sequence[str]) -> bool:
    base = name.rpartition("/")[2]
    return any(each[-1:] == "." and base.startswith(each) for each in suffixes) and not _OTHER_CODE.search(base)


def holds(pattern: str | None, head: str) -> bool:
    return pattern is not None and re.search(pattern, head, re.MULTILINE) is not None


def head_of(content: Content) -> str:
    """The text in which the patterns of formats are sought."""
    if isinstance(content, bytes) and is_binary(content):
        # A zip file lists its members at its end, and may begin with any of them.
        if content.startswith(b"PK\3\4") and (end := content.rfind(b"PK\5\6", -HEAD)) > 0:
            listing = int.from_bytes(content[end + 16 : end + 20], "little")
            content = content[:_FIRST_MEMBER] + content[listing : listing + HEAD]
        return content[:HEAD].decode("latin-1")
    return decode(content[: HEAD * 2])[:HEAD]
