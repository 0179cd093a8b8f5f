"""Which files a rule's targets may stand for, as far as the makefile itself shows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from fidelity.domains.makefile.references import with_references
from fidelity.domains.makefile.statements import RULE, TARGET, VARIABLE
from fidelity.syntax.patterns import compiled
from fidelity.syntax.shell import unmasked
from fidelity.tree import Node

_PLAIN_REFERENCE = compiled(r"\$\(([\w.-]++)\)")
_UNKNOWN = compiled(r"[%)}]|\$.")
# These keep the time linear.
_MOST_STEPS = 300
_LONGEST_WORD = 1000
_MOST_PATTERNS = 100


def is_pattern(target: str) -> bool:
    """A `%` in a reference is most likely that of a substitution."""
    return "%" in target.partition("$")[0] or "%" in target.rpartition(")")[2]


class Targets:
    """Follows plain references to every value that the file gives them, under any condition. No function is called."""

    def __init__(self, statements: Sequence[Node]) -> None:
        self._words: dict[str | None, list[str]] = {}
        self._expansions: dict[str, list[str]] = {}
        for node in statements:
            if node.kind is VARIABLE and node.key == node.name:
                self._words.setdefault(node.name, []).extend(_masked(node.children[-1].meaning).split())
        rules = (node for node in statements if node.kind is RULE)
        written = (child.meaning for rule in rules for child in rule.children if child.kind is TARGET)
        self._patterns = set(filter(is_pattern, self.named(written)))

    def named(self, targets: Iterable[str]) -> set[str]:
        """The targets as written, and all that they may expand to."""
        return {name.removeprefix("./") for target in targets for name in (target, *self.expansions(target))}

    def expansions(self, word: str) -> list[str]:
        if "$" not in word:
            return [word]
        if word not in self._expansions:
            self._expansions[word] = found = []
            words = [_masked(word)]
            for each in words:
                known = (use for use in _PLAIN_REFERENCE.finditer(each) if use[1] in self._words)
                if len(each) > _LONGEST_WORD or not (use := next(known, None)):
                    found.append(unmasked(each))
                    continue
                values = self._words[use[1]][: _MOST_STEPS - len(words)] or [""] * (len(words) < _MOST_STEPS)
                fresh = (value for value in values if use[0] not in value and len(value) <= _LONGEST_WORD)
                words += filter(None, (each[: use.start()] + value + each[use.end() :] for value in fresh))
        return self._expansions[word]

    def rivals(self, pattern: str) -> list[str] | None:
        """The file's patterns that may match a file that this one matches, or None if there are too many to tell."""
        if len(self._patterns) > _MOST_PATTERNS:
            return None
        return [other for other in self._patterns if _overlap(pattern, other)]


def _masked(text: str) -> str:
    """The text with only its plain references showing."""
    return with_references(text)[0]


def _overlap(first: str, second: str) -> bool:
    # A rule that matches anything is not tried where another matches.
    if "%" in (first, second):
        return first == second
    (head, *_, tail), (other_head, *_, other_tail) = _UNKNOWN.split(first), _UNKNOWN.split(second)
    if not (tail.endswith(other_tail) or other_tail.endswith(tail)):
        return False
    # A pattern without a slash is matched against the last part of a path.
    comparable = ("/" in first and "/" in second) or {"/", "$"}.isdisjoint(first + second)
    return not comparable or head.startswith(other_head) or other_head.startswith(head)
