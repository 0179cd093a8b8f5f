"""Rows and columns that a formula reaches by counting, as `VLOOKUP(x, A2:C9, 3)` does column C.

Such a count does not follow its cells when a row or a column is inserted, as a reference would.
"""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.domains.spreadsheet.grid import column_of, letters_of
from fidelity.syntax.patterns import compiled

_COUNTS = compiled(r"(?i)(?:[VH]LOOKUP|INDEX|OFFSET|INDIRECT)\(")
_TOKEN = compiled(r""""[^"]*+"?|'[^']*+'?|(?P<function>[\w.]*+)[({]|[\w.]++|[)},]""")
_CORNER = r"\$?([A-Za-z]{1,3})?\$?([0-9]{1,7})?"
_AREA = compiled(rf"((?:'(?:[^']++|'')*+'|[\w.]++)!)?(?:(?=.*:)|(?=.*[0-9]$)(?=\$?[A-Za-z])){_CORNER}(?::{_CORNER})?")
_COUNT = compiled(r"-?[0-9]{1,7}")
_LONGEST_ARGUMENT = 200


def counted_areas(formula: str) -> Iterator[str]:
    """Each as a reference would name it. Only a written number and a written address can be followed."""
    for function, arguments in _calls(formula) if _COUNTS.search(formula) else ():
        first, second, third, *_ = (*arguments, "", "")
        if function == "INDIRECT" and first.startswith('"') and _AREA.fullmatch(first.strip('"')):
            yield first.strip('"')
        elif function == "VLOOKUP":
            yield from _reached(second, "", third, origin=1)
        elif function == "HLOOKUP":
            yield from _reached(second, third, "", origin=1)
        elif function == "INDEX" and not third and _is_one_row(first):
            yield from _reached(first, "", second, origin=1)
        elif function in ("INDEX", "OFFSET"):
            yield from _reached(first, second, third, origin=int(function == "INDEX"))


def _calls(formula: str) -> Iterator[tuple[str, list[str]]]:
    opened: list[tuple[str, list[str]]] = []
    start = 0
    for token in _TOKEN.finditer(formula):
        if token["function"] is not None:
            opened.append((token["function"].upper(), []))
            start = token.end()
        elif opened and token[0] in ")},":
            # After a nested call this is the empty text, since only plain arguments are of use.
            opened[-1][1].append(formula[start : token.start()].strip()[:_LONGEST_ARGUMENT])
            start = token.end()
            if token[0] != ",":
                yield opened.pop()


def _is_one_row(area: str) -> bool:
    match = _AREA.fullmatch(area)
    return bool(match and match[3] and match[3] == match[5])


def _reached(area: str, down: str, right: str, *, origin: int) -> Iterator[str]:
    """The row and the column so far from the area's corner, which counts as `origin`."""
    if match := _AREA.fullmatch(area):
        sheet, letters, digits = match.groups("")[:3]
        if _COUNT.fullmatch(down) and int(down) and (row := int(digits or 1) + int(down) - origin) > 0:
            yield f"{sheet}{row}:{row}"
        if _COUNT.fullmatch(right) and int(right) and (column := column_of(letters or "A") + int(right) - origin) > 0:
            yield f"{sheet}{letters_of(column)}:{letters_of(column)}"
