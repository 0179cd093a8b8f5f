"""A stage play: `# CHARACTERS:`, `# SCENE:` and `# DIALOGUE:`, with `NAME:` before each speech."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.domains.screenplay import elements
from fidelity.domains.screenplay.elements import words
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Node, Source, Value
from fidelity.tree.words import folded

# Latin, Greek and Cyrillic lower case. A name in a script with no capitals cannot be told from a word before a colon.
_LOWER = "a-zß-öø-ÿά-ώа-џ"
_NAME = rf"(?:Ma?c|D[aei] ?|L[ae] ?)?[A-ZÀ-ÖØ-ſΆ-ΫЀ-Я][^{_LOWER}\n():]{{0,60}}+"
_CUE = compiled(rf"({_NAME})(?:\(([^()]{{0,400}}+)\)\s*+)?:(?![\d/:])")
_SECTION = compiled(r"^[^\S\n]*+(#++)(?!\S)( *+(?:CHARACTERS|SCENE|DIALOGUE):|.*+)", re.MULTILINE)
_ROLE = compiled(r"[-*+][ \t]++([^:]*+):?")
_INLINE_DIRECTION = compiled(r"(\((?:[^()]++|\([^()]*+\))*+\))")
_DIRECTION = compiled(rf"{_INLINE_DIRECTION.pattern}|^[^\S\n]*+\[[^\[\]]*+\]", re.MULTILINE)
_PARAGRAPH = r"\S.*+(?:\n[^\S\n]*+(?!{})\S.*+)*+"
_ENTRY = compiled(_PARAGRAPH.format(r"[-*+][ \t]"))
_BLOCK = compiled(_PARAGRAPH.format(_CUE.pattern))
_INLINE, _ALONE = (Value(elements.PLACING, each) for each in ("at the end of a speech", "alone"))


def read_play(source: Source) -> Group:
    reader = _Reader(source)
    text = source.text
    nodes: list[Node] = []
    at, in_cast = 0, False
    for section in (*_SECTION.finditer(text), None):
        end = section.start() if section else len(text)
        for block in (_ENTRY if in_cast else _BLOCK).finditer(text, at, end):
            start, written = block.start(), block[0].rstrip()
            if in_cast:
                nodes.append(source.record(start, start + len(written), reader.role, "role"))
            elif written[-1] in ")]":
                nodes += reader.with_directions(start, start + len(written))
            else:
                nodes.append(source.record(start, start + len(written), reader.element, "play"))
        if section:
            name, at = section[2].strip(), section.end()
            in_cast = name.upper().startswith(("CHAR", "CAST"))
            nodes.append(elements.section(name.removesuffix(":"), len(section[1]), section.start(1), at))
    return Group(elements.SCRIPT, nodes, 0, len(text))


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text

    def role(self, start: int, end: int) -> Node:
        if not (found := _ROLE.match(self._text, start, end)):
            return self.element(start, end)
        name = folded(found[1])
        description = words(elements.DESCRIPTION, self._text[found.end() : end], found.end(), end)
        children = [Value(elements.CHARACTER, name, *found.span(1)), description]
        return Group(elements.ROLE, children, start, end, key=name)

    def element(self, start: int, end: int) -> Node:
        text = self._text
        cue = _CUE.match(text, start, end)
        if not cue:
            return words(elements.ACTION, text[start:end], start, end)
        said = elements.spoken(text, cue.end(), end, _INLINE_DIRECTION)
        if cue[2] and cue[2].islower():
            aside = words(elements.PARENTHETICAL, cue[2], *cue.span(2))
            return elements.speech(cue[1], cue.span(1), [aside, *said], end)
        return elements.speech(cue[0][:-1], (start, cue.end() - 1), said, end)

    def with_directions(self, start: int, end: int) -> Iterator[Node]:
        """A block that ends in directions. One that opens a line under a speech may be alone, or only wrapped."""
        text = self._text
        cue = _CUE.match(text, start, end)
        said = cue.end() if cue else start
        last: list[tuple[int, int]] = []
        for found in reversed(list(_DIRECTION.finditer(text, said, end))):
            if text[found.end() : last[-1][0] if last else end].strip():
                break
            last.append((found.end() - len(found[0].lstrip()), found.end()))
        rest = text[said : last[-1][0] if last else end].rstrip()
        if cue and last and not rest:
            # A speech with no words keeps its gesture.
            rest = text[said : last.pop()[1]]
        elif rest and not cue:
            rest, last = text[start:end], []
        if done := (said + len(rest) if rest else 0):
            yield self._source.record(start, done, self.element, "play")
        for opening, closing in reversed(last):
            placing = [_ALONE] if not done else [] if "\n" in text[done:opening] else [_INLINE]
            yield words(elements.DIRECTION, text[opening + 1 : closing - 1], opening, closing, *placing)
            done = closing
