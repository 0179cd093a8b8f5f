"""The lines of one section, as its entries, its comments and any free text."""

from __future__ import annotations

import re
from functools import partial

from fidelity.domains.weaving.vocabulary import (
    COMMENT,
    ESSENTIAL,
    FIELD,
    FIELDS,
    FREE_LINE,
    FREE_TEXT,
    KNOWN,
    LISTINGS,
    ORIGIN,
    SECTION,
    SEQUENCE,
    STEP,
    UNUSED,
    Listing,
    Reading,
    read_boolean,
    read_numbers,
    read_set,
)
from fidelity.syntax import slips
from fidelity.syntax.patterns import Pattern, compiled
from fidelity.syntax.runs import read_run
from fidelity.syntax.serials import whole_number
from fidelity.syntax.stretches import placed_lines
from fidelity.tree import Group, Node, Number, Source, Text, Value, canonical_number

#: A comment, a `key=value`, or another line.
LINE = compiled(r"(?P<comment>;.*+)|(?=\S)[^=\n]*+=.*+|(?P<stray>\S.*+)")
_REMARK = compiled(r";[; \t]*+(\S.*+)")


def _run_or_line(value: str) -> Pattern:
    """Most of a draft is entries as programs write them. They are read, and reused from the seed, in runs."""
    entry = rf"[1-9][0-9]{{0,8}}+ *+= *+{value}$"
    return compiled(rf"(?P<run>{entry}(?:\n{entry}){{0,127}}+)|{LINE.pattern}", re.MULTILINE)


_LISTS = _run_or_line(r"[0-9]{1,18}+(?:,[0-9]{1,18}+)*+")
_DECIMALS = _run_or_line(r"[0-9]{1,18}+(?:\.[0-9]{1,18}+)?+")
_PATTERNS: dict[Reading | None, Pattern] = {read_set: _LISTS, read_numbers: _LISTS, canonical_number: _DECIMALS}


def read_comment(source: Source, start: int, end: int, name: str | None = None) -> list[Node]:
    semicolon = source.text.find(";", start, end)
    remark = _REMARK.match(source.text, semicolon, end) if semicolon >= 0 else None
    return [Text(COMMENT, remark[1], *remark.span(1), name, title=name and f"comment on {name}")] if remark else []


def _meant(name: str) -> str:
    """`[WARP COLOURS]` is read as its namesake, so that the misspelling is one change."""
    return name if name.startswith("PRIVATE") else slips.meant(name, KNOWN)


def read_section(source: Source, name: str, body: int, start: int, end: int) -> Node:
    meant = _meant(name)
    listing = LISTINGS.get(meant)
    keys: list[str] = []
    nodes: list[Node] = []
    others: list[Node] = []
    free: list[Node] = []
    meanings: dict[str, str | None] = {}
    for line in _PATTERNS.get(listing.read if listing else None, LINE).finditer(source.text, body, end):
        sort = line.lastgroup
        if listing and sort == "run":
            words = line[0].replace("=", " ").split()
            keys += words[::2]
            nodes += read_run(
                source, *line.span(), partial(_read_entries, listing, meanings, source.text, words), meant
            )
        elif sort == "comment":
            others += read_comment(source, *line.span())
        elif sort == "stray" and meant in KNOWN:
            others.append(source.raw(*line.span(), "this is not key=value"))
        elif sort == "stray":
            free.append(Text(FREE_LINE, line[0], *line.span()))
        else:
            key, node, remarks = _read_keyline(source, meant, line[0], *line.span())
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


def _read_entries(
    listing: Listing, meanings: dict[str, str | None], text: str, words: list[str], start: int, end: int
) -> list[Node]:
    """The lines of a run, whose `words` are a key and a value by turns. `meanings` has the section's values so far."""
    unit, kind, read = listing[:3]
    assert read
    keys, values = words[::2], words[1::2]
    for written in set(values).difference(meanings):
        meanings[written] = read(written)
    form = Number if read is canonical_number else Value
    nodes: list[Node] = [
        form(kind, written, left, right, None if kind is STEP else key, meanings[written], f"{unit} {key}")
        for (_, left, right), key, written in zip(placed_lines(text, start, end), keys, values, strict=True)
    ]
    if read is read_set and "," in text[start:end]:
        _weigh_shafts(nodes)
    return nodes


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
        other = ORIGIN if section == "WIF" else FIELD, read_boolean if section == "CONTENTS" else None
        kind, read = FIELDS.get(section, {}).get(key, other)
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
    elif read is read_set:
        _weigh_shafts([node])
    return key, node, remarks


def _in_order(keys: list[str], nodes: list[Node], unit: str) -> list[Node]:
    """The ends or picks by their numbers, with one node for each stretch of unused ones. Then any other keys."""
    steps = {
        whole_number(key) or 0: node
        for key, node in zip(keys, nodes, strict=True)
        if node.kind is STEP and node.meaning
    }
    if list(steps) == list(range(1, len(nodes) + 1)):
        return nodes
    ordered: list[Node] = []
    due = 1
    for number in sorted(steps):
        step = steps[number]
        if number > due:
            shown = UNUSED if number == due + 1 else f"{UNUSED} for {number - due} {unit}s"
            ordered.append(Value(STEP, shown, step.start, step.end, title=f"{unit} {due}"))
        ordered.append(step)
        due = number + 1
    return ordered + [node for node in nodes if node.kind is not STEP and (node.meaning or isinstance(node, Text))]
