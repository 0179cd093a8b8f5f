"""What a statement depends on, and what it decides, while make reads the file."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from fidelity.domains.makefile.statements import (
    CONDITIONAL,
    DECLARATION,
    DIRECTIVE,
    EXPANSION,
    OPERATOR,
    RECIPE_LINE,
    RULE,
    TARGET,
    TARGET_PATTERN,
    VARIABLE,
)
from fidelity.tree import Node

# What statements contend for, besides the variables, which go by their names.
_EVERYTHING = ("everything",)
_SOME_VARIABLE = ("some variable",)
_UNSEEN_VARIABLES = ("unseen variables",)
_DEFAULT_GOAL = ("default goal",)
_PATTERN_RULES = ("pattern rules",)
_SEARCH_PATH = ("search path",)
_OUTSIDE = ("outside",)

# A name that ends in `$` is computed.
_REFERENCE = re.compile(r"\$[({](?:(?:call|value|origin|flavor)\s++)?([^\s:,(){}$]*+[\s$]?)|\$(\w)")
_TESTED = re.compile(r"(?:else )?ifn?def (.*)")
_SUFFIX_OR_SPECIAL = re.compile(r"\.[^/]*+")
_FILE_WIDE = (".POSIX", ".SECONDEXPANSION")
#: A statement that reaches more variables than this is taken to depend on all.
_MOST_VARIABLES = 100


class Effects(NamedTuple):
    """Two statements may change places unless one of them sets what the other uses."""

    sets: set[Hashable]
    uses: set[Hashable]

    def claim(self, *things: Hashable) -> None:
        self.sets.update(things)
        self.uses.update(things)


def effects_of(statements: Sequence[Node], depths: Sequence[int]) -> list[Effects]:
    """depths: how many conditionals each statement is in."""
    scope = _Scope(statements)
    found = []
    decided = any(node.key == ".DEFAULT_GOAL" and not depth for node, depth in zip(statements, depths, strict=True))
    for node, depth in zip(statements, depths, strict=True):
        found.append(effects := scope.effects(node))
        if node.kind is RULE and (goal := _goal(node)):
            effects.uses.add(_DEFAULT_GOAL)
            if not decided:
                effects.sets.add(_DEFAULT_GOAL)
                decided = not depth and scope.is_never_empty(goal)
        elif not decided and _UNSEEN_VARIABLES in effects.sets:
            effects.sets.add(_DEFAULT_GOAL)
    # Such a recipe belongs to the last rule of whichever branch was taken.
    if any(map(_outlasts_its_branch, statements)):
        for effects, node, following in zip(found, statements, [*statements[1:], statements[-1]], strict=True):
            if following.kind is CONDITIONAL or _outlasts_its_branch(node):
                effects.sets.add(_EVERYTHING)
    return found


def _outlasts_its_branch(node: Node) -> bool:
    """Whether it is or has a recipe line that comes after the end of its rule's branch."""
    depth = 0
    for line in node.children:
        if line.kind is CONDITIONAL:
            if not depth and not line.meaning.startswith("if"):
                return True
            depth += line.meaning.startswith("if") - line.meaning.startswith("endif")
    return node.kind is RECIPE_LINE


def _goal(rule: Node) -> str | None:
    """The target that is the default goal if this rule comes first."""
    targets = (child.meaning for child in rule.children if child.kind is TARGET)
    return next((each for each in targets if not (_is_pattern(each) or _SUFFIX_OR_SPECIAL.fullmatch(each))), None)


def _is_pattern(target: str) -> bool:
    """A `%` in a reference is most likely that of a substitution."""
    return "%" in target.partition("$")[0] or "%" in target.rpartition(")")[2]


def _names(text: str) -> set[str]:
    """The variables that a text refers to. A function's name has a blank after it."""
    return {name or letter for name, letter in _REFERENCE.findall(text)}


def _operator(variable: Node) -> str:
    return next(child.meaning for child in variable.children if child.kind is OPERATOR)


