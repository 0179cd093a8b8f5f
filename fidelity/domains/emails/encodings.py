"""The ways in which mail is made fit for transport, undone."""

from __future__ import annotations

import codecs
from binascii import a2b_base64, a2b_qp
from itertools import groupby

from fidelity.syntax.patterns import Match, compiled

_NO_CHARSETS = frozenset(("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "charmap"))
_LABEL = compiled(r"[A-Za-z0-9]++(?:[-_.:][A-Za-z0-9]++)*+").fullmatch
_SURROGATE = compiled("[\ud800-\udfff]")
_WORD = r"=\?([^?\s*]++)(?:\*[\w-]++)?\?(?:[Qq]\?([ ->@-~]*+)|[Bb]\?([A-Za-z0-9+/]*+)=*+)\?="
_ENCODED_WORD = compiled(_WORD)
_ENCODED_WORDS = compiled(rf"{_WORD}(?:\s*+{_WORD})*")


def codec_of(charset: str) -> str | None:
    """The one name of a charset, or None if it is unknown."""
    if charset.lower() in ("unknown-8bit", "x-unknown"):
        return "ascii"
    # Python's lookup overlooks stray punctuation, as mail readers do not.
    if not _LABEL(charset):
        return None
    try:
        name = codecs.lookup(charset).name
        "a".encode(name)
    except (LookupError, ValueError):
        return None
    return None if name in _NO_CHARSETS else name


def characters(data: bytes, codec: str | None) -> str:
    """Bytes that their charset cannot hold stay apart as escapes. With no charset, they are UTF-8 or Western."""
    if codec in (None, "ascii"):
        for guess in ("utf-8", "cp1252"):
            try:
                return data.decode(guess)
            except UnicodeDecodeError:
                continue
    text = data.decode(codec or "latin-1", "backslashreplace")
    return _SURROGATE.sub(lambda half: ascii(half[0]), text) if codec == "utf-7" else text


def from_base64(letters: str) -> tuple[bytes, bool]:
    """The bytes, and whether the letters come in whole groups. Some writers pad each line."""
    letters = "".join(letters.split())
    runs = filter(None, letters.split("="))
    data = b"".join(a2b_base64(run + ("A==" if len(run) % 4 == 1 else "==")) for run in runs)
    return data, len(letters) % 4 == 0


def decoded_words(text: str) -> str:
    """The text with its encoded words (RFC 2047) read. One in an unknown charset stays as it is written."""
    return _ENCODED_WORDS.sub(_decoded_run, text) if "=?" in text else text


def _decoded_run(run: Match) -> str:
    texts = []
    # A character may be cut in two between words.
    for codec, words in groupby(_ENCODED_WORD.finditer(run[0]), lambda word: codec_of(word[1])):
        if codec is None:
            texts += [word[0] for word in words]
        else:
            data = [from_base64(word[3])[0] if word[3] else a2b_qp(word[2] or "", header=True) for word in words]
            texts.append(characters(b"".join(data), codec))
    return "".join(texts)


def unflowed(text: str, delete_space: bool) -> str:
    """Text in `format=flowed` (RFC 3676), with each paragraph on one line."""
    pieces = []
    open_depth = None
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        if depth != open_depth or content == "-- ":
            pieces.append("\n" + ">" * depth + " " * (depth > 0))
        is_soft = content.endswith(" ") and content != "-- "
        pieces.append(content[:-1] if is_soft and delete_space else content)
        open_depth = depth if is_soft else None
    return "".join(pieces)[1:]
