"""The fields of a card: names, values and assignments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.circuit.spelling import formula, number
from fidelity.syntax.expressions import bracketed
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Node, Number, Value

VALUE = Kind("value", "essential", family="field")
PARAMETER = Kind("parameter", "essential", loose=True)
PLACED_PARAMETER = Kind("parameter", "essential")
PARAM = Kind("param", "essential")
OPTION = Kind("option", "essential")

#: What is written, where the field starts and ends, and the name in lower case if it is an assignment, or else "".
Field = tuple[str, int, int, str]

_SINE = ("offset", "amplitude", "frequency", "delay", "damping", "phase")
_ROLES = {
    "pulse": ("initial", "pulsed", "delay", "rise", "fall", "width", "period"),
    "sin": _SINE,
    "sine": _SINE,
    "exp": ("initial", "pulsed", "rise delay", "rise constant", "fall delay", "fall constant"),
    "ac": ("magnitude", "phase"),
    **dict.fromkeys(("pwl", "sffm", "am", "trnoise", "trrandom", "poly"), ()),
}
WAVEFORMS = {waveform: [f"{waveform} {role}" for role in roles] for waveform, roles in _ROLES.items()}

_ROUND = bracketed("()")
_ENCLOSED = rf"""{_ROUND}|{bracketed("{}")}|'[^']*+'|"[^"]*+\""""
_ATOM = rf"""(?:[^\s,=(){{}}'"<>!]++|[<>!=]=|[<>!]|{_ENCLOSED})++"""
# An expression goes on over a space that is next to an operator, and a list over a comma.
_OPERATOR = r"[-+*/^?:<>&|=]"
_JOINT = rf"(?:(?<={_OPERATOR}|\[)\s*+|\s*+(?={_OPERATOR}|!=|[(\]])|[\s,]++(?=[-+.0-9{{]))"
_ASSIGNED = r"[^\W\d][\w.]*+(?:\([^()]*+\))?+"
_FIELD = compiled(
    # The commonest words and values are tried first, for speed.
    r"[\s,]*+(?:(?P<word>[\w.+-]++(?=\s++[^\s=(]|\s*+\Z))"
    rf"|(?P<name>{_ASSIGNED})\s*+=(?!=)\s*+"
    rf"(?P<value>[\w.+-]++(?<![-+])(?=\s++[A-Za-z]|\Z)|{_ATOM}(?:{_JOINT}(?!{_ASSIGNED}\s*+=(?!=)){_ATOM})*+)"
    rf"|(?P<call>(?i:{'|'.join(WAVEFORMS)}))\s*+(?P<arguments>{_ROUND})(?![^\s,(])"
    r"|(?P<list>\(\s*+[-+]?+[\w.]++[-+!#]?+(?:[\s,]++[-+]?+[\w.]++[-+!#]?+)++\s*+\))(?![^\s,(])"
    rf"|(?P<other>{_ATOM}|[^\s,])|\Z)"
)


class Fields:
    """`text` is the source's, with blanks in place of its comments and its marks of continuation."""

    def __init__(self, text: str) -> None:
        self._text = text
        #: What each word so far comes to, or "" if it is no number. A netlist says the same few again and again.
        self._numbers: dict[str, str] = {}

    def cut(self, start: int, end: int) -> list[Field]:
        """The parentheses of a waveform or of a list only part its fields, as commas do."""
        fields: list[Field] = []
        for found in _FIELD.finditer(self._text, start, end):
            part = found.lastgroup
            if part == "word":
                fields.append((found[1], found.start(1), found.end(), ""))
            elif part == "value":
                name = found[2].lower()
                fields.append((found[3], found.start(2), found.end(), "".join(name.split()) if "(" in name else name))
            elif part == "other":
                if found[part].lower() != "params:":
                    fields.append((found[part], found.start(part), found.end(), ""))
            elif part:
                if found["call"]:
                    fields.append((found["call"], *found.span("call"), ""))
                fields += self.cut(found.start(part) + 1, found.end() - 1)
        return fields

    def value(self, kind: Kind, field: Field, title: str | None = None) -> Node:
        written, start, end, name = field
        meaning = self._numbers.get(written)
        if meaning is None:
            meaning = self._numbers[written] = number(written.lower()) or ""
        if "file" in name:
            return Value(kind, written, start, end, name, written, title)
        if meaning:
            return Number(kind, written, start, end, name or None, meaning, title)
        node = formula(kind, written, end - len(written), name or None, title, bare=kind is PARAM)
        node.start = start
        return node

    def in_order(self, fields: Sequence[Field], roles: Sequence[str] = (), *, waveforms: bool = False) -> list[Node]:
        """`roles` word the paths of the first values."""
        nodes: list[Node] = []
        titles = iter(roles)
        for field in fields:
            if field[3]:
                nodes.append(self.value(PLACED_PARAMETER, field))
            elif waveforms and (word := field[0].lower()) in WAVEFORMS:
                nodes.append(Value(VALUE, *field[:3], None, word, "waveform"))
                titles = iter(WAVEFORMS[word])
            else:
                nodes.append(self.value(VALUE, field, next(titles, None)))
        return nodes

    def with_parameters(self, fields: Sequence[Field], *, waveforms: bool = False) -> list[Node]:
        """The assignments after the last plain word may be put in another order, unless they have one name."""
        count = len(fields)
        while count and fields[count - 1][3]:
            count -= 1
        nodes = self.in_order(fields[:count], waveforms=waveforms) if count else []
        if count == len(fields):
            return nodes
        names = [field[3] for field in fields if field[3]]
        if len(set(names)) == len(names):
            return nodes + [self.value(PARAMETER, field) for field in fields[count:]]
        counts = Counter(names)
        return nodes + [
            self.value(PARAMETER if counts[each[3]] == 1 else PLACED_PARAMETER, each) for each in fields[count:]
        ]
