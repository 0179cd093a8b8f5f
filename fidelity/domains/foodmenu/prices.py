"""Prices, and the part of a line that they take up."""

from __future__ import annotations

from dataclasses import dataclass

from fidelity.syntax.numerals import read_amount
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import canonical_number

_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹", "Rs": "₹", "PLN": "zł", "CZK": "Kč", "JPY": "円"}
_SIGNS |= {"dollar": "$", "dollars": "$", "euro": "€", "euros": "€", "Euro": "€"}
_CENTS = ("¢", "cents")
_CODES = "USD|EUR|GBP|INR|PLN|CZK|JPY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|HUF|CNY|MXN|BRL|EGP|AED|SAR|PKR|PHP|THB|VND|ZAR"
_SIGN = r"[A-Z]{0,2}\$|[£¥€₹₩₽₺₪₱฿₫]"
_BEFORE = rf"{_SIGN}|{_CODES}|Rs\.?|Rp\.?|RM|kr\.?"
_AFTER = rf"(?:\$|[£¥€₹₩₽₺₪₫¢元円])(?! ?[0-9])|(?:{_CODES}|zł|Kč|kr|Ft|lei|cents|dollars?|[Ee]uros?)\b"
_FIGURE = r"(?:[0-9]{1,12}+(?:[.,'’][0-9]{1,12}+){0,4}+|\.[0-9]{2})(?:[.,][-–]{1,2}|/-)?"
_PRICE = (
    rf"(?:(?P<before>{_BEFORE}) ?)?(?P<figure>{_FIGURE})(?(before)|(?: ?(?P<after>{_AFTER}))?)(?![\w%])"
    r"|(?P<market>(?:MP|[Mm]arket [Pp]rice)\b)"
)
_SIZE = (
    r"(?:(?i:small|medium|large|regular|reg|sm|med|lg|half|full|whole|single|double|cup|bowl|glass|bottle|carafe|pint"
    r"|pitcher|slice|lunch|dinner|each|person|dozen)|X?[SML]|[0-9]{1,3} ?(?:oz|ml|cl|cm|pcs?|[\"”]))(?![\w'’-])"
)
_LEADER = " \t.·…_-–—:|,=*"
_ANY_PRICE = compiled(rf"(?=[0-9A-Zkm$£¥€₹₩₽₺₪₱฿₫.])(?<![\w$])(?:(?<![0-9][.,:])|(?=[^0-9]))(?!(?<=\.)\.)(?:{_PRICE})")
# Each price has one of these among its first characters, and they are found much faster.
_CLUE = compiled(r"[0-9]|MP|arket")
_BEFORE_CLUE = len("USD .5")
_NEXT_PRICE = compiled(rf"[ \t/|,;·•]{{1,80}}+(?:(?P<size>{_SIZE})[ .:]{{1,80}}+)?(?P<price>{_PRICE})")
_SIZE_BEFORE = compiled(rf"(?<![\w'’-]){_SIZE}$")
_SIZE_AFTER = compiled(rf" ?(?:/ ?|per |(\())?(?P<size>{_SIZE})(?(1)\))")
# What may follow the prices of a dish, unlike a figure in a sentence.
_CLOSING = compiled(r"\)?(?:\s*+(?:$|[\[(]|\*+$)|[:|]|\s++[-–—|]\s|\s\s|\t| [\U0001f300-\U0001faff])")
_ENDS_PRICE = compiled(rf" ?/|{_CLOSING.pattern}")
_LINKING = compiled(r"(?:\b(?:of|to|for|at|from|until|by|is|are|than|over|under|and|or|only|No|no)|[+#/]|[0-9] ?[-–])$")
_FACT = compiled(
    r"(?i:date|location|address|tel|telephone|phone|fax|hours|open|calories|serves|updated)\b[^:]{0,12}:[^$£€]*+$"
)
_HOURS = compiled(r"[^$£€]{0,60}?\b[0-2]?[0-9]\.[03]0 ?[-–] ?[0-2][0-9]\.[03]0$")
_OPENING = compiled(rf"(?:{_PRICE})[ \t.·…_:|–—-]++(?P<words>[^\W\d_].*+)")
_ENDING = compiled(rf"(?P<words>.*[^\W\d_]\)?) (?:{_PRICE})")
_MOST_WORDS = 8


@dataclass(slots=True)
class Price:
    shown: str
    meaning: str
    size: str | None = None


@dataclass(slots=True)
class Priced:
    """A line's prices, and its text on both sides of them, without leaders."""

    before: str
    prices: list[Price]
    after: str


