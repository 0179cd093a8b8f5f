"""A program: its statements within their blocks."""

from __future__ import annotations

from fidelity.domains.quantum.registers import check_registers
from fidelity.domains.quantum.spelling import words_of
from fidelity.domains.quantum.statements import BLOCK, ROUND, SQUARE, VALUE, Statements
from fidelity.syntax.expressions import bracketed, expression, slash_comments
from fidelity.syntax.patterns import compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.stretches import blanked, trimmed, trimmed_end
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, placed_children

PROGRAM = Kind("program", "essential", ordered=True)

_CURLY = bracketed("{}")
_STRING = r""""[^"\n]*+"|'[^'\n]*+'"""
_LINE = r"(?:#?+pragma\b|@[^\W\d]).*+"
_CODE = compiled(rf"""(?:[^"'/\n]++|/(?![/*])|{_STRING}|["'])*+""")
_NEXT = compiled(
    # The commonest statements first, for speed.
    r"\s*+(?:(?P<plain>(?!if|else|for|while|switch|pragma)[a-zA-Z][\w \[\](),.*/+>-]*+;)"
    rf"|(?P<line>{_LINE})|(?P<close>\}})"
    rf"|(?P<head>(?:if|while|switch)\s*+{ROUND}|else\b"
    rf"|for\b(?:(?!\bin\b)[^;{{}}]){{1,200}}+in\b\s*+(?:{SQUARE}|{_CURLY}|[^;{{}}]++(?=\{{)|\w++))"
    rf"|(?P<braced>(?:gate|def|box|case|default|cal|defcal)\b[^;{{}}]*+(?=\{{)|(?=\{{))"
    rf"""|(?P<statement>(?:[^;{{}}"'=(\[]++|[=(\[]\s*+(?:{_CURLY})?+|{_STRING}|["'])*+;?+))"""
)
_OPENING = compiled(r"\s*+\{")
_ELSE = compiled(r"\s*+else\b")
_BRACE = compiled(r"[{}]")
_CALIBRATION_STEP = compiled(r"[^\s;][^;]*+;?+|;")


def read_qasm(source: Source) -> Group:
    comments = slash_comments(source, _CODE)
    statements = _Reader(source, blanked(source.text, comments)).program()
    check_registers(source, statements)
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
        last = self._text.rfind("\n", start, trimmed_end(self._text, start, end))
        if last > start:
            self._position = end = last
        return self._source.raw(start, trimmed_end(self._text, start, end), message)

    def _block(self, start: int, end: int, depth: int) -> Node:
        source, text = self._source, self._text
        source.check_depth(depth)
        end = trimmed_end(text, start, end)
        head = source.record(start, end, self._statements.head, BLOCK) if end > start else None
        nodes, title = (list(placed_children(head)), head.key) if head else ([], "block")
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
