"""A dish, from the lines that belong to it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.domains.foodmenu.prices import Priced, respelled
from fidelity.syntax.outline import Line, plain
from fidelity.tree import Group, Kind, Node, Text, Value

DISH = Kind("dish", record=True, ordered=True)
NAME = Kind("name", "essential", loose=True)
PRICE = Kind("price", "essential")
DESCRIPTION = Kind("description", loose=True)
DETAIL = Kind("detail", loose=True)
TAG = Kind("tag", loose=True)

#: `Allergens: nuts`
FIELD = re.compile(r"(?:\*\*)?([A-ZÀ-Þ][\w /-]{1,24}+)(?::\*\*|\*\*:|:) ++(?=\S)")

_CODE = r"(?:[A-Z][A-Za-z]?|[A-Z]{3}|v|vg|ve|gf|df|[Vv]egan|[Vv]egetarian)"
_TAGS = rf"\s*+(?:\[{_CODE}(?:, ?{_CODE}){{0,12}}\]|\({_CODE}(?:, ?{_CODE}){{0,12}}\))"
_LEADING_TAGS = re.compile(rf"(?:{_TAGS})++(?![(\w])")
_TRAILING_TAGS = re.compile(rf"(?:{_TAGS})++$")
_TAG = re.compile(r"([\[(])([^\])]++)")
_CAPITALS = re.compile(r"(?:(?:[^\sa-zß-ÿ]*?[A-ZÀ-Þ]){2}[^\sa-zß-ÿ]*+ (?:& )?){2,}+(?=.{0,30}[a-z])")
_SEPARATOR = re.compile(r" [-–—] |: ")
_BOLD_NAME = re.compile(r"\*\*([^*]++)\*\*(?=\s++[^\s(\[])")
_REACH = 200


class Row(NamedTuple):
    """A line, and its prices if it has any."""

    line: Line
    priced: Priced | None


def has_name_in_capitals(text: str) -> bool:
    return _CAPITALS.match(text[:_REACH]) is not None


def read_dish(rows: Sequence[Row]) -> Group:
    start, end = rows[0].line.start, rows[-1].line.end
    children: list[Node] = []
    tags: list[Node] = []
    pieces: list[str] = []
    details: list[tuple[str, list[str], list[Line]]] = []
    last = rows[0].line.end
    for line, priced in rows:
        field = FIELD.match(line.body) if pieces and not priced else None
        if field:
            details.append((field[1], [line.body[field.end() :]], [line]))
        elif details and not priced and not line.marker:
            details[-1][1].append(line.body)
            details[-1][2].append(line)
        elif not priced:
            pieces.append(line.body)
            last = line.end
        else:
            children += [
                Value(PRICE, each.shown, line.inner, line.end, each.size, each.meaning) for each in priced.prices
            ]
            after = priced.after
            if leading := _LEADING_TAGS.match(after):
                tags += _read_tags(leading[0], line.inner, line.end)
                after = after[leading.end() :].lstrip(" -–—:")
            if words := list(filter(None, (_untagged(priced.before, tags, line.inner, line.end), after))):
                pieces += words
                last = line.end
    name, description = _split_name(pieces, rows[0].line.body)
    name, description = (respelled(_untagged(part, tags, start, last)) for part in (name, description))
    children.insert(0, Text(NAME, name, start, last))
    if description:
        children.append(Text(DESCRIPTION, description, start, last))
    for key, words, lines in details:
        children.append(Text(DETAIL, respelled(plain("\n".join(words))), lines[0].inner, lines[-1].end, key))
    return Group(DISH, children + tags, start, end, key=name)


def _split_name(pieces: list[str], first_line: str) -> tuple[str, str]:
    """The name ends with its bold type or its capitals, at a dash or a colon, or else with its line."""
    whole = plain("\n".join(pieces))
    first = plain(pieces[0]) if pieces else ""
    if (bold := _BOLD_NAME.match(first_line)) and first.startswith(words := plain(bold[1]).rstrip(":")):
        first = words
    elif (capitals := _CAPITALS.match(whole[:_REACH])) and capitals.end() <= len(first) + 1:
        first = capitals[0].rstrip(" -–—:")
    elif (separator := _SEPARATOR.search(first)) and not first.startswith(("Dish", "Name:", "Item:")):
        first = first[: separator.start()]
    if not whole.startswith(first) or whole[len(first) : len(first) + 1] not in " :":
        return whole, ""
    rest = whole[len(first) :]
    separator = _SEPARATOR.match(rest)
    return first, rest[separator.end() :] if separator else rest.lstrip()


def _untagged(text: str, tags: list[Node], start: int, end: int) -> str:
    """The text without the tags at its end, which join `tags`."""
    if not text.endswith((")", "]")) or not (match := _TRAILING_TAGS.search(text, max(len(text) - _REACH, 0))):
        return text
    tags += _read_tags(match[0], start, end)
    return text[: match.start()]


def _read_tags(text: str, start: int, end: int) -> list[Node]:
    return [
        Value(TAG, f"[{code.strip()}]" if bracket == "[" else f"({code.strip()})", start, end)
        for bracket, codes in _TAG.findall(text)
        for code in codes.split(",")
    ]


def split_alike(seed: Node, candidate: Node) -> Node:
    """The candidate with each dish's words divided between name and description as the seed has the same words."""
    shared = {node.digest for node in seed.children} & {node.digest for node in candidate.children}
    known = {_words(node): node for node in seed.children if node.kind is DISH and node.digest not in shared}
    if not known:
        return candidate
    children = list(candidate.children)
    for index, node in enumerate(children):
        model = known.get(_words(node)) if node.kind is DISH and node.digest not in shared else None
        if model and model.key != node.key:
            place = node.children[0]
            texts = [Text(each.kind, each.shown, place.start, place.end) for each in _texts(model)]
            others = [each for each in node.children if each.kind not in (NAME, DESCRIPTION)]
            children[index] = node.changed(key=model.key, children=[texts[0], *others, *texts[1:]])
    return candidate.with_children(children)


def _texts(dish: Node) -> list[Node]:
    return [node for node in dish.children if node.kind in (NAME, DESCRIPTION)]


def _words(dish: Node) -> str:
    return " ".join(node.shown for node in _texts(dish))
