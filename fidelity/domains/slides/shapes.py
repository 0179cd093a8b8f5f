"""The shapes of a page: titles, text, pictures, tables, charts and the rest. Groups are opened."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import partial

from fidelity.domains.slides import kinds
from fidelity.domains.slides.charts import chart_looks
from fidelity.domains.slides.colours import CLEAR, WHITE, painted
from fidelity.domains.slides.pages import MARGINS, TITLES, Page, placeholder
from fidelity.domains.slides.places import Axis, form_of, place_of, turn_of
from fidelity.domains.slides.runs import Setting, links, read_text
from fidelity.syntax.office import Element, attribute, child, children, is_on, local, text_of, whole
from fidelity.syntax.richtext import kinds as rich
from fidelity.syntax.richtext.graphics import Graphics, alt_text
from fidelity.syntax.richtext.lines import held
from fidelity.syntax.richtext.tables import Cell, Row, table
from fidelity.tree import Group, Node, Text, Value

_NO_SHAPES = ("nvGrpSpPr", "grpSpPr", "extLst")
_MEDIA = ("{*}media", "{*}videoFile", "{*}audioFile", "{*}wavAudioFile")
_RECOLOURINGS = ("{*}grayscl", "{*}biLevel", "{*}duotone")
_TABLE_PARTS = ("firstRow", "lastRow", "firstCol", "lastCol", "bandRow", "bandCol")


def placeholder_type(shape: Element) -> str | None:
    return None if (mark := placeholder(shape)) is None else mark.get("type", "obj")


class Shapes:
    def __init__(self, page: Page, *, placed: bool = True) -> None:
        self._page = page
        self._placed = placed
        self._is_shown = True
        self._count = 0
        self._graphics = Graphics(page.pages.package, page.part)

    def read(self, shapes: Iterable[Element] | None = None) -> list[Node]:
        """These shapes, or all those of the page."""
        across, down = (Axis(0, 100 / length) for length in self._page.pages.size)
        shapes = children(self._page.root, "cSld/spTree/*") if shapes is None else shapes
        return list(self._group(shapes, across, down, [], 1))

    def notes(self) -> list[Node]:
        """What a notes page has besides the slide's picture and its margins."""
        self._placed = self._is_shown = False
        shapes = children(self._page.root, "cSld/spTree/*")
        nodes = self.read(each for each in shapes if placeholder_type(each) not in ("sldImg", *MARGINS))
        return [each for node in nodes for each in (node.children if node.kind is kinds.TEXT else (node,))]

    def background(self) -> Iterator[Node]:
        holder, element = self._page.background
        if (picture := child(element, "bgPr", "blipFill", "blip")) is not None:
            graphics = Graphics(holder.pages.package, holder.part)
            yield Group(kinds.BACKGROUND, list(graphics.data(rich.PICTURE, picture, "embed", "link")))
        elif fill := list(painted(kinds.FILL, self._page.backdrop, WHITE)):
            yield Group(kinds.BACKGROUND, fill)

    def _group(
        self, shapes: Iterable[Element], across: Axis, down: Axis, shared: list[Node], depth: int
    ) -> Iterator[Node]:
        """`shared` is what the groups round these shapes say of all of them."""
        self._page.pages.source.check_depth(depth)
        for shape in shapes:
            name = local(shape)
            if name in ("AlternateContent", "Choice", "Fallback"):
                yield from self._group(shape, across, down, shared, depth + 1)
            elif name == "grpSp":
                transform = child(shape, "grpSpPr", "xfrm")
                about = [*self._about(shape), *turn_of(transform, mirrors=True)]
                yield from (Group(kinds.SHAPE, [each]) for each in about if each.kind is rich.ALT_TEXT)
                inner = {each.kind: each for each in (*shared, *about) if each.kind is not rich.ALT_TEXT}
                axes = across.inside(transform, "x"), down.inside(transform, "y")
                members = list(self._group(shape, *axes, list(inner.values()), depth + 1))
                if members:
                    # An animation knows a group by its first member.
                    self._page.labels.setdefault(attribute(_description(shape), "id"), members[0].label)
                yield from members
            elif name not in _NO_SHAPES and (node := self._shape(shape)):
                place = list(place_of(self._page.models(shape), node, across, down))
                place = [each for each in place if self._placed or each.kind is kinds.HIDDEN]
                said = [*shared, *self._about(shape), *place]
                self._count += 1
                label = (self._page.part, self._count) if self._placed else None
                self._page.labels.setdefault(attribute(_description(shape), "id"), label)
                yield node.changed(children=[*node.children, *said], label=label)

    def _about(self, shape: Element) -> Iterator[Node]:
        if (about := _description(shape)) is None:
            return
        yield from alt_text(about)
        if is_on(about, "hidden"):
            yield Value(kinds.HIDDEN, "hidden")
        yield from links(self._page, about)

    def _shape(self, shape: Element) -> Node | None:
        name = local(shape)
        if name == "graphicFrame":
            return self._frame(child(shape, "graphic", "graphicData"))
        if name == "pic":
            return self._picture(shape)
        if name == "contentPart":
            return Group(rich.OBJECT, list(self._graphics.data(rich.OBJECT_DATA, shape, "id")), title="ink")
        sort = placeholder_type(shape)
        page = self._page
        properties = [child(each, "spPr") for each in page.models(shape)]
        fill = page.palette.paint(properties, child(shape, "style", "fillRef"))
        outline = page.palette.paint([child(each, "ln") for each in properties], child(shape, "style", "lnRef"))
        looks = [*painted(kinds.FILL, None if fill == "picture" else fill), *painted(kinds.OUTLINE, outline)]
        colour = page.palette.colour(child(shape, "style", "fontRef"))
        setting = Setting(page.list_styles(shape), colour, fill if fill and fill != CLEAR else page.backdrop)
        if not self._is_shown:
            looks = []
        blocks = read_text(page, child(shape, "txBody"), setting if self._is_shown and sort not in MARGINS else None)
        fills = [node for each in children(shape, "spPr/blipFill/blip") for node in self._graphics.image(each)]
        if not blocks:
            if fills or sort is not None:
                # An empty placeholder is not shown.
                return fills[0] if fills else None
            return Group(kinds.SHAPE, [form_of(shape), *looks])
        if sort in TITLES:
            words = [
                each.changed(kind=kinds.TITLE_WORDS, title="") if isinstance(each, Text) else each for each in blocks
            ]
            return Group(kinds.TITLE, [*words, *fills, *looks], key=_words(shape))
        if sort in MARGINS:
            return Group(kinds.FOOTER, held(blocks), title=MARGINS[sort])
        forms = [form] if (form := form_of(shape)).shown != "rect" else []
        return Group(kinds.TEXT, [*held(blocks), *fills, *forms, *looks], key=_words(shape))

    def _picture(self, shape: Element) -> Node:
        for name in _MEDIA:
            for media in shape.iter(name):
                # Its picture is only a preview.
                if data := list(self._graphics.data(rich.OBJECT_DATA, media, "embed", "link")):
                    return Group(rich.OBJECT, data[:1], title="media")
        images = (node for each in shape.iter("{*}blip") for node in self._graphics.image(each))
        image = next(images, Group(rich.IMAGE, []))
        # Its place says how it is turned.
        fields = [each for each in image.children if each.kind is not rich.ORIENTATION]
        return image.changed(children=[*fields, *_picture_effects(child(shape, "blipFill", "blip"))])

    def _frame(self, data: Element | None) -> Node:
        for each in children(data):
            name = local(each)
            if name == "tbl":
                key = _words(each)
                grid = self._table(each).changed(title="", key=key)
                return Group(kinds.FRAME, [grid, *_table_style(each)], key=key, title="table")
            if name in ("chart", "relIds"):
                looks = partial(chart_looks, self._page.palette)
                found = self._graphics.chart(each, looks) if name == "chart" else self._graphics.diagram(each)
                return next(found, Group(rich.CHART, []))
            for embedded in each.iter("{*}oleObj"):
                return self._graphics.embedded(embedded)
        words = "" if data is None else text_of(data)
        return Group(kinds.SHAPE, [Text(rich.UNKNOWN, f"{attribute(data, 'uri')} {words}")])

    def _table(self, element: Element) -> Node:
        rows = []
        styles = children(self._page.lineage[-1].root, "txStyles/otherStyle")
        for row in children(element, "tr"):
            written = children(row, "tc")
            cells = []
            for column, cell in enumerate(written):
                fill = self._page.palette.paint([child(cell, "tcPr")])
                blocks = read_text(self._page, child(cell, "txBody"), Setting(styles, behind=fill))
                if blocks or not is_on(cell, "hMerge"):
                    width = max(1, min(whole(cell, "gridSpan", 1), len(written) - column))
                    # The cell above says how wide both are.
                    continued = is_on(cell, "vMerge")
                    shading = list(painted(rich.SHADING, fill))
                    cells.append(Cell(column, blocks, 1 if continued else width, continued, shading))
            rows.append(Row(cells))
        return table(rows, self._page.pages.source.options)


