"""Recipes in plain text and Markdown: which entries are ingredients, which steps, and which only prose."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import and_, attrgetter

from fidelity.domains.recipe import kinds
from fidelity.domains.recipe.blocks import LABEL, Block, gather_blocks
from fidelity.domains.recipe.entries import Written, read_entry
from fidelity.domains.recipe.measures import respelled, split_quantity
from fidelity.syntax.outline import ROW, UNRANKED, Line, front_matter, heading, plain, read_outline
from fidelity.syntax.serials import out_of_step
from fidelity.syntax.wrapping import Page
from fidelity.tree import Group, Kind, Node, Source, Text, Value

_MISNUMBERED = "misnumbered"
_CITED = re.compile(r"ngredient\s#?[0-9]++(?![*]{0,2}[:.]\**+[ \t]++\S)|[a-z,] [Ii]ngredient\s#?[0-9]")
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
    _check_sequence(source, entries)
    _check_ingredient_numbers(source, entries)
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


def _check_sequence(source: Source, entries: Sequence[tuple[Block, Node]]) -> None:
    """Steps and tips count up, or are all 1 as Markdown allows. The count may start again after any other entry."""
    lists: list[list[tuple[int, Node]]] = []
    open_lists: dict[tuple[Kind, int], list[tuple[int, Node]]] = {}
    previous = None
    for block, node in entries:
        which = node.kind, 0 if block.kind else block.lines[0].indent // 2
        if block.number is not None and node.kind is not kinds.INGREDIENT:
            if which not in open_lists or (block.number == 1 and previous != which):
                open_lists[which] = []
                lists.append(open_lists[which])
            open_lists[which].append((block.number, node))
        previous = which if block.number is not None else None
    for each in lists:
        numbers = [number for number, _ in each]
        if set(numbers) != {1} or each[0][1].kind is kinds.TIP or len(numbers) == 1:
            for index, due in out_of_step(numbers, 1 if len(source.siblings) <= 1 else None):
                number, node = each[index]
                source.problem(
                    _MISNUMBERED,
                    f"{node.kind.name} {number} stands where {due} is due",
                    node,
                    (node.start, node.start + 1),
                )


def _check_ingredient_numbers(source: Source, entries: Sequence[tuple[Block, Node]]) -> None:
    """`Ingredient 3:` may stand anywhere in its list, but only once, and not without a 2."""
    numbered = Counter(block.number for block, _ in entries if block.kind is kinds.INGREDIENT)
    seen: dict[int, Node] = {}
    for block, node in entries:
        number = block.number
        if block.is_heading:
            seen = {}
        elif block.kind is kinds.INGREDIENT and number is not None:
            if number in seen:
                for each in (seen[number], node):
                    source.problem(_MISNUMBERED, f"another ingredient has the number {number}", each)
            elif number != 1 and not numbered[number - 1] and len(source.siblings) <= 1:
                source.problem(_MISNUMBERED, f"ingredient {number} follows no ingredient {number - 1}", node)
            seen[number] = node
