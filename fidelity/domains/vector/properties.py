"""Attributes and properties, and one spelling for each of their values."""

from __future__ import annotations

import re
from dataclasses import replace

from fidelity.syntax.colours import spell_colour
from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.vocabulary import NAME, REMARK, Field
from fidelity.tree import canonical_number

XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
#: Parts of the namespaces in which editors keep their own data.
EDITORS = ("sodipodi", "inkscape", "ns.adobe.com", "bohemiancoding", "serif.com", "schemas.microsoft.com/visio")

_NUMBER = r"[-+]?+(?:[0-9]++(?:\.[0-9]++)?+|\.[0-9]++)(?:[eE][-+]?+[0-9]{1,9}+)?+"
_is_shortest = compiled(r"-?+(?:[1-9][0-9]{0,20}+|0(?=\.))(?:\.[0-9]{1,20}+(?<!0))?+|0").fullmatch
_QUANTITY = compiled(rf"({_NUMBER})([A-Za-z%]*+)")
_QUANTITIES = compiled(rf"\s*+{_NUMBER}[A-Za-z%]*+(?:\s*+,?+\s*+{_NUMBER}[A-Za-z%]*+)*+\s*+")
_FUNCTION = compiled(r"\s*+(\w++)\s*+\(([^()]*+)\)\s*+(?:,(?!\s*+\Z))?+")
_ADDRESS = compiled(r"""\s*+url\(\s*+(["']?+)([^"'()\s]*+)\1\s*+\)(.*+)""", re.DOTALL)
_KEYWORD = compiled(r"[A-Za-z-]++")
_QUOTED_FAMILY = compiled(r"""(["'])([A-Za-z][\w-]*+(?: [A-Za-z][\w-]*+)*+)\1""")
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
    return text if _is_shortest(text) else _quantities(text, "px")


def _spacing(text: str) -> str:
    return "0" if text.strip() == "normal" else _lengths(text)


def _css_length(text: str) -> str:
    """Where the property is not SVG's own, only an attribute may leave the unit out."""
    number = canonical_number(text.strip())
    return f"{number} with no unit" if number and number != "0" else _lengths(text)


def _css_spacing(text: str) -> str:
    return "0" if text.strip() == "normal" else _css_length(text)


def _fraction(text: str) -> str:
    spelled = _quantities(text)
    return (spelled.endswith("%") and canonical_number(f"{spelled[:-1]}e-2")) or spelled


def _paint(text: str) -> str:
    """A keyword, a colour, or a link with what stands in for it."""
    link = ""
    if "(" in text and (address := _ADDRESS.fullmatch(text)):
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


def fraction(default: str) -> Field:
    return Field("essential", _fraction, default, numeric=True)


def _each(names: str, field: Field) -> dict[str, Field]:
    return dict.fromkeys(names.split(), field)


#: Those that a child takes from its parent. Their defaults hold only where nothing above sets them.
INHERITED = {
    "fill": Field("essential", _paint, "#000000"),
    "stroke": Field("essential", _paint, "none"),
    "color": Field("essential", _paint),
    **_each("fill-opacity stroke-opacity", fraction("1")),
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
    **_each("letter-spacing word-spacing", Field("ordinary", _spacing, "0", numeric=True)),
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
    **_each("opacity stop-opacity flood-opacity", fraction("1")),
    **_each("stop-color flood-color", Field("essential", _paint, "#000000")),
    "lighting-color": Field("essential", _paint, "#ffffff"),
    **_each("clip-path mask filter", Field("essential", _paint, "none")),
    "display": Field("essential", _keyword, "inline"),
    **_each("text-decoration vector-effect", Field("ordinary", _keyword, "none")),
    "unicode-bidi": Field("ordinary", _keyword, "normal"),
    **_each("overflow baseline-shift alignment-baseline enable-background", Field("ordinary", _keyword)),
}
#: The same, as `style` and style sheets write them.
IN_CSS = {
    **PROPERTIES,
    "font-size": replace(PROPERTIES["font-size"], spell=_css_length),
    **_each("letter-spacing word-spacing", replace(PROPERTIES["word-spacing"], spell=_css_spacing)),
}
_VARIANTS = [f"font-variant-{name}" for name in ("ligatures", "caps", "numeric", "position", "east-asian")]
#: What each shorthand sets.
LONGHANDS = {
    "all": list(PROPERTIES),
    "font": [*(name for name in PROPERTIES if name.startswith("font-")), *_VARIANTS, "line-height"],
    "font-variant": _VARIANTS,
    "marker": ["marker-start", "marker-mid", "marker-end"],
    "text-decoration": [f"text-decoration-{name}" for name in ("line", "style", "color")],
}
#: For any other declaration in `style`.
DECLARATION = Field("ordinary", lambda text: spell_colour(text) or " ".join(text.split()))
ATTRIBUTES = {
    **PROPERTIES,
    **_each("x y x1 y1 x2 y2 cx cy r rx ry fx fy fr dx dy width height textLength startOffset", length()),
    **_each("refX refY", length("0")),
    **_each("markerWidth markerHeight", length("3")),
    "lengthAdjust": Field(default="spacing"),
    **_each("viewBox offset rotate pathLength stdDeviation", Field("essential", _quantities, numeric=True)),
    "transform": Field("essential", _transform, "", numeric=True),
    **_each("gradientTransform patternTransform", Field("essential", _transform, numeric=True)),
    "href": NAME,
    "class": Field("ordinary", lambda text: " ".join(sorted(text.split()))),
    **_each("version baseProfile", REMARK),
}
