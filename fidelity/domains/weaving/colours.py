"""A colour's number is only a label, so a table that is renumbered along with its uses is the same."""

from __future__ import annotations

from collections import Counter

from fidelity.domains.weaving.vocabulary import ESSENTIAL
from fidelity.tree import Node

_TABLE = "COLOR TABLE"
_USERS = ("WARP", "WEFT", "WARP COLORS", "WEFT COLORS")

#: The red, green and blue of each number.
_Table = dict[str, str]
#: The number that each thread, or default, has.
_Uses = dict[tuple[str | None, str | None], str]


def with_seed_numbers(seed: Node, candidate: Node) -> Node:
    """The candidate with the seed's numbers for its colours, if that leaves fewer differences than its own do."""
    before, after = ([each for each in draft.children if each.name == _TABLE] for draft in (seed, candidate))
    if not before or not after or before[0].digest == after[0].digest:
        return candidate
    old, new = _table(before[0]), _table(after[0])
    edited = new.items() - old.items()
    # Mostly a colour is changed where it stands, and none has moved.
    if {colour for _, colour in edited}.isdisjoint([colour for _, colour in old.items() - new.items()]):
        return candidate
    old_uses, new_uses = _uses(seed), _uses(candidate)
    votes = Counter([(number, old_uses[place]) for place, number in new_uses.items() if place in old_uses])

    def differences(numbers: dict[str, str]) -> int:
        entries = sum(old.get(numbers.get(number, number)) != colour for number, colour in new.items())
        return entries + sum(count for (own, other), count in votes.items() if numbers.get(own, own) != other)

    numbers = _partners(old, new, [pair for pair, _ in votes.most_common() if pair[0] in new and pair[1] in old])
    # A use of a number that the candidate's table lacks must not pass for the seed's colour of that number.
    numbers |= {number: f"{number} missing" for number in new_uses.values() if number not in new and number in old}
    # Where no use followed its colour, a number that changed is more likely a slip.
    followed = any(own != other and numbers.get(own) == other for own, other in votes)
    if not followed or differences(numbers) >= differences({}):
        return candidate
    return candidate.changed(children=[_renumbered(section, numbers) for section in candidate.children])


def _table(section: Node) -> _Table:
    return {node.name: node.meaning for node in section.children if node.kind is ESSENTIAL and node.name}


def _is_use(node: Node) -> bool:
    return node.kind is ESSENTIAL and node.name != "threads"


def _uses(draft: Node) -> _Uses:
    # Old files follow a colour's number with its red, green and blue.
    return {
        (section.name, node.name): node.meaning.partition(",")[0]
        for section in draft.children
        if section.name in _USERS
        for node in filter(_is_use, section.children)
    }


def _partners(old: _Table, new: _Table, used_alike: list[tuple[str, str]]) -> dict[str, str]:
    """The seed's number for each of the candidate's: by colour where that is kept, and else by use or by number."""
    numbers: dict[str, str] = {}
    free = dict(old)
    likely = [*used_alike, *zip(new, new, strict=True)]

    def pair(own: str, other: str) -> None:
        if own not in numbers and other in free:
            numbers[own] = other
            del free[other]

    for own, other in likely:
        if old.get(other) == new[own]:
            pair(own, other)
    by_colour: dict[str, list[str]] = {}
    for number, colour in free.items():
        by_colour.setdefault(colour, []).append(number)
    for own, colour in new.items():
        if own not in numbers and by_colour.get(colour):
            pair(own, by_colour[colour].pop())
    for own, other in likely:
        pair(own, other)
    return {own: numbers.get(own, f"{own} new") for own in new}


def _renumbered(section: Node, numbers: dict[str, str]) -> Node:
    def renumbered(node: Node) -> Node:
        if section.name == _TABLE:
            return node.changed(name=numbers[node.name]) if node.name in numbers else node
        number, comma, rest = node.meaning.partition(",")
        return node.changed(meaning=numbers[number] + comma + rest) if _is_use(node) and number in numbers else node

    if section.name != _TABLE and section.name not in _USERS:
        return section
    return section.changed(children=list(map(renumbered, section.children)))
