"""One statement, or the head of one that has a body."""

from __future__ import annotations

import re

from fidelity.domains.quantum.spelling import words_of
from fidelity.syntax.expressions import bracketed, expression, is_balanced, items
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.stretches import trimmed
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import Group, Kind, Node, Number, Value, Verbatim, canonical_number

OPERATION = Kind("operation", "essential", ordered=True, record=True, family="statement")
DECLARATION = Kind("declaration", "essential", record=True, family="statement")
STATEMENT = Kind("statement", "essential", ordered=True, record=True, family="statement")
BLOCK = Kind("block", "essential", ordered=True)
VERSION = Kind("version")
INCLUDE = Kind("include", "essential")
GATE = Kind("gate", "essential")
MODIFIER = Kind("modifier", "essential")
ANGLE = Kind("angle", "essential")
QUBIT = Kind("qubit", "essential")
BIT = Kind("bit", "essential")
KEYWORD = Kind("keyword", "essential")
NAME = Kind("name", "essential")
PARAMETER = Kind("parameter", "essential")
TYPE = Kind("type", "essential")
SIZE = Kind("size", "essential")
VALUE = Kind("value", "essential")

IDENTIFIER = r"[^\W\d]\w*+"
ROUND, SQUARE = bracketed("()"), bracketed("[]")

_TYPES = r"(?:qubit|bit|u?int|float|angle|bool|duration|stretch|complex|array)\b"
_OPERAND = rf"(?:{IDENTIFIER}(?:\s*+{SQUARE})*+|\$[0-9]++)"
_MODIFIER = rf"(?:inv|pow|ctrl|negctrl)\s*+(?:{ROUND}\s*+)?+@"
_MODIFIERS = compiled(_MODIFIER)
_OPERANDS = compiled(_OPERAND)
_NO_GATE = rf"{_TYPES}|(?:[qc]reg|return|extern|opaque|let|const|input|output|OPENQASM)\b"
# Most statements are of this form, and need no respelling.
_PLAIN = r"[a-zA-Z_][a-zA-Z_0-9]*+(?:\[(?:0|[1-9][0-9]*+)\])?+"
_PLAIN_OPERATION = compiled(
    rf"(?!{_NO_GATE})(?!barrier)([a-zA-Z]\w*+)(?:\(([^(),\s]++)\) *+| ++)({_PLAIN})(?:, *+({_PLAIN}))?+;"
)
_is_plain_operand = compiled(_PLAIN).fullmatch
_OPERATION = compiled(
    rf"(?!{_NO_GATE})(?P<modifiers>(?:{_MODIFIER}\s*+)*+)(?P<gate>{IDENTIFIER})\s*+(?P<angles>{ROUND})?+\s*+(?P<time>{SQUARE})?+\s*+"
    rf"(?P<qubits>{_OPERAND}(?:\s*+,\s*+{_OPERAND})*+)?+\s*+,?+(?:->\s*+(?P<bit>{_OPERAND}))?+\s*+"
)
_ASSIGNMENT = compiled(rf"({_OPERAND})\s*+((?:\*\*|<<|>>|[-+*/%&|^~])?+=)(?!=)\s*+(.++)", re.DOTALL)
_DECLARATION = compiled(
    rf"(?P<type>(?:(?:const|input|output|readonly|mutable)\s++)?+(?:{_TYPES}|let\b))\s*+(?P<size>{SQUARE})?+\s*+"
    rf"(?P<name>{IDENTIFIER})\s*+(?:=\s*+(?P<value>.++))?+",
    re.DOTALL,
)
_OLD_DECLARATION = compiled(rf"(?P<type>[qc]reg)\s++(?P<name>{IDENTIFIER})\s*+(?P<size>{SQUARE})?+\s*+(?P<value>)")
_SIGNATURE = compiled(
    rf"(gate|opaque|def|extern)\s++({IDENTIFIER})\s*+({ROUND})?+\s*+(?:->\s*+({_TYPES}[^;]*+)|([\w\s,]*+))"
)
_VERSION = compiled(r"OPENQASM\s++([0-9]++(?:\.[0-9]++)?+)\s*+")
_INCLUDE = compiled(r"""(include|defcalgrammar)\s*+("[^"\n]*+"|'[^'\n]*+')\s*+""")
_NEEDLESS_SPACE = compiled(r" (?=[\[\]])|(?<=\[) ")
_WORD = compiled(r"\w*+")
_PRAGMA_WORD = compiled(r'(?:"[^"]*+"?+|[^\s"]++)++')
# Two operands in a row, as where a semicolon was lost.
_RUN_ON = compiled(r"[\w\])](?<!measure)(?<!return)[ \t]*+\n\s*+[\w$]")
_WITHOUT_QUBITS = ("gphase", "barrier", "delay", "nop")
_NEW_TYPES = {"qreg": "qubit", "creg": "bit"}
_ROLES = {
    **dict.fromkeys(("CX", "cx", "cnot", "cy", "cz", "ch", "csx", "crx", "cry", "crz"), ("control", "target")),
    **dict.fromkeys(("cp", "cphase", "cu", "cu1", "cu3"), ("control", "target")),
    **dict.fromkeys(("ccx", "ccz"), ("control 1", "control 2", "target")),
    "cswap": ("control", "target 1", "target 2"),
}


