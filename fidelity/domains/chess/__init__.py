"""Chess games in Portable Game Notation. No board is set up, so any variant is read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from fidelity.domains.chess.games import GAME, RESULT, UNKNOWN_TAGS, read_games
from fidelity.options import Options
from fidelity.syntax.coordinates import read_run
from fidelity.tree import Domain, Format, Group, Kind, Node, Side, Source, file_by_file

GAMES = Kind("games", ordered=True)

# From one section of tags to the next, which is as far as an unclosed comment or variation reaches.
_SECTION = re.compile(
    r"(?=\S)(?:[\[%;].*+\s*+)*+(?:[^{;\n]++|\{[^{}]*+\}|;.*+|\{|\n(?![ \t\ufeff]*+\[[ \t]*+[A-Za-z]))*+"
)


def read_pgn(source: Source) -> Group:
    read = partial(read_games, source)
    games: list[Node] = []
    for section in _SECTION.finditer(source.text):
        games += read_run(source, section.start(), section.start() + len(section[0].rstrip()), read, None)
    return Group(GAMES, games, 0, len(source.text))


def _reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    return *file_by_file(seed.root, candidate.root, _without_filled_roster), ()


def _without_filled_roster(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Programs must write all of the Seven Tag Roster, so they add `[Round "?"]` to a game that has no round."""
    originals = [node for node in seed.children if node.kind is GAME]
    by_key = {game.key: game for game in originals}
    unchanged = {game.digest for game in originals}
    games = list(candidate.children)
    for number, index in enumerate(index for index, node in enumerate(games) if node.kind is GAME):
        game = games[index]
        if originals and game.digest not in unchanged:
            original = originals[min(number, len(originals) - 1)]
            if original.key != game.key:
                original = by_key.get(game.key, original)
            games[index] = _without_fillers(game, {tag.name for tag in original.children})
    return seed, candidate.with_children(games)


def _without_fillers(game: Node, known: set[str | None]) -> Node:
    result = next((node.meaning for node in game.children if node.kind is RESULT), "*")
    fillers = UNKNOWN_TAGS | {"Result": result}
    return game.with_children(
        [tag for tag in game.children if tag.name in known or tag.meaning != fillers.get(tag.name)]
    )


DOMAIN = Domain(
    "chess",
    [
        Format(
            "pgn",
            read_pgn,
            (".pgn", ".txt"),
            pattern=(
                r'\A(?:\s|[%;].*+|\{[^{}"]*+\})*+(?:(?:\[\w++ ++".*+\s*+){0,20}?\[(?:Event|White|FEN) ++"'
                r"|1\. ?+(?:[a-h][34]|N[acfh]3) ++(?:[a-h][56]|N[acfh]6) ++2\. ?+[a-hNBQK])"
            ),
        )
    ],
    aliases=("pgn",),
    summary="chess games, with their comments and variations",
    reconcile=_reconcile,
)