def split_prices(line: str) -> Priced | None:
    """None if the line has no price, or mentions one only in passing."""
    clue = _CLUE.search(line)
    if clue is None or _is_no_dish(line):
        return None
    done = 0
    for match in _ANY_PRICE.finditer(line, clue.start() - _BEFORE_CLUE):
        start = match.start()
        if start < done or (line[start - 1 : start] == "-" and line[start - 2 : start - 1].isalnum()):
            continue
        near = line[max(start - 100, 0) : start]
        words = near.rstrip(_LEADER)
        leader = near[len(words) :]
        if len(leader) < 2 and _LINKING.search(words[-8:]):
            continue
        has_currency = _has_currency(match)
        if not has_currency and _ends_name(line, match, leader):
            continue
        size = _SIZE_BEFORE.search(words, max(len(words) - 10, 0))
        prices, done = _run_of_prices(line, match, size[0] if size else None)
        is_closed = _CLOSING.match(line, done)
        if not (is_closed or (has_currency and (len(leader) > 1 or line[done + 1 : done + 2].isupper()))):
            continue
        if not (has_currency or _is_bare_price(match, words, leader, line[done : done + 100])):
            continue
        before, after = line[:start].rstrip(_LEADER), line[done:]
        if size and (len(prices) > 1 or before == size[0]):
            before = before[: -len(size[0])].rstrip(_LEADER)
        elif size and prices[0].size == size[0]:
            prices[0].size = None
        if before.endswith("(") and after.startswith(")"):
            before, after = before[:-1].rstrip(_LEADER), after[1:]
        # A star is a footnote's mark, and a minus that touches the price is its sign.
        before += "*" * leader.count("*")
        if leader.endswith(" -"):
            prices[0].meaning = f"-{prices[0].meaning}"
        return Priced(before, prices, after.lstrip(_LEADER.rstrip("*")))
    return None


def guess_price(line: str) -> tuple[bool, Priced] | None:
    """Whether a number that could be a price opens or ends the line, and the line if it is one."""
    opening = _OPENING.fullmatch(line)
    if opening and not (_has_currency(opening) or opening["words"][0].isupper()):
        opening = None
    match = opening or (_ENDING.fullmatch(line) if line[-1:].isdigit() else None)
    if not match or match["market"] or _is_no_dish(line) or (not opening and _LINKING.search(match["words"][-8:])):
        return None
    shown = line.replace(match["words"], "", 1).strip(_LEADER)
    return bool(opening), Priced(match["words"], [Price(shown, _meaning(match))], "")


def _is_no_dish(line: str) -> bool:
    """Whether it is a fact about the house, or its opening hours."""
    return bool((":" in line and _FACT.match(line)) or (line.endswith((".00", ".30")) and _HOURS.match(line)))


def _ends_name(line: str, match: Match, leader: str) -> bool:
    """Whether a number stands apart from the price after it, as a vintage does."""
    following = _NEXT_PRICE.match(line, match.end())
    if following is None or match["market"] or "/" in following[0]:
        return False
    return _has_currency(following) or (len(leader) < 3 and match[0].isdigit() and not following["size"])


def _is_bare_price(match: Match, words: str, leader: str, rest: str) -> bool:
    """Whether a number with no currency stands where only a price would."""
    figure = match["figure"] or ""
    if words.endswith("(") or (figure.startswith("0") and figure.isdigit()):
        return False
    later = list(_ANY_PRICE.finditer(rest))
    is_led = len(leader) > 1 or leader == "\t"
    if not figure.isdigit():
        return not later or (is_led and not any(map(_has_currency, later)))
    return not later and (is_led or (len(figure) < 4 and words.count(" ") < _MOST_WORDS and not words[:1].islower()))


def _has_currency(match: Match) -> bool:
    return bool(match["before"] or match["after"])


def _run_of_prices(line: str, first: Match, size: str | None) -> tuple[list[Price], int]:
    """The prices that follow one another, and where they end. Their sizes stand all before or all after them."""
    prices = []
    sizes_lead = size is not None
    match, shown = first, first[0]
    while True:
        end = match.end()
        if not (sizes_lead or size) and (trailing := _SIZE_AFTER.match(line, end)):
            size, end = trailing["size"], trailing.end()
        prices.append(Price(shown, _meaning(match), size))
        following = _NEXT_PRICE.match(line, end)
        # In "$5 2 eggs on toast" the description has begun.
        if not following or not (_has_currency(following) or _ENDS_PRICE.match(line, following.end())):
            return prices, end
        match, shown, size = following, following["price"], following["size"]


def read_cell(cell: str) -> list[Price]:
    """The prices in a table's cell, if it holds nothing else."""
    priced = split_prices(f"  {cell}")
    return priced.prices if priced and not priced.before and not priced.after else []


def respelled(text: str) -> str:
    """Running text with each price in one spelling."""
    if not _CLUE.search(text):
        return text
    return _ANY_PRICE.sub(lambda match: _meaning(match, "") if _has_currency(match) else match[0], text)


def _meaning(match: Match, gap: str = " ") -> str:
    if match["market"]:
        return "market price"
    amount = read_amount(match["figure"].rstrip(".,/-–"))
    currency = (match["before"] or match["after"] or "").rstrip(".")
    if currency in _CENTS and (dollars := canonical_number(f"{amount}e-2")):
        return f"${gap}{dollars}"
    return f"{_SIGNS.get(currency, currency)}{gap}{amount}".lstrip()
