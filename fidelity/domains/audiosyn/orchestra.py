"""An orchestra: its header, its instruments and its own opcodes."""

from __future__ import annotations

import re

from fidelity.domains.audiosyn import macros
from fidelity.syntax.expressions import DECIMAL, STRING, bracketed, expression, is_balanced, items, trimmed
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Value, canonical_number

ORCHESTRA = Kind("orchestra", "essential", ordered=True, joins=True)
INSTRUMENT = Kind("instrument", "essential", ordered=True, loose=True)
PLACED_INSTRUMENT = Kind("instrument", "essential", ordered=True)
USER_OPCODE = Kind("user opcode", "essential", ordered=True, loose=True)
PLACED_USER_OPCODE = Kind("user opcode", "essential", ordered=True)
STATEMENT = Kind("statement", "essential", ordered=True, record=True)
SETTING = Kind("statement", "essential", ordered=True, record=True, loose=True)
LABEL = Kind("label", "essential")
OUTPUT = Kind("output", "essential")
OPCODE = Kind("opcode", "essential")
ARGUMENT = Kind("argument", "essential")
POSITION = Kind("position", "essential")

LONG_STRING = r"\{\{(?s:.*?)(?:\}\}|\Z)"

_SETTINGS = frozenset(("sr", "kr", "ksmps", "nchnls", "nchnls_i", "0dbfs", "A4"))
_CLOSERS = {"instr": "endin", "opcode": "endop"}
_PLACED = {INSTRUMENT: PLACED_INSTRUMENT, USER_OPCODE: PLACED_USER_OPCODE}
# A line goes on after a backslash, a comma or an operator.
_GOES_ON = r"(?:\\|[-+*/,(]|&&|\|\|)[ \t]*+\n\s*+(?!end(?:in|op)\b)"
_STATEMENT = re.compile(
    rf"(?P<directive>{macros.PATTERN})|(?P<label>\w++:(?!\S))"
    rf'|(?=\S)(?P<first>\w*+)(?:[^\n"{{\\,(&|*/+-]++|{STRING}|{LONG_STRING}|{_GOES_ON}|.)*+'
)
_TOKEN = re.compile(
    rf"{STRING}|{LONG_STRING}|0dbfs|{DECIMAL}\w*+|\$\w++\.?+|\w++|[-+*/<>=!]=|&&|\|\||<<|>>|\\(?=[^\n]*\S)|[^\s\\]"
)
_VARIABLE = rf"[\w$.]++(?::\w++)?+(?:[ \t]*+{bracketed('[]')})*+"
_OUTPUTS = rf"(?P<outputs>{_VARIABLE}(?:\s*+,[\s\\]*+{_VARIABLE})*+)"
_ASSIGNMENT = re.compile(rf"(?!(?:if|elseif|while|until)\b){_OUTPUTS}\s*+(?P<opcode>[-+*/]?+=)(?!=)")
# No list of opcodes is needed: a variable starts with the letter of its type, and no comma follows an opcode.
_NO_VARIABLE = (
    r"(?:if|instr|while|[ik]goto|alwayson|initc[0-9]++"
    r"|f(?:outi?r?k?|ink?|ini|iclose|printk?s|t(?:save|load)k?|tfree))\b"
)
_CALL = re.compile(
    rf"(?:(?!{_NO_VARIABLE})(?=g?[akiSfw]|p[0-9]|\$|\w++:){_OUTPUTS}[\s\\]++(?=[A-Za-z][\w:]*+(?!\s*+,)))?+"
    r"(?P<opcode>\w++(?::\w++)?+)?+"
)
# Named instruments run in the order of their definitions, which matters if a signal can pass between them.
_SHARED_SIGNAL = re.compile(
    r"\b(?:g[akf]|g[iS]\w*+(?:\[[^\]\n]{0,80}+\])?+[ \t]*+[-+*/]?=|chn|inlet|z[aik][rw]|v?tab(?:le)?i?w|monitor|Mixer)"
    r"|#include"
)
_GLOBAL = re.compile(rf"{STRING}|{LONG_STRING}|{macros.PATTERN}|(\w++)")


