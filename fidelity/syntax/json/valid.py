"""The fast way through JSON, for text that is known to be valid."""

from __future__ import annotations

import json
from collections.abc import Callable

from fidelity.syntax.data import ARRAY, BOOLEAN, NULL, NUMBER, OBJECT, STRING, make_object, unescaped
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Group, Kind, Node, Number, Source, Value, Verbatim, canonical_number
from fidelity.tree.twins import twinned

#: A string as the RFC has it.
STRICT_STRING = r'"[^"\\\x00-\x1f]*+(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\\x00-\x1f]*+)*+"'

# These take the text to be valid, and so are lax.
# A quote is found much faster than the first of two characters, so escapes are heeded only where one may hide it.
_VALID_STRING = r'"(?>[^"]*+(?<!\\)|(?:[^"\\]++|\\.)*+)"'
_VALID_SCALAR = rf"{_VALID_STRING}|[-+.0-9a-zE]++"
_VALID_KEY = rf"(?:({_VALID_STRING})[ \n\t]*+:[ \n\t]*+)?+"
_NEXT = compiled(rf"[ \n\t,]*+([}}\]]|{_VALID_KEY}(?:({_VALID_SCALAR})|([{{\[])))")
_FLAT = compiled(rf'[{{\[](?:[^{{}}\[\]"\n]++|{_VALID_STRING})*+[}}\]]')
_FLAT_PART = compiled(rf"({_VALID_KEY}({_VALID_SCALAR}))")

# Finds where a value ends, at the speed of C. The hooks spare it building anything.
_scan: Callable[[str, int], tuple[object, int]] = json.JSONDecoder(  # type: ignore[attr-defined]
    object_hook=len, parse_float=len, parse_int=len, parse_constant=int
).scan_once

# A container of up to this many characters is a record, which is read once however often it occurs.
RECORD = 1500
_CACHED = 4096


@twinned
def end_of_value(text: str, start: int = 0) -> int | None:
    """Where the value that begins at `start` ends, or None if it is not valid JSON.

    A failure takes time in proportion to the whole text, so pass a slice.
    """
    try:
        return _scan(text, start)[1]
    except (ValueError, StopIteration, RecursionError):
        return None


def string_of(literal: str) -> str:
    return unescaped(json.loads(literal)) if "\\" in literal else literal[1:-1]


def scalar(literal: str, start: int, end: int, name: str | None) -> Node:
    first = literal[0]
    if first == '"':
        return Verbatim(STRING, string_of(literal), start, end, name, shown=literal)
    if first in "tf":
        return Value(BOOLEAN, literal, start, end, name, literal)
    if first == "n":
        return Value(NULL, literal, start, end, name, literal)
    return Number(NUMBER, literal, start, end, name, canonical_number(literal) or literal)


@twinned
class ValidReader:
    """Builds the nodes of text that is known to be valid JSON."""

    __slots__ = ("_leaves", "_names", "_source", "_text")

    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._names: dict[str, str] = {}
        self._leaves: dict[str, Node] = {}

    def record(self, start: int, end: int, depth: int) -> Node:
        """The member or item between the offsets, which lies in `depth` containers."""
        if end - start > RECORD:
            return self.read(start, end, depth)
        return self._source.record(start, end, lambda start, end: self.read(start, end, depth), depth)

    @twinned
    def read(self, position: int, end: int, depth: int, kind: Kind = OBJECT) -> Node:
        """As `record`, for part of a record that the caller looks up as a whole. If it is an object, of this kind."""
        large = end - position > RECORD
        source, text, names, next_part = self._source, self._text, self._names, _NEXT.match
        stack: list[tuple[list[Node], int, str | None]] = []
        children: list[Node] = []
        while True:
            match = next_part(text, position)
            assert match
            part, key, literal, opener = match.groups()
            position = match.end()
            start = position - len(part)
            name = (names.get(key) or self._name(key)) if key else None
            if literal:
                # The commonest case, without the cost of two calls.
                if literal[0] == '"' and "\\" not in literal:
                    string = Verbatim(STRING, literal[1:-1], start, position, name)
                    string.shown = literal
                    node: Node = string
                else:
                    node = scalar(literal, start, position, name)
            elif not opener:
                members = children
                children, start, name = stack.pop()
                if part == "}":
                    node = make_object(source, members, start, position, name, OBJECT if stack else kind)
                else:
                    node = Group(ARRAY, members, start, position, name)
            elif large and stack and (size := end_of_value(text[position - 1 : start + RECORD])):
                position += size - 1
                node = self.record(start, position, depth + len(stack))
            else:
                source.check_depth(depth + len(stack) + 1)
                if text[position] == "\n" or not (flat := _FLAT.match(text, position - 1)):
                    stack.append((children, start, name))
                    children = []
                    continue
                members = self._shared_leaves(position, flat.end())
                position = flat.end()
                if opener == "{":
                    node = make_object(source, members, start, position, name, OBJECT if stack else kind)
                else:
                    node = Group(ARRAY, members, start, position, name)
            if not stack:
                return node
            children.append(node)

    def _name(self, key: str) -> str:
        if len(self._names) > _CACHED:
            self._names.clear()
        name = self._names[key] = string_of(key)
        return name

    def _shared_leaves(self, start: int, end: int) -> list[Node]:
        """The scalars of a container on one line. That locates them well enough, so equal ones are one node."""
        if end - start > RECORD:
            parts = (match.groups("") for match in _FLAT_PART.finditer(self._text, start, end))
            return [self._leaves.get(part[0]) or self._leaf(*part) for part in parts]
        known = self._leaves.get
        return [known(part[0]) or self._leaf(*part) for part in _FLAT_PART.findall(self._text, start, end)]

    def _leaf(self, part: str, key: str, literal: str) -> Node:
        if len(self._leaves) > _CACHED:
            self._leaves.clear()
        name = (self._names.get(key) or self._name(key)) if key else None
        leaf = self._leaves[part] = scalar(literal, NOWHERE, NOWHERE, name)
        return leaf
