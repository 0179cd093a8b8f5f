"""Modes, sizes and names, as the programs that list files spell them."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cache

from fidelity.domains.filesystem import kinds
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.tree import Kind, Node, Number, Value

DIRECTORY = "directory"

# Parts of the patterns for a line. Each group is named as in `_KINDS`.
# A mode may have a wrong letter, and its line is still read.
MODE = r"(?P<mode>(?=.{0,8}(?:--|r-|rw))[-a-zA-Z]{10})(?P<access>[.+@])?"
SIZE = r"\d++(?:[.,]\d++)?+(?: ?(?:[kKMGTPE]i?B?|B)(?![^\s\]]))?+"
TIME = (
    r"(?:(?:[^\W\d_]{3,5}+\.? ++\d\d?|\d\d?\.? ++[^\W\d_]{3,5}+\.?) ++(?:\d\d?:\d\d(?::\d\d \d{4})?|\d{4})"
    r"|(?:\d{4}-)?\d\d-\d\d(?: \d\d:\d\d(?::[\d.]++(?: [+-]\d{4})?)?)?)"
)

_KINDS = {
    "mode": kinds.MODE,
    "size": kinds.SIZE,
    "usage": kinds.USAGE,
    "owner": kinds.OWNER,
    "group": kinds.GROUP,
    "modified": kinds.MODIFIED,
    "object": kinds.OBJECT,
    "inode": kinds.INODE,
    "blocks": kinds.BLOCKS,
    "links": kinds.LINKS,
    "access": kinds.ACCESS,
}
_SYMBOLIC = compiled(r"[-dlpscb](?:[-r][-w][-xsS]){2}[-r][-w][-xtT]")
_TYPE_BITS = {"-": "10", "d": "04", "l": "12", "p": "01", "s": "14", "c": "02", "b": "06"}
_PERMISSION_BITS = str.maketrans("rwxst-ST", "11111000")
_SPECIAL_BITS = str.maketrans("sStTx-", "111100")
_EXECUTABLE = frozenset("1357")
_TYPES = {"04": DIRECTORY, "12": "link", "16": DIRECTORY, "01": "pipe", "14": "socket"}
_USUAL_MODES = {"100644": "file", "100755": "executable", "040000": DIRECTORY}
_MARKS = {"*": "executable", "@": "link", "|": "pipe", "=": "socket"}
_ROUNDED = compiled(r"(\d{1,9})(?:\.(\d{1,9}))?([KMGTPE])")
_ESCAPE = re.compile(rb'\\(?:([0-3][0-7]{2})|([ "\\]))')


@cache
def columns_of(pattern: Pattern) -> list[tuple[int, Kind]]:
    """The groups of a line's pattern that are attributes."""
    return [(number, _KINDS[name]) for name, number in pattern.groupindex.items() if name in _KINDS]


def read_attributes(line: Match, columns: list[tuple[int, Kind]]) -> tuple[list[Node], str]:
    """The attributes, and the entry's type if its mode is among them."""
    nodes: list[Node] = []
    entry_type = ""
    for group, kind in columns:
        shown = line[group]
        if shown is None:
            continue
        start, end = line.span(group)
        if kind is kinds.MODE:
            meaning, entry_type = _read_mode(shown)
            nodes.append(Value(kind, shown, start, end, None, meaning))
        elif kind is not kinds.SIZE and kind is not kinds.USAGE:
            nodes.append(Value(kind, shown, start, end, None, " ".join(shown.split())))
        else:
            meaning = shown if shown.isdigit() else shown.replace(" ", "").replace(",", ".").upper().rstrip("IB")
            if meaning.isdigit():
                nodes.append(Number(kind, shown, start, end, None, meaning.lstrip("0") or "0"))
            else:
                nodes.append(Value(kind, shown, start, end, None, meaning.replace(".0K", "K").replace(".0M", "M")))
    return nodes, entry_type


def _read_mode(shown: str) -> tuple[str, str]:
    """Six octal digits, and the type of entry that they give."""
    if shown.isdigit():
        octal = shown.zfill(6)
    elif _SYMBOLIC.fullmatch(shown):
        bits = shown[3::3].translate(_SPECIAL_BITS) + shown[1:].translate(_PERMISSION_BITS)
        octal = f"{_TYPE_BITS[shown[0]]}{int(bits, 2):04o}"
    else:
        return shown, _TYPES.get(_TYPE_BITS.get(shown[0], ""), "")
    return octal, type_of(octal)


def type_of(octal: str) -> str:
    return (
        _USUAL_MODES.get(octal)
        or _TYPES.get(octal[:2])
        or ("file" if _EXECUTABLE.isdisjoint(octal[3:]) else "executable")
    )


def without_mark(name: str, entry_type: str) -> tuple[str, str]:
    """A name without the character that `-F` adds, and the type that it or the mode gives."""
    marked = _MARKS.get(name[-1:])
    if marked and name[-2:-1] not in ("", "/") and entry_type in ("", marked):
        return name[:-1], marked
    return name, entry_type


def unescaped(name: str) -> str:
    """A name without the backslashes of `tree`, `find -ls` and git."""
    if "\\" not in name:
        return name
    octets = name.encode("utf-8", "surrogatepass")
    return _ESCAPE.sub(lambda escape: escape[2] or bytes([int(escape[1], 8)]), octets).decode(errors="backslashreplace")


def unquoted(name: str) -> str:
    """A name without the quotes that git, or `ls` at a terminal, puts round it."""
    if len(name) < 3 or name[0] not in "'\"" or name[-1] != name[0]:
        return name
    return name[1:-1].replace("'\\''", "'") if name[0] == "'" else unescaped(name[1:-1])


def size_bounds(size: Node) -> tuple[Fraction, Fraction] | None:
    """The open interval of bytes that a size may stand for. Some programs round up, and some to the nearest."""
    if size.meaning.isascii() and size.meaning.isdigit() and len(size.meaning) < 30:
        return int(size.meaning) - Fraction(1, 2), int(size.meaning) + Fraction(1, 2)
    rounded = _ROUNDED.fullmatch(size.meaning)
    if not rounded:
        return None
    whole, decimals, unit = rounded.groups("")
    decimals = decimals or ("0" if len(whole) == 1 else "")
    step = Fraction(1024 ** ("KMGTPE".index(unit) + 1), 10 ** len(decimals))
    return (int(whole + decimals) - 1) * step, (int(whole + decimals) + Fraction(51, 100)) * step
