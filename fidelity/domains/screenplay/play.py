"""A stage play: `# CHARACTERS:`, `# SCENE:` and `# DIALOGUE:`, with `NAME:` before each speech."""

from __future__ import annotations

import re

from fidelity.domains.screenplay import elements
from fidelity.domains.screenplay.elements import lines_of, words
from fidelity.tree import Group, Node, Source, Value
from fidelity.tree.words import folded

_CUE = re.compile(r"([^\W\d_a-z][^a-z\n():]{0,60}+)(?:\([^()]{0,400}+\)\s*+)?:(?!\S)")
_SECTION = re.compile(r"(#++)(?!\S)(.*+)")
_ROLE = re.compile(r"[-*+][ \t]++([^:]*+):?")
_DIRECTION = re.compile(r"(\((?:[^()]++|\([^()]*+\))*+\))")
_WHOLE_DIRECTION = re.compile(rf"{_DIRECTION.pattern}|\[[^\[\]]*+\]")


def read_play(source: Source) -> Group:
    text = source.text
    blocks: list[tuple[int, int, bool]] = []
    in_cast = is_open = False
    for start, end in lines_of(text, 0, len(text)):
        section = _SECTION.match(text, start, end)
        if section:
            in_cast = section[2].strip().upper().startswith(("CHAR", "CAST"))
        follows = is_open and not section and text.count("\n", blocks[-1][1], start) == 1
        if follows and not (_ROLE.match(text, start, end) if in_cast else _cue(text, start, len(text))):
            start = blocks.pop()[0]
        blocks.append((start, end, in_cast))
        is_open = not section

    def role(start: int, end: int) -> Node:
        if not (found := _ROLE.match(text, start, end)):
            return element(start, end)
        name = folded(found[1])
        description = words(elements.DESCRIPTION, text[found.end() : end], found.end(), end)
        children = [Value(elements.CHARACTER, name, *found.span(1)), description]
        return Group(elements.ROLE, children, start, end, key=name)

    def element(start: int, end: int) -> Node:
        if section := _SECTION.match(text, start, end):
            return elements.section(section[2].strip().removesuffix(":"), len(section[1]), start, end)
        if cue := _cue(text, start, end):
            said = list(elements.spoken(text, cue.end(), end, _DIRECTION))
            return elements.speech(cue[0][:-1], (start, cue.end() - 1), said, end)
        if _WHOLE_DIRECTION.fullmatch(text, start, end):
            return words(elements.DIRECTION, text[start + 1 : end - 1], start, end)
        return words(elements.ACTION, text[start:end], start, end)

    nodes = [source.record(start, end, role if cast else element, ("play", cast)) for start, end, cast in blocks]
    return Group(elements.SCRIPT, nodes, 0, len(text))


def _cue(text: str, start: int, end: int) -> re.Match[str] | None:
    found = _CUE.match(text, start, end)
    return found if found and found[1].isupper() else None
