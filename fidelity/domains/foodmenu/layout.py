"""Which lines of a menu are headings, which belong to a dish, and which are prose. Only their neighbours decide."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from fidelity.domains.foodmenu.dishes import FIELD, Row, has_name_in_capitals, read_dish, read_prose
from fidelity.domains.foodmenu.prices import Price, Priced, guess_price, read_cell, respelled, split_prices
from fidelity.syntax.outline import ROW, UNRANKED, Line, cells, front_matter, heading, plain, read_outline
from fidelity.syntax.patterns import compiled
from fidelity.syntax.wrapping import Page
from fidelity.tree import Group, Kind, Node, Source, Text, Value

MENU = Kind("menu", ordered=True)
SECTION = Kind("section", "essential")
TITLE = Kind("title", "essential")
PARAGRAPH = Kind("paragraph", flows=True)

_PRICE_LABEL = compiled(r"(?i:prices?|cost|preis|prix|precio|prezzo|preço|prijs|cena|harga)")
_UNFINISHED = compiled(r"(?:[,&]|[a-z]-|\b(?i:and|with|of|in|on|or|a|the))$")
_CAPTION_WORDS = 5
_CARD_LINES = 12
_MINOR = range(3, UNRANKED)
_LEADER = compiled(r"\.{4}|\. \. \. |  [$£€]")


class _Reading(Value):
    """It carries a line's prices from the seed to the candidate, and enters no tree."""

    __slots__ = ("priced",)

    priced: Priced | None


def read_menu(source: Source) -> Group:
    nodes = front_matter(source)
    body = nodes[0].end if nodes else 0
    rows = [_row(source, line) for line in map(_with_number, read_outline(source.text, body))]
    _find_guessed_prices(rows)
    _find_labelled_prices(rows)
    starts = _dish_starts(rows)
    index = 0
    previous = None
    while index < len(rows):
        line = rows[index].line
        end = index + 1
        if (
            index in starts
            or _is_unpriced_dish(line, previous)
            or (end in starts and _heads_list(line, rows[end].line))
        ):
            previous = line
            end = _dish_end(rows, index, starts)
            nodes.append(_dish(source, rows[index:end]))
        elif _is_heading(rows, index, starts):
            title = Text(TITLE, respelled(plain(line.body).removesuffix(":")), line.inner, line.end, title="")
            nodes.append(heading(SECTION, title, line))
        else:
            while end < len(rows) and end not in starts and line.marker != ROW and _continues(rows[end].line):
                end += 1
            last = rows[end - 1].line
            words = (
                " | ".join(cells(line.body))
                if line.marker == ROW
                else plain(line.body + source.text[line.end : last.end])
            )
            nodes.append(read_prose(PARAGRAPH, respelled(words), line.start, last.end))
        index = end
    return Page(MENU, source, nodes, body)


def parts_dishes(line: Line, below: Line) -> bool:
    if below.marker or FIELD.match(below.body):
        return True
    return all(_prices_of(each) or _guess(each) for each in (line, below))


def _with_number(line: Line) -> Line:
    """Guests order by number, so it is part of the text."""
    if line.marker[:1].isdigit():
        line.body, line.inner = f"{line.marker[:-1]}. {line.body}", line.start
    return line


def _row(source: Source, line: Line) -> Row:
    def read(start: int, end: int) -> _Reading:
        reading = _Reading(MENU, "", start, end)
        reading.priced = _prices_of(line)
        return reading

    return Row(line, source.record(line.start, line.end, read, line.level).priced)


def _dish(source: Source, rows: Sequence[Row]) -> Node:
    # The lines around a dish may decide what its prices are.
    context = tuple([priced and priced.before for _, priced in rows])
    return source.record(rows[0].line.start, rows[-1].line.end, lambda *_: read_dish(rows), context)


def _prices_of(line: Line) -> Priced | None:
    if line.marker == ROW:
        return _prices_of_row(cells(line.body))
    priced = split_prices(plain(line.body) if "**" in line.body else line.body.replace("\u00a0", " "))
    if priced and _PRICE_LABEL.fullmatch(priced.before):
        return Priced("", priced.prices, priced.after)
    # "# Summer 24" is a heading.
    if priced and line.level and (shown := priced.prices[0].shown).isdigit():
        return None if line.body == f"{priced.before} {shown}" else priced
    return priced


