"""Two-line element sets, with or without a name line: https://celestrak.org/NORAD/documentation/tle-fmt.php

Content: names, every field of both lines, the times that SGP4 verification files add, comments, and other text.
Ignored: the order of the sets under a heading, the `0 ` before a name, and how a field is padded. Checksums, line
numbers and the catalogue number of line 2 are checked, not compared.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from fidelity.syntax.bulletins import RULE, bulletin, opening_with, reconcile_headings
from fidelity.syntax.fields import FieldRule, matched_fields
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.reconciling import in_turn
from fidelity.syntax.remarks import place_comments, reconcile_remarks
from fidelity.syntax.stretches import placed_words
from fidelity.tree import SYNTAX, Domain, Format, Group, Kind, Node, Number, Source, Text, Value, canonical_number

SET = Kind("element set", record=True, loose=True)
NAME = Kind("name")
NOTE = Kind("note")
ELEMENT = Kind("element", "essential")

# Alpha-5 has no I and no O, which look like digits.
_ALPHA_5 = "ABCDEFGHJKLMNPQRSTUVWXYZ"
_CATALOGUE = compiled(rf"([{_ALPHA_5}](?=[0-9]{{4}}))?([0-9]{{1,9}})")
_EXPONENTIAL = compiled(r"(?:(-)|[+ ])( *+[0-9]++)(?<=^.{6})([-+ ])([0-9])")


def _catalogue_number(written: str) -> str | None:
    if written.isascii() and written.isdigit():
        return written.lstrip("0") or "0"
    match = _CATALOGUE.fullmatch(written.lstrip())
    return str(int(match[2]) + (10_000 * (10 + _ALPHA_5.index(match[1])) if match[1] else 0)) if match else None


def _count(written: str) -> str | None:
    digits = written.strip().lstrip("0") or "0"
    return digits if digits.isascii() and digits.isdigit() else None


def _epoch(written: str) -> str | None:
    day = canonical_number(written[2:].strip())
    return day and f"{written[:2].replace(' ', '0')} {day}"


def _fraction(written: str) -> str | None:
    digits = written.replace(" ", "0")
    return f"0.{digits}".rstrip("0").removesuffix(".") if digits.isascii() and digits.isdigit() else None


def _exponential(written: str) -> str | None:
    """`-11606-4` is -0.11606e-4."""
    if written in (" 00000-0", " 00000+0", "        "):
        return "0"
    match = _EXPONENTIAL.fullmatch(written.rjust(8))
    if not match:
        return None
    sign, digits, direction, power = match.groups("")
    digits = digits.replace(" ", "0")
    return canonical_number(f"{sign}0.{'0' * int(power)}{digits}" if direction == "-" else f"{sign}.{digits}e{power}")


class _Column(NamedTuple):
    name: str
    #: The patterns for it, with the blank before it: in its columns, and in a line that has lost them.
    fixed: str
    free: str
    #: What it means as written, if it is not a plain decimal.
    meaning: Callable[[str], str | None] | None = None
    #: Only quantities are numbers, since no tolerance should apply to the rest.
    node: type[Value] = Number


_WORD = r" ++(\S++)"
_COLUMNS = {
    "1": (
        _Column("catalogue number", r" (.{5})", r" ++([A-Z]?\d++)", _catalogue_number, Value),
        _Column("classification", r"(.)", r"([A-Z]?)", lambda written: written.strip() or "U", Value),
        _Column("international designator", r" (.{8})", r" *+(\d{5}[A-Z]{1,3}|)", str.strip, Value),
        _Column("epoch", r" (.{5}\..{8})", r" *+(\d{5}\.\d++)", _epoch, Value),
        _Column("first derivative of mean motion", r" (.\..{8})", _WORD),
        _Column("second derivative of mean motion", r" (.{8})", _WORD, _exponential),
        _Column("B* drag term", r" (.{8})", _WORD, _exponential),
        _Column("ephemeris type", r" (.)", r" ++(\d)", _count, Value),
        _Column("element set number", r" (.{4})", r" ++(\d{1,4})(?=\d)", _count, Value),
    ),
    "2": (
        _Column("catalogue number", r" (.{5})", _WORD, _catalogue_number, Value),
        _Column("inclination", r" (...\..{4})", _WORD),
        _Column("right ascension of the ascending node", r" (...\..{4})", _WORD),
        _Column("eccentricity", r" (.{7})", _WORD, _fraction),
        _Column("argument of perigee", r" (...\..{4})", _WORD),
        _Column("mean anomaly", r" (...\..{4})", _WORD),
        _Column("mean motion", r" (..\..{8})", r" ++(\d++\.\d{1,8}+)"),
        _Column("revolution number", r"(.{5})", r" *+(\d{1,5})(?=\d)", _count, Value),
    ),
}
_RULES = {
    line: [FieldRule(ELEMENT, each.name, each.node, each.meaning, str.strip) for each in row]
    for line, row in _COLUMNS.items()
}
_TIMES = ("start time", "stop time", "time step")
#: The checksum, and whatever follows it.
_TAIL = r"(?P<checksum>\d?)(?P<rest>(?:\s.*+)?)"
_FIXED = {line: compiled(rf"\d{''.join(each.fixed for each in row)}{_TAIL}") for line, row in _COLUMNS.items()}
_FREE = {line: compiled(rf"\s*+\d{''.join(each.free for each in row)}{_TAIL}") for line, row in _COLUMNS.items()}

# A line is known by its first two fields or, if those are damaged, by where its decimal points stand.
_NUMBER = r" (?:[ \dA-Z][ \d]{3}\d|\d{1,4}+[UCS]? ++\d[\d.]{4})"
_SHAPE_1, _SHAPE_2 = r"\d .{21}\.\d{8} .\.", r"\d .{9}\.\d{4} ...\.\d{4} "
_LINE_1 = rf"(?:{_SHAPE_1}|(?!{_SHAPE_2})[ \t]*+1{_NUMBER}).*+"
_LINE_2 = rf"(?:{_SHAPE_2}|(?!{_SHAPE_1})[ \t]*+2{_NUMBER}).*+"
# In a file that is double-spaced, a blank line follows the name too.
_NAME = rf"(?!{_LINE_1}|{_LINE_2}|#|```|{RULE})[ \t]*+(?:0 ++)?(?P<name>\S.*+)\n(?:\n(?={_LINE_1}\n\n{_LINE_2}))?"
_SET = compiled(
    rf"^(?:{_NAME})?(?=[ \t]*+\d )(?:(?P<first>{_LINE_1})(?:\n\n?(?={_LINE_2}))?)?(?P<second>^{_LINE_2})?(?<=.)$",
    re.MULTILINE,
)
_COMMENT = compiled(r"^#.*+", re.MULTILINE)
_CHECKSUM_VALUES = bytes.maketrans(b"-123456789", bytes([1, *range(1, 10)]))
_WORTHLESS = bytes(code for code in range(256) if code not in b"-123456789")


def read_sets(source: Source) -> Group:
    text = source.text
    sets = [source.record(*match.span(), partial(_read_set, source, match)) for match in _SET.finditer(text)]
    comments = [match.span() for match in _COMMENT.finditer(text)] if "#" in text else []
    return bulletin(source, [*sets, *place_comments(source, comments, sets)], comments)


#: A problem's code, its message and its offsets.
_Fault = tuple[str, str, tuple[int, int]]


def _read_set(source: Source, match: Match, start: int, end: int) -> Node:
    children: list[Node] = [Text(NAME, match["name"], *match.span("name"))] if match["name"] else []
    faults: list[_Fault] = []
    number: Node | None = None
    for line, group in (("1", "first"), ("2", "second")):
        if not match[group]:
            faults.append((SYNTAX, f"the set has no line {line}", (start, end)))
            continue
        first, *others = _read_line(source, line, match.start(group), match.end(group), faults)
        if not others:
            children.append(first)
        elif number is None:
            children.append(number := first)
        elif first.meaning != number.meaning:
            message = f"line 1 is of object {number.shown}, and line 2 of {first.shown}"
            faults.append(("number-mismatch", message, (first.start, first.end)))
            children.append(first.changed(name="catalogue number of line 2"))
        children += others
    title = f"{number.shown if number else ''} {children[0].shown if match['name'] else ''}".strip()
    node = Group(SET, children, start, end, key=number and number.meaning, title=title or None)
    for code, message, at in faults:
        source.problem(code, message, node, at)
    return node


def _read_line(source: Source, line: str, start: int, end: int, faults: list[_Fault]) -> list[Node]:
    """The line's fields, or else the line as one raw node."""
    text = source.text
    match = _FIXED[line].fullmatch(text, start, end)
    if not match:
        match = _FREE[line].fullmatch(text, start, end)
        if not match:
            return [source.raw(start, end, f"this is not line {line} of an element set")]
        faults.append(("bad-columns", f"the fields of line {line} are not in their columns", (start, end)))
    given, rest = match.group("checksum", "rest")
    summed = text[start : end - len(rest) - len(given)]
    checksum = str(sum(summed.encode("ascii", "ignore").translate(_CHECKSUM_VALUES, _WORTHLESS)) % 10)
    if given != checksum:
        message = f"the checksum of line {line} is {given or 'missing'}, and should be {checksum}"
        faults.append(("wrong-checksum", message, (start, end)))
    if summed.lstrip()[0] != line:
        faults.append((SYNTAX, f"line {line} bears another number", (start, end)))
    unread: list[Node] = []
    fields = matched_fields(match, _RULES[line], unread)
    for field in unread:
        faults.append((SYNTAX, f"the {field.name} {field.shown!r} is not a number", (field.start, field.end)))
    if rest:
        fields += _trailing_fields(text, line, end - len(rest), end)
    return fields


def _trailing_fields(text: str, line: str, start: int, end: int) -> Iterator[Node]:
    for name, (word, left, right) in zip(_TIMES if line == "2" else (), placed_words(text, start, end), strict=False):
        if not (meaning := canonical_number(word)):
            break
        yield Number(ELEMENT, word, left, right, name, meaning)
        start = right
    if text[start:end].strip():
        yield Text(NOTE, text[start:end], start, end, f"text after line {line}")


DOMAIN = Domain(
    "satellite",
    [
        Format(
            "tle",
            read_sets,
            (".tle", ".2le", ".3le", ".txt"),
            pattern=opening_with(r"1 [ \dA-Z][ \d]{3}\d[A-Z ] .{14}\.\d{8} .*+\n\n?2 "),
        )
    ],
    aliases=("tle", "3le"),
    summary="two-line element sets of satellites",
    reconcile=in_turn(reconcile_remarks, reconcile_headings),
)
