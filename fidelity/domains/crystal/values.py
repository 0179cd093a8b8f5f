"""One value of a tag, as a node."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, Self

from fidelity.domains.crystal.operators import components_of, read_operator, spell_component
from fidelity.domains.crystal.scanner import Scanner
from fidelity.domains.crystal.tags import Field
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Extent, Group, Inherited, Kind, Node, Number, Text, Value, Verbatim, canonical_number

# The two have one name, so that a column under a damaged tag still has the same cells.
VALUE = Kind("value")
ESSENTIAL = Kind("value", "essential")
_UNCERTAINTY = Kind("uncertainty")
_LIST = {False: Kind("list", ordered=True), True: Kind("list", "essential", ordered=True)}
_TABLE = Kind("table")

_MEASURED = compiled(r"([-+]?[0-9]*+(?:\.([0-9]*+))?(?:[eE]([-+]?[0-9]{1,9}))?)\(([0-9]++)\)").fullmatch
_CODE = compiled(r"([0-9]+)(?:[_ ]([0-9]{3}))?")
_FOLD = compiled(r"\\[ \t]*+(?:\n|\Z)")
_PREFIX = compiled(r"([^\\\n]+)\\(\\?)[ \t]*+(?:\n|\Z)")
_BRACKET = compiled(r"[\[\]{}]")


class Malformed(Exception):
    """A value breaks the syntax."""


class Null(Value):
    """`?` for unknown or `.` for inapplicable. In quotes they are ordinary strings."""

    __slots__ = ()

    form = "null"


class Measured(Number):
    """A number with its standard uncertainty, which is its one child: 0.0002 for `5.4307(2)`."""

    __slots__ = ("children",)

    def with_uncertainty(self, uncertainty: Node) -> Self:
        """Completes a new one."""
        self.children = (uncertainty,)
        self.digest = hash((self.digest, uncertainty.digest))
        return self

    def _seal(self) -> None:
        super()._seal()
        self.digest = hash((self.digest, *(child.digest for child in self.children)))


class Operators(NamedTuple):
    """A block's operators as written, by the numbers that symmetry codes call them, and where they are listed."""

    numbered: Mapping[str, str]
    extent: Extent


