"""One card: an element, a directive or a command, with its continuation lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.domains.circuit.spelling import number, value, words_of
from fidelity.syntax.expressions import bracketed, expression, is_balanced, trimmed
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
VALUE = Kind("value", "essential", family="field")
PARAMETER = Kind("parameter", "essential", loose=True)
PLACED_PARAMETER = Kind("parameter", "essential")
PARAM = Kind("param", "essential")
OPTION = Kind("option", "essential")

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
_SINE = ("offset", "amplitude", "frequency", "delay", "damping", "phase")
_WAVEFORMS = {
    "pulse": ("initial", "pulsed", "delay", "rise", "fall", "width", "period"),
    "sin": _SINE,
    "sine": _SINE,
    "exp": ("initial", "pulsed", "rise delay", "rise constant", "fall delay", "fall constant"),
    "ac": ("magnitude", "phase"),
    **dict.fromkeys(("pwl", "sffm", "am", "trnoise", "trrandom", "poly"), ()),
}
_ANALYSES = {
    ".tran": ("step", "stop"),
    ".ac": ("scale", "points", "start", "stop"),
    ".dc": ("source", "start", "stop", "step"),
}
_BEHAVIOURS = frozenset(("poly", "value", "table", "laplace", "freq", "vol", "cur", "chebyshev"))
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

_ROUND = bracketed("()")
_ENCLOSED = rf"""{_ROUND}|{bracketed("{}")}|'[^']*+'|"[^"]*+\""""
_ATOM = rf"""(?:[^\s,=(){{}}'"<>!]++|[<>!=]=|[<>!]|{_ENCLOSED})++"""
# An expression goes on over a space that is next to an operator, and a list over a comma.
_OPERATOR = r"[-+*/^?:<>&|=]"
_JOINT = rf"(?:(?<={_OPERATOR})\s*+|\s*+(?={_OPERATOR}|!=|\()|[\s,]++(?=[-+.0-9{{]))"
_ASSIGNED = r"[^\W\d][\w.]*+(?:\([^()]*+\))?+"
_FIELD = re.compile(
    # The commonest field first, for speed.
    r"[\w.+-]++(?=\s++[^\s=(]|\Z)|"
    rf"(?P<name>{_ASSIGNED})\s*+=(?!=)\s*+(?P<value>{_ATOM}(?:{_JOINT}(?!{_ASSIGNED}\s*+=(?!=)){_ATOM})*+)"
    rf"|(?P<call>(?i:{'|'.join(_WAVEFORMS)}))\s*+(?P<arguments>{_ROUND})(?![^\s,(])"
    r"|(?P<list>\(\s*+[-+]?+[\w.]++[-+!#]?+(?:[\s,]++[-+]?+[\w.]++[-+!#]?+)++\s*+\))(?![^\s,(])"
    rf"|{_ATOM}|[^\s,]"
)
_MODEL = re.compile(r"\s++([^\s(]++)\s++([^\s(=]++)(?![^\s(])\s*+(?:\((.*)\)\s*+\Z)?", re.DOTALL)
_FIRST_WORD = re.compile(r"\.?+[^\s(]*+")
_PATH = re.compile(r""""([^"]*+)"|'([^']*+)'|\S++""")
_WORD = re.compile(r""""[^"]*+"|'[^']*+'|\S++""")
_SET_WORD = re.compile(r""""[^"]*+"|[^\s=]++|=""")
_BRACKETED_NAME = re.compile(r"[\[\]]|[^\[\]]++")


class _Field(NamedTuple):
    """A word, or with a `name` an assignment that starts at `name_start`."""

    written: str
    start: int
    name: str = ""
    name_start: int = 0


