"""The numbers of lists and headings, as they come out (ECMA-376 part 1, 17.9).

A numbered paragraph is compared by the form of its number. The number itself is compared where it does not follow
from those before it, so that one item lost is one change.
"""

from __future__ import annotations

from typing import NamedTuple

from fidelity.domains.word.styles import Styles, integer, is_set
from fidelity.syntax.office import Element, attribute, child, children, value_of
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.symbols import as_drawn
from fidelity.tree import Node, Value

BULLET = "bullet"

_LEVELS = 9
_LONGEST_PATTERN = 200
_PLACEHOLDER = compiled(r"%([1-9])")
_TICKS = frozenset("☐☑☒✓✔✗✘")
_ROMAN = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)  # noqa: C408
_SPELLED = ("decimal", "decimalZero", "lowerLetter", "upperLetter", "lowerRoman", "upperRoman", "none")


class Label(NamedTuple):
    """text: as `2.c)`. form: as `1.a)`. outer: the levels above that the text shows, with their numbers."""

    text: str
    form: str
    level: int
    number: int | None = None
    outer: tuple[tuple[int, int], ...] = ()


class Marker(Value):
    """The bullet or the number of a paragraph."""

    __slots__ = ("item",)

    def __init__(self, item: Label) -> None:
        depth = f" at level {item.level + 1}" if item.level else ""
        super().__init__(kinds.MARKER, f"{item.text or item.form}{depth}", meaning=f"{item.form}{depth}")
        self.item = item


class Count:
    """Follows the numbers as a reader would, to tell where they start anew or jump."""

    def __init__(self) -> None:
        self._last: dict[tuple[bool, int, str], int] = {}
        self._at_level: dict[int, int] = {}
        self._previous_level = {False: _LEVELS, True: -1}

    def jump(self, label: Label, *, in_heading: bool = False) -> list[Node]:
        if label.number is None:
            return []
        key = in_heading, label.level, label.form
        following = self._last[key] + 1 if key in self._last else None
        expected = 1 if self._previous_level[in_heading] < label.level else following
        outer = [number for level, number in label.outer if self._at_level.get(level) != number]
        self._at_level.update(label.outer)
        self._last[key] = self._at_level[label.level] = label.number
        self._previous_level[in_heading] = label.level
        if label.number == expected and not outer:
            return []
        meaning = " ".join(map(str, [*outer, "continued" if label.number == following else label.number]))
        return [Value(kinds.NUMBERING, f"from {label.text}", meaning=meaning)]


class _Level(NamedTuple):
    start: int
    format: str
    pattern: str
    #: It starts anew after a paragraph at a level below this number.
    restart: int
    legal: bool
    style: str


class _List(NamedTuple):
    """Lists of one definition share their counters. `starts` holds the restarts that are still to come."""

    counters: dict[int, int]
    levels: dict[int, _Level]
    starts: dict[int, int]


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        abstracts = {attribute(each, "abstractNumId"): each for each in children(root, "abstractNum")}
        shared = {name: _List({}, _levels(children(each, "lvl")), {}) for name, each in abstracts.items()}
        links = {name: value_of(each, "numStyleLink") for name, each in abstracts.items()}
        lists = {attribute(each, "numId"): each for each in children(root, "num")}
        definitions = {name: value_of(each, "abstractNumId") for name, each in lists.items()}
        self._lists: dict[str, _List] = {}
        for name, element in lists.items():
            definition = definitions[name]
            if link := links.get(definition):
                definition = definitions.get(styles[link].paragraph.get("numId", ""), definition)
            counters, levels, _ = shared.get(definition) or _List({}, {}, {})
            levels = levels | _levels(children(element, "lvlOverride/lvl"))
            starts = {
                integer(attribute(each, "ilvl")): integer(start)
                for each in children(element, "lvlOverride")
                if (start := value_of(each, "startOverride"))
            }
            levels |= {index: levels[index]._replace(start=start) for index, start in starts.items() if index in levels}
            self._lists[name] = _List(counters, levels, starts)

    def next(self, name: str, level: str | None, style: str) -> Label | None:
        """Count a paragraph of a list, and give its label if it shows one."""
        if name not in self._lists:
            return None
        counters, levels, starts = self._lists[name]
        of_style = (index for index, each in levels.items() if each.style == style != "")
        index = integer(level) if level else next(of_style, 0)
        if index not in levels:
            return None
        own = levels[index]
        counters[index] = starts.pop(index, counters.get(index, own.start - 1) + 1)
        for other, each in levels.items():
            if other < index:
                counters.setdefault(other, each.start)
            elif other > index and index < each.restart:
                counters.pop(other, None)
        if own.format == BULLET:
            return Label("", own.pattern if own.pattern in _TICKS else BULLET, index) if own.pattern else None
        return _label(index, levels, counters)


def _levels(elements: list[Element]) -> dict[int, _Level]:
    levels = {}
    for each in elements:
        index = integer(attribute(each, "ilvl"))
        numerals = next(each.iter("{*}numFmt"), None)
        format_ = attribute(numerals, "format")[:_LONGEST_PATTERN] or attribute(numerals, "val", "decimal")
        pattern = value_of(each, "lvlText")[:_LONGEST_PATTERN].strip()
        font = attribute(child(each, "rPr", "rFonts"), "ascii")
        if format_ == BULLET and (font == "Wingdings" or pattern == "\uf020"):
            pattern = as_drawn(pattern, font).strip()
        if is_set(child(each, "rPr", "vanish")):
            pattern = ""
        start, restart = integer(value_of(each, "start")), integer(value_of(each, "lvlRestart"), index)
        if index < _LEVELS:
            legal = is_set(child(each, "isLgl"))
            levels[index] = _Level(start, format_, pattern, restart, legal, value_of(each, "pStyle"))
    return levels


def _label(index: int, levels: dict[int, _Level], counters: dict[int, int]) -> Label | None:
    own = levels[index]
    shown = {int(digit) - 1 for digit in _PLACEHOLDER.findall(own.pattern)}
    formats = {
        level: "decimal" if own.legal else levels[level].format
        for level in sorted(shown)
        if level <= index and level in levels and levels[level].format not in ("none", BULLET)
    }

    def filled(numbers: dict[int, int]) -> str:
        numerals = {str(level + 1): spelled(numbers.get(level, 1), each) for level, each in formats.items()}
        return _PLACEHOLDER.sub(lambda found: numerals.get(found[1], ""), own.pattern).strip()

    if not (text := filled(counters)):
        return None
    # Other numerals are shown as digits, with their name.
    others = "".join(f" ({each})" for each in dict.fromkeys(formats.values()) if each not in _SPELLED)
    outer = tuple((level, counters[level]) for level in formats if level < index)
    return Label(text + others, filled({}) + others, index, counters[index] if index in formats else None, outer)


def spelled(number: int, format_: str) -> str:
    text = f"{number:02}" if format_ == "decimalZero" else str(number)
    if format_.endswith("erLetter") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif format_.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, value in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if format_.startswith("upper") else text
