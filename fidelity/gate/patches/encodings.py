"""Reading a file so that writing it again gives the same bytes. The guesses are those of `tree.decoding`."""

from __future__ import annotations

import codecs
from typing import NamedTuple

from fidelity.tree.ansel import from_ansel
from fidelity.tree.decoding import (
    _CHARSET,
    _DECLARED,
    _GEDCOM,
    _HEAD,
    _STRAY_BYTES,
    _SURROGATE,
    _WINDOWS_1252,
    _wide_encoding,
)

_TO_WINDOWS_1252 = codecs.charmap_build(_WINDOWS_1252)
_GEDCOM_CODECS = {b"ANSEL": "ansel", b"IBMPC": "cp437", b"MACINTOSH": "mac-roman"}


class Encoding(NamedTuple):
    name: str
    #: The odd byte at the end of UTF-16 that was cut.
    tail: bytes = b""

    def read(self, data: bytes) -> str:
        if self.name == "windows-1252":
            return codecs.charmap_decode(data, "strict", _WINDOWS_1252)[0]
        return data[: len(data) - len(self.tail)].decode(*self._codec())

    def write(self, text: str) -> bytes:
        if self.name == "windows-1252":
            return codecs.charmap_encode(mended(text), "strict", _TO_WINDOWS_1252)[0]
        return text.encode(*self._codec()) + self.tail

    def meaning(self, line: str) -> str:
        return from_ansel(self.write(line)) if self.name == "ansel" else line

    def _codec(self) -> tuple[str, str]:
        if self.name.startswith(("utf-16", "utf-32")):
            return self.name, "surrogatepass"
        return "ascii" if self.name == "ansel" else self.name, "surrogateescape"


UTF_8 = Encoding("utf-8")


def mended(text: str) -> str:
    """Stray bytes, as the characters that Windows would show."""
    return text.translate(_STRAY_BYTES) if _SURROGATE.search(text) else text


def encoding_of(data: bytes) -> Encoding:
    if wide := _wide_encoding(data):
        if not wide.endswith("e"):
            wide += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
        return Encoding(wide, data[len(data) - len(data) % (2 if "16" in wide else 4) :])
    text = UTF_8.read(data)
    stray = len(_SURROGATE.findall(text))
    if data.startswith(codecs.BOM_UTF8) or not (stray or data.isascii()):
        return UTF_8
    # Also for a file that is all ASCII so far: its first accent must be what it declares.
    if declared := _declared(data):
        return Encoding(declared)
    return UTF_8 if len(text) - len(text.encode("ascii", "ignore")) >= 2 * stray else Encoding("windows-1252")


def _declared(data: bytes) -> str | None:
    if found := _GEDCOM.match(data, 0, _HEAD):
        return _GEDCOM_CODECS[found[1]]
    if not (found := _DECLARED.match(data, 0, _HEAD) or _CHARSET.match(data, 0, 4 * _HEAD)):
        return None
    try:
        name = codecs.lookup((found[1] or found[2]).decode()).name
        data.decode(name)
    except (LookupError, ValueError):
        return None
    if name == "cp1252" or (name == "iso8859-1" and any(byte in data for byte in range(0x80, 0xA0))):
        return "windows-1252"
    return None if name.startswith(("utf", "unicode", "raw")) else name
