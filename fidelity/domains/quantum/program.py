"""A program: its statements within their blocks, and the registers that they use."""

from __future__ import annotations

import re
from collections.abc import Sequence

from fidelity.domains.quantum.spelling import words_of
from fidelity.domains.quantum.statements import (
    BIT,
    DECLARATION,
    IDENTIFIER,
    INCLUDE,
    NAME,
    OPERATION,
    QUBIT,
    ROUND,
    SIZE,
    SQUARE,
    VALUE,
    Statements,
)
from fidelity.syntax.expressions import blanked, bracketed, comments_in, expression, trimmed
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import RAW, SYNTAX, Group, Kind, Node, Source

PROGRAM = Kind("program", "essential", ordered=True)
BLOCK = Kind("block", "essential", ordered=True)

_CURLY = bracketed("{}")
_STRING = r""""[^"\n]*+"|'[^'\n]*+'"""
_LINE = r"(?:#?+pragma\b|@[^\W\d]).*+"
_COMMENT = re.compile(rf"""(?:[^"'/]++|/(?![/*])|{_STRING}|["'])*+(//.*+|/\*(?s:.*?)(?:\*/|\Z))?""")
_NEXT = re.compile(
    # The commonest statements first, for speed.
    r"\s*+(?:(?P<plain>(?!if|else|for|while|switch|pragma)[a-zA-Z][\w \[\](),.*/+>-]*+;)"
    rf"|(?P<line>{_LINE})|(?P<close>\}})"
    rf"|(?P<head>(?:if|while|switch)\s*+{ROUND}|else\b"
    rf"|for\b(?:(?!\bin\b)[^;{{}}]){{1,200}}+in\b\s*+(?:{SQUARE}|{_CURLY}|[^;{{}}]++(?=\{{)|\w++))"
    rf"|(?P<braced>(?:gate|def|box|case|default|cal|defcal)\b[^;{{}}]*+(?=\{{)|(?=\{{))"
    rf"""|(?P<statement>(?:[^;{{}}"'=(\[]++|[=(\[]\s*+(?:{_CURLY})?+|{_STRING}|["'])*+;?+))"""
)
_OPENING = re.compile(r"\s*+\{")
_ELSE = re.compile(r"\s*+else\b")
_BRACE = re.compile(r"[{}]")
_CALIBRATION_STEP = re.compile(r"[^\s;][^;]*+;?+|;")
_REGISTER = re.compile(rf"({IDENTIFIER})(?:\[([0-9]{{1,18}})\]\Z)?")
_COMPARED_REGISTER = re.compile(rf"\(\s*+({IDENTIFIER})\s*+(?:\[[0-9]++\]\s*+)?+==\s*+[0-9]++\s*+\)")
_LIBRARIES = ("qelib1.inc", "stdgates.inc")


def read_qasm(source: Source) -> Group:
    comments = comments_in(_COMMENT, source.text, 0, len(source.text))
    for start, end in comments[-1:]:
        if source.text.startswith("/*", start) and not source.text.endswith("*/", start + 2, end):
            source.problem(SYNTAX, "the comment is not closed", at=(start, start + 2))
    statements = _Reader(source, blanked(source.text, comments)).program()
    # A file that we cannot see may declare any register.
    if len(source.siblings) < 2 and all(
        node.meaning in _LIBRARIES for node in statements if node.kind is INCLUDE and node.name == "include"
    ):
        _check_registers(source, statements, {}, set(), is_global=True)
    return Group(PROGRAM, [*statements, *place_comments(source, comments, statements)])


