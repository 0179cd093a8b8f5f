"""Quantities, temperatures and times, in one spelling each."""

from __future__ import annotations

import re

from fidelity.domains.recipe import kinds
from fidelity.syntax.numerals import AMOUNT, read_amount
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Kind, Mark, Value, canonical_number

# The first spelling of each unit stands for the others. Case counts only in those of `_LETTERS`.
_AMOUNTS = (
    "tsp tsps teaspoon teaspoons teaspoonful teaspoonfuls, tbsp tbsps tbs tbl tablespoon tablespoons tablespoonful"
    " tablespoonfuls, cup cups, ml milliliter milliliters millilitre millilitres, cl centiliter centiliters centilitre"
    " centilitres, dl deciliter deciliters decilitre decilitres, l liter liters litre litres, mg milligram milligrams,"
    " g gram grams gramme grammes, kg kgs kilo kilos kilogram kilograms, oz ounce ounces, lb lbs pound pounds,"
    " pint pints pt, quart quarts qt, gallon gallons gal, pinch pinches, dash dashes, drop drops, clove cloves,"
    " can cans, stick sticks, slice slices, sprig sprigs, bunch bunches, handful handfuls, mm millimeter millimeters"
    " millimetre millimetres, cm centimeter centimeters centimetre centimetres, inch inches, el, tl, prise prisen,"
    " tasse tassen, 克, 千克, 毫升, 升, 斤, 勺, 大勺, 小勺, 茶匙, 汤匙"
)
_TIMES = (
    "sec secs second seconds, min mins minute minutes, hr h hrs hour hours, day days, week weeks, month months,"
    " minuten, stunde stunden, heure heures, minuto minutos, hora horas, 秒, 分钟, 小时, 天"
)
_UNITS = {
    spelling: (unit.split()[0], kind)
    for units, kind in ((_AMOUNTS, kinds.QUANTITY), (_TIMES, kinds.TIME))
    for unit in units.split(",")
    for spelling in unit.split()
}
_LETTERS = {
    "t": ("tsp", kinds.QUANTITY),
    "T": ("tbsp", kinds.QUANTITY),
    "c": ("cup", kinds.QUANTITY),
    "C": ("C", kinds.QUANTITY),
    "s": ("sec", kinds.TIME),
    "m": ("m", kinds.TIME),
}
_POWERS_OF_TEN = {"kg": ("g", 3), "mg": ("g", -3), "l": ("ml", 3), "dl": ("ml", 2), "cl": ("ml", 1)}
# Below this, a bare C may be cups as well as Celsius.
_WARM = 30

_DEGREES = r"(?:[°º˚]|(?i:degrees?|deg\b\.?|grad\b))"
_SCALE = r"(?i:celsius|centigrade|fahrenheit)"
_HEAT = rf"(?:{_DEGREES} ?(?:{_SCALE}|[CFcf](?![A-Za-z]))|{_DEGREES}|{_SCALE}|[F℃℉])"
_SPELLINGS = "|".join(sorted(_UNITS, key=len, reverse=True))
_UNIT = rf"(?:(?P<heat>{_HEAT})|(?P<unit>(?ai:fl\.? ?oz|fluid ounces?|{_SPELLINGS})|[tTcCsm]))(?![A-Za-zÀ-ž'’]|-bone)"
_COUNTS = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|sixty|half|dozen"
# These are units even with no amount just before them, as in "2 heaped tsp".
_TELLING = "t(?:ea|able)spoons?|tb?sps?|cups?|grams|kg|ml|ounces|oz|pounds|lbs?|min(?:ute)?s?|hours?|hrs?|seconds"
_FIGURES = rf"(?P<low>{AMOUNT})(?:(?: ?[-–—] ?| to )(?P<high>{AMOUNT}))?"
# An abbreviation's point is dropped where it cannot be the end of a sentence.
_MEASURE = compiled(
    r"(?=[\w.¼-¾⅐-⅞\]°])(?:(?P<address>https?://\S++|\]\([^\s()]++)"
    rf"|(?:(?<![A-Za-z0-9])|(?<=[0-9]x))(?:(?<![0-9][.,/:])(?!(?<=\S)\.){_FIGURES}|(?P<count>(?ai:{_COUNTS}|one|an?|few)\b))"
    rf"(?:(?P<gap>[ -]?){_UNIT}(?P<point>\.(?= [a-z(]|[,;)]))?)?"
    rf"|(?P<bare>°[CF]|\b(?ai:{_TELLING}|overnight|{_SCALE}))\b)"
)
_LEADING = compiled(rf"{_FIGURES}(?:(?: \| | )?{_UNIT}(?!-)\.?|(?= ))(?: \|)? ?")
_TRAILING = compiled(rf"(?: ?[:=：,|]| [-–—]| \.{{2,20}}) ?(?P<all>{_FIGURES}(?: \| | )?{_UNIT})$")
_CELL = compiled(rf" \| (?P<all>{_FIGURES}(?: \| | )?{_UNIT})(?= \| )")
_ONLY_FIGURES = compiled(_FIGURES)
_LONGEST = 60