class Orchestra:
    """`text` is the source's, with blanks in place of its comments."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        #: The statement that first defines each global variable and opcode.
        self._defined: dict[str, Node] = {}
        self._has_block = self._is_late = self._order_counts = False

    def read(self, start: int, end: int) -> list[Node]:
        source, text = self._source, self._text
        top: list[Node] = []
        body: list[Node] | None = None
        for found in _STATEMENT.finditer(text, start, end):
            first, last = found.start(), found.start() + len(found[0].rstrip())
            word = found["first"]
            if body is not None and word in ("instr", "opcode", "endin", "endop"):
                is_closed = text[first:last] == _CLOSERS[body[0].children[0].meaning]
                top.append(self._block(body, last if is_closed else body[-1].end, is_closed=is_closed))
                body = None
                if is_closed:
                    continue
            if word in ("endin", "endop"):
                top.append(source.raw(first, last, f"{word} closes nothing"))
                continue
            node = self._node(found, last, at_top=body is None)
            if word in _CLOSERS and node.children[0].meaning == word:
                body = [node]
            else:
                (top if body is None else body).append(node)
        if body is not None:
            top.append(self._block(body, body[-1].end, is_closed=False))
        if self._is_late:
            self._check_order(start, end)
        return self._placed(top, start, end)

    def _node(self, found: re.Match[str], end: int, *, at_top: bool) -> Node:
        start = found.start()
        if found["label"]:
            return Value(LABEL, found[0], start, end, title=f"label {found[0][:-1]}")
        if found["directive"]:
            node = macros.read_directive(self._text, start, end)
            if at_top and self._has_block:
                # It holds for the instruments below it, and not for those above.
                self._order_counts = True
                return node.changed(children=[*node.children, Value(POSITION, "after an instrument or an opcode")])
            return node
        node = self._source.record(start, end, self._statement, ORCHESTRA.name)
        defines_opcode = found["first"] == "opcode"
        for field in node.children[1:2] if defines_opcode else node.children:
            if not defines_opcode and field.kind is not OUTPUT:
                break
            if (defines_opcode or field.meaning[0] == "g") and field.meaning:
                name = field.meaning.split()[0]
                self._is_late |= self._defined.setdefault(name, node) is node and self._has_block
        return node

    def _statement(self, start: int, end: int) -> Node:
        text = self._text
        found = _ASSIGNMENT.match(text, start, end) or _CALL.match(text, start, end)
        assert found
        outputs = list(items(text, *found.span("outputs"))) if found["outputs"] else []
        fields = [_expression(OUTPUT, *output) for output in outputs]
        if opcode := found["opcode"]:
            fields.append(Value(OPCODE, opcode, *found.span("opcode")))
        fields += [_expression(ARGUMENT, *argument) for argument in items(text, found.end(), end)]
        names = ", ".join([name for name, _ in outputs])
        title = names if opcode == "=" else f"{names} {opcode or ''}".strip() or trimmed(text, start, end)[0]
        statement = Group(SETTING if names in _SETTINGS else STATEMENT, fields, start, end, key=title)
        if "{{" not in text[start:end] and not is_balanced(text, start, end):
            self._source.problem(SYNTAX, "the brackets do not match", statement)
        return statement

    def _block(self, body: list[Node], end: int, *, is_closed: bool) -> Node:
        head = body[0]
        keyword, *names = [field.meaning for field in head.children]
        title = f"{keyword} {', '.join(names if keyword == 'instr' else names[:1])}"
        if not is_closed:
            self._source.problem(SYNTAX, f"{title} has no {_CLOSERS[keyword]}", head)
        self._has_block = True
        kind = INSTRUMENT if keyword == "instr" else USER_OPCODE
        return Group(kind, [head.changed(title=""), *body[1:]], head.start, end, key=title)

    def _placed(self, nodes: list[Node], start: int, end: int) -> list[Node]:
        """The nodes, with a fixed place for each block whose place matters."""
        keys = [node.key for node in nodes if node.kind in _PLACED]
        if self._order_counts or len(set(keys)) < len(keys):
            bound = set(keys)
        else:
            bound = {node.key for node in nodes if node.kind is INSTRUMENT and not str(node.key)[6:7].isdigit()}
            if len(bound) < 2 or not _SHARED_SIGNAL.search(self._text, start, end):
                return nodes
        return [
            node.changed(kind=_PLACED[node.kind]) if node.kind in _PLACED and node.key in bound else node
            for node in nodes
        ]

    def _check_order(self, start: int, end: int) -> None:
        defined = dict(self._defined)
        for word in _GLOBAL.finditer(self._text, start, end):
            if (definition := defined.pop(word[1], None)) and word.start() < definition.start:
                self._source.problem("used-before-defined", f"{word[1]} is used above its definition", definition)


def _expression(kind: Kind, written: str, start: int) -> Node:
    """Every number is a real one, so `1` is `1.0`."""
    words = [canonical_number(word) or word if word[0] in "0123456789." else word for word in _TOKEN.findall(written)]
    return expression(kind, words, written, start)
