"""A dish, from the lines that belong to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fidelity.domains.foodmenu.prices import Priced, respelled
from fidelity.syntax.numerals import measured
from fidelity.syntax.outline import Line, digests_in, plain
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Mark, Node, Text, Value

DISH = Kind("dish", record=True, ordered=True)
NAME = Kind("name", "essential", loose=True)
PRICE = Kind("price", "essential")
DESCRIPTION = Kind("description", loose=True)
DETAIL = Kind("detail", loose=True)
TAG = Kind("tag", "essential", loose=True)
ALLERGENS = Kind("allergens", "essential", loose=True, family="detail")
ALLERGEN = Kind("allergen", "essential")

#: `Allergens: nuts`
FIELD = compiled(r"(?:\*\*)?([A-ZÀ-Þ][\w /-]{1,24}+)(?::\*\*|\*\*:|:) ++(?=\S)")

_CODE = r"(?:[A-Z][A-Za-z]?|[A-Z]{3}|[a-rv]|vg|ve|gf|df|[Vv]egan|[Vv]egetarian)"
_CODES = rf"{_CODE}(?:, ?{_CODE}){{0,12}}"
_TAGS = rf"\s*+(?:\[{_CODES}\]|\({_CODES}\))"
_LEADING_TAGS = compiled(rf"(?:{_TAGS})++(?![(\w])")
_TRAILING_TAGS = compiled(rf"(?:{_TAGS})++$")
_TAG = compiled(r"([\[(])([^\])]++)")
_CAPITALS = compiled(r"(?:(?:[^\sa-zß-ÿ]*?[A-ZÀ-Þ]){2}[^\sa-zß-ÿ]*+ (?:& )?){2,}+(?=.{0,30}[a-z])")
_SEPARATOR = compiled(r" [-–—] |: ")
_BOLD_NAME = compiled(r"\*\*([^*]++)\*\*(?=\s++[^\s(\[])")
_ALLERGENS_LABEL = compiled(r"(?i:al+[eé]rg|contains|may contain|diet|vegan|vegetarian|gluten|halal|kosher)")
# What a guest with an allergy or a diet looks for in running text: a tag, a sign, or the name of a major allergen.
_WARNING = compiled(
    rf"\[{_CODES}\]|\({_CODES}\)|[🥜🌰🌾🥛🥚🦐🌱]|\b(?:V|VG|VE|[GDN]F|(?i:gluten|wheat|dairy|milk|lactose|eggs?|soya?"
    r"|(?:pea)?nuts?|sesame|(?:shell)?fish|crustaceans?|mollus[ck]s?|celery|mustard|lupin|sul(?:ph|f)ites"
    r"|vegan|vegetarian)(?:-free)?)\b"
)
_REACH = 200


class Row(NamedTuple):
    """A line, and its prices if it has any."""

    line: Line
    priced: Priced | None


def has_name_in_capitals(text: str) -> bool:
    return _CAPITALS.match(text[:_REACH]) is not None


def read_prose(kind: Kind, text: str, start: int, end: int, name: str | None = None) -> Text:
    marks = [Mark(*match.span(), Value(ALLERGEN, match[0])) for match in _WARNING.finditer(text)]
    return Text(kind, text, start, end, name, marks=marks)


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
                measured(PRICE, each.shown, each.meaning, line.inner, line.end, each.size) for each in priced.prices
            ]
            after = priced.after
            if leading := _LEADING_TAGS.match(after):
                tags += _read_tags(leading[0], line.inner, line.end)
                after = after[leading.end() :].lstrip(" -–—:")
            if words := list(filter(None, (_untagged(priced.before, tags, line.inner, line.end), after))):
                pieces += words
                last = line.end
    name, description = _split_name(pieces, rows[0].line.body)
    name = respelled(_untagged(name, tags, start, last))
    children.insert(0, Text(NAME, name, start, last))
    if description and (description := respelled(_untagged(description, tags, start, last))):
        children.append(read_prose(DESCRIPTION, description, start, last))
    for key, words, lines in details:
        text, span = respelled(plain("\n".join(words))), (lines[0].inner, lines[-1].end)
        is_warning = _ALLERGENS_LABEL.match(key)
        children.append(Text(ALLERGENS, text, *span, key) if is_warning else read_prose(DETAIL, text, *span, key))
    return Group(DISH, children + tags, start, end, key=name)


def _split_name(pieces: list[str], first_line: str) -> tuple[str, str]:
    """The name ends with its bold type or its capitals, at a dash or a colon, or else with its line."""
    whole = plain("\n".join(pieces))
    first = plain(pieces[0]) if len(pieces) > 1 else whole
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
    shared = digests_in(seed) & digests_in(candidate)
    known = {_words(node): node for node in seed.children if node.kind is DISH and node.digest not in shared}
    if not known:
        return candidate
    children = list(candidate.children)
    for index, node in enumerate(children):
        model = known.get(_words(node)) if node.kind is DISH and node.digest not in shared else None
        if model and model.key != node.key:
            place = node.children[0]
            texts = [each.changed(start=place.start, end=place.end) for each in _texts(model)]
            others = [each for each in node.children if each.kind not in (NAME, DESCRIPTION)]
            children[index] = node.changed(key=model.key, children=[texts[0], *others, *texts[1:]])
    return candidate.with_children(children)


def _texts(dish: Node) -> list[Node]:
    return [node for node in dish.children if node.kind in (NAME, DESCRIPTION)]


def _words(dish: Node) -> str:
    return " ".join(node.shown for node in _texts(dish))
