"""Charts, images and shapes. Where they lie and how they are styled is ignored."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.domains.spreadsheet.sheets import Book
from fidelity.syntax.archives import digest_of
from fidelity.syntax.office import Element, children, local, text_of
from fidelity.tree import Group, Kind, Node, Text, Value

CHART = Kind("chart")
CHART_TYPE = Kind("type")
CHART_TEXT = Kind("title")
SERIES = Kind("series")
SERIES_DATA = Kind("data", "essential", ordered=True)
AXIS_LIMIT = Kind("axis limit")
IMAGE = Kind("image")
SHAPE = Kind("shape")

_ROLES = {
    "tx": "name",
    "cat": "categories",
    "val": "values",
    "xVal": "x values",
    "yVal": "y values",
    "bubbleSize": "sizes",
}


def read_drawing(book: Book, part: str, sheet: str) -> Iterator[Node]:
    package = book.package
    root = package.xml(part)
    if root is None:
        return
    # What stands in for a newer object in an older program is no content of its own.
    for fallback in list(root.iter("{*}Fallback")):
        fallback.clear()
    for element in root.iter("{*}chart", "{*}blip", "{*}sp"):
        if local(element) == "sp":
            if text := _paragraphs(element):
                yield Text(SHAPE, text)
        elif target := package.follow(part, element) or package.follow(part, element, "embed"):
            if target.external:
                yield Value(IMAGE, target.target)
            elif local(element) == "blip":
                yield digest_of(IMAGE, package.data(target.target) or b"")
            elif target.kind == "chart" and (chart := package.xml(target.target)) is not None:
                package.ignore_related(target.target, "chartStyle", "chartColorStyle")
                yield _chart(book, chart, sheet)
        elif target := package.follow(part, element, "link"):
            yield Value(IMAGE, target.target)


def _paragraphs(element: Element) -> str:
    return " ".join("".join(run.text or "" for run in each.iter("{*}t")) for each in element.iter("{*}p")).strip()


def _cells(book: Book, kind: Kind, text: str, sheet: str, name: str | None = None) -> Node:
    """A chart's range. It is never copied as a formula is, so a `$` means nothing in it."""
    formula = book.formulas.read(kind, text, sheet, name=name)
    return formula.changed(meaning=formula.meaning.replace("$", ""))


def _chart(book: Book, root: Element, sheet: str) -> Node:
    fields: list[Node] = []
    for title in root.iter("{*}title"):
        if text := _paragraphs(title):
            fields.append(Text(CHART_TEXT, text))
        fields += [_cells(book, CHART_TEXT, text_of(each), sheet) for each in title.iter("{*}f")]
    for plot in children(root, "chart/plotArea/*"):
        if local(plot).endswith("Chart"):
            manner = [each.get("val", "") for each in children(plot, "barDir") + children(plot, "grouping")]
            words = [
                local(plot).removesuffix("Chart"),
                *(each for each in manner if each not in ("standard", "clustered")),
            ]
            fields.append(Value(CHART_TYPE, " ".join(words)))
            fields += [_series(book, each, sheet) for each in children(plot, "ser")]
        for limit in children(plot, "scaling/min") + children(plot, "scaling/max") + children(plot, "scaling/logBase"):
            fields.append(Value(AXIS_LIMIT, f"{local(limit)} {limit.get('val', '').removesuffix('.0')}"))
    return Group(CHART, fields)


def _series(book: Book, series: Element, sheet: str) -> Node:
    fields: list[Node] = []
    for element in children(series):
        if role := _ROLES.get(local(element)):
            # The values that follow a reference are a cache of the cells.
            if formulas := [text for text in map(text_of, element.iter("{*}f")) if not text.startswith(('"', "{"))]:
                fields.append(_cells(book, SERIES_DATA, ",".join(formulas), sheet, role))
            elif values := [text_of(each) for each in element.iter("{*}v")]:
                fields.append(Value(SERIES_DATA, ", ".join(values), name=role))
    return Group(SERIES, fields)
