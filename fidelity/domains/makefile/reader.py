"""A whole makefile: which lines are recipes, and of which rule.

Conditionals stay flat, as lines among the others, so that a lost `endif` moves nothing. They may
cut across rules too, which no nesting could show.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from fidelity.domains.makefile.defines import Defines, opens_define
from fidelity.domains.makefile.statements import (
    CONDITIONAL,
    DECLARATION,
    DECLARATIONS,
    EXPANSION,
    RULE,
    VARIABLE,
    Statement,
    comment_start,
    read_recipe_line,
)
from fidelity.syntax.comments import Comment
from fidelity.syntax.patterns import compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.stretches import clipped
from fidelity.syntax.tokens import UnreadableError, read_or_keep
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, placed_children

MISSING_TAB = "missing-tab"
MISSING_RULE = "missing-rule"

MAKEFILE = Kind("makefile", "essential", ordered=True)

# A line that does not end in a backslash needs no closer look.
_LINE = compiled(r"(?:[ \t]*+\n)*+([ \t]*+)(.++(?<!\\)|(?:[^\n\\]++|\\[\s\S])++)")
_MISSPELT_DEFINE = compiled(r"\w++[ \t]++[^\s=:]++[ \t]*+=?")
# Lines that people do indent after a rule, and do not mean as a recipe.
_NO_COMMAND = compiled(r"\$[({](?:error|warning|info|eval|call|foreach|if) |(?:\w++ )?\S++[ \t]++[:+?!]*+=")
_ONE_SHELL = compiled(r"^\.ONESHELL[ \t]*+:", re.MULTILINE)
_OTHER_LANGUAGE = compiled(r"^SHELL[ \t]*+:?=.*(?:python|perl|ruby|node)", re.MULTILINE)
_LONGEST_CONDITION = 32


@dataclass(slots=True)
class _Conditional:
    """One that is open. Whether a tab starts a recipe is kept for where it starts, and for its branches' ends."""

    line: Node
    title: str
    after_rule: bool
    ends_after_rule: bool = False
    has_else: bool = False
    #: The rule in whose recipe it starts.
    rule: Node | None = None


