"""What Python demands of lines together: the order of clauses, and the rules that span a statement."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.syntax.patterns import compiled
from fidelity.syntax.python import kinds
from fidelity.syntax.python.compiling import Context, Scope, block_fault
from fidelity.syntax.python.lines import Line, code_of
from fidelity.syntax.python.statements import note_fault
from fidelity.tree import Group, Node, Source

#: The clauses that each clause may follow.
FOLLOWS = {
    "elif": ("if", "elif"),
    "else": ("if", "elif", "for", "while", "except"),
    "except": ("try", "except"),
    "finally": ("try", "except", "try else"),
}
_AWAITED = {"try": (("except", "finally"), "except or finally"), "@": (("@", "def", "class"), "def or class")}
# Where these stand, a statement may fail to compile although each of its lines does.
_SPANNING_RULES = compiled(r"(?:^|[:;])[ \t]*+(?:nonlocal|global|case|async\s++def|except\s*+[*:])", re.MULTILINE)
_FUTURE = compiled(r"from\s++__future__\b")
_LONGEST_COMPILED = 500_000


class Last(NamedTuple):
    """The last line so far in a block: its first word, or None if it is broken, and its node."""

    word: str | None
    node: Node | None = None


UNBEGUN, UNKNOWN = Last(""), Last(None)


class Rules:
    """`module` is the list to which the top-level nodes are being added."""

    def __init__(self, source: Source, scope: Scope, module: Sequence[Node]) -> None:
        self._source = source
        self._scope = scope
        self._module = module
        #: The lines of the current top-level statement, or None if it has a fault already.
        self._statement: list[Line] | None = []
        self._futures_allowed = True

    def fault(self, fault: str, node: Node) -> None:
        note_fault(self._source, fault, node)
        self.give_up_statement()

    def give_up_statement(self) -> None:
        self._statement = None

    def check_line(self, line: Line, word: str, node: Node, last: Last, context: Context) -> Last:
        """Check that the line may follow the last of its block, whose place it takes."""
        if self._statement is not None:
            self._statement.append(line)
        if last.word in _AWAITED and word not in _AWAITED[last.word][0]:
            self.check_end(last)
        elif word in FOLLOWS and last.word is not None and last.word not in FOLLOWS[word]:
            self.fault(f"{word} continues no statement that takes it", node)
        elif context.in_match and word != "case":
            self.fault("expected case", node)
        # IPython compiles each statement of a cell by itself.
        if self._scope != "cell" and (self._futures_allowed or word == "from"):
            self._check_future(line, node)
        return Last("try else" if word == "else" and last.word in ("except", None) else word, node)

    def check_end(self, last: Last) -> None:
        """Check that the line needs no other after it."""
        if last.word in _AWAITED and last.node:
            self.fault(f"expected {_AWAITED[last.word][1]}", last.node)

    def end_statement(self) -> None:
        """Check the rules that span the lines of the top-level statement that has just ended."""
        lines, self._statement = self._statement, []
        if not lines or lines[-1].end - lines[0].start > _LONGEST_COMPILED:
            return
        source, text = self._source, self._source.text
        start, end = lines[0].start, lines[-1].end
        if not _SPANNING_RULES.search(text, start, end) or any(line.is_magic for line in lines):
            return

        # The fault is a node's title, so that `record` spares the candidate what the seed has compiled.
        def check(start: int, end: int) -> Node:
            code = ((line.indent, code_of(text, line.start, line.end).text) for line in lines)
            return Group(kinds.MODULE, (), start, end, title=block_fault(code, self._scope))

        fault = source.record(start, end, check, "rules that span lines").title
        if isinstance(fault, tuple):
            index, reason = fault
            statement = next(node for node in reversed(self._module) if node.kind is not kinds.COMMENT)
            note_fault(source, reason, statement, (lines[index].start, lines[index].end))

    def _check_future(self, line: Line, node: Node) -> None:
        if _FUTURE.match(self._source.text, line.start):
            if not self._futures_allowed:
                self.fault("imports from __future__ must come first", node)
        elif node.kind is not kinds.DOCSTRING or any(each.kind is not kinds.COMMENT for each in self._module):
            self._futures_allowed = False
