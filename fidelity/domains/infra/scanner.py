"""HCL's tokens, read one at a time, since what a character means depends on where the parser is."""

from __future__ import annotations

import re

from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import Source

NAME = r"[^\W\d][\w-]*+"
#: A string with no escape and no template.
PLAIN = r'"[^"\\$%\n]*+"'

_TOKEN = compiled(
    rf"[ \t]*+(?:(?P<name>{NAME}(?:(?:\.|::){NAME})*+)"
    rf"|(?P<plain>{PLAIN})"
    r"|(?P<newline>\n[ \t\n]*+)"
    r"|(?P<number>[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?+[0-9]++)?+)"
    r"|(?P<comment>(?:#|//).*+|/\*)"
    rf"|(?P<heredoc><<-?+{NAME}\n)"
    r"|(?P<sign>[=!<>]=|&&|\|\||=>|\.\.\.|~\}|.|\Z))"
)
_DECLARATION = compiled(r'^(?:(?:resource|data|variable|output|module|provider) "|locals \{)', re.MULTILINE)


class Scanner:
    """Stands at one token: its `word` ("" at the limit), its `type`, and its offsets `start` and `end`.

    passed: where the token before it ended.
    lines: a line break is a token, as it is everywhere but in brackets.
    comments: the offsets of those that were passed.
    uses: each `var.name` and `local.name` that was read, with its offset.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.comments: list[tuple[int, int]] = []
        self.uses: list[tuple[str, int]] = []
        self.word = self.type = ""
        self.start = self.end = self.passed = self.limit = self.depth = 0
        self.lines = True
        self._last_close = self.text.rfind("*/") + 2
        #: The names that the `for` clauses around this place give a meaning of their own.
        self.bound: tuple[str, ...] = ()

    def seek(self, start: int, limit: int, depth: int = 0) -> None:
        """Read from `start`, where a line of a body may begin, and forget what was found after it."""
        while self.comments and self.comments[-1][0] >= start:
            self.comments.pop()
        while self.uses and self.uses[-1][1] >= start:
            self.uses.pop()
        self.end, self.limit, self.depth, self.lines, self.bound = start, limit, depth, True, ()
        self.advance()

    def advance(self) -> None:
        self.passed = end = self.end
        while token := _TOKEN.match(self.text, end, self.limit):
            type_ = token.lastgroup or ""
            word, end = token[type_], token.end()
            start = end - len(word)
            if type_ == "newline":
                if not self.lines:
                    continue
                word = "\n"
            elif type_ == "comment":
                if word == "/*" and (close := self.text.find("*/", end, min(self.limit, self._last_close))) >= 0:
                    end = close + 2
                if word != "/*" or end > start + 2:
                    self.comments.append((start, end))
                    continue
            self.word, self.type, self.start, self.end = word, type_, start, end
            return

    def accept(self, word: str) -> bool:
        if self.word != word:
            return False
        self.advance()
        return True

    def expect(self, word: str) -> None:
        if self.word != word:
            raise self.fault(repr(word))
        self.advance()

    def name(self) -> str:
        word = self.word
        if self.type != "name" or "." in word or ":" in word:
            raise self.fault("a name")
        self.advance()
        return word

    def skip_lines(self) -> None:
        while self.word == "\n":
            self.advance()

    def at_declaration(self) -> bool:
        """Whether a block that Terraform has only at the top level begins here, at the start of a line."""
        return _DECLARATION.match(self.text, self.start) is not None

    def open(self, *, lines: bool = False) -> bool:
        """Pass an opening bracket. Gives what `close` must restore."""
        outer, self.lines = self.lines, lines
        self.advance()
        return outer

    def close(self, bracket: str, outer: bool) -> None:
        self.lines = outer
        self.expect(bracket)

    def fault(self, wanted: str) -> UnreadableError:
        found = {"": "the end", "\n": "the end of the line"}.get(self.word) or repr(self.word[:40])
        return UnreadableError(f"expected {wanted}, found {found}")