class Statements:
    """`text` is the source's, with blanks in place of its comments."""

    def __init__(self, text: str) -> None:
        self._text = text

    def read(self, start: int, end: int) -> Node:
        """The statement that ends at `end`, with its semicolon."""
        text, last = self._text, end - 1
        if found := _PLAIN_OPERATION.fullmatch(text, start, end):
            return self._plain_operation(found)
        if text[last] != ";":
            raise UnreadableError("expected ';'")
        if (found := _OPERATION.fullmatch(text, start, last)) and (found["qubits"] or found["gate"] in _WITHOUT_QUBITS):
            if found["bit"] and found["gate"] != "measure":
                raise UnreadableError("only a measurement has '->'")
            return self._group(OPERATION, self._operation(found), start, end)
        if not is_balanced(text, start, last):
            raise UnreadableError("the brackets do not match")
        if declaration := self._declaration(start, last):
            return declaration
        if found := _VERSION.fullmatch(text, start, last):
            return Number(VERSION, found[1], start, end, "OPENQASM", canonical_number(found[1]))
        if found := _INCLUDE.fullmatch(text, start, last):
            return Value(INCLUDE, found[2][1:-1], start, end, found[1], title=f"{found[1]} {found[2][1:-1]}")
        keyword = _keyword(text, start, last)
        if keyword in ("extern", "opaque") and _SIGNATURE.fullmatch(text, start, last):
            return self.head(start, last).changed(end=end)
        if _RUN_ON.search(text, start, last):
            raise UnreadableError("expected ';' or an operator")
        if found := _ASSIGNMENT.fullmatch(text, start, last):
            return self._assignment(found, end)
        if keyword in ("return", "break", "continue", "end") or (keyword and text[start:last].rstrip()[-1] == ")"):
            return self._group(STATEMENT, self._keyword_and_value(keyword, start, last), start, end)
        raise UnreadableError("expected a declaration, a gate with its qubits, or an assignment")

    def head(self, start: int, end: int) -> Group:
        """What stands before a body. Its key is how a path calls the whole."""
        text = self._text
        found = _SIGNATURE.fullmatch(text, start, end)
        if found is None:
            fields = self._keyword_and_value(_keyword(text, start, end), start, end)
            if fields[0].meaning == "defcal":
                fields[1:] = [each.changed(meaning=each.meaning.replace(" ( )", "", 1)) for each in fields[1:]]
            return Group(STATEMENT, fields, start, end, key=" ".join(text[start:end].split()))
        fields = [Value(KEYWORD, found[1], *found.span(1)), Value(NAME, found[2], *found.span(2))]
        parameters = items(text, found.start(3) + 1, found.end(3) - 1) if found[3] else []
        for written, at in _without_last_comma(parameters):
            declared = self._declaration(at, at + len(written), 0)
            fields.append(declared or expression(PARAMETER, words_of(written), written, at))
        if found[4]:
            fields.append(self._expression(TYPE, *found.span(4), title="returns"))
        for name, at in _without_last_comma(items(text, *found.span(5)) if found[5] else []):
            fields.append(Value(NAME, name, at, at + len(name), title=f"qubit {name}"))
        return Group(STATEMENT, fields, start, end, key=f"{found[1]} {found[2]}")

    def line(self, start: int, end: int) -> Node:
        """A pragma or an annotation, whose grammar is not the language's."""
        written = self._text[start:end]
        words = " ".join(_PRAGMA_WORD.findall(written.removeprefix("#")))
        return Verbatim(VALUE, words, start, end, shown=written, title=words)

    def _keyword_and_value(self, keyword: str, start: int, end: int) -> list[Node]:
        after = start + len(keyword)
        fields: list[Node] = [Value(KEYWORD, keyword, start, after)]
        if self._text[after:end].strip():
            fields.append(
                self._expression(VALUE, after, end, title="condition" if keyword in ("if", "while") else None)
            )
        return fields

    def _plain_operation(self, found: Match) -> Node:
        gate, angle, first, second = found.groups()
        start, end = found.span()
        fields: list[Node] = [Value(GATE, gate, start, start + len(gate), None, gate)]
        if angle:
            fields.append(expression(ANGLE, words_of(angle, real=True), angle, found.start(2)))
        roles = _ROLES.get(gate) or (None if second else "qubit", None)
        fields.append(Value(QUBIT, first, *found.span(3), "qubit 1", first, roles[0]))
        if second:
            fields.append(Value(QUBIT, second, *found.span(4), "qubit 2", second, roles[1]))
        return Group(OPERATION, fields, start, end, title=" ".join(found[0][:-1].split()))

    def _operation(self, found: Match) -> list[Node]:
        text, gate = self._text, found["gate"]
        fields: list[Node] = []
        for modifier in _MODIFIERS.finditer(text, *found.span("modifiers")) if found["modifiers"] else ():
            fields.append(self._expression(MODIFIER, modifier.start(), modifier.end() - 1))
        fields.append(Value(GATE, gate, *found.span("gate")))
        if found["angles"]:
            start, end = found.span("angles")
            for written, at in items(text, start + 1, end - 1):
                fields.append(expression(ANGLE, words_of(written, real=True), written, at))
        if found["time"]:
            fields.append(self._expression(VALUE, found.start("time") + 1, found.end("time") - 1, title="duration"))
        roles = () if found["modifiers"] else _ROLES.get(gate, ())
        operands = list(_OPERANDS.finditer(text, *found.span("qubits"))) if found["qubits"] else []
        for index, operand in enumerate(operands):
            # A gate's qubits pair by their place, so that two that are swapped are both wrong.
            name = None if gate == "barrier" else f"qubit {index + 1}"
            title = roles[index] if index < len(roles) else "qubit" if len(operands) == 1 else None
            fields.append(_operand(QUBIT, operand[0], operand.start(), name, title))
        if found["bit"]:
            fields.append(_operand(BIT, found["bit"], found.start("bit")))
        return fields

    def _assignment(self, found: Match, end: int) -> Node:
        call = _OPERATION.fullmatch(self._text, *found.span(3))
        if found[2] == "=" and call and call["qubits"] and not call["bit"]:
            fields = [*self._operation(call), _operand(BIT, found[1], found.start())]
            return self._group(OPERATION, fields, found.start(), end)
        fields = [
            _operand(NAME, found[1], found.start(), title="target"),
            Value(KEYWORD, found[2], *found.span(2), title="operator"),
            self._expression(VALUE, *found.span(3)),
        ]
        return self._group(STATEMENT, fields, found.start(), end)

    def _declaration(self, start: int, end: int, semicolon: int = 1) -> Node | None:
        """`semicolon` is 0 for a parameter, which has none that could be lost."""
        found = _DECLARATION.fullmatch(self._text, start, end) or _OLD_DECLARATION.fullmatch(self._text, start, end)
        if found is None:
            return None
        words = found["type"].split()
        sort = _NEW_TYPES.get(words[0]) or " ".join(words)
        fields = [
            Value(NAME, found["name"], *found.span("name")),
            Value(TYPE, found["type"], start, found.end("type"), None, sort),
        ]
        rest = []
        if found["size"]:
            rest.append(self._expression(SIZE, found.start("size") + 1, found.end("size") - 1))
        if found["value"]:
            if semicolon and _RUN_ON.search(found["value"]):
                raise UnreadableError("expected ';' or an operator")
            rest.append(self._expression(VALUE, *found.span("value"), real=words[-1] in ("float", "angle")))
        title = f"{words[0]} {found['name']}"
        return Group(DECLARATION, [*fields, *rest], start, end + semicolon, key=found["name"], title=title)

    def _expression(self, kind: Kind, start: int, end: int, title: str | None = None, *, real: bool = False) -> Node:
        written, start = trimmed(self._text, start, end)
        return expression(kind, words_of(written, real=real), written, start, title=title)

    def _group(self, kind: Kind, fields: list[Node], start: int, end: int) -> Group:
        return Group(kind, fields, start, end, title=" ".join(self._text[start : end - 1].split()))


def _without_last_comma(listed: list[tuple[str, int]]) -> list[tuple[str, int]]:
    return listed[:-1] if listed and not listed[-1][0] else listed


def _keyword(text: str, start: int, end: int) -> str:
    word = _WORD.match(text, start, end)
    return word[0] if word else ""


def _operand(kind: Kind, written: str, start: int, name: str | None = None, title: str | None = None) -> Value:
    meaning = written if _is_plain_operand(written) else _NEEDLESS_SPACE.sub("", " ".join(words_of(written)))
    return Value(kind, written, start, start + len(written), name, meaning, title)
