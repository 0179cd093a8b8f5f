"""Numbers and text by their values, however they are spelled."""

from __future__ import annotations

from unicodedata import is_normalized

from fidelity.syntax.patterns import compiled
from fidelity.syntax.python import kinds
from fidelity.tree import Kind, Node, Number, Text, Value, Verbatim, canonical_number

# Python refuses to write longer integers in decimal.
_MOST_BITS = 2000
_SURROGATE = compiled("[\ud800-\udfff]")
# Formatters put the comments of a joined line side by side, two spaces apart.
_COMMENT = compiled(r"#(?:[^ ]++| (?! #))*+")


def number(shown: str, start: int, end: int) -> Node:
    spelled = shown.lower()
    try:
        if spelled.startswith("0x") or not any(mark in spelled for mark in ".ej"):
            value = int(spelled, 0)
            if value.bit_length() > _MOST_BITS:
                return Value(kinds.INTEGER, shown, start, end, meaning=hex(value))
            return Number(kinds.INTEGER, shown, start, end, meaning=canonical_number(str(value)))
        kind = kinds.IMAGINARY if spelled.endswith("j") else kinds.FLOAT
        nearest = repr(float(spelled.removesuffix("j")))
    except ValueError:  # Python 2's `0777` and `10L`
        return Value(kinds.INTEGER, shown, start, end, meaning=spelled)
    if meaning := canonical_number(nearest):
        return Number(kind, shown, start, end, meaning=meaning)
    return Value(kind, shown, start, end, meaning=nearest)


def string(kind: Kind, value: str, shown: str, start: int, end: int) -> Node:
    """One word is right or wrong as a whole, and a longer text is compared word by word."""
    # Verbatim text is put in NFC, which would make "e\u0301" the same as "\xe9".
    exact = value.isascii() or (is_normalized("NFC", value) and not _SURROGATE.search(value))
    if exact and len(value.split(None, 1)) > 1:
        return Verbatim(kind, value, start, end, shown=shown)
    return Value(kind, shown, start, end, meaning=ascii(value))


def comments(text: str, start: int, end: int) -> list[Node]:
    return [Text(kinds.COMMENT, _spaced(found[0]), *found.span()) for found in _COMMENT.finditer(text, start, end)]


def _spaced(comment: str) -> str:
    """`#note` as `# note`. In `#!` and `#:` a space would matter."""
    return comment if comment.startswith(("#!", "#:", "##")) else f"# {comment[1:].lstrip()}"
