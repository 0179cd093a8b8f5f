"""Slides, layouts, masters and notes pages, and what a placeholder inherits down that line."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property

from fidelity.domains.slides import kinds
from fidelity.domains.slides.colours import WHITE, Paint, Palette
from fidelity.syntax.office import Element, Package, attribute, child, children, drop_fallbacks, is_on, local, whole
from fidelity.tree import Reference, Source

TITLES = ("title", "ctrTitle")
MARGINS = {"ftr": "footer", "hdr": "header", "dt": "date", "sldNum": "slide number"}

_PARENTS = ("slideLayout", "slideMaster", "notesMaster")


def placeholder(shape: Element) -> Element | None:
    return child(shape[0], "nvPr", "ph") if len(shape) else None


def _role(mark: Element) -> str:
    """A master has one placeholder for all titles, and one for all content."""
    sort = mark.get("type", "")
    return "title" if sort in TITLES else sort if sort in MARGINS or sort == "sldImg" else "body"


class Pages:
    """What those of one presentation share."""

    def __init__(self, source: Source, package: Package, presentation: Element) -> None:
        self.source = source
        self.package = package
        size = child(presentation, "sldSz")
        self.size = max(whole(size, "cx", 9144000), 1), max(whole(size, "cy", 6858000), 1)
        self.text_style = child(presentation, "defaultTextStyle")
        #: The parts of all that were opened.
        self.parts: set[str] = set()
        self._templates: dict[str, Page] = {}
        self._palettes: dict[tuple[str, Element | None], Palette] = {}

    def template(self, part: str) -> Page:
        if part not in self._templates:
            self._templates[part] = Page(self, part)
        return self._templates[part]

    def palette(self, master: Page, roles: Element | None) -> Palette:
        if (master.part, roles) not in self._palettes:
            themes = (self.template(part).root for part in self.package.related(master.part, "theme"))
            self._palettes[master.part, roles] = Palette(next(themes, None), roles)
        return self._palettes[master.part, roles]

    def jump(self, part: str) -> Reference:
        return Reference(kinds.JUMP, part.rpartition("/")[2].removesuffix(".xml"), target=part)


class Page:
    def __init__(self, pages: Pages, part: str) -> None:
        self.pages = pages
        self.part = part
        pages.parts.add(part)
        #: The label of each shape that was read, by its id.
        self.labels: dict[str, Hashable] = {}
        self.root = pages.package.xml(part)
        self.shows_templates = is_on(self.root, "showMasterSp", default=True)
        if self.root is not None:
            drop_fallbacks(self.root)

    @cached_property
    def lineage(self) -> list[Page]:
        """This page, its layout and its master."""
        found = [self]
        # A master refers to its layouts too.
        for kind in () if self.root is not None and local(self.root) == "sldMaster" else _PARENTS:
            found += map(self.pages.template, self.pages.package.related(found[-1].part, kind)[:1])
        return found

    @cached_property
    def palette(self) -> Palette:
        *below, master = self.lineage
        overrides = (each for page in below for each in children(page.root, "clrMapOvr/overrideClrMapping"))
        return self.pages.palette(master, next(overrides, child(master.root, "clrMap")))

    @cached_property
    def background(self) -> tuple[Page, Element | None]:
        """Its own or the one that it inherits, with the page that holds it."""
        found = ((page, each) for page in self.lineage for each in children(page.root, "cSld/bg"))
        return next(found, (self, None))

    @cached_property
    def backdrop(self) -> Paint:
        background = self.background[1]
        paint = self.palette.paint([child(background, "bgPr")], child(background, "bgRef"))
        return paint if paint and (isinstance(paint, str) or paint.opacity) else WHITE

    @cached_property
    def _placeholders(self) -> dict[tuple[str, str], Element]:
        found: dict[tuple[str, str], Element] = {}
        for shape in children(self.root, "cSld/spTree/*"):
            if (mark := placeholder(shape)) is not None:
                found.setdefault((_role(mark), mark.get("idx", "0")), shape)
                found.setdefault((_role(mark), ""), shape)
        return found

    def models(self, shape: Element) -> list[Element]:
        """The shape, and the placeholders that it inherits from."""
        if (mark := placeholder(shape)) is None:
            return [shape]
        role, index = _role(mark), attribute(mark, "idx", "0")
        above = (page._placeholders for page in self.lineage[1:])
        inherited = (each.get((role, index), each.get((role, ""))) for each in above)
        return [shape, *(each for each in inherited if each is not None)]

    def list_styles(self, shape: Element) -> list[Element]:
        """The styles of the levels of a shape's text, the strongest first."""
        styles = [child(each, "txBody", "lstStyle") for each in self.models(shape)]
        if (mark := placeholder(shape)) is not None and _role(mark) in ("title", "body"):
            styles.append(child(self.lineage[-1].root, "txStyles", f"{_role(mark)}Style"))
        else:
            styles.append(self.pages.text_style)
        return [each for each in styles if each is not None and len(each)]
