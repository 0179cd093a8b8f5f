"""The lines of the document, a quote, an item or a footnote, while their blocks are being read."""

from __future__ import annotations

from mistune import BlockState

from fidelity.syntax.markdown.patterns import INTERRUPTS, MARKER, RULE, Token
from fidelity.syntax.patterns import compiled

_CONTAINER_MARK = compiled(rf" {{0,3}}> ?|(?!{RULE}){MARKER} ")
_QUOTE_MARK = compiled(r" {0,3}> ?")
_LONG_LINE = 10_000


class Container(BlockState):
    """The lines of one container. The `lazy` ones lack its mark, and belong to it only as part of a paragraph."""

    def __init__(self, lines: list[str], first: int, lazy: set[int], parent: Container | None = None) -> None:
        super().__init__(parent)
        self.lines = lines
        self.first = first
        self.lazy = lazy
        self.index = 0
        self.level: int = parent.level + 1 if parent else 0
        if parent:
            # Each level copies its lines, so those that a long line opens are counted at once.
            self.env["check_depth"](self.level + (_levels(lines[0]) if len(lines[0]) > _LONG_LINE else 0))
        self.process("\n".join(lines) + "\n" if lines else "")

    @property
    def paragraph(self) -> Token | None:
        """The paragraph that this line may continue."""
        last = self.tokens[-1] if self.tokens else None
        return last if last and last["type"] == "paragraph" and last["end"] == self.first + self.index else None

    def after(self, count: int) -> int:
        """The cursor, so many lines on."""
        return self.cursor + sum(map(len, self.lines[self.index : self.index + count])) + count

    def append_token(self, token: Token) -> None:
        token.update(line=self.first + self.index, opening=self.lines[self.index])
        self.tokens.append(token)

    def append_paragraph(self) -> int | None:
        return self.take_text(1) if self.paragraph else None

    def take_text(self, count: int) -> int:
        lines = self.lines[self.index : self.index + count]
        if paragraph := self.paragraph:
            paragraph["lines"] += lines
        else:
            self.append_token(paragraph := {"type": "paragraph", "lines": lines})
        paragraph["end"] = self.first + self.index + count
        return self.after(count)

    def quoted(self) -> tuple[list[str], set[int]]:
        """The lines of a quote that begins here, and which of them are lazy."""
        lines: list[str] = []
        lazy = set()
        for index in range(self.index, len(self.lines)):
            line = self.lines[index]
            if index not in self.lazy and (mark := _QUOTE_MARK.match(line)):
                lines.append(line[mark.end() :])
            elif self._may_be_lazy(index, lines[-1]):
                lazy.add(len(lines))
                lines.append(line)
            else:
                break
        return lines, lazy

    def indented(
        self, width: int, first: str, *, lazily: bool = True, needs_text: bool = False
    ) -> tuple[list[str], set[int]]:
        """The lines of a block that begins with `first` and goes on indented, and which of them are lazy."""
        lines, lazy = [first], set()
        indent = " " * width
        kept = 1
        for index in range(self.index + 1, len(self.lines)):
            line = self.lines[index]
            if not line.strip(" "):
                if needs_text and len(lines) == 1 and not first.strip(" "):
                    break
                lines.append(line[width:])
                continue
            if line.startswith(indent) and index not in self.lazy:
                lines.append(line[width:])
            elif lazily and self._may_be_lazy(index, lines[-1]):
                lazy.add(len(lines))
                lines.append(line)
            else:
                break
            kept = len(lines)
        return lines[:kept], lazy

    def _may_be_lazy(self, index: int, previous: str) -> bool:
        # Lines that turn out to continue no paragraph are gathered again by the next container. That
        # would take quadratic time, so a document that is made of them soon has no lazy lines.
        line = self.lines[index]
        if self.env["patience"] < 0 or not line.strip(" ") or not previous.strip(" "):
            return False
        return index in self.lazy or not INTERRUPTS.match(line)


def _levels(line: str) -> int:
    """How many quotes and items, at least, the line opens."""
    level = at = 0
    while at < _LONG_LINE and (mark := _CONTAINER_MARK.match(line, at)):
        level, at = level + 1, mark.end()
    return level