class _Scope:
    """The variables of one file, under all its conditions at once."""

    def __init__(self, statements: Sequence[Node]) -> None:
        self._includes = any(node.kind is DIRECTIVE and "include" in (node.name or "") for node in statements)
        self._filled: set[str | None] = set()
        self._simple: set[str | None] = set()
        #: What is read when each variable is.
        self._deferred: dict[str | None, set[str]] = {}
        for node in statements:
            if node.kind is VARIABLE:
                value = node.children[-1].meaning
                if value:
                    self._filled.add(node.name)
                if _operator(node) in (":=", ":::="):
                    self._simple.add(node.name)
                else:
                    self._deferred.setdefault(node.name, set()).update(_names(value))

    def is_never_empty(self, target: str) -> bool:
        return not target.startswith("$") or not self._filled.isdisjoint(_names(target))

    def effects(self, node: Node) -> Effects:
        effects = Effects(set(), {_EVERYTHING})
        kind = node.kind
        if kind is VARIABLE:
            self._assignment(node, effects)
        elif kind is RULE:
            self._rule(node, effects)
        elif kind is DIRECTIVE:
            self._directive(node, effects)
        elif kind is CONDITIONAL:
            tested = _TESTED.match(node.meaning)
            self._expand([f"$({tested[1]})" if tested else node.meaning], effects)
        elif kind is DECLARATION:
            keyword, _, name = node.meaning.partition(" ")
            self._expand([name], effects)
            if keyword.endswith("export"):
                _assign(name, effects)
        elif kind is EXPANSION:
            self._expand([node.meaning], effects)
            if not node.meaning.startswith(("$(info ", "$(warning ", "$(error ", "$(shell ")):
                effects.sets.add(_EVERYTHING)
            effects.claim(_OUTSIDE)
        else:  # a recipe apart from its rule, or what could not be read
            effects.sets.add(_EVERYTHING)
        return effects

    def _assignment(self, node: Node, effects: Effects) -> None:
        name, operator, value = node.name or "", _operator(node), node.children[-1].meaning
        targets = [child.meaning for child in node.children if child.kind is TARGET]
        self._expand([name, *targets], effects)
        if not targets:
            _assign(name, effects)
        elif operator == "?=":
            effects.uses.update((name, _UNSEEN_VARIABLES))
        effects.claim(*((name, "%" if "%" in target else target) for target in targets))
        # `+=` expands at once if the variable is simple, which an included file may have made it.
        if operator not in ("=", "?=", "+=") or (operator == "+=" and (self._includes or name in self._simple)):
            self._expand([f"$(shell {value})" if operator == "!=" else value], effects)
        # A target's variable may be expanded from another of that target.
        if targets:
            effects.uses.update([("of a target", used) for used in effects.uses])
            effects.sets.add(("of a target", name))

    def _rule(self, node: Node, effects: Effects) -> None:
        header = [child for child in node.children if child.kind is not RECIPE_LINE]
        lines = [child.meaning for child in header if child.kind is CONDITIONAL]
        self._expand([f"$({each[1]})" for line in lines if (each := _TESTED.match(line))], effects)
        self._expand([child.meaning for child in header], effects)
        static = any(child.kind is TARGET_PATTERN for child in header)
        for target in (child.meaning for child in header if child.kind is TARGET):
            effects.claim(_PATTERN_RULES if _is_pattern(target) and not static else ("target", target))
            if target in _FILE_WIDE:
                effects.sets.add(_EVERYTHING)

    def _directive(self, node: Node, effects: Effects) -> None:
        words = [child.meaning for child in node.children]
        self._expand(words, effects)
        if node.name == "vpath":
            effects.claim(_SEARCH_PATH)
        elif (node.name or "").endswith("undefine"):
            _assign(" ".join(words), effects)
        else:
            effects.claim(_UNSEEN_VARIABLES, _PATTERN_RULES, _SEARCH_PATH, _OUTSIDE)

    def _expand(self, texts: Iterable[str], effects: Effects) -> None:
        """Note that the texts are expanded at once, and with them the variables that they reach."""
        waiting = [name for text in texts if "$" in text for name in _names(text)]
        seen = set(waiting)
        while waiting and len(seen) <= _MOST_VARIABLES:
            further = self._deferred.get(waiting.pop(), set())
            if len(further) > _MOST_VARIABLES:
                effects.sets.add(_EVERYTHING)
                return
            waiting += further - seen
            seen |= further
        functions = {name.strip() for name in seen if name[-1:].isspace()}
        if len(seen) > _MOST_VARIABLES or "eval" in functions:
            effects.sets.add(_EVERYTHING)
            return
        if seen:
            effects.uses.update(seen, functions, (_UNSEEN_VARIABLES,))
        if any(name.endswith("$") for name in seen):
            effects.uses.add(_SOME_VARIABLE)
        if "shell" in functions or "file" in functions:
            effects.claim(_OUTSIDE)
            effects.uses.update(("SHELL", ".SHELLFLAGS", "PATH"))
        elif "wildcard" in functions or "realpath" in functions:
            effects.uses.add(_OUTSIDE)


def _assign(name: str, effects: Effects) -> None:
    effects.claim(name)
    effects.sets.add(_SOME_VARIABLE)
    effects.uses.add(_UNSEEN_VARIABLES)
    if "$" in name:
        effects.sets.add(_UNSEEN_VARIABLES)
    elif name == ".DEFAULT_GOAL":
        effects.sets.add(_DEFAULT_GOAL)
