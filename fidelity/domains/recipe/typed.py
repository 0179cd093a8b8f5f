"""Recipes in plain text and Markdown: which entries are ingredients, which steps, and which only prose."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from operator import and_, attrgetter

from fidelity.domains.recipe import kinds
from fidelity.domains.recipe.blocks import LABEL, Block, gather_blocks
from fidelity.domains.recipe.entries import Written, read_entry
from fidelity.domains.recipe.measures import respelled, split_quantity
from fidelity.domains.recipe.numbering import check_numbers
from fidelity.syntax.outline import ROW, UNRANKED, Line, front_matter, heading, plain, read_outline
from fidelity.syntax.patterns import compiled
from fidelity.syntax.wrapping import Page
from fidelity.tree import Group, Kind, Node, Source, Text, Value

_CITED = compiled(r"ngredient\s#?[0-9]++(?![*]{0,2}[:.]\**+[ \t]++\S)|[a-z,] [Ii]ngredient\s#?[0-9]")
_STOPS = tuple(".!?:。！：；")
_LONGEST_NAME = 8


def read_typed(source: Source) -> Group:
    nodes = front_matter(source)
    body = nodes[0].end if nodes else 0
    blocks = gather_blocks(read_outline(source.text, body))
    # Where the text speaks of "ingredient 3", the numbers are no longer arbitrary.
    is_cited = _CITED.search(source.text) is not None
    entries: list[tuple[Block, Node]] = []
    for block, kind in _with_kinds(source.text, blocks):
        if kind is kinds.HEADING:
            line = block.lines[0]
            words, marks = respelled(plain(line.body).removesuffix(":"))
            node: Node = heading(kind, Text(kinds.TITLE, words, line.inner, line.end, marks=marks, title=""), line)
        else:
            node = _read(source, block, kind)
            if is_cited and block.kind is kinds.INGREDIENT:
                node = node.with_children([*node.children, Value(kinds.NUMBER, str(block.number))])
        entries.append((block, node))
    check_numbers(source, entries)
    return Page(kinds.RECIPE, source, [*nodes, *(node for _, node in entries)], body)


def parts_entries(line: Line, below: Line) -> bool:
    return bool(below.marker or LABEL.match(below.body)) or (not line.marker and _has_quantity(below.body))


def _written(text: str, block: Block) -> Written:
    return Written(text[block.lines[0].start : block.inner], text[block.inner : block.lines[-1].end])


def _read(source: Source, block: Block, kind: Kind) -> Node:
    span = block.lines[0].start, block.lines[-1].end
    return source.record(*span, lambda start, _: read_entry(kind, _written(source.text, block), start), kind.name)


def _with_kinds(text: str, blocks: list[Block]) -> Iterator[tuple[Block, Kind]]:
    topic: Kind | None = None
    level = 0
    # Only the list right under "Ingredients" is taken on trust.
    is_announced = False
    runs = [list(run) for _, run in groupby(blocks, attrgetter("shape"))]
    for run, following in zip(runs, [*runs[1:], []], strict=False):
        if run[0].shape == "labelled":
            for block in run:
                if block.is_heading and (block.kind or block.lines[0].level in range(1, min(level + 1, UNRANKED))):
                    topic, level = block.kind, block.lines[0].level or UNRANKED
                is_announced = block.is_heading and block.kind is kinds.INGREDIENT
                yield block, kinds.HEADING if block.is_heading else block.kind or kinds.PARAGRAPH
            continue
        if topic in (kinds.STEP, kinds.TIP):
            yield from ((block, topic) for block in run)
        elif run[0].shape:
            yield from _items(text, run, topic is not None, is_announced)
        else:
            before_list = bool(following) and following[0].shape == "bulleted"
            yield from _paragraphs(run, topic is not None, is_announced, before_list)
            is_announced &= before_list
            continue
        is_announced = False


def _has_quantity(words: str) -> bool:
    return bool(split_quantity(words)[0])


def _items(text: str, run: list[Block], is_expected: bool, is_announced: bool) -> Iterator[tuple[Block, Kind]]:
    """A list is of ingredients or it is not. An item that others are nested under, or a table's header, divides it."""
    is_numbered = run[0].number is not None
    stopped = [block.lines[-1].body.endswith(".") for block in run]
    needs_look = not is_announced or any(stopped)
    measured = [needs_look and _has_quantity(_written(text, block).words) for block in run]
    if is_numbered:
        is_ingredients = is_announced or (is_expected and 2 * sum(measured) >= len(run))
    else:
        is_ingredients = is_announced or (4 if is_expected else 2) * sum(measured) >= len(run)
    # Steps may follow with no heading. Their full stops show them, unless the ingredients have those too.
    stops_tell = not any(map(and_, stopped, measured))
    is_step = False
    for block, below, is_stopped in zip(run, [*run[1:], None], stopped, strict=True):
        first = block.lines[0]
        divides = block.lines[-1].body.rstrip("*").endswith(":")
        if below:
            divides |= below.lines[0].indent > first.indent + 1
            divides |= first.marker == ROW and block is run[0] and below.lines[0].opens
        is_step = is_stopped and stops_tell and (is_step or (first.opens and block is not run[0]))
        if is_ingredients and is_step:
            yield block, kinds.STEP
        elif is_ingredients and not divides:
            yield block, kinds.INGREDIENT
        else:
            yield block, kinds.STEP if is_numbered else kinds.PARAGRAPH


def _paragraphs(
    run: list[Block], is_expected: bool, is_announced: bool, before_list: bool
) -> Iterator[tuple[Block, Kind]]:
    """Lines with no bullets are ingredients if most have quantities, or if they are short and announced."""
    for index, block in enumerate(run):
        lines = block.lines
        measured = [_has_quantity(plain(line.body)) for line in lines]
        is_sentence = lines[-1].body.rstrip("*_)").endswith(_STOPS)
        if is_sentence and not (is_expected and all(measured)):
            is_list = sum(measured) > 1 and 2 * sum(measured) > len(lines)
        elif 2 * sum(measured) >= len(lines) or (is_expected and any(measured) and len(lines) > 2):
            is_list = True
        else:
            heads_list = len(run[index + 1].lines) > 1 if index + 1 < len(run) else before_list
            is_short = all(line.body.count(" ") < _LONGEST_NAME for line in lines)
            is_list = is_announced and is_short and not (heads_list and len(lines) == 1)
        if not is_list:
            is_announced &= index == 0 and is_sentence
            yield block, kinds.PARAGRAPH
            continue
        is_announced &= len(lines) == 1
        for line, has_quantity in zip(lines, measured, strict=True):
            # "Icing" above its ingredients is no ingredient.
            is_caption = line is lines[0] and len(lines) > 1 and not has_quantity and line.body[0].isupper()
            is_caption &= index > 0 or not is_expected
            yield Block([line], line.inner), kinds.PARAGRAPH if is_caption else kinds.INGREDIENT
