"""The tokens of a line of beancount."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.amounts import (
    UnreadableError,
)
from fidelity.syntax.comments import COMMENT
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Text, Value

_DATE = r"[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}"
# A string may run over lines, but one that is left open must not swallow the entries after it.
_IN_STRING = r'(?:[^"\\\n]++|\\.)*+'
_STRING = rf'"{_IN_STRING}(?:\\?\n(?!{_DATE} ){_IN_STRING}){{0,64}}+"'
LINE_PATTERN = rf'(?:[^"\n;]++|{_STRING})*+.*+'
ACCOUNT_PATTERN = r'[^\s:a-z0-9"#^;{}@,(~-][^\s:"#^;{}@,]{0,99}+(?::[^\s:";{}@,]++)++'
CURRENCY_PATTERN = r"(?:[A-Z]|/[0-9]*+[A-Z])[A-Z0-9'._-]*+(?![a-z:])"
PLAIN_NUMBER_PATTERN = r"[-+]?[0-9][0-9,]*+(?:\.[0-9]*+)?"
_OPERAND = r"[-+( \t]{0,99}+\.?[0-9](?:[0-9.]|,(?=[0-9]{3}(?![0-9])))*+(?:[ \t]*+\))*+"
_EXPRESSION = rf"{_OPERAND}(?:[ \t]*+[-+*/]{_OPERAND})*+"
_TOKEN = compiled(
    rf"\s*+(?:(?P<string>{_STRING})|(?P<date>{_DATE}(?![0-9]))|(?P<account>{ACCOUNT_PATTERN})|(?P<currency>{CURRENCY_PATTERN})"
    rf"|(?P<number>{_EXPRESSION})"
    r"|(?P<tag>#[\w/.-]++)|(?P<link>\^[\w/.-]++)|(?P<key>[a-z][\w-]{0,99}+:)|(?P<word>[a-z]++)"
    r"|(?P<comment>;.*+)|(?P<sign>@@|\{\{|\}\}|[@{},~*!&#?%])|(?P<other>(?s:.++)))"
)
_ESCAPE = compiled(r"\\(.)", re.DOTALL)
_FLAGS = frozenset("*!&#?%ABCDEFGHIJKLMNOPQRSTUVWXYZ")


class Tokens:
    """The tokens of one line, without its comment."""

    def __init__(self, line: str, start: int) -> None:
        self.start, self.end = start, start + len(line)
        self.comments: list[Node] = []
        self._left = [(match.lastgroup, match[0].lstrip()) for match in _TOKEN.finditer(line.rstrip())]
        if self._left[-1][0] == "comment":
            comment = self._left.pop()[1]
            if comment.strip("; \t"):
                self.comments.append(Text(COMMENT, comment.lstrip(";"), self.end - len(comment), self.end))
        self._left.reverse()

    def __bool__(self) -> bool:
        return bool(self._left)

    def take(self, sort: str, *texts: str) -> str | None:
        """The next token, if it is of this sort, and one of these texts if any are given."""
        if self._left and self._left[-1][0] == sort and (not texts or self._left[-1][1] in texts):
            return self._left.pop()[1]
        return None

    def need(self, sort: str, *texts: str) -> str:
        token = self.take(sort, *texts)
        if token is None:
            raise UnreadableError(f"expected {texts[0] if texts else f'the {sort}'}")
        return token

    def string(self) -> str | None:
        token = self.take("string")
        return token and _ESCAPE.sub(lambda match: " " if match[1] in "ntr" else match[1], token[1:-1])

    def flag(self) -> str | None:
        return self._left.pop()[1] if self._left and self._left[-1][1] in _FLAGS else None

    def labels(self) -> Iterator[Node]:
        while token := self.take("tag") or self.take("link"):
            yield Value(kinds.TAG if token[0] == "#" else kinds.LINK, token, self.start, self.end, meaning=token[1:])

    def finish(self) -> list[Node]:
        if self._left:
            raise UnreadableError(f"did not expect {self._left[-1][1][:40]}")
        return self.comments
