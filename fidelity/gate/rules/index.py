"""The rules that may match, found without trying each: a batch of edits may have a rule for every cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from fidelity.align.places import SEPARATOR
from fidelity.gate.rules.parts import Part
from fidelity.gate.rules.rule import Rule


class RuleIndex:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._anywhere: list[Rule] = []
        self._by_path: dict[str, list[Rule]] = defaultdict(list)
        self._by_clue: dict[str, list[Rule]] = defaultdict(list)
        #: The length of the longest `before` that has several tokens, and so may quote what stands around a value.
        self.longest_phrase = max(
            (len(rule.before.text) for rule in rules if rule.before and len(rule.before.tokens(True)) > 1), default=0
        )
        for rule in rules:
            wanted = next((each for each in (rule.before, rule.after) if each and each.text.strip()), None)
            if rule.path is not None and "*" not in rule.path and "?" not in rule.path:
                # Its first step may be the name of a file.
                for path in {rule.path, rule.path.partition(SEPARATOR)[2]}:
                    self._by_path[path].append(rule)
            elif wanted:
                for clue in wanted.clues():
                    self._by_clue[clue].append(rule)
            elif rule.code is None:
                self._anywhere.append(rule)

    def for_parts(self, parts: Sequence[Part], keys: Iterable[str] = ()) -> list[Rule]:
        """`keys` are those of the tokens around the parts."""
        found = list(self._anywhere)
        if self._by_path:
            found += (rule for part in parts for path in part.paths for rule in self._by_path.get(path, ()))
        if self._by_clue:
            clues = dict.fromkeys([*keys, *(clue for part in parts for side in part.sides for clue in side.clues())])
            found += (rule for clue in clues for rule in self._by_clue.get(clue, ()))
        return list(dict.fromkeys(found))
