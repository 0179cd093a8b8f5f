"""What each section holds, and the reading of one."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import accumulate, repeat
from operator import add
from typing import NamedTuple

from fidelity.syntax.serials import whole_number
from fidelity.tree import Group, Kind, Node, Number, Source, Text, Value, canonical_number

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

_IS_SET = re.compile(r"[0-9]{1,18}+(?:\s*+,\s*+[0-9]{1,18}+)*+").fullmatch
_IS_PLAIN = re.compile(r"(?:0|[1-9][0-9]{0,17}+)(?:,(?:0|[1-9][0-9]{0,17}+))*+").fullmatch


def _numbers(written: str) -> str | None:
    if _IS_PLAIN(written):
        return written
    numbers = [canonical_number(part.strip()) for part in written.split(",")]
    return None if None in numbers else ",".join(map(str, numbers))


def _set(written: str) -> str | None:
    """Shafts or treadles, in any order. Number 0 stands for none."""
    if not _IS_SET(written := written.removesuffix(",").rstrip()):
        return None
    return ",".join(map(str, sorted(set(map(int, written.split(","))) - {0})))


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

#: A comment, a `key=value`, or another line.
LINE = re.compile(r"(;.*+)|(?=\S)[^=\n]*+=.*+|(\S.*+)")
_ENTRY = r"[1-9][0-9]{0,8}+ *+= *+[0-9]{1,18}+(?:\.[0-9]{1,18}+|(?:,[0-9]{1,18}+)*+)$"
# Most of a draft is runs of entries as programs write them.
_RUN_OR_LINE = re.compile(rf"({_ENTRY}(?:\n{_ENTRY})*+)|{LINE.pattern}", re.MULTILINE)
_REMARK = re.compile(r";[; \t]*+(\S.*+)")


def read_comment(source: Source, start: int, end: int, name: str | None = None) -> list[Node]:
    semicolon = source.text.find(";", start, end)
    remark = _REMARK.match(source.text, semicolon, end) if semicolon >= 0 else None
    return [Text(COMMENT, remark[1], *remark.span(1), name, title=name and f"comment on {name}")] if remark else []


def _meant(name: str) -> str:
    """`[WARP COLOURS]` is read as its namesake, so that the misspelling is one change."""
    if name in KNOWN or name.startswith("PRIVATE"):
        return name
    from rapidfuzz.distance import Levenshtein

    return next((each for each in KNOWN if Levenshtein.distance(name, each, score_cutoff=1) < 2), name)


def read_section(source: Source, name: str, body: int, start: int, end: int) -> Node:
    meant = _meant(name)
    listing = LISTINGS.get(meant)
    keys: list[str] = []
    nodes: list[Node] = []
    others: list[Node] = []
    free: list[Node] = []
    for line in _RUN_OR_LINE.finditer(source.text, body, end):
        run, comment, stray = line.groups()
        if run and listing and (entries := _read_run(listing, run, line.start())):
            keys += entries[0]
            nodes += entries[1]
        elif comment:
            others += read_comment(source, *line.span())
        elif stray and meant in KNOWN:
            others.append(source.raw(*line.span(), "this is not key=value"))
        elif stray:
            free.append(Text(FREE_LINE, stray, *line.span()))
        else:
            for each in LINE.finditer(source.text, *line.span()) if run else (line,):
                key, node, remarks = _read_keyline(source, meant, each[0], *each.span())
                keys.append(key)
                nodes.append(node)
                others += remarks
    if free:
        others.append(Group(FREE_TEXT, free, free[0].start, free[-1].end))
    if len(set(keys)) < len(keys):
        keys, nodes, repeated = _without_repeats(keys, nodes)
        source.problem("repeated-key", f"[{name}] gives {repeated[0].title} twice", repeated[0])
        others = repeated + others
    if listing and listing.kind is STEP:
        return Group(SEQUENCE, _in_order(keys, nodes, listing.unit) + others, start, end, name)
    return Group(SECTION, [node for node in nodes if node.meaning or isinstance(node, Text)] + others, start, end, name)


def _without_repeats(keys: list[str], nodes: list[Node]) -> tuple[list[str], list[Node], list[Node]]:
    """Each key, its node, and the other nodes. Readers differ in which they take, so their order counts."""

    def follows_on(index: int) -> bool:
        return str((whole_number(keys[index - 1]) or 0) + 1 if index else 1) == keys[index]

    kept: dict[str, int] = {}
    repeated = []
    for index, key in enumerate(keys):
        if (first := kept.setdefault(key, index)) != index:
            node, name = nodes[index], f"{key} again"
            # The one that is out of step is the mistake.
            if follows_on(index) and not follows_on(first):
                kept[key], node, name = index, nodes[first], f"{key} early"
            repeated.append(node.changed(name=name, kind=ESSENTIAL if node.kind is STEP else node.kind))
    return list(kept), [nodes[index] for index in kept.values()], repeated


def _read_run(listing: _Listing, run: str, offset: int) -> tuple[list[str], list[Node]] | None:
    """The keys and nodes of these lines, or None if there is more to say of one."""
    unit, kind, read = listing[:3]
    words = run.replace("=", " ").split()
    keys, values = words[::2], words[1::2]
    if read is None or None in (meanings := {written: read(written) for written in set(values)}).values():
        return None
    lengths = list(map(len, run.split("\n")))
    starts = list(accumulate([length + 1 for length in lengths], initial=offset))
    columns = starts, map(add, starts, lengths), repeat(None) if kind is STEP else keys, map(meanings.get, values)
    form = Number if read is canonical_number else Value
    nodes: list[Node] = list(map(form, repeat(kind), values, *columns, [f"{unit} {key}" for key in keys]))
    if read is _set and "," in run:
        _weigh_shafts(nodes)
    return keys, nodes


def _weigh_shafts(nodes: list[Node]) -> None:
    """Each shaft of a lift is a fact of its own, though a change is told for the whole."""
    for node in nodes:
        node.weight = node.essential = node.meaning.count(",") + 1.0


def _read_keyline(source: Source, section: str, line: str, start: int, end: int) -> tuple[str, Node, list[Node]]:
    """Any `key=value`: its key in canonical form, its node, and its comment."""
    key, _, written = line.partition("=")
    listing = LISTINGS.get(section)
    read: Reading | None
    if listing and (number := whole_number(key)) is not None:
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
    remarks = read_comment(source, end - len(written), end, key) if ";" in written else []
    written = written.partition(";")[0].strip()
    meaning = read(written) if written else ""
    form = Number if meaning and read is canonical_number else Value
    node = form(kind, written, start, end, None if kind is STEP else key, meaning, title)
    if meaning is None:
        source.problem("bad-value", f"{written[:30]!r} cannot be the value of {title}", node)
    elif read is _set:
        _weigh_shafts([node])
    return key, node, remarks


def _in_order(keys: list[str], nodes: list[Node], unit: str) -> list[Node]:
    """The ends or picks by their numbers, with one node for each stretch of unused ones. Then any other keys."""
    steps = {int(key): node for key, node in zip(keys, nodes, strict=True) if node.kind is STEP and node.meaning}
    ordered: list[Node] = []
    due = 1
    for number in sorted(steps):
        step = steps[number]
        if number > due:
            shown = UNUSED if number == due + 1 else f"{UNUSED} for {number - due} {unit}s"
            ordered.append(Value(STEP, shown, step.start, step.end, title=f"{unit} {due}"))
        ordered.append(step)
        due = number + 1
    if len(steps) < len(nodes):
        ordered += [node for node in nodes if node.kind is not STEP and (node.meaning or isinstance(node, Text))]
    return ordered
