"""The source of a VBA project ([MS-OVBA]), in its compound file ([MS-CFB]). Its compiled form changes at each save."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from fidelity.syntax.archives import COMPOUND_FILE, digest_of
from fidelity.syntax.richtext import kinds
from fidelity.tree import Group, Node, Source, Verbatim

_LAST_SECTOR = 0xFFFFFFFA
_CODE_PAGE, _VERSION, _STREAM_NAME, _OFFSET = 0x03, 0x09, 0x32, 0x31


def read_macros(data: bytes, source: Source) -> Node:
    """Each module's code, and a digest of the rest, such as forms. A project that cannot be read is one digest."""
    try:
        streams = dict(_streams(data, source))
        nodes = list(_modules(streams, source))
    except (struct.error, LookupError, ValueError):
        return digest_of(kinds.MACROS, data)
    others = (name for name in sorted(streams) if not name.startswith(("vba/", "project")))
    return Group(kinds.MACROS, [*nodes, *(digest_of(kinds.MACRO_FORM, streams[name], name) for name in others)])


def _modules(streams: dict[str, bytes], source: Source) -> Iterator[Node]:
    records = _decompressed(streams["vba/dir"], source)
    position, encoding, name = 0, "cp1252", ""
    while position < len(records):
        record, size = struct.unpack_from("<HI", records, position)
        # The size that this one record gives is too small.
        value = records[position + 6 : (position := position + 6 + (6 if record == _VERSION else size))]
        if record == _CODE_PAGE:
            page = int.from_bytes(value, "little")
            encoding = "mac_roman" if page == 10000 else f"cp{page}"
        elif record == _STREAM_NAME:
            name = value.decode("utf-16-le")
        elif record == _OFFSET:
            code = _decompressed(streams[f"vba/{name.lower()}"][int.from_bytes(value, "little") :], source)
            lines = code.decode(encoding, "backslashreplace").splitlines()
            # The editor hides attributes, and other programs write their own.
            text = "\n".join(line for line in lines if not line.startswith("Attribute VB_")).strip()
            yield Verbatim(kinds.MACRO_CODE, text, name=name)


def _decompressed(data: bytes, source: Source) -> bytes:
    if data[:1] != b"\1":
        raise ValueError("no compressed container")
    source.unpack(len(data))
    chunks = []
    position = 1
    while position < len(data):
        (header,) = struct.unpack_from("<H", data, position)
        body = data[position + 2 : (position := position + (header & 0xFFF) + 3)]
        chunks.append(_chunk(body) if header & 0x8000 else body)
        source.unpack(len(chunks[-1]))
    return b"".join(chunks)


def _chunk(body: bytes) -> bytes:
    out = bytearray()
    position = flags = 0
    while position < len(body):
        if flags <= 1:
            flags = body[position] | 0x100
            position += 1
            continue
        if flags & 1:
            (token,) = struct.unpack_from("<H", body, position)
            bits = 16 - max((len(out) - 1).bit_length(), 4)
            distance, length = (token >> bits) + 1, (token & ((1 << bits) - 1)) + 3
            if distance > len(out) or len(out) + length > 4096:
                raise ValueError("a copy from outside the chunk")
            out += (out[-distance:] * (length // distance + 1))[:length]
        else:
            out.append(body[position])
        position += 1 + (flags & 1)
        flags >>= 1
    return bytes(out)


def _streams(data: bytes, source: Source) -> Iterator[tuple[str, bytes]]:
    """Each stream by its path, in lower case."""
    (shift,) = struct.unpack_from("<H", data, 30)
    if not data.startswith(COMPOUND_FILE) or shift not in (9, 12):
        raise ValueError("no compound file")
    size = 1 << shift
    first_entry, _, cutoff, first_small = struct.unpack_from("<4I", data, 48)
    sectors = data[size:]
    table = b"".join(sectors[each * size : (each + 1) * size] for each in struct.unpack_from("<109I", data, 76))

    def chain(sector: int, store: bytes = sectors, links: bytes = table, width: int = size) -> bytes:
        pieces: dict[int, bytes] = {}
        while sector <= _LAST_SECTOR and sector not in pieces:
            source.unpack(width)
            pieces[sector] = store[sector * width : (sector + 1) * width]
            (sector,) = struct.unpack_from("<I", links, 4 * sector)
        return b"".join(pieces.values())

    # An entry has a name and its length, a type, two siblings, a child, a first sector and a size.
    entries = dict(enumerate(struct.iter_unpack("<64sHBx3I36xII4x", chain(first_entry))))
    small = chain(entries[0][6]), chain(first_small), 64
    waiting = [("", entries.pop(0)[5])]
    while waiting:
        folder, index = waiting.pop()
        if index in entries:
            name, name_length, sort, left, right, below, start, length = entries.pop(index)
            path = folder + name[: name_length - 2].decode("utf-16-le").lower()
            source.check_depth(path.count("/"))
            waiting += [(folder, left), (folder, right), (f"{path}/", below)]
            if sort == 2:
                yield path, (chain(start, *small) if length < cutoff else chain(start))[:length]
