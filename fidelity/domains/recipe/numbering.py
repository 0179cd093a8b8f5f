"""The numbers of steps, tips and ingredients, which are checked and not compared."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from fidelity.domains.recipe import kinds
from fidelity.domains.recipe.blocks import Block, gather_blocks
from fidelity.syntax.outline import read_outline
from fidelity.syntax.serials import out_of_step
from fidelity.tree import Kind, Node, Source

_WRONG_NUMBER = "wrong-number"

_Entries = Sequence[tuple[Block, Node]]
#: Each entry's label, or None for a bare number, with that number.
_Numbers = set[tuple[Kind | None, int | None]]


def check_numbers(source: Source, entries: _Entries) -> None:
    """A count may go on from another of the document's files."""
    is_split = len(source.siblings) > 1
    numbers = _in_all_files(source) if is_split else {(block.kind, block.number) for block, _ in entries}
    _check_sequence(source, entries, numbers if is_split else set())
    _check_ingredients(source, entries, numbers)


def _in_all_files(source: Source) -> _Numbers:
    if "recipe numbers" not in source.shared:
        texts = [each.text for each in source.siblings if each.format_name == source.format_name]
        blocks = [block for text in texts for block in gather_blocks(read_outline(text))]
        source.shared["recipe numbers"] = {(block.kind, block.number) for block in blocks}
    return cast("_Numbers", source.shared["recipe numbers"])


def _check_sequence(source: Source, entries: _Entries, resumable: _Numbers) -> None:
    """Steps and tips count up, or are all 1 as Markdown allows. The count may start again after any other entry."""
    lists: list[list[tuple[Block, Node]]] = []
    open_lists: dict[tuple[Kind, int], list[tuple[Block, Node]]] = {}
    previous = None
    for block, node in entries:
        which = node.kind, 0 if block.kind else block.lines[0].indent // 2
        if block.number is not None and node.kind is not kinds.INGREDIENT:
            if which not in open_lists or (block.number == 1 and previous != which):
                open_lists[which] = []
                lists.append(open_lists[which])
            open_lists[which].append((block, node))
        previous = which if block.number is not None else None
    for each in lists:
        numbers = [block.number or 0 for block, _ in each]
        opening, first_node = each[0]
        if set(numbers) == {1} and first_node.kind is not kinds.TIP:
            continue
        for index, due in out_of_step(numbers, None if (opening.kind, numbers[0] - 1) in resumable else 1):
            _, node = each[index]
            message = f"{node.kind.name} {numbers[index]} stands where {due} is due"
            source.problem(_WRONG_NUMBER, message, node, (node.start, node.start + 1))


def _check_ingredients(source: Source, entries: _Entries, numbers: _Numbers) -> None:
    """`Ingredient 3:` may stand anywhere in its list, but only once, and not without a 2."""
    seen: dict[int, Node] = {}
    for block, node in entries:
        number = block.number
        if block.is_heading:
            seen = {}
        elif block.kind is kinds.INGREDIENT and number is not None:
            if number in seen:
                for each in (seen[number], node):
                    source.problem(_WRONG_NUMBER, f"another ingredient has the number {number}", each)
            elif number != 1 and (kinds.INGREDIENT, number - 1) not in numbers:
                source.problem(_WRONG_NUMBER, f"ingredient {number} follows no ingredient {number - 1}", node)
            seen[number] = node
