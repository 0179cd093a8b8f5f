"""Path data as segments, and `points` as points. https://www.w3.org/TR/SVG2/paths.html#PathData

A segment means its step from the point before it. So relative and absolute commands agree, and in
either a wrong number touches its own segment and not all that follow.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Context, Decimal, localcontext

from fidelity.syntax.patterns import compiled
from fidelity.tree import Inherited, Kind, Node, Point, Source, Value, canonical_number

POINT = Kind("point", "essential", step="point")
_NAMES = {"M": "move", "L": "line", "C": "cubic curve", "Q": "quadratic curve", "A": "arc", "Z": "close"}
_SEGMENTS = {letter: Kind(name, "essential", family="segment", step="segment") for letter, name in _NAMES.items()}

_GAP = r"\s*+,?+\s*+"
_NUMBER = r"([-+]?+(?:[0-9]{1,99}+(?:\.[0-9]{0,99}+)?+|\.[0-9]{1,99}+)(?:[eE][-+]?+[0-9]{1,3}+)?+(?![0-9]))"
# An arc's flags are one digit each, and need nothing after them.
_SHAPES = {"M": "nn", "L": "nn", "H": "n", "V": "n", "C": "nnnnnn", "S": "nnnn", "Q": "nnnn", "T": "nn", "A": "nnnffnn"}
_ARGUMENTS = {
    letter: compiled(r"\s*+" + "".join((_NUMBER if each == "n" else "([01])") + _GAP for each in shape), re.ASCII)
    for letter, shape in (_SHAPES | {"Z": ""}).items()
}
_EXACT = Context(prec=250)
_ZERO = Decimal(0)
#: Its letter, which is M, L, C, Q, A or Z; its numbers; the command as it is written; and its offsets.
_Segment = tuple[str, list[Decimal], str, int, int]


def read_path(source: Source, text: str, offset: int) -> list[Node]:
    """`offset` is that of the text in the file."""
    nodes: list[Node] = []
    # Steps that are each within a tolerance may add up to more.
    absolute = bool(source.options.tolerance or source.options.relative_tolerance)
    done = lead = len(text) - len(text.lstrip())
    with localcontext(_EXACT):
        for letter, numbers, command, first, done in _segments(text, lead, absolute):
            shown, start = text[first:done].rstrip(" ,"), offset + first
            meaning = " ".join([str(number.normalize()) if number else "0" for number in numbers])
            node: Value = Point(_SEGMENTS[letter], shown, start, start + len(shown), None, meaning)
            # Its step changes with the segments before it, though it stays as it is written.
            if nodes and not absolute and command in "MLHVCSQTAst":
                node = Inherited(node, (offset, start), f"{command} {shown}")
            nodes.append(node)
    return nodes + _rest(source, text, done, offset, "path data")


def read_points(source: Source, text: str, offset: int) -> list[Node]:
    nodes: list[Node] = []
    done = 0
    while pair := _ARGUMENTS["L"].match(text, done):
        start, end, done = offset + pair.start(1), offset + pair.end(2), pair.end()
        meaning = f"{canonical_number(pair[1])} {canonical_number(pair[2])}"
        nodes.append(Point(POINT, text[pair.start(1) : pair.end(2)], start, end, None, meaning))
    return nodes + _rest(source, text, done, offset, "a pair of numbers")


def _rest(source: Source, text: str, done: int, offset: int, expected: str) -> list[Node]:
    rest = text[done:].strip()
    if not rest or (rest == "none" and not done):
        return []
    return [source.raw(offset + done, offset + len(text), f"{rest[:20]!r} is not {expected}, so drawing stops there")]


def _counted_from(x: Decimal, y: Decimal, letter: str, numbers: list[Decimal]) -> list[Decimal]:
    fixed = 5 * (letter == "A")
    return numbers[:fixed] + [each + (x, y)[index % 2] for index, each in enumerate(numbers[fixed:])]


def _segments(text: str, position: int, absolute: bool) -> Iterator[_Segment]:
    """Up to the first error. Unless `absolute`, coordinates count from the point before."""
    x = y = first_x = first_y = _ZERO
    command = last = ""
    numbers: list[Decimal] = []
    while position < len(text):
        start = position
        if text[position].isalpha():
            command = text[position]
            position += 1
        elif command in "Zz":
            return
        elif command in "Mm":
            command = "L" if command == "M" else "l"
        letter = command.upper()
        pattern = _ARGUMENTS.get(letter) if command.isascii() and (last or letter == "M") else None
        if not (match := pattern and pattern.match(text, position)):
            return
        position = match.end()
        before, numbers = numbers, list(map(Decimal, match.groups()))
        if letter == "H":
            letter, numbers = "L", [numbers[0] - x if command == "H" else numbers[0], _ZERO]
        elif letter == "V":
            letter, numbers = "L", [_ZERO, numbers[0] - y if command == "V" else numbers[0]]
        elif command == letter:
            for index in range(5 * (letter == "A"), len(numbers), 2):
                numbers[index] -= x
                numbers[index + 1] -= y
        if letter in "ST":
            letter = "C" if letter == "S" else "Q"
            mirrored = [before[-2] - before[-4], before[-1] - before[-3]] if last == letter else [_ZERO, _ZERO]
            numbers = mirrored + numbers
        yield letter, _counted_from(x, y, letter, numbers) if absolute else numbers, command, start, position
        x, y = (x + numbers[-2], y + numbers[-1]) if numbers else (first_x, first_y)
        if letter == "M":
            first_x, first_y = x, y
        last = letter
