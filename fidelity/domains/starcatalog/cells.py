"""What a cell means, by the datatype of its field. A null is spelled "", and has no node."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fidelity.options import Options
from fidelity.syntax.xml.differing import differing, edited
from fidelity.syntax.xml.vocabulary import Spell
from fidelity.tree import Kind, Node, Side, canonical_number

CELL = Kind("cell", "essential")
#: One that a binary stream holds in four bytes.
SINGLE = Kind("cell", "essential")

_HEXADECIMAL = re.compile(r"0[xX][0-9a-fA-F]{1,16}")
_SPECIAL = {"nan": "NaN", "inf": "+Inf", "+inf": "+Inf", "-inf": "-Inf", "infinity": "+Inf", "-infinity": "-Inf"}
_BOOLEANS = dict.fromkeys(("t", "true", "1"), "T") | dict.fromkeys(("f", "false", "0"), "F") | {"?": "?"}
# A decimal of no more characters is the shortest spelling of its double.
_SHORT = 15


def _integer(word: str) -> str | None:
    return canonical_number(word) or (str(int(word, 16)) if _HEXADECIMAL.fullmatch(word) else None)


def _real(word: str) -> str | None:
    number = canonical_number(word)
    if number is None:
        return _SPECIAL.get(word.lower())
    return number if len(number) <= _SHORT else canonical_number(repr(float(number))) or number


def _boolean(word: str) -> str | None:
    return _BOOLEANS.get(word.lower())


def _items(item: Spell, text: str) -> str | None:
    """One value, or an array of them."""
    if spelled := item(text):
        return "" if spelled in ("NaN", "?") else spelled
    words = [item(word) or "" for word in text.split()]
    if not all(words):
        return None
    return "" if all(word in ("NaN", "?") for word in words) else " ".join(words)


def _bits(text: str) -> str | None:
    bits = "".join(text.split())
    return None if bits.strip("01") else bits


def shortest_single(number: float) -> str:
    """The fewest digits that give the same four bytes."""
    packed = struct.pack("f", number)
    for digits in (6, 7, 8):
        if struct.pack("f", float(text := f"{number:.{digits}g}")) == packed:
            return text
    return f"{number:.9g}"


class Datatype(NamedTuple):
    """code, parts: one item in a stream is so many values with this code of `struct`, which `show` writes out."""

    spell: Spell
    code: str = ""
    parts: int = 1
    show: Callable[[float], str] = repr
    kind: Kind = CELL


_INTEGERS, _REALS = partial(_items, _integer), partial(_items, _real)
TEXT = Datatype(str.strip, "c")
WIDE_TEXT = Datatype(str.strip, "H")
BIT = Datatype(_bits, "B")
BOOLEAN = Datatype(partial(_items, _boolean), "c")
#: Of a field whose datatype is missing or misspelt, so that its cells stay as they were.
UNKNOWN = Datatype(lambda text: _REALS(text) or text.strip())
DATATYPES = {
    "char": TEXT,
    "unicodeChar": WIDE_TEXT,
    "bit": BIT,
    "boolean": BOOLEAN,
    "unsignedByte": Datatype(_INTEGERS, "B"),
    "short": Datatype(_INTEGERS, "h"),
    "int": Datatype(_INTEGERS, "i"),
    "long": Datatype(_INTEGERS, "q"),
    "float": Datatype(_REALS, "f", 1, shortest_single, SINGLE),
    "double": Datatype(_REALS, "d"),
    "floatComplex": Datatype(_REALS, "f", 2, shortest_single, SINGLE),
    "doubleComplex": Datatype(_REALS, "d", 2),
}


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, tuple[()]]:
    """Make a `float` equal to what a program gives back for it, having kept it in four bytes.

    Comparing all floats in four bytes would miss a changed last digit in `266.416837`.
    """
    sides = differing(seed.root, candidate.root)
    cells = [{n: part.node for n, part in enumerate(side) if part.node.kind is SINGLE} for side in sides]
    meanings = [{cell.meaning for cell in side.values()} for side in cells]
    roots = []
    for parts, own, others in zip(sides, cells, meanings[::-1], strict=True):
        edits = {}
        for number, cell in own.items():
            if cell.meaning not in others and (stored := _stored_as(cell.meaning, others)):
                edits[number] = partial(_with_meaning, stored)
        roots.append(edited(parts, edits))
    return roots[0], roots[1], ()


def _stored_as(meaning: str, others: set[str]) -> str | None:
    """The one of the others that is this in four bytes: its shortest spelling, or else its widening to a double."""
    try:
        singles = [struct.unpack("f", struct.pack("f", float(word)))[0] for word in meaning.split()]
        shortest, widened = (_REALS(" ".join(map(show, singles))) for show in (shortest_single, repr))
    except (ValueError, OverflowError):
        return None
    # The widened one goes over to the shortest, and so never the other way.
    return shortest if shortest in others else widened if widened in others and meaning != shortest else None


def _with_meaning(meaning: str, cell: Node) -> Node:
    return cell.changed(meaning=meaning)
