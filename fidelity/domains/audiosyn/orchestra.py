"""An orchestra: its header, its instruments and its own opcodes."""

from __future__ import annotations

from collections.abc import Collection

from fidelity.domains.audiosyn import macros
from fidelity.syntax.expressions import DECIMAL, STRING, bracketed, expression, is_balanced, items
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Kind, Node, Number, Source, Value, canonical_number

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
_PLACED = {INSTRUMENT: PLACED_INSTRUMENT, USER_OPCODE: PLACED_USER_OPCODE, SETTING: STATEMENT}
# A line goes on after a backslash, a comma or an operator.
_GOES_ON = r"(?:\\|[-+*/,(]|&&|\|\|)[ \t]*+\n\s*+(?!end(?:in|op)\b)"
_STATEMENT = compiled(
    rf"\s*+(?:(?P<directive>{macros.PATTERN})|(?P<label>\w++:(?!\S))"
    # The first form is a line that does not go on, for speed.
    rf'|(?=\S)(?P<statement>(?P<first>\w*+)(?:[^\n"{{]*(?<=[\w)\]])(?=[ \t]*+\n)'
    rf'|(?:[^\n"{{\\,(&|*/+-]++|{STRING}|{LONG_STRING}|{_GOES_ON}|.)*+))|\Z)'
)
_TOKEN = compiled(
    rf"{macros.USE}|{STRING}|{LONG_STRING}|0dbfs|{DECIMAL}\w*+|\w++"
    r"|[-+*/<>=!]=|&&|\|\||<<|>>|\\(?=[ \t]*+\S)|[^\s\\]"
)
_VARIABLE = rf"[\w$.]++(?::\w++)?+(?:[ \t]*+{bracketed('[]')})*+"
_OUTPUTS = rf"(?P<outputs>{_VARIABLE}(?:\s*+,[\s\\]*+{_VARIABLE})*+)"
_ASSIGNMENT = compiled(rf"(?!(?:if|elseif|while|until)\b){_OUTPUTS}\s*+(?P<opcode>[-+*/]?+=)(?!=)")
# No list of opcodes is needed: a variable starts with the letter of its type, and no comma follows an opcode.
_NO_VARIABLE = (
    r"(?:if|instr|while|[ik]goto|alwayson|initc[0-9]++"
    r"|f(?:outi?r?k?|ink?|ini|iclose|printk?s|t(?:save|load)k?|tfree))\b"
)
_CALL = compiled(
    rf"(?:(?!{_NO_VARIABLE})(?=g?[akiSfw]|p[0-9]|\$|\w++:){_OUTPUTS}[\s\\]++(?=[A-Za-z][\w:]*+(?!\s*+,)))?+"
    r"(?P<opcode>\w++(?::\w++)?+)?+"
)
# Named instruments run in the order of their definitions, which matters if a signal can pass between them.
_SHARED_SIGNAL = compiled(
    r"\b(?:g[akf]|g[iS]\w*+(?:\[[^\]\n]{0,80}+\])?+[ \t]*+[-+*/]?=|chn|inlet|z[aik][rw]|v?tab(?:le)?i?w|monitor|Mixer)"
    r"|#include"
)
# They are numbered in that order too, after the highest number.
_CALL_BY_NUMBER = compiled(r"""\b(?:schedule|event(?:_i)?+[ \t(]++"i",|alwayson|turnon|subinstr)[ \t(]++([0-9]++)""")
_GLOBAL = compiled(rf"{STRING}|{LONG_STRING}|{macros.PATTERN}|(\w++)")


