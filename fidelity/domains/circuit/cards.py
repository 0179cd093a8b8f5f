"""One card: an element, a directive or a command, with its continuation lines."""

from __future__ import annotations

import re

from fidelity.domains.circuit.fields import OPTION, PARAM, PARAMETER, VALUE, WAVEFORMS, Field, Fields
from fidelity.domains.circuit.spelling import number, words_of
from fidelity.syntax.expressions import expression, is_balanced
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.stretches import trimmed
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Value, Verbatim

ELEMENT = Kind("element", "essential", ordered=True, record=True)
MODEL_CARD = Kind("model card", "essential", ordered=True, record=True, family="directive")
DIRECTIVE = Kind("directive", "essential", ordered=True, record=True)
COMMAND = Kind("command", "essential", ordered=True, record=True)
#: A card whose fields might as well be on cards of their own.
SETTINGS = Kind("settings")
KEYWORD = Kind("keyword", "essential")
NAME = Kind("name", "essential", family="field")
NODE = Kind("node", "essential", family="field")
MODEL = Kind("model", "essential", family="field")
SUBCIRCUIT = Kind("subcircuit", "essential", family="field")

_TWO = ("n+", "n-")
_CONTROLLED = (*_TWO, "nc+", "nc-")
_FET = ("drain", "gate", "source")
_PINS = {
    **dict.fromkeys("rclvibfhw", _TWO),
    **dict.fromkeys("egs", _CONTROLLED),
    **dict.fromkeys("to", ("a+", "a-", "b+", "b-")),
    **dict.fromkeys("jz", _FET),
    "d": ("anode", "cathode"),
    "m": (*_FET, "bulk"),
    "q": ("collector", "base", "emitter", "substrate"),
    "k": (),
}
#: The elements that name a model after their nodes, and how few nodes they may have.
_FEWEST_NODES = {"d": 2, "q": 3, "m": 3, "j": 3, "z": 3, "s": 4, "o": 4}
_ANALYSES = {
    ".tran": ("step", "stop"),
    ".ac": ("scale", "points", "start", "stop"),
    ".dc": ("source", "start", "stop", "step"),
}
_BEHAVIOURS = frozenset(("poly", "value", "table", "laplace", "freq", "vol", "cur", "chebyshev"))
_NUMERICAL_DEVICES = ("numd", "nbjt", "numos")
_TOLERANCES = frozenset(("dev", "lot"))
_SYNONYMS = {
    ".inc": ".include",
    ".opt": ".options",
    ".option": ".options",
    ".measure": ".meas",
    ".macro": ".subckt",
    ".eom": ".ends",
}
_CALCULATIONS = frozenset(("let", "if", "while", "dowhile", "define", ".if", ".elseif", ".func"))
# The arguments of any other command may be a file's name or a message, so they are kept as written.
_SIMULATIONS = frozenset(
    ("tran", "ac", "dc", "noise", "tf", "pz", "sens", "meas", "alter", "altermod", "save", "plot", "print", "option")
)

_MODEL = compiled(r"\s++([^\s(]++)\s++([^\s(=]++)(?![^\s(])\s*+(?:\((.*)\)\s*+\Z)?", re.DOTALL)
_FIRST_WORD = compiled(r"\.?+[^\s(]*+")
_PATH = compiled(r""""([^"]*+)"|'([^']*+)'|\S++""")
_WORD = compiled(r""""[^"]*+"|'[^']*+'|\S++""")
_SET_WORD = compiled(r""""[^"]*+"|[^\s=]++|=""")
# XSPICE takes parentheses for white space, and brackets for a vector.
_CONNECTION = compiled(r"[\[\]]|[^\[\]\s(),]++")