def respelled(text: str, offset: int = 0) -> tuple[str, list[Mark]]:
    """A line of text with its measures respelled, and a mark over each, counted from `offset`."""
    pieces: list[str] = []
    marks = []
    done = 0
    for match in _MEASURE.finditer(text):
        if (measure := _measure(match)) is None:
            continue
        words, kind = measure
        offset += match.start() - done
        if kind:
            marks.append(Mark(offset, offset + len(words), Value(kind, words)))
        # The point after a word that is written out ends a sentence.
        words += "." * bool(match["point"] and len(match["unit"] or "") > len("tbsps"))
        pieces += text[done : match.start()], words
        offset += len(words)
        done = match.end()
    return "".join(pieces) + text[done:], marks


def _measure(match: Match) -> tuple[str, Kind | None] | None:
    """Its one spelling, and the kind of its mark. A plain figure needs none, since any changed figure is critical."""
    address, bare, count, gap = match.group("address", "bare", "count", "gap")
    if address:
        return None
    if bare:
        unit, kind = _UNITS.get(bare.lower(), ("", kinds.TIME if bare.lower() == "overnight" else kinds.TEMPERATURE))
        return unit if unit in ("tsp", "tbsp") else bare, kind
    if gap is not None:
        unit, kind = _unit(match)
        return f"{count or _figures(match)} {unit}", kind
    if count:
        return None if count.lower() in ("one", "a", "an", "few") else (count, kinds.QUANTITY)
    return _figures(match), None


def split_quantity(text: str) -> tuple[str, str, str]:
    """An ingredient's quantity as written, what that comes to, and its name. The first two may be empty."""
    if (match := _LEADING.match(text)) and match.end() < len(text):
        written, name = match[0].rstrip(" |"), text[match.end() :]
    elif match := _TRAILING.search(text, max(len(text) - _LONGEST, 1)) or _CELL.search(text):
        written, name = match["all"], text[: match.start()] + text[match.end() :]
    else:
        return "", "", text
    unit, kind = _unit(match)
    return (written, _converted(match, unit), name) if kind is kinds.QUANTITY else ("", "", text)


def read_quantity(amount: str, unit: str) -> str:
    """What an amount and a unit that are given apart come to. An amount such as `a few` or `80g` is only text."""
    if not (figures := _ONLY_FIGURES.fullmatch(amount)):
        return f"{amount}%{_UNITS.get(unit.lower(), [unit])[0]}"
    known = _LEADING.fullmatch(f"{amount} {unit}")
    return _converted(figures, _unit(known)[0] if known else unit)


def _figures(match: Match) -> str:
    low, high = match.group("low", "high")
    return f"{read_amount(low)}-{read_amount(high)}" if high else read_amount(low)


def _unit(match: Match) -> tuple[str, Kind]:
    heat, unit, low = match.group("heat", "unit", "low")
    if heat:
        scale = re.sub(_DEGREES, "", heat).strip().replace("℃", "C").replace("℉", "F")
        return f"°{scale[:1].upper()}", kinds.TEMPERATURE
    if not unit:
        return "", kinds.QUANTITY
    if unit in "Cc" and low and low.isdecimal() and int(low) >= _WARM:
        return "°C", kinds.TEMPERATURE
    return _LETTERS.get(unit) or _UNITS.get(unit.lower()) or ("fl oz", kinds.QUANTITY)


def _converted(match: Match, unit: str) -> str:
    """Only metric units convert exactly: cups and spoons differ from country to country."""
    base, power = _POWERS_OF_TEN.get(unit, (unit, 0))
    amounts = [read_amount(each) for each in match.group("low", "high") if each]
    # `1.000` is in doubt, and so is not canonical.
    if power and all(each == canonical_number(each) for each in amounts):
        amounts, unit = [canonical_number(f"{each}e{power}") or each for each in amounts], base
    return f"{' - '.join(amounts)} {unit}".rstrip()
