"""Quoted strings, which run on from line to line and have the escapes of C."""

from __future__ import annotations

import re

from fidelity.syntax.embedded import Excerpt, unescaped_pieces
from fidelity.syntax.patterns import compiled

#: What may begin any line: blanks, and the mark of an obsolete message.
MARGIN = r"[ \t]*+(?:#~(?!\|)[ \t]*+)?+"
#: Line breaks, with the margin of the last line.
BREAKS = rf"(?:\n{MARGIN})++"
QUOTED = r'"[^"\\\n]*+(?:\\(?:[ntbrfva\\"0-7]|x[0-9a-fA-F])[^"\\\n]*+)*+"'

_INSIDE = compiled(r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"')
# A string ends with its line at the latest, and at a quote only if the line ends there or another string follows.
_ANY = compiled(
    r'(?=\S)(?:#~[ \t]*+)?+"?+((?:[^"\\\n]++|\\.?+|"(?![ \t]*+(?:["#]|$)))*+)"?+(?:[ \t]*+#.*+)?+', re.MULTILINE
)
# Escapes by number give bytes, so a run of them may be one character.
_BYTE = r"\\(?:[0-7]{1,3}+|x[0-9a-fA-F]++)"
_ESCAPE = compiled(rf'(?:{_BYTE})++|\\[ntbrfva\\"]')
_LETTERS = dict(zip('ntbrfva\\"', '\n\t\b\r\f\v\a\\"', strict=True))


def string_of(written: str) -> str:
    """The text of one or more valid strings in a row. What stands round their quotes is passed over."""
    if "\\" not in written:
        return "".join(written.split('"')[1::2])
    if written.count("\\") == written.count("\\n"):
        return "".join(written.split('"')[1::2]).replace("\\n", "\n")
    return "".join([_ESCAPE.sub(lambda escape: _characters(escape[0]), each) for each in _INSIDE.findall(written)])


def excerpt_of(text: str, start: int, end: int) -> Excerpt:
    """The text of strings that may be broken, with the place of each character."""
    strings = _ANY.finditer(text, start, end)
    return Excerpt(piece for each in strings for piece in unescaped_pieces(text, *each.span(1), _ESCAPE, _characters))


def _characters(escape: str) -> str:
    if escape[1] in _LETTERS:
        return _LETTERS[escape[1]]
    data = bytes(int(each[1:][-2:], 16) if each[0] == "x" else int(each, 8) % 256 for each in escape[1:].split("\\"))
    try:
        return data.decode()
    except UnicodeDecodeError:
        # Such a byte is no character in UTF-8, so `\xe9` must not pass for é.
        return data.decode(errors="backslashreplace").replace("\\x", "\ufffd")
