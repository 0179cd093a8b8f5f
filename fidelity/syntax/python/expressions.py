"""Tokens as nodes, nested by their brackets, without the parentheses and commas that mean nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from keyword import kwlist
from sys import intern
from typing import NamedTuple
from unicodedata import normalize

from fidelity.syntax.python import kinds, literals
from fidelity.syntax.python.compiling import expression_fault
from fidelity.syntax.python.lines import Code, code_of
from fidelity.syntax.python.precedence import ATOM, NEUTRAL, TRAILER, Binding, binding_of
from fidelity.syntax.python.strings import Field, Literal, Malformed, Part, unescaped
from fidelity.syntax.python.tokens import Token, tokens_of
from fidelity.tree import Group, Kind, Node, Source, Value

OPENING = frozenset("([{")
CLOSING = frozenset(")]}")
_CONSTANTS = frozenset(("True", "False", "None", "..."))
_KEYWORDS = frozenset(kwlist) - _CONSTANTS
# Tree-sitter knows the statements of Python 2.
_NAMES = frozenset(("identifier", "print", "exec"))


class _Piece(NamedTuple):
    """A node in an expression; or with no node, what stands in parentheses that may not matter."""

    node: Node | None
    binding: Binding
    start: int
    end: int
    inside: Sequence[_Piece] = ()


class _Bracket:
    """An open bracket, and the items read in it so far."""

    __slots__ = ("items", "kind", "start")

    def __init__(self, kind: Kind, start: int) -> None:
        self.kind = kind
        self.start = start
        self.items: list[Node] = []


class Expressions:
    """Reads the expressions of one logical line. It gathers the comments that f-strings hold."""

    def __init__(self, source: Source, code: Code) -> None:
        self._source = source
        self._literals = dict(code.literals)
        self.comments = list(code.comments)

    def read(self, tokens: Sequence[Token], depth: int = 0) -> list[Node]:
        outer: list[tuple[_Bracket, list[_Piece]]] = []
        pieces: list[_Piece] = []
        after_operand = False
        index = 0
        while index < len(tokens):
            token = tokens[index]
            text, type_, role, start, end = token
            index += 1
            if type_ in _NAMES and text not in _KEYWORDS:
                pieces.append(_Piece(Value(kinds.NAME, _name(text), start, end), NEUTRAL, start, end))
            elif text in OPENING:
                outer.append((_Bracket(_bracket_kind(token, after_operand), start), pieces))
                self._source.check_depth(depth + len(outer))
                pieces, after_operand = [], False
                continue
            elif text in CLOSING and outer:
                bracket, around = outer.pop()
                around.append(_closed(bracket, pieces, end))
                pieces = around
            elif text == "," and role == "lambda_parameters" and tokens[index].text == ":":
                continue
            elif text == "," and outer and role != "lambda_parameters":
                outer[-1][0].items.append(_item(pieces))
                pieces, after_operand = [], False
                continue
            elif text == "." and after_operand and index < len(tokens):
                name, end = tokens[index].text, tokens[index].end
                pieces.append(_Piece(Value(kinds.ATTRIBUTE, _name(f".{name}"), start, end), TRAILER, start, end))
                index += 1
            elif start in self._literals:
                run = [self._literals[start]]
                while index < len(tokens) and tokens[index].type == "string" and tokens[index].start in self._literals:
                    run.append(self._literals[tokens[index].start])
                    index += 1
                pieces.append(_Piece(self._string(run, depth + len(outer)), NEUTRAL, start, run[-1].end))
            elif type_ in ("integer", "float"):
                pieces.append(_Piece(literals.number(text, start, end), NEUTRAL, start, end))
            elif text in _CONSTANTS:
                pieces.append(_Piece(Value(kinds.KEYWORD, intern(text), start, end), NEUTRAL, start, end))
            else:
                node = Value(kinds.KEYWORD if text.isidentifier() else kinds.OPERATOR, intern(text), start, end)
                pieces.append(_Piece(node, binding_of(token, after_operand), start, end))
                after_operand = False
                continue
            after_operand = True
        if outer:
            raise Malformed("a bracket is never closed")
        return _nodes(_settled(pieces))

    def _string(self, run: list[Literal], depth: int) -> Node:
        """Literals side by side, as the one string that they make."""
        if fault := next((literal.fault for literal in run if literal.fault), None):
            raise Malformed(fault)
        prefixes = "".join(literal.prefix for literal in run)
        if any(0 < prefixes.count(letter) < len(run) for letter in "bt"):
            raise Malformed("literals of different types stand side by side")
        start, end = run[0].start, run[-1].end
        parts = [(part, literal.prefix) for literal in run for part in literal.parts]
        if "f" in prefixes or "t" in prefixes:
            kind = kinds.T_STRING if "t" in prefixes else kinds.F_STRING
            return Group(kind, list(self._interpolated(parts, depth + 1)), start, end)
        text = self._source.text
        value = "".join(unescaped(text[part[0] : part[1]], prefix) for part, prefix in parts)
        return literals.string(kinds.BYTES if "b" in prefixes else kinds.STRING, value, text[start:end], start, end)

    def _interpolated(self, parts: list[tuple[Part, str]], depth: int) -> Iterator[Node]:
        text = self._source.text
        values: list[str] = []
        start = end = 0
        for part, prefix in (*parts, (None, "")):
            if part is None or isinstance(part, Field):
                if value := "".join(values):
                    yield literals.string(kinds.STRING, value, text[start:end], start, end)
                values = []
                if part:
                    yield self._field(part, prefix, depth + 1)
            elif part[0] < part[1]:
                start, end = start if values else part[0], part[1]
                values.append(unescaped(text[part[0] : end], prefix))

    def _field(self, field: Field, prefix: str, depth: int) -> Node:
        text = self._source.text
        start, end = field.start + 1, field.expression_end
        code = code_of(text, start, end)
        self._literals.update(code.literals)
        self.comments += code.comments
        expression = code.text.rstrip()
        echoed = expression.endswith("=")
        expression = expression.removesuffix("=")
        if expression.isidentifier() and expression not in kwlist:
            children: list[Node] = [Value(kinds.NAME, _name(expression), start, start + len(expression))]
        else:
            fault = expression_fault(expression)
            tokens = None if fault else tokens_of(Code(start - 1, f"({expression})", {}, []), "", compiles=True)
            if tokens is None:
                raise Malformed(fault or "a field of an f-string cannot be read")
            children = self.read(tokens, depth)
        if echoed:  # `{x = }` prints its own text, spaces and all
            children.append(Value(kinds.OPERATOR, text[start:end], start, end))
        if field.conversion:
            children.append(Value(kinds.OPERATOR, f"!{field.conversion}", end, end + 2))
        if field.format is not None:
            parts = list(self._interpolated([(part, prefix) for part in field.format], depth + 1))
            children.append(Group(kinds.FORMAT, parts, field.format[0][0] - 1, field.end - 1))
        return Group(kinds.FIELD, children, field.start, field.end)


def _name(text: str) -> str:
    return intern(text if text.isascii() else normalize("NFKC", text))


def _bracket_kind(token: Token, after_operand: bool) -> Kind:
    if token.text == "{":
        return kinds.BRACES
    if token.text == "[":
        if token.role == "declared":
            return kinds.TYPE_PARAMETERS
        return kinds.SUBSCRIPT if after_operand else kinds.LIST
    if after_operand and token.role != "implied":
        return kinds.PARAMETERS if token.role == "parameters" else kinds.ARGUMENTS
    return kinds.PARENTHESES


def _closed(bracket: _Bracket, last: list[_Piece], end: int) -> _Piece:
    kind, start, items = bracket.kind, bracket.start, bracket.items
    has_comma = bool(items)
    if kind in (kinds.PARENTHESES, kinds.ARGUMENTS) and not has_comma and last:
        if any(piece.node and piece.node.kind is kinds.KEYWORD and piece.node.meaning == "for" for piece in last):
            generator = Group(kinds.GENERATOR, _nodes(_settled(last)), start, end)
            if kind is kinds.PARENTHESES:
                return _Piece(generator, NEUTRAL, start, end)
            return _Piece(Group(kind, [generator], start, end), TRAILER, start, end)
        if kind is kinds.PARENTHESES:
            return _Piece(None, NEUTRAL, start, end, _settled(last))
    if last:
        items.append(_item(last))
    if kind is kinds.SUBSCRIPT and len(items) == 1:
        (only,) = items
        if has_comma or (only.kind is kinds.ITEM and only.children[0].shown == "*"):
            items = [Group(kinds.TUPLE, [only], only.start, end - 1)]
        elif only.kind is kinds.TUPLE and len(only.children) > 1:
            items = list(only.children)
    group = Group(kinds.TUPLE if kind is kinds.PARENTHESES else kind, items, start, end)
    return _Piece(group, TRAILER if kind in (kinds.ARGUMENTS, kinds.SUBSCRIPT) else NEUTRAL, start, end)


def _item(pieces: list[_Piece]) -> Node:
    """What stands between two commas. A keyword argument, or an entry of a dict, is called by its key."""
    if not pieces:
        raise Malformed("a comma follows nothing")
    nodes = _nodes(_settled(pieces))
    if len(nodes) == 1:
        return nodes[0]
    keyed = nodes[1].kind is kinds.OPERATOR and nodes[1].meaning in (":", "=")
    return Group(kinds.ITEM, nodes, pieces[0].start, pieces[-1].end, key=(keyed and nodes[0].shown) or None)


def _settled(pieces: list[_Piece]) -> list[_Piece]:
    """The pieces, with each pair of parentheses dropped or made a node."""
    settled: list[_Piece] = []
    for index, piece in enumerate(pieces):
        if piece.node is not None:
            settled.append(piece)
            continue
        needed = max(
            pieces[index - 1].binding.after if index else 0,
            pieces[index + 1].binding.before if index + 1 < len(pieces) else 0,
        )
        if min((inner.binding.own for inner in piece.inside), default=ATOM) >= needed:
            settled += piece.inside
        else:
            settled.append(piece._replace(node=Group(kinds.PARENTHESES, _nodes(piece.inside), piece.start, piece.end)))
    return settled


def _nodes(pieces: Sequence[_Piece]) -> list[Node]:
    return [piece.node for piece in pieces if piece.node is not None]
