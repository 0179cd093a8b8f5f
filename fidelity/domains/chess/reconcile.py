"""What can be settled only with both copies of a game at hand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

from fidelity.domains.chess.games import GAME, RESULT, START, UNKNOWN_TAGS
from fidelity.domains.chess.lines import MOVE
from fidelity.syntax.reconciling import paired_or_in_order
from fidelity.tree import Kind, Node, rewrite

# The position gives the sign of check or mate, so a move that differs only in that is still the same move.
_RESPELT_MOVE = Kind(MOVE.name, "remark")


def reconcile_games(seed: Node, candidate: Node) -> tuple[Node, Node]:
    old, new = list(seed.children), list(candidate.children)
    for i, j in paired_or_in_order(_games_not_in(old, new), _games_not_in(new, old)):
        old[i], new[j] = _with_respelt_moves(old[i], _without_fillers(new[j], old[i]))
    return seed.with_children(old), candidate.with_children(new)


def _games_not_in(nodes: Sequence[Node], others: Sequence[Node]) -> dict[int, Hashable]:
    """The roster of each, by its index."""
    unclaimed = Counter(node.digest for node in others)
    rosters = {}
    for index, node in enumerate(nodes):
        unclaimed[node.digest] -= 1
        if node.kind is GAME and unclaimed[node.digest] < 0:
            rosters[index] = node.key
    return rosters


def _without_fillers(game: Node, original: Node) -> Node:
    """Programs must write all of the Seven Tag Roster, so they add `[Round "?"]` to a game that has no round."""
    known = {node.name for node in original.children}
    fillers = UNKNOWN_TAGS | {"Result": next((node.meaning for node in game.children if node.kind is RESULT), "*")}

    def is_filler(node: Node) -> bool:
        # A game that now starts late has lost its first moves, or has a problem with its numbers.
        return node.name not in known and (node.kind is START or node.meaning == fillers.get(node.name))

    return game.with_children([node for node in game.children if not is_filler(node)])


def _with_respelt_moves(seed: Node, candidate: Node) -> tuple[Node, Node]:
    old, new = _move_titles(seed), _move_titles(candidate)
    gone, fresh = Counter[str](), Counter[str]()
    for title in {title for title, _ in old.items() ^ new.items()}:
        surplus = old[title] - new[title]
        (gone if surplus > 0 else fresh)[_unsigned(title)] += abs(surplus)
    # Several lines may have one move at one number, and none of them must be lost.
    respelt = {title for title, count in gone.items() if fresh[title] == count}
    if not respelt:
        return seed, candidate

    def rated(node: Node) -> Node:
        return node.changed(kind=_RESPELT_MOVE) if node.kind is MOVE and _unsigned(node.title) in respelt else node

    return rewrite(seed, rated), rewrite(candidate, rated)


def _move_titles(game: Node) -> Counter[object]:
    nodes = list(game.children)
    for node in nodes:
        nodes += node.children
    return Counter([node.title for node in nodes if node.kind is MOVE])


def _unsigned(title: object) -> str:
    return str(title).rstrip("+#")