class _Reader:
    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        self._statements = Statements(text)
        self._position = 0

    def program(self) -> list[Node]:
        nodes: list[Node] = []
        while self._body(nodes, 0):
            nodes.append(self._source.raw(self._position - 1, self._position, "this brace closes nothing"))
        return nodes

    def _body(self, nodes: list[Node], depth: int, *, single: bool = False) -> bool:
        """Add statements up to a closing brace, and say whether there was one. Or add a single statement."""
        text, record, read = self._text, self._source.record, self._statements.read
        while (found := _NEXT.match(text, self._position)) and (part := found.lastgroup):
            start, end = found.span(part)
            if start == len(text) or (single and part == "close"):
                return False
            self._position = end
            if part in ("plain", "statement"):
                try:
                    nodes.append(record(start, end, read))
                except UnreadableError as error:
                    nodes.append(self._unread(start, end, str(error)))
            elif part == "line":
                nodes.append(self._statements.line(start, end))
                continue
            elif part == "close":
                return True
            else:
                nodes.append(self._block(start, end, depth + 1))
            if single:
                return True
        return False

    def _unread(self, start: int, end: int, message: str) -> Node:
        """A semicolon may be lost, so that a sound statement starts on its last line."""
        last = self._text.rfind("\n", start, start + len(self._text[start:end].rstrip()))
        if last > start:
            self._position = end = last
        return self._source.raw(start, start + len(self._text[start:end].rstrip()), message)

    def _block(self, start: int, end: int, depth: int) -> Node:
        source, text = self._source, self._text
        source.check_depth(depth)
        end = start + len(text[start:end].rstrip())
        nodes, title = self._statements.head(start, end) if end > start else ([], "block")
        keyword = nodes[0].meaning if nodes else ""
        if opening := _OPENING.match(text, end):
            self._position = opening.end()
            is_complete = self._calibration(nodes) if keyword in ("cal", "defcal") else self._body(nodes, depth)
        else:
            is_complete = self._body(nodes, depth, single=True)
        if not is_complete:
            source.problem(SYNTAX, "the block is not closed" if opening else "expected a statement", at=(start, end))
        # An `else` belongs to the nearest `if` that has none.
        if keyword == "if" and (otherwise := _ELSE.match(text, self._position)):
            self._position = otherwise.end()
            nodes.append(self._block(otherwise.end() - len("else"), otherwise.end(), depth + 1))
        return Group(BLOCK, nodes, start, self._position, key=title)

    def _calibration(self, nodes: list[Node]) -> bool:
        """Its grammar is not the language's, so it is kept as tokens, cut at each semicolon."""
        text, start, depth = self._text, self._position, 1
        end = self._position = len(text)
        for brace in _BRACE.finditer(text, start):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                end, self._position = brace.span()
                break
        for step in _CALIBRATION_STEP.finditer(text, start, end):
            written, at = trimmed(text, *step.span())
            nodes.append(expression(VALUE, words_of(written), written, at, title=" ".join(written.split())))
        return not depth


def _check_registers(
    source: Source, nodes: Sequence[Node], sizes: dict[str, int | None], reported: set[str], *, is_global: bool = False
) -> None:
    """`sizes` has each name in scope, with its size where that is a plain number. It is left as it was."""
    outer: dict[str, int | None] = {}
    added = []
    sound: set[str] = set()
    for node in nodes:
        if node.kind is OPERATION:
            for operand in node.children:
                if operand.meaning not in sound and operand.kind in (QUBIT, BIT):
                    sound.add(operand.meaning)
                    _check_operand(source, node, operand, sizes, reported)
        elif node.kind is DECLARATION or node.kind is NAME:
            name = node.meaning or str(node.key)
            if name not in sizes:
                added.append(name)
            elif name not in outer:
                outer[name] = sizes[name]
            size = "".join([field.meaning for field in node.children if field.kind is SIZE])
            sizes[name] = int(size) if size.isdecimal() and len(size) < 19 else None
        elif node.kind is BLOCK:
            # Within a block, a condition may name a loop's variable, which `sizes` lacks.
            if is_global:
                _check_condition(source, node, sizes, reported)
            _check_registers(source, node.children, sizes, reported)
        elif node.kind is RAW:
            # It may be a declaration, and has its problem already.
            reported.update(re.findall(IDENTIFIER, node.meaning))
    sizes.update(outer)
    for name in added:
        del sizes[name]


def _check_condition(source: Source, block: Node, sizes: dict[str, int | None], reported: set[str]) -> None:
    """One such as `(c == 1)`, which is the only form in version 2."""
    if len(block.children) < 2 or block.children[0].meaning not in ("if", "while"):
        return
    condition = block.children[1]
    found = _COMPARED_REGISTER.fullmatch(source.text, condition.start, condition.end)
    if found and (name := found[1]) not in sizes and name not in reported:
        source.problem("undeclared-register", f"{name} is not declared", condition)
        reported.add(name)


def _check_operand(
    source: Source, operation: Node, operand: Node, sizes: dict[str, int | None], reported: set[str]
) -> None:
    register = _REGISTER.match(operand.meaning)
    if register is None or (name := register[1]) in reported:
        return
    if name not in sizes:
        source.problem("undeclared-register", f"{name} is not declared", operation)
        reported.add(name)
    elif register[2] and (size := sizes[name]) is not None and int(register[2]) >= size:
        source.problem("index-out-of-range", f"{operand.meaning} is past the end of {name}", operation)
        reported.add(name)
