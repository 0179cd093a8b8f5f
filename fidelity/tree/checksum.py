"""Which C sources the compiled core was built from. The build runs this file too, so it imports none of ours."""

from __future__ import annotations

import zlib
from pathlib import Path


def sources_checksum(folder: str | Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(folder).rglob("*.[ch]")))) >> 1
