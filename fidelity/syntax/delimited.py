"""Delimited text: RFC 4180 (https://www.rfc-editor.org/rfc/rfc4180), with any of the usual separators."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache

from fidelity.syntax.patterns import Pattern, compiled
from fidelity.tree.twins import twinned

#: Where a record starts and ends, and its fields. A line whose quotes make no sense has None.
Record = tuple[int, int, list[str] | None]

# Rarest in running text first, which settles a draw.
_SEPARATORS = "\t;,|"
_DECLARATION = compiled(r'"?sep=([^\w\n" ])"?[,;\t ]*\n', re.IGNORECASE)
_QUOTED = compiled(r'"(?<![^\n\t;,| ]")(?:[^"]++|"")*+"(?![^\n\t;,| ])')
_QUOTE_WITH_MORE = compiled(r'"(?:[^\n]|(?<=[^\n]"))')
_DECIMAL_COMMA = compiled(r"-?[0-9.]+(?:,[0-9]+)?")
_OTHER_COMMA = compiled(r"(?<![0-9]),|,(?![0-9])|,[0-9]++,")
_SAMPLE_SIZE = 65_536
_SAMPLE_LINES = 200


def find_separator(text: str, default: str = ",") -> tuple[str, int]:
    """The separator, and the offset of the first record, which is past any `sep=` line."""
    if declared := _DECLARATION.match(text):
        return declared[1], declared.end()
    sample = _QUOTED.sub('"', text[:_SAMPLE_SIZE]).split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    lines = [line for line in sample if line.strip()]
    ratings = {}
    widths = {}
    for separator in filter("".join(lines).__contains__, _SEPARATORS):
        counts = Counter([line.count(separator) for line in lines if separator in line])
        if 4 * counts.total() >= len(lines):
            widths[separator], regular = counts.most_common(1)[0]
            ratings[separator] = counts.total() + regular
    if not ratings:
        return default, 0
    if list(ratings) == [","] and _is_column_of_decimals(lines):
        return ";", 0
    if "," in ratings and _has_only_decimal_commas(lines, [each for each in ";\t" if each in ratings]):
        del ratings[","]
    # One damaged line must not decide, so among those that do nearly as well the header does.
    best = max(ratings.values())
    close = [separator for separator, rating in ratings.items() if rating >= 0.8 * best]
    for line in lines:
        if fitting := [separator for separator in close if line.count(separator) == widths[separator]]:
            return fitting[0], 0
    return close[0], 0


def _is_column_of_decimals(lines: list[str]) -> bool:
    return "," not in lines[0] and sum(bool(_DECIMAL_COMMA.fullmatch(line)) for line in lines) >= 0.8 * (len(lines) - 1)


def _has_only_decimal_commas(lines: list[str], separators: list[str]) -> bool:
    """Whether the lines that have one of these separators have their commas between digits."""
    rows = [line for line in lines if any(map(line.__contains__, separators))] if separators else []
    return 2 * len(rows) >= len(lines) and 5 * sum(bool(_OTHER_COMMA.search(row)) for row in rows) <= len(rows)


def read_records(text: str, separator: str, start: int = 0) -> list[Record]:
    """Each record that is not an empty line. The text must end in a line break.

    Fields keep their white space, but for that around quotes. A stray quote costs its own line only.
    """
    record, field = _patterns(separator)
    records: list[Record] = []
    # A quote that opens before this offset is known not to close.
    hopeless = 0
    while (end := text.find("\n", start := _add_simple_records(records, text, separator, start))) >= 0:
        match = record.match(text, start, end + 1 if end < hopeless else len(text))
        assert match
        reach = match.end()
        if text.startswith("\n", reach) and (reach == end or not _swallows_rows(text[start:reach], separator)):
            end = reach
            found = field.findall(text, start, end + 1)
            records.append((start, end, [plain or quoted.replace('""', '"') for quoted, plain in found]))
        else:
            hopeless = max(hopeless, reach)
            # Most writers of tab-separated text know no quoting.
            records.append((start, end, text[start:end].split(separator) if separator == "\t" else None))
        start = end + 1
    return records


@twinned
def _add_simple_records(records: list[Record], text: str, separator: str, start: int) -> int:
    """Add the lines up to the first whose quotes do more than enclose whole fields, and say where that starts."""
    while (end := text.find("\n", start)) >= 0:
        if line := text[start:end]:
            fields = _simply_quoted(line, separator) if '"' in line else line.split(separator)
            if fields is None:
                break
            records.append((start, end, fields))
        start = end + 1
    return start


def _simply_quoted(line: str, separator: str) -> list[str] | None:
    """The fields of a line whose quotes only enclose whole fields."""
    parts = line.split('"')
    # What lies outside the quotes, with a field on each line and one quote for each quoted field.
    outside = '"'.join(parts[::2]).replace(separator, "\n")
    if len(parts) % 2 == 0 or _QUOTE_WITH_MORE.search(outside):
        return None
    parts[::2] = outside.split('"')
    return "".join(parts).split("\n")


def _swallows_rows(record: str, separator: str) -> bool:
    """Whether a record of several lines is rather several rows, between two stray quotes."""
    counts = [line.count(separator) for line in record.split("\n")]
    fields = len(_patterns(separator)[1].findall(record + "\n"))
    # Prose has commas too, but seldom as many on each line, and a space after them.
    regular = len(counts) > 2 and set(counts) == {fields - 1} != {0}
    return regular and f"{separator} " not in record


@cache
def _patterns(separator: str) -> tuple[Pattern, Pattern]:
    """One pattern that matches a record as far as it is sound, and one that takes a sound record apart."""
    mark = re.escape(separator)
    inside = r'(?:[^"]++|"")*+'
    field = rf'(?: *+"{inside}" *+|(?! *+")[^{mark}\n]*+|)'
    return (
        compiled(rf"{field}(?:{mark}{field})*+"),
        compiled(rf'(?: *+"({inside})" *+|([^{mark}\n]*+))[{mark}\n]'),
    )