def _prices_of_row(row: list[str]) -> Priced | None:
    words: list[str] = []
    prices: list[Price] = []
    has_gap = "" in row
    for column, cell in enumerate(row, 1):
        found = read_cell(cell) if words or not cell.rstrip(".").isdigit() else []
        # Beside an empty cell, only its column tells which size a price is for.
        prices += [replace(each, size=each.size or f"column {column}") if has_gap else each for each in found]
        if not found and (cell or words):
            words.append(cell)
    return Priced(words[0], prices, " | ".join(words[1:]).rstrip(" |")) if prices and words else None


def _find_guessed_prices(rows: list[Row]) -> None:
    """A number that opens a line, or ends it with no sign or leader, is a price among lines of the same shape."""
    for index, (line, priced) in enumerate(rows):
        if (priced and (priced.before or not priced.after)) or not (guess := _guess(line)):
            continue
        near = (_guess(row.line) for row in (*rows[index - 1 : index], *rows[index + 1 : index + 2]))
        is_set_apart = priced and (line.opens or line.marker or rows[index - 1].line.level in (1, 2))
        if is_set_apart or any(each and each[0] == guess[0] for each in near):
            rows[index] = Row(line, guess[1])


def _guess(line: Line) -> tuple[Hashable, Priced] | None:
    """The line's shape and its reading, if a number in it could be a price."""
    if line.level or line.marker == ROW or line.marker[:1].isdigit() or not (guess := guess_price(plain(line.body))):
        return None
    return (line.indent, guess[0], line.body[0].islower()), guess[1]


def _find_labelled_prices(rows: list[Row]) -> None:
    """Between a minor heading and other details, `Hinta: 5 €` is the heading's price, whatever its label."""
    for index, (line, priced) in enumerate(rows[1:-2], 1):
        if priced and rows[index - 1].line.level in _MINOR and priced.before.isalpha() and not priced.after:
            lines = rows[index : index + 3]
            if all(FIELD.match(row.line.body) for row in lines) and not any(row.priced for row in lines[1:]):
                prices = [replace(each, size=f"{priced.before} {each.size or ''}".rstrip()) for each in priced.prices]
                rows[index] = Row(line, Priced("", prices, ""))


def _dish_starts(rows: Sequence[Row]) -> dict[int, int]:
    """The first line of each dish that has a price, and the last of its lines with one."""
    starts: dict[int, int] = {}
    start = done = -1
    for index, (_, priced) in enumerate(rows):
        if priced is None:
            continue
        if priced.before:
            start = _wrapped_from(rows, index, done, rows[start].line if done >= 0 else None)
        elif (name := _name_above(rows, index, done)) is not None:
            start = name
        elif priced.after or done < 0 or any(row.line.level for row in rows[done + 1 : index]):
            start = index
        starts[start] = done = index
    return starts


def _wrapped_from(rows: Sequence[Row], index: int, done: int, previous: Line | None) -> int:
    """Where a dish starts whose text runs on to its price."""
    line = rows[index].line
    if line.marker or line.level:
        return index
    below = rows[index + 1] if index + 1 < len(rows) else None
    is_listed = below is not None and below.priced and not below.line.opens and below.line.indent == line.indent
    for first in range(index - 1, max(done, index - _CARD_LINES), -1):
        above, under = rows[first].line, rows[first + 1].line
        if under.opens or under.marker or above.marker == ROW or (above.level and is_listed):
            break
        if 0 < above.level < 3 or (
            first == done + 1 and previous and not above.opens and above.indent > previous.indent
        ):
            break
        if above.body[0].islower() or (above.indent == line.indent and first > done + 1 and _is_hanging(rows, first)):
            continue
        hangs = line.indent > above.indent and not (is_listed or above.level or _is_caption(above))
        is_cut = line.body[0].islower() and not (is_listed and below and below.line.body[0].islower())
        runs_on = has_name_in_capitals(above.body) and not _is_next_dish(above, line)
        if hangs or is_cut or runs_on or _UNFINISHED.search(above.body[-6:]):
            return first
        break
    return index


