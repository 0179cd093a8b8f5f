"""Fountain 1.1."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from fidelity.domains.screenplay import elements
from fidelity.domains.screenplay.elements import GAP, SETTING, Line, is_name, lines_of, words
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Node, Source, Text, Value

# A line of two spaces is an empty line within a block.
_BLOCK = compiled(r"\S[^\n]*+(?:\n(?:[ \t\f]*+[^ \t\f\n][^\n]*+|  (?=\n)))*+")
_OPENER = compiled(r"/\*|\[\[")
_NOTE = compiled(r"\[\[(?:[^\[\]\n]++|\[(?!\[)|\](?!\])|\n(?! ?\n))*+\]\]")
_FIELD = compiled(r"(\w[\w ]{0,40}+):(.*+(?:\n(?:\t| {2})[^\S\n]*+\S.*+)*+)(?:\n|\Z)")
_SCENE_NUMBER = compiled(r"#([\w.-]++)#$")
_OUTLINE = compiled(r"(={3,}+$)|(=)|(#++)")
_OUTLINE_LINE = compiled(r"(?:\A|\n)[^\S\n]*+[#=]")
_FORCED_ACTION = compiled(r"^[^\S\n]*+!", re.MULTILINE)
_CENTRED = Value(elements.CENTRING, "centred")


def read_fountain(source: Source) -> Group:
    asides = list(_asides(source))
    pieces: list[str] = []
    done = 0
    for aside in asides:
        # Where the boneyard has whole lines, it leaves a blank one. A note leaves none.
        ends = source.text[aside.start - 1] + source.text[aside.end]
        filler = " " if aside.kind is elements.BONEYARD and ends == "\n\n" else GAP
        pieces += source.text[done : aside.start], filler * (aside.end - aside.start)
        done = aside.end
    reader = _Reader(source, "".join(pieces) + source.text[done:])
    nodes: list[Node] = []
    for block in _BLOCK.finditer(reader.text):
        start, written = block.start(), block[0]
        if not nodes and (page := reader.title_page(*block.span())):
            nodes.append(page)
        elif "\n" in written and (_OUTLINE_LINE.search(written) or _is_heading(written)):
            nodes += reader.mixed_block(*block.span())
        else:
            nodes.append(source.record(start, start + len(written.rstrip()), reader.element, "fountain"))
    if asides:
        nodes = sorted([*nodes, *asides], key=lambda node: node.start)
    return Group(elements.SCRIPT, nodes, 0, len(source.text))


def _asides(source: Source) -> Iterator[Node]:
    """Notes and the boneyard, which may stand anywhere."""
    text, at = source.text, 0
    last_closer = text.rfind("*/")
    while opener := _OPENER.search(text, at):
        start, at = opener.span()
        if opener[0] == "/*" and at <= last_closer:
            at = text.index("*/", at) + 2
            yield Text(elements.BONEYARD, text[start + 2 : at - 2], start, at)
        elif note := _NOTE.match(text, start):
            at = note.end()
            yield Text(elements.NOTE, note[0][2:-2], start, at)
        else:
            source.problem(SYNTAX, f"{opener[0]} is not closed", at=opener.span())


class _Reader:
    """`text` is that of the source, with the asides overwritten."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self.text = text

    def title_page(self, start: int, end: int) -> Node | None:
        fields: list[Node] = []
        at = start
        while field := _FIELD.match(self.text, at, end):
            name = field[1].strip().lower()
            value = words(elements.FIELD_TEXT, field[2], *field.span(2), title="")
            fields.append(Group(elements.FIELD, [value] if value.shown else [], at, field.end(2), name))
            at = field.end()
        # `FADE IN:` and `SUPER: 1984` open a script too.
        opening = self.text[start:end].partition(":")[0]
        if at < end or not any(each.children for each in fields) or (opening.isupper() and opening != "TITLE"):
            return None
        return Group(elements.TITLE_PAGE, fields, start, end)

    def mixed_block(self, start: int, end: int) -> Iterator[Node]:
        text = self.text
        lines = lines_of(text, start, end)
        # Sections, synopses and page breaks need no blank lines round them.
        for is_outline, run in groupby(lines, lambda line: text[line[0]] in "#="):
            if is_outline:
                yield from map(self._outline, run)
            else:
                yield from self._elements(list(run))

    def _outline(self, line: Line) -> Node:
        sign = _OUTLINE.match(self.text, *line)
        assert sign
        rest = self.text[sign.end() : line[1]]
        if sign[1]:
            return Value(elements.PAGE_BREAK, "===", *line)
        return words(elements.SYNOPSIS, rest, *line) if sign[2] else elements.section(rest, len(sign[3]), *line)

    def _elements(self, lines: Sequence[Line]) -> Iterator[Node]:
        start, end = lines[0][0], lines[-1][1]
        if len(lines) > 1 and _is_heading(self.text[slice(*lines[0])]) and not self.text[start:end].isupper():
            heading = self.element(*lines[0])
            self._source.problem(SYNTAX, "a scene heading needs a blank line after it", heading)
            yield heading
            start = lines[1][0]
        yield self._source.record(start, end, self.element, "fountain")

    def element(self, start: int, end: int) -> Node:
        written = self.text[start:end]
        if written[0] in "#=":
            return self._outline((start, end))
        first, more, _ = written.partition("\n")
        first = first.rstrip()
        if first[0] != "!":
            if _is_heading(first):
                number = _SCENE_NUMBER.search(written)
                heading = written[first[0] == "." : number.start() if number else None]
                return elements.scene(heading, number[1] if number else None, start, end)
            if first[0] == ">":
                lines = list(filter(None, map(str.strip, written.split("\n"))))
                if all(line[0] + line[-1] == "><" for line in lines):
                    return words(elements.ACTION, "\n".join(line[1:-1] for line in lines), start, end, _CENTRED)
                if not more:
                    return words(elements.TRANSITION, first[1:].upper(), start, end)
            elif more and (first[0] == "@" or (first[0] != "~" and is_name(first))):
                cue = start, start + len(first)
                said = [Value(elements.DUAL, "^", *cue)] if first[-1] == "^" else []
                name = first.removeprefix("@").removesuffix("^")
                return elements.speech(name, cue, [*said, *elements.spoken(self.text, cue[1], end)], end)
            elif first.endswith("TO:") and written.isupper():
                return words(elements.TRANSITION, written, start, end)
        return words(elements.ACTION, _FORCED_ACTION.sub("", written) if "!" in written else written, start, end)


def _is_heading(line: str) -> bool:
    return line[1:2].isalnum() if line[0] == "." else SETTING.match(line) is not None
