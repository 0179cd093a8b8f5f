"""The check that each class and lookup is defined before it is used."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.domains.fonteng.statements import NAME
from fidelity.domains.fonteng.words import ANONYMOUS_BLOCK, STRING, TAG
from fidelity.syntax.patterns import compiled
from fidelity.tree import Source, Value

_MENTION = compiled(
    rf"@(?P<class>{TAG})(?P<equals>\s*+=)?+|lookup(?<![^\s;{{}}']lookup)\s++(?P<lookup>{TAG})"
    rf"(?P<brace>(?:\s++useExtension)?+\s*+\{{)?+|>\s*+@(?P<marks>{TAG})(?=\s*+;)"
    rf'|include\s*+["(<]|{STRING}(?=\s*+;)|{ANONYMOUS_BLOCK}'
)


def _mentions(text: str) -> Iterator[tuple[str, str, bool, tuple[int, int]]]:
    """The sort and name of each class, lookup and include, whether this defines it, and its place.

    Of the uses of a name, only the first is needed.
    """
    used = set()
    for found in _MENTION.finditer(text):
        if found[0] in used:
            continue
        if found.lastgroup in ("class", "lookup"):
            used.add(found[0])
        if found["class"]:
            yield "class", "@" + found["class"], bool(found["equals"]), found.span("class")
        elif found["lookup"]:
            yield "lookup", found["lookup"], bool(found["brace"]), found.span("lookup")
        elif found["marks"]:
            defines = "markClass" in text[text.rfind(";", 0, found.start()) + 1 : found.start()]
            yield "mark class" if defines else "class", "@" + found["marks"], defines, found.span("marks")
        elif found[0][0] == "i":
            yield "include", "", False, found.span()


def check_names(source: Source, text: str) -> bool:
    """Note each name that is used before it is defined. Say if the classes may stand anywhere before their uses."""
    defined: set[str] = set()
    unknown: dict[str, tuple[str, tuple[int, int], bool]] = {}
    included, is_free = False, True
    for sort, name, defines, at in _mentions(text):
        if sort == "include":
            included = True
        elif defines:
            is_free &= name not in unknown and (name not in defined or sort != "class")
            defined.add(name)
        elif name not in defined:
            unknown.setdefault(name, (sort, at, included))
    for name, (sort, at, after_include) in unknown.items():
        if name in defined or not (after_include or name in _defined_in_siblings(source)):
            message = f"{sort} {name} is used before it is defined" if name in defined else f"no {sort} is named {name}"
            source.problem(f"undefined-{sort}", message, Value(NAME, name, *at))
    # An included file may use a class, or define it anew.
    return is_free and not included and "#if" not in text


def _defined_in_siblings(source: Source) -> set[str]:
    if "names" not in source.shared:
        texts = [re.sub("#.*", "", each.text) for each in source.siblings if each.format_name == source.format_name]
        source.shared["names"] = {name for text in texts for _, name, defines, _ in _mentions(text) if defines}
    names = source.shared["names"]
    assert isinstance(names, set)
    return names