def _is_next_dish(above: Line, line: Line) -> bool:
    """Whether the line starts as a dish does, so that the one above is a dish with no price."""
    if line.indent != above.indent:
        return False
    return has_name_in_capitals(line.body) or (line.indent > 0 and line.body[0].isupper())


def _is_hanging(rows: Sequence[Row], index: int) -> bool:
    line, above = rows[index].line, rows[index - 1].line
    return (
        not line.opens and not above.level and (above.indent < line.indent or bool(_UNFINISHED.search(above.body[-6:])))
    )


def _name_above(rows: Sequence[Row], index: int, done: int) -> int | None:
    """The line that names the dish of a price which stands alone; None if the price is one more of the dish above."""
    opening = None
    for first in range(index - 1, max(done, index - _CARD_LINES), -1):
        line, above = rows[first].line, rows[first - 1].line
        if line.level:
            below = rows[first + 1].line.body
            is_described = first + 1 == index or not below[0].isupper() or below.endswith(".")
            return first if line.level in _MINOR or is_described or FIELD.match(rows[index].line.body) else first + 1
        # Under a minor heading or another name, a few words are a description.
        is_second = first > done + 1 and (above.level in _MINOR if above.level else not line.opens and _is_name(above))
        is_second |= first > done + 1 and not line.opens and _is_run_on(above, line)
        if (_is_name(line) and not is_second) or has_name_in_capitals(line.body):
            return first
        if line.opens and opening is None:
            opening = first
    return opening


def _is_run_on(above: Line, line: Line) -> bool:
    return not above.level and (above.indent < line.indent or has_name_in_capitals(above.body))


def _is_name(line: Line) -> bool:
    body = line.body
    if FIELD.match(body):
        return body.startswith(("Dish", "Name:", "Item:"))
    return (
        body.lstrip("*")[:1].isupper()
        and body.count(" ") <= _CAPTION_WORDS
        and body[-1] not in ".*_"
        and "," not in body
    )


def _dish_end(rows: Sequence[Row], start: int, starts: dict[int, int]) -> int:
    first = rows[start].line
    end = starts.get(start, start) + 1
    is_card = 0 < first.level < UNRANKED
    while end < len(rows) and end not in starts and first.marker != ROW:
        line = rows[end].line
        is_inside = line.indent > first.indent
        if line.level or line.marker == ROW or (line.marker and first.marker and not is_inside):
            break
        if line.opens and not (is_card and (line.marker or end == start + 1)):
            break
        is_in_capitals = line.body.isupper() and line.body[0].isalpha() and _is_caption(line)
        if not (is_inside or line.marker) and (is_in_capitals or _is_unpriced_dish(line, first)):
            break
        end += 1
    return end


def _is_unpriced_dish(line: Line, previous: Line | None) -> bool:
    """Whether it is laid out as a dish: with a bullet, with a leader, or indented like the dish just above."""
    if line.marker == ROW or line.level or FIELD.match(line.body):
        return False
    if line.marker:
        return not line.body.endswith(".")
    is_aligned = previous is not None and not line.opens and 0 < line.indent == previous.indent
    is_named = line.indent > 0 and has_name_in_capitals(line.body) and (is_aligned or line.opens)
    return is_named or (is_aligned and _is_name(line)) or _LEADER.search(line.body) is not None


def _heads_list(line: Line, dish: Line) -> bool:
    """Whether it is a dish with no price, the first of its list."""
    return not line.level and 0 < line.indent == dish.indent and has_name_in_capitals(line.body)


def _is_caption(line: Line) -> bool:
    body = line.body
    return (
        body.count(" ") < _CAPTION_WORDS and not body[0].islower() and body[-1] not in ".,!" and not FIELD.match(body)
    )


def _is_heading(rows: Sequence[Row], index: int, starts: dict[int, int]) -> bool:
    line = rows[index].line
    if line.level or line.marker:
        return bool(line.level)
    if not _is_caption(line):
        return line.opens and line.body.isalpha() and index + 1 in starts
    is_alone = index + 1 == len(rows) or index + 1 in starts or not _continues(rows[index + 1].line)
    return is_alone or line.body.isupper() or line.body.endswith(":")


def _continues(line: Line) -> bool:
    return not (line.opens or line.level or line.marker or FIELD.match(line.body))
