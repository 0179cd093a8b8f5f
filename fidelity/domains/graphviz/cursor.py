"""A place among the tokens, and what their layout says about a fault."""

from __future__ import annotations

from fidelity.domains.graphviz.scanner import Id, scan, unquoted
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import Source

OPERATORS = ("->", "--")
OPENS_LIST = ("[", "list")
_NOT_IN_A_LIST = frozenset((*OPENS_LIST, "{", "}", "", *OPERATORS))
_INDENT = compiled(r"[ \t]*+")
_LONGEST_LINE = 1000


class Cursor:
    def __init__(self, source: Source, *, wary: bool) -> None:
        self.text = source.text
        self.symbols, self.starts, self.ends, self.comments = scan(source, wary=wary)
        self.index = 0

    def read_id(self) -> Id:
        if self.symbols[self.index] != "id":
            raise self.fault("a name or a value")
        start, end = self.starts[self.index], self.ends[self.index]
        written = self.text[start:end]
        self.index += 1
        if written[0] != '"':
            return Id(written[1:-1] if written[0] == "<" else written, start, end)
        if self.symbols[self.index] != "+":
            return Id(unquoted(written), start, end)
        parts = [unquoted(written)]
        while self.symbols[self.index] == "+" and self._is_joined(self.index - 1):
            parts.append(unquoted(self.written(self.index + 1)))
            self.index += 2
        return Id("".join(parts), start, self.end)

    def _is_joined(self, index: int) -> bool:
        """Whether `"a" + "b"` starts here."""
        if self.symbols[index + 1] != "+" or self.symbols[index + 2] != "id":
            return False
        return self.text[self.starts[index]] == self.text[self.starts[index + 2]] == '"'

    def span(self, index: int) -> tuple[int, int]:
        return self.starts[index], self.ends[index]

    def written(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    @property
    def end(self) -> int:
        return self.ends[self.index - 1]

    def fault(self, wanted: str) -> UnreadableError:
        found = repr(self.written(self.index)[:40]) if self.symbols[self.index] else "the end"
        return UnreadableError(f"expected {wanted}, found {found}")

    def is_header(self, index: int) -> bool:
        symbols = self.symbols
        index += symbols[index] == "strict"
        if symbols[index] not in ("graph", "digraph"):
            return False
        index += 1
        while symbols[index] == "id" and self._is_joined(index):
            index += 2
        return symbols[index + (symbols[index] == "id")] == "{"

    def has_lost_brace(self, opened: int, first: int, depth: int) -> bool:
        """Whether the next token is outside the body that starts at the token `first`, to judge by its indentation."""
        if depth == 1:
            return self.is_header(self.index)
        if not self._starts_line(self.index):
            return False
        outer, here = self._indent(opened), self._indent(self.starts[self.index])
        is_indented = not self._starts_line(first) or self._indent(self.starts[first]) > outer
        return is_indented and (here < outer if self.symbols[self.index] == "}" else here <= outer)

    def _indent(self, offset: int) -> int:
        earliest = max(offset - _LONGEST_LINE, 0)
        line = max(self.text.rfind("\n", earliest, offset) + 1, earliest)
        blanks = _INDENT.match(self.text, line, offset)
        return len(blanks[0].expandtabs()) if blanks else 0

    def _starts_line(self, index: int) -> bool:
        return self.text.find("\n", self.ends[index - 1], self.starts[index]) >= 0

    def resumption(self, first: int, bracket: int | None) -> int:
        """The first token after a statement that could not be read, given its first and the `[` that is open."""
        symbols = self.symbols
        index = max(self.index, first + 1)
        if bracket is not None:
            index = line = bracket + 1
            while symbols[index] not in _NOT_IN_A_LIST:
                if self._starts_line(index):
                    line = index
                if symbols[index] == "]" or (symbols[index] == "broken" and "]" in self.written(index)):
                    return index + 1
                index += 1
            if symbols[index] and line > bracket + 1 and not self._starts_line(index):
                return line
        while symbols[index] not in (";", "{", "}", "") and not self._starts_line(index):
            index += 1
        return index