class Cards:
    """`text` is the source's, with blanks in place of its comments and its marks of continuation."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text

    def keyword(self, start: int, end: int) -> tuple[str, int]:
        """The first word in its usual spelling, and where it ends."""
        found = _FIRST_WORD.match(self._text, start, end)
        assert found
        return _SYNONYMS.get(word := found[0].lower(), word), found.end()

    def element(self, start: int, end: int) -> Node:
        name, after = self.keyword(start, end)
        letter, written = name[:1], self._text[start:after]
        fields = list(self._fields(after, end))
        if not fields or (letter.isascii() and not letter.isalpha() and letter not in ("@", "&")):
            return self._source.raw(start, end, "expected an element with its nodes, or a directive")
        count = next((index for index, field in enumerate(fields) if field.name), len(fields))
        nodes, model = _layout(letter, [field.written.lower() for field in fields[:count]])
        pins = _PINS.get(letter, ())
        children: list[Node] = [Value(NAME, written, start, after, None, name)]
        for index, field in enumerate(fields[:nodes]):
            if letter == "a":
                parts = _BRACKETED_NAME.finditer(self._text, field.start, field.start + len(field.written))
                children += [_name(NODE, _Field(part[0], part.start())) for part in parts]
            else:
                children.append(_name(NODE, field, pins[index] if index < len(pins) else None))
        if model:
            children.append(_name(SUBCIRCUIT if letter == "x" else MODEL, fields[nodes]))
        rest = fields[nodes + model :]
        children += _values(_source_fields(rest) if letter in "vi" else rest, waveforms=letter in "vi")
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
            children += [
                _name(NAME, _Field(found[1], found.start(1))),
                _name(MODEL, _Field(found[2], found.start(2)), "type"),
            ]
            fields = list(self._fields(*(found.span(3) if found[3] else (found.end(), end))))
            children += _values(fields, free=True)
        elif keyword == ".subckt":
            fields = list(self._fields(after, end))
            count = next((index for index, field in enumerate(fields) if field.name), len(fields))
            for index, field in enumerate(fields[:count]):
                children.append(_name(NODE, field, title=f"port {field.written}") if index else _name(NAME, field))
            children += _values(fields[count:])
            title = f".subckt {fields[0].written}" if count else title
        else:
            fields = list(self._fields(after, end))
            if fields and (keyword == ".options" or (keyword == ".param" and all(field.name for field in fields))):
                return self._checked(Group(SETTINGS, [_setting(keyword, field) for field in fields], start, end))
            if keyword == ".global":
                children += [_name(NODE, field) if not field.name else _parameter(field) for field in fields]
            else:
                children += _values(fields, free=False, roles=_ANALYSES.get(keyword, ()))
            title += f" {fields[1].written}" if keyword == ".meas" and len(fields) > 1 else ""
        return self._checked(Group(kind, children, start, end, key=title.lower(), title=title))

    def command(self, start: int, end: int) -> Node:
        """A line of a control script."""
        text = self._text
        keyword, after = self.keyword(start, end)
        children: list[Node] = [Value(KEYWORD, text[start:after], start, after, None, keyword)]
        if keyword in _CALCULATIONS:
            children += self._calculation(after, end)
        elif keyword in _SIMULATIONS and ">" not in text[after:end]:
            children += _values(list(self._fields(after, end)), free=False)
        elif after < end:
            written, at = trimmed(text, after, end)
            words = (_SET_WORD if keyword == "set" else _WORD).findall(written)
            children.append(Verbatim(VALUE, " ".join(words), at, end, shown=written))
        return Group(COMMAND, children, start, end, title=" ".join(text[start:end].split()))

    def row(self, start: int, end: int) -> Node:
        """A line of a `.data` table."""
        return Group(COMMAND, _values(list(self._fields(start, end)), free=False), start, end, title="row")

    def _calculation(self, start: int, end: int) -> list[Node]:
        written, start = trimmed(self._text, start, end)
        return [expression(VALUE, words_of(written), written, start)] if written else []

    def _fields(self, start: int, end: int) -> Iterator[_Field]:
        """The parentheses of a waveform or of a list only part its fields, as commas do."""
        for found in _FIELD.finditer(self._text, start, end):
            part = found.lastgroup
            if part is None:
                if (word := found[0])[-1] != ":" or word.lower() != "params:":
                    yield _Field(word, found.start())
            elif part == "value":
                yield _Field(found[part], found.start(part), found["name"], found.start())
            else:
                if found["call"]:
                    yield _Field(found["call"], found.start())
                yield from self._fields(found.start(part) + 1, found.end() - 1)

    def _checked(self, card: Group) -> Group:
        if not is_balanced(self._text, card.start, card.end):
            self._source.problem(SYNTAX, "the brackets do not match", card)
        return card


def _layout(letter: str, words: list[str]) -> tuple[int, bool]:
    """How many of an element's words are nodes, and whether a model's name follows them."""
    count = len(words)
    if letter in _FEWEST_NODES:
        while count > _FEWEST_NODES[letter] + 1 and _is_setting(words[count - 1]):
            count -= 1
    elif letter in ("e", "g") and count > 2 and (count == 3 or words[2] in _BEHAVIOURS):
        return 2, False
    elif letter in _PINS:
        return min(len(_PINS[letter]), count), False
    return max(count - 1, 0), count > 0


def _is_setting(word: str) -> bool:
    return word in ("on", "off") or number(word) is not None


def _name(kind: Kind, field: _Field, name: str | None = None, title: str | None = None) -> Value:
    """A name is never a number: the nodes `1k` and `1000` are two."""
    written, start = field[:2]
    return Value(kind, written, start, start + len(written), name, written.lower(), title)


def _source_fields(fields: list[_Field]) -> list[_Field]:
    """`5`, `dc 5` and `dc=5` are one source."""
    if fields and fields[0].name.lower() == "dc":
        return [_Field(*fields[0][:2]), *fields[1:]]
    words = [field.written.lower() for field in fields[:2] if not field.name]
    return fields[1:] if len(words) == 2 and words[0] == "dc" and words[1] not in _WAVEFORMS else fields


def _values(
    fields: list[_Field], *, free: bool | None = None, waveforms: bool = False, roles: Sequence[str] = ()
) -> list[Node]:
    """`free`: whether assignments may be put in another order. By default, those after the last plain word may."""
    names = [field.name.lower() for field in fields if field.name]
    repeated = {name for name, count in Counter(names).items() if count > 1} if len(set(names)) < len(names) else ()
    last_word = max([index for index, field in enumerate(fields) if not field.name], default=-1)
    nodes: list[Node] = []
    titles = iter(roles)
    for index, field in enumerate(fields):
        if field.name:
            is_free = (index > last_word if free is None else free) and field.name.lower() not in repeated
            nodes.append(_parameter(field, PARAMETER if is_free else PLACED_PARAMETER))
        elif waveforms and (word := field.written.lower()) in _WAVEFORMS:
            nodes.append(_name(VALUE, field, title="waveform"))
            titles = iter([f"{word} {role}" for role in _WAVEFORMS[word]])
        else:
            nodes.append(value(VALUE, field.written, field.start, title=next(titles, None)))
    return nodes


def _parameter(field: _Field, kind: Kind = PLACED_PARAMETER, title: str | None = None) -> Node:
    name = "".join(field.name.lower().split())
    if "file" in name:
        node: Node = Value(kind, field.written, field.start, field.start + len(field.written), name, title=title)
    else:
        node = value(kind, field.written, field.start, name, title, bare=kind is PARAM)
    node.start = field.name_start
    return node


def _setting(keyword: str, field: _Field) -> Node:
    title = f"{keyword} {field.name or field.written}"
    if field.name:
        return _parameter(field, PARAM if keyword == ".param" else OPTION, title)
    return _name(OPTION, field, title=title)
