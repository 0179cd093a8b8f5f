"""Content lines: folding, parameters and escapes (RFC 5545 sections 3.1 and 3.3.11, RFC 6868)."""

from __future__ import annotations

import re

from fidelity.syntax.patterns import compiled
from fidelity.tree import Source
from fidelity.tree.decoding import composed, decode

_FOLDS = r"(?:\n++[ \t])*+"
_REST = r".*+(?:\n++[ \t].*+)*+"
_FOLD = compiled(r"\n(?<!\n\n)\n*+[ \t]")
_FOLD_IN_CHARACTER = re.compile(rb"(?<=[\x80-\xff])(\r?\n[ \t])([\x80-\xbf]{1,3})")

#: One line with its continuations.
LINE = compiled(rf"\S{_REST}")
#: What stands before a line's value.
HEAD = compiled(r'(?:[^:"]++|"[^"]*+")*+:')
#: One item of a list, as it is written, after the colon or a comma.
ITEM = compiled(rf"[:,]((?:[^\\,]++|\\{_FOLDS}.?)*+)")
#: A line that begins or ends a component, after its line break.
MARKER = compiled(rf"\n(?:({_FOLDS.join('BEGIN')})|{_FOLDS.join('END')}){_FOLDS}:({_REST})", re.IGNORECASE)

_NAME = compiled(r"[\w.-]++")
_PARAMETER = compiled(r';([\w-]++)(?:=((?:[^;"]++|"[^"]*+")*+))?')
_PARAMETER_VALUE = compiled(r'(?:^|,)((?:[^,"]++|"[^"]*+")*+)')
_ESCAPE = compiled(r"\\[\\;,nN]")
_ESCAPES = {"\\\\": "\\", "\\;": ";", "\\,": ",", "\\n": "\n", "\\N": "\n"}
_CARET = compiled(r"\^[n^']")
_CARETS = {"^n": "\n", "^^": "^", "^'": '"'}


def mend_split_characters(source: Source) -> None:
    """Simple writers fold between the bytes of one character, which no decoder can read. Move such folds after it."""
    if source.text.isascii():
        return
    data = source.data
    if (mended := _FOLD_IN_CHARACTER.sub(rb"\2\1", data)) != data:
        try:
            source.text = decode(mended.decode())
        except UnicodeDecodeError:
            return  # one byte a character, so nothing was split


def unfolded(written: str) -> str:
    if "\n" not in written:
        return written
    text = written.replace("\n ", "")
    return composed(_FOLD.sub("", written) if "\n" in text else text)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], text) if "\\" in text else text


def read_head(written: str) -> tuple[str, list[tuple[str, list[str]]]] | None:
    """The name and the parameters that stand before a colon, or None if this is no content line."""
    head = unfolded(written)[:-1]
    name = _NAME.match(head)
    if not name:
        return None
    parameters = []
    position = name.end()
    while match := _PARAMETER.match(head, position):
        values = [_unquoted(value) for value in _PARAMETER_VALUE.findall(match[2] or "")]
        parameters.append((match[1].upper(), values))
        position = match.end()
    return (name[0].upper(), parameters) if position == len(head) else None


def _unquoted(value: str) -> str:
    if value.startswith('"') and value.endswith('"'):
        value = value[1:-1]
    return _CARET.sub(lambda caret: _CARETS[caret[0]], value)
