"""Cooklang (https://cooklang.org/docs/spec/): steps, with their ingredients, cookware and timers marked in them."""

from __future__ import annotations

import re
from functools import partial

from fidelity.domains.recipe import kinds
from fidelity.domains.recipe.measures import read_quantity, respelled
from fidelity.syntax.numerals import measured
from fidelity.syntax.outline import front_matter
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import SYNTAX, Group, Heading, Mark, Node, Source, Text

_COMMENT = compiled(r"\\.|(?<!-)--(?!-)(?P<line>.*+)|\[-(?P<block>(?:[^-\[]++|-(?!\])|\[(?!-))*+)(?P<closed>-\])?")
# What stands in the place of a comment. It counts as white space, and keeps the offsets.
_BLANKED = "\x1f"
_BLOCK = compiled(
    r"^[ \t\x1f]*+(?:>>(?P<key>[^:\n]++):(?P<value>.*+)|(?P<section>=.*+)"
    r"|(?P<step>\S.*+(?:\n[ \t\x1f]*+(?!=|>>)\S.*+)*+))",
    re.MULTILINE,
)
_COMPONENT = compiled(
    r"\\(?P<escaped>[@#~{}\\\[-])|(?P<sign>[@#~])(?:(?P<name>(?!\s)[^@#~{}]{0,200}+)\{(?P<amount>[^{}@#~]*+)\}"
    r"|(?P<word>[\w\u2600-\u27bf\U0001f000-\U0001faff]++))"
    r"(?:(?<=\})\((?P<note>[^()]*+)\))?"
)
_OPEN_BRACE = compiled(r"[@#~](?!\s)[^@#~{}\n]{0,200}+\{[^{}@#~]*+(?!\})")
_KINDS = {"@": kinds.INGREDIENT, "#": kinds.COOKWARE, "~": kinds.TIMER}


def read_cooklang(source: Source) -> Group:
    nodes = front_matter(source)
    start = nodes[0].end if nodes else 0

    def blanked(match: Match) -> str:
        span = start + match.start(), start + match.end()
        if match["block"] is not None and not match["closed"]:
            source.problem(SYNTAX, "the comment is not closed", at=(span[0], span[0] + 2))
        if match["line"] is None and not match["closed"]:
            return match[0]
        if (words := match["line"] or match["block"] or "").strip():
            nodes.append(Text(kinds.COMMENT, words, *span))
        return _BLANKED * len(match[0])

    text = source.text[:start] + _COMMENT.sub(blanked, source.text[start:])
    read_step = partial(_read_step, source, text)
    for match in _BLOCK.finditer(text, start):
        if match["step"]:
            nodes.append(source.record(*match.span("step"), read_step))
        elif match["key"]:
            words, marks = respelled(" ".join(match["value"].split()))
            nodes.append(Text(kinds.METADATA, words, *match.span(), match["key"].strip(), marks=marks))
        else:
            title = Text(kinds.TITLE, match["section"].strip("= \t" + _BLANKED), *match.span("section"), title="")
            nodes.append(Heading(kinds.HEADING, [title], *match.span("section"), title=title.shown, level=1))
    nodes.sort(key=lambda node: node.start)
    return Group(kinds.RECIPE, nodes, 0, len(text))


def _read_step(source: Source, text: str, start: int, end: int) -> Node:
    pieces: list[str] = []
    marks: list[Mark] = []
    length = 0

    def add(written: str) -> None:
        nonlocal length
        words, measures = respelled(re.sub(r"\s++", " ", written), length)
        pieces.append(words)
        marks.extend(measures)
        length += len(words)

    if text[start] == ">":
        add(text[start + 1 : end].replace("\n>", "\n"))
        return Text(kinds.TIP, pieces[0], start, end, marks=marks)
    done = start
    for match in _COMPONENT.finditer(text, start, end):
        add(text[done : match.start()])
        first, done = length, match.end()
        add(match["escaped"] or match["name"] or match["word"] or "")
        if match["sign"]:
            marks.append(Mark(first, length, _read_component(match)))
    add(text[done:end])
    step = Text(kinds.STEP, "".join(pieces), start, end, marks=marks)
    for match in _OPEN_BRACE.finditer(text, start, end):
        source.problem(SYNTAX, "the brace is not closed", step, match.span())
    return step


def _read_component(match: Match) -> Node:
    kind = _KINDS[match["sign"]]
    children: list[Node] = []
    if shown := " ".join((match["amount"] or "").split()):
        amount, _, unit = (part.strip() for part in re.sub(" ?/ ?", "/", shown).partition("%"))
        # A leading `=` keeps the amount from being scaled.
        meaning = "= " * amount.startswith("=") + read_quantity(amount.removeprefix("="), unit)
        children.append(
            measured(kinds.TIME if kind is kinds.TIMER else kinds.QUANTITY, shown, meaning, *match.span("amount"))
        )
    if match["note"] is not None:
        words, marks = respelled(" ".join(match["note"].split()))
        children.append(Text(kinds.PREPARATION, words, *match.span("note"), marks=marks))
    name = " ".join((match["name"] or match["word"] or "").split())
    return Group(kind, children, *match.span(), title=name or kind.name)
