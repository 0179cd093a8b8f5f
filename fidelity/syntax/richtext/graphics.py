"""DrawingML's pictures, diagrams and charts, and embedded objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from fidelity.syntax.office import (
    Element,
    Package,
    attribute,
    child,
    children,
    drop_fallbacks,
    is_on,
    local,
    text_of,
    value_of,
    whole,
)
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import wording
from fidelity.tree import Group, Kind, Node, Text, Value, canonical_number

_ROLES = {"tx": "name", "cat": "categories", "val": "values", "xVal": "x values", "yVal": "y values"}
_ROLES |= {"bubbleSize": "sizes"}
_SIDES = {"l": "left", "t": "top", "r": "right", "b": "bottom"}
_PADDED = compiled(r"0[0-9]")

#: Angles are written in these.
DEGREE = 60_000


class Graphics:
    """Reads those of one part."""

    def __init__(self, package: Package, part: str) -> None:
        self._package = package
        self._part = part

    def embedded(self, element: Element) -> Node:
        program = attribute(element, "ProgID") or attribute(element, "progId")
        title = f"embedded object {program}".strip()
        return Group(kinds.OBJECT, list(self.data(kinds.OBJECT_DATA, element, "id")), title=title)

    def data(self, kind: Kind, element: Element, *names: str) -> Iterator[Node]:
        for name in names:
            if found := self._package.follow(self._part, element, name):
                yield Value(kind, found.target) if found.external else self._package.digest(kind, found.target)

    def image(self, element: Element) -> Iterator[Node]:
        fields = list(self.data(kinds.PICTURE, element, "embed", "id", "link"))
        # A vector image comes with a bitmap.
        fields += [node for each in element.iter("{*}svgBlip") for node in self.data(kinds.PICTURE, each, "embed")]
        if not fields:
            return
        frame = child(element.getparent(), "srcRect")
        cuts = {
            word: _percent(attribute(frame, side) or element.get(f"crop{word}", "")) for side, word in _SIDES.items()
        }
        if crop := ", ".join(f"{word} {cut}%" for word, cut in cuts.items() if cut > 0):
            fields.append(Value(kinds.CROP, crop))
        if turn := orientation(child(next(element.iterancestors("{*}pic"), None), "spPr", "xfrm")):
            fields.append(Value(kinds.ORIENTATION, turn))
        yield Group(kinds.IMAGE, fields)

    def _root(self, element: Element, name: str) -> tuple[str, Element | None]:
        found = self._package.follow(self._part, element, name)
        root = self._package.xml(found.target) if found and not found.external else None
        if root is not None:
            drop_fallbacks(root)
        return found.target if found else "", root

    def diagram(self, element: Element) -> Iterator[Node]:
        part, root = self._root(element, "dm")
        texts = [] if root is None else paragraphs_in(root)
        pictures = [self._package.digest(kinds.PICTURE, each) for each in self._package.related(part, "image")]
        yield Group(kinds.DIAGRAM, [*(Text(kinds.PROSE, text) for text in texts), *sorted(pictures, key=wording)])

    def chart(self, element: Element, looks: Callable[[Element], Iterable[Node]] | None = None) -> Iterator[Node]:
        """`looks` reads more out of the chart's root."""
        part, root = self._root(element, "id")
        if root is None:
            return
        self._package.ignore_related(part, "chartStyle", "chartColorStyle", "themeOverride")
        fields = [*_chart_fields(root), *(looks(root) if looks else ())]
        for data in children(root, "externalData") + children(root, "chartData/externalData"):
            fields += Graphics(self._package, part).data(kinds.OBJECT_DATA, data, "id")
        yield Group(kinds.CHART, fields)


def orientation(transform: Element | None, step: int = 90, *, mirrors: bool = True) -> str:
    """To the nearest `step` of degrees. To flip upside down is to mirror and turn by half."""
    flipped = is_on(transform, "flipV")
    angle = (round(whole(transform, "rot") / DEGREE / step) * step + 180 * flipped) % 360
    words = ["mirrored"] if mirrors and flipped != is_on(transform, "flipH") else []
    return ", ".join([*words, f"turned by {angle}°"] if angle else words)


def alt_text(about: Element) -> list[Node]:
    text = f"{about.get('title', '')} {about.get('descr') or about.get('alt', '')}"
    return [Text(kinds.ALT_TEXT, text)] if text.strip() else []


def _percent(text: str) -> int:
    """A share given in thousandths of a per cent, in per cent, or as VML's fraction, to the nearest per cent."""
    scale = {"%": 1, "f": 100 / 65536}.get(text[-1:], 100 if "." in text else 0.001)
    try:
        return round(float(text.rstrip("%f")) * scale)
    except (ValueError, OverflowError):
        return 0


def paragraphs_in(element: Element) -> list[str]:
    texts = ("".join(run.text or " " for run in each.iter("{*}t", "{*}br")) for each in element.iter("{*}p"))
    return [text for text in texts if text.strip()]


def _chart_fields(root: Element) -> Iterator[Node]:
    # A title with no words of its own shows a prompt or the only series' name, which some programs write out.
    names = [text_of(each) for name in children(root, "chart/plotArea/*/ser/tx") for each in name.iter("{*}v")]
    automatic = ("", "Chart Title", "Axis Title", *(names if len(names) == 1 else ()))
    for title in root.iter("{*}title"):
        if (text := " ".join([*paragraphs_in(title), *map(text_of, title.iter("{*}v"))])) not in automatic:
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
        # A label keeps its leading zeros, and its commas part nothing.
        if "," in text:
            text = f'"{text}"'
        elif role != "name" and not _PADDED.match(text):
            text = _number(text)
        values.append(("" if index in (following, "0") else f"[{index}] ") + text)
        following = str(int(index) + 1) if index.isdecimal() and len(index) < 10 else ""
    return Value(kinds.SERIES_DATA, ", ".join(values), name=role)


def _number(text: str) -> str:
    """A double to the 15 digits that every program keeps."""
    return text if canonical_number(text) is None else f"{float(text):.15g}"
