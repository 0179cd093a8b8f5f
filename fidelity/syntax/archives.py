"""Zip files, read within the document's limits."""

from __future__ import annotations

import hashlib
import io
import zipfile
import zlib

from fidelity.errors import LimitError, SourceError
from fidelity.tree import Kind, Source, Value

#: How a file of the older Office formats begins, and an encrypted one of the newer.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


def is_office_file(source: Source) -> bool:
    return source.data.startswith((b"PK\3\4", COMPOUND_FILE))


def read_archive(source: Source) -> dict[str, bytes]:
    """The content of each member, by its name."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith("/")]
            if len(members) > source.options.max_files:
                raise LimitError("max_files", source.options.max_files)
            source.unpack(sum(member.file_size for member in members))
            return {member.filename: _read(archive, member) for member in members}
    except _DAMAGED as error:
        raise SourceError(f"not a readable zip file ({error})") from error


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only deflate stops at the size asked for, and a member may hold more than it claims.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise SourceError(f"{member.filename} is packed by another method than deflate")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def digest_of(kind: Kind, data: bytes, name: str | None = None) -> Value:
    """Bytes that no parser reads, kept so that a change to them is noticed."""
    digest = hashlib.sha256(data).hexdigest()
    return Value(kind, f"{len(data):,} bytes, SHA-256 {digest[:12]}", name=name, meaning=digest)
