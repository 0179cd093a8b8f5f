"""What styles and direct formatting come to, as far as it bears on content (ECMA-376 part 1, 17.7)."""

from __future__ import annotations

from typing import NamedTuple

from fidelity.syntax.office import Element, attribute, child, children, local, value_of
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.symbols import is_symbol_font
from fidelity.tree import Node, Value

#: Properties by the name of their element. One that is turned off is "".
Properties = dict[str, str]

#: The parts of a table that its style may set apart, the strongest last, with their bits in `tblLook`.
CONDITIONS = {"firstCol": 0x80, "lastCol": 0x100, "firstRow": 0x20, "lastRow": 0x40}

_OFF = ("0", "false", "off", "none", "auto", "baseline")
# Set by both a paragraph's style and a run's, these cancel out.
_TOGGLES = ("b", "i", "strike", "vanish", "caps", "smallCaps")
_OF_RUNS = frozenset((*_TOGGLES, "dstrike", "u", "highlight", "color", "vertAlign", "rStyle"))
# Text that is raised or lowered by this many half points reads as a superscript or a subscript.
_LEAST_SHIFT = 6
_SHIFT = compiled(r"(-?)([0-9]{1,6})")
# Text of this many half points or fewer cannot be read.
_TINY = 4
_WHITE = "FFFFFF"
_HIGHLIGHTS = {"black": "000000", "white": _WHITE}
_HEADING = compiled(r"heading ([1-9])")
_LIST = compiled(r"list (?:bullet|number) ([2-5])")

_POSITIONS = {"superscript": kinds.SUPERSCRIPT, "subscript": kinds.SUBSCRIPT}
_LOOKS = {
    "b": kinds.BOLD,
    "i": kinds.ITALIC,
    "u": kinds.UNDERLINED,
    "caps": kinds.IN_CAPITALS,
    "smallCaps": Value(kinds.CAPITALS, "small capitals"),
}


class Style(NamedTuple):
    name: str
    paragraph: Properties
    run: Properties
    #: Of a table's style, what holds in the first row and the like.
    conditional: dict[str, Properties]
    #: Whether it shades anything, such as the bands of a table.
    shades: bool = False

    @property
    def list_level(self) -> int:
        """Styles such as List Bullet 2 stand for a deeper level, though each is a list of its own."""
        return int(found[1]) - 1 if (found := _LIST.fullmatch(self.name)) else 0


_PLAIN = Style("", {}, {}, {})


class Usual(NamedTuple):
    """What a paragraph's runs start from."""

    style: str = ""
    #: The table's style, and the conditions that the cell meets.
    table: tuple[str, ...] = ()
    #: The colour behind the words, or "" if it is not known.
    background: str = _WHITE


class Look(NamedTuple):
    """How a run's words are marked, within a link and elsewhere, and the font if it draws symbols."""

    marks: tuple[Node, ...]
    link_marks: tuple[Node, ...]
    font: str


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._elements = {name: each for each in children(root, "style") if (name := attribute(each, "styleId"))}
        self._defaults = _run_properties(child(root, "docDefaults", "rPrDefault", "rPr"))
        defaults = (name for name, each in self._elements.items() if is_set(each, "default"))
        self._usual = next((name for name in defaults if attribute(self._elements[name], "type") == "paragraph"), "")
        self._styles: dict[str, Style] = {}
        self._looks: dict[tuple[object, ...], Look] = {}

    def of_paragraph(self, properties: Element | None) -> str:
        style = value_of(properties, "pStyle")
        return style if style in self._elements else self._usual

    def __getitem__(self, identifier: str) -> Style:
        chain: dict[str, Element] = {}
        while identifier not in self._styles and identifier not in chain and identifier in self._elements:
            element = chain[identifier] = self._elements[identifier]
            identifier = value_of(element, "basedOn")
        style = self._styles.get(identifier, _PLAIN)
        for name, element in reversed(chain.items()):
            style = self._styles[name] = _derived(style, element)
        return style

    def look(self, styles: Usual, properties: Element | None) -> Look:
        direct = _run_properties(properties)
        key = (styles, *direct.items())
        if key not in self._looks:
            self._looks[key] = self._look(styles, direct)
        return self._looks[key]

    def _look(self, styles: Usual, direct: Properties) -> Look:
        of_paragraph, of_run = self[styles.style].run, self[direct.get("rStyle", "")].run
        usual = self._defaults.copy()
        if styles.table:
            usual |= self[styles.table[0]].run
            for condition in styles.table[1:]:
                usual |= self[styles.table[0]].conditional.get(condition, {})
        # A default that the paragraph's style only repeats does not undo the table's style.
        usual |= {name: value for name, value in of_paragraph.items() if value or self._defaults.get(name)}
        cancelled = {name: "" for name in _TOGGLES if of_paragraph.get(name) and of_run.get(name)}
        actual = usual | of_run | cancelled | direct
        marks = _hiding(actual, styles.background)
        if actual.get("strike") or actual.get("dstrike"):
            marks.append(kinds.STRUCK)
        if position := _POSITIONS.get(actual.get("vertAlign") or actual.get("position", "")):
            marks.append(position)
        # The look of a paragraph's style is design. What stands out from it is emphasis.
        for name, mark in _LOOKS.items():
            if bool(actual.get(name)) != bool(usual.get(name)):
                marks.append(mark if actual.get(name) else Value(mark.kind, f"not {mark.shown}"))
        if actual.get("highlight") and actual["highlight"] != usual.get("highlight"):
            marks.append(Value(kinds.HIGHLIGHT, actual["highlight"]))
        if actual.get("fill", "") not in ("", _WHITE, usual.get("fill"), styles.background):
            marks.append(Value(kinds.SHADING, f"#{actual['fill']}"))
        if actual.get("color", "") not in ("", "000000", usual.get("color")) and kinds.BLENDED not in marks:
            marks.append(Value(kinds.COLOUR, f"#{actual['color']}"))
        in_link = tuple(mark for mark in marks if mark.kind not in (kinds.UNDERLINE, kinds.COLOUR))
        return Look(tuple(marks), in_link, actual.get("font", ""))


