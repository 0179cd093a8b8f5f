"""A line of play: moves in order, each followed by what is said of it."""

from __future__ import annotations

import re
from operator import attrgetter

from fidelity.tree import Group, Kind, Node, Source, Text, Value

MOVES = Kind("moves", "essential", ordered=True)
VARIATION = Kind("variation", "essential", ordered=True)
MOVE = Kind("move", "essential")
ANNOTATION = Kind("annotation")
COMMAND = Kind("command")
COMMENT = Kind("comment", "remark")
_NUMBER = Kind("move number")

_SUFFIXES = {"!": "$1", "?": "$2", "!!": "$3", "??": "$4", "!?": "$5", "?!": "$6"}
_COMMAND = re.compile(r"\[%(\w++)([^\[\]]*+)\]")


class Line:
    """The main line or a variation, while it is read. Plies count from 0 for White's first move."""

    __slots__ = ("_comments", "_drift", "_glyphs", "_source", "first", "last", "nodes", "noted", "ply", "start")

    def __init__(self, source: Source, start: int, ply: int) -> None:
        self._source = source
        self.start = start
        self.ply = ply
        self.nodes: list[Node] = []
        #: How paths call its first move and its latest.
        self.first = self.last = ""
        #: There are notes to settle before the next node.
        self.noted = False
        self._glyphs: list[Node] = []
        self._comments: list[tuple[int, int]] = []
        self._drift = 0

    def check_number(self, number: int, is_black: bool, start: int, end: int) -> None:
        """Counting goes on from a number that is out of sequence, so that one lost move is one problem."""

        if fits(self.ply, number, is_black):
            self._drift = 0
        elif fits(self.ply - self._drift, number, is_black):
            # It was only the number before this one that was wrong.
            self.ply, self._drift = self.ply - self._drift, 0
        else:
            ply = 2 * number - 2 + is_black
            # Numbers are not in the tree. This one only tells the problem from others.
            written = Value(_NUMBER, numbered(ply), start, end)
            self._source.problem("move-number", f"{written.shown} stands where {numbered(self.ply)} is due", written)
            self.ply, self._drift = ply, ply - self.ply

    def move(self, written: str, meaning: str, start: int, end: int) -> Node:
        if self.noted:
            self.settle()
        self.last = title = f"{numbered(self.ply)} {written}"
        self.first = self.first or title
        self.ply += 1
        move = Value(MOVE, written, start, end, None, meaning, title)
        self.nodes.append(move)
        return move

    def glyph(self, written: str, start: int, end: int) -> None:
        meaning = "$" + (written[1:].lstrip("0") or "0") if written[0] == "$" else _SUFFIXES.get(written, written)
        self._glyphs.append(Value(ANNOTATION, written, start, end, None, meaning, self._title("annotation")))
        self.noted = True

    def comment(self, start: int, end: int) -> None:
        self._comments.append((start, end))
        self.noted = True

    def add(self, *nodes: Node) -> None:
        self.settle()
        self.nodes += nodes

    def settle(self) -> None:
        """Put the notes on a move in one order, and its comments in one text, since programs differ in both."""
        if self._glyphs:
            self.nodes += sorted(self._glyphs, key=attrgetter("meaning"))
            self._glyphs = []
        if self._comments:
            self._settle_comments()
            self._comments = []
        self.noted = False

    def _settle_comments(self) -> None:
        text = self._source.text
        prose = []
        commands = []
        for start, end in self._comments:
            for found in _COMMAND.finditer(text, start, end):
                prose.append((start, found.start()))
                start = found.end()
                meaning = " ".join([found[1], *found[2].split()])
                commands.append(
                    (found[1], Value(COMMAND, found[0], *found.span(), None, meaning, self._title(found[1])))
                )
            prose.append((start, end))
        if prose := [(start, end) for start, end in prose if text[start:end].strip()]:
            words = " ".join([text[start:end] for start, end in prose])
            self.nodes.append(Text(COMMENT, words, prose[0][0], prose[-1][1], title=self._title("comment")))
        self.nodes += [command for _, command in sorted(commands, key=lambda each: each[0])]

    def _title(self, note: str) -> str:
        return f"{self.last} > {note}" if self.last else note

    def as_variations(self, end: int) -> list[Node]:
        """This variation, then those of its first move: `(1. d4 (1. c4))` is `(1. d4) (1. c4)`."""
        self.settle()
        own: list[Node] = []
        others: list[Node] = []
        moves = 0
        for node in self.nodes:
            moves += node.kind is MOVE
            (others if moves == 1 and node.kind is VARIATION else own).append(node)
        return [Group(VARIATION, own, self.start, end, title=f"variation {self.first}".rstrip()), *others]


def fits(ply: int, number: int, is_black: bool) -> bool:
    return ply // 2 + 1 == number and (ply % 2 == 1 or not is_black)


def numbered(ply: int) -> str:
    return f"{ply // 2 + 1}..." if ply % 2 else f"{ply // 2 + 1}."