class Values:
    """Reads the values of one file, which share their uncertainties and the parts of their operators."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._text = scanner.text
        self._cif2 = scanner.cif2
        self._uncertainty = cache(_uncertainty)
        self._spell_component = cache(spell_component)

    def at(self, field: Field, start: int, end: int, operators: Operators | None = None) -> Node:
        """The value that stands between the offsets, whatever its delimiters."""
        text = self._text
        if self._cif2 and text[start] in "[{":
            return self._compound(field, start)
        if text[start] == ";" and text[start - 1] == "\n":
            return self._string(field, _field_text(text[start:end], self._cif2), start, end, operators)
        return self.token(field, text[start:end], start, end, operators)

    def token(self, field: Field, token: str, start: int, end: int, operators: Operators | None) -> Node:
        """A value that is bare or in quotes."""
        name, title, essential, reading = field
        if reading == "any" and (number := canonical_number(token)):
            return Number(ESSENTIAL if essential else VALUE, token, start, end, name, number, title)
        if token in ("?", "."):
            return Null(ESSENTIAL if essential else VALUE, token, start, end, name, token, title)
        if token[0] in "'\"":
            node = self._string(field, _unquoted(token, self._cif2), start, end, operators)
            return node.changed(shown=token) if node.shown in ("", "?", ".") else node
        if self._cif2 and _BRACKET.search(token):
            raise Malformed("in CIF 2.0 a value with brackets needs quotes")
        return self._string(field, token, start, end, operators)

    def spelled_operator(self, text: str) -> str | None:
        """What `str` makes of the operator, if it is one. The 192 of a cubic group have two dozen components."""
        components = list(map(self._spell_component, components_of(text)))
        return ",".join(components) if components and all(components) else None

    def _string(self, field: Field, content: str, start: int, end: int, operators: Operators | None) -> Node:
        name, title, essential, reading = field
        kind = ESSENTIAL if essential else VALUE
        if reading == "file":
            lines = "\n".join([line.rstrip(" \t") for line in content.split("\n")])
            return Verbatim(kind, lines.strip("\n"), start, end, name, title=title)
        content = content.strip(" \t\n")
        if operators and (reading == "code" or "_" in content) and (code := _CODE.fullmatch(content)):
            return _symmetry_code(Value(kind, content, start, end, name, content, title), code, operators)
        if "," in content:
            if operator := self.spelled_operator(content):
                return Value(kind, content, start, end, name, operator, title)
        elif "(" in content:
            if (measured := _MEASURED(content)) and (number := canonical_number(measured[1])):
                _, decimals, exponent, digits = measured.groups("")
                uncertainty = self._uncertainty(digits, exponent, len(decimals))
                return Measured(kind, content, start, end, name, number, title).with_uncertainty(uncertainty)
        elif content[:1] in "0123456789+-.":
            number = canonical_number(content)
            # The identifiers 0018811 and 1E10 are no spellings of 18811 and 10000000000.
            if number is not None and (reading != "identifier" or number == content):
                return Number(kind, content, start, end, name, number, title)
        if " " not in content and "\n" not in content and "\t" not in content:
            return Value(kind, content, start, end, name, content, title)
        if reading == "sequence":
            return Value(kind, "".join(content.split()), start, end, name, title=title)
        if reading == "symbol" or essential:
            return Value(kind, " ".join(content.split()), start, end, name, title=title)
        return Text(kind, content, start, end, name, title=title)

    def _compound(self, field: Field, start: int) -> Node:
        """A list, whose values are in order, or a table, whose values are named by their keys."""
        text = self._text
        words = list(self._scanner.nested(start))
        # Each open bracket: its offset, its key in the table around it, and its values so far.
        opened: list[tuple[int, str | None, list[Node]]] = []
        key: str | None = None
        index = 0
        while index < len(words):
            first, end = words[index]
            word = text[first:end]
            index += 1
            in_table = bool(opened) and text[opened[-1][0]] == "{"
            if word in ("]", "}"):
                if key is not None or in_table != (word == "}"):
                    raise Malformed(f"{word} is out of place")
                first, key, children = opened.pop()
                node: Node = Group(_TABLE if in_table else _LIST[field.essential], children, first, end)
                if not opened:
                    return node.changed(name=field.name, title=field.title)
            elif in_table and key is None:
                if word[0] not in "'\"" or text[end] != ":" or len(word) < 2:
                    raise Malformed("a table's key must be in quotes, with a colon after it")
                key = word[3:-3] if word[:3] in ("'''", '"""') else word[1:-1]
                index += 1
                continue
            elif word in ("[", "{"):
                opened.append((first, key, []))
                key = None
                continue
            else:
                node = self.at(field, first, end)
            opened[-1][2].append(node.changed(name=key, title=None))
            key = None
        raise Malformed("a list or a table is not closed")


def _unquoted(token: str, cif2: bool) -> str:
    quote = token[0] * 3 if cif2 and token.startswith(token[0] * 3) else token[0]
    if len(token) < 2 * len(quote) or not token.endswith(quote):
        raise Malformed("a quote is not closed")
    content = token[len(quote) : -len(quote)]
    if cif2 and quote in content:
        raise Malformed("in CIF 2.0 a string cannot hold its own quote")
    return content


def _field_text(written: str, cif2: bool) -> str:
    """A text field without its semicolons, and with the prefixes and folds of its lines undone."""
    if not written.endswith("\n;"):
        raise Malformed("a text field is not closed by a line that begins with a semicolon")
    content = written[1:-2]
    folded = _FOLD.match(content) is not None
    if cif2 and (prefix := _PREFIX.match(content)):
        lines = content[prefix.end() :].split("\n") if content[prefix.end() :] else []
        if all(line.startswith(prefix[1]) for line in lines):
            content, folded = "\n".join(line.removeprefix(prefix[1]) for line in lines), bool(prefix[2])
    return _FOLD.sub("", content) if folded else content


def _uncertainty(digits: str, exponent: str, decimals: int) -> Node:
    return Number(_UNCERTAINTY, canonical_number(f"{digits}e{int(exponent or 0) - decimals}") or digits)


def _symmetry_code(value: Value, code: Match, operators: Operators) -> Node:
    """`2_655` means the second operator, one cell along a. It changes when that operator does."""
    cells = code[2] or "555"
    written = f"{code[1]}_{cells}"
    if operator := read_operator(operators.numbered.get(code[1], "")):
        meaning = str(operator.shifted(tuple(int(digit) - 5 for digit in cells)))
        value = value.changed(shown=f"{value.shown} ({meaning})", meaning=meaning)
    else:
        value = value.changed(meaning=written)
    return Inherited(value, operators.extent, written)
