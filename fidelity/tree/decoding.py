"""Text, however it was saved."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress
from unicodedata import category, is_normalized, normalize

from fidelity.tree.ansel import from_ansel
from fidelity.tree.twins import twinned

_UTF_32_MARKS = codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE
_UTF_16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
# An XML declaration, or the coding line of a script.
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)|(?:#[^\n]*\n)?#[^\n]*coding[:=][ \t]*([\w.-]+)""")
# The header of a gettext catalogue, or a web page's `meta` element.
_CHARSET = re.compile(
    rb'(?:(?:\s++|#.*+)*+msgid\s++""(?s:.*?)"Content-Type: *+text/plain; *+'
    rb"|\s*+(?=<)(?s:.*?)<(?i:meta)\s[^<>]{0,200}?)"
    rb"""(?i:charset)=["']?([\w.-]++)"""
)
_GEDCOM = re.compile(rb"\s*+0 HEAD(?s:.*?)[\r\n][ \t]*+1 CHAR (ANSEL|IBMPC|MACINTOSH)")
# Windows reads its five unassigned bytes as Latin-1 does.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))
_STRAY_BYTES = {0xDC00 + byte: _WINDOWS_1252[byte] for byte in range(128, 256)}
_SURROGATE = re.compile("[\ud800-\udfff]")
_JOINER = "\u034f"
_SIGN = rf"[^\w\s\x00-\x7f{_JOINER}]"
_LONG_RUN = re.compile(rf"{_SIGN}{{100}}(?={_SIGN})")
_HEAD = 4096
_CONTROLS = bytes(range(32)).translate(None, b"\t\n\v\f\r\x1a\x1b")


def decode(content: str | bytes) -> str:
    """The text in NFC, with no BOM, with `\\n` between lines and once at the end."""
    text = content if isinstance(content, str) else decoded_as_written(content)
    if not text.isascii():
        text = composed(text.lstrip("\ufeff"))
        if isinstance(content, str):
            # Half a surrogate pair cannot be encoded again, which parsers in C would need.
            # A private character keeps the halves apart.
            text = _SURROGATE.sub(lambda half: "\ufffd" + chr(ord(half[0]) + 0x800), text)
    text = text.removesuffix("\x1a")  # how DOS ends a file
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.endswith("\n") and not text.endswith("\n\n") and len(text) > 1:
        return text
    text = text.rstrip("\n")
    return text and text + "\n"


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode("utf-8", "surrogatepass")


@twinned
def composed(text: str) -> str:
    """The text in NFC. Sorting a run of accents takes quadratic time, so a joiner parts one that no language has."""
    if text.isascii() or is_normalized("NFC", text):
        return text
    if len(text) > 100:
        text = _LONG_RUN.sub(lambda run: run[0] + _JOINER * category(run[0][-1]).startswith("M"), text)
    return normalize("NFC", text)


def is_binary(content: str | bytes) -> bool:
    """Whether the content is no text in any encoding that `decode` knows."""
    if isinstance(content, str) or _wide_encoding(content):
        return False
    # A stray NUL or two is damage to a text.
    few = min(3, len(content) // 20)
    if 0 in content and content.count(0) > few:
        return True
    head = content[:_HEAD]
    return not _is_utf8(head) and len(head) - len(head.translate(None, _CONTROLS)) > few


def _is_utf8(head: bytes) -> bool:
    return head.isascii() or "\ufffd" not in head.decode(errors="replace")[:-1]


def encoding_of(data: bytes) -> str:
    """The encoding in which `decode` reads the bytes: a codec that leaves any BOM in the text, or "ansel".

    ASCII fits most encodings, so it has the one that it declares, which its first accent will need.
    """
    if wide := _wide_encoding(data):
        return wide if wide.endswith("e") else wide + ("-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be")
    if not data.isascii():
        with suppress(UnicodeDecodeError):
            data.decode()
            return "utf-8"
    encoding = _declared_or_guessed(data)[0]
    return "cp1252" if encoding == "iso8859-1" and re.search(rb"[\x80-\x9f]", data) else encoding


def mended(text: str) -> str:
    """The text with the bytes that "surrogateescape" left in it, as the characters that Windows would show."""
    return text.translate(_STRAY_BYTES) if _SURROGATE.search(text) else text


def decoded_as_written(data: bytes) -> str:
    if encoding := _wide_encoding(data):
        return data.decode(encoding, "backslashreplace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        pass
    return _declared_or_guessed(data)[1]


def _declared_or_guessed(data: bytes) -> tuple[str, str]:
    """The encoding and the text."""
    if declared := _GEDCOM.match(data, 0, _HEAD):
        if declared[1] == b"ANSEL":
            return "ansel", from_ansel(data)
        name = "cp437" if declared[1] == b"IBMPC" else "mac-roman"
        return name, data.decode(name)
    name = ""
    if declared := _DECLARED.match(data, 0, _HEAD) or _CHARSET.match(data, 0, 4 * _HEAD):
        with suppress(LookupError, ValueError):
            # Files that claim Latin-1 are Windows-1252 in practice, and these bytes are not Unicode.
            name = codecs.lookup((declared[1] or declared[2]).decode()).name
            if name != "iso8859-1" and not name.startswith(("utf", "unicode", "raw")):
                return name, data.decode(name)
    text = data.decode("utf-8", "surrogateescape")
    stray = len(_SURROGATE.findall(text))
    # UTF-8 that was cut or patched has more whole characters than stray bytes; Windows-1252 has few by chance.
    if len(text) - len(text.encode("ascii", "ignore")) >= 2 * stray and (stray or name != "iso8859-1"):
        return "utf-8", text.translate(_STRAY_BYTES)
    return name if name == "iso8859-1" else "cp1252", codecs.charmap_decode(data, "strict", _WINDOWS_1252)[0]


def _wide_encoding(data: bytes) -> str | None:
    if data.startswith(_UTF_32_MARKS):
        return "utf-32"
    if data.startswith(_UTF_16_MARKS):
        return "utf-16"
    if data.find(0, 0, _HEAD) >= 0:
        head = data[:_HEAD]
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) / 4 and min(even, odd) <= max(even, odd) / 16:
            # Small 16-bit numbers have their zeros in the same places.
            encoding = "utf-16-le" if odd > even else "utf-16-be"
            narrow = head.decode(encoding, "ignore").encode("ascii", "ignore")
            return encoding if narrow == narrow.translate(None, _CONTROLS) else None
    return None
