"""Attributes and properties, and one spelling for each of their values."""

from __future__ import annotations

import re
from functools import lru_cache

from fidelity.syntax.colours import spell_colour
from fidelity.syntax.xml.vocabulary import NAME, REMARK, Field
from fidelity.tree import canonical_number

_NUMBER = r"[-+]?+(?:[0-9]++(?:\.[0-9]++)?+|\.[0-9]++)(?:[eE][-+]?+[0-9]{1,9}+)?+"
_QUANTITY = re.compile(rf"({_NUMBER})([A-Za-z%]*+)")
_QUANTITIES = re.compile(rf"\s*+{_NUMBER}[A-Za-z%]*+(?:\s*+,?+\s*+{_NUMBER}[A-Za-z%]*+)*+\s*+")
_FUNCTION = re.compile(r"\s*+(\w++)\s*+\(([^()]*+)\)\s*+,?+")
_ADDRESS = re.compile(r"""\s*+url\(\s*+(["']?+)([^"'()\s]*+)\1\s*+\)(.*+)""", re.DOTALL)
_KEYWORD = re.compile(r"[A-Za-z-]++")
_QUOTED_FAMILY = re.compile(r"""(["'])([A-Za-z][\w-]*+(?: [A-Za-z][\w-]*+)*+)\1""")
_GENERIC_FAMILIES = ("serif", "sans-serif", "monospace", "cursive", "fantasy", "system-ui", "inherit", "initial")
_IDENTITY = "matrix 1 0 0 1 0 0"


def _quantities(text: str, idle_unit: str = "") -> str:
    if (number := canonical_number(text)) and text[-1] != ".":
        return number
    if not _QUANTITIES.fullmatch(text):
        return text.strip()
    parts = [(canonical_number(number), unit.lower()) for number, unit in _QUANTITY.findall(text)]
    return " ".join([f"{number}{'' if unit == idle_unit else unit}" for number, unit in parts])


def _lengths(text: str) -> str:
    return _quantities(text, "px")


@lru_cache(maxsize=1024)
def _paint(text: str) -> str:
    """A keyword, a colour, or a link with what stands in for it."""
    link = ""
    if address := _ADDRESS.fullmatch(text):
        link, text = f"url({address[2]}) ", address[3]
    text = text.strip()
    return (link + (spell_colour(text) or _keyword(text))).strip()


def _keyword(text: str) -> str:
    text = text.strip()
    return text.lower() if _KEYWORD.fullmatch(text) else text


def _weight(text: str) -> str:
    return {"normal": "400", "bold": "700"}.get(word := _keyword(text), word)


def _families(text: str) -> str:
    def bare(family: str) -> str:
        quoted = _QUOTED_FAMILY.fullmatch(family)
        return quoted[2] if quoted and quoted[2].lower() not in _GENERIC_FAMILIES else family

    return ",".join([bare(family.strip()) for family in text.split(",")])


def _transform(text: str) -> str:
    """With the arguments that are left out, and without the functions that do nothing."""
    functions, done = [], 0
    while match := _FUNCTION.match(text, done):
        done = match.end()
        match [match[1], *_quantities(match[2]).split()]:
            case ["translate", x, *rest] if len(rest) < 2:
                words = ["matrix 1 0 0 1", x, *(rest or "0")]
            case ["scale", x, *rest] if len(rest) < 2:
                words = ["matrix", x, "0 0", *(rest or [x]), "0 0"]
            case ["rotate", "0"]:
                words = [_IDENTITY]
            case ["rotate", angle, "0", "0"]:
                words = ["rotate", angle]
            case words:
                pass
        if (function := " ".join(words)) != _IDENTITY:
            functions.append(function)
    return " ; ".join([*functions, text[done:].strip()] if text[done:].strip() else functions)


def length(default: str | None = None) -> Field:
    return Field("essential", _lengths, default, numeric=True)


def _amount(default: str | None = None) -> Field:
    return Field("essential", _quantities, default, numeric=True)


def _each(names: str, field: Field) -> dict[str, Field]:
    return dict.fromkeys(names.split(), field)


#: Those that a child takes from its parent. Their defaults hold only where nothing above sets them.
INHERITED = {
    "fill": Field("essential", _paint, "#000000"),
    "stroke": Field("essential", _paint, "none"),
    "color": Field("essential", _paint),
    **_each("fill-opacity stroke-opacity", _amount("1")),
    **_each("fill-rule clip-rule", Field("essential", _keyword, "nonzero")),
    "stroke-width": length("1"),
    "stroke-dasharray": length("none"),
    "stroke-dashoffset": length("0"),
    "stroke-linecap": Field("ordinary", _keyword, "butt"),
    "stroke-linejoin": Field("ordinary", _keyword, "miter"),
    "stroke-miterlimit": Field("ordinary", _quantities, "4", numeric=True),
    **_each("marker-start marker-mid marker-end", Field("essential", _paint, "none")),
    "visibility": Field("essential", _keyword, "visible"),
    "font-family": Field("ordinary", _families),
    "font-size": Field("ordinary", _lengths, numeric=True),
    "font-weight": Field("ordinary", _weight, "400"),
    **_each("font-style font-variant font-stretch", Field("ordinary", _keyword, "normal")),
    **_each("letter-spacing word-spacing", Field("ordinary", _lengths, "normal", numeric=True)),
    "text-anchor": Field("ordinary", _keyword, "start"),
    "direction": Field("ordinary", _keyword, "ltr"),
    "writing-mode": Field("ordinary", _keyword, "lr-tb"),
    **_each(
        "shape-rendering text-rendering image-rendering color-rendering dominant-baseline",
        Field("ordinary", _keyword, "auto"),
    ),
    **_each(
        "color-interpolation color-interpolation-filters paint-order pointer-events cursor font-size-adjust",
        Field("ordinary", _keyword),
    ),
}
#: All that may stand in `style` or be an attribute.
PROPERTIES = {
    **INHERITED,
    **_each("opacity stop-opacity flood-opacity", _amount("1")),
    **_each("stop-color flood-color", Field("essential", _paint, "#000000")),
    "lighting-color": Field("essential", _paint, "#ffffff"),
    **_each("clip-path mask filter", Field("essential", _paint, "none")),
    "display": Field("essential", _keyword, "inline"),
    **_each("text-decoration vector-effect", Field("ordinary", _keyword, "none")),
    **_each("overflow baseline-shift alignment-baseline unicode-bidi enable-background", Field("ordinary", _keyword)),
}
#: For any other declaration in `style`.
DECLARATION = Field("ordinary", lambda text: spell_colour(text) or " ".join(text.split()))
ATTRIBUTES = {
    **PROPERTIES,
    **_each("x y x1 y1 x2 y2 cx cy r rx ry fx fy fr dx dy width height textLength startOffset", length()),
    **_each("refX refY", length("0")),
    **_each("markerWidth markerHeight", length("3")),
    "lengthAdjust": Field(default="spacing"),
    **_each("viewBox offset rotate pathLength stdDeviation", _amount()),
    "transform": Field("essential", _transform, "", numeric=True),
    **_each("gradientTransform patternTransform", Field("essential", _transform, numeric=True)),
    "href": NAME,
    "class": Field("ordinary", lambda text: " ".join(sorted(text.split()))),
    **_each("version baseProfile", REMARK),
}
