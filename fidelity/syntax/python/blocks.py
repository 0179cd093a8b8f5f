"""Logical lines nested by their indentation.

A clause such as `else` or `except` is a block beside the one that it continues.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from fidelity.syntax.python import ipython, kinds, literals
from fidelity.syntax.python.compiling import OPENERS, Context, Scope
from fidelity.syntax.python.leaves import Leaves
from fidelity.syntax.python.lines import Line, logical_lines
from fidelity.syntax.python.rules import FOLLOWS, UNBEGUN, UNKNOWN, Last, Rules
from fidelity.syntax.python.statements import DOES_NOT_COMPILE, definition_name, first_word, read_line
from fidelity.tree import Group, Node, Source

#: Blocks that are known by their header, whatever becomes of their body.
_WITH_SUBJECT = frozenset(("if", "elif", "while", "for", "with", "match", "case"))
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
    last: Last = UNBEGUN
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
        self._rules = Rules(source, scope, self._open[0].children)
        self._cell_magics_end = ipython.end_of_cell_magics(source.text)

    def read(self) -> Group:
        lines = logical_lines(self._text, self._source.check_depth, magics=self._scope == "cell")
        if self._scope == "cell":
            lines = ipython.without_margin(lines)
        for line in lines:
            if self._text[line.start] == "#":
                self._comments.append(line)
            else:
                self._add(line)
        if self._broken:
            self._add_broken(None)
        self._close_down_to("")
        self._place_comments()
        self._rules.check_end(self._open[0].last)
        self._rules.end_statement()
        if (null := self._text.find("\0")) >= 0:
            self._source.problem(DOES_NOT_COMPILE, "does not compile: a null character", at=(null, null + 1))
        if self._scope == "cell":
            self._open[0].children += ipython.closing_semicolon(self._text, lines)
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
        if len(self._open) == 1 and word not in FOLLOWS and block.decorated is None:
            self._rules.end_statement()
        parsed = None if line.fault else self._parse(line, block.context)
        if parsed is None or not parsed.children:
            self._broken.append(line._replace(fault=str(parsed.title) if parsed else line.fault))
            self._rules.give_up_statement()
            return
        nodes = [node.moved(parsed.shift) for node in parsed.children] if parsed.shift else list(parsed.children)
        if fault:
            self._rules.fault(fault, nodes[0])
        block.last = self._rules.check_line(line, word, nodes[0], block.last, block.context)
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
            magic = ipython.read_magic(self._text, line)
            if magic.meaning.startswith("%%") and line.start > self._cell_magics_end:
                self._rules.fault("a cell magic must begin its cell", magic)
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
            self._open_block(first, first_word(self._text, first.start), [node], key or node.shown.partition("\n")[0])
            self._open[-1].in_doubt = True
        else:
            block.children.append(node)
            block.decorated = None
        block.last = UNKNOWN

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
        self._open.append(_Block(block.context, indent=indent, title="indented", in_doubt=True, last=UNKNOWN))
        self._source.check_depth(len(self._open))
        block.last = UNKNOWN
        if closed and closed.in_doubt:
            return None
        return "the indentation matches no outer level" if closed else "unexpected indent"

    def _close_down_to(self, indent: str) -> _Block | None:
        """Close the blocks that are deeper than that, and give the last of them."""
        closed = None
        while (block := self._open[-1]).indent is None or _width(block.indent) > _width(indent):
            if block.indent is None and block.header:
                self._rules.fault("expected an indented block", block.header)
            if self._comments and block.indent is not None:
                self._place_comments(_width(self._open[-2].indent or "") + 1)
            self._rules.check_end(block.last)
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


def _inside(context: Context, word: str, is_async: bool) -> Context:
    if word == "def":
        return Context("async def" if is_async else "def")
    if word == "class":
        return Context("class")
    return Context(context.scope, context.in_loop or word in ("for", "while"), word == "match")


def _width(indent: str) -> int:
    return len(indent.expandtabs())