class Cards:
    """`text` is the source's, with blanks in place of its comments and its marks of continuation."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        self._fields = Fields(text)

    def keyword(self, start: int, end: int) -> tuple[str, int]:
        """The first word in its usual spelling, and where it ends."""
        found = _FIRST_WORD.match(self._text, start, end)
        assert found
        return _SYNONYMS.get(word := found[0].lower(), word), found.end()

    def element(self, start: int, end: int) -> Node:
        name, after = self.keyword(start, end)
        letter, written = name[:1], self._text[start:after]
        fields = self._fields.cut(after, end)
        if not fields or (not letter.isalpha() and letter.isascii() and letter not in ("@", "&")):
            return self._source.raw(start, end, "expected an element with its nodes, or a directive")
        count, model = _layout(letter, fields)
        children: list[Node] = [Value(NAME, written, start, after, None, name)]
        nodes = fields[:count]
        if letter == "a":
            parts = [part for field in nodes for part in _CONNECTION.finditer(self._text, field[1], field[2])]
            nodes = [(part[0], *part.span(), "") for part in parts]
        pins = iter(_PINS.get(letter, ()))
        for node, first, last, _ in nodes:
            children.append(Value(NODE, node, first, last, next(pins, None), node.lower()))
        if model:
            children.append(_name(SUBCIRCUIT if letter == "x" else MODEL, fields[count]))
        if rest := fields[count + model :]:
            is_source = letter in "vi"
            children += self._fields.with_parameters(_without_dc(rest) if is_source else rest, waveforms=is_source)
        return self._checked(Group(ELEMENT, children, start, end, key=name, title=written))

    def directive(self, start: int, end: int) -> Node:
        text = self._text
        keyword, after = self.keyword(start, end)
        children: list[Node] = [Value(KEYWORD, text[start:after], start, after, None, keyword)]
        kind, title = DIRECTIVE, keyword
        if keyword in (".include", ".lib", ".hdl"):
            # The case of a file's name counts, and that of a library's section does not.
            for index, word in enumerate(_PATH.finditer(text, after, end)):
                meaning = word[0].lower() if index and keyword == ".lib" else word[1] or word[2] or word[0]
                children.append(Value(VALUE, word[0], *word.span(), None, meaning))
            return Group(kind, children, start, end, key=" ".join(child.meaning for child in children[:3]))
        if keyword in _CALCULATIONS:
            children += self._calculation(after, end)
        elif keyword == ".model" and (found := _MODEL.match(text, after, end)):
            kind, title = MODEL_CARD, f".model {found[1]}"
            children += self._model(found, end)
        elif keyword == ".subckt":
            fields = self._fields.cut(after, end)
            count = _count_words(fields)
            for index, field in enumerate(fields[:count]):
                children.append(_name(NODE, field, f"port {field[0]}") if index else _name(NAME, field))
            children += self._fields.with_parameters(fields[count:])
            title = f".subckt {fields[0][0]}" if count else title
        else:
            fields = self._fields.cut(after, end)
            if keyword in (".options", ".param") and (settings := self._settings(keyword, fields)):
                return self._checked(Group(SETTINGS, settings, start, end))
            if keyword == ".global" and _count_words(fields) == len(fields):
                children += [_name(NODE, field) for field in fields]
            else:
                children += self._fields.in_order(fields, _ANALYSES.get(keyword, ()))
            title += f" {fields[1][0]}" if keyword == ".meas" and len(fields) > 1 else ""
        return self._checked(Group(kind, children, start, end, key=title.lower(), title=title))

    def command(self, start: int, end: int) -> Node:
        """A line of a control script."""
        text = self._text
        keyword, after = self.keyword(start, end)
        children: list[Node] = [Value(KEYWORD, text[start:after], start, after, None, keyword)]
        if keyword in _CALCULATIONS:
            children += self._calculation(after, end)
        elif keyword in _SIMULATIONS and ">" not in text[after:end]:
            children += self._fields.in_order(self._fields.cut(after, end))
        elif after < end:
            written, at = trimmed(text, after, end)
            words = (_SET_WORD if keyword == "set" else _WORD).findall(written)
            children.append(Verbatim(VALUE, " ".join(words), at, end, shown=written))
        return Group(COMMAND, children, start, end, title=" ".join(text[start:end].split()))

    def row(self, start: int, end: int) -> Node:
        """A line of a `.data` table."""
        return Group(COMMAND, self._fields.in_order(self._fields.cut(start, end)), start, end, title="row")

    def _calculation(self, start: int, end: int) -> list[Node]:
        written, start = trimmed(self._text, start, end)
        name, mark, vector = written.partition("=")
        if vector.lstrip().startswith("["):
            words = [*words_of(name), mark, *words_of(vector.lstrip(), lists=True)]
        else:
            words = words_of(written)
        return [expression(VALUE, words, written, start)] if written else []

    def _model(self, head: Match, end: int) -> list[Node]:
        nodes: list[Node] = [
            Value(NAME, head[1], *head.span(1), None, head[1].lower()),
            Value(MODEL, head[2], *head.span(2), "type", head[2].lower()),
        ]
        fields = self._fields.cut(*(head.span(3) if head[3] else (head.end(), end)))
        flags = [field for field in fields if not field[3]]
        # An assignment then belongs to the word before it, or a tolerance to the assignment before it.
        if (
            head[2].lower() in _NUMERICAL_DEVICES
            or not _TOLERANCES.isdisjoint([field[3] or field[0].lower() for field in fields])
            or not all(flag[0].isalpha() for flag in flags)
        ):
            return nodes + self._fields.in_order(fields)
        nodes += [_name(PARAMETER, flag, flag[0]) for flag in flags]
        return nodes + self._fields.with_parameters([field for field in fields if field[3]])

    def _settings(self, keyword: str, fields: list[Field]) -> list[Node]:
        """A node for each field, or none if a value stands apart from its name."""
        if keyword == ".param" and len(fields) == _count_words(fields) == 2:
            # Only LTspice needs no `=`, so this overrides an assignment but does not equal one.
            (name, start, _, _), value = fields[0], self._fields.value(PARAM, fields[1])
            written, meaning = self._text[start : value.end], f"{name.lower()} {value.meaning}"
            return [Value(PARAM, written, start, value.end, name.lower(), meaning, f".param {name}")]
        nodes = []
        for field in fields:
            if name := field[3]:
                title = f"{keyword} {self._text[field[1] : field[1] + len(name)]}"
                nodes.append(self._fields.value(PARAM if keyword == ".param" else OPTION, field, title))
            elif keyword == ".options" and field[0][0].isalpha():
                nodes.append(_name(OPTION, field, f"{keyword} {field[0]}"))
            else:
                return []
        return nodes

    def _checked(self, card: Group) -> Group:
        if not is_balanced(self._text, card.start, card.end):
            self._source.problem(SYNTAX, "the brackets do not match", card)
        return card


def _count_words(fields: list[Field]) -> int:
    """How many fields stand before the first assignment."""
    for index, field in enumerate(fields):
        if field[3]:
            return index
    return len(fields)


def _layout(letter: str, fields: list[Field]) -> tuple[int, bool]:
    """How many of an element's fields are nodes, and whether a model's name follows them."""
    count = _count_words(fields)
    if letter in _FEWEST_NODES:
        while count > _FEWEST_NODES[letter] + 1 and _is_setting(fields[count - 1][0].lower()):
            count -= 1
    elif letter in ("e", "g") and count > 2 and (count == 3 or fields[2][0].lower() in _BEHAVIOURS):
        return 2, False
    elif letter in _PINS:
        return min(len(_PINS[letter]), count), False
    return max(count - 1, 0), count > 0


def _is_setting(word: str) -> bool:
    return word in ("on", "off") or number(word) is not None


def _name(kind: Kind, field: Field, title: str | None = None) -> Value:
    """A name is never a number: the nodes `1k` and `1000` are two."""
    written, start, end, _ = field
    return Value(kind, written, start, end, None, written.lower(), title)


def _without_dc(fields: list[Field]) -> list[Field]:
    """`5`, `dc 5` and `dc=5` are one source."""
    written, start, end, name = fields[0]
    if name == "dc":
        return [(written, start, end, ""), *fields[1:]]
    if _count_words(fields[:2]) == 2 and written.lower() == "dc" and fields[1][0].lower() not in WAVEFORMS:
        return fields[1:]
    return fields
