"""Games from their tokens, in the import format of the PGN standard."""

from __future__ import annotations

import re

from fidelity.domains.chess.lines import MOVES, Line
from fidelity.domains.chess.unclosed import Mender
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Group, Kind, Node, Source, Value

GAME = Kind("game", record=True)
TAG = Kind("tag")
ESSENTIAL_TAG = Kind("tag", "essential")
RESULT = Kind("result", "essential")
START = Kind("start", "essential")

#: The Seven Tag Roster, with the value that says of each tag that nothing is known.
UNKNOWN_TAGS: dict[str | None, str] = {
    "Event": "?",
    "Site": "?",
    "Date": "????.??.??",
    "Round": "?",
    "White": "?",
    "Black": "?",
    "Result": "*",
}
_ESSENTIAL = frozenset({"White", "Black", "Result", "FEN", "Variant"})
_LONGEST_TITLE = 60
_MOVETEXT = ("move", "odd_move", "number")

_END = r"(?![\w=@+#/:-])"
_TOKEN = compiled(
    rf"""[\s\ufeff]*+(?:
      (?:(?P<count>[0-9]{{1,5}}+\.(?:\.\.)?+)\ ?+)?+
      (?P<move>(?:[KQRBN][a-h1-8]{{0,2}}x?[a-h][1-8]|[a-h](?:x[a-h])?+[1-8](?:=[QRBN])?+|O-O(?:-O)?+)[+#]?+){_END}
    | (?P<tag>\[\s*+(?P<name>\w[\w+#=:-]*+)\s*+"(?P<value>(?:[^"\\\n]++|\\.|"(?!\s*+\])){{0,200}}+)"\s*+\])
    | (?P<comment>\{{[^}}]*+\}}?+|;.*+|(?<![^\n])%.*+)
    | (?P<open>\() | (?P<close>\))
    | (?P<result>(?:1-0|0-1|1/2-1/2|½-½){_END}|\*)
    | (?P<number>(?!0000)(?P<digits>[0-9]{{1,5}}+)(?![0-9/-])(?P<periods>(?:\s*+[.…])*+))
    | (?P<odd_move>(?:[O0o]-[O0o](?:-[O0o])?+|--|Z0|0000|@@@@
        |(?:[^\W\d_]|[@♔-♟])[\w@:-]{{0,5}}(?<=[^\W\d_])[0-9](?:[=/]?[A-Za-z])?+)(?:\+\+?+(?![-=/])|\#)?+(?![\w@]))
    | (?P<glyph>\$[0-9]++|[!?]++|[-+=/±∓⩲⩱∞]++|(?:e\.p\.|N|D)(?!\w))
    | (?P<broken_tag>\[[^\]\n]*+\]?+)
    | (?P<other>[^\s\ufeff{{;()\[]++)
    | \Z)""",
    re.VERBOSE,
)
# Drops, long algebraic moves and promotion to a king belong to variants and to engines.
_SOUND_MOVE = compiled(r"(?:[KQRBNP♔-♟]?[a-h]?[1-8]?[-x:@]?[a-h][1-8](?:[=/]?[QRBNKqrbnk])?|O-O(?:-O)?|--)[+#]*")
_BARE_PROMOTION = compiled(r"(?<=[a-h][18])(?=[QRBN])")
_ESCAPE = compiled(r'\\(["\\])')
_FEN_TURN = compiled(r"\S++ ([wb])(?: .* ([0-9]{1,5})(?!\S))?")
_IN_VARIATION = compiled(r"\s*+[){]")


class _Game:
    def __init__(self, source: Source, start: int) -> None:
        self.source = source
        self.start = self.end = start
        self.fields: list[Node] = []
        self.tags: dict[str, str] = {}
        self.lines = [Line(source, start, 0)]
        self.result: Node | None = None

    @property
    def has_begun(self) -> bool:
        return bool(self.lines[0].first or self.result)

    def is_ended_by(self, tag: str) -> bool:
        main = self.lines[0]
        if main.first or self.result:
            return True
        if self.tags:
            return tag in self.tags and tag == next(iter(self.tags))
        return main.noted or bool(main.nodes)

    def tag(self, name: str, value: str, start: int, end: int) -> None:
        tags = self.tags
        meaning = _ESCAPE.sub(r"\1", value) if "\\" in value else value
        if name == "FEN":
            meaning = " ".join(meaning.split())
            if turn := _FEN_TURN.match(meaning):
                self.lines[0].ply = 2 * max(int(turn[2] or 1), 1) - 2 + (turn[1] == "b")
        # Of a repeated tag the last counts, so their order does.
        place = f"{name} #{len(self.fields) + 1}" if name in tags else name
        self.fields.append(Value(ESSENTIAL_TAG if name in _ESSENTIAL else TAG, value, start, end, place, meaning))
        tags[name] = meaning

    def check_number(self, mender: Mender, token: Match) -> None:
        """That of a move. It may show that a variation was not closed."""
        digits, _, dots = token["count"].partition(".")
        number, is_black = int(digits), bool(dots)
        if len(self.lines) > 1 and mender.has_left(self.lines, number, is_black, token.start("move")):
            self.close_unclosed()
        self.lines[-1].check_number(number, is_black, token.start("count"), token.end())

    def close_variation(self, end: int) -> None:
        variations = self.lines.pop().as_variations(end)
        self.lines[-1].add(*variations)

    def close_unclosed(self) -> None:
        start = self.lines[-1].start
        self.source.problem("unclosed-variation", "a variation is not closed", at=(start, start + 1))
        self.close_variation(self.end)

    def close_variations(self) -> None:
        if len(self.lines) > 1:
            self.close_unclosed()
        while len(self.lines) > 1:
            self.close_variation(self.end)

    def finish(self) -> list[Node]:
        self.close_variations()
        main = self.lines[0]
        main.settle()
        if not self.tags and not self.has_begun:
            return [*self.fields, *main.nodes]
        children = self.fields
        # With no position to count from, only its number says where a fragment of a game starts.
        if "FEN" not in self.tags and (number := main.first.partition(" ")[0]) not in ("", "1."):
            children.append(Value(START, number, name="first move number"))
        if main.nodes:
            children.append(Group(MOVES, main.nodes, title=""))
        if self.result:
            children.append(self.result)
        known = {name: value for name, value in self.tags.items() if value != UNKNOWN_TAGS.get(name)}
        key = tuple(map(known.get, ("Event", "Site", "Date", "Round", "White", "Black")))
        game = Group(GAME, children, self.start, self.end, key=key if any(key) else None, title=_title(known))
        if not self.result:
            self.source.problem("missing-result", "the game ends with no result", game, at=(self.end - 1, self.end))
        elif (stated := known.get("Result", "*").replace("½", "1/2")) not in (self.result.meaning, "*"):
            self.source.problem("result-mismatch", f"the game ends in {self.result.shown}, not {stated}", self.result)
        return [game]


