"""What sections say of one another: ranges, counts, the list of contents, and defaults."""

from __future__ import annotations

from operator import attrgetter

from fidelity.domains.weaving.vocabulary import COMMENT, FIELD, KNOWN, LISTINGS, SECTION
from fidelity.syntax.serials import whole_number
from fidelity.tree import NOWHERE, Group, Inherited, Node, Source, Value

_YARNS = ("WARP", "WEFT")
_MEANING = attrgetter("meaning")


def _field_of(sections: dict[str, Node], section: str, key: str) -> Node | None:
    """A value of a section, with its offsets in this file."""
    holder = sections.get(section)
    for node in holder.children if holder else ():
        if holder and node.name == key and isinstance(node, Value):
            return node.moved(holder.shift)
    return None


def _default_of(sections: dict[str, Node], name: str) -> Node | None:
    """What `[WARP]` or `[WEFT]` gives the threads that this section does not list."""
    key = LISTINGS[name].default if name in LISTINGS else None
    return _field_of(sections, name[:4], key) if key else None


def _count_of(sections: dict[str, Node], section: str, key: str) -> int | None:
    node = _field_of(sections, section, key)
    return whole_number(node.meaning) if node else None


def _entries_of(section: Node) -> list[Node]:
    return [node for node in section.children if isinstance(node, Value)]


def check_ranges(source: Source, sections: dict[str, Node]) -> None:
    """One problem for each section that names a shaft, a treadle or a colour that the draft does not have."""
    colors = {node.name for node in sections["COLOR TABLE"].children} if "COLOR TABLE" in sections else set()
    for name, section in sections.items():
        what = LISTINGS[name].names if name in LISTINGS else "color" if name in _YARNS else None
        if what is None:
            continue
        entries = [node for node in section.children if node.name == "color"] if name in _YARNS else section.children
        used = set(map(_MEANING, entries))
        if what == "color":
            # Old files follow a colour's number with its red, green and blue.
            wrong = {each for each in used if each.isdigit() and each not in colors}
        else:
            most = _count_of(sections, "WEAVING", f"{what}s")
            wrong = {each for each in used if most is not None and (whole_number(each.rpartition(",")[2]) or 0) > most}
        if wrong and (node := next((each for each in entries if each.essential and each.meaning in wrong), None)):
            number = node.meaning.rpartition(",")[2]
            message = f"{node.title} in [{name}] uses {what} {number}, which the draft does not have"
            source.problem(f"{what}-out-of-range", message, node.moved(section.shift))


def check_listings(source: Source, sections: dict[str, Node]) -> None:
    """A section that spells out the default was written in full, so a thread that it skips is a lost line."""
    for name, section in sections.items():
        default = _default_of(sections, name)
        threads = (default and _count_of(sections, name[:4], "threads")) or 0
        # A section's comments come after its entries.
        is_full = 0 < threads <= len(section.children) and section.children[threads - 1].kind is not COMMENT
        if default and not is_full and default.meaning in map(_MEANING, section.children):
            entries = [node for node in section.children if (node.name or "").isdigit() and node.kind is not COMMENT]
            if len(entries) < threads and any(node.meaning == default.meaning for node in entries):
                message = f"[{name}] lists threads that have the default, but only {len(entries)} of all {threads}"
                listed = {node.name for node in entries}
                gaps = (node for node in entries if str((whole_number(node.name or "") or 0) + 1) not in listed)
                at = next(gaps, entries[0]).start + section.shift
                source.problem("missing-thread", message, _finding(f"{name} {threads - len(entries)}"), (at, at + 1))


def _finding(text: str) -> Node:
    """Stands for what a problem is about, where that is no node of the tree. The seed's is the same if its text is."""
    return Value(FIELD, text, 0, 0)


def take_palette_size(source: Source, sections: dict[str, Node]) -> None:
    if (palette := sections.get("COLOR PALETTE")) is None:
        return
    size = _field_of(sections, "COLOR PALETTE", "entries")
    count = len(_entries_of(sections["COLOR TABLE"])) if "COLOR TABLE" in sections else 0
    if size is None or size.meaning != str(count):
        given = size.meaning if size else "missing"
        at = (size or palette).start
        source.problem("wrong-count", f"Entries is {given}, and the table has {count}", _finding(given), (at, at + 1))
    kept = [node for node in palette.children if node.name != "entries" or node.kind is COMMENT]
    sections["COLOR PALETTE"] = palette.changed(children=kept)


def take_contents(source: Source, sections: dict[str, Node]) -> None:
    """Check `[CONTENTS]` against the sections, and keep of it only what they do not imply."""
    contents = sections.get("CONTENTS")
    if contents is None:
        if sections:
            source.problem("wrong-contents", "the file has no [CONTENTS]", _finding("CONTENTS"), (0, 1))
        return
    flags = {(node.name or "").upper(): node for node in _entries_of(contents) if node.meaning in ("true", "false")}
    implied = set()
    for name in dict.fromkeys([*flags, *sections]):
        flag, section = flags.get(name), sections.get(name)
        listed = flag is not None and flag.meaning == "true"
        # A section that is switched off is not read, so that is content.
        if flag and (listed or (not section.children if section else name in KNOWN)):
            implied.add(id(flag))
        at = flag.start + contents.shift if flag else section.start if section else 0
        if listed and section is None:
            message = f"[{name}] is listed in [CONTENTS], but missing"
            source.problem("wrong-contents", message, _finding(name), (at, at + 1))
        elif section and section.children and not listed and name not in ("WIF", "CONTENTS"):
            message = f"[{name}] is not listed in [CONTENTS]"
            source.problem("wrong-contents", message, _finding(f"[{name}]"), (at, at + 1))
    sections["CONTENTS"] = contents.changed(children=[node for node in contents.children if id(node) not in implied])


def with_defaults(draft: Node, other: Node) -> Node:
    """The draft with the entries that the other writes out, where it gives those threads the same by default."""
    sections: dict[str, Node] = {node.name or "": node for node in reversed(draft.children) if isinstance(node, Group)}
    children = list(draft.children)
    for name, listed in {node.name or "": node for node in other.children if isinstance(node, Group)}.items():
        own = sections.get(name)
        if (own and own.digest == listed.digest) or not isinstance(default := _default_of(sections, name), Value):
            continue
        threads = _count_of(sections, name[:4], "threads") or 0
        given = {node.name for node in own.children if node.kind is not COMMENT} if own else set()
        implied = [
            Inherited(node.changed(start=NOWHERE, end=NOWHERE), (default.start, default.end))
            for node in listed.children
            if node.name not in given and node.meaning == default.meaning and isinstance(node, Value)
            if 0 < (whole_number(node.name or "") or 0) <= threads
        ]
        if implied and own:
            children[children.index(own)] = own.changed(children=[*own.children, *implied])
        elif implied and len(implied) == len(_entries_of(listed)):
            children.append(Group(SECTION, implied, name=name))
    return draft.changed(children=children)
