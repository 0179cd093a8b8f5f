"""The white space between blocks, where it changes the page."""

from __future__ import annotations

from typing import Literal

from fidelity.domains.latex import kinds
from fidelity.domains.latex.outline import Token
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Value

#: How a block stands to a paragraph: it is its prose, a display or a box in it, an environment that the paragraph
#: may go on after, something aside that leaves it as it was, or a wall that ends it.
Role = Literal["prose", "display", "box", "environment", "aside", "wall"]

_IN_A_LINE = ("prose", "box")
_IN_A_PARAGRAPH = (*_IN_A_LINE, "display")
_USUALLY_PARTED = {("prose", "prose"), ("prose", "environment"), ("environment", "prose")}
_LAST_COMMAND = compiled(r"(?<!\\)\\(?:[a-zA-Z]++|\\)\Z")
_LONGEST_COMMAND = 40


def follows_a_command(text: str, offset: int) -> bool:
    """Whether TeX passes over a space here."""
    return _LAST_COMMAND.search(text, max(offset - _LONGEST_COMMAND, 0), offset) is not None


class Flow:
    """The blocks of one container, with a node wherever the white space between two of them is not the usual."""

    def __init__(self, text: str) -> None:
        self.nodes: list[Node] = []
        self.blank: Token | None = None
        self._text = text
        self._role: Role = "wall"
        self._end = 0
        self._spaced = False

    def add(self, node: Node, role: Role) -> None:
        if self._role in _IN_A_LINE and not (self.blank or self._spaced):
            gap = self._text[self._end : node.start].strip("\0")
            self._spaced = bool(gap) or follows_a_command(self._text, self._end)
        self._end = node.end
        if role != "aside":
            if between := self._between(role, node.start):
                self.nodes.append(between)
            self._role, self.blank, self._spaced = role, None, False
        self.nodes.append(node)

    def _between(self, role: Role, start: int) -> Node | None:
        last, blank = self._role, self.blank
        if blank:
            breaks = role in _IN_A_PARAGRAPH and last != "wall" and (last, role) not in _USUALLY_PARTED
            return Value(kinds.BREAK, "¶", blank.start + 1, blank.end) if breaks else None
        if role in _IN_A_LINE and last in _IN_A_LINE and not self._spaced:
            return Value(kinds.SPACING, "no space", start, start + 1)
        return Value(kinds.SPACING, "no paragraph break", start, start + 1) if (last, role) in _USUALLY_PARTED else None
