"""The sections that WIF defines, and what their values are."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, canonical_number

SECTION = Kind("section")
# An end that is left out shifts the numbers of all after it, so ends and picks are a sequence.
SEQUENCE = Kind("section", "essential", ordered=True)
STEP = Kind("entry", "essential")
ESSENTIAL = Kind("entry", "essential", loose=True)
FIELD = Kind("field", loose=True)
ORIGIN = Kind("origin", "remark")
COMMENT = Kind("comment", "remark", loose=True)
# A program may keep anything in a section of its own.
FREE_TEXT = Kind("text", ordered=True)
FREE_LINE = Kind("line")
#: How the value starts that stands for ends or picks with no entry.
UNUSED = "none"

_IS_SET = compiled(r"[0-9]{1,18}+(?:\s*+,\s*+[0-9]{1,18}+)*+").fullmatch
_IS_PLAIN = compiled(r"(?:0|[1-9][0-9]{0,17}+)(?:,(?:0|[1-9][0-9]{0,17}+))*+").fullmatch
# Programs write a set in order, and few looms have more shafts.
_IS_ASCENDING = compiled("".join(f"(?:{number},)?+" for number in range(1, 41))).fullmatch


def read_numbers(written: str) -> str | None:
    if _IS_PLAIN(written):
        return written
    numbers = [canonical_number(part.strip()) for part in written.split(",")]
    return None if None in numbers else ",".join(map(str, numbers))


def read_set(written: str) -> str | None:
    """Shafts or treadles, in any order. Number 0 stands for none."""
    if "," in written and _IS_ASCENDING(f"{written},"):
        return written
    if not _IS_PLAIN(written):
        if not _IS_SET(written := written.removesuffix(",").rstrip()):
            return None
        written = ",".join([str(int(number)) for number in written.split(",")])
    return ",".join(sorted(set(written.split(",")) - {"0"}, key=int)) if "," in written else written.lstrip("0")


def read_boolean(written: str) -> str | None:
    word = written.lower()
    return "true" if word in ("true", "yes", "on", "1") else "false" if word in ("false", "no", "off", "0") else None


#: Gives what a value means, or None if it is not of its type.
Reading = Callable[[str], str | None]


class Listing(NamedTuple):
    """A section whose keys are numbers: what they count, what the values are, and the key that gives their default."""

    unit: str
    kind: Kind
    read: Reading | None
    names: str | None = None
    default: str | None = None


LISTINGS = {
    "THREADING": Listing("end", STEP, read_set, "shaft"),
    "TREADLING": Listing("pick", STEP, read_set, "treadle"),
    "LIFTPLAN": Listing("pick", STEP, read_set, "shaft"),
    "TIEUP": Listing("treadle", ESSENTIAL, read_set, "shaft"),
    "COLOR TABLE": Listing("color", ESSENTIAL, read_numbers),
    "NOTES": Listing("line", FIELD, None),
    **{
        f"{yarn} {name}": listing
        for yarn, unit in (("WARP", "end"), ("WEFT", "pick"))
        for name, listing in {
            "COLORS": Listing(unit, ESSENTIAL, read_numbers, "color", "color"),
            "SPACING": Listing(unit, FIELD, canonical_number, default="spacing"),
            "THICKNESS": Listing(unit, FIELD, canonical_number, default="thickness"),
        }.items()
    },
}
_YARN: dict[str, tuple[Kind, Reading]] = {
    **dict.fromkeys(("threads", "color"), (ESSENTIAL, read_numbers)),
    **dict.fromkeys(("spacing", "thickness", "spacing zoom", "thickness zoom", "colors"), (FIELD, canonical_number)),
    **dict.fromkeys(("palette", "colormix"), (FIELD, read_boolean)),
    "units": (FIELD, str.lower),
}
FIELDS: dict[str, dict[str, tuple[Kind, Reading]]] = {
    "WEAVING": {
        **dict.fromkeys(("shafts", "treadles"), (ESSENTIAL, read_numbers)),
        "rising shed": (ESSENTIAL, read_boolean),
        "profile": (FIELD, read_boolean),
    },
    "WARP": _YARN,
    "WEFT": _YARN,
    "COLOR PALETTE": {"range": (ESSENTIAL, read_numbers), "entries": (FIELD, read_numbers), "form": (FIELD, str.lower)},
}
KNOWN = (*LISTINGS, *FIELDS, "WIF", "CONTENTS", "TEXT")