def _words(element: Element) -> Hashable:
    """A key that finds a shape's partner, though all its text has another look. A string would enter its path."""
    return ("".join(each.text or "" for each in element.iter("{*}t")),)


def _description(shape: Element) -> Element | None:
    return child(shape[0], "cNvPr") if len(shape) else None


def _table_style(element: Element) -> Iterator[Node]:
    properties = child(element, "tblPr")
    if (style := child(properties, "tableStyleId")) is not None:
        parts = (name for name in _TABLE_PARTS if is_on(properties, name))
        yield Value(kinds.TABLE_STYLE, ", ".join([text_of(style).upper(), *parts]))


def _picture_effects(picture: Element | None) -> Iterator[Node]:
    if (opacity := round(whole(child(picture, "alphaModFix"), "amt", 100_000) / 1000)) < 100:
        yield Value(kinds.PICTURE_EFFECT, f"{opacity}% opaque") if opacity > 0 else Value(kinds.HIDDEN, "transparent")
    for name in ("bright", "contrast"):
        if amount := round(whole(child(picture, "lum"), name) / 1000):
            yield Value(kinds.PICTURE_EFFECT, f"{name} {amount:+}%")
    for each in () if picture is None else picture.iterchildren(*_RECOLOURINGS):
        yield Value(kinds.PICTURE_EFFECT, local(each))
