"""How a chart shows its data: its legend, axes, labels and colours."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.domains.slides import kinds
from fidelity.domains.slides.colours import Palette, painted
from fidelity.syntax.office import Element, attribute, child, children, is_on, local, value_of, whole
from fidelity.syntax.richtext.graphics import paragraphs_in
from fidelity.tree import Node, Text, Value

_LABELS = {"showVal": "values", "showPercent": "shares", "showCatName": "categories", "showSerName": "name"}
_AXES = {"catAx": "category axis", "dateAx": "category axis", "valAx": "value axis"}
_ACCENTS = 6


def chart_looks(palette: Palette, root: Element) -> Iterator[Node]:
    if child(root, "chart", "legend") is not None:
        yield Value(kinds.CHART_LOOK, "shown", name="legend")
    number = 0
    for part in children(root, "chart/plotArea/*"):
        if (axis := _AXES.get(local(part))) and (words := list(_axis(part))):
            yield Value(kinds.CHART_LOOK, ", ".join(words), name=axis)
        for series in children(part, "ser"):
            number += 1
            labels = next((each for owner in (series, part) for each in children(owner, "dLbls")), None)
            if shown := [word for name, word in _LABELS.items() if _is_set(child(labels, name))]:
                yield Value(kinds.CHART_LOOK, ", ".join(shown), name=f"labels of series {number}")
            for label in children(labels, "dLbl"):
                point = whole(child(label, "idx"), "val") + 1
                # A field holds only its own name, in the language of the program.
                if next(label.iter("{*}fld"), None) is None and (text := " ".join(paragraphs_in(label))):
                    yield Text(kinds.CHART_LABEL, text, name=f"label {point} of series {number}")
            yield from _colours(palette, series, number, varied=local(part).startswith(("pie", "doughnut")))


def _colours(palette: Palette, series: Element, number: int, *, varied: bool) -> Iterator[Node]:
    """Those that differ from the theme's accents, which series take in turn, as the slices of a pie do."""
    owners = [(f"series {number}", series, number - 1)]
    for point in children(series, "dPt"):
        index = whole(child(point, "idx"), "val")
        owners.append((f"point {index + 1} of series {number}", point, index if varied else number - 1))
    for name, owner, turn in owners:
        if usual := palette.named(f"accent{turn % _ACCENTS + 1}"):
            paint = palette.paint([child(owner, "spPr"), child(owner, "spPr", "ln")])
            yield from (each.changed(name=f"colour of {name}") for each in painted(kinds.FILL, paint, usual))


def _axis(axis: Element) -> Iterator[str]:
    if _is_set(child(axis, "delete")):
        yield "hidden"
    if value_of(axis, "scaling", "orientation") == "maxMin":
        yield "reversed"
    written = child(axis, "numFmt")
    if not is_on(written, "sourceLinked") and (code := attribute(written, "formatCode", "General")) != "General":
        yield code


def _is_set(switch: Element | None) -> bool:
    return switch is not None and is_on(switch, "val", default=True)
