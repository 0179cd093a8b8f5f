"""JSON one level at a time, for a format that gives some of its members a meaning of their own.

Valid text gets no nodes until they are asked for, so a record that the seed has too is only scanned.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fidelity.syntax.data import ARRAY, OBJECT
from fidelity.syntax.json import read_json, read_json_lines
from fidelity.syntax.json.valid import STRICT_STRING, ValidReader, end_of_value, scalar, string_of
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Source, placed_children

_BLANKS = r"[ \t\n]*+"
_GAP = compiled(_BLANKS)
_KEY = compiled(rf"({STRICT_STRING}){_BLANKS}:{_BLANKS}")
# By a container's opener: what leads from that, or from the end of a value, to the next value or past the closer.
_COMMA = rf"(?:(?<=[{{\[])|(?<![{{\[]){_BLANKS},){_BLANKS}"
_STEPS = {
    "{": compiled(rf"{_COMMA}{_KEY.pattern}|{_BLANKS}\}}").match,
    "[": compiled(rf"{_COMMA}(?!\])()|{_BLANKS}\]").match,
}


@dataclass(slots=True, eq=False)
class Part:
    """A member, which starts at its key, or an item.

    opener: the bracket of an object or an array, and else "".
    at: where its value starts.
    mended: what the tolerant reader made of it, if it is not valid JSON.
    inner: its parts, if they are known already.
    """

    name: str | None
    opener: str
    start: int
    at: int
    end: int
    mended: Node | None = None
    inner: Sequence[Part] | None = None


class Outline:
    """bulk: the name of the top value's member that holds most of the file, so that it is scanned only once."""

    def __init__(self, source: Source, bulk: str) -> None:
        self._source = source
        self._text = source.text
        self._bulk = bulk
        self._valid = ValidReader(source)

    def top(self) -> list[Part]:
        """The file's value, with any raw text and comments around it."""
        text = self._text
        at = len(text) - len(text.lstrip(" \t\n"))
        if text[at] in _STEPS and (found := self._split(at, self._bulk)) and _GAP.fullmatch(text, found[1]):
            return [Part(None, text[at], at, at, found[1], None, found[0])]
        return [self._part(node) for node in read_json(self._source)]

    def lines(self) -> list[Part]:
        """The same, for a file that has a value on each line."""
        array, *comments = read_json_lines(self._source)
        return [self._part(node) for node in (*placed_children(array), *comments)]

    def parts(self, part: Part) -> Sequence[Part]:
        """Its members or items, and any raw text among them."""
        if part.inner is not None:
            return part.inner
        if part.mended:
            return [self._part(child) for child in placed_children(part.mended)]
        found = self._split(part.at)
        assert found
        return found[0]

    def node(self, part: Part, depth: int) -> Node:
        """It as plain data, in `depth` containers."""
        if part.mended:
            return part.mended
        if part.opener:
            return self._valid.read(part.start, part.end, depth)
        return scalar(self._text[part.at : part.end], part.start, part.end, part.name)

    def object(self, part: Part, depth: int, kind: Kind) -> Node:
        """As `node`, for an object that is of a kind of its own."""
        return part.mended.changed(kind=kind) if part.mended else self._valid.read(part.start, part.end, depth, kind)

    def string(self, part: Part) -> str | None:
        """Its value, if that is a string."""
        if part.mended:
            return part.mended.meaning if part.mended.shown.startswith('"') else None
        return string_of(self._text[part.at : part.end]) if self._text[part.at] == '"' else None

    def _split(self, at: int, bulk: str | None = None) -> tuple[list[Part], int] | None:
        """The parts and the end of the container that opens here, or None if it is not valid."""
        text = self._text
        next_step, end = _STEPS[text[at]], at + 1
        parts: list[Part] = []
        while step := next_step(text, end):
            key, at, inner = step[1], step.end(), None
            if key is None:
                return parts, at
            name, opener = string_of(key) if key else None, text[at : at + 1]
            if opener == "[" and bulk and name == bulk:
                inner, end = self._split(at) or (None, 0)
            else:
                end = end_of_value(text, at) or 0
            if not end:
                break
            parts.append(Part(name, opener if opener in _STEPS else "", step.start(1), at, end, None, inner))
        return None

    def _part(self, node: Node) -> Part:
        text, start, end = self._text, node.start, node.end
        opener = "{" if node.kind is OBJECT else "[" if node.kind is ARRAY else ""
        key = _KEY.match(text, start, end) if node.name is not None else None
        at = key.end() if key else start
        is_named_soundly = node.name == (string_of(key[1]) if key else None)
        is_value = text.startswith(opener, at) if isinstance(node, Group) else node.shown == text[at:end]
        if is_named_soundly and is_value and end_of_value(text[at:end]) == end - at and node.kind.step:
            return Part(node.name, opener, start, at, end)
        return Part(node.name, opener, start, at, end, node)
