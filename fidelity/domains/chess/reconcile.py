"""What can be settled only with both copies of a game at hand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.chess.games import GAME, RESULT, START, UNKNOWN_TAGS
from fidelity.domains.chess.lines import MOVE
from fidelity.options import Options
from fidelity.tree import Kind, Node, Side, file_by_file, rewrite

# The position gives the sign of check or mate, so a move that differs only in that is still the same move.
_RESPELT_MOVE = Kind(MOVE.name, "remark")


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    return *file_by_file(seed.root, candidate.root, _reconcile_games), ()


def _reconcile_games(seed: Node, candidate: Node) -> tuple[Node, Node]:
    old, new = list(seed.children), list(candidate.children)
    for i, j in _edited_games(old, new):
        old[i], new[j] = _with_respelt_moves(old[i], _without_fillers(new[j], old[i]))
    return _with_children(seed, old), _with_children(candidate, new)


def _with_children(node: Node, children: list[Node]) -> Node:
    return node if children == node.children else node.with_children(children)


def _edited_games(old: Sequence[Node], new: Sequence[Node]) -> list[tuple[int, int]]:
    """Pairs of the games that differ: by their rosters, and the rest in order."""
    gone, fresh = _games_not_in(old, new), _games_not_in(new, old)
    by_key: dict[object, list[int]] = {}
    for i in reversed(gone):
        by_key.setdefault(old[i].key, []).append(i)
    partners = {j: same.pop() for j in fresh if (same := by_key.get(new[j].key))}
    rest = zip(sorted({*gone} - {*partners.values()}), (j for j in fresh if j not in partners), strict=False)
    return [*((i, j) for j, i in partners.items()), *rest]


def _games_not_in(nodes: Sequence[Node], others: Sequence[Node]) -> list[int]:
    unclaimed = Counter(node.digest for node in others)
    places = []
    for place, node in enumerate(nodes):
        unclaimed[node.digest] -= 1
        if node.kind is GAME and unclaimed[node.digest] < 0:
            places.append(place)
    return places


def _without_fillers(game: Node, original: Node) -> Node:
    """Programs must write all of the Seven Tag Roster, so they add `[Round "?"]` to a game that has no round."""
    known = {node.name for node in original.children}
    fillers = UNKNOWN_TAGS | {"Result": next((node.meaning for node in game.children if node.kind is RESULT), "*")}

    def is_filler(node: Node) -> bool:
        # A game that now starts late has lost its first moves, or has a problem with its numbers.
        return node.name not in known and (node.kind is START or node.meaning == fillers.get(node.name))

    return _with_children(game, [node for node in game.children if not is_filler(node)])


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
