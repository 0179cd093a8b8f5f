"""DrawingML's colours and fills, as they are seen: with the theme's colours looked up, and their changes applied."""

from __future__ import annotations

import colorsys
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fidelity.domains.slides.near import Approximate
from fidelity.syntax.colours import spell_colour
from fidelity.syntax.office import Element, child, children, local
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Node, Value

#: How far apart two channels may be, of 1, and still look alike.
_NEAR = 0.04
_GAMMA = 2.3
_FILLS = ("{*}noFill", "{*}solidFill", "{*}gradFill", "{*}pattFill", "{*}blipFill")
_USUAL_ROLES = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
_SHORTENED = {"dk": "dark", "lt": "light", "med": "medium"}
_SHARE = compiled(r"-?[0-9]{1,9}(?:\.[0-9]{1,9})?%?")


class Colour(NamedTuple):
    red: float
    green: float
    blue: float
    opacity: float = 1.0

    def is_near(self, other: Colour) -> bool:
        return all(abs(one - two) <= _NEAR for one, two in zip(self, other, strict=True))

    def node(self, kind: Kind) -> Node:
        channels = bytes(round(255 * each) for each in self).removesuffix(b"\xff")
        return Approximate(kind, f"#{channels.hex().upper()}", tuple(each / _NEAR for each in self))


BLACK, WHITE, CLEAR = Colour(0, 0, 0), Colour(1, 1, 1), Colour(0, 0, 0, 0)

#: A colour, or the name of what is not one colour.
Paint = Colour | str


def painted(kind: Kind, paint: Paint | None, usual: Colour = CLEAR) -> Iterator[Node]:
    if isinstance(paint, str):
        yield Value(kind, paint)
    elif paint and not paint.is_near(usual):
        yield paint.node(kind) if paint.opacity else Value(kind, "none")


class Palette:
    """`roles` say which of the theme's colours the text and the background have."""

    def __init__(self, theme: Element | None, roles: Element | None) -> None:
        self._roles = _USUAL_ROLES if roles is None else {str(key): str(value) for key, value in roles.items()}
        self._scheme = {"dk1": BLACK, "lt1": WHITE}
        for each in children(theme, "themeElements/clrScheme/*"):
            if colour := self.colour(each):
                self._scheme[local(each)] = colour
        self._styles = child(theme, "themeElements", "fmtScheme")

    def named(self, name: str) -> Colour | None:
        return self._scheme.get(self._roles.get(name, name))

    def colour(self, holder: Element | None, given: Colour | None = None) -> Colour | None:
        """That within an element such as `solidFill`. `given` is what a theme's style is to be drawn in."""
        if holder is None or not len(holder):
            return None
        sort, value = local(element := holder[0]), element.get("val", "")
        colour: Colour | None
        if sort == "schemeClr":
            colour = given if value == "phClr" else self.named(value)
        elif sort == "scrgbClr":
            colour = Colour(*(_bounded(_share(element, name)) ** (1 / _GAMMA) for name in "rgb"))
        elif sort == "hslClr":
            colour = _from_hls(_share(element, "hue") / 216, _share(element, "lum"), _share(element, "sat"))
        elif sort == "prstClr":
            colour = _spelt(re.sub("^(?:dk|lt|med)(?=[A-Z])", lambda found: _SHORTENED[found[0]], value))
        else:
            colour = _spelt(
                "#" + element.get("lastClr", {"window": "FFFFFF", "windowText": "000000"}.get(value, value))
            )
        for change in element if colour else ():
            colour = colour and _changed(colour, local(change), _share(change, "val"))
        return colour

    def paint(self, settings: Iterable[Element | None], style: Element | None = None) -> Paint | None:
        """The first fill among these properties, or else the one of the theme that `style` refers to."""
        for each in settings:
            if each is not None and (fill := next(each.iterchildren(*_FILLS), None)) is not None:
                return self._fill(fill)
        if style is None or (index := style.get("idx", "0")) in ("0", "1000") or not _SHARE.fullmatch(index):
            return None
        number, given = int(_share(style, "idx") * 100_000 + 0.5), self.colour(style)
        listing = "lnStyleLst" if local(style) == "lnRef" else "bgFillStyleLst" if number > 1000 else "fillStyleLst"
        for each in children(child(self._styles, listing))[number % 1000 - 1 :][:1]:
            fill = next(each.iterchildren(*_FILLS), None) if local(each) == "ln" else each
            return None if fill is None else self._fill(fill, given)
        return given

    def _fill(self, fill: Element, given: Colour | None = None) -> Paint | None:
        sort = local(fill)
        if sort == "gradFill":
            # Programs keep the ends of a gradient, in either order.
            stops = sorted(children(fill, "gsLst/gs"), key=lambda stop: _share(stop, "pos"))
            first, last = (self.colour(stops[end], given) if stops else None for end in (0, -1))
            return Colour(*((one + two) / 2 for one, two in zip(first, last, strict=True))) if first and last else None
        if sort == "solidFill":
            return self.colour(fill, given)
        return CLEAR if sort == "noFill" else "picture" if sort == "blipFill" else "pattern"


def _share(element: Element, name: str) -> float:
    """Written in thousandths of a per cent, or in per cent."""
    text = element.get(name, "")
    return float(text.rstrip("%")) / (100 if text[-1] == "%" else 100_000) if _SHARE.fullmatch(text) else 0.0


def _bounded(share: float) -> float:
    return max(0.0, min(share, 1.0))


def _spelt(text: str) -> Colour | None:
    spelt = spell_colour(text)
    return Colour(*(each / 255 for each in bytes.fromhex(spelt[1:7]))) if spelt else None


def _from_hls(hue: float, light: float, saturation: float) -> Colour:
    return Colour(*map(_bounded, colorsys.hls_to_rgb(hue % 1, _bounded(light), _bounded(saturation))))


def _changed(colour: Colour, change: str, share: float) -> Colour:
    if change in ("alpha", "alphaMod"):
        return colour._replace(opacity=_bounded(share * (colour.opacity if change == "alphaMod" else 1)))
    if change in ("tint", "shade"):
        white = 1 - share if change == "tint" else 0
        result = Colour(*(_bounded(each**_GAMMA * share + white) ** (1 / _GAMMA) for each in colour[:3]))
    elif change[:3] in ("hue", "lum", "sat"):
        parts = dict(zip(("hue", "lum", "sat"), colorsys.rgb_to_hls(*colour[:3]), strict=True))
        old, amount = parts[change[:3]], share / 216 if change in ("hue", "hueOff") else share
        parts[change[:3]] = {"Mod": old * amount, "Off": old + amount}.get(change[3:], amount)
        result = _from_hls(*parts.values())
    else:
        return colour
    return result._replace(opacity=colour.opacity)
