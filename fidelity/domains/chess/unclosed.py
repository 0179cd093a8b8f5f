"""Where a lost `}` or `)` stood, as far as the move numbers tell, so that it does not cost the rest of the game."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.chess.lines import Line, fits
from fidelity.syntax.patterns import compiled
from fidelity.tree import Source

_MOVE = r"(?:[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=[QRBN])?|O-O(?:-O)?)[+#!?]{0,3}+"
_NUMBERED_MOVE = compiled(
    rf"(?:(?P<close>\))\s*+|(?<!\S)(?:(?P<reply>{_MOVE})\s++)?)(?P<open>\(\s*+)?"
    rf"(?P<count>[0-9]{{1,5}}+)\.(?P<black>\.\.)?\s*+{_MOVE}"
)
_BRACKET = compiled(r"\{[^}]*+\}?+|;.*+|[()]")
# Each search may read to the end of the game.
_SEARCHES = 16


class Mender:
    """Searches a game's text, up to `end`."""

    def __init__(self, source: Source, end: int) -> None:
        self._text = source.text
        self._end = end
        self._searches = 0

    def _may_search(self) -> bool:
        self._searches += 1
        return self._searches <= _SEARCHES

    def comment_end(self, lines: Sequence[Line], start: int, end: int) -> int | None:
        """Where play resumes inside a comment that has no end, or that runs into the next comment."""
        text = self._text
        if text[start] != "{":
            return None
        stop = text.find("{", start + 1, end)
        if (stop < 0 and text[end - 1] == "}") or not self._may_search():
            return None
        for found in _NUMBERED_MOVE.finditer(text, start + 1, max(stop, 0) or end):
            if found["close"] and len(lines) == 1:
                continue
            ply = lines[-2 if found["close"] else -1].ply + bool(found["reply"]) - bool(found["open"])
            if ply == 2 * int(found["count"]) - 2 + bool(found["black"]):
                return found.start()
        return None

    def has_left(self, lines: Sequence[Line], number: int, is_black: bool, start: int) -> bool:
        """Whether the move continues the line around the innermost variation, and a `)` is missing."""
        if fits(lines[-1].ply, number, is_black) or not fits(lines[-2].ply, number, is_black):
            return False
        if not self._may_search():
            return False
        brackets = _BRACKET.findall(self._text, start, self._end)
        return brackets.count(")") - brackets.count("(") < len(lines) - 1
