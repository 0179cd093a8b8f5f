"""Images, text boxes, shapes, charts, diagrams and embedded objects. Their sizes and places are ignored."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from fidelity.domains.word import kinds
from fidelity.domains.word.fields import link
from fidelity.domains.word.lines import held, wording
from fidelity.domains.word.styles import value_of
from fidelity.syntax.office import Element, Package, attribute, child, children, drop_fallbacks, is_on, local, text_of
from fidelity.tree import Group, Kind, Node, Text, Value, canonical_number

_SHAPES = frozenset(("wsp", "sp", "cxnSp", "shape", "rect", "roundrect", "oval", "line", "polyline", "arc", "curve"))
_ROLES = {"tx": "name", "cat": "categories", "val": "values", "xVal": "x values", "yVal": "y values"}
_ROLES |= {"bubbleSize": "sizes"}
_SIDES = {"l": "left", "t": "top", "r": "right", "b": "bottom"}
_TURN = re.compile(r"-?[0-9]{1,10}")
_QUARTER_TURN = 90 * 60000


def is_floating(drawing: Element) -> bool:
    return any(local(each) == "anchor" or "position:absolute" in each.get("style", "") for each in drawing)


class Drawings:
    """Reads the drawings of one part. `read_blocks` reads the content of a text box."""

    def __init__(self, package: Package, part: str, read_blocks: Callable[[Element], list[Node]]) -> None:
        self._package = package
        self._part = part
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

    def embedded(self, element: Element) -> Node:
        program = attribute(element, "ProgID") or attribute(element, "progId")
        title = f"embedded object {program}".strip()
        return Group(kinds.OBJECT, list(self._data(kinds.OBJECT_DATA, element, "id")), title=title)

    def _notes(self, element: Element) -> Iterator[Node]:
        if alt := f"{element.get('title', '')} {element.get('descr') or element.get('alt', '')}".strip():
            yield Text(kinds.ALT_TEXT, alt)
        for click in children(element, "hlinkClick"):
            if found := self._package.follow(self._part, click):
                yield from link(found.target)

    def _data(self, kind: Kind, element: Element, *names: str) -> Iterator[Node]:
        for name in names:
            if found := self._package.follow(self._part, element, name):
                yield Value(kind, found.target) if found.external else self._package.digest(kind, found.target)

    def _contents(self, element: Element) -> Iterator[Node]:
        name = local(element)
        if name == "txbxContent":
            if blocks := self._read_blocks(element):
                yield Group(kinds.TEXT_BOX, held(blocks))
        elif name in ("blip", "imagedata", "fill", "contentPart"):
            yield from self._image(element)
        elif name in ("textpath", "txBody"):
            if text := element.get("string") or " ".join(_paragraphs(element)):
                yield Group(kinds.TEXT_BOX, [Text(kinds.PROSE, text, title="")])
        elif name == "chart":
            yield from self._chart(element)
        elif name == "relIds":
            yield from self._diagram(element)
        elif name != "shapetype":
            inside = [node for each in element for node in self._contents(each)]
            yield from inside or ([_shape(element)] if name in _SHAPES else [])

    def _image(self, element: Element) -> Iterator[Node]:
        fields = list(self._data(kinds.PICTURE, element, "embed", "id", "link"))
        # A vector image comes with a bitmap.
        fields += [node for each in element.iter("{*}svgBlip") for node in self._data(kinds.PICTURE, each, "embed")]
        frame = child(element.getparent(), "srcRect")
        cuts = {
            word: _percent(attribute(frame, side) or element.get(f"crop{word}", "")) for side, word in _SIDES.items()
        }
        if fields and (crop := ", ".join(f"{word} {cut}%" for word, cut in cuts.items() if cut > 0)):
            fields.append(Value(kinds.CROP, crop))
        if fields:
            picture = next(element.iterancestors("{*}pic"), None)
            if turn := _orientation(child(picture, "spPr", "xfrm")):
                fields.append(Value(kinds.ORIENTATION, turn))
            yield Group(kinds.IMAGE, fields)

    def _root(self, element: Element, name: str) -> tuple[str, Element | None]:
        found = self._package.follow(self._part, element, name)
        root = self._package.xml(found.target) if found and not found.external else None
        if root is not None:
            drop_fallbacks(root)
        return found.target if found else "", root

    def _diagram(self, element: Element) -> Iterator[Node]:
        part, root = self._root(element, "dm")
        texts = [] if root is None else _paragraphs(root)
        pictures = [self._package.digest(kinds.PICTURE, each) for each in self._package.related(part, "image")]
        yield Group(kinds.DIAGRAM, [*(Text(kinds.PROSE, text) for text in texts), *sorted(pictures, key=wording)])

    def _chart(self, element: Element) -> Iterator[Node]:
        part, root = self._root(element, "id")
        if root is None:
            return
        package = self._package
        package.ignore_related(part, "chartStyle", "chartColorStyle", "themeOverride")
        fields = list(_chart_fields(root))
        for data in children(root, "externalData") + children(root, "chartData/externalData"):
            if found := package.follow(part, data):
                workbook = Value(kinds.OBJECT_DATA, found.target)
                fields.append(workbook if found.external else package.digest(kinds.OBJECT_DATA, found.target))
        yield Group(kinds.CHART, fields)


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
    return Value(kinds.SHAPE, f"{form} {_orientation(child(element, 'spPr', 'xfrm'))}".strip())


def _orientation(transform: Element | None) -> str:
    """To the nearest quarter turn. To flip upside down is to mirror and turn by half."""
    if transform is None:
        return ""
    angle, flipped = transform.get("rot", ""), is_on(transform, "flipV")
    quarters = (round(int(angle) / _QUARTER_TURN) if _TURN.fullmatch(angle) else 0) + 2 * flipped
    words = ["mirrored"] * (flipped != is_on(transform, "flipH"))
    return ", ".join(words + [f"turned by {quarters % 4 * 90}°"] * bool(quarters % 4))


def _percent(text: str) -> int:
    """A share given in thousandths of a per cent, in per cent, or as VML's fraction, to the nearest per cent."""
    scale = {"%": 1, "f": 100 / 65536}.get(text[-1:], 100 if "." in text else 0.001)
    try:
        return round(float(text.rstrip("%f")) * scale)
    except (ValueError, OverflowError):
        return 0


