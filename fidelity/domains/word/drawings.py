"""Images, text boxes, shapes, charts, diagrams and embedded objects. Their sizes and places are ignored."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from fidelity.syntax.office import Element, Package, attribute, child, children, is_on, local
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.graphics import Graphics, alt_text, orientation, paragraphs_in
from fidelity.syntax.richtext.lines import held, link
from fidelity.tree import Group, Node, Text, Value

_SHAPES = frozenset(("wsp", "sp", "cxnSp", "shape", "rect", "roundrect", "oval", "line", "polyline", "arc", "curve"))


def is_floating(drawing: Element) -> bool:
    return any(local(each) == "anchor" or "position:absolute" in each.get("style", "") for each in drawing)


class Drawings(Graphics):
    """Reads the drawings of one part. `read_blocks` reads the content of a text box."""

    def __init__(self, package: Package, part: str, read_blocks: Callable[[Element], list[Node]]) -> None:
        super().__init__(package, part)
        self._read_blocks = read_blocks

    def read(self, drawing: Element) -> list[Node]:
        """What a `drawing`, `pict` or `object` element shows."""
        embedded = [*children(drawing, "OLEObject"), *children(drawing, "objectEmbed"), *children(drawing, "control")]
        if embedded:
            # Its picture is only a preview, which each program draws for itself.
            return [self.embedded(embedded[0])]
        nodes = list(self._contents(drawing))
        about = [*children(drawing, "*/docPr"), *children(drawing, "shape")][:1]
        notes = [note for each in about for note in self._notes(each)]
        if _is_hidden(drawing):
            notes.append(kinds.NOT_SHOWN)
        if notes and nodes and isinstance(nodes[0], Group):
            nodes[0] = nodes[0].changed(children=[*nodes[0].children, *notes])
        elif notes:
            nodes[:1] = [Group(kinds.SHAPE, notes)]
        return nodes

    def _notes(self, element: Element) -> Iterator[Node]:
        yield from alt_text(element)
        for click in children(element, "hlinkClick"):
            if found := self._package.follow(self._part, click):
                yield from link(found.target)

    def _contents(self, element: Element) -> Iterator[Node]:
        name = local(element)
        if name == "txbxContent":
            if blocks := self._read_blocks(element):
                yield Group(kinds.TEXT_BOX, held(blocks))
        elif name in ("blip", "imagedata", "fill", "contentPart"):
            yield from self.image(element)
        elif name in ("textpath", "txBody"):
            if text := element.get("string") or " ".join(paragraphs_in(element)):
                yield Group(kinds.TEXT_BOX, [Text(kinds.PROSE, text, title="")])
        elif name == "chart":
            yield from self.chart(element)
        elif name == "relIds":
            yield from self.diagram(element)
        elif name != "shapetype":
            inside = [node for each in element for node in self._contents(each)]
            yield from inside or ([_shape(element)] if name in _SHAPES else [])


def _is_hidden(drawing: Element) -> bool:
    sizes = [each.get(side) for each in children(drawing, "*/extent") for side in ("cx", "cy")]
    return (
        any(is_on(each, "hidden") for each in children(drawing, "*/docPr"))
        or any("visibility:hidden" in each.get("style", "") for each in drawing)
        # A line has no height, and can be seen.
        or ("0" in sizes and bool(children(drawing, "*/graphic/graphicData/pic")))
    )


def _shape(element: Element) -> Node:
    """Of all shapes, an arrow says something by itself."""
    form = attribute(child(element, "spPr", "prstGeom"), "prst")
    if not form.endswith("Arrow"):
        return Value(kinds.SHAPE, "shape")
    return Value(kinds.SHAPE, f"{form} {orientation(child(element, 'spPr', 'xfrm'))}".strip())