def read_games(source: Source, start: int, end: int) -> list[Node]:
    """The games in a stretch of the text, and whatever stands before them."""
    games: list[Node] = []
    game = _Game(source, start)
    line = game.lines[0]
    stray: tuple[int, int] | None = None
    mender = Mender(source, end)
    tokens = _TOKEN.finditer(source.text, start, end)
    while token := next(tokens, None):
        kind = token.lastgroup
        if kind == "other" or (kind == "close" and len(game.lines) == 1):
            stray = (stray or token.span(kind))[0], token.end()
            continue
        if stray:
            line.add(source.raw(*stray, "not a move, a comment or a result"))
            game.end, stray = stray[1], None
        if kind is None:
            break
        first, last = token.span(kind)
        if game.result and kind in _MOVETEXT:
            games += game.finish()
            game = _Game(source, token.start("count") if token["count"] else first)
            line = game.lines[0]
        if kind == "move":
            if token[1] and not line.is_due(token[1]):
                game.check_number(mender, token)
                line = game.lines[-1]
            line.move(move := token[2], move, first, last)
        elif kind == "tag":
            if game.is_ended_by(name := token["name"]):
                games += game.finish()
                game = _Game(source, first)
                line = game.lines[0]
            game.tag(name, token["value"], first, last)
        elif kind == "comment":
            if resumed := mender.comment_end(game.lines, first, last):
                tokens, last = _TOKEN.finditer(source.text, resumed, end), resumed
            _read_comment(source, line, first, last)
        elif kind == "open":
            source.check_depth(len(game.lines))
            line = Line(source, first, line.ply - bool(line.first))
            game.lines.append(line)
        elif kind == "close":
            game.close_variation(last)
            line = game.lines[-1]
        elif kind == "glyph":
            line.glyph(token[kind], first, last)
        elif kind == "number":
            is_black = token["periods"].strip() not in ("", ".")
            line.check_number(int(token["digits"]), is_black, first, last)
        elif kind == "odd_move":
            _read_odd_move(source, line, token[kind], first, last)
        elif kind == "result":
            result = Value(RESULT, token[kind], first, last, meaning=token[kind].replace("½", "1/2"))
            if game.result or (len(game.lines) > 1 and _IN_VARIATION.match(source.text, last, end)):
                line.add(result)
            else:
                game.close_variations()
                game.result, line = result, game.lines[0]
        elif game.has_begun:
            line.add(source.raw(first, last, "not a move, a comment or a result"))
        else:
            game.fields.append(source.raw(first, last, "not a tag with its value in quotes"))
        game.end = last
    return games + game.finish()


def _read_comment(source: Source, line: Line, start: int, end: int) -> None:
    braced = source.text[start] == "{"
    closed = braced and source.text[end - 1] == "}"
    line.comment(start + 1, end - closed)
    if braced and not closed:
        source.problem("unclosed-comment", "a comment is not closed", at=(start, start + 1))


def _read_odd_move(source: Source, line: Line, written: str, start: int, end: int) -> None:
    if written in ("Z0", "0000", "@@@@"):
        meaning = "--"
    elif written[0] == "0":
        meaning = written.replace("0", "O")
    elif written.startswith("P@"):
        meaning = written[1:]
    else:
        meaning = _BARE_PROMOTION.sub("=", written)
    line.move(written, meaning, start, end)
    if not _SOUND_MOVE.fullmatch(meaning):
        source.problem("bad-move", f"{written} is not a move in algebraic notation", line.nodes[-1])


def _title(tags: dict[str, str]) -> str | None:
    if "White" in tags or "Black" in tags:
        return f"{tags.get('White', '?')} – {tags.get('Black', '?')}"
    event = tags.get("ChapterName") or tags.get("Event")
    # The chapters of a study differ only after its name.
    return event.rpartition(": ")[2] if event and len(event) > _LONGEST_TITLE else event
