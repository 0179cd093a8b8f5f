"""What a statement depends on, and what it decides, while make reads the file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from fidelity.domains.makefile import stakes
from fidelity.domains.makefile.stakes import Effects
from fidelity.domains.makefile.statements import (
    CONDITIONAL,
    DECLARATION,
    DIRECTIVE,
    EXPANSION,
    OPERATOR,
    ORDER_ONLY,
    PREREQUISITE,
    RECIPE_LINE,
    RULE,
    SEPARATOR,
    TARGET,
    TARGET_PATTERN,
    VARIABLE,
)
from fidelity.domains.makefile.targets import Targets, is_pattern
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Node

# A name that ends in `$` is computed.
_REFERENCE = compiled(r"\$[({](?:(?:call|value|origin|flavor)\s++)?([^\s:,(){}$]*+[\s$]?)|\$(\w)")
_TESTED = compiled(r"(?:else )?ifn?def (.*)")
_SUFFIX_OR_SPECIAL = compiled(r"\.[^/]*+")
# What a compiler writes: rules without recipes, and nothing else.
_DEPENDENCY_FILE = compiled(r"\.(?:d|deps?|depend)\)*+$")
_FILE_WIDE = (".POSIX", ".SECONDEXPANSION")
#: A statement that reaches more variables than this is taken to depend on all.
_MOST_VARIABLES = 100


def effects_of(statements: Sequence[Node], depths: Sequence[int]) -> list[Effects]:
    """depths: how many conditionals each statement is in."""
    scope = _Scope(statements)
    found = []
    placed = list(zip(statements, depths, strict=True))
    decided = any(_names_the_goal(node) and not depth for node, depth in placed)
    for node, depth in placed:
        found.append(effects := scope.effects(node))
        if node.key == ".DEFAULT_GOAL" and not node.children[-1].meaning:
            decided = False
        if node.kind is RULE and (goal := _goal(node)):
            effects.uses.add(stakes.DEFAULT_GOAL)
            if not decided:
                effects.sets.add(stakes.DEFAULT_GOAL)
                decided = not depth and scope.is_surely_a_goal(goal)
        elif not decided and (stakes.UNSEEN_VARIABLES in effects.sets or _is_include(node)):
            effects.sets.add(stakes.DEFAULT_GOAL)
    # Such a recipe belongs to the last rule of whichever branch was taken.
    shared = ends_branch = False
    for effects, (node, depth) in zip(reversed(found), reversed(placed), strict=True):
        outlasts = _outlasts_its_branch(node)
        if outlasts or (shared and ends_branch):
            effects.sets.add(stakes.EVERYTHING)
        ends_branch = node.kind is CONDITIONAL
        shared = outlasts or (shared and (ends_branch or depth > 0))
    return found


def _names_the_goal(node: Node) -> bool:
    """Make defines the variable itself, so `?=` does nothing."""
    named = node.kind is VARIABLE and node.key == ".DEFAULT_GOAL"
    return named and _operator(node) != "?=" and bool(node.children[-1].meaning)


def _is_include(node: Node) -> bool:
    return node.kind is DIRECTIVE and "include" in (node.name or "")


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
    return next((each for each in targets if not (is_pattern(each) or _SUFFIX_OR_SPECIAL.fullmatch(each))), None)


def _parts(kinds: set[Kind]) -> list[str]:
    """What a rule with such children decides about its targets."""
    parts = [stakes.STEM] if TARGET_PATTERN in kinds else []
    if kinds & {SEPARATOR, CONDITIONAL}:
        return [*parts, stakes.RECIPE, stakes.PREREQUISITES]
    # The prerequisites of the rule with the recipe come first, wherever it stands.
    if RECIPE_LINE in kinds:
        return [*parts, stakes.RECIPE]
    return [*parts, stakes.PREREQUISITES] if kinds & {PREREQUISITE, ORDER_ONLY} else parts


def _names(text: str) -> set[str]:
    """The variables that a text refers to. A function's name has a blank after it."""
    return {name or letter for name, letter in _REFERENCE.findall(text)}


def _operator(variable: Node) -> str:
    return next(child.meaning for child in variable.children if child.kind is OPERATOR)