class OrchestraReader:
    """`text` is the source's, with blanks in place of its comments. `played` are the instruments of the score."""

    def __init__(self, source: Source, text: str, played: Collection[str]) -> None:
        self._source = source
        self._text = text
        self._played = played
        self._pasted: Collection[str] = ()
        #: The statement that first defines each global variable and opcode.
        self._defined: dict[str, Node] = {}
        self._has_block = self._is_late = self._order_counts = False

    def read(self, start: int, end: int) -> list[Node]:
        source, text = self._source, self._text
        self._pasted = macros.pasted_names(text, start, end)
        top: list[Node] = []
        body: list[Node] | None = None
        for found in _STATEMENT.finditer(text, start, end):
            part, word = found.lastgroup, found["first"]
            if part is None:
                break
            first = found.start(part)
            last = first + len(found[part].rstrip())
            if part != "statement":
                (top if body is None else body).append(self._marker(part, first, last, at_top=body is None))
                continue
            if body is not None and word in ("instr", "opcode", "endin", "endop"):
                is_closed = text[first:last] == _CLOSERS[body[0].children[0].meaning]
                top.append(self._block(body, last if is_closed else body[-1].end, is_closed=is_closed))
                body = None
                if is_closed:
                    continue
            if word in ("endin", "endop"):
                top.append(source.raw(first, last, f"{word} closes nothing"))
                continue
            node = source.record(first, last, self._statement, ORCHESTRA.name)
            if word == "opcode" or "g" in str(node.key):
                self._note_definitions(node, defines_opcode=word == "opcode")
            if body is not None:
                body.append(node.changed(kind=STATEMENT) if node.kind is SETTING else node)
            elif word in _CLOSERS and node.children[0].meaning == word:
                body = [node]
            else:
                # A macro here may stand for instruments, or for what they need.
                self._order_counts |= text[first] == "$"
                top.append(node)
        if body is not None:
            top.append(self._block(body, body[-1].end, is_closed=False))
        if self._is_late:
            self._check_order(start, end)
        return self._placed(top, start, end)

    def _marker(self, part: str, start: int, end: int, *, at_top: bool) -> Node:
        """A label, or a line of the preprocessor."""
        if part == "label":
            return Value(LABEL, self._text[start:end], start, end, title=f"label {self._text[start : end - 1]}")
        node = macros.read_directive(self._text, start, end, self._pasted)
        # It holds for the instruments below it, and not for those above.
        self._order_counts |= self._has_block if at_top else str(node.key).startswith(("#define", "#undef"))
        if at_top and self._has_block:
            return node.changed(children=[*node.children, Value(POSITION, "after an instrument or an opcode")])
        return node

    def _note_definitions(self, node: Node, *, defines_opcode: bool) -> None:
        for field in node.children[1:2] if defines_opcode else node.children:
            if not defines_opcode and field.kind is not OUTPUT:
                break
            if field.meaning and (defines_opcode or field.meaning[0] == "g"):
                name = field.meaning.split()[0]
                self._is_late |= self._defined.setdefault(name, node) is node and self._has_block

    def _statement(self, start: int, end: int) -> Node:
        text = self._text
        written = text[start:end]
        found = ("=" in written and _ASSIGNMENT.match(text, start, end)) or _CALL.match(text, start, end)
        assert found
        names, opcode = found.group("outputs", "opcode")
        fields: list[Node] = []
        if names and names.isidentifier():
            fields.append(Value(OUTPUT, names, start, start + len(names), None, names))
        elif names:
            fields += self._expressions(OUTPUT, *found.span("outputs"))
            names = ", ".join([field.shown for field in fields])
        if opcode:
            fields.append(Value(OPCODE, opcode, *found.span("opcode"), None, opcode))
        fields += self._expressions(ARGUMENT, found.end(), end)
        title = names if opcode == "=" else f"{names} {opcode}" if names and opcode else names or opcode
        kind = SETTING if names in _SETTINGS and "$" not in written else STATEMENT
        statement = Group(kind, fields, start, end, key=title or written)
        if not is_balanced(text, start, end) and "{{" not in written:
            self._source.problem(SYNTAX, "the brackets do not match", statement)
        return statement

    def _expressions(self, kind: Kind, start: int, end: int) -> list[Node]:
        """Every number is a real one, so `1` is `1.0`."""
        nodes: list[Node] = []
        for written, at in items(self._text, start, end):
            if written.isidentifier():
                nodes.append(Value(kind, written, at, at + len(written), None, written))
            elif written[:1] != "+" and (number := canonical_number(written)):
                nodes.append(Number(kind, written, at, at + len(written), None, number))
            else:
                words = _TOKEN.findall(written)
                words = [canonical_number(word) or word if word[0] in "0123456789." else word for word in words]
                nodes.append(expression(kind, words, written, at))
        return nodes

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
        """The nodes, with a fixed place for each block and setting whose place matters."""
        heads = [node.children[0].children for node in nodes if node.kind is INSTRUMENT]
        names = [name.meaning.removeprefix("+ ") for head in heads for name in head[1:]]
        opcodes = [node.key for node in nodes if node.kind is USER_OPCODE]
        settings = [node.key for node in nodes if node.kind is SETTING]
        bound: list[Node] = []
        if self._order_counts or _repeats(names) or _repeats(opcodes):
            bound += [node for node in nodes if node.kind in (INSTRUMENT, USER_OPCODE)]
        elif sum(not name.isdigit() for name in names) > 1 and self._names_have_order(names, start, end):
            bound += [node for node in nodes if node.kind is INSTRUMENT and not str(node.key)[6:7].isdigit()]
        if _repeats(settings) or any(
            str(node.key).startswith("#if") for node in nodes if node.kind is macros.DIRECTIVE
        ):
            bound += [node for node in nodes if node.kind is SETTING]
        placed = {node: node.changed(kind=_PLACED[node.kind]) for node in bound}
        return [placed.get(node, node) for node in nodes]

    def _names_have_order(self, names: list[str], start: int, end: int) -> bool:
        if _SHARED_SIGNAL.search(self._text, start, end):
            return True
        called = {*self._played, *_CALL_BY_NUMBER.findall(self._text, start, end)}
        return any(name.isdigit() for name in called.difference(names))

    def _check_order(self, start: int, end: int) -> None:
        defined = dict(self._defined)
        for word in _GLOBAL.finditer(self._text, start, end):
            if (definition := defined.pop(word[1], None)) and word.start() < definition.start:
                self._source.problem("used-before-defined", f"{word[1]} is used above its definition", definition)


def _repeats(names: Collection[object]) -> bool:
    return len(set(names)) < len(names)
