"""Regular expressions, which the compiled core matches faster than `re` does, and with the same results."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from sys import maxsize
from typing import Any, cast

from fidelity.syntax.programs import Program, translated
from fidelity.tree.twins import COMPILED, twinned


def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, for a constant pattern that a reader spends its time in.

    Use only what `Pattern` has. Of a match, use only `[]`, `group`, `groups`, `start`, `end`, `span`,
    `lastgroup`, `lastindex`, `regs` and `string`. It is no true `re.Match`, so `re.Match.start(match)` fails.
    """
    return cast("re.Pattern[str]", Pattern(pattern, flags)) if COMPILED else re.compile(pattern, flags)


@twinned
class Pattern:
    """It is translated when it is first used, and `re` compiles it only if the compiled core declines."""

    __slots__ = ("__dict__", "_flags", "_program", "pattern")

    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def _translated(self) -> Program | None:
        return translated(self.pattern, self._flags)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    @twinned
    def sub(self, repl: str | Callable[[re.Match[str]], str], string: str, count: int = 0) -> str:
        return self._regex.sub(repl, string, count)

    @twinned
    def split(self, string: str, maxsplit: int = 0) -> list[Any]:
        return self._regex.split(string, maxsplit)

    @twinned
    def match(self, string: str, pos: int = 0, endpos: int = maxsize) -> re.Match[str] | None:
        return self._regex.match(string, pos, endpos)

    @twinned
    def fullmatch(self, string: str, pos: int = 0, endpos: int = maxsize) -> re.Match[str] | None:
        return self._regex.fullmatch(string, pos, endpos)

    @twinned
    def search(self, string: str, pos: int = 0, endpos: int = maxsize) -> re.Match[str] | None:
        return self._regex.search(string, pos, endpos)

    @twinned
    def finditer(self, string: str, pos: int = 0, endpos: int = maxsize) -> Iterator[re.Match[str]]:
        return self._regex.finditer(string, pos, endpos)

    @twinned
    def findall(self, string: str, pos: int = 0, endpos: int = maxsize) -> list[Any]:
        return self._regex.findall(string, pos, endpos)
