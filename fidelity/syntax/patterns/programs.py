"""A regular expression as the steps that native/syntax/programs.c runs.

They try the same things in the same order as `re`, which also does the parsing. They are faster since a class
of characters is a table, and since a look at the next character rules out most alternatives.
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Sequence
from enum import IntEnum
from importlib import import_module
from typing import Any, NamedTuple

from fidelity.syntax.patterns.characters import (
    EVERY,
    Bits,
    Characters,
    UntranslatableError,
    characters_of,
    of_bits,
    packed,
)

_parser: Any = import_module("re._parser")

_LONGEST = 20_000
_NONE, _ANY, _IN_LINE = of_bits(0), of_bits(EVERY), of_bits(EVERY ^ 1 << ord("\n"))


class Do(IntEnum):
    """What a step does with its characters and its two numbers. One that fails goes back to the latest choice."""

    DONE = 0
    FAIL = 1
    ONE = 2  # pass one of the characters
    SPAN = 3  # pass at least `first` of them, and at most `second` unless that is 0
    GREEDY = 4  # likewise, with the choice of passing fewer
    AHEAD = 5  # `first` says whether one of them must come next, or must not
    BEHIND = 6  # likewise for the one before
    EDGE = 7  # one of them must stand on just one side
    BACK = 8  # go back by `first`
    SAME = 9  # pass the text of the group that opens with the mark `first`
    MARK = 10  # group n starts at mark 2n, and ends at the next
    ENTER = 11  # note the position and the choices so far, at the level `first`
    CUT = 12  # drop the choices since then
    REWIND = 13  # likewise, and go back to that position
    GUARD = 14  # jump, unless one of the characters comes next
    CHOICE = 15  # leave the choice of jumping
    JUMP = 16  # by `first` steps from this one


class Program(NamedTuple):
    """No match starts at a character in the first of the `classes`."""

    code: bytes
    classes: tuple[bytes, ...]
    group_names: tuple[str | None, ...]
    group_numbers: dict[str, int]


_Step = tuple[Do, Characters, int, int]
_Item = tuple[Any, Any]


class _Piece(NamedTuple):
    """starts: all that the first character that it passes may be."""

    steps: Sequence[_Step]
    starts: Bits = 0
    may_be_empty: bool = True


def translated(pattern: str, flags: int) -> Program | None:
    """None if the pattern has something that the steps cannot do just as `re` does."""
    parsed = _parser.parse(pattern, flags)
    try:
        whole = _sequence(parsed.data, parsed.state.flags, 0)
    except UntranslatableError:
        return None
    classes = {_NONE if whole.may_be_empty else of_bits(whole.starts ^ EVERY): 0}
    code = array("i")
    for do, characters, first, second in (*whole.steps, _step(Do.DONE)):
        code.extend((do, classes.setdefault(characters, len(classes)), first, second))
    numbers = parsed.state.groupdict
    names = {number: name for name, number in numbers.items()}
    return Program(
        code.tobytes(), tuple(map(packed, classes)), tuple(map(names.get, range(parsed.state.groups))), numbers
    )


def _step(do: Do, first: int = 0) -> _Step:
    return do, _NONE, first, 0


def _sequence(items: Iterable[_Item], flags: int, level: int) -> _Piece:
    steps: list[_Step] = []
    starts, may_be_empty = 0, True
    for item in items:
        piece = _piece(item, flags, level)
        steps += piece.steps
        if may_be_empty:
            starts, may_be_empty = starts | piece.starts, piece.may_be_empty
    return _Piece(steps, starts, may_be_empty)


def _characters(item: _Item, flags: int) -> Characters | None:
    """Those that the item matches, if it matches just one."""
    operation, value = item
    match operation.name:
        case "LITERAL":
            return characters_of((item,), flags)
        case "NOT_LITERAL":
            return characters_of(((_parser.NEGATE, None), (_parser.LITERAL, value)), flags)
        case "IN":
            return characters_of(tuple(value), flags)
        case "ANY":
            return _ANY if flags & re.DOTALL else _IN_LINE
    return None


def _piece(item: _Item, flags: int, level: int) -> _Piece:
    if characters := _characters(item, flags):
        return _Piece([(Do.ONE, characters, 0, 0)], characters.bits, False)
    operation, value = item
    match operation.name:
        case "SUBPATTERN" if not (value[1] | value[2]) & (re.ASCII | re.UNICODE):
            group, added, removed, items = value
            body = _sequence(items.data, (flags | added) & ~removed, level)
            return _between(_step(Do.MARK, 2 * group), body, _step(Do.MARK, 2 * group + 1)) if group else body
        case "BRANCH":
            return _alternatives([_sequence(items.data, flags, level) for items in value[1]])
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            return _repeat(operation.name, value[0], value[1], value[2].data, flags, level)
        case "ATOMIC_GROUP":
            return _between(_step(Do.ENTER, level), _sequence(value.data, flags, level + 1), _step(Do.CUT, level))
        case "ASSERT" | "ASSERT_NOT":
            return _Piece(_look(value[1], value[0] < 0, operation.name == "ASSERT", flags, level))
        case "AT":
            return _Piece(_anchor(value.name, flags, level))
        case "GROUPREF" if not flags & re.IGNORECASE:
            return _Piece([_step(Do.SAME, 2 * value)], EVERY)
        case "FAILURE":
            return _Piece([_step(Do.FAIL)])
    raise UntranslatableError


def _between(before: _Step, body: _Piece, after: _Step) -> _Piece:
    return _Piece([before, *body.steps, after], body.starts, body.may_be_empty)


def _guarded(piece: _Piece, steps: Sequence[_Step]) -> list[_Step]:
    """The steps, which are passed over where the piece cannot start."""
    return [*steps] if piece.may_be_empty else [(Do.GUARD, of_bits(piece.starts), len(steps) + 1, 0), *steps]


def _alternatives(pieces: Sequence[_Piece]) -> _Piece:
    steps, starts, may_be_empty = pieces[-1]
    for piece in reversed(pieces[:-1]):
        own = [*piece.steps, _step(Do.JUMP, len(steps) + 1)]
        if may_be_empty or piece.may_be_empty or starts & piece.starts:
            own.insert(0, _step(Do.CHOICE, len(own) + 1))
        steps = [*_guarded(piece, own), *steps]
        starts, may_be_empty = starts | piece.starts, may_be_empty or piece.may_be_empty
    return _Piece(steps, starts, may_be_empty)


def _repeat(manner: str, least: int, most: int, items: Sequence[_Item], flags: int, level: int) -> _Piece:
    is_endless, is_possessive = most == _parser.MAXREPEAT, manner == "POSSESSIVE_REPEAT"
    if most and manner != "MIN_REPEAT" and len(items) == 1 and (characters := _characters(items[0], flags)):
        span = Do.SPAN if is_possessive else Do.GREEDY, characters, least, 0 if is_endless else most
        return _Piece([span], characters.bits, not least)
    body = _sequence(items, flags, level + is_possessive)
    # `re` has rules of its own for a round that passes nothing, and for a group that is matched again.
    if most > 1 and (body.may_be_empty or _has_group(body)):
        raise UntranslatableError
    if len(body.steps) * (least + 1 if is_endless else most) > _LONGEST:
        raise UntranslatableError
    before, after = ([_step(Do.ENTER, level)], [_step(Do.CUT, level)]) if is_possessive else ([], [])
    rounds: list[_Step] = []
    for _ in range(1 if is_endless else most - least):
        rest = [*body.steps, *after, *([_step(Do.JUMP)] if is_endless else rounds)]
        if manner == "MIN_REPEAT":
            rounds = _guarded(body, [_step(Do.CHOICE, 2), _step(Do.JUMP, len(rest) + 1), *rest])
        else:
            rounds = _guarded(body, [*before, _step(Do.CHOICE, len(rest) + 1), *rest])
    if is_endless:
        rounds[-1] = _step(Do.JUMP, 1 - len(rounds))
    return _Piece([*before, *body.steps, *after] * least + rounds, body.starts, body.may_be_empty or not least)


def _has_group(piece: _Piece) -> bool:
    return any(step[0] is Do.MARK for step in piece.steps)


def _look(items: Any, is_behind: bool, is_wanted: bool, flags: int, level: int) -> list[_Step]:
    if len(items.data) == 1 and (characters := _characters(items.data[0], flags)):
        return [(Do.BEHIND if is_behind else Do.AHEAD, characters, is_wanted, 0)]
    body = _sequence(items.data, flags, level + 1)
    if _has_group(body) and (is_behind or not is_wanted):
        raise UntranslatableError
    steps = [_step(Do.BACK, items.getwidth()[0]), *body.steps] if is_behind else body.steps
    if is_wanted:
        return [_step(Do.ENTER, level), *steps, _step(Do.REWIND, level)]
    steps = [_step(Do.ENTER, level), _step(Do.CHOICE, len(steps) + 3), *steps, _step(Do.CUT, level), _step(Do.FAIL)]
    return steps if is_behind else _guarded(body, steps)


def _anchor(name: str, flags: int, level: int) -> Sequence[_Step]:
    in_lines = flags & re.MULTILINE
    match name:
        case "AT_BEGINNING" | "AT_BEGINNING_STRING":
            return [(Do.BEHIND, _IN_LINE if in_lines and name == "AT_BEGINNING" else _ANY, False, 0)]
        case "AT_END" if not in_lines:
            return _sequence(_parser.parse(r"(?=\n?+\Z)").data, flags, level).steps
        case "AT_END" | "AT_END_STRING":
            return [(Do.AHEAD, _IN_LINE if name == "AT_END" else _ANY, False, 0)]
        case "AT_BOUNDARY":
            return [(Do.EDGE, characters_of(((_parser.CATEGORY, _parser.CATEGORY_WORD),), flags), 0, 0)]
    raise UntranslatableError