def _paragraphs(element: Element) -> list[str]:
    texts = ("".join(run.text or " " for run in each.iter("{*}t", "{*}br")) for each in element.iter("{*}p"))
    return [text for text in texts if text.strip()]


def _chart_fields(root: Element) -> Iterator[Node]:
    # A title with no words of its own shows a prompt or the only series' name, which some programs write out.
    names = [text_of(each) for name in children(root, "chart/plotArea/*/ser/tx") for each in name.iter("{*}v")]
    automatic = ("", "Chart Title", "Axis Title", *(names if len(names) == 1 else ()))
    for title in root.iter("{*}title"):
        if (text := " ".join([*_paragraphs(title), *map(text_of, title.iter("{*}v"))])) not in automatic:
            yield Text(kinds.CHART_TITLE, text)
    for plot in children(root, "chart/plotArea/*"):
        if local(plot).endswith("Chart"):
            manner = [value_of(plot, "barDir"), value_of(plot, "grouping")]
            words = [local(plot)[:-5], *(each for each in manner if each not in ("", "standard", "clustered"))]
            yield Value(kinds.CHART_TYPE, " ".join(words))
            for series in children(plot, "ser"):
                roles = ((_ROLES.get(local(each)), each) for each in series)
                yield Group(kinds.SERIES, [_points(role, each) for role, each in roles if role])
        for limit in children(plot, "scaling/*"):
            if local(limit) != "orientation":
                yield Value(kinds.AXIS_LIMIT, f"{local(limit)} {_number(attribute(limit, 'val'))}")
    # Newer charts, such as waterfalls, keep their data apart from their series.
    for series in children(root, "chart/plotArea/plotAreaRegion/series"):
        yield Value(kinds.CHART_TYPE, " ".join([series.get("layoutId", ""), *map(text_of, series.iter("{*}v"))]))
    for data in children(root, "chartData/data"):
        yield Group(kinds.SERIES, [_points(each.get("type", ""), each) for each in children(data)])


def _points(role: str, element: Element) -> Node:
    """The values that the chart shows. A gap among them keeps its place."""
    values = []
    following = "0"
    for point in list(element.iter("{*}pt")) or children(element, "v"):
        index = point.get("idx", "0")
        text = text_of(point).strip()
        values.append(
            ("" if index in (following, "0") else f"[{index}] ") + (_number(text) if role != "name" else text)
        )
        following = str(int(index) + 1) if index.isdecimal() and len(index) < 10 else ""
    return Value(kinds.SERIES_DATA, ", ".join(values), name=role)


def _number(text: str) -> str:
    """A double to the 15 digits that every program keeps."""
    return text if canonical_number(text) is None else f"{float(text):.15g}"
