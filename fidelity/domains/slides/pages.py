"""Slides, layouts, masters and notes pages, and what a placeholder inherits down that line."""

from __future__ import annotations

import re
from functools import cached_property

from fidelity.domains.slides import kinds
from fidelity.syntax.office import Element, Package, attribute, child, children, drop_fallbacks
from fidelity.tree import Reference, Source

TITLES = ("title", "ctrTitle")
MARGINS = {"ftr": "footer", "hdr": "header", "dt": "date", "sldNum": "slide number"}

_PARENTS = ("slideLayout", "slideMaster", "notesMaster")
_WHOLE = re.compile(r"-?[0-9]{1,15}")


def whole(element: Element | None, name: str, default: int = 0) -> int:
    text = "" if element is None else element.get(name, "")
    return int(text) if _WHOLE.fullmatch(text) else default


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
        #: The parts of all that were opened.
        self.parts: set[str] = set()
        self._templates: dict[str, Page] = {}

    def template(self, part: str) -> Page:
        if part not in self._templates:
            self._templates[part] = Page(self, part)
        return self._templates[part]

    def jump(self, part: str) -> Reference:
        return Reference(kinds.JUMP, part.rpartition("/")[2].removesuffix(".xml"), target=part)


class Page:
    def __init__(self, pages: Pages, part: str) -> None:
        self.pages = pages
        self.part = part
        pages.parts.add(part)
        self.root = pages.package.xml(part)
        if self.root is not None:
            drop_fallbacks(self.root)

    @cached_property
    def lineage(self) -> list[Page]:
        """This page, its layout and its master."""
        found = [self]
        for kind in _PARENTS:
            found += map(self.pages.template, self.pages.package.related(found[-1].part, kind)[:1])
        return found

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
        return [
            shape,
            *(found for each in above if (found := each.get((role, index), each.get((role, "")))) is not None),
        ]

    def list_styles(self, shape: Element) -> list[Element]:
        """The styles of the levels of a shape's text, the strongest first."""
        styles = [child(each, "txBody", "lstStyle") for each in self.models(shape)]
        if (mark := placeholder(shape)) is not None and _role(mark) in ("title", "body"):
            styles.append(child(self.lineage[-1].root, "txStyles", f"{_role(mark)}Style"))
        return [each for each in styles if each is not None and len(each)]
