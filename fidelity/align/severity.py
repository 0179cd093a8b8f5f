"""How much a change matters."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import Literal

from fidelity.tree import Group, Kind, Node, Value

Severity = Literal["critical", "major", "minor"]

_BY_IMPORTANCE: dict[str, Severity] = {"essential": "critical", "ordinary": "major", "remark": "minor"}
WORST_FIRST: tuple[Severity, ...] = ("critical", "major", "minor")
_DIGIT = re.compile(r"\d")
_SCALES = ("hundred", "thousand", "million", "billion", "trillion")
_UNIT = r"(?:per ?cent(?:age)?|basis points?|bps|[bm]n|cents?|dollars?|euros?)\b"
_SPELT = r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}(?:teen|ty))"
# As words of their own: a sign before a number, a unit after one, and a number that is spelt out before a unit.
_MEASURE = re.compile(
    r"(?i)(?<!\S)([−±$€£¥₹]|minus|negative) (?=\S?\d)"
    rf"|(?:(?<=\d)|(?<=illion)) ([%‰$€£]|{_UNIT})"
    rf"|\b((?:[a-z]{{3,5}}ty-)?{_SPELT}) (?={_UNIT}|{'|'.join(_SCALES)})"
)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00ad\u200b\u2060", "")
    | {"…": "..."}
)
_DASHES = re.compile(r"-{2,3}")


def of_kind(kind: Kind) -> Severity:
    return _BY_IMPORTANCE[kind.importance]


def worst(severities: Iterable[Severity]) -> Severity:
    return min(severities, key=WORST_FIRST.index, default="minor")


def of_nodes(nodes: Iterable[Node], without: Collection[int] = ()) -> Severity:
    """The severity of losing or gaining the nodes whole, but for the descendants with the ids `without`."""
    found: Severity = "minor"
    stack = list(nodes)
    while stack:
        node = stack.pop()
        if without and id(node) in without:
            continue
        if node.children and not isinstance(node, Value):
            stack.extend(node.children)
            if isinstance(node, Group):
                continue
        importance = node.kind.importance
        if importance == "essential" or (importance == "ordinary" and _is_text_with_figure(node)):
            return "critical"
        if importance == "ordinary" and node.kind.unit:
            found = "major"
    return found


def _is_text_with_figure(node: Node) -> bool:
    return not isinstance(node, Value | Group) and _has_figure(node.meaning)


def of_words(kind: Kind, before: str, after: str) -> Severity:
    """In ordinary text, a changed number is critical."""
    if kind.importance == "ordinary" and _figures(before) != _figures(after):
        return "critical"
    return of_kind(kind)


def changes_unit(before: str, after: str) -> bool:
    """Whether two stretches of prose give a number different signs or units, as `8 percent` and `8` do."""
    return _units(before) != _units(after)


def _units(text: str) -> list[str]:
    return [unit.lower() for match in _MEASURE.finditer(text) for unit in match.groups() if unit]


def is_typographic(before: str, after: str) -> bool:
    """Whether the two differ only in their kinds of quotes, dashes and spaces."""
    return not (before.isascii() and after.isascii()) and _plain(before) == _plain(after)


def _plain(text: str) -> list[str]:
    return _DASHES.sub("-", text.translate(_TYPOGRAPHY)).split()


def _has_figure(text: str) -> bool:
    return _DIGIT.search(text) is not None or any(map(text.lower().__contains__, _SCALES))


def _figures(text: str) -> list[str]:
    if not _has_figure(text):
        return []
    return [word.rstrip(".,;:!?\"'").lstrip("\"'") for word in _plain(text) if _has_figure(word)]
