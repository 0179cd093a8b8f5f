"""The shapes of a page: titles, text, pictures, tables, charts and the rest. Groups are opened."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fidelity.domains.slides import kinds
from fidelity.domains.slides.pages import MARGINS, TITLES, Page, placeholder, whole
from fidelity.domains.slides.places import Place
from fidelity.domains.slides.runs import links, read_text
from fidelity.syntax.office import Element, attribute, child, children, is_on, local, text_of
from fidelity.syntax.richtext import kinds as rich
from fidelity.syntax.richtext.graphics import Graphics, orientation
from fidelity.syntax.richtext.lines import held
from fidelity.syntax.richtext.tables import Cell, Row, table
from fidelity.tree import Group, Node, Text, Value

_NO_SHAPES = ("nvGrpSpPr", "grpSpPr", "extLst")
_MEDIA = ("{*}media", "{*}videoFile", "{*}audioFile", "{*}wavAudioFile")
# Groups within groups multiply their scales.
_FARTHEST = 1e6


class _Axis(NamedTuple):
    """From the lengths of a group to per cent of the slide."""

    origin: float
    scale: float

    def inside(self, transform: Element | None, at: str) -> _Axis:
        size, inner = (whole(child(transform, name), f"c{at}") for name in ("ext", "chExt"))
        scale = self.scale * (size / inner if inner else 1)
        origin = self.place(whole(child(transform, "off"), at)) - scale * whole(child(transform, "chOff"), at)
        return _Axis(_bounded(origin), _bounded(scale))

    def place(self, offset: int) -> float:
        return self.origin + self.scale * offset


def _bounded(value: float) -> float:
    return max(-_FARTHEST, min(value, _FARTHEST))


def placeholder_type(shape: Element) -> str | None:
    return None if (mark := placeholder(shape)) is None else mark.get("type", "obj")


class Shapes:
    def __init__(self, page: Page, *, placed: bool = True) -> None:
        self._page = page
        self._placed = placed
        self._graphics = Graphics(page.pages.package, page.part)

    def read(self, shapes: Iterable[Element] | None = None) -> list[Node]:
        """These shapes, or all those of the page."""
        across, down = (_Axis(0, 100 / length) for length in self._page.pages.size)
        shapes = children(self._page.root, "cSld/spTree/*") if shapes is None else shapes
        return list(self._group(shapes, across, down, [], 1))

    def notes(self) -> list[Node]:
        """What a notes page has besides the slide's picture and its margins."""
        self._placed = False
        shapes = children(self._page.root, "cSld/spTree/*")
        nodes = self.read(each for each in shapes if placeholder_type(each) not in ("sldImg", *MARGINS))
        return [each for node in nodes for each in (node.children if node.kind is kinds.TEXT else (node,))]

    def background(self, element: Element) -> Iterator[Node]:
        if (picture := child(element, "bgPr", "blipFill", "blip")) is not None:
            yield Group(kinds.BACKGROUND, list(self._graphics.data(rich.PICTURE, picture, "embed", "link")))

    def _group(
        self, shapes: Iterable[Element], across: _Axis, down: _Axis, shared: list[Node], depth: int
    ) -> Iterator[Node]:
        """`shared` is what the groups round these shapes say of all of them."""
        self._page.pages.source.check_depth(depth)
        for shape in shapes:
            name = local(shape)
            if name in ("AlternateContent", "Choice", "Fallback"):
                yield from self._group(shape, across, down, shared, depth + 1)
            elif name == "grpSp":
                transform = child(shape, "grpSpPr", "xfrm")
                about = list(self._about(shape))
                yield from (Group(kinds.SHAPE, [each]) for each in about if each.kind is rich.ALT_TEXT)
                inner = {each.kind: each for each in (*shared, *about) if each.kind is not rich.ALT_TEXT}
                axes = across.inside(transform, "x"), down.inside(transform, "y")
                yield from self._group(shape, *axes, list(inner.values()), depth + 1)
            elif name not in _NO_SHAPES and (node := self._shape(shape)):
                said = [*shared, *self._about(shape), *self._place(shape, node, across, down)]
                yield node.changed(children=[*node.children, *said])

    def _about(self, shape: Element) -> Iterator[Node]:
        about = child(shape[0], "cNvPr") if len(shape) else None
        if about is None:
            return
        if alt := f"{about.get('title', '')} {about.get('descr', '')}".strip():
            yield Text(rich.ALT_TEXT, alt)
        if is_on(about, "hidden"):
            yield Value(kinds.HIDDEN, "hidden")
        yield from links(self._page, about)

    def _place(self, shape: Element, node: Node, across: _Axis, down: _Axis) -> Iterator[Node]:
        models = self._page.models(shape) if self._placed and node.kind is not kinds.FOOTER else ()
        transforms = (each for model in models for each in (child(model, "spPr", "xfrm"), child(model, "xfrm")))
        if (transform := next((each for each in transforms if each is not None), None)) is None:
            return
        offset, size = child(transform, "off"), child(transform, "ext")
        # Programs draw a table as wide as its columns, whatever its frame says.
        columns = children(shape, "graphic/graphicData/tbl/tblGrid/gridCol") if node.kind is kinds.FRAME else ()
        width = sum(whole(each, "w") for each in columns) or whole(size, "cx")
        box = across.place(whole(offset, "x") + width // 2), down.place(whole(offset, "y"))
        if node.kind in (kinds.TEXT, kinds.TITLE, kinds.FRAME):
            yield Place(box)
        else:
            yield Place((*box, across.scale * width, down.scale * whole(size, "cy")))

    def _shape(self, shape: Element) -> Node | None:
        name = local(shape)
        if name == "graphicFrame":
            return self._frame(child(shape, "graphic", "graphicData"))
        if name == "pic":
            return self._picture(shape)
        if name == "contentPart":
            return Group(rich.OBJECT, list(self._graphics.data(rich.OBJECT_DATA, shape, "id")), title="ink")
        sort = placeholder_type(shape)
        blocks = read_text(self._page, child(shape, "txBody"), self._page.list_styles(shape))
        fills = [node for each in children(shape, "spPr/blipFill/blip") for node in self._graphics.image(each)]
        if not blocks:
            if fills or sort is not None:
                # An empty placeholder is not shown.
                return fills[0] if fills else None
            return Group(kinds.SHAPE, [_form(shape)])
        if sort in TITLES:
            words = [
                each.changed(kind=kinds.TITLE_WORDS, title="") if isinstance(each, Text) else each for each in blocks
            ]
            return Group(kinds.TITLE, [*words, *fills])
        if sort in MARGINS:
            return Group(kinds.FOOTER, held(blocks), title=MARGINS[sort])
        form = _form(shape)
        return Group(kinds.TEXT, [*held(blocks), *fills, *([form] if form.shown != "rect" else [])])

    def _picture(self, shape: Element) -> Node:
        for name in _MEDIA:
            for media in shape.iter(name):
                # Its picture is only a preview.
                if data := list(self._graphics.data(rich.OBJECT_DATA, media, "embed", "link")):
                    return Group(rich.OBJECT, data[:1], title="media")
        images = (node for each in shape.iter("{*}blip") for node in self._graphics.image(each))
        return next(images, Group(rich.IMAGE, []))

    def _frame(self, data: Element | None) -> Node:
        for each in children(data):
            name = local(each)
            if name == "tbl":
                return Group(kinds.FRAME, [self._table(each).changed(title="")], title="table")
            if name in ("chart", "relIds"):
                found = self._graphics.chart(each) if name == "chart" else self._graphics.diagram(each)
                return next(found, Group(rich.CHART, []))
            for embedded in each.iter("{*}oleObj"):
                return self._graphics.embedded(embedded)
        words = "" if data is None else text_of(data)
        return Group(kinds.SHAPE, [Text(rich.UNKNOWN, f"{attribute(data, 'uri')} {words}")])

    def _table(self, element: Element) -> Node:
        rows = []
        for row in children(element, "tr"):
            written = children(row, "tc")
            cells = []
            for column, cell in enumerate(written):
                # Some programs write out the bold that a table's style gives, and drop the style.
                blocks = read_text(self._page, child(cell, "txBody"), bold=False)
                if blocks or not is_on(cell, "hMerge"):
                    width = max(1, min(whole(cell, "gridSpan", 1), len(written) - column))
                    # The cell above says how wide both are.
                    continued = is_on(cell, "vMerge")
                    cells.append(Cell(column, blocks, 1 if continued else width, continued))
            rows.append(Row(cells))
        return table(rows, self._page.pages.source.options)


def _form(shape: Element) -> Value:
    properties = child(shape, "spPr")
    form = attribute(child(properties, "prstGeom"), "prst", "rect" if child(properties, "custGeom") is None else "free")
    ends = [
        word for word in ("head", "tail") if attribute(child(properties, "ln", f"{word}End"), "type", "none") != "none"
    ]
    # A turn says something only where the shape points.
    turn = orientation(child(properties, "xfrm")) if ends or form.endswith("Arrow") else ""
    return Value(kinds.FORM, ", ".join(filter(None, [form, *(f"arrow at its {end}" for end in ends), turn])))