def read_makefile(source: Source) -> Group:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._defines = Defines(source.text)
        self._records: list[Node] = []
        self._comments: list[tuple[int, int]] = []
        #: Where the comments start that give a rule's help.
        self._help: set[int] = set()
        self._conditionals: list[_Conditional] = []
        self._condition = ""
        self._prefix = "\t"
        self._after_rule = False
        # The rule that is open, its indentation, and its recipe so far.
        self._rule: Node | None = None
        self._indent = 0
        self._recipe: list[Node] = []
        # Conditional lines since then. The next line shows whether they belong to the recipe.
        self._waiting: list[tuple[Node, _Conditional | None]] = []
        self._one_shell = ".ONESHELL" in self._text and _ONE_SHELL.search(self._text) is not None
        self._never_shell = self._one_shell and _OTHER_LANGUAGE.search(self._text) is not None
        self._literal = self._never_shell

    def read(self) -> Group:
        text, at = self._text, 0
        while line := _LINE.match(text, at):
            margin, (start, at) = line.start(1), line.span(2)
            if self._after_rule and text[margin] == self._prefix:
                self._add_recipe(self._recipe_line(margin + 1, at))
            elif text[start] == "#":
                self._comments.append((start, at))
            else:
                at = self._statement(margin, start, at)
        self._close_rule()
        for conditional in self._conditionals:
            self._source.problem(SYNTAX, "the conditional has no endif", conditional.line)
        # A comment above `.PHONY: all` speaks of the rule below.
        subjects = [record for record in self._records if record.kind is not DECLARATION]
        comments = place_comments(self._source, self._comments, subjects)
        return Group(MAKEFILE, [*self._records, *(map(self._with_help_marker, comments) if self._help else comments)])

    def _with_help_marker(self, comment: Node) -> Node:
        """In `build: ## Build it`, the second sign is what a `help` target searches for."""
        if comment.start not in self._help or not isinstance(comment, Comment):
            return comment
        marked = Comment(self._text[comment.start : comment.end], comment.start, comment.end)
        marked.subject = comment.subject
        return marked

    def _recipe_line(self, start: int, end: int) -> Node:
        source = self._source
        problems = source.problem_count if self._one_shell else 0
        node = source.record(start, end, self._read_recipe_line, (self._literal, self._prefix))
        # With one shell for the whole recipe, a quote or a here-document runs on over the next lines.
        if self._one_shell and not self._literal and (source.problem_count > problems or "<<" in self._text[start:end]):
            source.forget_problems(problems)
            self._literal = True
        return node

    def _read_recipe_line(self, start: int, end: int) -> Node:
        return read_recipe_line(self._source, start, end, literal=self._literal, prefix=self._prefix)

    def _add_recipe(self, line: Node) -> None:
        if self._rule is None:
            self._records.append(line)
            return
        for node, conditional in self._waiting:
            self._recipe.append(node)
            if conditional and conditional.line is node:
                conditional.rule = self._rule
        self._waiting.clear()
        self._recipe.append(line)

    def _close_rule(self) -> None:
        rule, recipe, waiting = self._rule, self._recipe, self._waiting
        if rule is None:
            return
        own = len(waiting)
        while own and not ((conditional := waiting[own - 1][1]) and conditional.rule is rule):
            own -= 1
        if own:
            recipe += [node for node, _ in waiting[:own]]
        if recipe:
            children = [*placed_children(rule), *recipe]
            rule = Group(RULE, children, rule.start, recipe[-1].end, key=rule.key, title=rule.title)
        self._records.append(rule)
        for node, _ in waiting[own:]:
            self._records.append(node)
        self._rule, self._recipe, self._waiting, self._literal = None, [], [], self._never_shell

    def _statement(self, margin: int, start: int, line_end: int) -> int:
        """Read the line that is no recipe by its first character, and say where the next may start."""
        source, line = self._source, self._text[start:line_end]
        end = start + comment_start(line) if "#" in line else line_end
        problems = source.problem_count
        node: Node | None
        try:
            if "define" in line and opens_define(line):
                return self._define(start, end, line_end)
            node = source.record(start, end, self._read, self._condition)
        except UnreadableError as error:
            node, fault = None, str(error)
            if _MISSPELT_DEFINE.fullmatch(line) and (closer := self._defines.stray_endef(line_end)):
                self._add(source.raw(start, closer, "endef has no define"), 0)
                return closer
        if (node is None or margin < start) and (code := self._misplaced_recipe(node, margin, start, line_end)):
            source.forget_problems(problems)
            self._add_recipe(node := self._recipe_line(start, line_end))
            message = "the recipe follows no rule" if code == MISSING_RULE else "the recipe line has no tab"
            source.problem(code, message, node)
            self._after_rule = True
            return line_end
        if end < line_end:
            self._comments.append((end, line_end))
            if node is not None and node.kind is RULE and self._text.startswith("##", end):
                self._help.add(end)
        if node is None:
            self._close_rule()
            self._records.append(source.raw(start, end, fault))
            # It may be a rule that lost its colon.
            self._after_rule = self._after_rule or self._text.startswith(self._prefix, line_end + 1)
        elif node.kind is CONDITIONAL:
            self._conditional(node)
        else:
            self._add(node, start - margin)
        return line_end

    def _read(self, start: int, end: int) -> Node:
        return Statement(self._source, start, end, self._condition).read()

    def _misplaced_recipe(self, node: Node | None, margin: int, start: int, end: int) -> str | None:
        """The problem, if the line is meant as a recipe though make would not take it for one."""
        text = self._text
        if node is not None and (node.kind is CONDITIONAL or _NO_COMMAND.match(text, start)):
            return None
        if text[margin] == self._prefix:
            return MISSING_RULE if node is None or node.kind in (RULE, EXPANSION) else None
        if not self._after_rule or self._rule is None:
            return None
        # After a conditional line, only more of the recipe shows that it goes on.
        goes_on = not self._waiting or (node is None and text.startswith(self._prefix, end + 1))
        adjoins = goes_on and not text.endswith("\n\n", 0, margin)
        if node is None:
            return MISSING_TAB if adjoins or margin < start else None
        # `docker run -v a:b` would pass for a rule, and `CC=gcc make` for an assignment.
        indented = start - margin > self._indent and (node.kind is EXPANSION or adjoins)
        return MISSING_TAB if indented else None

    def _add(self, node: Node, indent: int) -> None:
        self._close_rule()
        self._after_rule = node.kind is RULE
        if node.kind is RULE:
            self._rule, self._indent = node, indent
        elif node.kind is DECLARATIONS:
            self._records += placed_children(node)
            self._after_rule = not (node.name or "").endswith("export")
        else:
            self._records.append(node)
            if node.kind is VARIABLE and node.key == ".RECIPEPREFIX":
                # A reference there is how one writes a blank.
                self._prefix = node.children[-1].meaning[:1].replace("$", " ") or "\t"

    def _conditional(self, line: Node) -> None:
        opened, meaning = self._conditionals, line.meaning
        conditional = opened[-1] if opened else None
        if meaning.startswith("if"):
            opened.append(conditional := _Conditional(line, clipped(meaning, _LONGEST_CONDITION), self._after_rule))
            self._source.check_depth(len(opened))
        elif conditional is None:
            self._source.problem(SYNTAX, f"{meaning.partition(' ')[0]} is in no conditional", line)
        elif meaning.startswith("endif"):
            opened.pop()
            self._after_rule |= conditional.ends_after_rule or (conditional.after_rule and not conditional.has_else)
        else:
            if conditional.has_else:
                self._source.problem(SYNTAX, "the conditional has an else already", line)
            conditional.has_else = meaning == "else"
            title = f"else of {conditional.line.meaning}" if meaning == "else" else meaning
            conditional.title = clipped(title, _LONGEST_CONDITION)
            conditional.ends_after_rule |= self._after_rule
            self._after_rule = conditional.after_rule
        self._condition = opened[-1].title if opened else ""
        if self._rule is None:
            self._records.append(line)
        else:
            self._waiting.append((line, conditional))

    def _define(self, start: int, header_end: int, line_end: int) -> int:
        source = self._source
        body_end, end, is_closed = self._defines.extent(start, line_end)
        body = min(line_end + 1, body_end), body_end

        def read(start: int, end: int) -> Node:
            return Statement(source, start, header_end, self._condition).define(body, end)

        node = read_or_keep(source, start, end, lambda start, end: source.record(start, end, read, self._condition))
        if not is_closed:
            source.problem(SYNTAX, "the define has no endef", node, (start, header_end))
        if header_end < line_end:
            self._comments.append((header_end, line_end))
        self._add(node, 0)
        return end
