"""A line of play: moves in order, each followed by what is said of it."""

from __future__ import annotations

from operator import attrgetter

from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Source, Text, Value

MOVES = Kind("moves", "essential", ordered=True)
VARIATION = Kind("variation", "essential", ordered=True)
MOVE = Kind("move", "essential")
ANNOTATION = Kind("annotation")
COMMAND = Kind("command")
COMMENT = Kind("comment", "remark")
_NUMBER = Kind("move number")

_SUFFIXES = {"!": "$1", "?": "$2", "!!": "$3", "??": "$4", "!?": "$5", "?!": "$6"}
_COMMAND = compiled(r"\[%(\w++)([^\[\]]*+)\]")


def fits(ply: int, number: int, is_black: bool) -> bool:
    return ply // 2 + 1 == number and (ply % 2 == 1 or not is_black)


def numbered(ply: int) -> str:
    return f"{ply // 2 + 1}..." if ply % 2 else f"{ply // 2 + 1}."


_NUMBERED = {ply: numbered(ply) for ply in range(400)}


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

    def is_due(self, number: str) -> bool:
        """Whether this is the next move's number in its usual spelling, with nothing amiss before it."""
        return number == _NUMBERED.get(self.ply) and not self._drift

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
            self._source.problem("wrong-number", f"{written.shown} stands where {numbered(self.ply)} is due", written)
            self.ply, self._drift = ply, ply - self.ply

    def move(self, written: str, meaning: str, start: int, end: int) -> None:
        if self.noted:
            self.settle()
        ply = self.ply
        self.ply = ply + 1
        self.last = title = f"{_NUMBERED.get(ply) or numbered(ply)} {written}"
        if not self.first:
            self.first = title
        self.nodes.append(Value(MOVE, written, start, end, None, meaning, title))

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
        prose: list[str] = []
        commands: list[tuple[str, int, Node]] = []
        first = last = 0
        for start, end in self._comments:
            while True:
                found = _COMMAND.search(text, start, end)
                stop = found.start() if found else end
                if (words := text[start:stop]).strip():
                    first, last = first if prose else start, stop
                    prose.append(words)
                if not found:
                    break
                start, (name, arguments) = found.end(), found.groups()
                meaning = " ".join([name, *arguments.split()])
                commands.append((name, stop, Value(COMMAND, found[0], stop, start, None, meaning, self._title(name))))
        if prose:
            self.nodes.append(Text(COMMENT, " ".join(prose), first, last, title=self._title("comment")))
        for _, _, command in sorted(commands):
            self.nodes.append(command)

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
