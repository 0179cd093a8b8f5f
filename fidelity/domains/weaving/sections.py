"""What each section holds, and the reading of one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from fidelity.syntax.serials import whole_number
from fidelity.tree import (
    Group,
    Kind,
    Node,
    Number,
    Source,
    Text,
    Value,
    canonical_number,
)

SECTION = Kind("section")
# An end that is left out shifts the numbers of all after it, so ends and picks are a sequence.
SEQUENCE = Kind("section", "essential", ordered=True)
STEP = Kind("entry", "essential")
ESSENTIAL = Kind("entry", "essential", loose=True)
FIELD = Kind("field", loose=True)
ORIGIN = Kind("origin", "remark")
COMMENT = Kind("comment", "remark", loose=True)


def _numbers(written: str) -> str | None:
    numbers = [canonical_number(part.strip()) for part in written.split(",")]
    return None if None in numbers else ",".join(map(str, numbers))


def _set(written: str) -> str | None:
    """Shafts or treadles, in any order. Number 0 stands for none."""
    numbers = {whole_number(part) for part in written.split(",") if part.strip()}
    return None if None in numbers else ",".join(map(str, sorted(filter(None, numbers))))


def _boolean(written: str) -> str | None:
    word = written.lower()
    return "true" if word in ("true", "yes", "on", "1") else "false" if word in ("false", "no", "off", "0") else None


#: Gives what a value means, or None if it is not of its type.
Reading = Callable[[str], str | None]


class _Listing(NamedTuple):
    """A section whose keys are numbers: what they count, what the values are, and the key that gives their default."""

    unit: str
    kind: Kind
    read: Reading | None
    names: str | None = None
    default: str | None = None


LISTINGS = {
    "THREADING": _Listing("end", STEP, _set, "shaft"),
    "TREADLING": _Listing("pick", STEP, _set, "treadle"),
    "LIFTPLAN": _Listing("pick", STEP, _set, "shaft"),
    "TIEUP": _Listing("treadle", ESSENTIAL, _set, "shaft"),
    "COLOR TABLE": _Listing("color", ESSENTIAL, _numbers),
    "NOTES": _Listing("line", FIELD, None),
    **{
        f"{yarn} {name}": listing
        for yarn, unit in (("WARP", "end"), ("WEFT", "pick"))
        for name, listing in {
            "COLORS": _Listing(unit, ESSENTIAL, _numbers, "color", "color"),
            "SPACING": _Listing(unit, FIELD, canonical_number, default="spacing"),
            "THICKNESS": _Listing(unit, FIELD, canonical_number, default="thickness"),
        }.items()
    },
}
_YARN: dict[str, tuple[Kind, Reading]] = {
    **dict.fromkeys(("threads", "color"), (ESSENTIAL, _numbers)),
    **dict.fromkeys(("spacing", "thickness", "spacing zoom", "thickness zoom", "colors"), (FIELD, canonical_number)),
    **dict.fromkeys(("palette", "colormix"), (FIELD, _boolean)),
    "units": (FIELD, str.lower),
}
_FIELDS: dict[str, dict[str, tuple[Kind, Reading]]] = {
    "WEAVING": {
        **dict.fromkeys(("shafts", "treadles"), (ESSENTIAL, _numbers)),
        "rising shed": (ESSENTIAL, _boolean),
        "profile": (FIELD, _boolean),
    },
    "WARP": _YARN,
    "WEFT": _YARN,
    "COLOR PALETTE": {"range": (ESSENTIAL, _numbers), "entries": (FIELD, _numbers), "form": (FIELD, str.lower)},
}
KNOWN = (*LISTINGS, *_FIELDS, "WIF", "CONTENTS", "TEXT")

# The first form is the usual entry, which needs no tidying.
LINE = re.compile(r"([1-9][0-9]{0,8}+) *+= *+([0-9,.]++)$|(;.*+)|(?=\S)([^=\n]*+)=(.*+)|(\S.*+)", re.MULTILINE)
_REMARK = re.compile(r";[; \t]*+(\S.*+)")


def read_comment(source: Source, start: int, end: int, name: str | None = None) -> list[Node]:
    semicolon = source.text.find(";", start, end)
    remark = _REMARK.match(source.text, semicolon, end) if semicolon >= 0 else None
    return [Text(COMMENT, remark[1], *remark.span(1), name, title=name and f"comment on {name}")] if remark else []


def _meant(name: str) -> str:
    """`[WARP COLOURS]` is read as its namesake, so that the misspelling is one change."""
    from rapidfuzz.distance import Levenshtein

    return (
        name
        if name in KNOWN
        else next((each for each in KNOWN if Levenshtein.distance(name, each, score_cutoff=1) < 2), name)
    )


def read_section(source: Source, name: str, body: int, start: int, end: int) -> Node:
    meant = _meant(name)
    listing = LISTINGS.get(meant)
    # The same few values come again and again.
    read = cache(listing.read) if listing and listing.read else None
    entries: dict[str, Node] = {}
    others: list[Node] = []
    repeated: list[Node] = []
    for line in LINE.finditer(source.text, body, end):
        number, plain, comment, key, written, stray = line.groups()
        node: Node
        if number and listing and read and (meaning := read(plain)):
            key = number
            first, last = line.span()
            node = _entry(listing.kind, plain, first, last, number, meaning, f"{listing.unit} {number}", listing.read)
        elif comment:
            others += read_comment(source, *line.span())
            continue
        elif stray:
            # A program may keep anything in a section of its own.
            at = line.span()
            others.append(source.raw(*at, "this is not key=value") if meant in KNOWN else Text(FIELD, stray, *at))
            continue
        else:
            key, node, remarks = _read_keyline(source, meant, number or key, plain or written, *line.span())
            others += remarks
        if key in entries:
            # Readers differ in which of the two they take, so their order counts.
            repeated.append(node.changed(name=f"{key} again", kind=ESSENTIAL if node.kind is STEP else node.kind))
        else:
            entries[key] = node
    if repeated:
        source.problem("repeated-key", f"[{name}] gives {repeated[0].title} twice", repeated[0])
    filled = {key: node for key, node in entries.items() if node.meaning or isinstance(node, Text)}
    if listing is None or listing.kind is not STEP:
        return Group(SECTION, [*filled.values(), *repeated, *others], start, end, name)
    steps = {int(key): node for key, node in filled.items() if node.kind is STEP}
    fields = [node for node in filled.values() if node.kind is not STEP]
    return Group(SEQUENCE, [*_in_order(steps, listing.unit), *fields, *repeated, *others], start, end, name)


def _read_keyline(
    source: Source, section: str, key: str, written: str, start: int, end: int
) -> tuple[str, Node, list[Node]]:
    """Any `key=value`: its key in canonical form, its node, and its comment."""
    listing, number = LISTINGS.get(section), whole_number(key)
    read: Reading | None
    if listing and number is not None:
        key, title, read = str(number), f"{listing.unit} {number}", listing.read
        kind = ESSENTIAL if number == 0 else listing.kind
    else:
        title = " ".join(key.split())
        key = title.lower()
        other = ORIGIN if section == "WIF" else FIELD, _boolean if section == "CONTENTS" else None
        kind, read = _FIELDS.get(section, {}).get(key, other)
    if read is None:
        return key, Text(kind, written, start, end, key, title=title), []
    # A semicolon starts a comment after a number or a boolean, but not in text.
    remarks = read_comment(source, end - len(written), end, key)
    written = written.partition(";")[0].strip()
    meaning = read(written) if written else ""
    node = _entry(kind, written, start, end, key, meaning, title, read)
    if meaning is None:
        source.problem("bad-value", f"{written[:30]!r} cannot be the value of {title}", node)
    return key, node, remarks


def _entry(
    kind: Kind, written: str, start: int, end: int, key: str, meaning: str | None, title: str, read: Reading | None
) -> Value:
    form = Number if meaning and read is canonical_number else Value
    node = form(kind, written, start, end, None if kind is STEP else key, meaning, title)
    if read is _set and meaning and "," in meaning:
        # Each shaft of a lift is a fact of its own, though a change is told for the whole.
        node.weight = node.essential = meaning.count(",") + 1.0
    return node


def _in_order(steps: dict[int, Node], unit: str) -> Iterator[Node]:
    """The ends or picks by their numbers, with one node for each stretch of unused ones."""
    due = 1
    for number in sorted(steps):
        step = steps[number]
        if number > due:
            shown = "none" if number == due + 1 else f"none for {number - due} {unit}s"
            yield Value(STEP, shown, step.start, step.end, title=f"{unit} {due}")
        yield step
        due = number + 1
