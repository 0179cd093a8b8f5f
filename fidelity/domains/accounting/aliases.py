"""Account aliases, which ledger expands once and hledger in a chain."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fidelity.domains.accounting.patterns import LONGEST_NAME, search_cost
from fidelity.syntax.patterns import Match, Pattern, compiled
from fidelity.tree import Node, Source

_GROUP_NUMBER = compiled(r"\\([0-9])")


class Setting(NamedTuple):
    """A shorthand in force, with the directive that set it and the file that holds that."""

    value: str
    directive: Node
    source: Source


class Alias(NamedTuple):
    """pattern: for a name between slashes, what `bounded_pattern` gave."""

    name: str
    setting: Setting
    pattern: tuple[Pattern, int] | None = None


class Aliases:
    """The aliases in force, in the order of their directives."""

    def __init__(self, aliases: Iterable[Alias] = ()) -> None:
        self._all: list[Alias] = []
        #: Indexes by name, with those of all the patterns under `/`.
        self._indexes: dict[str, list[int]] = {}
        for alias in aliases:
            self.add(alias)

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[Alias]:
        return iter(self._all)

    def add(self, alias: Alias) -> None:
        self._indexes.setdefault("/" if alias.name[0] == "/" else alias.name, []).append(len(self._all))
        self._all.append(alias)

    def expanded_once(self, name: str) -> tuple[str, list[Setting]] | None:
        """As ledger does it: by the alias of the whole name, or else of its first part."""
        for wanted in (name, name.partition(":")[0]):
            if wanted != "/" and wanted in self._indexes:
                setting = self._all[self._indexes[wanted][-1]].setting
                return setting.value + name[len(wanted) :], [setting]
        return None

    def expanded_in_turn(self, name: str, source: Source, *, top_level: bool) -> tuple[str, list[Setting]]:
        """As hledger does it: each alias, the latest first, works on what the one before left.

        Without `top_level`, those of a single word are passed over.
        """
        settings: list[Setting] = []
        bound = len(self._all)
        while True:
            ends = [end for end, mark in enumerate(name[:LONGEST_NAME]) if mark == ":"] + [len(name)]
            prefixes = [name[:end] for end in ends[not top_level :]]
            bound = max(self._last_before(key, bound) for key in ("/", *prefixes))
            if bound < 0:
                return name, settings
            alias = self._all[bound]
            source.unpack(len(name))
            renamed = (
                _substituted(name, alias, source)
                if alias.name[0] == "/"
                else alias.setting.value + name[len(alias.name) :]
            )
            if renamed != name:
                source.unpack(len(renamed))
                name = renamed
                settings.append(alias.setting)

    def _last_before(self, key: str, bound: int) -> int:
        indexes = self._indexes.get(key, ())
        position = bisect_left(indexes, bound)
        return indexes[position - 1] if position else -1


def _substituted(name: str, alias: Alias, source: Source) -> str:
    if alias.pattern is None or len(name) > LONGEST_NAME:
        # It may apply, so the name must differ from one that it does not reach.
        return f"{name} (under alias {alias.name})"
    pattern, power = alias.pattern
    target = alias.setting.value
    source.unpack(search_cost(name, power))

    def replacement(match: Match) -> str:
        source.unpack(16 + len(target) * (1 + len(name) * ("\\" in target)))
        groups = (match[0], *match.groups(""))
        return _GROUP_NUMBER.sub(lambda number: "".join(groups[int(number[1]) :][:1]), target)

    return pattern.sub(replacement, name)