class _Scope:
    """The variables of one file, under all its conditions at once."""

    def __init__(self, statements: Sequence[Node]) -> None:
        self._targets = Targets(statements)
        self._includes = any(_is_include(node) and not self._lists_dependencies(node) for node in statements)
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

    def is_surely_a_goal(self, target: str) -> bool:
        """A reference may turn out to be a pattern, or nothing."""
        if any(map(is_pattern, self._targets.expansions(target))):
            return False
        return not target.startswith("$") or not self._filled.isdisjoint(_names(target))

    def _lists_dependencies(self, include: Node) -> bool:
        files = [name for child in include.children for name in self._targets.expansions(child.meaning)]
        return bool(files) and all(map(_DEPENDENCY_FILE.search, files))

    def effects(self, node: Node) -> Effects:
        effects = Effects(set(), {stakes.EVERYTHING})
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
                effects.sets.add(stakes.EVERYTHING)
            effects.claim(stakes.OUTSIDE)
        else:  # a recipe apart from its rule, or what could not be read
            effects.sets.add(stakes.EVERYTHING)
        return effects

    def _assignment(self, node: Node, effects: Effects) -> None:
        name, operator, value = node.name or "", _operator(node), node.children[-1].meaning
        targets = [child.meaning for child in node.children if child.kind is TARGET]
        self._expand([name, *targets], effects)
        if not targets:
            _assign(name, effects)
        elif operator == "?=":
            effects.uses.update((name, stakes.UNSEEN_VARIABLES))
        for target in self._targets.named(targets):
            effects.claim((stakes.SET_FOR_TARGET, name, "%" if "%" in target else target))
        # `+=` expands at once if the variable is simple, which an included file may have made it.
        if operator not in ("=", "?=", "+=") or (operator == "+=" and (self._includes or name in self._simple)):
            self._expand([f"$(shell {value})" if operator == "!=" else value], effects)
        # A target's variable may be expanded from another of that target.
        if targets:
            effects.uses.update([(stakes.USED_FOR_TARGET, used) for used in effects.uses if isinstance(used, str)])
            effects.sets.add((stakes.USED_FOR_TARGET, name))

    def _rule(self, node: Node, effects: Effects) -> None:
        header = [child for child in node.children if child.kind is not RECIPE_LINE]
        lines = [child.meaning for child in header if child.kind is CONDITIONAL]
        self._expand([f"$({each[1]})" for line in lines if (each := _TESTED.match(line))], effects)
        self._expand([child.meaning for child in header], effects)
        # A command in a rule's line lists files, and changes none.
        effects.sets.discard(stakes.OUTSIDE)
        kinds = {child.kind for child in node.children}
        parts = _parts(kinds)
        for target in self._targets.named(child.meaning for child in header if child.kind is TARGET):
            if target in _FILE_WIDE:
                effects.sets.add(stakes.EVERYTHING)
            elif target == ".SUFFIXES":
                effects.claim(stakes.PATTERN_RULES)
            elif not is_pattern(target) or TARGET_PATTERN in kinds:
                effects.claim(*((part, target) for part in parts))
            elif (rivals := self._targets.rivals(target)) is None or SEPARATOR in kinds:
                effects.claim(stakes.PATTERN_RULES)
            else:
                effects.sets.add((stakes.PATTERN, target))
                effects.uses.update([stakes.PATTERN_RULES, *((stakes.PATTERN, rival) for rival in rivals)])

    def _directive(self, node: Node, effects: Effects) -> None:
        words = [child.meaning for child in node.children]
        self._expand(words, effects)
        if node.name == "vpath":
            effects.claim(stakes.SEARCH_PATH)
        elif (node.name or "").endswith("undefine"):
            _assign(" ".join(words), effects)
        elif _is_include(node) and self._lists_dependencies(node):
            effects.claim(stakes.INCLUDED_PREREQUISITES)
        else:
            effects.claim(stakes.UNSEEN_VARIABLES, stakes.PATTERN_RULES, stakes.SEARCH_PATH, stakes.OUTSIDE)

    def _expand(self, texts: Iterable[str], effects: Effects) -> None:
        """Note that the texts are expanded at once, and with them the variables that they reach."""
        waiting = [name for text in texts if "$" in text for name in _names(text)]
        seen = set(waiting)
        while waiting and len(seen) <= _MOST_VARIABLES:
            further = self._deferred.get(waiting.pop(), set())
            if len(further) > _MOST_VARIABLES:
                effects.sets.add(stakes.EVERYTHING)
                return
            waiting += further - seen
            seen |= further
        functions = {name.strip() for name in seen if name[-1:].isspace()}
        if len(seen) > _MOST_VARIABLES or "eval" in functions:
            effects.sets.add(stakes.EVERYTHING)
            return
        if seen:
            effects.uses.update(seen, functions, (stakes.UNSEEN_VARIABLES,))
        if ".DEFAULT_GOAL" in seen:
            effects.uses.add(stakes.DEFAULT_GOAL)
        if any(name.endswith("$") for name in seen):
            effects.uses.add(stakes.SOME_VARIABLE)
        if "shell" in functions or "file" in functions:
            effects.claim(stakes.OUTSIDE)
            effects.uses.update(("SHELL", ".SHELLFLAGS", "PATH"))
        elif "wildcard" in functions or "realpath" in functions:
            effects.uses.add(stakes.OUTSIDE)


def _assign(name: str, effects: Effects) -> None:
    effects.claim(name)
    effects.sets.add(stakes.SOME_VARIABLE)
    effects.uses.add(stakes.UNSEEN_VARIABLES)
    if "$" in name:
        effects.sets.add(stakes.UNSEEN_VARIABLES)
    elif name == ".DEFAULT_GOAL":
        effects.sets.add(stakes.DEFAULT_GOAL)
