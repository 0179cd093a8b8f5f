"""Where a shape stands on its slide, and its outline."""

from __future__ import annotations

import cmath
import math
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.domains.slides import kinds
from fidelity.domains.slides.near import Approximate
from fidelity.syntax.office import Element, attribute, child, children, is_on, local, whole
from fidelity.syntax.richtext.graphics import DEGREE, orientation
from fidelity.tree import Node, Value

# Groups within groups multiply their scales.
_FARTHEST = 1e6
#: In per cent of the slide.
_SPECK = 0.05
_LINES = ("line", "straightConnector1")
_OFF_THE_SLIDE = Value(kinds.HIDDEN, "off the slide")
_OF_NO_SIZE = Value(kinds.HIDDEN, "too small to see")


class Axis(NamedTuple):
    """From the lengths of a group to per cent of the slide."""

    origin: float
    scale: float

    def inside(self, transform: Element | None, at: str) -> Axis:
        size, inner = (whole(child(transform, name), f"c{at}") for name in ("ext", "chExt"))
        scale = self.scale * (size / inner if inner else 1)
        origin = self.place(whole(child(transform, "off"), at)) - scale * whole(child(transform, "chOff"), at)
        return Axis(*(max(-_FARTHEST, min(each, _FARTHEST)) for each in (origin, scale)))

    def place(self, offset: float) -> float:
        return self.origin + self.scale * offset


def place_of(models: Sequence[Element], node: Node, across: Axis, down: Axis) -> Iterator[Node]:
    """`models` are a shape and the placeholders that it inherits from."""
    transforms = (each for model in models for each in (child(model, "spPr", "xfrm"), child(model, "xfrm")))
    if (transform := next((each for each in transforms if each is not None), None)) is None:
        return
    shape, offset, size = models[0], child(transform, "off"), child(transform, "ext")
    # Programs draw a table as wide as its columns, whatever its frame says.
    columns = children(shape, "graphic/graphicData/tbl/tblGrid/gridCol") if node.kind is kinds.FRAME else ()
    x, y = whole(offset, "x"), whole(offset, "y")
    cx, cy = sum(whole(each, "w") for each in columns) or whole(size, "cx"), whole(size, "cy")
    left, top, width, height = across.place(x), down.place(y), across.scale * cx, down.scale * cy
    has_text = node.kind in (kinds.TEXT, kinds.TITLE, kinds.FRAME, kinds.FOOTER)
    if left >= 100 or top >= 100 or left + width < 0 or top + height < 0:
        yield _OFF_THE_SLIDE
    elif max(width, height) < _SPECK and not has_text:
        yield _OF_NO_SIZE
    if node.kind is kinds.FOOTER:
        return
    if attribute(child(shape, "spPr", "prstGeom"), "prst") in _LINES:
        half = complex(-cx if is_on(transform, "flipH") else cx, -cy if is_on(transform, "flipV") else cy) / 2
        half *= cmath.rect(1, math.radians(whole(transform, "rot") / DEGREE))
        middle = complex(x + cx / 2, y + cy / 2)
        first, last = ((across.place(end.real), down.place(end.imag)) for end in (middle - half, middle + half))
        yield _place("from {}%, {}% to {}%, {}%", *first, *last)
        return
    if not has_text:
        yield _place("centre {}%, top {}%, width {}%, height {}%", left + width / 2, top, width, height)
    # A text grows from the middle of its top edge, and sideways too unless it is wrapped.
    elif attribute(child(shape, "txBody", "bodyPr"), "wrap") == "none":
        yield _place("centre {}%, top {}%", left + width / 2, top)
    else:
        yield _place("centre {}%, top {}%, width {}%", left + width / 2, top, width)
    yield from turn_of(transform, mirrors=node.kind is kinds.SHAPE)


def _place(wording: str, *measures: float) -> Node:
    return Approximate(kinds.PLACE, wording.format(*(f"{round(each, 1) + 0:g}" for each in measures)), measures)


def turn_of(transform: Element | None, *, mirrors: bool) -> Iterator[Node]:
    if turn := orientation(transform, 1, mirrors=mirrors):
        yield Value(kinds.TURN, turn)


def form_of(shape: Element) -> Value:
    properties = child(shape, "spPr")
    words = [attribute(child(properties, "prstGeom"), "prst", "rect").replace("straightConnector1", "line")]
    if (drawn := child(properties, "custGeom")) is not None:
        words = [f"free {zlib.crc32(repr(list(_corners(drawn))).encode()):08x}"]
    outline = child(properties, "ln")
    ends = (end for end in ("head", "tail") if attribute(child(outline, f"{end}End"), "type", "none") != "none")
    words += (f"arrow at its {end}" for end in ends)
    if child(outline, "custDash") is not None or attribute(child(outline, "prstDash"), "val", "solid") != "solid":
        words.append("dashed")
    return Value(kinds.FORM, ", ".join(words))


def _corners(geometry: Element) -> Iterator[tuple[str, int, int]]:
    """The points of a drawn outline, in twentieths of its size."""
    for path in children(geometry, "pathLst/path"):
        points = [(local(step), whole(each, "x"), whole(each, "y")) for step in path for each in children(step, "pt")]
        width = max((abs(x) for _, x, _ in points), default=0) or 1
        height = max((abs(y) for _, _, y in points), default=0) or 1
        yield from ((step, round(20 * x / width), round(20 * y / height)) for step, x, y in points)
