"""Regular expressions, which the compiled core matches faster than `re` does, and with the same results."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from sys import maxsize
from typing import TYPE_CHECKING, Any, Protocol, overload

from fidelity.tree.twins import COMPILED, twinned

if TYPE_CHECKING:
    from fidelity.syntax.patterns.programs import Program

# Patterns are parsed by `re._parser`, which is private. Raise this once tests/twins/ passes on a newer Python.
_IS_TRANSLATED = COMPILED and sys.version_info < (3, 15)
# Only a name out of a document makes a pattern so long, and translating it would take longer than compiling it.
_LONGEST = 20_000


class Match(Protocol):
    """The part of `re.Match` that the compiled core's matches have too."""

    @property
    def string(self) -> str: ...
    @property
    def lastgroup(self) -> str | None: ...
    @property
    def lastindex(self) -> int | None: ...
    @property
    def regs(self) -> tuple[tuple[int, int], ...]: ...
    def __getitem__(self, group: int | str, /) -> str | Any: ...
    @overload
    def group(self, /) -> str: ...
    @overload
    def group(self, group: int | str, /) -> str | Any: ...
    @overload
    def group(self, first: int | str, second: int | str, /, *more: int | str) -> tuple[str | Any, ...]: ...
    @overload
    def groups(self, /) -> tuple[str | Any, ...]: ...
    @overload
    def groups(self, default: str, /) -> tuple[str, ...]: ...
    def start(self, group: int | str = ..., /) -> int: ...
    def end(self, group: int | str = ..., /) -> int: ...
    def span(self, group: int | str = ..., /) -> tuple[int, int]: ...


class Pattern(Protocol):
    """Likewise for `re.Pattern`."""

    @property
    def pattern(self) -> str: ...
    @property
    def groupindex(self) -> Mapping[str, int]: ...
    def __hash__(self) -> int: ...
    def sub(self, repl: str | Callable[[Match], str], string: str, count: int = ...) -> str: ...
    def split(self, string: str, maxsplit: int = ...) -> list[str | Any]: ...
    def match(self, string: str, pos: int = ..., endpos: int = ...) -> Match | None: ...
    def fullmatch(self, string: str, pos: int = ..., endpos: int = ...) -> Match | None: ...
    def search(self, string: str, pos: int = ..., endpos: int = ...) -> Match | None: ...
    def finditer(self, string: str, pos: int = ..., endpos: int = ...) -> Iterator[Match]: ...
    def findall(self, string: str, pos: int = ..., endpos: int = ...) -> list[Any]: ...


def compiled(pattern: str, flags: int = 0) -> Pattern:
    """As `re.compile`, but nothing is cached, so keep the result."""
    return Translated(pattern, flags) if _IS_TRANSLATED and len(pattern) < _LONGEST else re.compile(pattern, flags)


@twinned
class Translated:
    """It is translated when it is first used, and `re` compiles it only if the compiled core declines."""

    __slots__ = ("__dict__", "_flags", "_program", "pattern")

    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def _translated(self) -> Program | None:
        from fidelity.syntax.patterns.programs import translated

        return translated(self.pattern, self._flags)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    @property
    def groupindex(self) -> Mapping[str, int]:
        return self._regex.groupindex

    @twinned
    def sub(self, repl: str | Callable[[Match], str], string: str, count: int = 0) -> str:
        return self._regex.sub(repl, string, count)

    @twinned
    def split(self, string: str, maxsplit: int = 0) -> list[Any]:
        return self._regex.split(string, maxsplit)

    @twinned
    def match(self, string: str, pos: int = 0, endpos: int = maxsize) -> Match | None:
        return self._regex.match(string, pos, endpos)

    @twinned
    def fullmatch(self, string: str, pos: int = 0, endpos: int = maxsize) -> Match | None:
        return self._regex.fullmatch(string, pos, endpos)

    @twinned
    def search(self, string: str, pos: int = 0, endpos: int = maxsize) -> Match | None:
        return self._regex.search(string, pos, endpos)

    @twinned
    def finditer(self, string: str, pos: int = 0, endpos: int = maxsize) -> Iterator[Match]:
        return self._regex.finditer(string, pos, endpos)

    @twinned
    def findall(self, string: str, pos: int = 0, endpos: int = maxsize) -> list[Any]:
        return self._regex.findall(string, pos, endpos)
