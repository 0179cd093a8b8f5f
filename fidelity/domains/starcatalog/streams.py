"""The rows of a BINARY or BINARY2 stream, with each cell as TABLEDATA would have it."""

from __future__ import annotations

import re
import struct
from binascii import a2b_base64
from collections.abc import Sequence
from contextlib import suppress
from math import prod

from fidelity.domains.starcatalog.cells import BIT, BOOLEAN, TEXT, WIDE_TEXT, Datatype
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import skip

_ARRAY_SIZE = compiled(r"((?:[0-9]{1,9}x){0,9})([0-9]{0,9})(\*?)")
_BASE64 = compiled(r"[A-Za-z0-9+/\s]*+(?:=\s*+){0,2}", re.ASCII)


class BrokenStreamError(Exception):
    pass


def decoded(text: str) -> tuple[bytes, str]:
    """The bytes of as much of the text as is base64, and the rest of it."""
    end = skip(_BASE64, text, 0)
    letters = "".join(text[:end].split()).rstrip("=")
    spare = len(letters) % 4 == 1
    return a2b_base64(letters[: len(letters) - spare] + "=="), letters[len(letters) - spare :] + text[end:]


class Stream:
    """Reads rows of fields that have these datatypes and `arraysize` attributes. With `masked` it is BINARY2."""

    def __init__(self, data: bytes, fields: Sequence[tuple[Datatype, str]], *, masked: bool) -> None:
        self._data = data
        self._mask_size = (len(fields) + 7) // 8 * masked
        self._fields = [(datatype, *_shape(size)) for datatype, size in fields]
        self.position = 0
        # Against the standard, astropy gives each bit of a variable-length array a byte.
        self._packs_bits = True
        if any(datatype is BIT and variable for datatype, _, variable in self._fields):
            self._packs_bits = max((True, False), key=self._reach)

    def _reach(self, packs_bits: bool) -> int:
        """How many bytes are whole rows, if bits are packed or if they are not."""
        self._packs_bits, done = packs_bits, 0
        with suppress(BrokenStreamError):
            while done < len(self._data):
                self.row()
                done = self.position
        self.position = 0
        return done

    def row(self) -> list[tuple[str, int, int]]:
        """Each cell, with the offsets of its bytes."""
        if not self._fields:
            raise BrokenStreamError("the table has no fields")
        mask = self._take(self._mask_size)
        cells = []
        for index, field in enumerate(self._fields):
            start, text = self.position, self._cell(*field)
            cells.append(("" if mask and mask[index // 8] & 128 >> index % 8 else text, start, self.position))
        return cells

    def _take(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        if self.position > len(self._data):
            raise BrokenStreamError("the stream ends inside a row")
        return self._data[start : self.position]

    def _cell(self, datatype: Datatype, count: int, variable: bool) -> str:
        if not datatype.code or not count:
            raise BrokenStreamError("a field's datatype or arraysize does not give its size")
        if variable:
            count *= int.from_bytes(self._take(4))
        if datatype is TEXT:
            return self._take(count).partition(b"\0")[0].decode("utf-8", "backslashreplace")
        if datatype is WIDE_TEXT:
            return self._take(2 * count).decode("utf-16-be", "backslashreplace").partition("\0")[0]
        if datatype is BOOLEAN:
            return " ".join(self._take(count).replace(b"\0", b"?").replace(b" ", b"?").decode("latin-1"))
        if datatype is BIT and variable and not self._packs_bits:
            if (data := self._take(count)).strip(b"\0\x08"):
                raise BrokenStreamError("a byte of a bit array is no bit")
            return "".join(["1" if byte else "0" for byte in data])
        if datatype is BIT:
            data = self._take((count + 7) // 8)
            # Writers disagree on where in its byte a lone bit stands.
            return str(int(any(data))) if count == 1 else "".join([f"{byte:08b}" for byte in data])[:count]
        count *= datatype.parts
        data = self._take(count * struct.calcsize(f">{datatype.code}"))
        return " ".join(map(datatype.show, struct.unpack(f">{count}{datatype.code}", data)))


def _shape(size: str) -> tuple[int, bool]:
    """The number of items, or 0 if it is not known; and whether each cell says how many times it has that many."""
    match = _ARRAY_SIZE.fullmatch(size.strip())
    if match is None:
        return 0, False
    fixed = prod(map(int, match[1].split("x")[:-1]))
    return (fixed, True) if match[3] else (fixed * int(match[2] or 1), False)
