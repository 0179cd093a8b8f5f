"""Reading a file so that writing it again gives the same bytes."""

from __future__ import annotations

import codecs

from fidelity.tree.ansel import from_ansel
from fidelity.tree.decoding import encoding_of

# Python's cp1252 lacks five bytes that Windows reads as Latin-1 does.
_UNASSIGNED = {byte: 0xDC00 + byte for byte in b"\x81\x8d\x8f\x90\x9d"}


class Encoding:
    def __init__(self, data: bytes) -> None:
        self.name = "utf-8" if data.startswith(codecs.BOM_UTF8) else encoding_of(data)
        width = {"utf-16": 2, "utf-32": 4}.get(self.name[:6], 1)
        self._codec = "ascii" if self.name == "ansel" else self.name
        self._errors = "surrogateescape" if width == 1 else "surrogatepass"
        #: The odd byte at the end of UTF-16 that was cut.
        self._tail = data[len(data) - len(data) % width :]

    def read(self, data: bytes) -> str:
        return data.removesuffix(self._tail).decode(self._codec, self._errors)

    def write(self, text: str) -> bytes:
        text = text.translate(_UNASSIGNED) if self.name == "cp1252" else text
        return text.encode(self._codec, self._errors) + self._tail

    def meaning(self, line: str) -> str:
        return from_ansel(self.write(line)) if self.name == "ansel" else line
