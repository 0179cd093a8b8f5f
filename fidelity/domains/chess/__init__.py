"""Chess games in Portable Game Notation. No board is set up, so any variant is read."""

from __future__ import annotations

from functools import partial

from fidelity.domains.chess.games import read_games
from fidelity.domains.chess.reconcile import reconcile_games
from fidelity.syntax.patterns import compiled
from fidelity.syntax.reconciling import per_file
from fidelity.syntax.runs import read_run
from fidelity.tree import Domain, Format, Group, Kind, Node, Source

GAMES = Kind("games", ordered=True)

# From one section of tags to the next, which is as far as an unclosed comment or variation reaches.
_SECTION = compiled(
    r"(?=\S)(?:[\[%;].*+\s*+)*+(?:[^{;\n]++|\{[^{}]*+\}|;.*+|\{|\n(?![ \t\ufeff]*+\[[ \t]*+[A-Za-z]))*+"
)


def read_pgn(source: Source) -> Group:
    read = partial(read_games, source)
    games: list[Node] = []
    for section in _SECTION.finditer(source.text):
        games += read_run(source, section.start(), section.start() + len(section[0].rstrip()), read, None)
    return Group(GAMES, games, 0, len(source.text))


_FIRST_TAGS = r'(?:\[\w++ ++".*+\s*+){0,20}?\[(?:Event|White|FEN|Result) ++"'
_NOTES = r"[!?]*+(?:\s|\$[0-9]++|\{[^{}]*+\}|1\.\.\.)++"
_FIRST_MOVES = rf"1\. ?+(?:[a-h][34]|N[acfh]3){_NOTES}(?:[a-h][56]|N[acfh]6){_NOTES}(?:2\. ?+[a-hNBQK]|1-0|0-1|1/2|\*)"

DOMAIN = Domain(
    "chess",
    [
        Format(
            "pgn",
            read_pgn,
            (".pgn", ".txt"),
            pattern=rf'\A(?:\s|[%;].*+|\{{[^{{}}"]*+\}})*+(?:{_FIRST_TAGS}|{_FIRST_MOVES})',
        )
    ],
    aliases=("pgn",),
    summary="chess games, with their comments and variations",
    reconcile=per_file(reconcile_games),
)
