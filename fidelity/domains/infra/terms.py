"""An expression in one spelling, and the node that it becomes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fidelity.domains.infra.kinds import EXPRESSION, NUMBER, OBJECT, STRING, TUPLE
from fidelity.syntax.data import make_object
from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import trimmed
from fidelity.tree import Group, Kind, Node, Number, Source, Value, Verbatim

#: Stands in a term's text for each of its parts. No string holds one, since strings are escaped there.
PART = "\n"

# How tightly a term holds together. The binary operators lie between the first two.
CONDITIONAL, UNARY, SPLAT, ATOM = 0, 7, 8, 9

_BACKSLASHES = compiled(r"\\{8,}+")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


@dataclass(slots=True)
class Part:
    """An object, a tuple or a text of several lines, which is a node of its own even within an expression."""

    kind: Kind
    start: int
    end: int
    members: list[Node]
    text: str = ""


@dataclass(slots=True)
class Term:
    """text: as `terraform fmt` would put it on one line, with no needless parentheses.

    value: that of a string, with its `${...}` left in.
    """

    text: str
    parts: Sequence[Part] = ()
    binding: int = ATOM
    kind: Kind = EXPRESSION
    value: str = ""

    def within(self, binding: int) -> str:
        """The text as an operand that must hold together at least so tightly."""
        return self.text if self.binding >= binding else f"({self.text})"


def escaped(literal: str) -> str:
    return literal.translate(_ESCAPES)


def string_term(quoted: str, value: str) -> Term:
    return Term(f'"{quoted}"', (), ATOM, STRING, value)


def on_one_line(term: Term) -> str:
    """The text with its parts written out, for a place where they cannot be nodes."""
    if not term.parts:
        return term.text
    *leads, tail = term.text.split(PART)
    parts = (_written(part.kind, part.members, part.text) for part in term.parts)
    return "".join(lead + part for lead, part in zip(leads, parts, strict=True)) + tail


def _written(kind: Kind, members: Sequence[Node], text: str) -> str:
    if kind is STRING:
        # Escapes double with each string that this one lies in, so a long run of them is counted instead.
        return '"' + _BACKSLASHES.sub(lambda run: f"\\{len(run[0])}x", escaped(text)) + '"'
    items = [_written(node.kind, node.children, node.meaning) for node in members]
    if kind is OBJECT:
        names = (_written(STRING, (), node.name or "") for node in members)
        # A repeated key keeps its order, since the last one counts.
        pairs = sorted(zip(names, items, strict=True), key=lambda pair: pair[0])
        return "{" + ", ".join(f"{name} = {item}" for name, item in pairs) + "}"
    return f"[{', '.join(items)}]" if kind is TUPLE else text or f"({' '.join(items)})"


def make_node(source: Source, term: Term, start: int, at: int, end: int, name: str | None) -> Node:
    """The node of a term that is written from `at` to `end`, and whose name begins at `start`."""
    kind = term.kind
    if kind is OBJECT or kind is TUPLE:
        return _part(source, term.parts[0], start, end, name)
    shown = source.text[at:end]
    if kind is STRING:
        return Verbatim(STRING, term.value, start, end, name, shown=shown)
    if kind is NUMBER:
        return Number(NUMBER, shown, start, end, name, term.text)
    if not term.parts:
        if " " in term.text:
            return Verbatim(EXPRESSION, term.text, start, end, name, shown=shown)
        return Value(EXPRESSION, shown, start, end, name, term.text)
    *leads, tail = term.text.split(PART)
    children: list[Node] = []
    for number, (lead, part) in enumerate(zip(leads, term.parts, strict=True), 1):
        children += _code(source, lead, at, part.start)
        children.append(node := _part(source, part, part.start, part.end, None))
        node.title = f"{part.kind.name} {number}" if len(leads) > 1 else ""
        at = part.end
    # What closes the expression follows from what opened it.
    children += _code(source, tail.rstrip(")]}"), at, end)
    return Group(EXPRESSION, children, start, end, name)


def _code(source: Source, text: str, start: int, end: int) -> list[Node]:
    if not text:
        return []
    written, start = trimmed(source.text, start, end)
    return [Verbatim(EXPRESSION, text.strip(), start, start + len(written), shown=written, title="")]


def _part(source: Source, part: Part, start: int, end: int, name: str | None) -> Node:
    if part.kind is OBJECT:
        return make_object(source, part.members, start, end, name, OBJECT)
    if part.kind is TUPLE:
        return Group(TUPLE, part.members, start, end, name)
    return Verbatim(STRING, part.text, start, end, name, shown=source.text[part.start : part.end])