def _hiding(properties: Properties, background: str) -> list[Node]:
    if properties.get("vanish"):
        return [kinds.NOT_SHOWN]
    if properties.get("tiny"):
        return [kinds.TOO_SMALL]
    highlight = properties.get("highlight", "")
    behind = _HIGHLIGHTS.get(highlight, highlight) or properties.get("fill") or background
    return [kinds.BLENDED] if behind and properties.get("color") == behind else []


def _derived(base: Style, element: Element) -> Style:
    name = value_of(element, "name").lower()
    paragraph = base.paragraph | paragraph_properties(child(element, "pPr"))
    # Built-in styles are stored under their English names, whatever the language of the program.
    if found := _HEADING.fullmatch(name):
        paragraph["outlineLvl"] = str(int(found[1]) - 1)
    conditional = base.conditional.copy()
    for each in children(element, "tblStylePr"):
        if (condition := attribute(each, "type")) in CONDITIONS:
            conditional[condition] = conditional.get(condition, {}) | _run_properties(child(each, "rPr"))
    shades = base.shades or any(map(fill_of, element.iter("{*}shd")))
    return Style(name, paragraph, base.run | _run_properties(child(element, "rPr")), conditional, shades)


def fill_of(shading: Element | None) -> str:
    """The colour that a `shd` element gives, or "" for none."""
    pattern = attribute(shading, "val")
    if pattern == "solid":
        return attribute(shading, "color", "auto").upper().replace("AUTO", "000000")
    return "" if pattern == "nil" else attribute(shading, "fill").upper().replace("AUTO", "")


def shaded(fill: str) -> list[Node]:
    return [] if fill in ("", _WHITE) else [Value(kinds.SHADING, f"#{fill}")]


def is_set(element: Element | None, name: str = "val") -> bool:
    """Whether a switch is on. An element that is one needs no `val` to say so."""
    return element is not None and attribute(element, name, "1" if name == "val" else "0") not in _OFF


def integer(text: str, default: int = 0) -> int:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else default


def paragraph_properties(element: Element | None) -> Properties:
    found = {}
    for each in () if element is None else element.iterchildren("{*}outlineLvl", "{*}numPr", "{*}framePr", "{*}shd"):
        if local(each) == "shd":
            found["fill"] = fill_of(each)
        elif local(each) == "framePr":
            found["dropCap"] = attribute(each, "dropCap").replace("none", "")
            found["frame"] = " ".join(sorted(f"{name}={value}" for name, value in each.items()))
        for setting in each.iter("{*}outlineLvl", "{*}numId", "{*}ilvl"):
            found[local(setting)] = attribute(setting, "val")
    return found


def _run_properties(element: Element | None) -> Properties:
    found = {}
    for each in () if element is None else element:
        name = local(each)
        if name in _OF_RUNS:
            value = attribute(each, "val", "" if name in ("u", "color") else "1")
            found[name] = "" if value in _OFF and name != "rStyle" else value.upper() if name == "color" else value
        elif name == "sz":
            found["tiny"] = "1" if 0 < integer(attribute(each, "val")) <= _TINY else ""
        elif name == "shd":
            found["fill"] = fill_of(each)
        elif name == "position" and (shift := _SHIFT.fullmatch(attribute(each, "val"))):
            found[name] = "" if int(shift[2]) < _LEAST_SHIFT else "subscript" if shift[1] else "superscript"
        elif name == "rFonts" and (font := attribute(each, "ascii") or attribute(each, "asciiTheme")):
            found["font"] = font if is_symbol_font(font) else ""
    return found
