"""What a cell means, by the datatype of its field. A null is spelled "", and has no node."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fidelity.options import Options
from fidelity.syntax.coordinates import SHORT_DECIMAL
from fidelity.syntax.differing import differing, edited
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.vocabulary import Spell
from fidelity.tree import Kind, Node, Side, canonical_number

CELL = Kind("cell", "essential")
#: A `float` as TABLEDATA writes it, and one out of the four bytes of a stream.
SINGLE, PACKED = _SINGLES = Kind("cell", "essential"), Kind("cell", "essential")

_is_integer = compiled(r"[-+]?+[0-9]{1,99}+").fullmatch
_HEXADECIMAL = compiled(r"0[xX][0-9a-fA-F]{1,16}")
_SPECIAL = {"nan": "NaN", "inf": "+Inf", "+inf": "+Inf", "-inf": "-Inf", "infinity": "+Inf", "-infinity": "-Inf"}
_BOOLEANS = dict.fromkeys(("t", "true", "1"), "T") | dict.fromkeys(("f", "false", "0"), "F") | {"?": "?"}
_FACTOR = compiled(r"([A-Za-z]++)(?:(?:\*\*|\^)?+([-+]?+[0-9]{1,2}))?+")
_PRODUCT = compiled(rf"{_FACTOR.pattern}(?:[. ]{_FACTOR.pattern})*(?:/{_FACTOR.pattern})*")


def _integer(word: str) -> str | None:
    if _is_integer(word):
        return word if word[0] > "0" else str(int(word))
    return str(int(word, 16)) if _HEXADECIMAL.fullmatch(word) else None


def _real(word: str) -> str | None:
    number = canonical_number(word)
    if number is None:
        return _SPECIAL.get(word.lower())
    if len(number) <= SHORT_DECIMAL or (shortest := repr(float(number))) == number:
        return number
    return canonical_number(shortest) or number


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


def spell_unit(text: str) -> str:
    """`km/s`, `km.s**-1` and `km s-1` alike. Case counts, and no unit is converted."""
    text = text.strip()
    product = text.replace(" / ", "/")
    if len(text) > 100 or not _PRODUCT.fullmatch(product):
        return "" if text == "---" else text
    above, _, below = product.partition("/")
    sides = (above, 1), (below, -1)
    return " ".join(
        sorted(f"{unit}^{sign * int(power or 1)}" for side, sign in sides for unit, power in _FACTOR.findall(side))
    )


def shortest_single(number: float) -> str:
    """The fewest digits that give the same four bytes."""
    for digits in (6, 7, 8):
        if array("f", [float(text := f"{number:.{digits}g}")])[0] == number:
            return text
    return f"{number:.9g}"


@dataclass(frozen=True, slots=True, eq=False)
class Datatype:
    """code, parts: one item in a stream is so many values with this code of `struct`, which `show` writes out.

    number: spells a cell that holds one number, as most do, and gives None for any other.
    """

    spell: Spell
    code: str = ""
    parts: int = 1
    show: Callable[[float], str] = repr
    kind: Kind = CELL
    number: Spell | None = None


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
    "unsignedByte": Datatype(_INTEGERS, "B", number=_integer),
    "short": Datatype(_INTEGERS, "h", number=_integer),
    "int": Datatype(_INTEGERS, "i", number=_integer),
    "long": Datatype(_INTEGERS, "q", number=_integer),
    "float": Datatype(_REALS, "f", 1, shortest_single, SINGLE, _real),
    "double": Datatype(_REALS, "d", number=_real),
    "floatComplex": Datatype(_REALS, "f", 2, shortest_single, SINGLE),
    "doubleComplex": Datatype(_REALS, "d", 2),
}


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, tuple[()]]:
    """Make a `float` equal to what a program gives back for it, having kept it in four bytes.

    Comparing all floats in four bytes would miss a changed last digit in `266.416837`.
    """
    sides = differing(seed.root, candidate.root)
    old, new = ({n: part.node for n, part in enumerate(side) if part.node.kind in _SINGLES} for side in sides)
    roots = []
    for parts, own, others in ((sides[0], old, new), (sides[1], new, old)):
        packed = {cell.meaning for cell in others.values() if cell.kind is PACKED}
        written = {cell.meaning for cell in others.values()}
        edits = {}
        for number, cell in own.items():
            if cell.kind is SINGLE and cell.meaning not in written:
                for spelling in _spellings(cell.meaning):
                    # Only the candidate can have been written back, and another last digit alone is an edit.
                    if spelling in packed or (
                        own is old and spelling in written and len(spelling) != len(cell.meaning)
                    ):
                        edits[number] = partial(_with_meaning, spelling)
        roots.append(edited(parts, edits))
    return roots[0], roots[1], ()


def _spellings(meaning: str) -> list[str]:
    """In four bytes: widened to a double, and with the fewest digits."""
    try:
        singles = array("f", map(float, meaning.split()))
    except ValueError:
        return []
    return [_REALS(" ".join(map(show, singles))) or "" for show in (repr, shortest_single)]


def _with_meaning(meaning: str, cell: Node) -> Node:
    return cell.changed(meaning=meaning)
