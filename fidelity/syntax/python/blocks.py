"""Logical lines nested by their indentation.

A clause such as `else` or `except` is a block beside the one that it continues.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from fidelity.syntax.python import kinds, literals
from fidelity.syntax.python.compiling import OPENERS, Context, Scope, block_fault
from fidelity.syntax.python.leaves import Leaves
from fidelity.syntax.python.lines import Line, code_of, logical_lines
from fidelity.syntax.python.statements import DOES_NOT_COMPILE, definition_name, first_word, note_fault, read_line
from fidelity.syntax.tokens import skip
from fidelity.tree import Group, Node, Source, Value, Verbatim

#: The clauses that each clause may follow.
_FOLLOWS = {
    "elif": ("if", "elif"),
    "else": ("if", "elif", "for", "while", "except"),
    "except": ("try", "except"),
    "finally": ("try", "except", "try else"),
}
#: Blocks that are known by their header, whatever becomes of their body.
_WITH_SUBJECT = frozenset(("if", "elif", "while", "for", "with", "match", "case"))
_AWAITED = {"try": (("except", "finally"), "except or finally"), "@": (("@", "def", "class"), "def or class")}
# Where these stand, a statement may fail to compile although each of its lines does.
_SPANNING_RULES = re.compile(r"(?:^|[:;])[ \t]*+(?:nonlocal|global|case|async\s++def|except\s*+[*:])", re.MULTILINE)
_FUTURE = re.compile(r"from\s++__future__\b")
_CELL_MAGICS = re.compile(r"(?:\s*+%%.*+)++")
_ASSIGNED_MAGIC = re.compile(r"([\w., \t]++)=[ \t]*+(?=[!%])")
_LONGEST_COMPILED = 500_000
_DEEPER_THAN_CODE = 1000
# Shared tokens save a third of the memory, but a report quotes them less exactly.
_LARGE_FILE = 200_000


@dataclass(slots=True)
class _Block:
    """An open block. `indent` is that of its body, once a line of that has been seen."""

    context: Context
    children: list[Node] = field(default_factory=list)
    indent: str | None = None
    header: Node | None = None
    title: object = None
    key: str | None = None
    #: The header is broken, so it is no fault whether a body follows or not.
    in_doubt: bool = False
    #: The first word of the last line in the body, and that line's node.
    last_word: str | None = ""
    last: Node | None = None
    #: The index of the first of the decorators that wait for their definition.
    decorated: int | None = None


def read_python(source: Source) -> Group:
    """The statements and comments of a module. What does not compile is noted as a problem."""
    return _Reader(source, "module").read()


def read_ipython(source: Source) -> Group:
    """A cell of IPython: Python with magics, shell escapes and `await` at the top level."""
    return _Reader(source, "cell").read()


class _Reader:
    def __init__(self, source: Source, scope: Scope) -> None:
        self._source = source
        self._text = source.text
        self._leaves = Leaves(source.text)
        self._scope = scope
        self._open = [_Block(Context(scope), indent="")]
        self._comments: list[Line] = []
        #: Neighbouring lines that cannot be read, which make one node and one problem.
        self._broken: list[Line] = []
        #: The lines of the current top-level statement, or None if it has a fault already.
        self._statement: list[Line] | None = []
        self._futures_allowed = True
        #: Where the cell magics end that a cell begins with.
        self._heading_end = skip(_CELL_MAGICS, source.text, 0)

    def read(self) -> Group:
        lines = logical_lines(self._text, self._source.check_depth, magics=self._scope == "cell")
        if self._scope == "cell":
            lines = _without_margin(lines)
        for line in lines:
            if self._text[line.start] == "#":
                self._comments.append(line)
            else:
                self._add(line)
        if self._broken:
            self._add_broken(None)
        self._close_down_to("")
        self._place_comments()
        self._check_order(self._open[0], "", None)
        self._check_statement()
        if (null := self._text.find("\0")) >= 0:
            self._source.problem(DOES_NOT_COMPILE, "does not compile: a null character", at=(null, null + 1))
        if self._scope == "cell":
            self._open[0].children += _closing_semicolon(self._text, lines)
        return Group(kinds.MODULE, self._open[0].children, 0, len(self._text))

    def _add(self, line: Line) -> None:
        if self._broken:
            if self._continues_broken(line):
                self._broken.append(line)
                self._comments.clear()
                return
            self._add_broken(line)
        fault = self._enter(line)
        block = self._open[-1]
        word = "" if line.is_magic else first_word(self._text, line.start)
        if len(self._open) == 1 and word not in _FOLLOWS and block.decorated is None:
            self._check_statement()
        parsed = None if line.fault else self._parse(line, block.context)
        if parsed is None or not parsed.children:
            self._broken.append(line._replace(fault=str(parsed.title) if parsed else line.fault))
            self._statement = None
            return
        nodes = [node.moved(parsed.shift) for node in parsed.children] if parsed.shift else list(parsed.children)
        if fault:
            self._fault(fault, nodes[0])
        if self._statement is not None:
            self._statement.append(line)
        self._check_order(block, word, nodes[0])
        # IPython compiles each statement of a cell by itself.
        if self._scope != "cell" and (self._futures_allowed or word == "from"):
            self._check_future(line, nodes[0])
        if nodes[0].kind is kinds.HEADER:
            self._open_block(line, word, nodes, parsed.title)
        else:
            if word != "@":
                block.decorated = None
            elif block.decorated is None:
                block.decorated = len(block.children)
            block.children += nodes

    def _parse(self, line: Line, context: Context) -> Group:
        if line.is_magic:
            written = self._text[line.start : line.end].rstrip()
            if assigned := _ASSIGNED_MAGIC.match(written):
                names = ", ".join(name.strip() for name in assigned[1].split(","))
                written = f"{names} = {written[assigned.end() :]}"
            magic = Verbatim(kinds.MAGIC, written, line.start, line.end, title=written.partition("\n")[0])
            if written.startswith("%%") and line.start > self._heading_end:
                self._fault("a cell magic must begin its cell", magic)
            return Group(kinds.MODULE, [magic])

        def read(start: int, end: int) -> Group:
            parsed = read_line(self._source, start, end, context)
            if len(self._text) > _LARGE_FILE:
                for node in parsed.children:
                    self._leaves.share(node)
            return parsed

        return self._source.record(line.start, line.end, read, context)

    def _open_block(self, line: Line, word: str, nodes: list[Node], title: object) -> None:
        parent = self._open[-1]
        name = definition_name(self._text, line.start)
        block = _Block(_inside(parent.context, word, self._text.startswith("async", line.start)), nodes)
        block.header, block.title, block.key = nodes[0], title, name
        if word in _WITH_SUBJECT:
            block.key = str(title)
        if name and parent.decorated is not None:
            block.children = parent.children[parent.decorated :] + nodes
            del parent.children[parent.decorated :]
        parent.decorated = None
        self._open.append(block)
        self._source.check_depth(len(self._open))
        if any(node.kind is not kinds.COMMENT for node in nodes[1:]):
            # The body is on the header's line, so no later line belongs to it.
            block.indent = line.indent + " " * _DEEPER_THAN_CODE

    def _continues_broken(self, line: Line) -> bool:
        """Whether this line is broken too, or is the rest of the broken statement."""
        first = self._broken[0]
        if _width(line.indent) < _width(first.indent) or definition_name(self._text, line.start):
            return False
        if _width(line.indent) > _width(first.indent) and not self._is_like_header(first):
            return True
        # The line may yet turn out to be in another block, so what is wrong with it here does not count.
        problems = self._source.problem_count
        is_broken = bool(line.fault) or not self._parse(line, self._open[-1].context).children
        self._source.forget_problems(problems)
        return is_broken

    def _is_like_header(self, first: Line) -> bool:
        last = self._broken[-1]
        ends_in_colon = self._text[last.end - 1] == ":" and (last is first or self._text[last.start] in ")]}")
        return ends_in_colon or first_word(self._text, first.start) in OPENERS

    def _add_broken(self, following: Line | None) -> None:
        first, last = self._broken[0], self._broken[-1]
        self._broken = []
        node = self._source.raw(first.start, last.end, f"does not compile: {first.fault}")
        block = self._open[-1]
        if following and _width(following.indent) > _width(first.indent):
            key = definition_name(self._text, first.start)
            self._open_block(first, first_word(self._text, first.start), [node], key or _first_line(node))
            self._open[-1].in_doubt = True
        else:
            block.children.append(node)
            block.decorated = None
        block.last_word = None

    def _enter(self, line: Line) -> str | None:
        """Make the line's block the innermost one, and say what is wrong with its indentation."""
        indent, block = line.indent, self._open[-1]
        fault = None
        if indent != block.indent:
            if block.indent is None and _width(indent) > _width(outer := self._open[-2].indent or ""):
                block.indent = indent
                fault = None if len(indent) > len(outer) else "tabs and spaces are mixed in the indentation"
            else:
                fault = self._reindent(indent)
        if self._comments:
            self._place_comments()
        return fault

    def _reindent(self, indent: str) -> str | None:
        closed = self._close_down_to(indent)
        block = self._open[-1]
        known = block.indent or ""
        if _width(indent) == _width(known):
            return None if len(indent) == len(known) else "tabs and spaces are mixed in the indentation"
        # A block with no header, so that the lines are not taken for ones that are rightly indented.
        self._open.append(_Block(block.context, indent=indent, title="indented", in_doubt=True, last_word=None))
        self._source.check_depth(len(self._open))
        block.last_word = None
        if closed and closed.in_doubt:
            return None
        return "the indentation matches no outer level" if closed else "unexpected indent"

    def _close_down_to(self, indent: str) -> _Block | None:
        """Close the blocks that are deeper than that, and give the last of them."""
        closed = None
        while (block := self._open[-1]).indent is None or _width(block.indent) > _width(indent):
            if block.indent is None and block.header:
                self._fault("expected an indented block", block.header)
            if self._comments and block.indent is not None:
                self._place_comments(_width(self._open[-2].indent or "") + 1)
            self._check_order(block, "", None)
            closed = self._open.pop()
            if children := block.children:
                end = max(child.end for child in children)
                group = Group(kinds.BLOCK, children, children[0].start, end, key=block.key, title=block.title)
                self._open[-1].children.append(group)
        return closed

    def _place_comments(self, least_width: int = 0) -> None:
        """Give the innermost block the waiting comments, as far as they are indented that much."""
        placed = 0
        for line in self._comments:
            if _width(line.indent) < least_width:
                break
            self._open[-1].children += literals.comments(self._text, line.start, line.end)
            placed += 1
        del self._comments[:placed]

    def _check_order(self, block: _Block, word: str, node: Node | None) -> None:
        """Check that the line, or the end of the block, may follow the last line."""
        before = block.last_word
        if before in _AWAITED and word not in _AWAITED[before][0] and block.last:
            self._fault(f"expected {_AWAITED[before][1]}", block.last)
        elif node and word in _FOLLOWS and before is not None and before not in _FOLLOWS[word]:
            self._fault(f"{word} continues no statement that takes it", node)
        elif node and block.context.in_match and word != "case":
            self._fault("expected case", node)
        block.last_word, block.last = ("try else" if word == "else" and before in ("except", None) else word), node

    def _check_future(self, line: Line, node: Node) -> None:
        if not _FUTURE.match(self._text, line.start):
            self._futures_allowed &= node.kind is kinds.DOCSTRING and not any(
                child.kind is not kinds.COMMENT for child in self._open[0].children
            )
        elif not self._futures_allowed:
            self._fault("imports from __future__ must come first", node)

    def _check_statement(self) -> None:
        """Check the rules that span the lines of the top-level statement that has just ended."""
        lines, self._statement = self._statement, []
        if not lines or lines[-1].end - lines[0].start > _LONGEST_COMPILED:
            return
        source, text = self._source, self._text
        start, end = lines[0].start, lines[-1].end
        if not _SPANNING_RULES.search(text, start, end) or any(line.is_magic for line in lines):
            return

        def check(start: int, end: int) -> Node:
            code = ((line.indent, code_of(text, line.start, line.end).text) for line in lines)
            fault = block_fault(code, self._scope)
            return Group(kinds.MODULE, (), start, end, title=fault)

        fault = source.record(start, end, check, "rules that span lines").title
        if isinstance(fault, tuple):
            line = lines[fault[0]]
            statement = next(node for node in reversed(self._open[0].children) if node.kind is not kinds.COMMENT)
            note_fault(source, fault[1], statement, (line.start, line.end))

    def _fault(self, fault: str, node: Node) -> None:
        note_fault(self._source, fault, node)
        self._statement = None


def _inside(context: Context, word: str, is_async: bool) -> Context:
    if word == "def":
        return Context("async def" if is_async else "def")
    if word == "class":
        return Context("class")
    return Context(context.scope, context.in_loop or word in ("for", "while"), word == "match")


def _without_margin(lines: list[Line]) -> list[Line]:
    """IPython takes the indentation of a cell's first line off every line."""
    margin = lines[0].indent if lines else ""
    return [line._replace(indent=line.indent.removeprefix(margin)) for line in lines] if margin else lines


def _closing_semicolon(text: str, lines: list[Line]) -> list[Node]:
    """At the end of a cell, a semicolon hides the result."""
    last = next((line for line in reversed(lines) if text[line.start] != "#"), None)
    if last is None or last.fault or last.is_magic or text.find(";", last.start, last.end) < 0:
        return []
    code = code_of(text, last.start, last.end).text.rstrip()
    end = last.start + len(code)
    return [Value(kinds.SEMICOLON, ";", end - 1, end)] if code.endswith(";") else []


def _width(indent: str) -> int:
    return len(indent.expandtabs())


def _first_line(node: Node) -> str:
    return node.shown.partition("\n")[0]
