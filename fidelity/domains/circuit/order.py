"""A file that we cannot see may define any name, so a definition must stay on its side of each include."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence

from fidelity.domains.circuit.cards import MODEL_CARD
from fidelity.domains.circuit.fields import OPTION, PARAM
from fidelity.domains.circuit.netlist import BLOCK, NETLIST, SEQUENCE, SEQUENCES
from fidelity.tree import Kind, Node, Value

POSITION = Kind("position")

_INCLUDES = SEQUENCES[".include"]
_DEFINITIONS = (PARAM, OPTION, MODEL_CARD, BLOCK)


def mark_positions(old: Node, new: Node) -> tuple[Node, Node]:
    # The cards of files that were pooled have no order.
    if all(root.kind is NETLIST and all(card.end <= root.end for card in root.children) for root in (old, new)):
        return _with_positions(old, new)
    return old, new


def _with_positions(old: Node, new: Node) -> tuple[Node, Node]:
    """The two scopes, with a position on either side for each include that a definition has passed."""
    ours, theirs = list(old.children), list(new.children)
    blocks = {card.key: index for index, card in enumerate(theirs) if card.kind is BLOCK}
    for index, card in enumerate(ours):
        if card.kind is BLOCK and (other := blocks.pop(card.key, None)) is not None:
            ours[index], theirs[other] = _with_positions(card, theirs[other])
    if includes := _includes(old):
        _add_positions(ours, theirs, includes, _includes(new))
    if ours == old.children:
        return old, new
    return old.changed(children=ours), new.changed(children=theirs)


def _includes(scope: Node) -> dict[int, Node]:
    return {each.digest: each for card in scope.children if card.kind is _INCLUDES for each in card.children}


def _definitions(cards: Sequence[Node]) -> dict[int, Node]:
    rivals = [each for card in cards if card.kind is SEQUENCE for each in card.children]
    return {card.digest: card for card in (*cards, *rivals) if card.kind in _DEFINITIONS}


def _add_positions(ours: list[Node], theirs: list[Node], includes: dict[int, Node], others: dict[int, Node]) -> None:
    shared = [include for digest, include in includes.items() if digest in others]
    starts = [include.start for include in shared]
    other_starts = [others[include.digest].start for include in shared]
    # Includes that have changed places are reported as such.
    if other_starts != sorted(other_starts):
        return
    partners = _definitions(theirs)
    passed = set()
    for digest, definition in _definitions(ours).items():
        if (partner := partners.get(digest)) is None:
            continue
        was, now = bisect(starts, definition.start), bisect(other_starts, partner.start)
        if was != now and (index := min(was, now)) not in passed:
            passed.add(index)
            name = f"position of {shared[index].key}"
            for cards, card, place in ((ours, definition, was), (theirs, partner, now)):
                side = "before" if place > index else "after"
                cards.append(Value(POSITION, f"{side} {card.title}", card.start, card.end, name, side))
